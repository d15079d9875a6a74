#include "analysis/ages/sorter.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

static void fill_shuffles(uint8_t shuffles[256][16])
{
    for (unsigned set = 0; set < 256; set++) {
        uint8_t *to = shuffles[set];
        for (uint8_t byte = 0; byte < 16; byte++)
            if (set >> byte / 2 & 1) *to++ = byte;
    }
}

static void add_to_set(target_set set, size_t t)
{
    set[t % STRIP_WORDS] |= (uint64_t)1 << t / STRIP_WORDS;
}

/* A strip's rows, a target at a time, and then each of its blocks transposed. */
static void fill_strip(struct sorter *sorter, const struct columns *columns,
                       const struct target *targets, size_t strip)
{
    struct strip *derived =
        memset(sorter->derived + strip * sorter->blocks, 0, sorter->blocks * sizeof *derived);
    struct strip *missing = sorter->missing ? sorter->missing + strip * sorter->blocks : NULL;
    if (missing) memset(missing, 0, sorter->blocks * sizeof *missing);
    struct strip_sets *sets = memset(&sorter->sets[strip], 0, sizeof *sets);
    for (size_t t = 0; t < MIN(STRIP_BITS, sorter->common_count - strip * STRIP_BITS); t++) {
        uint32_t number = sorter->common[strip * STRIP_BITS + t];
        struct allele allele = targets[number].allele;
        bool inverted = targets[number].fixed || targets[number].flipped;
        size_t row = t / STRIP_WORDS, word = t % STRIP_WORDS;
        for (size_t block = 0; block < sorter->blocks; block++) {
            uint64_t carriers = allele.row ? allele.row[block] : 0;
            uint64_t uncalled = allele.missing ? allele.missing[block] : 0;
            derived[block].rows[row][word] =
                inverted ? columns->everyone[block] & ~carriers & ~uncalled : carriers;
            if (missing) missing[block].rows[row][word] = uncalled;
        }
        for (const uint32_t *h = allele.list; h != allele.list_end; h++)
            derived[*h / 64].rows[row][word] ^= (uint64_t)1 << *h % 64;
        if (sorter->is_singleton[number]) add_to_set(sets->singletons, t);
        for (int side = 0; side < SIDES; side++)
            add_to_set(sets->admitting[side][sorter->least_ranks[number][side]], t);
    }
    for (size_t block = 0; block < sorter->blocks; block++) {
        strip_transpose(derived + block);
        if (missing) strip_transpose(missing + block);
    }
    for (int side = 0; side < SIDES; side++)
        for (int rank = 1; rank < RANKS; rank++)
            for (int w = 0; w < STRIP_WORDS; w++)
                sets->admitting[side][rank][w] |= sets->admitting[side][rank - 1][w];
}

/* In a small sample, a strip finds the pairs of rare alleles sooner. */
static void divide_targets(struct sorter *sorter, const struct target *targets, uint32_t haplotypes)
{
    enum { LARGE_SAMPLE = 2000 };
    struct genotypes rare = genotypes_for(haplotypes);
    sorter->common = NEW(uint32_t, sorter->targets);
    for (size_t t = 0; t < sorter->targets; t++) {
        struct allele allele = targets[t].allele;
        bool listed = haplotypes >= LARGE_SAMPLE && allele.list && !targets[t].flipped;
        genotypes_add_list(&rare, allele.list,
                           listed ? (uint32_t)(allele.list_end - allele.list) : 0);
        if (!listed) sorter->common[sorter->common_count++] = (uint32_t)t;
    }
    sorter->any_rare = sorter->common_count < sorter->targets;
    if (sorter->any_rare) sorter->rare = rare_alleles_of(&rare, 0, rare.count, NULL);
    genotypes_free(&rare);
}

static void make_lists(struct sorter *sorter, const struct chunk *chunk, enum pair_choice pairs,
                       const struct target *targets)
{
    size_t room = 0;
    for (size_t i = 0; i < sorter->strata * sorter->targets * SIDES; i++) {
        size_t stratum = i / SIDES / sorter->targets, t = i / SIDES % sorter->targets;
        enum side side = i % SIDES;
        double codes = likely_pairs(pairs, (double)chunk->pair_count, &targets[t], side);
        double kept = 1.0 / (1 << sorter->least_ranks[t][side]), unranked = 0;
        if (pairs == PAIRS_NEAR && side == DISCORDANT) unranked = 0.4;
        kept = unranked + (1 - unranked) * kept;
        room += sorter->tallies[stratum][t][side].capacity =
            (uint16_t)tally_room(codes * (stratum ? 1 - kept : kept));
    }
    uint16_t *list = sorter->lists = xaligned(room + BATCH_PAIRS, sizeof *list);
    for (size_t stratum = 0; stratum < sorter->strata; stratum++)
        for (size_t t = 0; t < sorter->targets; t++)
            for (int side = 0; side < SIDES; side++) {
                sorter->tallies[stratum][t][side].list = list;
                list += sorter->tallies[stratum][t][side].capacity;
            }
}

