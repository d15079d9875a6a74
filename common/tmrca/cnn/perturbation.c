/* How the estimates move when shared alleles are made rarer, or private ones commoner. */
#include "tmrca/cnn/channels.h"
#include "tmrca/cnn/explain.h"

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

static void perturb(const struct subject *subject, struct window window, int change)
{
    const struct engine *engine = subject->engine;
    const struct chunk *chunk = subject->panel->chunk;
    size_t margin = engine->network->pair.margin;
    for (size_t i = 0, s = (size_t)window.first; i < window.count; i++, s++) {
        struct calls calls = calls_at(chunk, subject->track->pair, s / 64);
        if (!((change == SHARED_RARER ? calls.share : calls.differ) >> s % 64 & 1)) continue;
        double called = chunk->sites[s].called, count = chunk->sites[s].count;
        double minor = fmin(count, called - count) / called, shift = subject->options->shift;
        minor = change == SHARED_RARER ? fmax(minor - shift, 1 / called) : fmin(minor + shift, 0.5);
        struct sheet sites = {0}, pair = engine_input(&engine->pair, 0, 0);
        pair.data += margin + i;
        if (engine->network->site.count) {
            sites = engine_input(&engine->site, 0, 0);
            sites.data += margin + engine->network->site.margin + i;
        }
        inputs_set_frequency(subject->panel, s, minor, sites, pair);
    }
}

/* The window's mean TMRCA and mean log; CHANGES changes nothing. */
static int measure(const struct subject *subject, struct window window, int change, double means[2])
{
    subject_load(subject, window);
    if (change != CHANGES) perturb(subject, window, change);
    subject_run(subject, window);
    engine_predict(subject->engine, 0, 0);
    if (engine_await(subject->engine, 0) < 0) return -1;
    const float *logs = engine_results(subject->engine, 0, 0).data;
    means[0] = means[1] = 0;
    for (size_t i = 0; i < window.count; i++) {
        means[0] += subject->panel->time_unit * expf(logs[i]) / (double)window.count;
        means[1] += logs[i] / (double)window.count;
    }
    return 0;
}

static int add(void *context, const struct subject *subject)
{
    struct tallies *tallies = context;
    for (size_t first = subject->span.first; first < subject->span.end; first += WINDOW) {
        struct window window = {(ptrdiff_t)first, MIN(WINDOW, subject->span.end - first)};
        double before[2], after[2];
        if (measure(subject, window, CHANGES, before) < 0) return -1;
        for (int change = 0; change < CHANGES; change++) {
            if (measure(subject, window, change, after) < 0) return -1;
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
