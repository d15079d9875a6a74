#include "analysis/history/run.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/history/fit.h"
#include "analysis/history/splits.h"

static const double LEAST_TOLD = 0.01; /* of an error, in generations */

struct rows {
    struct epoch epochs[MOST_CURVE_EPOCHS];
    struct band bands[MOST_CURVE_EPOCHS];
};

static struct printed_curve rows_of(struct rows *rows, const struct curve *curve,
                                    const struct pairing *pairing)
{
    for (uint32_t e = curve->first; e < curve->end; e++) {
        struct log_sizes logs = curve_estimate(curve, e);
        rows->epochs[e] = (struct epoch){curve->age + curve->smc.starts[e], exp(logs.size)};
        rows->bands[e] = (struct band){exp(logs.lower), exp(fmin(logs.upper, log(1e15)))};
    }
    return (struct printed_curve){pairing->a,
                                  pairing->b,
                                  {rows->epochs + curve->first, curve->end - curve->first},
                                  rows->bands + curve->first};
}

static void print_curves(const struct curve *curves, const struct gathered *gathered,
                         const struct history_options *options)
{
    uint32_t count = gathered->pairing_count;
    struct rows *rows = NEW(struct rows, count);
    struct printed_curve *printed = NEW(struct printed_curve, count);
    const char **names = NEW(const char *, gathered->group_count);
    for (uint32_t g = 0; g < gathered->group_count; g++) names[g] = gathered->groups[g].name;
    for (uint32_t c = 0; c < count; c++)
        printed[c] = rows_of(&rows[c], &curves[c], &gathered->pairings[c]);
    const struct printed_history history = {names,
                                            printed,
                                            gathered->group_count,
                                            count,
                                            gathered->header->mu,
                                            options->generation_time};
    print_history(options->table, &history, options->layout);
    FREE_ALL(rows, printed, names);
}

static void print_splits(const struct curve *curves, const struct gathered *gathered,
                         const struct history_options *options)
{
    struct output *out = options->splits;
    bool years = options->generation_time > 0;
    double unit = years ? options->generation_time : 1;
    if (out) output_printf(out, "pop_a\tpop_b\t%s\tlower\tupper\n", years ? "years" : "generation");
    for (uint32_t c = gathered->group_count; c < gathered->pairing_count; c++) {
        struct split split = curve_split(&curves[c]);
        const char *const *names = curves[c].names;
        if (out) {
            output_text(out, names[0]);
            output_text(out, names[1]);
            output_real(out, split.time > 0 ? unit * split.time : NAN);
            output_real(out, unit * split.lower);
            output_real(out, split.upper > 0 ? unit * split.upper : NAN);
            output_end_row(out);
        } else if (split.time > 0) {
            report_note("%s and %s split %.0f %s ago (%.0f to %.0f)", names[0], names[1],
                        unit * split.time, years ? "years" : "generations", unit * split.lower,
                        unit * split.upper);
        } else {
            report_note("%s and %s show no split", names[0], names[1]);
        }
    }
}

/* What was fitted beside the sizes, in the units that users know. */
static void describe_fit(const struct curve *curve, const struct gathered *gathered)
{
    const struct header *header = gathered->header;
    const char *name = curve->names[0];
    double scale = exp(curve->parameters[LOG_RECOMBINATION]);
    if (header->assumptions & ASSUMED_RECOMBINATION)
        report_note("%s: with no map, the recombination rate was estimated: %.3g per bp", name,
                    scale * DEFAULT_REC);
    else if (scale > 2 || scale < 0.5)
        report_warning(
            "%s: the data show %.2g times the recombination that was given, and were "
            "fitted with that. Check the map or rate, and --mu, by which all results scale",
            name, scale);
    if (curve->parameters[SWITCH_ERROR] > LEAST_TOLD)
        report_note("%s: allowing for about %.2g phase switches in a haplotype's cM", name,
                    curve->parameters[SWITCH_ERROR] / 100);
    if (curve->parameters[GENOTYPE_ERROR] > LEAST_TOLD)
        report_note("%s: allowing for about %.2g wrong or misphased alleles in a haplotype's Mb",
                    name, curve->parameters[GENOTYPE_ERROR] * header->mu * 1e6);
}

int write_history(struct merge *merge, const struct history_options *options)
{
    struct gathered gathered;
    int result = gather(&gathered, merge, &options->gather);
    struct curve *curves = NEW(struct curve, gathered.pairing_count);
    for (uint32_t c = 0; result == 0 && c < gathered.pairing_count; c++) {
        report_progress("fitting", (double)c / gathered.pairing_count);
        curve_fit(curves, c, &gathered, options->gather.threads);
        if (c < gathered.group_count) describe_fit(&curves[c], &gathered);
    }
    if (result == 0) {
        print_curves(curves, &gathered, options);
        print_splits(curves, &gathered, options);
    }
    free(curves);
    gathered_free(&gathered);
    return result;
}
