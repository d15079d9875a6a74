#include "analysis/arg/pooling.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "stream/codes.h"

/* Times are added as integers, so that the order of the pairs, and so of shards, changes nothing.
 */
static const double FIXED_UNIT = 1 << 20; /* 2·Ne generations */

struct pooled {
    uint64_t time, pairs;
};

/* The point nearest to each block's middle site; NO_INDEX if the chunk has none. */
static uint32_t *choose_points(struct pooling *pooling, const struct chunk *chunk,
                               const struct block *blocks)
{
    uint32_t *points = NEW(uint32_t, pooling->block_count);
    for (uint32_t b = 0; b < pooling->block_count; b++) {
        points[b] = NO_INDEX;
        pooling->remoteness[b] = INT64_MAX;
        if (!chunk->site_count) continue;
        int64_t middle = chunk->sites[block_middle(&blocks[b])].position;
        uint32_t after = FIRST_FROM(chunk->points, chunk->point_count, middle);
        for (uint32_t p = after - (after > 0); p < MIN(after + 1, chunk->point_count); p++) {
            int64_t distance = llabs(chunk->points[p].position - middle);
            if (distance < pooling->remoteness[b]) pooling->remoteness[b] = distance, points[b] = p;
        }
    }
    return points;
}

/* A pair says nothing where a haplotype is unobserved. */
static void drop_missing(const struct pooling *pooling, const struct chunk *chunk, struct pair pair,
                         const uint32_t *points, uint16_t *codes)
{
    const uint64_t *a = chunk_bits(chunk, chunk->missing, pair.a);
    const uint64_t *b = chunk_bits(chunk, chunk->missing, pair.b);
    for (size_t k = 0; k < pooling->block_count; k++) {
        uint32_t site = chunk->points[points[k]].site;
        if (site != NO_INDEX && (bit_at(a, site) || bit_at(b, site)))
            codes[k * BATCH_PAIRS] = MEAN_NONE;
    }
}

/* Append these lanes of a batch, which fit in the last tile or start a new one. */
static void keep_lanes(struct pooling *pooling, const struct chunk *chunk,
                       const struct batch *batch, const uint32_t *points, const uint32_t *lanes,
                       size_t count)
{
    size_t tile = pooling->pair_count / BATCH_PAIRS, filled = pooling->pair_count % BATCH_PAIRS;
    if (!filled) {
        RESERVE(pooling->tiles, pooling->tile_capacity, tile + 1);
        pooling->tiles[tile] = NEW(uint16_t, (size_t)pooling->block_count * BATCH_PAIRS);
    }
    uint16_t *codes = pooling->tiles[tile] + filled;
    for (size_t b = 0; b < pooling->block_count; b++) {
        const uint16_t *row = batch->mean + (size_t)chunk->rows[points[b]] * batch->count;
        for (size_t i = 0; i < count; i++) codes[b * BATCH_PAIRS + i] = row[lanes[i]];
    }
    for (size_t i = 0; i < count; i++) {
        struct pair pair = batch->pairs[lanes[i]];
        if (chunk->missing) drop_missing(pooling, chunk, pair, points, codes + i);
        PUSH(pooling->pairs, pooling->pair_count, pooling->pair_capacity, pair);
    }
}

static int read_pairs(struct pooling *pooling, struct merge *merge, const uint32_t *points)
{
    enum { PAIRS_PER_LEAF = 4, LEAST_PAIRS = 1024, MOST_PAIRS = 16384 };
    const struct chunk *chunk = &merge->chunk;
    uint64_t wanted = MIN(MAX(PAIRS_PER_LEAF * pooling->leaves, LEAST_PAIRS), MOST_PAIRS);
    struct batch batch = {0};
    int got;
    while ((got = merge_batch(merge, &batch)) > 0) {
        uint32_t lanes[BATCH_PAIRS];
        size_t count = 0;
        for (uint32_t lane = 0; points[0] != NO_INDEX && lane < batch.count; lane++)
            if (random_mix(pair_key(batch.pairs[lane])) % chunk->pair_count < wanted)
                lanes[count++] = lane;
        for (size_t done = 0, fit = 0; done < count; done += fit) {
            fit = MIN(count - done, BATCH_PAIRS - pooling->pair_count % BATCH_PAIRS);
            keep_lanes(pooling, chunk, &batch, points, lanes + done, fit);
        }
    }
    batch_free(&batch);
    return got;
}

