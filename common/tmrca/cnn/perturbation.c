/* How the estimates move when shared alleles are made rarer, or private ones commoner. */
#include <stdlib.h>

#include "tmrca/cnn/explain.h"
#include "tmrca/cnn/site_inputs.h"

enum { SHARED_RARER, PRIVATE_COMMONER, CHANGES, WINDOW = 4096 };
static const char *const CHANGE_NAMES[CHANGES] = {"shared_rarer", "private_commoner"};

/* Over windows. */
struct tallies {
    struct average generations[CHANGES], log_ratio[CHANGES];
};

static void *open_tallies(const struct engine *engine, const struct explain_options *options)
{
    (void)engine, (void)options;
    return NEW(struct tallies, 1);
}

/* Rewrite a site's inputs, if the change concerns the pair's genotype there. */
static void perturb_site(const struct explained_pair *pair, size_t s, int change,
                         struct channels at_site)
{
    if (explain_copies(pair, s) != (change == SHARED_RARER ? 2 : 1)) return;
    const struct site *site = &pair->decoder->chunk->sites[s];
    double called = site->called, count = site->count;
    double minor = fmin(count, called - count) / called, shift = pair->options->shift;
    minor = change == SHARED_RARER ? fmax(minor - shift, 1 / called) : fmin(minor + shift, 0.5);
    if (inputs_are_published(&pair->engine->network->inputs))
        *line_of(at_site, PUBLISHED_MAF) = (float)minor;
    else
        describe_frequency(at_site, 2 * count > called ? 1 - minor : minor,
                           (size_t)pair->decoder->panel.layout.compared);
}

/* Frequencies are inputs of the site tower, or else of the published pair tower. */
static int perturb(const struct explained_pair *pair, struct span bins, int change)
{
    struct engine *engine = pair->engine;
    const uint32_t *sites = pair->decoder->panel.bins.sites;
    bool published = inputs_are_published(&engine->network->inputs);
    const struct tower_state *state = published ? &engine->pair : &engine->site;
    size_t channels = state->tower->inputs;
    if (!state->rows) return 0;
    struct channels inputs = engine_read(engine, state, state->values[0], channels);
    if (!inputs.data) return -1;
    for (size_t row = 0; row < state->rows; row++)
        for (size_t i = 0; i < state->length; i++) {
            ptrdiff_t s = explain_site(pair, row, i);
            if (s >= sites[bins.first] && s < sites[bins.end])
                perturb_site(pair, (size_t)s, change,
                             (struct channels){line_of(inputs, row * channels) + i, inputs.pitch});
        }
    engine_write(engine, state, state->values[0], channels, inputs.data);
    free(inputs.data);
    return 0;
}

/* The mean TMRCA and mean log over the bins' sites; CHANGES changes nothing. */
static int measure(struct explained_pair *pair, struct span bins, int change, double means[2])
{
    const struct panel *panel = &pair->decoder->panel;
    if (explain_load(pair, bins) < 0 || (change != CHANGES && perturb(pair, bins, change) < 0))
        return -1;
    explain_run(pair);
    struct channels results = {engine_read_log_means(pair->engine), bins.end - bins.first};
    if (!results.data) return -1;
    double sites = panel->bins.sites[bins.end] - panel->bins.sites[bins.first];
    means[0] = means[1] = 0;
    for (size_t p = panel->bins.parts[bins.first]; p < panel->bins.parts[bins.end]; p++) {
        size_t place = panel->bins.part_slots[p] % panel->bins.slots;
        float log_mean = line_of(results, place)[part_bin(&panel->bins, p) - bins.first];
        double share = part_size(&panel->bins, p) / sites;
        means[0] += share * panel->layout.time_unit * expf(log_mean);
        means[1] += share * log_mean;
    }
    free(results.data);
    return 0;
}

static int add(void *context, struct explained_pair *pair)
{
    struct tallies *tallies = context;
    struct span all = pair->decoder->panel.rows.bins;
    for (size_t first = all.first; first < all.end; first += WINDOW) {
        struct span bins = {first, MIN(first + WINDOW, all.end)};
        double before[2], after[2];
        if (measure(pair, bins, CHANGES, before) < 0) return -1;
        for (int change = 0; change < CHANGES; change++) {
            if (measure(pair, bins, change, after) < 0) return -1;
            average_add(&tallies->generations[change], after[0] - before[0]);
            average_add(&tallies->log_ratio[change], after[1] - before[1]);
        }
    }
    return 0;
}

static void write_table(const void *context, const struct network *network, struct output *out)
{
    const struct tallies *tallies = context;
    (void)network;
    output_printf(out, "perturbation\tchange\tchange_se\tlog_change\tlog_change_se\twindows\n");
    for (int change = 0; change < CHANGES; change++) {
        output_text(out, CHANGE_NAMES[change]);
        average_write(out, tallies->generations[change]);
        average_write(out, tallies->log_ratio[change]);
        output_integer(out, (int64_t)tallies->generations[change].count);
        output_end_row(out);
    }
}

const struct analysis perturbation_analysis = {WINDOW, open_tallies, add, write_table};
