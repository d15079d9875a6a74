#include "tmrca/cnn/corpus.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "stream/codes.h"
#include "stream/reader.h"
#include "tmrca/cnn/guide.h"

/* One stream being read. Haplotypes are put in a random order by `rank`; `closest` has, for each,
 * the mean TMRCA of its related pair so far. */
struct loader {
    const struct corpus_options *options;
    struct reader reader;
    struct guide guide;
    struct batch batch;
    struct random random;
    uint64_t seen, rank;
    double *closest;
};

static void free_example(struct example *example)
{
    free(example->truth);
    free(example->track.mean);
    free(example->track.shape);
}

static void free_lesson(struct lesson *lesson)
{
    for (size_t kind = 0; kind < PAIR_KINDS; kind++) {
        for (size_t i = 0; i < lesson->counts[kind]; i++) free_example(&lesson->examples[kind][i]);
        free(lesson->examples[kind]);
    }
    panel_free(&lesson->panel);
    chunk_free(&lesson->chunk);
    free(lesson);
}

void corpus_free(struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->count; i++) free_lesson(corpus->lessons[i]);
    free(corpus->lessons);
    *corpus = (struct corpus){0};
}

static void take_pair(struct example *example, const struct chunk *chunk, const struct batch *batch,
                      size_t i)
{
    example->track.pair = batch->pairs[i];
    if (!example->truth) example->truth = NEW(uint16_t, chunk->site_count);
    for (size_t s = 0; s < chunk->site_count; s++) {
        uint32_t point = chunk->sites[s].point;
        if (point != NO_INDEX)
            example->truth[s] = batch->mean[(size_t)chunk->rows[point] * batch->count + i];
    }
}

/* A reservoir sample. */
static void offer_uniform(struct loader *loader, struct lesson *lesson, size_t i)
{
    size_t *count = &lesson->counts[PAIRS_UNIFORM], most = loader->options->most[PAIRS_UNIFORM];
    uint64_t place = random_below(&loader->random, ++loader->seen);
    if (*count < most) place = (*count)++;
    if (place < most)
        take_pair(&lesson->examples[PAIRS_UNIFORM][place], &lesson->chunk, &loader->batch, i);
}

/* The mean over the sequence, from at most a few hundred evenly spaced positions. */
static double mean_tmrca(const struct chunk *chunk, const struct batch *batch, size_t i)
{
    enum { PROBES = 256 };
    int64_t first = chunk->points[0].position;
    int64_t length = chunk->points[chunk->point_count - 1].position - first;
    double sum = 0, known = 0;
    for (int64_t probe = 0; probe < PROBES; probe++) {
        uint32_t p = FIRST_FROM(chunk->points, chunk->point_count, first + length * probe / PROBES);
        uint16_t code = batch->mean[(size_t)chunk->rows[p] * batch->count + i];
        if (code != MEAN_NONE) sum += mean_decode(code), known++;
    }
    return known > 0 ? sum / known : INFINITY;
}

static void offer_related(struct loader *loader, struct lesson *lesson, size_t i)
{
    struct pair pair = loader->batch.pairs[i];
    bool b_later = random_mix(loader->rank + pair.a) < random_mix(loader->rank + pair.b);
    uint32_t later = b_later ? pair.b : pair.a;
    struct example *example = &lesson->examples[PAIRS_RELATED][later];
    double mean = mean_tmrca(&lesson->chunk, &loader->batch, i);
    if (example->truth && mean >= loader->closest[later]) return;
    loader->closest[later] = mean;
    take_pair(example, &lesson->chunk, &loader->batch, i);
}

/* Drop the haplotypes without a related pair, and then pairs at random down to the limit. */
static void trim_related(struct loader *loader, struct lesson *lesson)
{
    struct example *examples = lesson->examples[PAIRS_RELATED];
    size_t count = 0;
    for (size_t h = 0; h < lesson->counts[PAIRS_RELATED]; h++)
        if (examples[h].truth) examples[count++] = examples[h];
    while (count > loader->options->most[PAIRS_RELATED]) {
        struct example *dropped = &examples[random_below(&loader->random, count)];
        free_example(dropped);
        *dropped = examples[--count];
    }
    lesson->counts[PAIRS_RELATED] = count;
}

static int choose_pairs(struct loader *loader, struct lesson *lesson)
{
    const size_t *most = loader->options->most;
    size_t haplotypes = most[PAIRS_RELATED] ? header_haplotypes(&loader->reader.header) : 0;
    lesson->examples[PAIRS_UNIFORM] = NEW(struct example, most[PAIRS_UNIFORM]);
    lesson->examples[PAIRS_RELATED] = NEW(struct example, haplotypes);
    lesson->counts[PAIRS_RELATED] = haplotypes;
    loader->closest = xrealloc(loader->closest, haplotypes, sizeof *loader->closest);
    loader->seen = 0;
    loader->rank = random_bits(&loader->random);
    int got;
    while ((got = reader_batch(&loader->reader, &lesson->chunk, &loader->batch)) > 0)
        for (size_t i = 0; lesson->labelled.end && i < loader->batch.count; i++) {
            offer_uniform(loader, lesson, i);
            if (haplotypes) offer_related(loader, lesson, i);
        }
    trim_related(loader, lesson);
    return got;
}

