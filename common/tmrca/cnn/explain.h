/* The three analyses of cnn-explain, after Nait Saada et al. (2023). */
#ifndef COALPIPE_TMRCA_CNN_EXPLAIN_H
#define COALPIPE_TMRCA_CNN_EXPLAIN_H

#include <math.h>

#include "base/output.h"
#include "tmrca/cnn/decoder.h"

struct explain_options {
    double recent, deep; /* generations */
    int64_t bin;         /* sites of offset to a row; 0 to choose */
    double shift;        /* of the minor allele's frequency */
};

/* One pair that the decoder has just run, and that the engine has run the filter for. The engine
 * takes one row, and keeps every tensor. */
struct explained_pair {
    const struct explain_options *options;
    const struct decoder *decoder;
    struct engine *engine;
    struct window window;      /* with the pair */
    const struct batch *batch; /* with its results */
    size_t column;
};

struct analysis {
    size_t outputs; /* bins in a pass of its engine */
    /* Returns its tallies, as one block to be released with free(). */
    void *(*open)(const struct engine *engine, const struct explain_options *options);
    int (*add)(void *tallies, struct explained_pair *pair);
    void (*write)(const void *tallies, const struct network *network, struct output *out);
};

extern const struct analysis saliency_analysis, perturbation_analysis, probe_analysis;

/* Build the inputs for the outputs at some bins, and then run both towers on them. */
static inline int explain_load(struct explained_pair *pair, struct span bins)
{
    struct window placed = panel_window(&pair->decoder->panel, pair->engine->network, bins.first,
                                        bins.end - bins.first);
    pair->window.first_bin = placed.first_bin;
    pair->window.first_site = placed.first_site;
    pair->window.end_site = placed.end_site;
    if (engine_set_windows(pair->engine, &pair->window, 1, 1) < 0) return -1;
    engine_load_sites(pair->engine);
    engine_load_pairs(pair->engine, bins.end - bins.first);
    return 0;
}

static inline void explain_run(const struct explained_pair *pair)
{
    engine_run_sites(pair->engine);
    engine_run_pairs(pair->engine);
}

/* The site of the site tower's input `i` in `row`, which may lie outside the chunk. */
static inline ptrdiff_t explain_site(const struct explained_pair *pair, size_t row, size_t i)
{
    return pair->window.first_site + (ptrdiff_t)(row * site_row_outputs(pair->engine) + i) -
           (ptrdiff_t)pair->engine->site.tower->margin;
}

/* How many copies of a site's allele the pair has; 0 if a call is missing. */
static inline int explain_copies(const struct explained_pair *pair, size_t site)
{
    const struct panel *panel = &pair->decoder->panel;
    struct pair haplotypes = pair->batch->pairs[pair->column];
    size_t row = (size_t)panel->layout.haplotype_words / 2;
    const uint64_t *carriers = (const uint64_t *)(panel->image + panel->layout.carriers);
    const uint64_t *missing = (const uint64_t *)(panel->image + panel->layout.missing);
    if (panel->layout.missing &&
        (bit_at(missing + haplotypes.a * row, site) || bit_at(missing + haplotypes.b * row, site)))
        return 0;
    return bit_at(carriers + haplotypes.a * row, site) +
           bit_at(carriers + haplotypes.b * row, site);
}

/* A mean and its standard error. Zeroed is empty. */
struct average {
    double count, sum, squares;
};

static inline void average_add(struct average *average, double value)
{
    average->count++;
    average->sum += value;
    average->squares += value * value;
}

/* Two cells, NA where there are too few values. */
static inline void average_write(struct output *out, struct average average)
{
    double mean = average.sum / average.count;
    double spread = fmax(average.squares / average.count - mean * mean, 0);
    output_real(out, mean);
    output_real(out, average.count > 1 ? sqrt(spread / (average.count - 1)) : NAN);
}

#endif
