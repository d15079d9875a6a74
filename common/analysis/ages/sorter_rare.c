/* A rare allele is met through its carriers, so it costs them and not the sample. */
#include "analysis/ages/sorter.h"

static inline void add_cell(struct sorter *sorter, const struct lot *lot, size_t b, uint32_t pair,
                            uint32_t target, enum side side)
{
    const struct batch *batch = &lot->batches[b];
    size_t stratum = lot->ranks[b][pair][side] < sorter->least_ranks[target][side];
    if (stratum < sorter->strata)
        tally_add_one(&sorter->tallies[stratum][target][side],
                      batch->mean[(size_t)sorter->rows[target] * batch->count + pair]);
}

static void add_pair(struct sorter *sorter, const struct lot *lot, size_t b, uint32_t pair)
{
    const struct rare_alleles *rare = &sorter->rare;
    struct pair both = lot->batches[b].pairs[pair];
    for (struct rare_cursor cursor = rare_cursor_of(rare, both.a, both.b);
         rare_cursor_next(&cursor);)
        add_cell(sorter, lot, b, pair, cursor.allele, cursor.shared ? CONCORDANT : DISCORDANT);
    for (struct rare_cursor mates = rare_cursor_of(rare, both.a ^ 1, both.b ^ 1);
         rare_cursor_next(&mates);)
        if (sorter->is_singleton[mates.allele])
            add_cell(sorter, lot, b, pair, mates.allele, CONCORDANT);
}

void sorter_add_rare(struct sorter *sorter, const struct lot *lot)
{
    for (size_t b = 0; b < lot->count; b++)
        for (uint32_t pair = 0; pair < lot->batches[b].count; pair++)
            add_pair(sorter, lot, b, pair);
}
