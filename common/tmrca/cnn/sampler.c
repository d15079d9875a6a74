#include "tmrca/cnn/sampler.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "stream/codes.h"

/* A chunk is drawn in proportion to its bins up to this many, so that large samples, which have
 * more of them, do not crowd out small ones. */
enum { FULL_SHARE = 4096 };

struct drawing {
    struct sampler *sampler;
    enum pair_kind kind;
    uint64_t seed;
    struct label_sums *sums; /* for each window */
};

struct sampler sampler_new(const struct corpus *corpus, struct engine *engine, size_t windows,
                           size_t pairs, int threads)
{
    size_t lines = windows * pairs * bin_slots(&engine->network->inputs);
    struct sampler sampler = {corpus,
                              engine,
                              NEW(uint64_t, corpus->count + 1),
                              windows,
                              pairs,
                              threads,
                              NEW(struct window, windows),
                              NEW(uint32_t, lines * engine->pair.pitch),
                              {0, 0}};
    for (size_t i = 0; i < corpus->count; i++) {
        struct span span = corpus->chunks[i]->labelled;
        sampler.shares_before[i + 1] =
            sampler.shares_before[i] + MIN(span.end - span.first, FULL_SHARE);
    }
    return sampler;
}

void sampler_free(struct sampler *sampler)
{
    FREE_ALL(sampler->shares_before, sampler->windows, sampler->labels);
    *sampler = (struct sampler){0};
}

static const struct training_chunk *draw_chunk(const struct sampler *sampler, struct random *random)
{
    uint32_t count = (uint32_t)sampler->corpus->count;
    int64_t drawn = (int64_t)random_below(random, sampler->shares_before[count]);
    return sampler->corpus->chunks[FIRST_FROM(sampler->shares_before + 1, count, drawn + 1)];
}

/* A window that would hang over an end is moved to it, so that the ends get their share. */
static size_t draw_start(struct span span, size_t count, struct random *random)
{
    size_t room = span.end - span.first - MIN(count, span.end - span.first);
    size_t start = random_below(random, room + count / 2 + 1);
    return span.first + MIN(start - MIN(start, count / 4), room);
}

/* A part weighs as its sites, against the mean bin of its chunk. */
static void write_labels(const struct training_chunk *kept, const uint16_t *truth, struct span span,
                         uint32_t *lines, size_t pitch, struct label_sums *sums)
{
    const struct image *layout = &kept->panel.layout;
    const struct site_bins *bins = &kept->panel.bins;
    float origin = MEAN_OFFSET + layout->log_time_unit;
    float per_site = (float)layout->bins / (float)layout->sites, known = 0, broken = 0;
    memset(lines, 0, bins->slots * pitch * sizeof *lines);
    for (size_t b = span.first; b < MIN(span.end, kept->labelled.end); b++)
        for (size_t p = bins->parts[b]; p < bins->parts[b + 1]; p++) {
            if (truth[p] == MEAN_NONE) continue;
            uint16_t before = truth[p - (p > 0)];
            uint32_t word = label_pack((struct label){
                (float)truth[p] / MEAN_PER_OCTAVE - origin, per_site * (float)part_size(bins, p),
                (before != MEAN_NONE) & (before != truth[p])});
            struct label label = label_unpack(word);
            lines[(bins->part_slots[p] - b * bins->slots) * pitch + b - span.first] = word;
            known += label.weight;
            broken += label.weight * (float)label.broken;
        }
    sums->weight += known;
    sums->broken += broken;
}

static void draw_window(void *context, int worker, size_t index)
{
    const struct drawing *drawing = context;
    const struct sampler *sampler = drawing->sampler;
    struct random random = {random_mix(drawing->seed + index)};
    const struct training_chunk *kept = draw_chunk(sampler, &random);
    size_t outputs = sampler->engine->size.outputs, drawn[WINDOW_PAIRS];
    size_t first = draw_start(kept->labelled, outputs, &random);
    struct pair pairs[WINDOW_PAIRS];
    size_t pitch = sampler->engine->pair.pitch;
    (void)worker;
    for (size_t i = 0, row = index * sampler->pairs; i < sampler->pairs; i++, row++) {
        drawn[i] = random_below(&random, kept->counts[drawing->kind]);
        const struct example *example = &kept->examples[drawing->kind][drawn[i]];
        pairs[i] = example->pair;
        write_labels(kept, example->truth, (struct span){first, first + outputs},
                     sampler->labels + row * kept->panel.bins.slots * pitch, pitch,
                     &drawing->sums[index]);
    }
    struct window *window = &sampler->windows[index];
    size_t first_column = drawing->kind == PAIRS_RELATED ? kept->counts[PAIRS_UNIFORM] : 0;
    *window = panel_window(&kept->panel, sampler->engine->network, first, outputs);
    window->image = kept->image;
    window->posteriors = kept->posteriors;
    window->columns = kept->columns;
    window_set_pairs(window, pairs, sampler->pairs);
    for (size_t i = 0; i < sampler->pairs; i++) window->column[i] = (int)(first_column + drawn[i]);
    for (size_t i = sampler->pairs; i < WINDOW_PAIRS; i++) window->column[i] = 0;
}

void sampler_draw(struct sampler *sampler, enum pair_kind kind, uint64_t seed)
{
    struct drawing drawing = {sampler, kind, random_mix(seed),
                              NEW(struct label_sums, sampler->window_count)};
    parallel_for(sampler->threads, sampler->window_count, draw_window, &drawing);
    sampler->sums = (struct label_sums){0};
    for (size_t i = 0; i < sampler->window_count; i++) {
        sampler->sums.weight += drawing.sums[i].weight;
        sampler->sums.broken += drawing.sums[i].broken;
    }
    free(drawing.sums);
}

int sampler_run(struct sampler *sampler)
{
    struct engine *engine = sampler->engine;
    engine->images = sampler->corpus->images;
    engine->posteriors = sampler->corpus->posteriors;
    if (engine_set_windows(engine, sampler->windows, sampler->window_count, sampler->pairs) < 0)
        return -1;
    engine_forward(engine, engine->size.outputs);
    learn_loss(engine, sampler->labels, sampler->sums.weight, sampler->sums.broken);
    return 0;
}
