#include "tmrca/cnn/sampler.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "base/random.h"
#include "stream/codes.h"

/* A chunk is drawn in proportion to its sites up to this many, so that large samples, which have
 * more sites, do not crowd out small ones. */
enum { FULL_SHARE = 4096 };

struct filling {
    const struct sampler *sampler;
    const struct engine *engine;
    int slot;
    enum pair_kind kind;
    uint64_t seed;
    struct label_sums *sums; /* for each group */
};

struct sampler sampler_new(const struct corpus *corpus, int threads)
{
    struct sampler sampler = {corpus, NEW(uint64_t, corpus->count + 1), threads};
    for (size_t i = 0; i < corpus->count; i++) {
        struct span span = corpus->lessons[i]->labelled;
        sampler.tickets[i + 1] = sampler.tickets[i] + MIN(span.end - span.first, FULL_SHARE);
    }
    return sampler;
}

static const struct lesson *draw_lesson(const struct sampler *sampler, struct random *random)
{
    uint32_t count = (uint32_t)sampler->corpus->count;
    int64_t ticket = (int64_t)random_below(random, sampler->tickets[count]);
    return sampler->corpus->lessons[FIRST_FROM(sampler->tickets + 1, count, ticket + 1)];
}

/* A window that would hang over an end is moved to it, so that the ends get their share. */
static struct window draw_window(struct span span, size_t count, struct random *random)
{
    size_t room = span.end - span.first - MIN(count, span.end - span.first);
    size_t start = random_below(random, room + count / 2 + 1);
    return (struct window){(ptrdiff_t)(span.first + MIN(start - MIN(start, count / 4), room)),
                           count};
}

static void write_labels(const struct lesson *lesson, const struct example *example,
                         struct window window, struct sheet to, struct label_sums *sums)
{
    struct span span = window_clip(window, lesson->panel.sites, &to, NETWORK_OUTPUTS);
    float origin = (float)(MEAN_OFFSET * M_LN2 + log(lesson->panel.time_unit));
    const uint16_t *truth = example->truth;
    size_t known = 0, broken = 0;
    for (size_t s = span.first, i = 0; s < span.end; s++, i++) {
        uint16_t before = truth[s - (s > 0)];
        bool is_known = truth[s] != MEAN_NONE;
        bool is_broken = is_known & (before != MEAN_NONE) & (before != truth[s]);
        float time = (float)truth[s] * (float)(M_LN2 / MEAN_PER_OCTAVE) - origin;
        line_of(to, LABEL_TIME)[i] = is_known ? time : 0;
        line_of(to, LABEL_BREAK)[i] = is_broken;
        line_of(to, LABEL_WEIGHT)[i] = is_known;
        known += is_known;
        broken += is_broken;
    }
    sums->weight += (double)known;
    sums->broken += (double)broken;
}

static void fill_group(void *context, int worker, size_t group)
{
    const struct filling *filling = context;
    const struct engine *engine = filling->engine;
    struct random random = {random_mix(filling->seed + group)};
    const struct lesson *lesson = draw_lesson(filling->sampler, &random);
    struct window window = draw_window(lesson->labelled, engine->size.outputs, &random);
    struct window wide = window_widen(window, engine->network->pair.margin);
    (void)worker;
    if (engine->network->site.count)
        inputs_of_sites(&lesson->panel, window_widen(wide, engine->network->site.margin),
                        engine_input(&engine->site, filling->slot, group));
    for (size_t i = 0, row = group * engine->size.per_group; i < engine->size.per_group;
         i++, row++) {
        size_t drawn = random_below(&random, lesson->counts[filling->kind]);
        const struct example *example = &lesson->examples[filling->kind][drawn];
        inputs_of_pair(&lesson->panel, &example->track, wide,
                       engine_input(&engine->pair, filling->slot, row));
        write_labels(lesson, example, window, learn_labels(engine, filling->slot, row),
                     &filling->sums[group]);
    }
}

struct label_sums sampler_fill(const struct sampler *sampler, const struct engine *engine, int slot,
                               enum pair_kind kind, uint64_t seed)
{
    size_t groups = engine->size.groups;
    struct filling filling = {sampler, engine, slot, kind, random_mix(seed), NULL};
    struct label_sums total = {0};
    filling.sums = NEW(struct label_sums, groups);
    parallel_for(sampler->threads, groups, fill_group, &filling);
    for (size_t group = 0; group < groups; group++) {
        total.weight += filling.sums[group].weight;
        total.broken += filling.sums[group].broken;
    }
    free(filling.sums);
    return total;
}
