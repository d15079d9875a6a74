#include "analysis/ldsc/scores.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/ldsc/correlate.h"
#include "base/number.h"
#include "base/parallel.h"

enum { MOST_SNPS_SPANNED = 32 * TILE_SNPS }; /* by a tile, when few SNPs are printed */

enum { SCORE_DECIMALS = 3 };

#define SIZE_FOR_ZERO 1e-9

struct target {
    const struct snp_chunk *chunk;
    const struct chunk_snp *snp;
};

/* A worker's tile, and the chunks in its SNPs' windows. */
struct tile_work {
    struct target targets[TILE_SNPS];
    size_t count;
    const struct snp_chunk **sources;
    size_t source_count, source_capacity;
    size_t first_needed; /* the number of the first source; SIZE_MAX when the worker is idle */
    struct tile tile;
    char *text;
    size_t text_size, text_capacity;
};

struct scoring {
    struct chunk_reader *reader;
    struct output *out;
    correlate_fn *correlate;
    struct tile_work *jobs;
    int threads;
    struct snp_chunk **chunks; /* those in memory; the first has number `first` */
    size_t first, count, capacity;
    size_t next_chunk, next_snp; /* where the search for targets goes on */
};

static struct snp_chunk *chunk_at(const struct scoring *scoring, size_t number)
{
    return scoring->chunks[number - scoring->first];
}

/* Have chunk `number` in memory: 1, or 0 if the panel ends before it, or -1. Two chunks are linked
 * if their nearest SNPs are within the window. */
static int load(struct scoring *scoring, size_t number)
{
    while (number >= scoring->first + scoring->count) {
        struct snp_chunk *chunk;
        bool starts_chromosome;
        int got = chunk_reader_next(scoring->reader, &chunk, &starts_chromosome);
        if (got <= 0) return got;
        chunk->number = chunk->first_linked = scoring->first + scoring->count;
        if (!starts_chromosome)
            chunk->first_linked = chunk_at(scoring, chunk->number - 1)->first_linked;
        while (chunk->first_linked < chunk->number &&
               chunk->start - chunk_at(scoring, chunk->first_linked)->end >
                   scoring->reader->options->window)
            chunk->first_linked++;
        PUSH(scoring->chunks, scoring->count, scoring->capacity, chunk);
    }
    return 1;
}

/* Free the chunks that no job needs, and that are before the window of the next target. */
static void release(struct scoring *scoring)
{
    if (!scoring->count) return;
    size_t next = MIN(scoring->next_chunk, scoring->first + scoring->count - 1);
    size_t needed = chunk_at(scoring, next)->first_linked;
    for (int i = 0; i < scoring->threads; i++) needed = MIN(needed, scoring->jobs[i].first_needed);
    size_t freed = needed - scoring->first;
    for (size_t i = 0; i < freed; i++) snp_chunk_free(scoring->chunks[i]);
    scoring->first += freed;
    scoring->count -= freed;
    memmove(scoring->chunks, scoring->chunks + freed, scoring->count * sizeof(struct snp_chunk *));
}

static int choose_targets(struct scoring *scoring, struct tile_work *run)
{
    for (size_t spanned = 0; run->count < TILE_SNPS && spanned < MOST_SNPS_SPANNED;) {
        if (!run->count && !scoring->next_snp) release(scoring);
        int got = load(scoring, scoring->next_chunk);
        if (got <= 0) return got;
        const struct snp_chunk *chunk = chunk_at(scoring, scoring->next_chunk);
        const struct chunk_snp *snp = &chunk->snps[scoring->next_snp++];
        if (snp->label) run->targets[run->count++] = (struct target){chunk, snp};
        spanned += run->count > 0;
        if (scoring->next_snp < chunk->count) continue;
        scoring->next_chunk++;
        scoring->next_snp = 0;
    }
    return 0;
}

static int take_tile(void *context, int worker)
{
    struct scoring *scoring = context;
    struct tile_work *run = &scoring->jobs[worker];
    run->count = run->source_count = 0;
    run->first_needed = SIZE_MAX;
    release(scoring);
    if (choose_targets(scoring, run) < 0) return -1;
    if (!run->count) return 0;
    run->first_needed = run->targets[0].chunk->first_linked;
    size_t last = run->targets[run->count - 1].chunk->number;
    for (size_t number = run->first_needed;; number++) {
        int got = load(scoring, number);
        if (got < 0) return -1;
        if (got == 0 || chunk_at(scoring, number)->first_linked > last) return 1;
        PUSH(run->sources, run->source_count, run->source_capacity, chunk_at(scoring, number));
    }
}

static void mark_rows(uint32_t *rows, const struct snp_chunk *chunk, struct row_list list,
                      size_t lane)
{
    for (size_t i = list.start; i < list.start + list.count; i++)
        rows[chunk->rows[i] + lane % ROW_WORDS] += 1U << lane / ROW_WORDS * 4;
}

static void allocate_tile(struct tile *tile, const struct chunk_reader *reader)
{
    size_t words = (reader->panel.people + 1) * ROW_WORDS;
    *tile = (struct tile){.people = reader->panel.people,
                          .columns = reader->columns,
                          .copies = xaligned(words, sizeof(uint32_t)),
                          .missing = xaligned(words, sizeof(uint32_t)),
                          .has_missing = true, /* so that it gets cleared */
                          .means = xaligned(TILE_SNPS, sizeof(double)),
                          .scales = xaligned(TILE_SNPS, sizeof(double)),
                          .r2 = xaligned(reader->options->chunk_size * TILE_SNPS, sizeof(double)),
                          .scores = xaligned(reader->columns * TILE_SNPS, sizeof(double))};
}

