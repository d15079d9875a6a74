/* From the network's results, which are for the parts of bins, to the rows of a batch. */

/* A work-item's lines of the table that `predict` fills, whose bins start at `first`. */
struct results {
    global const int *table;
    global const int *part_slots;
    ints lines;
    int slots, first, pitch;
};

INLINE ints result_at(struct results results, int part, global int *not_a_number)
{
    int slot = results.part_slots[part], bin = slot / results.slots - results.first;
    ints result = gather(results.table + slot % results.slots * results.pitch + bin, results.lines);
    if (any_lane(result == 0)) *not_a_number = 1;
    return result;
}

/* The filter's posterior, or else the prior. */
INLINE struct codes fallback(const struct pairs *pairs, global const struct window *window,
                             global const int *posteriors, int pair, int step)
{
    if (pairs->image.steps) return filter_codes(pairs, window, posteriors, pair, step);
    return (struct codes){pairs->image.prior_code, SHAPE_OFFSET * SHAPE_PER_OCTAVE};
}

/* The network's corrections to the fallback are interpolated. They fade by the chance that the
 * pair's TMRCA has changed on the way to both parts. */
INLINE struct codes between_parts(const struct pairs *pairs, global const struct window *window,
                                  global const int *posteriors, int pair, struct row row,
                                  struct results results, global int *not_a_number)
{
    struct codes change = {0, 0};
    lanes cut_off = 1;
    FOR_UNROLLED (int side = 0; side < 2; side++) {
        if (!pairs->image.bins) continue;
        int step =
            ARRAY(pairs, int, bin_steps)[results.part_slots[row.parts[side]] / results.slots];
        struct codes estimate = unpack_codes(result_at(results, row.parts[side], not_a_number));
        struct codes base = fallback(pairs, window, posteriors, pair, step);
        lanes time = exp2((estimate.mean - pairs->image.prior_code) / MEAN_PER_OCTAVE);
        float share = side ? row.rightward : 1 - row.rightward;
        cut_off *= 1 - 1 / (1 + row.reaches[side] * time);
        change.mean += share * (estimate.mean - base.mean);
        change.shape += share * (estimate.shape - base.shape);
    }
    struct codes here = fallback(pairs, window, posteriors, pair, row.step);
    return round_codes(here.mean + (1 - cut_off) * change.mean,
                       here.shape + (1 - cut_off) * change.shape);
}

/* A gap's breakpoints fall evenly along its genetic length. */
INLINE lanes breakpoint_before(struct row row, struct results results, global int *not_a_number)
{
    float place = row.parts[0] - row.last_part + row.rightward;
    lanes none = 1;
    for (int gap = 0; gap < place; gap++) {
        float covered = min(place, gap + 1.0f) - max(row.last_rightward, (float)gap);
        ints chance = result_at(results, row.last_part + gap + 1, not_a_number) & SURE;
        lanes unbroken = to_lanes(SURE - chance) / SURE;
        if (covered > 0) none *= covered < 1 ? exp(covered * log(unbroken)) : unbroken;
    }
    return 1 - none;
}

#define STORE_NARROW(type, values, to, count)                                                      \
    do {                                                                                           \
        int some[VEC];                                                                             \
        if ((count) >= VEC) {                                                                      \
            store(VECTOR(JOIN(convert_, type))(to_ints(values)), to);                              \
            break;                                                                                 \
        }                                                                                          \
        store(to_ints(values), some);                                                              \
        for (int i = 0; i < (count); i++) (to)[i] = (type)some[i];                                 \
    } while (0)

/* The window's `count` pairs go to the columns from `column` of planes that are `width` wide. */
KERNEL fill_rows(global const int *images, global const struct window *window, int count,
                 global const int *posteriors, global const int *table, int first_bin, int slots,
                 int pitch, global ushort *means, global uchar *shapes, global uchar *breakpoints,
                 int column, int width, global int *not_a_number)
{
    int pair = PAIR_IN(GROUP(0));
    if (pair >= count) return;
    struct pairs pairs = pairs_from(images, window, pair);
    ints lines = min(pair + to_ints(load(lane_numbers)), count - 1) * slots * pitch;
    struct results results = {table, ARRAY(&pairs, int, part_slots), lines, slots, first_bin,
                              pitch};
    FOR_BINS (r, pairs.image.row_count, 1) {
        struct row row = ARRAY(&pairs, struct row, rows)[r];
        struct codes codes;
        lanes chance;
        if (ROW_IS_IN_PART(row)) {
            ints result = result_at(results, row.parts[0], not_a_number);
            codes = unpack_codes(result);
            chance = to_lanes(result & SURE) / SURE;
        } else {
            codes = between_parts(&pairs, window, posteriors, pair, row, results, not_a_number);
        }
        if (!ROW_IS_IN_PART(row) || row.last_part + 1 != row.parts[0] || row.last_rightward > 0)
            chance = breakpoint_before(row, results, not_a_number);
        long cell = (long)r * width + column + pair;
        STORE_NARROW(ushort, codes.mean, means + cell, count - pair);
        STORE_NARROW(uchar, codes.shape, shapes + cell, count - pair);
        STORE_NARROW(uchar, round_within(255 * chance, 0, 255), breakpoints + cell, count - pair);
    }
}
