#include "analysis/history/print.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/order.h"

static void print_table(struct output *out, const struct printed_history *history)
{
    double unit = history->generation_time > 0 ? history->generation_time : 1;
    output_printf(out, "pop_a\tpop_b\t%s\tdiploid_size\tlower\tupper\n",
                  history->generation_time > 0 ? "years" : "generation");
    for (uint32_t c = 0; c < history->curve_count; c++) {
        const struct printed_curve *curve = &history->curves[c];
        for (uint32_t e = 0; e < curve->sizes.count; e++) {
            output_text(out, history->populations[curve->a]);
            output_text(out, history->populations[curve->b]);
            output_real(out, unit * curve->sizes.epochs[e].generation);
            output_real(out, curve->sizes.epochs[e].size);
            output_real(out, curve->bands[e].lower);
            output_real(out, curve->bands[e].upper);
            output_end_row(out);
        }
    }
}

static void print_exactly(struct output *out, struct sizes sizes)
{
    output_line(out, "generation\tdiploid_size");
    for (uint32_t e = 0; e < sizes.count; e++)
        output_printf(out, "%s\t%s\n", exact_text(sizes.epochs[e].generation).text,
                      exact_text(sizes.epochs[e].size).text);
}

/* Generation 0, and those at which any curve changes. The caller frees them. */
static double *shared_times(const struct printed_history *history, size_t *count)
{
    double *times = NULL;
    size_t all = 0, capacity = 0;
    PUSH(times, all, capacity, 0.0);
    for (uint32_t c = 0; c < history->curve_count; c++)
        for (uint32_t e = 1; e < history->curves[c].sizes.count; e++)
            PUSH(times, all, capacity, history->curves[c].sizes.epochs[e].generation);
    qsort(times, all, sizeof *times, compare_double);
    *count = 1;
    for (size_t i = 1; i < all; i++)
        if (times[i] > times[*count - 1]) times[(*count)++] = times[i];
    return times;
}

/* Of coalescence. The first epoch's holds before it too. */
static double rate_at(struct sizes sizes, double generation)
{
    size_t at =
        lower_bound(&generation, sizes.epochs, sizes.count, sizeof *sizes.epochs, compare_double);
    if (at && (at == sizes.count || sizes.epochs[at].generation > generation)) at--;
    return 0.5 / sizes.epochs[at].size;
}

static const struct printed_curve *curve_of(const struct printed_history *history, uint32_t a,
                                            uint32_t b)
{
    for (uint32_t c = 0; c < history->curve_count; c++)
        if (history->curves[c].a == MIN(a, b) && history->curves[c].b == MAX(a, b))
            return &history->curves[c];
    return NULL;
}

static int by_populations(const void *a, const void *b)
{
    const struct printed_curve *x = a, *y = b;
    return x->a != y->a ? COMPARE(x->a, y->a) : COMPARE(x->b, y->b);
}

/* As its final output for one population, and as combineCrossCoal.py for more. */
static void print_msmc2(struct output *out, const struct printed_history *history,
                        const double *times, size_t count)
{
    struct printed_curve *curves = NEW(struct printed_curve, history->curve_count);
    for (uint32_t c = 0; c < history->curve_count; c++) curves[c] = history->curves[c];
    qsort(curves, history->curve_count, sizeof *curves, by_populations);
    output_printf(out, "time_index\tleft_time_boundary\tright_time_boundary");
    if (history->curve_count == 1) output_printf(out, "\tlambda");
    for (uint32_t c = 0; history->curve_count > 1 && c < history->curve_count; c++)
        output_printf(out, "\tlambda_%u%s%u", curves[c].a,
                      history->population_count > 10 ? "_" : "", curves[c].b);
    for (size_t i = 0; i < count; i++) {
        output_printf(out, "\n%zu\t%g\t", i, history->mu * times[i]);
        if (i + 1 < count)
            output_printf(out, "%g", history->mu * times[i + 1]);
        else
            output_printf(out, "inf");
        for (uint32_t c = 0; c < history->curve_count; c++)
            output_printf(out, "\t%g", rate_at(curves[c].sizes, times[i]) / history->mu);
    }
    output_printf(out, "\n");
    free(curves);
}

/* Relate takes one more time than there are epochs, and ends its lines of rates likewise. */
static void print_relate(struct output *out, const struct printed_history *history,
                         const double *times, size_t count)
{
    for (uint32_t p = 0; p < history->population_count; p++) {
        if (p) output_printf(out, " ");
        for (const char *at = history->populations[p]; *at; at++)
            output_printf(out, "%c", isspace((unsigned char)*at) ? '_' : *at);
    }
    for (size_t i = 0; i < count; i++) output_printf(out, "%c%g", i ? ' ' : '\n', times[i]);
    output_printf(out, " %g", MAX(10 * times[count - 1], 1e8));
    for (uint32_t a = 0; a < history->population_count; a++)
        for (uint32_t b = 0; b < history->population_count; b++) {
            const struct printed_curve *curve = curve_of(history, a, b);
            output_printf(out, "\n%u %u", a, b);
            for (size_t i = 0; i <= count; i++)
                if (curve)
                    output_printf(out, " %g", rate_at(curve->sizes, times[MIN(i, count - 1)]));
                else
                    output_printf(out, " nan");
        }
    output_printf(out, "\n");
}

void print_history(struct output *out, const struct printed_history *history,
                   enum history_layout layout)
{
    size_t count;
    double *times = shared_times(history, &count);
    if (layout == LAYOUT_MSMC2)
        print_msmc2(out, history, times, count);
    else if (layout == LAYOUT_RELATE)
        print_relate(out, history, times, count);
    else if (history->curves[0].bands)
        print_table(out, history);
    else
        print_exactly(out, history->curves[0].sizes);
    free(times);
}
