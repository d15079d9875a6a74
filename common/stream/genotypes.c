#include "stream/genotypes.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void genotypes_free(struct genotypes *genotypes)
{
    FREE_ALL(genotypes->starts, genotypes->listed, genotypes->carriers, genotypes->missing);
    *genotypes = (struct genotypes){0};
}

static void add_row(struct genotypes *genotypes, size_t index, const uint64_t *row,
                    const uint64_t *missing)
{
    size_t words = genotypes->words, size = words * sizeof *row;
    if (index == genotypes->row_capacity) {
        genotypes->carriers =
            xreserve(genotypes->carriers, &genotypes->row_capacity, index + 1, size);
        if (genotypes->missing)
            genotypes->missing = xrealloc(genotypes->missing, genotypes->row_capacity, size);
    }
    memcpy(genotypes->carriers + index * words, row, size);
    if (missing && !genotypes->missing) genotypes->missing = xcalloc(genotypes->row_capacity, size);
    if (missing) memcpy(genotypes->missing + index * words, missing, size);
    if (!missing && genotypes->missing) memset(genotypes->missing + index * words, 0, size);
}

static void append(struct genotypes *genotypes, struct allele_start start, struct allele_start end)
{
    RESERVE(genotypes->starts, genotypes->start_capacity, (size_t)genotypes->count + 2);
    genotypes->starts[genotypes->count] = start;
    genotypes->starts[++genotypes->count] = end;
}

void genotypes_add(struct genotypes *genotypes, const uint64_t *row, uint32_t count,
                   const uint64_t *missing)
{
    struct allele_start start = genotypes_start(genotypes, genotypes->count), end = start;
    if (missing || !count || count > genotypes->haplotypes / RARE_ONE_IN) {
        add_row(genotypes, end.row++, row, missing);
    } else {
        RESERVE(genotypes->listed, genotypes->listed_capacity, (size_t)start.listed + count);
        for (size_t w = 0; end.listed < start.listed + count; w++)
            EACH_BIT(h, row[w], w) genotypes->listed[end.listed++] = (uint32_t)h;
    }
    append(genotypes, start, end);
}

void genotypes_add_list(struct genotypes *genotypes, const uint32_t *list, uint32_t count)
{
    struct allele_start start = genotypes_start(genotypes, genotypes->count), end = start;
    RESERVE(genotypes->listed, genotypes->listed_capacity, (size_t)start.listed + count);
    for (uint32_t i = 0; i < count; i++) genotypes->listed[end.listed++] = list[i];
    append(genotypes, start, end);
}

void genotypes_copy_rows(const struct genotypes *genotypes, uint32_t index, uint64_t *row,
                         uint64_t *missing)
{
    struct allele allele = genotypes_allele(genotypes, index);
    size_t size = genotypes->words * sizeof *row;
    allele.row ? memcpy(row, allele.row, size) : memset(row, 0, size);
    for (const uint32_t *h = allele.list; h != allele.list_end; h++) bits_set(row, *h);
    if (missing) allele.missing ? memcpy(missing, allele.missing, size) : memset(missing, 0, size);
}

/* Move the alleles from `first` up to `end` to the start of `to`, whose arrays have room. */
static void move_alleles(struct genotypes *to, const struct genotypes *from, uint32_t first,
                         uint32_t end)
{
    struct allele_start a = from->starts[first], b = from->starts[end];
    size_t words = from->words, size = (b.row - a.row) * words * sizeof(uint64_t);
    if (size) memmove(to->carriers, from->carriers + a.row * words, size);
    if (size && from->missing) memmove(to->missing, from->missing + a.row * words, size);
    if (b.listed > a.listed)
        memmove(to->listed, from->listed + a.listed, (b.listed - a.listed) * sizeof *to->listed);
    for (uint32_t i = first; i <= end; i++)
        to->starts[i - first] =
            (struct allele_start){from->starts[i].row - a.row, from->starts[i].listed - a.listed};
    to->count = end - first;
}

struct genotypes genotypes_slice(const struct genotypes *genotypes, uint32_t first, uint32_t end)
{
    struct genotypes slice = genotypes_for(genotypes->haplotypes);
    if (first == end) return slice;
    struct allele_start a = genotypes->starts[first], b = genotypes->starts[end];
    size_t size = slice.words * sizeof(uint64_t);
    RESERVE(slice.starts, slice.start_capacity, (size_t)end - first + 1);
    RESERVE(slice.listed, slice.listed_capacity, b.listed - a.listed);
    slice.carriers = xreserve(NULL, &slice.row_capacity, b.row - a.row, size);
    if (genotypes->missing) slice.missing = xrealloc(NULL, slice.row_capacity, size);
    move_alleles(&slice, genotypes, first, end);
    return slice;
}

void genotypes_drop(struct genotypes *genotypes, uint32_t count)
{
    if (count) move_alleles(genotypes, genotypes, count, genotypes->count);
}

