#include "analysis/ldsc/snp_chunk.h"

#include <math.h>
#include <stdlib.h>

struct snp_chunk *snp_chunk_new(size_t most_snps)
{
    struct snp_chunk *chunk = NEW(struct snp_chunk, 1);
    chunk->snps = NEW(struct chunk_snp, most_snps);
    return chunk;
}

/* Append the row of everyone with `call`, `times` over. */
static void add_people(struct snp_chunk *chunk, const struct panel *panel, enum bed_call call,
                       int times)
{
    uint32_t *next = chunk->rows + chunk->row_count;
    for (size_t w = 0; w < panel_words(panel); w++)
        for (uint64_t marks = calls_equal(panel->snp.calls[w], call); marks; marks &= marks - 1) {
            size_t person = w * CALLS_PER_WORD + (size_t)__builtin_ctzll(marks) / 2;
            if (person >= panel->people) break;
            for (int i = 0; i < times; i++) *next++ = (uint32_t)(person * ROW_WORDS);
        }
    chunk->row_count = (size_t)(next - chunk->rows);
}

static struct row_list end_list(struct snp_chunk *chunk, size_t start, size_t people)
{
    while ((chunk->row_count - start) % ROWS_PER_SUM)
        chunk->rows[chunk->row_count++] = (uint32_t)(people * ROW_WORDS);
    return (struct row_list){start, chunk->row_count - start};
}

void snp_chunk_add(struct snp_chunk *chunk, const struct panel *panel, struct call_counts counts,
                   char *label)
{
    struct chunk_snp *snp = &chunk->snps[chunk->count++];
    size_t copies = MIN(counts.a1, counts.a2), start = chunk->row_count;
    RESERVE(chunk->rows, chunk->row_capacity,
            start + copies + counts.missing + (size_t)2 * ROWS_PER_SUM);
    add_people(chunk, panel, BED_HETEROZYGOUS, 1);
    if (copies > counts.heterozygous)
        add_people(chunk, panel, counts.a1 < counts.a2 ? BED_BOTH_A1 : BED_BOTH_A2, 2);
    snp->copies = end_list(chunk, start, panel->people);
    start = chunk->row_count;
    if (counts.missing) add_people(chunk, panel, BED_MISSING, 1);
    snp->missing = end_list(chunk, start, panel->people);

    double squares = (double)(2 * copies - counts.heterozygous);
    snp->mean = (double)copies / (double)(panel->people - counts.missing);
    snp->scale = 1 / sqrt(squares - (double)copies * snp->mean);
    snp->label = label;
}

void snp_chunk_annotate(struct snp_chunk *chunk, const double *values, size_t columns)
{
    size_t count = 0;
    for (size_t i = 0; i < chunk->count * columns; i++) count += values[i] != 0;
    chunk->terms = xaligned(count + 1, sizeof(struct term));
    chunk->term_starts = NEW(size_t, columns + 1);
    count = 0;
    for (size_t c = 0; c < columns; c++) {
        for (size_t i = 0; i < chunk->count; i++) {
            chunk->terms[count] = (struct term){i, values[i * columns + c]};
            count += values[i * columns + c] != 0;
        }
        chunk->term_starts[c + 1] = count;
    }
    for (size_t t = 0; t < count; t++) chunk->snps[chunk->terms[t].snp].annotated = true;
}

void snp_chunk_free(struct snp_chunk *chunk)
{
    if (!chunk) return;
    for (size_t i = 0; i < chunk->count; i++) free(chunk->snps[i].label);
    free(chunk->snps);
    free(chunk->rows);
    free(chunk->terms);
    free(chunk->term_starts);
    free(chunk);
}
