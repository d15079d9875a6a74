#include "fitting/filter/example.h"

#include <stdlib.h>

#include "stream/codes.h"
#include "stream/reader.h"
#include "tmrca/filter/probes.h"
#include "tmrca/filter/sample_ages.h"

static void compare_pairs(struct example *example, const struct chunk *chunk,
                          const struct batch *batch)
{
    example->differ = NEW(uint64_t, chunk->site_count);
    example->share = NEW(uint64_t, chunk->site_count);
    for (uint32_t i = 0; i < BATCH_PAIRS; i++) {
        struct pair pair = batch->pairs[i % batch->count];
        for (uint32_t s = 0; s < chunk->site_count; s++) {
            if (chunk->missing && (bit_at(chunk_bits(chunk, chunk->missing, pair.a), s) ||
                                   bit_at(chunk_bits(chunk, chunk->missing, pair.b), s)))
                continue;
            uint64_t a = bit_at(chunk_bits(chunk, chunk->carriers, pair.a), s);
            uint64_t b = bit_at(chunk_bits(chunk, chunk->carriers, pair.b), s);
            example->differ[s] |= (a ^ b) << i;
            example->share[s] |= (a & b) << i;
        }
    }
}

static void observe_pairs(struct example *example, const struct probes *probes,
                          const struct batch *batch)
{
    example->observed = NEW(mlp_row, example->steps.count);
    for (uint32_t i = 0; i < BATCH_PAIRS; i++) {
        struct pair pair = batch->pairs[i % batch->count];
        for (size_t p = 0; p < (size_t)PROBES * example->steps.count; p++)
            if (!bit_at(probes->hidden + pair.a * probes->words, p) &&
                !bit_at(probes->hidden + pair.b * probes->words, p))
                example->observed[p / PROBES][i] += probes->shares[p / PROBES][p % PROBES];
    }
}

static void average_truth(struct example *example, const struct header *header,
                          const struct chunk *chunk, const struct batch *batch,
                          const uint32_t *rows)
{
    example->truth = NEW(struct step_truth, example->steps.count);
    float log_unit = (float)log2(2 * header->ne) + MEAN_OFFSET;
    double total = 0;
    mlp_row ages;
    for (uint32_t i = 0; i < BATCH_PAIRS; i++)
        ages[i] = (float)(pair_mean_age(header, batch->pairs[i % batch->count]) / (2 * header->ne));
    for (uint32_t p = 0, k = 0; p < chunk->point_count; p++) {
        while (example->steps.at[k].row != rows[p]) k++;
        struct step_truth *truth = &example->truth[k];
        const uint16_t *codes = batch->mean + (size_t)chunk->rows[p] * batch->count;
        float weight = 1 / ++truth->points;
        for (uint32_t i = 0; i < BATCH_PAIRS; i++) {
            float time = exp2f((float)codes[i % batch->count] / MEAN_PER_OCTAVE - log_unit);
            time = fmaxf(time - ages[i], time / 64);
            float log_time = log2f(time);
            truth->mean[i] += weight * (time - truth->mean[i]);
            truth->mean_log2[i] += weight * (log_time - truth->mean_log2[i]);
            total += time;
        }
    }
    example->scale = (float)(total / BATCH_PAIRS / chunk->point_count);
}

static void lay_out(struct example *example, const struct header *header, const struct chunk *chunk,
                    const struct batch *batch)
{
    uint32_t *rows = NEW(uint32_t, chunk->point_count);
    example->steps = steps_lay_out(header, chunk, rows);
    example->features = features_of(header, chunk, &example->steps, isa_chosen());
    struct probes probes = probes_place(header, chunk, &example->steps);
    if (probes.hidden) observe_pairs(example, &probes, batch);
    compare_pairs(example, chunk, batch);
    average_truth(example, header, chunk, batch, rows);
    probes_free(&probes);
    free(rows);
}

int example_read(struct example *example, const char *path)
{
    struct reader reader;
    struct chunk chunk = {0};
    struct batch batch = {0};
    *example = (struct example){0};
    int got = reader_open_for(&reader, path, CONTENT_TMRCAS);
    if (got == 0) got = reader_chunk(&reader, &chunk);
    if (got > 0) got = chunk.point_count ? reader_batch(&reader, &chunk, &batch) : 0;
    if (got > 0) lay_out(example, &reader.header, &chunk, &batch);
    if (got == 0) got = fail("%s holds no TMRCAs", path);
    batch_free(&batch);
    chunk_free(&chunk);
    reader_close(&reader);
    return got < 0 ? -1 : 0;
}

void example_free(struct example *example)
{
    free(example->steps.at);
    features_free(&example->features);
    free(example->truth);
    free(example->differ);
    free(example->share);
    free(example->observed);
}