void genotypes_transpose_band(const struct genotypes *genotypes, const uint32_t *alleles,
                              uint32_t count, bool of_missing, uint64_t *to, size_t stride)
{
    size_t words = genotypes->words;
    uint64_t *band = xrealloc(NULL, (count + 1) * words, sizeof *band),
             *spare = band + count * words;
    for (uint32_t i = 0; i < count; i++)
        genotypes_copy_rows(genotypes, alleles[i], of_missing ? spare : band + i * words,
                            of_missing ? band + i * words : NULL);
    bits_transpose(to, stride, band, count, genotypes->haplotypes);
    free(band);
}

uint64_t *genotypes_plane(const struct genotypes *genotypes, const uint32_t *alleles,
                          uint32_t count, bool of_missing)
{
    if (of_missing && !genotypes->missing) return NULL;
    size_t stride = words_for(count);
    uint64_t *plane = NEW(uint64_t, genotypes->haplotypes * stride);
    for (uint32_t first = 0, band[STRIP_BITS]; first < count; first += STRIP_BITS) {
        for (uint32_t i = 0; !alleles && i < STRIP_BITS; i++) band[i] = first + i;
        genotypes_transpose_band(genotypes, alleles ? alleles + first : band,
                                 MIN(STRIP_BITS, count - first), of_missing, plane + first / 64,
                                 stride);
    }
    return plane;
}

uint64_t *genotypes_carrier_plane(const struct genotypes *genotypes)
{
    return genotypes_plane(genotypes, NULL, genotypes->count, false);
}

uint64_t *genotypes_missing_plane(const struct genotypes *genotypes)
{
    return genotypes_plane(genotypes, NULL, genotypes->count, true);
}

struct genotypes genotypes_from_planes(const uint64_t *carriers, const uint64_t *missing,
                                       uint32_t haplotypes, uint32_t count)
{
    struct genotypes genotypes = genotypes_for(haplotypes);
    size_t words = genotypes.words;
    uint64_t *rows = bits_transposed(carriers, haplotypes, count, words);
    uint64_t *gaps = missing ? bits_transposed(missing, haplotypes, count, words) : NULL;
    for (size_t at = 0; at < count * words; at += words)
        genotypes_add(&genotypes, rows + at, bits_count(rows + at, words),
                      gaps && bits_any(gaps + at, words) ? gaps + at : NULL);
    FREE_ALL(rows, gaps);
    return genotypes;
}

static bool rows_keep_to(const struct genotypes *genotypes, const uint64_t *rows,
                         const uint64_t *allowed)
{
    uint64_t stray = 0;
    for (size_t r = 0, words = genotypes->words; rows && r < genotypes_rows(genotypes); r++)
        for (size_t w = 0; w < words; w++) stray |= rows[r * words + w] & ~allowed[w];
    return !stray;
}

static bool allele_is_sound(const struct genotypes *genotypes, uint32_t index,
                            const uint8_t *present)
{
    struct allele_start start = genotypes->starts[index], end = genotypes->starts[index + 1];
    if (end.listed < start.listed || end.listed > genotypes->starts[genotypes->count].listed ||
        end.row != start.row + (end.listed == start.listed))
        return false;
    const uint32_t *listed = genotypes->listed;
    for (uint32_t i = start.listed; i < end.listed; i++)
        if (listed[i] >= genotypes->haplotypes || !present[listed[i]] ||
            (i > start.listed && listed[i] <= listed[i - 1]))
            return false;
    return true;
}

bool genotypes_are_sound(const struct genotypes *genotypes, const uint8_t *present)
{
    struct allele_start first = genotypes_start(genotypes, 0);
    bool sound = !first.row && !first.listed;
    for (uint32_t i = 0; sound && i < genotypes->count; i++)
        sound = allele_is_sound(genotypes, i, present);
    if (!sound || !genotypes->count) return sound;
    uint64_t *allowed = NEW(uint64_t, genotypes->words);
    for (size_t h = 0; h < genotypes->haplotypes; h++)
        if (present[h]) bits_set(allowed, h);
    sound = rows_keep_to(genotypes, genotypes->carriers, allowed) &&
            rows_keep_to(genotypes, genotypes->missing, allowed);
    free(allowed);
    return sound;
}

struct rare_alleles rare_alleles_of(const struct genotypes *genotypes, uint32_t first, uint32_t end,
                                    const bool *skipped)
{
    uint32_t *starts = NEW(uint32_t, (size_t)genotypes->haplotypes + 2), *alleles = NULL;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = first; i < end; i++) {
            if (skipped && skipped[i]) continue;
            for (uint32_t at = genotypes->starts[i].listed; at < genotypes->starts[i + 1].listed;
                 at++)
                if (pass)
                    alleles[starts[genotypes->listed[at] + 1]++] = i;
                else
                    starts[genotypes->listed[at] + 2]++;
        }
        if (pass) break;
        for (size_t h = 0; h <= genotypes->haplotypes; h++) starts[h + 1] += starts[h];
        alleles = NEW(uint32_t, (size_t)starts[genotypes->haplotypes + 1] + 1);
    }
    return (struct rare_alleles){starts, alleles};
}

void rare_alleles_free(struct rare_alleles *rare)
{
    FREE_ALL(rare->starts, rare->alleles);
    *rare = (struct rare_alleles){0};
}
