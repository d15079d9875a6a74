#include "tmrca/cnn/corpus.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "stream/codes.h"
#include "stream/reader.h"
#include "tmrca/filter/sample_ages.h"

/* One stream being read. Haplotypes are put in a random order by `rank`; `closest` has, for each,
 * the mean TMRCA of its related pair so far. */
struct loader {
    const struct corpus_options *options;
    struct reader reader;
    struct chunk chunk;
    struct batch batch;
    struct random random;
    uint64_t seen, rank;
    double *closest;
};

static void free_chunk(struct training_chunk *kept)
{
    for (size_t kind = 0; kind < PAIR_KINDS; kind++) {
        for (size_t i = 0; i < kept->counts[kind]; i++) free(kept->examples[kind][i].truth);
        free(kept->examples[kind]);
    }
    panel_free(&kept->panel);
    free(kept);
}

void corpus_free(struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->count; i++) free_chunk(corpus->chunks[i]);
    free(corpus->chunks);
    *corpus = (struct corpus){0};
}

/* A pair's labels come from the same share of the way through each part's sites. */
static void take_pair(const struct loader *loader, const struct site_bins *bins, size_t i,
                      struct example *example)
{
    const struct chunk *chunk = &loader->chunk;
    const struct batch *batch = &loader->batch;
    struct pair pair = example->pair = batch->pairs[i];
    uint64_t share = random_mix(loader->rank + pair_key(pair)) >> 32;
    double age = pair_mean_age(&loader->reader.header, pair);
    if (!example->truth) example->truth = NEW(uint16_t, bins->part_count);
    for (size_t p = 0; p < bins->part_count; p++) {
        uint32_t point =
            chunk->sites[bins->part_sites[p] + (share * part_size(bins, p) >> 32)].point;
        if (point == NO_INDEX) continue;
        uint16_t code = batch->mean[(size_t)chunk->rows[point] * batch->count + i];
        if (age > 0 && code != MEAN_NONE) code = mean_encode(fmax(mean_decode(code) - age, 1));
        example->truth[p] = code;
    }
}

