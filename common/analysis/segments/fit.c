#include "analysis/segments/fit.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/segments/decoder.h"

/* False differences in each class, as shares of all the differences of a typical pair. */
static const double LEAST_ERRORS = 2e-5, FIRST_ERRORS = 1e-3, MOST_ERRORS = 0.05;
static const double FEW_SWITCHES = 5e-5, FIRST_SWITCHES = 1e-3, MOST_SWITCHES = 0.05;
/* The gain in log likelihood for which errors of one kind, or a founder event, are believed in;
 * and the loss at which a search is given up. */
static const double CONVINCING = 4, SWITCHES_CONVINCING = 12, HOPELESS = 15;
/* Segments are taken up to this many times the threshold, so that they are not chosen for having
 * few differences. */
static const double LENIENCE = 3;
/* Where more of the genome than this is young, long segments are often several short ones, which
 * would pass for growth; and there the prior matters little. */
static const double MOST_YOUNG_FOR_TILT = 0.04, TILT_STEP = 0.25, TYPICAL_TILT = 1;
enum { TILTS = 13, ROUNDS = 2, TIME_STRIDE = 3, SWITCH_ROUNDS = 20 };

struct sample {
    struct segment_evidence *segments;
    size_t segment_count, segment_capacity;
    float *supports; /* of switch sites */
    size_t support_count, support_capacity;
    double heterozygous; /* the sites at which a switch would have shown */
};

static void add_switches(struct sample *sample, const struct decoder *decoder,
                         const struct span *span)
{
    for (size_t b = span->first; b < span->end; b++)
        sample->heterozygous +=
            decoder->comparisons[b].heterozygous[0] + decoder->comparisons[b].heterozygous[1];
    for (size_t i = 0; i < decoder->switch_count; i++)
        if (decoder->switches[i].bin + 1 >= span->first && decoder->switches[i].bin <= span->end)
            PUSH(sample->supports, sample->support_count, sample->support_capacity,
                 decoder->switches[i].support);
}

static struct sample decode_sample(struct parameters lenient, const struct header *header,
                                   const struct candidates *longest,
                                   const struct bin_window *window, double least_morgans)
{
    struct sample sample = {0};
    struct decoder decoder;
    lenient.threshold *= LENIENCE;
    lenient.errors.switches = fmax(lenient.errors.switches, FEW_SWITCHES);
    decoder_init(&decoder, header, &lenient, (struct span_rule){0.5F, 0});
    for (const struct candidate *candidate = longest->items;
         candidate < longest->items + longest->count; candidate++) {
        decode_candidate(&decoder, candidate, window);
        for (size_t i = 0; i < decoder.span_count; i++) {
            struct segment_evidence evidence = span_evidence(&decoder, &decoder.spans[i]);
            if (evidence.morgans < least_morgans) continue;
            PUSH(sample.segments, sample.segment_count, sample.segment_capacity, evidence);
            if (candidate->samples.a != candidate->samples.b)
                add_switches(&sample, &decoder, &decoder.spans[i]);
        }
    }
    decoder_free(&decoder);
    return sample;
}

static double log_likelihood(const struct sample *sample, const struct time_grid *grid)
{
    double sum = 0, chances[TIMES];
    for (size_t s = 0; s < sample->segment_count; s++)
        sum += segment_posterior(grid, &sample->segments[s], TIME_STRIDE, chances);
    return sum;
}

/* Of the segments' lengths alone, by which they were chosen. */
static double log_likelihood_of_lengths(const struct sample *sample, const struct time_grid *grid)
{
    double sum = 0, chances[TIMES];
    for (size_t s = 0; s < sample->segment_count; s++) {
        struct segment_evidence length = {.morgans = sample->segments[s].morgans,
                                          .ends = sample->segments[s].ends};
        sum += segment_posterior(grid, &length, TIME_STRIDE, chances);
    }
    return sum;
}

static double try_errors(const struct sample *sample, struct time_grid *grid, int c, double errors)
{
    time_grid_set_errors(grid, c, errors);
    return log_likelihood(sample, grid);
}

/* Climbs by ever smaller factors. Returns the log likelihood, less the price of any errors. */
static double fit_class(const struct sample *sample, struct time_grid *grid,
                        struct parameters *parameters, int c)
{
    double *errors = &parameters->errors.differences[c];
    double typical = typical_differences(&parameters->rates), least = LEAST_ERRORS * typical;
    double best = fmax(*errors, FIRST_ERRORS * typical / 2);
    double without = try_errors(sample, grid, c, least);
    double highest = try_errors(sample, grid, c, best);
    for (double factor = 2; fabs(log(factor)) > 0.1 && best > 4 * least;) {
        double next = fmin(best * factor, MOST_ERRORS * typical);
        double tried = try_errors(sample, grid, c, next);
        if (tried > highest) {
            highest = tried;
            best = next;
        } else {
            factor = factor > 1 ? 1 / factor : 1 / sqrt(factor);
        }
    }
    *errors = highest > without + CONVINCING ? best : least;
    time_grid_set_errors(grid, c, *errors);
    return fmax(highest - CONVINCING, without);
}

