#include "analysis/ages/rule.h"

static unsigned bin_at(const struct spread *spread, uint32_t index)
{
    return index < spread->size ? spread->bins[index] : TALLY_BINS;
}

/* How much of each side lies at or below a split, in bins and in pairs. */
struct split {
    uint32_t bins[SIDES];
    uint64_t pairs[SIDES];
};

static uint32_t bins_under(const struct spread *spread, unsigned bin)
{
    uint32_t count = 0;
    for (uint32_t stride = 1U << (31 - __builtin_clz(spread->size)); stride; stride /= 2)
        count += stride & -(uint32_t)(bin_at(spread, count + stride - 1) < bin);
    return count;
}

/* Leaves *best alone if all the TMRCAs are equal. Of equally good splits, the lowest wins. Where
 * only one side has TMRCAs, a split is purer the nearer it lies to the other's. */
static void purest_split(const struct spread *a, const struct spread *b, struct split *best)
{
    double least = INFINITY, a_total = (double)a->total, b_total = (double)b->total;
    uint32_t i = bins_under(a, b->bins[0]), j = bins_under(b, a->bins[0]);
    i -= i > 0, j -= j > 0;
    while (i < a->size && j < b->size) {
        unsigned a_bin = a->bins[i], b_bin = b->bins[j];
        i += a_bin <= b_bin;
        j += b_bin <= a_bin;
        if (i == a->size && j == b->size) return;
        double a_low = (double)(int64_t)spread_below(a, i),
               b_low = (double)(int64_t)spread_below(b, j);
        double a_high = a_total - a_low, b_high = b_total - b_low;
        double impurity = a_low * b_low / (a_low + b_low) + a_high * b_high / (a_high + b_high);
        if (impurity < least) {
            least = impurity;
            *best = (struct split){{i, j}, {(uint64_t)a_low, (uint64_t)b_low}};
        }
    }
}

static struct bound bound_at(const struct spread *spread, uint32_t index, uint64_t kept)
{
    double time = kept ? exp(bin_log_time(spread->bins[index])) : NAN;
    return (struct bound){time, kept, spread->total - kept};
}

void rule_bounds(const struct spread *concordant, const struct spread *discordant,
                 struct bound bounds[SIDES])
{
    struct split split = {{concordant->size, 0}, {concordant->total, 0}}; /* rejects nothing */
    if (concordant->size && discordant->size) purest_split(concordant, discordant, &split);
    bounds[CONCORDANT] = bound_at(concordant, split.bins[CONCORDANT] - 1, split.pairs[CONCORDANT]);
    bounds[DISCORDANT] =
        bound_at(discordant, split.bins[DISCORDANT], discordant->total - split.pairs[DISCORDANT]);
}

double rule_age(const struct bound bounds[SIDES])
{
    double low = bounds[CONCORDANT].time, high = bounds[DISCORDANT].time;
    return isnan(low) ? high : isnan(high) ? low : (low + high) / 2;
}
