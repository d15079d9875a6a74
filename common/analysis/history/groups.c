#include "analysis/history/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "stats/gamma.h"

/* Samples are of one age if they differ by less than this share of it, and this of Ne. */
static const double AGE_SPREAD = 0.2, AGE_SPREAD_OF_NE = 0.002;

static void keep_one_age(struct group *group, const struct header *header)
{
    uint32_t count = group->sample_count, most = 0;
    double *ages = NEW(double, count), youngest = 0, oldest = 0;
    for (uint32_t i = 0; i < count; i++) ages[i] = header->sample_ages[group->samples[i]];
    qsort(ages, count, sizeof *ages, compare_double);
    for (uint32_t first = 0, end = 0; first < count; first++) {
        double limit = ages[first] * (1 + AGE_SPREAD) + AGE_SPREAD_OF_NE * header->ne;
        while (end < count && ages[end] <= limit) end++;
        if (end - first > most) most = end - first, youngest = ages[first], oldest = ages[end - 1];
    }
    free(ages);
    group->sample_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        double age = header->sample_ages[group->samples[i]];
        if (age < youngest || age > oldest) continue;
        group->samples[group->sample_count++] = group->samples[i];
        group->age += age / most;
    }
    if (most < count)
        report_note("%s: using the %u of %u samples that are about %.0f generations old. For a "
                    "curve of the others, make them a population with vcf2pairs --populations",
                    group->name, most, count, group->age);
}

struct group *groups_make(const struct header *header, uint32_t *count)
{
    const struct populations *populations = &header->populations;
    uint32_t named = (uint32_t)populations->names.count, samples = (uint32_t)header->samples.count;
    struct group *groups = NEW(struct group, MAX(named, 1));
    *count = 0;
    for (uint32_t p = 0; p < MAX(named, 1); p++) {
        struct group group = {.name = named ? populations->names.items[p] : "all"};
        size_t capacity = 0;
        for (uint32_t s = 0; s < samples; s++)
            if (!named || (populations->of_sample && populations->of_sample[s] == p))
                PUSH(group.samples, group.sample_count, capacity, s);
        if (!group.sample_count) continue;
        if (header->sample_ages) keep_one_age(&group, header);
        group.is_whole = group.sample_count == samples;
        groups[(*count)++] = group;
    }
    return groups;
}

void group_free(struct group *group)
{
    spectrum_free(&group->spectrum);
    FREE_ALL(group->samples, group->counts);
}

static void count_carriers(struct group *group, const struct chunk *chunk, uint32_t first,
                           uint32_t end)
{
    struct site_counts *counts = group->counts;
    uint32_t present = 0;
    memset(counts, 0, chunk->site_count * sizeof *counts);
    for (uint32_t i = 0; i < 2 * group->sample_count; i++) {
        uint32_t haplotype = 2 * group->samples[i / 2] + i % 2;
        if (!chunk->present[haplotype]) continue;
        present++;
        for (size_t w = first / 64; w < words_for(end); w++) {
            EACH_BIT(s, chunk_bits(chunk, chunk->carriers, haplotype)[w], w) counts[s].count++;
            if (!chunk->missing) continue;
            EACH_BIT(s, chunk_bits(chunk, chunk->missing, haplotype)[w], w) counts[s].called--;
        }
    }
    for (uint32_t s = first; s < end; s++) counts[s].called += present;
}

/* The spectrum is that of the mean number of calls in the first chunk that has enough. */
static void start_spectrum(struct group *group, uint32_t first, uint32_t end)
{
    double called = 0;
    for (uint32_t s = first; s < end; s++) called += group->counts[s].called;
    uint32_t haplotypes = first < end ? (uint32_t)lround(called / (end - first)) : 0;
    if (haplotypes >= 2) spectrum_init(&group->spectrum, haplotypes);
}

void group_begin_chunk(struct group *group, const struct chunk *chunk)
{
    uint32_t first = FIRST_FROM(chunk->sites, chunk->site_count, chunk->core.start);
    uint32_t end = FIRST_FROM(chunk->sites, chunk->site_count, chunk->core.end);
    RESERVE(group->counts, group->capacity, chunk->site_count + 1);
    if (!group->is_whole) count_carriers(group, chunk, first, end);
    for (uint32_t s = first; group->is_whole && s < end; s++)
        group->counts[s] = (struct site_counts){chunk->sites[s].count, chunk->sites[s].called};
    if (!group->spectrum.haplotypes) start_spectrum(group, first, end);
}

/* The fewest copies of which the file kept every variant, but at least two. */
static double fewest_whole(const struct header *header)
{
    return header->kept_count ? fmax(header->kept[header->kept_count - 1].count + 1, 2) : 2;
}

void group_count(struct group *group, const struct header *header, const struct chunk *chunk,
                 struct interval where)
{
    if (!group->spectrum.haplotypes) return;
    double rare = fewest_whole(header);
    for (uint32_t s = FIRST_FROM(chunk->sites, chunk->site_count, where.start);
         s < chunk->site_count && chunk->sites[s].position < where.end; s++) {
        uint32_t count = group->counts[s].count, called = group->counts[s].called;
        if (!count || count >= called) continue;
        spectrum_add(&group->spectrum, count, called);
        group->differences += 2.0 * count * (called - count) / (called * (called - 1.0));
        if (count < rare || count >= 2 * rare || count > chunk->sites[s].count) continue;
        group->privacy += (count - 1.0) / (chunk->sites[s].count - 1);
        group->rare_sites++;
    }
    group->spectrum.mutations += header->mu * chunk_mutable_bp(chunk, where);
    group->spectrum.morgans += chunk_morgans(chunk, where.end) - chunk_morgans(chunk, where.start);
}

/* The copies outside the group are negative binomial, as they are in a part of one population. */
static double kept_given(struct kept kept, double whole_from, double count, double privacy)
{
    double lost = 0;
    for (uint32_t others = 0; count + others < whole_from; others++)
        lost += (1 - kept_share(kept, count + others)) *
                exp(log_gamma(count + others) - log_gamma(count) - log_gamma(others + 1) +
                    count * log(privacy) + others * log1p(-privacy));
    return 1 - fmin(lost, 1);
}

void group_finish(struct group *group, const struct header *header)
{
    enum { TELLING_SITES = 30 };
    struct kept kept = header_kept(header);
    double privacy = group->rare_sites >= TELLING_SITES
                         ? group->privacy / group->rare_sites
                         : (double)group->sample_count / (double)header->samples.count;
    if (!kept.count || privacy > 0.999) {
        for (; group->kept_count < kept.count; group->kept_count++)
            group->kept[group->kept_count] = kept.knots[group->kept_count];
        return;
    }
    double whole_from = fmin(fewest_whole(header), header_haplotypes(header));
    for (uint32_t count = 1; count < whole_from && group->kept_count < MOST_KEPT_KNOTS;
         count += 1 + count / 4)
        group->kept[group->kept_count++] =
            (struct kept_knot){count, kept_given(kept, whole_from, count, privacy)};
}
