/* How the pair tower's first block correlates with XOR and AND. */
#include <stdlib.h>

#include "tmrca/cnn/channels.h"
#include "tmrca/cnn/explain.h"

enum { XOR, AND, LOGICS, WINDOW = 4096 };

/* Over windows, for each channel. */
struct tallies {
    size_t tensor, channels;
    struct average correlation[][LOGICS];
};

/* The first block's output is what the second convolution reads. */
static void *open_tallies(const struct engine *engine, const struct explain_options *options)
{
    const struct tower *tower = &engine->network->pair;
    size_t tensor = 0;
    (void)options;
    for (size_t convolutions = 0; tensor < tower->count; tensor++)
        if (tower->layers[tensor].kind == LAYER_CONV && ++convolutions == 2) break;
    size_t channels = tower->layers[tensor - 1].outputs;
    struct tallies *tallies = xcalloc(1, sizeof *tallies + channels * sizeof *tallies->correlation);
    *tallies = (struct tallies){tensor, channels};
    return tallies;
}

/* NaN if either is constant. */
static double correlate(const struct subject *subject, struct window window, int logic,
                        const float *values, float least)
{
    double n = (double)window.count, on = 0, sum = 0, squares = 0, sum_on = 0;
    float origin = MAX(values[0], least);
    for (size_t i = 0, s = (size_t)window.first; i < window.count; i++, s++) {
        struct calls calls = calls_at(subject->panel->chunk, subject->track->pair, s / 64);
        double bit = (double)((logic == XOR ? calls.differ : calls.share) >> s % 64 & 1);
        double value = MAX(values[i], least) - origin;
        on += bit;
        sum += value;
        squares += value * value;
        sum_on += bit * value;
    }
    return (n * sum_on - on * sum) / sqrt(on * (n - on) * (n * squares - sum * sum));
}

static int add_window(struct tallies *tallies, const struct subject *subject, struct window window,
                      float *values)
{
    const struct stack *stack = &subject->engine->pair;
    const struct tower *tower = stack->tower;
    size_t skipped = tower->margin - tower->layers[tallies->tensor - 1].margin;
    bool relu = tallies->tensor < tower->count && tower->layers[tallies->tensor].relu;
    subject_load(subject, window);
    subject_run(subject, window);
    if (engine_read(subject->engine, stack, stack->values[tallies->tensor], tallies->channels,
                    values) < 0)
        return -1;
    for (size_t c = 0; c < tallies->channels; c++)
        for (int logic = 0; logic < LOGICS; logic++) {
            double r = correlate(subject, window, logic, values + c * stack->pitch + skipped,
                                 relu ? 0 : -INFINITY);
            if (isfinite(r)) average_add(&tallies->correlation[c][logic], r);
        }
    return 0;
}

static int add(void *context, const struct subject *subject)
{
    struct tallies *tallies = context;
    float *values = NEW(float, tallies->channels * subject->engine->pair.pitch);
    int result = 0;
    for (size_t first = subject->span.first; !result && first < subject->span.end;
         first += WINDOW) {
        struct window window = {(ptrdiff_t)first, MIN(WINDOW, subject->span.end - first)};
        result = add_window(tallies, subject, window, values);
    }
    free(values);
    return result;
}

static void write_table(const void *context, const struct network *network, struct output *out)
{
    const struct tallies *tallies = context;
    (void)network;
    output_printf(out, "channel\tlogic\tr\tr_se\twindows\n");
    for (size_t c = 0; c < tallies->channels; c++)
        for (int logic = 0; logic < LOGICS; logic++) {
            output_integer(out, (int64_t)c + 1);
            output_text(out, logic == XOR ? "xor" : "and");
            average_write(out, tallies->correlation[c][logic]);
            output_integer(out, (int64_t)tallies->correlation[c][logic].count);
            output_end_row(out);
        }
}

const struct analysis probe_analysis = {WINDOW, open_tallies, add, write_table};
