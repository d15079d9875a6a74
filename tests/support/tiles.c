#include "support/tiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stream/codes.h"
#include "stream/writer.h"
#include "support/synthetic.h"

enum { POINTS = 900, CROWD = 300 /* points in the first row */ };

static char *temporary_path(void)
{
    char *path = xstrdup(P_tmpdir "/coalpipe-test-XXXXXX");
    close(mkstemp(path));
    return path;
}

static struct chunk make_chunk(const struct header *header, int contig, int64_t start,
                               struct random *random)
{
    struct chunk chunk = synthetic_chunk(header, POINTS, 0, random);
    chunk.contig[3] = (char)('0' + contig);
    chunk.variant_count = 0;
    chunk.pair_count = TILE_PAIRS;
    chunk_row_per_point(&chunk);
    for (uint32_t p = 0; p < POINTS; p++) {
        chunk.points[p].position = chunk.sites[p].position += start;
        if (p && p < POINTS - 1 && !random_below(random, 10)) chunk.points[p].kinds = POINT_DATED;
        if (p) chunk.rows[p] = chunk.rows[p - 1] + (p > CROWD && random_below(random, 4));
    }
    chunk.row_count = chunk.rows[POINTS - 1] + 1;
    chunk.callable[0] = chunk.core = (struct interval){start, chunk.core.end + start};
    return chunk;
}

static void list_cells(struct tiles *tiles, const struct chunk *chunk, const struct batch *batch,
                       uint32_t lane)
{
    double unchanged = 1;
    for (uint32_t p = 0; p < chunk->point_count; p++) {
        size_t at = (size_t)chunk->rows[p] * batch->count + lane;
        if (!p || chunk->rows[p] != chunk->rows[p - 1])
            unchanged *= 1 - batch->breakpoint[at] / 255.0;
        if (!point_is_listed(&chunk->points[p])) continue;
        PUSH(tiles->cells, tiles->count, tiles->capacity,
             (struct tile_cell){chunk->contig[3] - '0', batch->role, chunk->points[p].position,
                                batch->pairs[lane], mean_decode(batch->mean[at]),
                                shape_decode(batch->shape[at]), 1 - unchanged});
        unchanged = 1;
    }
}

static void fill_tile(struct batch *batch, uint32_t rows, struct random *random)
{
    batch_reserve(batch, rows);
    for (size_t i = 0; i < (size_t)rows * batch->count; i++) {
        uint64_t grain =
            random_below(random, 50) ? random_below(random, MEAN_CODES / MEAN_GRAIN) : 0;
        batch->mean[i] = (uint16_t)(grain * MEAN_GRAIN);
        batch->shape[i] = (uint8_t)random_bits(random);
        batch->breakpoint[i] = (uint8_t)(random_below(random, 40) ? random_below(random, 9) : 240);
    }
}

static void write_batches(struct tiles *tiles, struct writer *writer, const struct chunk *chunk,
                          struct random *random)
{
    static const uint32_t counts[] = {64, 1, 35, 20};
    struct batch batch = {0};
    struct pair pair = {0, 1};
    for (size_t b = 0; b < COUNT_OF(counts); b++) {
        batch.count = counts[b];
        batch.role = b == 3 ? ROLE_NEAR : ROLE_PLAIN;
        fill_tile(&batch, chunk->row_count, random);
        for (uint32_t lane = 0; lane < batch.count; lane++) {
            batch.pairs[lane] = pair;
            list_cells(tiles, chunk, &batch, lane);
            if (++pair.b == 2 * TILE_SAMPLES) pair = (struct pair){pair.a + 1, pair.a + 2};
        }
        writer_batch(writer, &batch);
    }
    batch_free(&batch);
}

struct tiles tiles_make(uint64_t seed)
{
    struct tiles tiles = {.path = temporary_path(), .result = temporary_path()};
    struct random random = {seed};
    struct header header = synthetic_header(TILE_SAMPLES);
    header.content = CONTENT_TMRCAS;
    header.planes = PLANE_SHAPE | PLANE_BREAKPOINT;
    struct writer *writer = writer_open(tiles.path, &header, NULL);
    int64_t start = 0;
    for (int i = 0; i < 3; i++) {
        struct chunk chunk = make_chunk(&header, 1 + i / 2, i == 1 ? start : 0, &random);
        writer_chunk(writer, &chunk);
        write_batches(&tiles, writer, &chunk, &random);
        start = chunk.core.end;
        chunk_free(&chunk);
    }
    if (writer_close(writer, 0) < 0) abort();
    header_free(&header);
    return tiles;
}

void tiles_free(struct tiles *tiles)
{
    unlink(tiles->path);
    unlink(tiles->result);
    free(tiles->path);
    free(tiles->result);
    free(tiles->cells);
}

double number_at(const struct table *table, size_t field)
{
    return strcmp(table->fields[field], "NA") ? strtod(table->fields[field], NULL) : NAN;
}
