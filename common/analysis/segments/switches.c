#include "analysis/segments/switches.h"

#include <string.h>

enum { MOST_ROUNDS = 4, SPREAD = 2 }; /* a switch can be placed to within SPREAD bins */

static const float WORTH_WEIGHING = 0.05F, MOST_RATIO = 1e15F;

/* Does some track have a fair chance of being young on one side, and much less on the other? */
static bool is_worth_weighing(const struct decoder *decoder, size_t bin)
{
    const float *prior = decoder->model->prior;
    for (int p = 0; p < PAIRINGS; p++) {
        const struct likelihoods *at = &decoder->likelihoods[p][bin];
        float left = 0, right = 0;
        for (int k = 0; k < YOUNG_STATES; k++) {
            left += prior[k] * at->left[k];
            right += prior[k] * at->right[k];
        }
        if (MAX(left, right) > WORTH_WEIGHING && MIN(left, right) < 0.5 * MAX(left, right))
            return true;
    }
    return false;
}

static float support_at(const struct decoder *decoder, size_t bin, uint8_t copy)
{
    float support = decoder->comparisons[bin].heterozygous[copy == SECOND_COPY];
    for (int p = 0; support > 0 && p < PAIRINGS; p++)
        if (!(p & copy))
            support *=
                MIN(decoder->kernels->exchange_ratio(decoder->model, &decoder->likelihoods[p][bin],
                                                     &decoder->likelihoods[p | copy][bin]),
                    MOST_RATIO);
    return support;
}

/* Add a site for each peak of support, with the support of the bins around it. */
static void find_switch_sites(struct decoder *decoder)
{
    size_t first = decoder->switch_count;
    float peak = 0;
    for (size_t b = 1; b + 1 < decoder->count; b++) {
        if (!is_worth_weighing(decoder, b)) continue;
        float supports[2] = {support_at(decoder, b, FIRST_COPY),
                             support_at(decoder, b, SECOND_COPY)};
        struct switch_site site = {b, supports[0] > supports[1] ? FIRST_COPY : SECOND_COPY,
                                   MAX(supports[0], supports[1])};
        if (site.support < 1) continue;
        struct switch_site *last =
            decoder->switch_count > first ? &decoder->switches[decoder->switch_count - 1] : NULL;
        if (!last || b > last->bin + SPREAD) {
            PUSH(decoder->switches, decoder->switch_count, decoder->switch_capacity, site);
            peak = site.support;
        } else if (site.support > peak) {
            peak = site.support;
            site.support += site.copy == last->copy ? last->support : 0;
            *last = site;
        } else if (site.copy == last->copy) {
            last->support += site.support;
        }
    }
}

/* The bin with the switch is a mixture of two pairings, so it is taken as unobserved. */
static void exchange(struct decoder *decoder, const struct switch_site *sites, size_t count)
{
    uint8_t copies = 0;
    for (size_t b = sites->bin, next = 0; b < decoder->count; b++) {
        struct comparison *comparison = &decoder->comparisons[b], was = *comparison;
        for (int p = 0; p < PAIRINGS; p++) comparison->pairings[p] = was.pairings[p ^ copies];
        decoder->switched[b] ^= copies;
        if (next == count || sites[next].bin != b) continue;
        *comparison = (struct comparison){0};
        copies ^= sites[next++].copy;
    }
}

void undo_switches(struct decoder *decoder, uint32_t known)
{
    for (int round = 0;; round++, known = 0) {
        for (uint32_t p = 0; p < PAIRINGS; p++) {
            struct track track = decoder_track(decoder, p);
            if (!(known >> p & 1)) decoder->kernels->passes(decoder->model, &track);
        }
        if (round == MOST_ROUNDS) return;
        size_t first = decoder->switch_count, taken = first;
        find_switch_sites(decoder);
        for (size_t i = first; i < decoder->switch_count; i++)
            if (decoder->switches[i].support * decoder->parameters->errors.switches > 1)
                decoder->switches[taken++] = decoder->switches[i];
        if (taken == first) return;
        decoder->switch_count = taken;
        exchange(decoder, decoder->switches + first, taken - first);
    }
}
