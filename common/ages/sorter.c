#include "ages/sorter.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "genotypes/bits.h"

static void fill_shuffles(uint8_t shuffles[256][16])
{
    for (unsigned set = 0; set < 256; set++) {
        uint8_t *to = shuffles[set];
        for (uint8_t byte = 0; byte < 16; byte++)
            if (set >> byte / 2 & 1) *to++ = byte;
    }
}

/* Swap the two haplotypes of every sample. */
static uint64_t mates_of(uint64_t haplotypes)
{
    const uint64_t firsts = 0x5555555555555555U;
    return (haplotypes & firsts) << 1 | (haplotypes >> 1 & firsts);
}

enum { DERIVED, MATES, MISSING, PLANES };

static void fill_column(uint64_t *const planes[PLANES], size_t start, const struct columns *columns,
                        const struct target *target)
{
    bool fixed = target->site == NO_INDEX;
    for (size_t w = 0; w < columns->words; w++) {
        size_t from = target->site * columns->words + w;
        uint64_t missing = columns->missing && !fixed ? columns->missing[from] : 0;
        uint64_t derived = fixed ? 0 : columns->carriers[from];
        if (fixed || target->flipped) derived = columns->everyone[w] & ~derived & ~missing;
        planes[DERIVED][start + w] = derived;
        planes[MATES][start + w] = target->count == 1 && !fixed ? mates_of(derived) : 0;
        planes[MISSING][start + w] = missing;
    }
}

void sorter_init(struct sorter *sorter, const struct chunk *chunk, const struct columns *columns,
                 const struct target *targets, size_t count)
{
    *sorter = (struct sorter){.targets = count, .tallies = xcalloc(count, sizeof *sorter->tallies)};
    if (!chunk->row_count || !count) return;
    sorter->stride = (count + STRIP_BITS - 1) / STRIP_BITS * STRIP_WORDS;
    sorter->rows = NEW(uint32_t, count);
    fill_shuffles(sorter->shuffles);

    size_t words = columns->words;
    uint64_t *planes[PLANES];
    for (int p = 0; p < PLANES; p++) planes[p] = NEW(uint64_t, count * words);
    for (size_t t = 0; t < count; t++) {
        sorter->rows[t] = chunk->rows[chunk->variants[targets[t].variant].point];
        fill_column(planes, t * words, columns, &targets[t]);
    }
    sorter->derived = bits_transposed(planes[DERIVED], count, 64 * words, sorter->stride);
    sorter->mates = bits_transposed(planes[MATES], count, 64 * words, sorter->stride);
    if (columns->missing)
        sorter->missing = bits_transposed(planes[MISSING], count, 64 * words, sorter->stride);
    for (int p = 0; p < PLANES; p++) free(planes[p]);
}

void sorter_free(struct sorter *sorter)
{
    for (size_t t = 0; t < sorter->targets; t++)
        for (int side = 0; side < SIDES; side++) tally_clear(&sorter->tallies[t][side]);
    void *owned[] = {sorter->derived, sorter->mates, sorter->missing, sorter->rows,
                     sorter->tallies};
    for (size_t i = 0; i < COUNT_OF(owned); i++) free(owned[i]);
    *sorter = (struct sorter){0};
}

/* Batches are gathered so that each strip's tallies are fetched into the cache once for several.
 * With threads, one worker reads the next lot while the others sort. */
enum { MOST_GATHERED = 16, GATHERED_ROWS = 1 << 16, READERS = 2 };

struct lot {
    struct batch batches[MOST_GATHERED];
    size_t count;
};

struct sorting {
    struct sorter *sorter;
    struct merge *merge;
    int threads;
    sorter_add_fn *add;
    struct lot lots[READERS], *current;
};

static int read_lot(void *context, int worker)
{
    struct sorting *job = context;
    struct lot *lot = &job->lots[worker];
    size_t most = MIN(MOST_GATHERED, 1 + GATHERED_ROWS / (job->merge->chunk.row_count + 1));
    int got = 1;
    for (lot->count = 0; lot->count < most; lot->count++)
        if ((got = merge_batch(job->merge, &lot->batches[lot->count])) <= 0) break;
    return got < 0 ? -1 : lot->count > 0;
}

static int pass_lot(void *context, int worker)
{
    (void)context, (void)worker;
    return 0;
}

static void sort_strip(void *context, int worker, size_t strip)
{
    (void)worker;
    const struct sorting *job = context;
    for (size_t b = 0; b < job->current->count; b++)
        job->add(job->sorter, &job->current->batches[b], strip);
}

static int sort_lot(void *context, int worker)
{
    struct sorting *job = context;
    job->current = &job->lots[worker];
    parallel_for(job->threads, job->sorter->stride / STRIP_WORDS, sort_strip, job);
    return 0;
}

int sorter_read(struct sorter *sorter, struct merge *merge, int threads)
{
    static const struct pipeline steps = {read_lot, pass_lot, sort_lot};
    struct sorting job = {sorter, merge, threads, .add = ISA_SELECT(sorter_add, isa_chosen())};
    int result = parallel_pipeline(MIN(threads, READERS), &steps, &job);
    for (int worker = 0; worker < READERS; worker++)
        for (int b = 0; b < MOST_GATHERED; b++) batch_free(&job.lots[worker].batches[b]);
    return result;
}
