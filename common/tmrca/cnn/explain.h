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

/* One pair that the decoder has just run. The engine takes one row, and keeps every tensor. */
struct subject {
    const struct explain_options *options;
    struct engine *engine;
    const struct panel *panel;
    struct span span; /* of the estimate */
    const struct track *track;
    const struct estimate *estimate;
};

struct analysis {
    size_t outputs; /* sites in a pass of its engine */
    /* Returns its tallies, as one block to be released with free(). */
    void *(*open)(const struct engine *engine, const struct explain_options *options);
    int (*add)(void *tallies, const struct subject *subject);
    void (*write)(const void *tallies, const struct network *network, struct output *out);
};

extern const struct analysis saliency_analysis, perturbation_analysis, probe_analysis;

/* Put the inputs for a window of outputs in slot 0, and then run both towers on them. */
static inline void subject_load(const struct subject *subject, struct window window)
{
    const struct engine *engine = subject->engine;
    struct window wide = window_widen(window, engine->network->pair.margin);
    if (engine->network->site.count)
        inputs_of_sites(subject->panel, window_widen(wide, engine->network->site.margin),
                        engine_input(&engine->site, 0, 0));
    inputs_of_pair(subject->panel, subject->track, wide, engine_input(&engine->pair, 0, 0));
}

static inline void subject_run(const struct subject *subject, struct window window)
{
    engine_run_sites(subject->engine, 0, window.count);
    engine_run_pairs(subject->engine, 0, 1, window.count);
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
