#include "analysis/segments/bins.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "popgen/history.h"
#include "popgen/thinned.h"

enum { MOST_BINS = 1 << 20, CLASS_BITS = 32, BINS_A_SEGMENT = 10 };

/* The classes that tell relatives are the commonest, up to this share of all differences. */
static const double TELLING_SHARE = 0.7;

double typical_morgans(const struct segment_criteria *criteria)
{
    double mean = 1 / (2 * criteria->threshold); /* of the segments as old as the threshold */
    return fmin(fmin(fmax(criteria->least_morgans, mean), 4 * mean), 0.01);
}

struct layout {
    const struct chunk *chunk;
    double mu, width;
};

static double cell_of(const struct layout *layout, int64_t position)
{
    return floor((chunk_morgans(layout->chunk, position) + layout->mu * (double)position) /
                 layout->width);
}

/* Where the cell of `within.start` ends, if it does before `within.end`. */
static int64_t cell_end(const struct layout *layout, struct interval within)
{
    double cell = cell_of(layout, within.start);
    within.end =
        MIN(within.end, within.start + 2 + (int64_t)fmin(layout->width / layout->mu, 1e15));
    while (within.end - within.start > 1) {
        int64_t middle = within.start + (within.end - within.start) / 2;
        *(cell_of(layout, middle) > cell ? &within.end : &within.start) = middle;
    }
    return within.end;
}

static int lay_out(struct binned *binned, const struct layout *layout)
{
    const struct chunk *chunk = layout->chunk;
    double last_cell = NAN;
    size_t pieces = 0;
    for (uint32_t i = 0; i < chunk->callable_count; i++)
        for (struct interval left = chunk->callable[i]; left.start < left.end;) {
            struct bin bin = {.where = {left.start, cell_end(layout, left)}};
            double cell = cell_of(layout, left.start);
            bin.starts_block = floor(cell / BLOCK_BINS) != floor(last_cell / BLOCK_BINS);
            if (pieces++ > MOST_BINS + (size_t)chunk->callable_count)
                return fail("the chunk at %s:%lld is too long for this threshold: lower it, "
                            "or vcf2pairs --chunk-sites",
                            chunk->contig, (long long)chunk->core.start + 1);
            if (cell == last_cell)
                binned->bins[binned->count - 1].where.end = bin.where.end;
            else
                PUSH(binned->bins, binned->count, binned->capacity, bin);
            last_cell = cell;
            left.start = bin.where.end;
        }
    return 0;
}

static void keep_near_core(struct binned *binned, struct interval core)
{
    size_t first = binned_from(binned, core.start), end = binned_from(binned, core.end);
    first -= MIN(first, SEED_REACH);
    binned->count = binned->capacity = MIN(end + SEED_REACH, binned->count) - first;
    if (first) memmove(binned->bins, binned->bins + first, binned->count * sizeof *binned->bins);
}

/* Where a site's allele goes among a haplotype's. */
struct slot {
    uint32_t bin, bit;
    uint8_t site_class;
};

struct slots {
    struct slot *of_site;
    uint32_t first_site, end_site;
    uint32_t *bits_used;   /* by bin */
    struct alleles *major; /* likewise: the sites whose carriers are the majority */
};

