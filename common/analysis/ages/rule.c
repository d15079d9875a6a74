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

/* Leaves *best alone if all the TMRCAs are equal. Of equally good splits, the lowest wins. */
static void purest_split(const struct spread *a, const struct spread *b, struct split *best)
{
    double least = INFINITY;
    int64_t a_low = 0, b_low = 0, a_total = (int64_t)a->total, b_total = (int64_t)b->total;
    for (uint32_t i = 0, j = 0;;) {
        unsigned a_bin = bin_at(a, i), b_bin = bin_at(b, j);
        uint32_t take_a = a_bin <= b_bin, take_b = b_bin <= a_bin;
        a_low += a->counts[i] & -take_a;
        b_low += b->counts[j] & -take_b;
        i += take_a;
        j += take_b;
        if (i == a->size && j == b->size) return;
        double a_high = (double)(a_total - a_low), b_high = (double)(b_total - b_low);
        double impurity = (double)a_low * (double)b_low / (double)(a_low + b_low) +
                          a_high * b_high / (a_high + b_high);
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
