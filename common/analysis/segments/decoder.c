#include "analysis/segments/decoder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/segments/switches.h"

/* A change of ancestor must stand out from the variance of the log TMRCA, and be this large. */
static const double CHANGE_VARIANCES = 2, LEAST_CHANGE = 0.5;
/* A pairing with this chance of being young may be a piece of a segment. */
static const float HOPEFUL_CHANCE = 0.15F;
/* More differences of one class in a young bin are a burst of errors. */
enum { MOST_MUTATIONS = 3 };

void decoder_init(struct decoder *decoder, const struct header *header,
                  const struct parameters *parameters, struct span_rule rule)
{
    *decoder = (struct decoder){.rule = rule,
                                .header = header,
                                .parameters = parameters,
                                .kernels = ISA_SELECT(hmm_kernels, isa_chosen()),
                                .modern = xaligned(1, sizeof *decoder->modern)};
    pair_model_init(decoder->modern, parameters, (double[2]){0});
}

void decoder_free(struct decoder *decoder)
{
    FREE_ALL(decoder->comparisons, decoder->switched, decoder->likelihoods[0],
             decoder->posteriors[0], decoder->spans, decoder->switches, decoder->modern);
    for (int i = 0; i < ANCIENT_MODELS; i++) free(decoder->ancient[i]);
}

static void reserve(struct decoder *decoder, size_t count)
{
    if (count <= decoder->capacity) return;
    size_t room = decoder->capacity = 2 * count;
    decoder->comparisons = xrealloc(decoder->comparisons, room, sizeof *decoder->comparisons);
    decoder->switched = xrealloc(decoder->switched, room, sizeof *decoder->switched);
    FREE_ALL(decoder->likelihoods[0], decoder->posteriors[0]);
    decoder->likelihoods[0] = xaligned(PAIRINGS * room, sizeof(struct likelihoods));
    decoder->posteriors[0] = xaligned(PAIRINGS * room, sizeof(struct posterior));
    for (int p = 1; p < PAIRINGS; p++) {
        decoder->likelihoods[p] = decoder->likelihoods[p - 1] + room;
        decoder->posteriors[p] = decoder->posteriors[p - 1] + room;
    }
}

/* NULL if a sample is itself too old. */
static const struct pair_model *model_for(struct decoder *decoder, struct pair samples)
{
    double one = haplotype_age(decoder->header, 2 * samples.a);
    double other = haplotype_age(decoder->header, 2 * samples.b);
    const double ages[2] = {fmin(one, other), fmax(one, other)};
    if (ages[1] == 0) return decoder->modern;
    if (ages[1] + 1 > decoder->parameters->threshold) return NULL;
    for (int i = 0; i < ANCIENT_MODELS && decoder->ancient[i]; i++)
        if (decoder->ancient[i]->grid.ages[0] == ages[0] &&
            decoder->ancient[i]->grid.ages[1] == ages[1])
            return decoder->ancient[i];
    struct pair_model **model = &decoder->ancient[decoder->ancient_made++ % ANCIENT_MODELS];
    if (!*model) *model = xaligned(1, sizeof **model);
    pair_model_init(*model, decoder->parameters, ages);
    return *model;
}

/* Where the posterior's mean differs most between the two sides, if that is by much more than it
 * is uncertain; else span.first. */
static size_t change_of_ancestor(const struct decoder *decoder, struct span span)
{
    const struct posterior *posteriors = decoder->posteriors[span.pairing];
    const struct bin *bins = decoder->bins;
    double least = decoder->rule.least_morgans;
    double sum = 0, variance = 0, count = (double)(span.end - span.first);
    for (size_t b = span.first; b < span.end; b++) {
        sum += posteriors[b].log_time;
        variance += posteriors[b].variance / count;
    }
    size_t best = span.first;
    double left = 0, most = 0, difference = 0;
    for (size_t b = span.first + 1; b < span.end; b++) {
        double before = (double)(b - span.first), after = count - before;
        left += posteriors[b - 1].log_time;
        if (bins[b - 1].end_morgans - bins[span.first].start_morgans < least ||
            bins[span.end - 1].end_morgans - bins[b].start_morgans < least)
            continue;
        double excess = left - sum * before / count;
        if (excess * excess <= most * before * after) continue;
        most = excess * excess / (before * after);
        difference = excess * count / (before * after);
        best = b;
    }
    return difference * difference > CHANGE_VARIANCES * variance + LEAST_CHANGE * LEAST_CHANGE
               ? best
               : span.first;
}