void sorter_init(struct sorter *sorter, const struct chunk *chunk, enum pair_choice pairs,
                 const struct columns *columns, const struct target *targets, size_t count,
                 enum tallying tallying)
{
    *sorter = (struct sorter){.targets = count, .strata = tallying == TALLY_BOTH ? STRATA : 1};
    for (size_t stratum = 0; stratum < sorter->strata; stratum++)
        sorter->tallies[stratum] = xcalloc(count, sizeof **sorter->tallies);
    if (!chunk->row_count || !count) return;
    sorter->rows = NEW(uint32_t, count);
    sorter->least_ranks = xcalloc(count, sizeof *sorter->least_ranks);
    sorter->is_singleton = NEW(bool, count);
    for (size_t t = 0; t < count; t++) {
        sorter->rows[t] = chunk->rows[chunk->variants[targets[t].variant].point];
        sorter->is_singleton[t] = targets[t].count == 1 && !targets[t].fixed;
        for (enum side side = 0; tallying != TALLY_ALL && side < SIDES; side++)
            sorter->least_ranks[t][side] = (uint8_t)least_rank(pairs, &targets[t], side);
    }
    make_lists(sorter, chunk, pairs, targets);
    divide_targets(sorter, targets, chunk->genotypes.haplotypes);
    sorter->strips = (sorter->common_count + STRIP_BITS - 1) / STRIP_BITS;
    sorter->blocks = columns->words;
    sorter->derived = xaligned(sorter->strips * sorter->blocks, sizeof(struct strip));
    if (chunk->genotypes.missing || chunk->indels.missing)
        sorter->missing = xaligned(sorter->strips * sorter->blocks, sizeof(struct strip));
    sorter->sets = xaligned(sorter->strips, sizeof *sorter->sets);
    fill_shuffles(sorter->shuffles);
    for (size_t strip = 0; strip < sorter->strips; strip++)
        fill_strip(sorter, columns, targets, strip);
}

void sorter_free(struct sorter *sorter)
{
    for (size_t stratum = 0; stratum < sorter->strata; stratum++) {
        for (size_t t = 0; t < sorter->targets; t++)
            for (int side = 0; side < SIDES; side++)
                tally_clear(&sorter->tallies[stratum][t][side]);
        free(sorter->tallies[stratum]);
    }
    rare_alleles_free(&sorter->rare);
    FREE_ALL(sorter->lists, sorter->rows, sorter->least_ranks, sorter->is_singleton, sorter->common,
             sorter->derived, sorter->missing, sorter->sets);
    *sorter = (struct sorter){0};
}

void lot_rank(struct lot *lot)
{
    for (size_t b = 0; b < lot->count; b++)
        for (uint32_t i = 0; i < lot->batches[b].count; i++)
            for (enum side side = 0; side < SIDES; side++)
                lot->ranks[b][i][side] =
                    (uint8_t)pair_rank(lot->batches[b].pairs[i], lot->batches[b].role, side);
}

/* With threads, one worker reads the next lot while the others sort. */
enum { GATHERED_ROWS = 1 << 18, READERS = 2 };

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
    lot_rank(lot);
    return got < 0 ? -1 : lot->count > 0;
}

static int pass_lot(void *context, int worker)
{
    (void)context, (void)worker;
    return 0;
}

/* The first part is the rare targets, and each of the others a strip. */
static void sort_part(void *context, int worker, size_t part)
{
    (void)worker;
    const struct sorting *run = context;
    if (!part && run->sorter->any_rare) sorter_add_rare(run->sorter, run->current);
    for (enum stratum stratum = 0; part && stratum < run->sorter->strata; stratum++)
        run->add(run->sorter, run->current, part - 1, stratum);
}

static int sort_lot(void *context, int worker)
{
    struct sorting *run = context;
    run->current = &run->lots[worker];
    parallel_for(run->threads, 1 + run->sorter->strips, sort_part, run);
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
