/* How the pair tower's first block correlates with XOR and AND. */
#include <stdlib.h>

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

/* With the number of each bin's sites that have the logic. NaN if either is constant. */
static double correlate(const struct explained_pair *pair, struct span bins, int logic,
                        const float *values, float least)
{
    const uint32_t *sites = pair->decoder->panel.bins.sites;
    double n = (double)(bins.end - bins.first), x = 0, xx = 0, y = 0, yy = 0, xy = 0;
    float origin = MAX(values[0], least);
    for (size_t i = 0, b = bins.first; b < bins.end; i++, b++) {
        double count = 0, value = MAX(values[i], least) - origin;
        for (size_t s = sites[b]; s < sites[b + 1]; s++)
            count += explain_copies(pair, s) == (logic == XOR ? 1 : 2);
        x += count, xx += count * count;
        y += value, yy += value * value;
        xy += count * value;
    }
    return (n * xy - x * y) / sqrt((n * xx - x * x) * (n * yy - y * y));
}

static int add_window(struct tallies *tallies, struct explained_pair *pair, struct span bins)
{
    const struct tower_state *state = &pair->engine->pair;
    const struct tower *tower = state->tower;
    size_t skipped = tower->margin - tower->layers[tallies->tensor - 1].margin;
    bool relu = tallies->tensor < tower->count && tower->layers[tallies->tensor].relu;
    if (explain_load(pair, bins) < 0) return -1;
    explain_run(pair);
    struct channels values =
        engine_read(pair->engine, state, state->values[tallies->tensor], tallies->channels);
    if (!values.data) return -1;
    for (size_t c = 0; c < tallies->channels; c++)
        for (int logic = 0; logic < LOGICS; logic++) {
            double r =
                correlate(pair, bins, logic, line_of(values, c) + skipped, relu ? 0 : -INFINITY);
            if (isfinite(r)) average_add(&tallies->correlation[c][logic], r);
        }
    free(values.data);
    return 0;
}

static int add(void *tallies, struct explained_pair *pair)
{
    struct span all = pair->decoder->panel.rows.bins;
    for (size_t first = all.first; first < all.end; first += WINDOW)
        if (add_window(tallies, pair, (struct span){first, MIN(first + WINDOW, all.end)}) < 0)
            return -1;
    return 0;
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
