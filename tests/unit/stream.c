/* The stream survives a round trip, and no cut or damaged one passes for whole or harms a reader.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cli.h"
#include "stream/stage.h"
#include "stream/writer.h"
#include "support/synthetic.h"
#include "support/unit.h"

enum { SAMPLES = 3, SITES = 9, PAIRS = 5, CHUNKS = 2 };
static const char NOTE[] = "note\3\0\0\0abc"; /* an optional record */

static char directory[] = P_tmpdir "/coalpipe-test-XXXXXX";

static struct chunk nth_chunk(const struct header *header, uint64_t n, struct batch *batch)
{
    struct random random = {n};
    struct chunk chunk = synthetic_chunk(header, SITES, 0.1, &random);
    chunk.contig[3] = (char)('1' + n);
    chunk.pair_count = PAIRS;
    chunk.dosages =
        memset(NEW(uint8_t, (size_t)2 * SAMPLES * SITES), 7, (size_t)2 * SAMPLES * SITES);
    chunk.sample_gaps = NEW(struct sample_gap, chunk.sample_gap_count = 1);
    chunk.sample_gaps[0] = (struct sample_gap){1, {5, 50}};
    chunk_row_per_point(&chunk);
    bytes_append(&chunk.extra, NOTE, sizeof NOTE - 1);
    synthetic_pairs(batch, header, PAIRS, &random);
    batch_reserve(batch, SITES);
    for (size_t i = 0; i < (size_t)SITES * PAIRS; i++) {
        batch->mean[i] = (uint16_t)random_bits(&random);
        batch->shape[i] = (uint8_t)random_bits(&random);
        batch->breakpoint[i] = (uint8_t)random_bits(&random);
    }
    return chunk;
}

static void write_stream(const char *path)
{
    struct header header = synthetic_header(SAMPLES);
    struct batch batch = {0};
    header.content = CONTENT_TMRCAS;
    header.planes = PLANE_SHAPE | PLANE_BREAKPOINT;
    bytes_append(&header.extra, NOTE, sizeof NOTE - 1);
    bytes_append(&batch.extra, NOTE, sizeof NOTE - 1);
    struct writer *writer = writer_open(path, &header, "first");
    assert_non_null(writer);
    for (uint64_t n = 0; n < CHUNKS; n++) {
        struct chunk chunk = nth_chunk(&header, n, &batch);
        assert_int_equal(writer_chunk(writer, &chunk), 0);
        assert_int_equal(writer_batch(writer, &batch), 0);
        chunk_free(&chunk);
    }
    writer_extra(writer, &batch.extra);
    assert_int_equal(writer_close(writer, 0), 0);
    batch_free(&batch);
    header_free(&header);
}

static void expect_note(const struct bytes *extra)
{
    assert_int_equal(extra->size, sizeof NOTE - 1);
    assert_memory_equal(extra->data, NOTE, extra->size);
}

#define EXPECT_SAME(array, count)                                                                  \
    assert_memory_equal(got.array, sent.array, (count) * sizeof *got.array)

static void expect_chunk(struct chunk got, struct chunk sent)
{
    assert_string_equal(got.contig, sent.contig);
    assert_int_equal(got.core.end, sent.core.end);
    EXPECT_SAME(knots, 2);
    EXPECT_SAME(callable, 1);
    EXPECT_SAME(sample_gaps, 1);
    EXPECT_SAME(sites, SITES);
    EXPECT_SAME(points, SITES);
    EXPECT_SAME(variants, SITES);
    EXPECT_SAME(text, sent.text_size);
    EXPECT_SAME(carriers, (size_t)2 * SAMPLES);
    EXPECT_SAME(missing, (size_t)2 * SAMPLES);
    EXPECT_SAME(dosages, (size_t)2 * SAMPLES * SITES);
    EXPECT_SAME(rows, SITES);
    expect_note(&got.extra);
}

static void expect_stream(const char *path, const char *last_command)
{
    struct reader reader;
    struct chunk chunk = {0};
    struct batch got = {0}, sent = {0};
    assert_int_equal(reader_open(&reader, path), 0);
    const struct header *header = &reader.header;
    assert_string_equal(header->samples.items[SAMPLES - 1], "S2");
    assert_string_equal(header->commands.items[header->commands.count - 1], last_command);
    expect_note(&header->extra);
    for (uint64_t n = 0; n < CHUNKS; n++) {
        struct chunk original = nth_chunk(header, n, &sent);
        assert_int_equal(reader_chunk(&reader, &chunk), 1);
        expect_chunk(chunk, original);
        assert_int_equal(reader_batch(&reader, &chunk, &got), 1);
        EXPECT_SAME(pairs, PAIRS);
        EXPECT_SAME(mean, (size_t)SITES * PAIRS);
        EXPECT_SAME(shape, (size_t)SITES * PAIRS);
        EXPECT_SAME(breakpoint, (size_t)SITES * PAIRS);
        expect_note(&got.extra);
        assert_int_equal(reader_batch(&reader, &chunk, &got), 0);
        chunk_free(&original);
    }
    assert_int_equal(reader_chunk(&reader, &chunk), 0);
    expect_note(&reader.extra);
    batch_free(&got);
    batch_free(&sent);
    reader_close(&reader);
}

