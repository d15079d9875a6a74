/* Candidates: seeds grown to all the bins in which their two samples may be close relatives, on any
 * pairing of their haplotypes. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_CANDIDATES_H
#define COALPIPE_ANALYSIS_SEGMENTS_CANDIDATES_H

#include "analysis/segments/hmm.h"

/* A seed grows by no more than this on either side. */
enum { MOST_GROWTH = 64 };

/* The latest bins of the genome, numbered from its first. Alleles are kept only for the last. */
struct bin_window {
    struct bin *bins;
    size_t first, end, capacity;
    struct binned alleles; /* up to `end` */
    const struct hmm_kernels *kernels;
};

static inline struct bin *window_bin(const struct bin_window *window, size_t number)
{
    return window->bins + (number - window->first);
}

static inline size_t window_first_alleles(const struct bin_window *window)
{
    return window->end - window->alleles.count;
}

struct candidate {
    struct pair samples; /* the lower first; they may be the same */
    uint32_t seeded;     /* a bit for each pairing with a seed */
    size_t first, end;   /* of its bins */

    struct comparison *saved; /* of its first bins, whose alleles the window may have dropped */
    size_t saved_count, saved_capacity;
};

/* Zeroed is empty. */
struct candidates {
    struct candidate *items;
    size_t count, capacity;
};

void candidates_free(struct candidates *candidates);

/* A candidate that is only the middles of a seed's windows, from bin `first` to bin `last`. */
struct candidate candidate_of_seed(struct pair haplotypes, size_t first, size_t last);
void candidate_grow(struct candidate *candidate, const struct bin_window *window);

/* Join the candidates of two samples that touch. */
void candidates_join(struct candidates *candidates, const struct bin_window *window);

/* Save the comparisons of all its bins. */
void candidate_save(struct candidate *candidate, const struct bin_window *window);
/* Write them to `comparisons`, for at least these pairings. */
void candidate_compare(const struct candidate *candidate, const struct bin_window *window,
                       uint32_t pairings, struct comparison *comparisons);

static inline double candidate_morgans(const struct candidate *candidate,
                                       const struct bin_window *window)
{
    return window_bin(window, candidate->end - 1)->end_morgans -
           window_bin(window, candidate->first)->start_morgans;
}

#endif