/* An array's sites were chosen, so their heterozygosity stands in for the mutation rate. */
static void measure_bin(struct bin *bin, uint32_t index, const struct header *header,
                        const struct chunk *chunk, const struct class_rates *rates, bool is_array,
                        struct slots *slots)
{
    uint32_t sites[CLASSES] = {0};
    double heterozygosity[CLASSES] = {0};
    uint32_t s = FIRST_FROM(chunk->sites, chunk->site_count, bin->where.start);
    for (; s < chunk->site_count && chunk->sites[s].position < bin->where.end; s++) {
        const struct site *site = &chunk->sites[s];
        uint32_t c = class_of_site(rates, site);
        slots->of_site[s] = (struct slot){index, 1U << sites[c]++ % CLASS_BITS, (uint8_t)c};
        if (2 * site->count > site->called) slots->major[index].bits[c] ^= slots->of_site[s].bit;
        slots->bits_used[index] += sites[c] <= CLASS_BITS;
        heterozygosity[c] += 2.0 * site->count * (site->called - site->count) /
                             fmax(site->called * (site->called - 1.0), 1);
    }
    slots->end_site = s;
    double mutations = header->mu * chunk_mutable_bp(chunk, bin->where);
    for (int c = 0; c < CLASSES; c++)
        bin->exposure[c] =
            (float)(is_array ? heterozygosity[c] / fmax(rates->mean[c], 1) : mutations);
    bin->start_morgans = chunk_morgans(chunk, bin->where.start);
    bin->end_morgans = chunk_morgans(chunk, bin->where.end);
}

static struct alleles *packed(const struct binned *binned, const struct chunk *chunk,
                              const uint64_t *plane, const struct slots *slots)
{
    struct alleles *all = NEW(struct alleles, binned->haplotypes * binned->count);
    bool parity = plane == chunk->carriers;
    for (uint32_t h = 0; plane && h < binned->haplotypes; h++) {
        struct alleles *row = all + h * binned->count;
        if (parity) memcpy(row, slots->major, binned->count * sizeof *row);
        const uint64_t *bits = chunk_bits(chunk, plane, h);
        for (size_t w = slots->first_site / 64; w < words_for(slots->end_site); w++)
            EACH_BIT(s, bits[w], w)
            {
                struct slot slot = slots->of_site[s];
                uint32_t *word = &row[slot.bin].bits[slot.site_class];
                *word = parity ? *word ^ slot.bit : *word | slot.bit;
            }
    }
    return all;
}

static uint8_t out_of_whole(double share)
{
    return (uint8_t)(WHOLLY_OBSERVED * fmax(share, 0) + 0.5);
}

/* What a sample's gaps leave of each bin. */
static void observe_gaps(struct binned *binned, const struct chunk *chunk)
{
    double *lost = NEW(double, binned->count);
    for (uint32_t g = 0; g < chunk->sample_gap_count; g++) {
        const struct sample_gap *gap = &chunk->sample_gaps[g];
        size_t b = binned_from(binned, gap->where.start);
        for (b -= b > 0; b < binned->count && binned->bins[b].where.start < gap->where.end; b++) {
            struct interval where = binned->bins[b].where;
            lost[b] += (double)chunk_callable_bp(chunk, interval_overlap(where, gap->where)) /
                       (double)chunk_callable_bp(chunk, where);
        }
        if (g + 1 < chunk->sample_gap_count && gap[1].sample == gap->sample) continue;
        uint8_t *first = binned->observed + 2 * gap->sample * binned->count;
        for (b = 0; b < binned->count; b++) {
            first[b] = first[binned->count + b] = out_of_whole(1 - lost[b]);
            lost[b] = 0;
        }
    }
    free(lost);
}

/* Calls in a gap are missing too, so the greater of the two losses holds. */
static void observe(struct binned *binned, const struct chunk *chunk, const struct slots *slots)
{
    size_t cells = binned->haplotypes * binned->count;
    binned->missing = packed(binned, chunk, chunk->missing, slots);
    binned->observed = memset(NEW(uint8_t, cells), WHOLLY_OBSERVED, cells);
    observe_gaps(binned, chunk);
    for (uint32_t h = 0; h < binned->haplotypes; h++)
        for (size_t b = 0, at = h * binned->count; b < binned->count; b++, at++) {
            uint64_t words[sizeof(struct alleles) / sizeof(uint64_t)];
            memcpy(words, &binned->missing[at], sizeof words);
            double lost = bits_count(words, COUNT_OF(words)) / fmax(slots->bits_used[b], 1);
            uint8_t called = chunk->present[h] ? out_of_whole(1 - lost) : 0;
            binned->observed[at] = MIN(binned->observed[at], called);
        }
}