/* Spans are added from left to right, with unobserved ends trimmed. */
static void add_spans(struct decoder *decoder, struct span whole)
{
    const struct comparison *comparisons = decoder->comparisons;
    while (whole.first < whole.end && !comparisons[whole.first].pairings[whole.pairing].observed)
        whole.first++;
    while (whole.first < whole.end && !comparisons[whole.end - 1].pairings[whole.pairing].observed)
        whole.end--;
    while (whole.first < whole.end) {
        struct span span = whole;
        for (size_t cut; (cut = change_of_ancestor(decoder, span)) > span.first;) span.end = cut;
        PUSH(decoder->spans, decoder->span_count, decoder->span_capacity, span);
        whole.first = span.end;
    }
}

static void find_spans(struct decoder *decoder, uint32_t pairing)
{
    const struct posterior *posteriors = decoder->posteriors[pairing];
    for (size_t b = 0; b < decoder->count; b++) {
        struct span span = {pairing, b, b};
        while (b < decoder->count && posteriors[b].young >= decoder->rule.least_chance)
            span.end = ++b;
        if (span.first < span.end) add_spans(decoder, span);
    }
}

/* Returns the highest chance of being young. */
static float settle_track(struct decoder *decoder, uint32_t pairing)
{
    struct track track = decoder_track(decoder, pairing);
    return decoder->kernels->posteriors(decoder->model, &track, decoder->rule.least_chance,
                                        decoder->posteriors[pairing]);
}

/* Rephasing costs four times as much. Where switch errors are rare, it is for candidates in which
 * two pairings are young; elsewhere, for those in which one may be part of something young. */
static bool decode_as_phased(struct decoder *decoder, const struct candidate *candidate)
{
    bool rare = decoder->parameters->errors.switches <= RARE_SWITCHES;
    int hopeful = 0;
    EACH_BIT(p, candidate->seeded, 0UL)
    {
        struct track track = decoder_track(decoder, (uint32_t)p);
        decoder->kernels->passes(decoder->model, &track);
        hopeful += settle_track(decoder, (uint32_t)p) >=
                   (rare ? decoder->rule.least_chance : HOPEFUL_CHANCE);
    }
    return candidate->samples.a != candidate->samples.b && hopeful > rare;
}

void decode_candidate(struct decoder *decoder, const struct candidate *candidate,
                      const struct bin_window *window)
{
    decoder->span_count = decoder->switch_count = 0;
    if (!(decoder->model = model_for(decoder, candidate->samples))) return;
    decoder->bins = window_bin(window, candidate->first);
    decoder->count = candidate->end - candidate->first;
    decoder->ends_region =
        candidate->end == window->end || decoder->bins[decoder->count].starts_region;
    reserve(decoder, decoder->count);
    memset(decoder->switched, 0, decoder->count);

    uint32_t pairings = candidate->seeded;
    candidate_compare(candidate, window, pairings, decoder->comparisons);
    if (decode_as_phased(decoder, candidate)) {
        candidate_compare(candidate, window, pairings = ALL_PAIRINGS, decoder->comparisons);
        undo_switches(decoder, candidate->seeded);
        for (uint32_t p = 0; p < PAIRINGS; p++) settle_track(decoder, p);
    }
    EACH_BIT(p, pairings, 0UL) find_spans(decoder, (uint32_t)p);
}

struct segment_evidence span_evidence(const struct decoder *decoder, const struct span *span)
{
    const struct bin *bins = decoder->bins;
    struct segment_evidence evidence = {
        .morgans = bins[span->end - 1].end_morgans - bins[span->first].start_morgans,
        .ends = 2 - (span->first == 0 && bins[0].starts_region) -
                (span->end == decoder->count && decoder->ends_region)};
    for (size_t b = span->first; b < span->end; b++) {
        const struct observation *seen = &decoder->comparisons[b].pairings[span->pairing];
        for (int c = 0; seen->observed && c < CLASSES; c++) {
            evidence.differences[c] += MIN(seen->differences[c], MOST_MUTATIONS);
            evidence.exposure[c] += bins[b].exposure[c] * (double)seen->observed / WHOLLY_OBSERVED;
        }
    }
    return evidence;
}