/* A reservoir sample. */
static void offer_uniform(struct loader *loader, struct training_chunk *kept, size_t i)
{
    size_t *count = &kept->counts[PAIRS_UNIFORM], most = loader->options->most[PAIRS_UNIFORM];
    uint64_t place = random_below(&loader->random, ++loader->seen);
    if (*count < most) place = (*count)++;
    if (place < most)
        take_pair(loader, &kept->panel.bins, i, &kept->examples[PAIRS_UNIFORM][place]);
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

static void offer_related(struct loader *loader, struct training_chunk *kept, size_t i)
{
    struct pair pair = loader->batch.pairs[i];
    bool b_later = random_mix(loader->rank + pair.a) < random_mix(loader->rank + pair.b);
    uint32_t later = b_later ? pair.b : pair.a;
    struct example *example = &kept->examples[PAIRS_RELATED][later];
    double mean = mean_tmrca(&loader->chunk, &loader->batch, i);
    if (example->truth && mean >= loader->closest[later]) return;
    loader->closest[later] = mean;
    take_pair(loader, &kept->panel.bins, i, example);
}

/* Drop the haplotypes without a related pair, and then pairs at random down to the limit. */
static void trim_related(struct loader *loader, struct training_chunk *kept)
{
    struct example *examples = kept->examples[PAIRS_RELATED];
    size_t count = 0;
    for (size_t h = 0; h < kept->counts[PAIRS_RELATED]; h++)
        if (examples[h].truth) examples[count++] = examples[h];
    while (count > loader->options->most[PAIRS_RELATED]) {
        struct example *dropped = &examples[random_below(&loader->random, count)];
        free(dropped->truth);
        *dropped = examples[--count];
    }
    kept->counts[PAIRS_RELATED] = count;
}

static int choose_pairs(struct loader *loader, struct training_chunk *kept)
{
    const size_t *most = loader->options->most;
    size_t haplotypes = most[PAIRS_RELATED] ? header_haplotypes(&loader->reader.header) : 0;
    kept->examples[PAIRS_UNIFORM] = NEW(struct example, most[PAIRS_UNIFORM]);
    kept->examples[PAIRS_RELATED] = NEW(struct example, haplotypes);
    kept->counts[PAIRS_RELATED] = haplotypes;
    loader->closest = xrealloc(loader->closest, haplotypes, sizeof *loader->closest);
    loader->seen = 0;
    loader->rank = random_bits(&loader->random);
    int got;
    while ((got = reader_batch(&loader->reader, &loader->chunk, &loader->batch)) > 0)
        for (size_t i = 0; kept->labelled.end && i < loader->batch.count; i++) {
            offer_uniform(loader, kept, i);
            if (haplotypes) offer_related(loader, kept, i);
        }
    trim_related(loader, kept);
    return got;
}

static struct span labelled_bins(const struct chunk *chunk, const struct site_bins *bins)
{
    struct span span = {0, bins->count};
    while (span.end && chunk->sites[bins->sites[span.end] - 1].point == NO_INDEX) span.end--;
    while (span.first < span.end && chunk->sites[bins->sites[span.first]].point == NO_INDEX)
        span.first++;
    return span.first < span.end ? span : (struct span){0};
}

static int describe_chunk(struct loader *loader, struct training_chunk *kept)
{
    const struct header *header = &loader->reader.header;
    const struct chunk *chunk = &loader->chunk;
    struct panel *panel = &kept->panel;
    if (panel_build(panel, loader->options->network, loader->options->filter, header, chunk) < 0)
        return -1;
    panel->image = xrealloc(panel->image, panel->capacity = panel->words, sizeof *panel->image);
    rows_free(&panel->rows);
    kept->labelled = labelled_bins(chunk, &panel->bins);
    kept->scope = scope_of_chunk(header, chunk);
    if (chunk->site_count)
        kept->morgans = chunk_morgans(chunk, chunk->sites[chunk->site_count - 1].position) -
                        chunk_morgans(chunk, chunk->sites[0].position);
    return 0;
}

/* As reader_chunk. */
static int load_chunk(struct loader *loader, struct corpus *corpus)
{
    struct training_chunk *kept = NEW(struct training_chunk, 1);
    int got = reader_chunk(&loader->reader, &loader->chunk);
    if (got > 0 && (describe_chunk(loader, kept) < 0 || choose_pairs(loader, kept) < 0)) got = -1;
    if (got > 0 && kept->counts[PAIRS_UNIFORM] + kept->counts[PAIRS_RELATED]) {
        PUSH(corpus->chunks, corpus->count, corpus->capacity, kept);
    } else {
        free_chunk(kept);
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
    loader->reader.sparse = true;
    return 0;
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
    while (got > 0) got = load_chunk(&loader, &loading->parts[index]);
    if (got < 0) loading->failed = true;
    free(loader.closest);
    batch_free(&loader.batch);
    chunk_free(&loader.chunk);
    reader_close(&loader.reader);
}

int corpus_load(struct corpus *corpus, const char *const *paths, size_t count,
                const struct corpus_options *options)
{
    struct loading loading = {options, paths, NEW(struct corpus, count), false};
    parallel_for(options->threads, count, load_stream, &loading);
    for (struct corpus *part = loading.parts; part < loading.parts + count; part++) {
        for (size_t i = 0; i < part->count; i++)
            PUSH(corpus->chunks, corpus->count, corpus->capacity, part->chunks[i]);
        free(part->chunks);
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
            PUSH(held->chunks, held->count, held->capacity, corpus->chunks[i]);
        else
            corpus->chunks[kept++] = corpus->chunks[i];
    corpus->count = kept;
    return 0;
}

double corpus_sites_in_window(const struct corpus *corpus)
{
    double sites = 0, morgans = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        sites += corpus->chunks[i]->panel.layout.sites;
        morgans += corpus->chunks[i]->morgans;
    }
    return sites * 0.1 / fmax(morgans, 0.1);
}

static int run_filter(const struct training_chunk *kept, struct engine *engine)
{
    size_t uniform = kept->counts[PAIRS_UNIFORM], all = uniform + kept->counts[PAIRS_RELATED];
    struct window window = {
        .image = kept->image, .posteriors = kept->posteriors, .columns = kept->columns};
    for (size_t first = 0; first < all; first += WINDOW_PAIRS) {
        struct pair pairs[WINDOW_PAIRS];
        size_t count = MIN(WINDOW_PAIRS, all - first);
        for (size_t i = first; i < first + count; i++)
            pairs[i - first] = i < uniform ? kept->examples[PAIRS_UNIFORM][i].pair
                                           : kept->examples[PAIRS_RELATED][i - uniform].pair;
        window_set_pairs(&window, pairs, count);
        for (size_t i = 0; i < count; i++) window.column[i] += (int)first;
        if (engine_set_windows(engine, &window, 1, count) < 0) return -1;
        engine_run_filter(engine, &kept->panel.layout);
    }
    return 0;
}

int corpus_upload(struct corpus *corpus, struct engine *engine)
{
    size_t images = 0, posteriors = 0;
    for (size_t i = 0; i < corpus->count; i++) {
        struct training_chunk *kept = corpus->chunks[i];
        size_t pairs = kept->counts[PAIRS_UNIFORM] + kept->counts[PAIRS_RELATED];
        kept->image = (int)(images / PLACE_WORDS);
        kept->posteriors = (int)(posteriors / PLACE_WORDS);
        kept->columns = (int)divide_up(pairs, PLACE_WORDS) * PLACE_WORDS;
        images += kept->panel.words;
        posteriors += posteriors_words(&kept->panel.layout, (size_t)kept->columns);
    }
    if (MAX(images, posteriors) / PLACE_WORDS > INT32_MAX)
        return fail("the training data would take over 128 GB on the device");
    queue_reserve(engine->queue, &corpus->images, images);
    queue_reserve(engine->queue, &corpus->posteriors, posteriors);
    engine->images = corpus->images;
    engine->posteriors = corpus->posteriors;
    for (size_t i = 0; i < corpus->count; i++) {
        struct panel *panel = &corpus->chunks[i]->panel;
        queue_write(engine->queue, corpus->images, (size_t)corpus->chunks[i]->image * PLACE_WORDS,
                    panel->words, panel->image);
        free(panel->image);
        panel->image = NULL;
        panel->words = panel->capacity = 0;
        if (panel->layout.steps && run_filter(corpus->chunks[i], engine) < 0) return -1;
    }
    return queue_finish(engine->queue);
}
