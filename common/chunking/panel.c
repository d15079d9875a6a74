#include "chunking/panel.h"

#include <math.h>
#include <stdlib.h>

#include "base/rough.h"

/* Around a region, no more is used than is read with or without an index. */
enum { MOST_SNPS = 1 << 15, LEAD_BP = 1 << 16, MOST_BEYOND = 2000 };
/* Linkage is costlier to look at, and needs fewer. */
enum { MOST_LINKED = 3000 };
/* If the first so many lie this close, they are no array. */
enum { DENSE_SNPS = 2000, DENSE_BP = 300 };
enum { PER_OCTAVE = 4 };

void panel_preview_init(struct panel_preview *panel, uint32_t samples, bool everyone)
{
    *panel = (struct panel_preview){
        .everyone = everyone,
        .spectrum = {samples, NEW(double, samples + 1), NEW(double, samples + 1)}};
}

void panel_preview_free(struct panel_preview *panel)
{
    FREE_ALL(panel->spectrum.sites, panel->spectrum.branches);
}

static void count_snp(struct panel_preview *panel, const struct record *record, uint32_t carriers,
                      uint32_t called)
{
    uint32_t minor = MIN(carriers, called - carriers), pattern = record->pattern;
    uint32_t *recent = &panel->patterns[pattern % RECENT_PATTERNS];
    panel->snps++;
    panel->called += called;
    panel->spectrum.sites[minor]++;
    panel->spectrum.branches[minor] += *recent != pattern;
    *recent = pattern;
}

static void place_snp(struct panel_preview *panel, const struct contig_buffer *buffer,
                      const struct record *record)
{
    if (panel->contig != record->contig) {
        panel->map = (struct map_cursor){buffer->map->knots, buffer->map->count, 0};
        panel->linked.run = panel->beyond = 0;
    }
    bool dense = panel->snps > DENSE_SNPS && panel->bp < DENSE_BP * DENSE_SNPS;
    bool linking = panel->linked.tested < MOST_LINKED && !dense;
    double morgans = linking ? morgans_ahead(&panel->map, record->position) : 0;
    if (linking) linked_snps_add(&panel->linked, &record->sketch, morgans);
    if (panel->contig == record->contig) {
        int64_t bp = intervals_bp(&buffer->coverage.mask.callable,
                                  (struct interval){panel->position, record->position});
        panel->spacings[(size_t)fminf(PER_OCTAVE * rough_log2((double)bp), SPACING_BINS - 1)]++;
        panel->morgans += linking ? morgans - panel->last_morgans : 0;
        panel->bp += linking ? (double)(record->position - panel->position) : 0;
    }
    panel->contig = record->contig;
    panel->position = record->position;
    panel->last_morgans = morgans;
}

bool panel_preview_add(struct panel_preview *panel, const struct contig_buffer *buffer,
                       const struct record *record, bool doubled)
{
    const struct intervals *targets = &buffer->targets;
    uint32_t carriers = record->panel.carriers, called = record->panel.called;
    if (record->filter || record->allele_count != 2 || !*record->alleles[0] ||
        !*record->alleles[1] || record->alleles[0][1] || record->alleles[1][1] ||
        record->position < targets->items[0].start - LEAD_BP ||
        (panel->contig == record->contig &&
         (record->position <= panel->position || panel->beyond >= MOST_BEYOND)) ||
        !intervals_hold(&buffer->coverage.mask.callable, record->position))
        return true;
    if (panel->everyone && !record->calls.regular) {
        carriers = bits_count(record->calls.carriers, record->calls.words);
        called = calls_count_called(&record->calls);
    } else if (doubled) {
        carriers /= 2;
        called /= 2;
    }
    if (!carriers || carriers == called) return true;
    count_snp(panel, record, carriers, called);
    place_snp(panel, buffer, record);
    panel->beyond += record->position >= targets->items[targets->count - 1].end;
    return panel->snps < MOST_SNPS;
}

uint32_t panel_haplotypes(const struct panel_preview *panel)
{
    return panel->snps ? (uint32_t)lround(panel->called / (double)panel->snps) : 2;
}

/* The callable bp between the SNPs that are not taken for gaps, how many those are, and their
 * median. */
struct spacings {
    double bp, count, median;
};

static struct spacings spacings_of(const struct panel_preview *panel)
{
    struct spacings spacings = {0};
    double all = 0;
    for (size_t b = 0; b < SPACING_BINS; b++) all += panel->spacings[b];
    for (size_t b = 0; b < SPACING_BINS; b++) {
        double middle =
            ldexp(1 + ((double)(b % PER_OCTAVE) + 0.5) / PER_OCTAVE, (int)(b / PER_OCTAVE));
        if (spacings.median > 0 && middle > fmax(GAP_SPACINGS / M_LN2 * spacings.median, GAP_BP))
            break;
        spacings.bp += middle * panel->spacings[b];
        spacings.count += panel->spacings[b];
        if (spacings.median == 0 && 2 * spacings.count >= all && all > 0) spacings.median = middle;
    }
    return spacings;
}

double panel_recombination_excess(const struct panel_preview *panel, double mu)
{
    struct spacings spacings = spacings_of(panel);
    return linked_snps_excess(&panel->linked, (uint64_t)spacings.count, (int64_t)spacings.bp,
                              panel->morgans / (mu * fmax(panel->bp, 1)));
}

double panel_clustering(const struct panel_preview *panel)
{
    enum { LEAST_SPACINGS = 200, LEAST_HAPLOTYPES = 12 };
    struct spacings spacings = spacings_of(panel);
    if (spacings.count < LEAST_SPACINGS || panel_haplotypes(panel) < LEAST_HAPLOTYPES) return 0;
    return spacings.bp / spacings.count / spacings.median;
}