static uint32_t first_telling_class(const struct class_rates *rates)
{
    double total = typical_differences(rates);
    uint32_t first = CLASSES - 1;
    for (double sum = rates->mean[first]; first && sum < TELLING_SHARE * total;)
        sum += rates->mean[--first];
    return first;
}

int binned_init(struct binned *binned, const struct header *header, const struct chunk *chunk,
                const struct segment_criteria *criteria, const struct class_rates *rates)
{
    *binned = (struct binned){.haplotypes = header_haplotypes(header),
                              .first_telling = first_telling_class(rates)};
    /* In a narrower bin, even a typical pair would show nothing. */
    double width =
        fmax(typical_morgans(criteria) / BINS_A_SEGMENT, 1 / population_scaled(header->ne, 1));
    if (lay_out(binned, &(struct layout){chunk, header->mu, width}) < 0) return -1;
    keep_near_core(binned, chunk->core);
    if (!binned->count) return 0;

    bool is_array = chunk_looks_thinned(header, chunk);
    struct slots slots = {
        .of_site = NEW(struct slot, chunk->site_count),
        .first_site = FIRST_FROM(chunk->sites, chunk->site_count, binned->bins[0].where.start),
        .bits_used = NEW(uint32_t, binned->count),
        .major = NEW(struct alleles, binned->count)};
    for (uint32_t b = 0; b < binned->count; b++)
        measure_bin(&binned->bins[b], b, header, chunk, rates, is_array, &slots);
    binned->carried = packed(binned, chunk, chunk->carriers, &slots);
    if (chunk->missing || chunk->sample_gap_count || memchr(chunk->present, 0, binned->haplotypes))
        observe(binned, chunk, &slots);
    FREE_ALL(slots.of_site, slots.bits_used, slots.major);
    return 0;
}

void binned_free(struct binned *binned)
{
    FREE_ALL(binned->bins, binned->carried, binned->missing, binned->observed);
    *binned = (struct binned){0};
}

/* There must be room in `to`, which may be `from`. */
static void copy_bins(struct binned *to, const struct binned *from, size_t first, size_t count)
{
    if (!count) return;
    memmove(to->bins + to->count, from->bins + first, count * sizeof *to->bins);
    for (size_t h = 0; h < to->haplotypes; h++) {
        size_t at = h * to->capacity + to->count, source = h * from->capacity + first;
        memmove(to->carried + at, from->carried + source, count * sizeof *to->carried);
        if (from->missing) {
            memmove(to->missing + at, from->missing + source, count * sizeof *to->missing);
            memmove(to->observed + at, from->observed + source, count);
        } else if (to->missing) {
            memset(to->missing + at, 0, count * sizeof *to->missing);
            memset(to->observed + at, WHOLLY_OBSERVED, count);
        }
    }
    to->count += count;
}

void binned_append(struct binned *to, const struct binned *from, size_t first, size_t end)
{
    size_t wanted = to->count + end - first;
    if (wanted > to->capacity || (from->missing && !to->missing)) {
        struct binned grown = {.capacity = wanted + wanted / 2, .haplotypes = from->haplotypes};
        size_t cells = grown.capacity * grown.haplotypes;
        grown.bins = NEW(struct bin, grown.capacity);
        grown.carried = NEW(struct alleles, cells);
        if (from->missing || to->missing) {
            grown.missing = NEW(struct alleles, cells);
            grown.observed = NEW(uint8_t, cells);
        }
        copy_bins(&grown, to, 0, to->count);
        grown.first_telling = to->bins ? to->first_telling : from->first_telling;
        binned_free(to);
        *to = grown;
    }
    copy_bins(to, from, first, end - first);
}

void binned_drop_first(struct binned *binned, size_t count)
{
    struct binned from = *binned;
    binned->count = 0;
    copy_bins(binned, &from, count, from.count - count);
}