static void fill_tile(struct tile *tile, const struct target *targets, size_t count)
{
    size_t row_size = ROW_WORDS * sizeof(uint32_t), empty_row = tile->people * ROW_WORDS;
    memset(tile->copies, 0, (tile->people + 1) * row_size);
    if (tile->has_missing) memset(tile->missing, 0, (tile->people + 1) * row_size);
    memset(tile->scores, 0, tile->columns * TILE_SNPS * sizeof(double));
    tile->has_missing = false;
    for (size_t lane = 0; lane < count; lane++) {
        const struct chunk_snp *snp = targets[lane].snp;
        mark_rows(tile->copies, targets[lane].chunk, snp->copies, lane);
        mark_rows(tile->missing, targets[lane].chunk, snp->missing, lane);
        tile->has_missing |= snp->missing.count > 0;
        tile->means[lane] = snp->mean;
        tile->scales[lane] = snp->scale;
    }
    for (size_t lane = count; lane < TILE_SNPS; lane++) tile->means[lane] = tile->scales[lane] = 0;
    memset(tile->copies + empty_row, 0, row_size);
    memset(tile->missing + empty_row, 0, row_size);
}

static void format_rows(struct tile_work *run)
{
    run->text_size = 0;
    for (size_t lane = 0; lane < run->count; lane++) {
        const char *label = run->targets[lane].snp->label;
        RESERVE(run->text, run->text_capacity,
                run->text_size + strlen(label) + run->tile.columns * FIXED_WIDTH + 1);
        char *end = stpcpy(run->text + run->text_size, label);
        for (size_t c = 0; c < run->tile.columns; c++) {
            *end++ = '\t';
            end = format_fixed(end, run->tile.scores[c * TILE_SNPS + lane], SCORE_DECIMALS);
        }
        *end++ = '\n';
        run->text_size = (size_t)(end - run->text);
    }
}

static int score_tile(void *context, int worker)
{
    const struct scoring *scoring = context;
    struct tile_work *run = &scoring->jobs[worker];
    fill_tile(&run->tile, run->targets, run->count);
    for (size_t i = 0; i < run->source_count; i++) {
        const struct snp_chunk *source = run->sources[i];
        size_t from = 0, to = run->count;
        while (from < to && !chunks_linked(source, run->targets[from].chunk)) from++;
        while (from < to && !chunks_linked(source, run->targets[to - 1].chunk)) to--;
        if (from < to) scoring->correlate(&run->tile, source, from, to);
    }
    format_rows(run);
    return 0;
}

static int write_tile(void *context, int worker)
{
    const struct scoring *scoring = context;
    const struct tile_work *run = &scoring->jobs[worker];
    output_write(scoring->out, run->text, run->text_size);
    return output_status(scoring->out);
}

static void write_header(struct output *out, const struct chunk_reader *reader)
{
    static const char *const lead[] = {"CHR", "SNP", "BP"};
    for (size_t i = 0; i < COUNT_OF(lead); i++) output_text(out, lead[i]);
    for (size_t c = 0; c < reader->columns; c++) {
        char *name = xformat("%sL2", reader->columns > 1 ? reader->annotations.names.items[c] : "");
        output_text(out, name);
        free(name);
    }
    output_end_row(out);
}

static void free_scoring(struct tile_work *run)
{
    free(run->sources);
    free(run->tile.copies);
    free(run->tile.missing);
    free(run->tile.means);
    free(run->tile.scales);
    free(run->tile.r2);
    free(run->tile.scores);
    free(run->text);
}

int write_scores(struct output *out, struct chunk_reader *reader, int threads)
{
    static const struct pipeline steps = {take_tile, score_tile, write_tile};
    struct scoring scoring = {.reader = reader,
                              .out = out,
                              .correlate = ISA_SELECT(correlate, isa_chosen()),
                              .jobs = NEW(struct tile_work, (size_t)threads),
                              .threads = threads};
    for (int i = 0; i < threads; i++) {
        scoring.jobs[i].first_needed = SIZE_MAX;
        allocate_tile(&scoring.jobs[i].tile, reader);
    }
    write_header(out, reader);
    int result = parallel_pipeline(threads, &steps, &scoring);
    if (result == 0 && !reader->printed)
        result =
            fail("%s lists none of the SNPs of %s", reader->options->print, reader->panel.name);
    for (int i = 0; i < threads; i++) free_scoring(&scoring.jobs[i]);
    for (size_t i = 0; i < scoring.count; i++) snp_chunk_free(scoring.chunks[i]);
    free(scoring.jobs);
    free(scoring.chunks);
    return result;
}

/* ldsc divides by these sums, so a centred annotation's must not be exactly 0. */
void write_sizes(struct output *out, const struct chunk_reader *reader, const double *sizes)
{
    for (size_t c = 0; c < reader->columns; c++) {
        bool cancelled = sizes[c] == 0 && reader->signed_columns[c];
        output_text(out, exact_text(cancelled ? SIZE_FOR_ZERO : sizes[c]).text);
    }
    output_end_row(out);
}