static void fit_differences(const struct sample *sample, struct time_grid *grid,
                            struct parameters *parameters)
{
    time_grid_init(grid, parameters, (double[2]){0});
    for (int c = CLASSES - 1; c >= 0; c--) fit_class(sample, grid, parameters, c);
}

/* Try tilts by `step` from 0, while they fit about as well as the best so far, in `*highest`. False
 * singletons and a tilt can stand in for each other, so they are fitted together. */
static void try_tilts(const struct sample *sample, struct time_grid *grid, struct parameters *best,
                      double *highest, const struct header *header, double step, int count)
{
    struct parameters tried = *best;
    for (int i = step < 0; i < count; i++) {
        parameters_set_tilt(&tried, header, i * step);
        time_grid_init(grid, &tried, (double[2]){0});
        fit_class(sample, grid, &tried, 1);
        double fit = fit_class(sample, grid, &tried, 0) - log_likelihood_of_lengths(sample, grid) -
                     pow(i * step / TYPICAL_TILT, 2) / 2 - (step < 0 ? CONVINCING : 0);
        /* Singletons on the wrong haplotype look like many errors in younger segments. */
        if (step < 0 &&
            tried.errors.differences[0] > FIRST_ERRORS * typical_differences(&tried.rates))
            return;
        if (fit < *highest - HOPELESS) return;
        if (fit > *highest) *best = tried;
        *highest = fmax(*highest, fit);
    }
}

static void fit_tilt(const struct sample *sample, struct time_grid *grid,
                     struct parameters *parameters, const struct header *header)
{
    struct clock clock = {.sizes = header_sizes(header)};
    bool may_grow = header->pair_choice != PAIRS_WITHIN &&
                    clock_coalescent_time(&clock, parameters->threshold) < MOST_YOUNG_FOR_TILT;
    double highest = -INFINITY;
    try_tilts(sample, grid, parameters, &highest, header, TILT_STEP, may_grow ? TILTS : 1);
    try_tilts(sample, grid, parameters, &highest, header, -TILT_STEP, TILTS / 2 + 1);
}

/* By expectation and maximisation. */
static double fit_switches(const struct sample *sample)
{
    double rate = FIRST_SWITCHES, gain = 0;
    for (int round = 0; round < SWITCH_ROUNDS; round++) {
        double expected = 0;
        gain = -rate * sample->heterozygous;
        for (size_t i = 0; i < sample->support_count; i++) {
            double odds = rate * sample->supports[i];
            expected += odds / (1 + odds);
            gain += log1p(odds);
        }
        rate = fmin(expected / fmax(sample->heterozygous, 1), MOST_SWITCHES);
    }
    return gain > SWITCHES_CONVINCING && rate > FEW_SWITCHES ? rate : RARE_SWITCHES;
}

static void report_errors(const struct parameters *parameters, const struct header *header,
                          size_t segments)
{
    double differences = 0;
    for (int c = 0; c < CLASSES; c++) differences += parameters->errors.differences[c];
    if (segments)
        report_note("the %zu longest segments show %.2f false differences per Mb, and "
                    "switches at %.3f%% of heterozygous sites",
                    segments, 1e6 * header->mu * differences, 100 * parameters->errors.switches);
}

void fit_parameters(struct parameters *parameters, const struct header *header,
                    const struct candidates *longest, const struct bin_window *window,
                    double least_morgans)
{
    struct time_grid *grid = NEW(struct time_grid, 1);
    parameters->errors.switches = FIRST_SWITCHES;
    for (int c = 0; c < CLASSES; c++)
        parameters->errors.differences[c] = FIRST_ERRORS * typical_differences(&parameters->rates);
    for (int round = 1; round <= ROUNDS; round++) {
        struct sample sample = decode_sample(*parameters, header, longest, window, least_morgans);
        fit_differences(&sample, grid, parameters);
        if (round == ROUNDS) {
            fit_tilt(&sample, grid, parameters, header);
            fit_differences(&sample, grid, parameters);
        }
        parameters->errors.switches = fit_switches(&sample);
        if (round == ROUNDS) report_errors(parameters, header, sample.segment_count);
        FREE_ALL(sample.segments, sample.supports);
    }
    free(grid);
}
