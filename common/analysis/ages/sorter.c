#include "analysis/ages/sorter.h"

#include <stdlib.h>

#include "base/parallel.h"

static void fill_shuffles(uint8_t shuffles[256][16])
{
    for (unsigned set = 0; set < 256; set++) {
        uint8_t *to = shuffles[set];
        for (uint8_t byte = 0; byte < 16; byte++)
            if (set >> byte / 2 & 1) *to++ = byte;
    }
}

/* One block of one strip, from its `count` targets. */
static void fill_block(struct strip *derived, struct strip *missing, const struct columns *columns,
                       size_t block, const struct target *targets, size_t count)
{
    *derived = *missing = (struct strip){0};
    for (size_t t = 0; t < count; t++) {
        bool fixed = targets[t].site == NO_INDEX;
        size_t from = targets[t].site * columns->words + block;
        uint64_t uncalled = columns->missing && !fixed ? columns->missing[from] : 0;
        uint64_t carriers = fixed ? 0 : columns->carriers[from];
        if (fixed || targets[t].flipped)
            carriers = columns->everyone[block] & ~carriers & ~uncalled;
        derived->rows[t / STRIP_WORDS][t % STRIP_WORDS] = carriers;
        missing->rows[t / STRIP_WORDS][t % STRIP_WORDS] = uncalled;
    }
    strip_transpose(derived);
    if (columns->missing) strip_transpose(missing);
}

static void fill_strips(struct sorter *sorter, const struct columns *columns,
                        const struct target *targets)
{
    size_t all = sorter->strips * sorter->blocks;
    struct strip unused;
    sorter->derived = xaligned(all, sizeof(struct strip));
    if (columns->missing) sorter->missing = xaligned(all, sizeof(struct strip));
    for (size_t i = 0; i < all; i++) {
        size_t first = i / sorter->blocks * STRIP_BITS;
        fill_block(&sorter->derived[i], sorter->missing ? &sorter->missing[i] : &unused, columns,
                   i % sorter->blocks, targets + first, MIN(STRIP_BITS, sorter->targets - first));
    }
}

void sorter_init(struct sorter *sorter, const struct chunk *chunk, const struct columns *columns,
                 const struct target *targets, size_t count)
{
    *sorter = (struct sorter){.targets = count, .tallies = xcalloc(count, sizeof *sorter->tallies)};
    if (!chunk->row_count || !count) return;
    sorter->strips = (count + STRIP_BITS - 1) / STRIP_BITS;
    sorter->blocks = columns->words;
    sorter->rows = NEW(uint32_t, count);
    sorter->singletons = xcalloc(sorter->strips, sizeof *sorter->singletons);
    for (size_t t = 0; t < count; t++) {
        uint64_t singleton = targets[t].count == 1 && targets[t].site != NO_INDEX;
        sorter->rows[t] = chunk->rows[chunk->variants[targets[t].variant].point];
        sorter->singletons[t / STRIP_BITS][t % STRIP_WORDS] |= singleton << t / STRIP_WORDS % 64;
    }
    fill_shuffles(sorter->shuffles);
    fill_strips(sorter, columns, targets);
}

void sorter_free(struct sorter *sorter)
{
    for (size_t t = 0; t < sorter->targets; t++)
        for (int side = 0; side < SIDES; side++) tally_clear(&sorter->tallies[t][side]);
    FREE_ALL(sorter->derived, sorter->singletons, sorter->missing, sorter->rows, sorter->tallies);
    *sorter = (struct sorter){0};
}

/* With threads, one worker reads the next lot while the others sort. */
enum { GATHERED_ROWS = 1 << 17, READERS = 2 };

struct sorting {
    struct sorter *sorter;
    struct merge *merge;
    int threads;
    sorter_add_fn *add;
    struct lot lots[READERS], *current;
    uint8_t *unused; /* every batch's planes other than the mean are read into this one */
};

static int read_lot(void *context, int worker)
{
    struct sorting *run = context;
    struct lot *lot = &run->lots[worker];
    uint32_t rows = run->merge->chunk.row_count;
    size_t most = MIN(MOST_GATHERED, 1 + GATHERED_ROWS / (rows + 1));
    int got = 1;
    for (lot->count = 0; lot->count < most; lot->count++) {
        struct batch *batch = &lot->batches[lot->count];
        batch_reserve(batch, rows);
        batch->shape = batch->breakpoint = run->unused;
        if ((got = merge_batch(run->merge, batch)) <= 0) break;
    }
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
    const struct sorting *run = context;
    run->add(run->sorter, run->current, strip);
}

static int sort_lot(void *context, int worker)
{
    struct sorting *run = context;
    run->current = &run->lots[worker];
    parallel_for(run->threads, run->sorter->strips, sort_strip, run);
    return 0;
}

int sorter_read(struct sorter *sorter, struct merge *merge, int threads)
{
    static const struct pipeline steps = {read_lot, pass_lot, sort_lot};
    struct sorting run = {sorter, merge, threads, .add = ISA_SELECT(sorter_add, isa_chosen())};
    run.unused = xaligned(merge->chunk.row_count, BATCH_PAIRS);
    int result = parallel_pipeline(MIN(threads, READERS), &steps, &run);
    free(run.unused);
    for (int worker = 0; worker < READERS; worker++)
        for (int b = 0; b < MOST_GATHERED; b++) batch_free(&run.lots[worker].batches[b]);
    return result;
}
