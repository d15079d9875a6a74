#include "chunking/evidence/coverage.h"

#include <math.h>
#include <stdlib.h>

/* The evidence of listing rises by one for each invariant record that abuts the one before, to its
 * most for a block, and falls at each hole. So a stray run of such records costs a few holes. */
enum { LISTING_ENOUGH = 8, LISTING_MOST = 32, LISTING_PER_HOLE = 2 };
/* A sample's shorter gaps are left to its missing calls at the sites, which stand for them. */
enum { LEAST_SAMPLE_GAP = 50 };
/* Nothing sequenced has sites this far apart, on average. */
enum { MOST_SPACING = 100000 };

void coverage_init(struct coverage *coverage, const struct masks *masks, const char *contig,
                   uint32_t samples, int64_t length, bool keep_gaps)
{
    *coverage = (struct coverage){.keep_gaps = keep_gaps, .length = length, .last_position = -1};
    contig_mask_init(&coverage->mask, masks, contig, samples);
}

void coverage_free(struct coverage *coverage)
{
    for (uint32_t s = 0; coverage->samples && s < coverage->mask.samples; s++)
        intervals_free(&coverage->samples[s].gaps);
    free(coverage->samples);
    intervals_free(&coverage->uncalled);
    gaps_free(&coverage->gaps);
    contig_mask_free(&coverage->mask);
}

static bool lists_every_base(const struct coverage *coverage)
{
    return coverage->listing >= LISTING_ENOUGH;
}

/* Where only variants are listed, a record without calls is no site, and the filter cannot see its
 * missing calls. So the sequence that is nearer to it than to any other is left unobserved. */
static void add_calls(struct coverage *coverage, struct interval where, bool called)
{
    int64_t start = where.start, middle = (coverage->last_position + start + 1) / 2;
    bool repeats = start == coverage->last_position;
    if (coverage->last_position < 0) {
        coverage->called_end = start;
    } else if (!lists_every_base(coverage) && !repeats) {
        if (coverage->last_called)
            coverage->called_end = MAX(coverage->called_end, called ? start : middle);
        start = middle;
    }
    if (called) {
        intervals_add(&coverage->uncalled, (struct interval){coverage->called_end, start});
        coverage->called_end = MAX(coverage->called_end, where.end);
    }
    coverage->last_called = called || (repeats && coverage->last_called);
    coverage->last_position = where.start;
}

static int64_t end_of_sample(const struct record *record, size_t sample)
{
    return record->sample_ends.size ? ((const int64_t *)record->sample_ends.data)[sample]
                                    : record->end;
}

static bool has_call(const struct calls *calls, size_t sample)
{
    return calls_called(calls, sample / 32) >> 2 * sample % 64 & 3;
}

/* Returns how far the called samples reach. Holes that all samples share are no one's own. */
static int64_t follow_samples(struct coverage *coverage, const struct record *record)
{
    const struct calls *calls = &record->calls;
    bool alike = !record->sample_ends.size;
    for (size_t w = 0; alike && w < calls->words; w++)
        alike = !calls_marked(calls, MARK_MISSING, w);
    if (alike && !coverage->some_behind) return record->end;
    if (!coverage->samples) coverage->samples = NEW(struct sample_coverage, calls->samples);
    int64_t settled = coverage->last_position < 0 ? record->position : coverage->called_end;
    int64_t most = record->position, least = MOST_POSITION;
    for (size_t s = 0; s < calls->samples; s++) {
        struct sample_coverage *sample = &coverage->samples[s];
        if (!coverage->some_behind) sample->called_end = settled;
        if (has_call(calls, s)) {
            if (sample->called_end < settled &&
                record->position - sample->called_end >= LEAST_SAMPLE_GAP)
                intervals_add(&sample->gaps,
                              (struct interval){sample->called_end, record->position});
            sample->called_end = MAX(sample->called_end, end_of_sample(record, s));
        }
        most = MAX(most, sample->called_end);
        least = MIN(least, sample->called_end);
    }
    coverage->some_behind = least < most;
    return most;
}

static void weigh_listing(struct coverage *coverage, const struct record *record, bool called)
{
    bool abuts = record->position <= coverage->record_end;
    if (record->is_block && called)
        coverage->listing = LISTING_MOST;
    else if (!abuts)
        coverage->listing = MAX(coverage->listing - LISTING_PER_HOLE, 0);
    else if (record->allele_count < 2 && record->position == coverage->record_end)
        coverage->listing = MIN(coverage->listing + 1, LISTING_MOST);
    if (!abuts && !coverage->listed.end) coverage->listed.start = record->position;
    coverage->record_end = MAX(coverage->record_end, record->end);
    coverage->some_behind &= lists_every_base(coverage);
}

void coverage_add_record(struct coverage *coverage, const struct record *record)
{
    contig_mask_reach(&coverage->mask, record->position);
    bool invariant = record->allele_count < 2;
    bool called = (invariant || coverage->listing) && !record->filter &&
                  calls_count_called(&record->calls) >= MIN(2, record->calls.samples);
    weigh_listing(coverage, record, called);
    struct interval where = {record->position, record->end};
    if (lists_every_base(coverage)) {
        if (!record->filter) where.end = follow_samples(coverage, record);
        add_calls(coverage, where, called);
        coverage->listed.end = MAX(coverage->called_end, coverage->listed.start + 1);
    } else if (invariant && (record->is_block || !record->filter) &&
               intervals_hold(&coverage->mask.callable, record->position)) {
        add_calls(coverage, where, called);
    }
}