int pooling_read(struct pooling *pooling, struct merge *merge, const struct block *blocks,
                 uint32_t count)
{
    uint32_t leaves = present_haplotypes(merge->header, &merge->chunk);
    uint32_t *leaf_of = leaves_of_haplotypes(merge->header, &merge->chunk);
    size_t levels = 32 - (size_t)__builtin_clz(leaves | 1);
    *pooling = (struct pooling){.leaves = leaves,
                                .block_count = count,
                                .remoteness = NEW(int64_t, count),
                                .fixed = NEW(uint32_t, MEAN_CODES / MEAN_GRAIN),
                                .sums = NEW(struct pooled, leaves),
                                .place_of = NEW(uint32_t, leaves),
                                .spans = NEW(uint32_t, 2 * (size_t)leaves),
                                .highest = NEW(uint32_t, levels * leaves),
                                .join_of = NEW(uint32_t, 2 * (size_t)leaves)};
    for (int code = MEAN_GRAIN; code < MEAN_CODES; code += MEAN_GRAIN)
        pooling->fixed[code / MEAN_GRAIN] = (uint32_t)fmin(
            FIXED_UNIT * mean_decode(code) / (2 * merge->header->ne) + 1, UINT32_MAX);
    uint32_t *points = choose_points(pooling, &merge->chunk, blocks);
    int result = read_pairs(pooling, merge, points);
    for (struct pair *pair = pooling->pairs; pair && pair < pooling->pairs + pooling->pair_count;
         pair++)
        *pair = (struct pair){leaf_of[pair->a], leaf_of[pair->b]};
    FREE_ALL(points, leaf_of);
    return result;
}

void pooling_free(struct pooling *pooling)
{
    for (size_t tile = 0; tile * BATCH_PAIRS < pooling->pair_count; tile++)
        free(pooling->tiles[tile]);
    FREE_ALL(pooling->pairs, pooling->tiles, pooling->remoteness, pooling->fixed, pooling->sums,
             pooling->place_of, pooling->spans, pooling->highest, pooling->join_of);
    *pooling = (struct pooling){0};
}

/* Lay the clusters out from left to right: each leaf gets the place of its cluster, and each gap
 * between two places the number, from 1, of the join that spans it. */
static void lay_out(struct pooling *pooling, const struct linkage *linkage)
{
    uint32_t *spans = pooling->spans, *starts = pooling->join_of;
    for (uint32_t j = 0; j < linkage->joined_count; j++) {
        const uint32_t *children = linkage->nodes[linkage->joined[j]].children;
        spans[linkage->joined[j]] = MAX(spans[children[0]], 1) + MAX(spans[children[1]], 1);
    }
    starts[linkage->root] = 0;
    for (uint32_t j = linkage->joined_count; j--;) {
        uint32_t node = linkage->joined[j], place = starts[node];
        for (int k = 0; k < 2; k++) {
            uint32_t child = linkage->nodes[node].children[k];
            uint32_t leaf = linkage->nodes[child].first_leaf;
            for (uint32_t i = spans[child] ? 0 : linkage->clusters[child].size; i; i--) {
                pooling->place_of[leaf] = place;
                leaf = linkage->next_leaf[leaf];
            }
            starts[child] = place;
            place += MAX(spans[child], 1);
            if (!k) pooling->highest[place - 1] = j + 1;
        }
        spans[node] = 0;
    }
}

/* Row k of `highest` gets the latest join in each 2^k gaps. Two leaves' common ancestor is the
 * latest join between their places, which two entries of one row cover. */
static void tabulate(uint32_t *highest, uint32_t gaps)
{
    for (uint32_t half = 1; 2 * half <= gaps; half *= 2, highest += gaps)
        for (uint32_t i = 0; i + 2 * half <= gaps; i++)
            highest[gaps + i] = MAX(highest[i], highest[i + half]);
}

void pooling_means(struct pooling *pooling, const struct linkage *linkage, uint32_t block,
                   struct piece_join *joins)
{
    uint32_t gaps = linkage->joined_count;
    lay_out(pooling, linkage);
    tabulate(pooling->highest, gaps);
    struct pooled *sums = memset(pooling->sums, 0, (gaps + 1) * sizeof *sums);
    for (size_t first = 0; first < pooling->pair_count; first += BATCH_PAIRS) {
        const uint16_t *codes = pooling->tiles[first / BATCH_PAIRS] + (size_t)block * BATCH_PAIRS;
        const struct pair *pairs = pooling->pairs + first;
        for (size_t i = 0; i < MIN(BATCH_PAIRS, pooling->pair_count - first); i++) {
            uint32_t a = pooling->place_of[pairs[i].a], b = pooling->place_of[pairs[i].b];
            uint32_t low = MIN(a, b), high = MAX(a, b),
                     time = pooling->fixed[codes[i] / MEAN_GRAIN];
            if (low == high) continue;
            uint32_t level = 31 - (uint32_t)__builtin_clz(high - low);
            const uint32_t *row = pooling->highest + (size_t)level * gaps;
            struct pooled *sum = &sums[MAX(row[low], row[high - (1U << level)])];
            sum->time += time;
            sum->pairs += time > 0;
        }
    }
    for (uint32_t j = 0; j < gaps; j++) {
        joins[j].pairs = (uint32_t)sums[j + 1].pairs;
        joins[j].mean = (float)((double)sums[j + 1].time / FIXED_UNIT / MAX(joins[j].pairs, 1));
    }
}
