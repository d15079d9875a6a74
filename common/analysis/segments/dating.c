#include "analysis/segments/dating.h"

#include <math.h>

static const double OLDER_WEIGHT = 0.3;

struct place {
    int64_t position;
    double morgans;
};

static struct place within_bin(const struct bin *bin, double share)
{
    return (struct place){bin->where.start +
                              llround(share * (double)(bin->where.end - bin->where.start)),
                          bin->start_morgans + share * (bin->end_morgans - bin->start_morgans)};
}

/* The end of a span whose outermost bin is `inner`, going by `step`. A bin in which the TMRCA
 * changes looks old, so the end lies in the next: the farther in, the more slowly the chance of
 * being young falls. */
static struct place span_end(const struct decoder *decoder, uint32_t pairing, size_t inner,
                             int step)
{
    const struct posterior *posteriors = decoder->posteriors[pairing];
    size_t outer = inner + (size_t)step;
    float least = decoder->rule.least_chance;
    if (outer >= decoder->count || !(posteriors[outer].young < least) ||
        !decoder->comparisons[outer].pairings[pairing].observed)
        return within_bin(&decoder->bins[inner], step > 0);
    double share =
        (posteriors[inner].young - least) / (posteriors[inner].young - posteriors[outer].young);
    return within_bin(&decoder->bins[outer], step > 0 ? share : 1 - share);
}

/* Average `chances`, which take the span for one segment with sure ends, with the mean of the bins'
 * own posteriors. That allows for doubtful ends and unnoticed changes of ancestor, but is only as
 * fine as the states. */
static void mix_in_mean_posterior(const struct decoder *decoder, const struct span *span,
                                  double chances[TIMES])
{
    const struct pair_model *model = decoder->model;
    float sums[STATES] = {0}, bp = 0;
    for (size_t b = span->first; b < span->end; b++) {
        const struct likelihoods *at = &decoder->likelihoods[span->pairing][b];
        float ratios[STATES], total = 0;
        float length = (float)(decoder->bins[b].where.end - decoder->bins[b].where.start);
        for (int k = 0; k < STATES; k++) ratios[k] = at->left[k] * at->here[k] * at->right[k];
        for (int k = 0; k < STATES; k++) total += model->prior[k] * ratios[k];
        for (int k = 0; k < STATES; k++) sums[k] += ratios[k] * (length / total);
        bp += length;
    }
    for (int i = 0; i < TIMES; i++)
        chances[i] = (chances[i] + model->grid.cells[i].prior * sums[i / TIMES_A_STATE] / bp) / 2;
}

static double quantile(const struct pair_model *model, const double chances[TIMES], double share)
{
    int i = 0;
    while (i + 1 < TIMES && chances[i] < share) share -= chances[i++];
    const struct time_cell *cell = &model->grid.cells[i];
    return (model->grid.ages[0] + model->grid.ages[1]) / 2 + cell->start +
           fmin(share / chances[i], 1) * (cell[1].start - cell->start);
}

/* A median given that the segment is young is too low over all calls, and the plain median too high
 * for those that are. So for the age, but not for its interval, older times count only in part. */
static void set_age(const struct decoder *decoder, const struct span *span, struct segment *segment)
{
    struct segment_evidence evidence = span_evidence(decoder, span);
    double chances[TIMES];
    segment_posterior(&decoder->model->grid, &evidence, 1, chances);
    mix_in_mean_posterior(decoder, span, chances);
    double young = 0;
    for (int i = 0; i < YOUNG_STATES * TIMES_A_STATE; i++) young += chances[i];
    segment->tmrca =
        quantile(decoder->model, chances, fmin((young + OLDER_WEIGHT * (1 - young)) / 2, young));
    segment->lower = fmin(quantile(decoder->model, chances, 0.025), segment->tmrca);
    segment->upper = quantile(decoder->model, chances, 0.975);
}

static void set_extent(struct segment *segment, struct place start, struct place end)
{
    segment->where = (struct interval){start.position, end.position};
    segment->morgans = end.morgans - start.morgans;
}

/* A row for each piece between switch errors, so that each names the haplotypes as written. */
static void add_pieces(const struct decoder *decoder, const struct candidate *candidate,
                       const struct span *span, struct segment piece, struct place start,
                       struct place end, struct segments *segments)
{
    for (size_t b = span->first; b < span->end; b++) {
        bool last = b + 1 == span->end;
        if (!last && decoder->switched[b + 1] == decoder->switched[b]) continue;
        struct place cut = last ? end : within_bin(&decoder->bins[b], 0.5);
        uint32_t pairing = span->pairing ^ decoder->switched[b];
        piece.pair = (struct pair){2 * candidate->samples.a + pairing / FIRST_COPY,
                                   2 * candidate->samples.b + pairing % FIRST_COPY};
        set_extent(&piece, start, cut);
        if (start.position < cut.position)
            PUSH(segments->items, segments->count, segments->capacity, piece);
        start = cut;
    }
}

static void join_pieces(struct segments *segments, size_t first, struct place start,
                        struct place end)
{
    struct segment *whole = &segments->items[first];
    for (size_t i = first + 1; i < segments->count; i++)
        if (segments->items[i].morgans > whole->morgans) *whole = segments->items[i];
    set_extent(whole, start, end);
    segments->count = first + 1;
}

/* Other pairings may not be among the stream's pairs. */
static bool is_seeded(const struct decoder *decoder, const struct candidate *candidate,
                      const struct span *span)
{
    for (size_t b = span->first; b < span->end; b++)
        if (candidate->seeded >> (span->pairing ^ decoder->switched[b]) & 1) return true;
    return false;
}

void date_spans(const struct decoder *decoder, const struct candidate *candidate,
                const char *contig, bool join_switches, struct segments *segments)
{
    for (size_t i = 0; i < decoder->span_count; i++) {
        const struct span *span = &decoder->spans[i];
        struct place start = span_end(decoder, span->pairing, span->first, -1);
        struct place end = span_end(decoder, span->pairing, span->end - 1, 1);
        if (end.morgans - start.morgans < decoder->rule.least_morgans ||
            !is_seeded(decoder, candidate, span))
            continue;
        struct segment segment = {.contig = contig};
        size_t first = segments->count;
        set_age(decoder, span, &segment);
        add_pieces(decoder, candidate, span, segment, start, end, segments);
        if (join_switches && segments->count > first) join_pieces(segments, first, start, end);
    }
}