void coverage_add_snp(struct coverage *coverage, struct listed_snp snp, bool called)
{
    snp.covered = coverage->keep_gaps || lists_every_base(coverage);
    gaps_add(&coverage->gaps, snp, &coverage->mask.callable);
    if (!snp.failed && !lists_every_base(coverage))
        add_calls(coverage, (struct interval){snp.position, snp.position + 1}, called);
}

/* The end of a contig by its header or its mask, or 0. */
static int64_t stated_end(const struct contig_mask *mask, int64_t length)
{
    const struct intervals *callable = &mask->callable;
    int64_t end = callable->count ? callable->items[callable->count - 1].end : 1;
    return length ? length : end < MOST_POSITION ? end : 0;
}

/* An extract from a long contig has its sites in a small part of the stated span. */
static bool is_plausible(const struct coverage *coverage, struct interval extent, uint32_t sites,
                         struct interval span)
{
    double all = (double)intervals_bp(&coverage->mask.callable, extent);
    double share = (double)intervals_bp(&coverage->mask.callable, span) / fmax(all, 1);
    return all <= MOST_SPACING * (sites + 1.0) &&
           (sites < 2 || share >= 0.5 || sites * pow(share, sites - 1) >= 1e-6);
}

/* On a long contig, what lies beyond the outermost sites is too little to matter. On a scaffold
 * with a few sites, it is most of the sequence. */
void coverage_finish(struct coverage *coverage, bool whole, uint32_t sites, struct interval span)
{
    gaps_finish(&coverage->gaps);
    if (!whole || sites >= GAP_CONTEXT) return;
    coverage->is_short = true;
    if (coverage->listed.end) return;
    int64_t last = MAX(span.end, coverage->last_position + 1);
    if (coverage->length) contig_mask_reach(&coverage->mask, MIN(coverage->length, 2 * last));
    int64_t end = stated_end(&coverage->mask, coverage->length);
    bool stated = end;
    if (!stated) end = span.start + span.end; /* as far beyond the last site as the first is in */
    struct interval extent = {0, MIN(MAX(end, last), MOST_POSITION)};
    coverage->is_short = is_plausible(coverage, extent, sites, span);
    if (!stated) coverage->likely_bp = intervals_bp(&coverage->mask.callable, extent);
    if (!coverage->is_short || !stated) return;
    contig_mask_reach(&coverage->mask, extent.end - 1);
    coverage->extent = extent;
    if (coverage->last_position >= 0 && !coverage->last_called)
        intervals_add(&coverage->uncalled, (struct interval){coverage->called_end, extent.end});
}

struct interval coverage_extent(const struct coverage *coverage, struct interval span)
{
    struct interval stated = coverage->listed.end ? coverage->listed : coverage->extent;
    if (!stated.end || !span.end) return span.end ? span : stated;
    return (struct interval){MIN(stated.start, span.start), MAX(stated.end, span.end)};
}

struct intervals coverage_observed(const struct coverage *coverage, struct interval where)
{
    struct intervals observed = intervals_inside(&coverage->mask.callable, where);
    intervals_subtract(&observed, &coverage->gaps.empty);
    intervals_subtract(&observed, &coverage->gaps.failing);
    intervals_subtract(&observed, &coverage->uncalled);
    return observed;
}

struct intervals coverage_sample_gaps(const struct coverage *coverage, uint32_t sample,
                                      struct interval where)
{
    struct intervals gaps = {0};
    if (coverage->samples) {
        const struct sample_coverage *own = &coverage->samples[sample];
        gaps = intervals_inside(&own->gaps, where);
        if (coverage->some_behind && coverage->called_end - own->called_end >= LEAST_SAMPLE_GAP)
            intervals_add(&gaps,
                          interval_overlap((struct interval){own->called_end, where.end}, where));
    }
    const struct intervals *masked = coverage->mask.gaps ? &coverage->mask.gaps[sample] : NULL;
    uint32_t i = masked ? intervals_from(masked, where.start) : 0;
    for (; masked && i < masked->count && masked->items[i].start < where.end; i++)
        intervals_add(&gaps, interval_overlap(masked->items[i], where));
    intervals_tidy(&gaps);
    return gaps;
}

void coverage_forget_before(struct coverage *coverage, int64_t position)
{
    intervals_drop_before(&coverage->uncalled, position);
    intervals_drop_before(&coverage->gaps.failing, position);
    for (uint32_t s = 0; coverage->samples && s < coverage->mask.samples; s++)
        intervals_drop_before(&coverage->samples[s].gaps, position);
    for (uint32_t s = 0; coverage->mask.gaps && s < coverage->mask.samples; s++)
        intervals_drop_before(&coverage->mask.gaps[s], position);
}

int64_t unlisted_contig_bp(const struct masks *masks, const char *contig, uint32_t samples,
                           int64_t length)
{
    struct coverage coverage;
    coverage_init(&coverage, masks, contig, samples, length, false);
    coverage_finish(&coverage, true, 0, (struct interval){0});
    int64_t bp = intervals_bp(&coverage.mask.callable, coverage.extent);
    coverage_free(&coverage);
    return bp;
}