static void round_trip(void **state)
{
    (void)state;
    expect_stream("raw", "first");
    expect_stream("packed.zst", "first");
}

static int keep_chunk(void *context, struct chunk *chunk)
{
    (void)context, (void)chunk;
    return 0;
}

static int keep_batch(void *context, int worker, const struct chunk *chunk, struct batch *batch)
{
    (void)context, (void)worker, (void)chunk, (void)batch;
    return 0;
}

static void a_stage_passes_optional_records_on(void **state)
{
    (void)state;
    struct reader reader;
    assert_int_equal(reader_open(&reader, "raw"), 0);
    struct stage_product product = {"changed", CONTENT_TMRCAS, "", reader.header.planes, {0}};
    struct cli_args args = {.threads = 2, .command = "second"};
    assert_int_equal(stage_run(&(struct stage){keep_chunk, keep_batch}, 0, &reader, &product,
                               args.command, args.threads),
                     0);
    reader_close(&reader);
    expect_stream("changed", "second");
}

/* Read `size` bytes as a stream, using its indices as a consumer would, with stderr silenced. */
static int read_as_stream(const uint8_t *bytes, size_t size)
{
    FILE *file = fopen("changed", "wb");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
    int loud = dup(STDERR_FILENO), quiet = open("/dev/null", O_WRONLY);
    dup2(quiet, STDERR_FILENO);
    struct reader reader;
    struct chunk chunk = {0};
    struct batch batch = {0};
    volatile size_t used = 0;
    int got = reader_open(&reader, "changed");
    while (got == 0 && (got = reader_chunk(&reader, &chunk)) > 0) {
        for (uint32_t i = 0; i < chunk.variant_count; i++)
            used += strlen(chunk.text + chunk.variants[i].id);
        while ((got = reader_batch(&reader, &chunk, &batch)) > 0)
            for (uint32_t p = 0; chunk.row_count && p < chunk.point_count; p++)
                used += batch.mean[(size_t)chunk.rows[p] * batch.count] +
                        chunk.present[batch.pairs[0].b];
    }
    (void)used;
    batch_free(&batch);
    chunk_free(&chunk);
    reader_close(&reader);
    dup2(loud, STDERR_FILENO);
    close(loud);
    close(quiet);
    return got;
}

static size_t slurp(const char *path, uint8_t *bytes, size_t room)
{
    FILE *file = fopen(path, "rb");
    size_t size = fread(bytes, 1, room, file);
    fclose(file);
    assert_in_range(size, 100, room - 2);
    return size;
}

static void a_cut_at_any_byte_is_an_error(void **state)
{
    (void)state;
    static const char *const paths[] = {"raw", "packed.zst"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        uint8_t bytes[8192] = {0};
        size_t size = slurp(paths[i], bytes, sizeof bytes);
        for (size_t cut = 0; cut <= size + 1; cut++)
            assert_int_equal(read_as_stream(bytes, cut), cut == size ? 0 : -1);
    }
}

static void any_flipped_bit_is_refused(void **state)
{
    (void)state;
    uint8_t bytes[8192];
    size_t size = slurp("raw", bytes, sizeof bytes);
    for (size_t at = 0; at < size; at++) {
        bytes[at] ^= (uint8_t)(1 << at % 8);
        assert_int_equal(read_as_stream(bytes, size), -1);
        bytes[at] ^= (uint8_t)(1 << at % 8);
    }
}

/* As a stage leaves them that passes on records which it does not know. */
static void checksums_of_an_earlier_stage_are_void(void **state)
{
    (void)state;
    uint8_t bytes[8192];
    size_t size = slurp("raw", bytes, sizeof bytes);
    ((uint8_t *)memmem(bytes, size, "seal", 4))[8] = 0;
    ((uint8_t *)memmem(bytes, size, "csum", 4))[8] = 0;
    assert_int_equal(read_as_stream(bytes, size), 0);
    expect_stream("changed", "first");
}

static void damage_to_a_stored_stream_is_noticed(void **state)
{
    (void)state;
    uint8_t bytes[8192];
    size_t size = slurp("packed.zst", bytes, sizeof bytes);
    for (size_t at = size - 200; at < size; at++) {
        bytes[at] ^= 0x10;
        if (read_as_stream(bytes, size) == 0) expect_stream("changed", "first");
        bytes[at] ^= 0x10;
    }
}

static int set_up(void **state)
{
    (void)state;
    if (!mkdtemp(directory) || chdir(directory) < 0) return -1;
    write_stream("raw");
    write_stream("packed.zst");
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    return unlink("raw") | unlink("packed.zst") | unlink("changed") | rmdir(directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_trip),
        cmocka_unit_test(a_stage_passes_optional_records_on),
        cmocka_unit_test(a_cut_at_any_byte_is_an_error),
        cmocka_unit_test(any_flipped_bit_is_refused),
        cmocka_unit_test(checksums_of_an_earlier_stage_are_void),
        cmocka_unit_test(damage_to_a_stored_stream_is_noticed),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
