/* What a network is shown. The channels of each set are listed in coalpipe-model(5).
 * Every input is a function of the chunk, the pair and the site alone, whatever the window. */
#ifndef COALPIPE_TMRCA_CNN_INPUTS_H
#define COALPIPE_TMRCA_CNN_INPUTS_H

#include <stdbool.h>
#include <stddef.h>

#include "stream/batch.h"

/* Channels in host memory, `pitch` floats apart. */
struct sheet {
    float *data;
    size_t pitch;
};

static inline float *line_of(struct sheet lines, size_t channel)
{
    return lines.data + channel * lines.pitch;
}

enum input_kind { INPUTS_SEQUENCE, INPUTS_ARRAY, INPUTS_PUBLISHED, INPUTS_HAPLOTYPES };

struct input_set {
    const char *name;
    enum input_kind kind;
    size_t pair_channels, site_channels;
    int baseline; /* the channel with the filter's ln mean, or -1 if the filter is not used */
    const char *const *pair_names, *const *site_names;
};

const struct input_set *input_set_find(const char *name);

/* A chunk's sites, with all that the inputs need and that no pair affects. */
struct panel {
    const struct input_set *set;
    const struct chunk *chunk;
    size_t sites;
    double time_unit;             /* generations in the network's unit of time */
    double theta, rho;            /* 4 Ne mu for each bp, and 4 Ne for each Morgan */
    double *mutation, *crossover; /* each site's coordinates on those scales; masks add no theta */

    /* The rest is for sets with site channels. Sites are compared in an even subsample. */
    size_t haplotypes, words;
    uint64_t *columns; /* `words` a site */
    float *carriers;   /* in the subsample */
    float *polarised;  /* 1 where the carriers' allele is known to be derived, else 0 */
    struct sheet site_inputs;
};

/* Borrows the chunk. `panel` is zeroed or holds an earlier one, which is freed. */
void panel_build(struct panel *panel, const struct input_set *set, const struct header *header,
                 const struct chunk *chunk);
void panel_free(struct panel *panel);

/* A pair, and for a set that uses it, the filter's coded posterior at each of the chunk's sites. */
struct track {
    struct pair pair;
    uint16_t *mean;
    uint8_t *shape;
};

/* Sites of a chunk. It may run past either end, where every input is zero. */
struct window {
    ptrdiff_t first;
    size_t count;
};

static inline struct window window_widen(struct window window, size_t margin)
{
    return (struct window){window.first - (ptrdiff_t)margin, window.count + 2 * margin};
}

/* Zero the channels outside the chunk, and move *lines to the part inside, which is returned. */
struct span {
    size_t first, end;
};
struct span window_clip(struct window window, size_t sites, struct sheet *lines, size_t channels);

void inputs_of_sites(const struct panel *panel, struct window window, struct sheet to);
void inputs_of_pair(const struct panel *panel, const struct track *track, struct window window,
                    struct sheet to);

/* Rewrite one site's inputs as if its minor allele had the frequency `minor`. */
void inputs_set_frequency(const struct panel *panel, size_t site, double minor, struct sheet sites,
                          struct sheet pair);

#endif
