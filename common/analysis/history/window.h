/* A window of one contig, cut into steps of equal genetic length, with the genotypes of some
 * haplotypes. It is filled from as many chunks as it takes. */
#ifndef COALPIPE_ANALYSIS_HISTORY_WINDOW_H
#define COALPIPE_ANALYSIS_HISTORY_WINDOW_H

#include "stream/intervals.h"

enum { WINDOW_STEPS = 4096, WINDOW_WORDS = 2048, WINDOW_SLOTS = 64 * WINDOW_WORDS };

/* A place counts the mutable bp that the window has taken in before it. A slot is a bit of the
 * genotypes. They are copied by whole words, so some slots are not used. */
struct window {
    double step_morgans;
    int64_t most_step_bp; /* a step leaves out the rest of its sequence */

    uint32_t *members, member_count; /* haplotypes; the caller sets them while it is empty */
    uint64_t *carriers, *missing;    /* WINDOW_WORDS a member */
    struct intervals *gaps;          /* each member's, as places */
    bool incomplete;                 /* some member has a gap or lacks a call */

    uint32_t steps, words, most_members;
    double origin, length;           /* its start in Morgans, and its last place */
    int64_t edges[WINDOW_STEPS + 1]; /* the place at which each step starts */
    uint64_t used[WINDOW_WORDS];
    uint64_t common[WINDOW_WORDS]; /* the used slots whose alleles are too old to be private */
    uint16_t step_of[WINDOW_SLOTS];
    struct interval nearest[WINDOW_SLOTS]; /* the places that are nearer to it than to another */
    int64_t place_of[WINDOW_SLOTS];
    uint32_t last_slot;
};

struct window *window_new(uint32_t most_members, double step_morgans, int64_t most_step_bp);
void window_free(struct window *window);
void window_clear(struct window *window);

/* Take in the chunk's core from `position` on. Returns where it stopped: short of the core's end
 * only if the window is full. */
int64_t window_extend(struct window *window, const struct chunk *chunk, int64_t position);

static inline const uint64_t *window_row(const uint64_t *plane, uint32_t member)
{
    return plane + (size_t)member * WINDOW_WORDS;
}

/* For each step, two members' differences, and the mutable bp in which both were observed. */
void window_compare(const struct window *window, uint32_t a, uint32_t b, uint32_t *differences,
                    int64_t *observed);

#endif
