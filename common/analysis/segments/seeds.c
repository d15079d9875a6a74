#include "analysis/segments/seeds.h"

#include <math.h>

/* A window spans at least this share of a typical segment, and this many bins on each side. */
static const double WINDOW_SHARE = 0.8;
enum { LEAST_REACH = 8 };
/* The share of a window's bins that may differ by error. The 1000 Genomes Project's need this. */
static const double ERROR_ALLOWANCE = 0.11;

static struct seed_window window_around(const struct binned *binned, size_t middle,
                                        double least_morgans, const double rate[CLASSES])
{
    const struct bin *bins = binned->bins;
    size_t first = middle, end = middle;
    for (size_t reach = 1; reach <= SEED_REACH; reach++) {
        first -= first && bins[first - 1].region == bins[middle].region;
        end += end < binned->count && bins[end].region == bins[middle].region;
        if (reach >= LEAST_REACH &&
            bins[end - 1].end_morgans - bins[first].start_morgans >= least_morgans)
            break;
    }
    double mutations = 0;
    for (size_t b = first; b < end; b++)
        for (uint32_t c = binned->first_telling; c < CLASSES; c++)
            mutations += rate[c] * bins[b].exposure[c];
    double allowed = mutations + sqrt(mutations) + ERROR_ALLOWANCE * (double)(end - first);
    return (struct seed_window){last_word_mask(end - first) << first % 8, (uint32_t)(first / 8),
                                (uint32_t)fmin(allowed + 0.5, 64), middle};
}

/* Each class is turned by a few bits, so that their first sites do not fall together. */
static uint16_t *folded(const struct binned *binned, const struct alleles *plane, size_t stride)
{
    uint16_t *all = NEW(uint16_t, binned->haplotypes * stride);
    bool parity = plane == binned->carried;
    for (size_t h = 0; h < binned->haplotypes; h++)
        for (size_t b = 0; b < binned->count; b++) {
            uint64_t bits = 0;
            for (uint32_t c = binned->first_telling; c < CLASSES; c++) {
                uint64_t turned = (uint64_t)plane[h * binned->capacity + b].bits[c] << 3 * c;
                bits = parity ? bits ^ turned : bits | turned;
            }
            all[h * stride + b] = (uint16_t)(parity ? bits ^ bits >> 16 ^ bits >> 32
                                                    : ~(bits | bits >> 16 | bits >> 32));
        }
    return all;
}

void seeder_init(struct seeder *seeder, const struct binned *binned, size_t first, size_t end,
                 const struct segment_criteria *criteria, const struct class_rates *rates)
{
    *seeder = (struct seeder){.bins = binned->bins,
                              .stride = 64 * (words_for(binned->count) + 1),
                              .test = ISA_SELECT(test_windows, isa_chosen())};
    double rate[CLASSES];
    class_rates_at(rates, criteria->threshold, rate);
    size_t capacity = 0;
    for (size_t b = first; b < end; b++)
        if (binned->bins[b].starts_block)
            PUSH(seeder->windows, seeder->window_count, capacity,
                 window_around(binned, b, WINDOW_SHARE * typical_morgans(criteria), rate));
    seeder->signatures = folded(binned, binned->carried, seeder->stride);
    if (binned->missing) seeder->called = folded(binned, binned->missing, seeder->stride);
}

void seeder_free(struct seeder *seeder)
{
    FREE_ALL(seeder->windows, seeder->signatures, seeder->called);
    *seeder = (struct seeder){0};
}

static void take_by_region(const struct seeder *seeder, size_t pair, size_t first, size_t end,
                           run_taker *take, void *context)
{
    for (size_t w = first + 1; w <= end; w++) {
        if (w < end && seeder->bins[seeder->windows[w].middle].region ==
                           seeder->bins[seeder->windows[first].middle].region)
            continue;
        take(context, pair, first, w);
        first = w;
    }
}

void seeder_search(const struct seeder *seeder, const struct pair *pairs, size_t count,
                   run_taker *take, void *context)
{
    uint8_t *differing = NEW(uint8_t, seeder->stride / 8);
    size_t words = words_for(seeder->window_count + 1);
    uint64_t *passed = NEW(uint64_t, words);
    for (size_t i = 0; i < count; i++) {
        seeder->test(seeder, pairs[i], differing, passed);
        for (size_t w = 0, first = 0; w < words; w++)
            EACH_BIT(change, passed[w] ^ (passed[w] << 1 | (w ? passed[w - 1] >> 63 : 0)), w)
            {
                if (!bit_at(passed, change))
                    take_by_region(seeder, i, first, change, take, context);
                first = change;
            }
    }
    FREE_ALL(differing, passed);
}

struct batch_seeds {
    const struct seeder *seeder;
    const struct pair *pairs;
    struct bytes *seeds;
};

static void take_seed(void *context, size_t pair, size_t first, size_t end)
{
    const struct batch_seeds *found = context;
    const struct seeder *seeder = found->seeder;
    struct seed seed = {found->pairs[pair], seeder->bins[seeder->windows[first].middle].where.start,
                        seeder->bins[seeder->windows[end - 1].middle].where.start};
    bytes_append(found->seeds, &seed, sizeof seed);
}

void seed_batch(const struct seeder *seeder, const struct batch *batch, struct bytes *seeds)
{
    seeder_search(seeder, batch->pairs, batch->count, take_seed,
                  &(struct batch_seeds){seeder, batch->pairs, seeds});
}