static void run_filter(struct loader *loader, struct example *examples, size_t count, size_t sites)
{
    for (size_t first = 0; first < count; first += BATCH_PAIRS) {
        struct track tracks[BATCH_PAIRS];
        size_t together = MIN(BATCH_PAIRS, count - first);
        for (size_t i = 0; i < together; i++) {
            examples[first + i].track.mean = NEW(uint16_t, sites);
            examples[first + i].track.shape = NEW(uint8_t, sites);
            tracks[i] = examples[first + i].track;
        }
        guide_tracks(&loader->guide, tracks, together, &loader->batch);
    }
}

static void prepare_lesson(struct loader *loader, struct lesson *lesson)
{
    const struct header *header = &loader->reader.header;
    lesson->scope = scope_of_chunk(header, &lesson->chunk);
    panel_build(&lesson->panel, loader->options->inputs, header, &lesson->chunk);
    if (loader->options->inputs->baseline < 0) return;
    guide_begin_chunk(&loader->guide, &lesson->chunk);
    for (size_t kind = 0; kind < PAIR_KINDS; kind++)
        run_filter(loader, lesson->examples[kind], lesson->counts[kind], lesson->chunk.site_count);
}

static struct span labelled_sites(const struct chunk *chunk)
{
    struct span span = {0, chunk->site_count};
    while (span.end && chunk->sites[span.end - 1].point == NO_INDEX) span.end--;
    while (span.first < span.end && chunk->sites[span.first].point == NO_INDEX) span.first++;
    return span;
}

/* As reader_chunk. */
static int load_lesson(struct loader *loader, struct corpus *corpus)
{
    struct lesson *lesson = NEW(struct lesson, 1);
    int got = reader_chunk(&loader->reader, &lesson->chunk);
    if (got > 0) {
        lesson->labelled = labelled_sites(&lesson->chunk);
        if (choose_pairs(loader, lesson) < 0) got = -1;
    }
    if (got > 0 && lesson->counts[PAIRS_UNIFORM] + lesson->counts[PAIRS_RELATED]) {
        prepare_lesson(loader, lesson);
        PUSH(corpus->lessons, corpus->count, corpus->capacity, lesson);
    } else {
        free_lesson(lesson);
    }
    return got;
}

static int open_loader(struct loader *loader, const char *path)
{
    const struct header *header = &loader->reader.header;
    if (reader_open(&loader->reader, path) < 0) return -1;
    if (header->content != CONTENT_TMRCAS || (header->planes & PLANE_SHAPE))
        return fail("%s does not hold true TMRCAs: make it with vcf2pairs | true-tmrca",
                    loader->reader.name);
    if (!header->at_sites)
        return fail("%s has TMRCAs only on a grid: make it without --stride", loader->reader.name);
    if (loader->options->inputs->baseline < 0) return 0;
    return guide_open(&loader->guide, header, loader->options->filter);
}

struct loading {
    const struct corpus_options *options;
    const char *const *paths;
    struct corpus *parts;
    atomic_bool failed;
};

static void load_stream(void *context, int worker, size_t index)
{
    struct loading *loading = context;
    (void)worker;
    if (loading->failed) return;
    struct loader loader = {.options = loading->options};
    loader.random.state = random_mix(random_mix(loading->options->seed) + index);
    int got = open_loader(&loader, loading->paths[index]) < 0 ? -1 : 1;
    while (got > 0) got = load_lesson(&loader, &loading->parts[index]);
    if (got < 0) loading->failed = true;
    free(loader.closest);
    batch_free(&loader.batch);
    guide_close(&loader.guide);
    reader_close(&loader.reader);
}

int corpus_load(struct corpus *corpus, const char *const *paths, size_t count,
                const struct corpus_options *options)
{
    struct loading loading = {options, paths, NEW(struct corpus, count), false};
    parallel_for(options->threads, count, load_stream, &loading);
    for (struct corpus *part = loading.parts; part < loading.parts + count; part++) {
        for (size_t i = 0; i < part->count; i++)
            PUSH(corpus->lessons, corpus->count, corpus->capacity, part->lessons[i]);
        free(part->lessons);
    }
    free(loading.parts);
    if (loading.failed) return -1;
    return corpus->count ? 0 : fail("the streams hold no pairs with TMRCAs at sites");
}

int corpus_hold_out(struct corpus *corpus, struct corpus *held)
{
    enum { ONE_IN = 20 };
    if (corpus->count < 2)
        return fail("there is only one chunk of data, and so none to validate on: give more "
                    "streams, or --validation");
    size_t kept = 0, count = corpus->count;
    for (size_t i = 0; i < count; i++)
        if ((count - 1 - i) % ONE_IN == 0)
            PUSH(held->lessons, held->count, held->capacity, corpus->lessons[i]);
        else
            corpus->lessons[kept++] = corpus->lessons[i];
    corpus->count = kept;
    return 0;
}

double corpus_sites_in_window(const struct corpus *corpus)
{
    double sites = 0, morgans = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        const struct panel *panel = &corpus->lessons[i]->panel;
        sites += (double)panel->sites;
        morgans += (panel->crossover[panel->sites - 1] - panel->crossover[0]) / panel->rho;
    }
    return sites * 0.1 / fmax(morgans, 0.1);
}
