/* The tallies, the paper's rule and the prior against plain references. */
#include <stdlib.h>
#include <string.h>

#include "analysis/ages/dating.h"
#include "base/bits.h"
#include "support/synthetic.h"
#include "support/unit.h"

struct value {
    double time;
    enum side side;
};

static int by_time(const void *a, const void *b)
{
    double x = ((const struct value *)a)->time, y = ((const struct value *)b)->time;
    return (x > y) - (x < y);
}

/* The rule as the paper's code has it: sort, and try every midpoint. */
static void exact_bounds(struct value *values, size_t count, struct bound bounds[SIDES])
{
    qsort(values, count, sizeof *values, by_time);
    double total[SIDES] = {0}, low[SIDES] = {0}, least = INFINITY, threshold = NAN;
    for (size_t i = 0; i < count; i++) total[values[i].side]++;
    for (size_t i = 0; total[0] > 0 && total[1] > 0 && i + 1 < count; i++) {
        low[values[i].side]++;
        double a = total[0] - low[0], b = total[1] - low[1];
        double impurity = low[0] * low[1] / (low[0] + low[1]) + a * b / (a + b);
        if (values[i].time == values[i + 1].time || impurity >= least) continue;
        least = impurity;
        threshold = (values[i].time + values[i + 1].time) / 2;
    }
    bounds[CONCORDANT] = bounds[DISCORDANT] = (struct bound){.time = NAN};
    for (size_t i = 0; i < count; i++) {
        bool concordant = values[i].side == CONCORDANT;
        struct bound *bound = &bounds[values[i].side];
        if (concordant ? values[i].time > threshold : values[i].time < threshold) {
            bound->rejected++;
        } else {
            bound->kept++;
            bound->time = (concordant ? fmax : fmin)(bound->time, values[i].time);
        }
    }
}

static void assert_same_bounds(const struct bound *got, const struct bound *wanted)
{
    for (int side = 0; side < SIDES; side++) {
        assert_int_equal(got[side].kept, wanted[side].kept);
        assert_int_equal(got[side].rejected, wanted[side].rejected);
        if (wanted[side].kept) assert_true(fabs(got[side].time / wanted[side].time - 1) < 1e-9);
    }
}

static void add_code(struct tally *tally, uint16_t code)
{
    tally_add(tally, &code, 1);
}

static uint16_t random_code(struct random *random, double centre)
{
    return mean_encode(centre * exp(random_normal(random))) / MEAN_GRAIN * MEAN_GRAIN;
}

static void bounds_equal_an_exact_sort(void **state)
{
    (void)state;
    enum { MOST = 5000 };
    static struct value values[MOST];
    static struct spread spreads[SIDES];
    struct random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        size_t count = (size_t)exp(random_uniform(&random) * log(MOST));
        double share = random_uniform(&random), gap = exp(3 * random_uniform(&random));
        uint16_t lists[SIDES][100];
        struct tally tallies[SIDES] = {{.list = lists[0], .capacity = 100},
                                       {.list = lists[1], .capacity = 100}};
        for (size_t i = 0; i < count; i++) {
            enum side side = random_uniform(&random) < share;
            uint16_t code = random_code(&random, side == DISCORDANT ? 1000 * gap : 1000);
            values[i] = (struct value){mean_decode(code), side};
            add_code(&tallies[side], code);
            if (i % 50 == 0) add_code(&tallies[side], MEAN_NONE);
        }
        struct bound got[SIDES], wanted[SIDES];
        for (int side = 0; side < SIDES; side++) tally_spread(&tallies[side], &spreads[side]);
        rule_bounds(&spreads[CONCORDANT], &spreads[DISCORDANT], got);
        exact_bounds(values, count, wanted);
        assert_same_bounds(got, wanted);
        for (int side = 0; side < SIDES; side++) tally_clear(&tallies[side]);
    }
}

static void codes_added_in_lots_of_any_size_are_all_counted(void **state)
{
    (void)state;
    static struct spread spread;
    struct random random = {3};
    for (int trial = 0; trial < 100; trial++) {
        uint32_t wanted[TALLY_BINS] = {0};
        uint16_t list[600];
        struct tally tally = {.list = list, .capacity = (uint16_t)(trial % 7 * 100)};
        for (int lot = 0; lot <= trial % 20; lot++) {
            uint16_t codes[MOST_GATHERED * BATCH_PAIRS];
            size_t count = (size_t)exp(random_uniform(&random) * log(MOST_GATHERED * BATCH_PAIRS));
            for (size_t i = 0; i < count; i++) {
                codes[i] =
                    random_below(&random, 400) ? random_code(&random, 100 << lot) : MEAN_NONE;
                wanted[codes[i] / MEAN_GRAIN] += codes[i] != MEAN_NONE;
            }
            tally_add(&tally, codes, count);
        }
        tally_spread(&tally, &spread);
        for (uint32_t i = 0; i < spread.size; i++)
            wanted[spread.bins[i]] -= (uint32_t)(spread.up_to[i] - spread_below(&spread, i));
        for (int bin = 0; bin < TALLY_BINS; bin++) assert_int_equal(wanted[bin], 0);
        tally_clear(&tally);
    }
}

static void large_counts_survive_encoding_and_damage_is_seen(void **state)
{
    (void)state;
    static struct spread spread;
    struct tally tally = {0}, sum = {0};
    for (int i = 0; i < 200000; i++) add_code(&tally, 30000);
    for (int i = 0; i < 1000; i++) add_code(&tally, i % 2 ? 1 : MEAN_CODES - 1);
    struct bytes bytes = {0};
    tally_spread(&tally, &spread);
    spread_encode(&spread, &bytes);
    for (size_t copy = 0, at = 0; copy < 3; copy++, at = 0)
        assert_true(tally_add_encoded(&sum, &bytes, &at));
    tally_spread(&sum, &spread);
    assert_int_equal(spread.size, 3);
    assert_int_equal(spread.up_to[0], 1500);
    assert_int_equal(spread.up_to[1], 601500);
    assert_int_equal(spread.bins[2], TALLY_BINS - 1);
    for (size_t at = 0; bytes.size--; at = 0) assert_false(tally_add_encoded(&sum, &bytes, &at));
    free(bytes.data);
    tally_clear(&tally);
    tally_clear(&sum);
}

/* -1 for a missing call. */
static int derived_at(const struct dating *dating, const struct target *target, uint32_t haplotype)
{
    const struct chunk *chunk = dating->sample.chunk;
    if (bit_at(chunk_bits(chunk, chunk->missing, haplotype), target->site)) return -1;
    return bit_at(chunk_bits(chunk, chunk->carriers, haplotype), target->site) != target->flipped;
}

enum { BATCHES = 12 };

static void check_target(const struct dating *dating, size_t t, const struct lot *lot,
                         enum stratum stratum)
{
    static struct spread spread;
    const struct target *target = &dating->targets[t];
    struct tally wanted[SIDES] = {0};
    for (const struct batch *batch = lot->batches; batch < lot->batches + BATCHES; batch++)
        for (uint32_t i = 0; i < batch->count; i++) {
            struct pair pair = batch->pairs[i];
            int a = derived_at(dating, target, pair.a), b = derived_at(dating, target, pair.b);
            bool mate = derived_at(dating, target, pair.a ^ 1) == 1 ||
                        derived_at(dating, target, pair.b ^ 1) == 1;
            bool sides[SIDES] = {target->count == 1 ? mate : a && b, a != b};
            for (enum side side = 0; a >= 0 && b >= 0 && side < SIDES; side++)
                if (sides[side] && stratum == (pair_rank(pair, batch->role, side) <
                                               least_rank(PAIRS_NEAR, target, side)))
                    tally_add_one(&wanted[side], batch->mean[target->site * batch->count + i]);
        }
    for (int side = 0; side < SIDES; side++) {
        struct bytes got = {0}, expected = {0};
        tally_spread(&dating->sorter.tallies[stratum][t][side], &spread);
        spread_encode(&spread, &got);
        tally_spread(&wanted[side], &spread);
        spread_encode(&spread, &expected);
        assert_int_equal(got.size, expected.size);
        assert_memory_equal(got.data, expected.data, got.size);
        tally_clear(&wanted[side]);
        FREE_ALL(got.data, expected.data);
    }
}

static void fill_lot(struct lot *lot, uint32_t rows, struct random *random)
{
    struct header few = synthetic_header(RARE_CARRIERS / 2 + 15);
    *lot = (struct lot){.count = BATCHES};
    for (uint32_t b = 0; b < BATCHES; b++) {
        struct batch *batch = &lot->batches[b];
        synthetic_pairs(batch, &few, b % 4 ? BATCH_PAIRS : 5 * b + 1, random);
        batch->role = b % 3 ? ROLE_PLAIN : ROLE_NEAR;
        batch_reserve(batch, rows);
        for (size_t i = 0; i < batch->capacity; i++) batch->mean[i] = random_code(random, 5000);
    }
    lot_rank(lot);
    header_free(&few);
}

static void expect_sorting(uint32_t samples)
{
    struct random random = {2};
    struct header header = synthetic_header(samples);
    struct chunk chunk = synthetic_chunk(&header, 600, 0.05, &random);
    chunk_row_per_point(&chunk);
    chunk.pair_count = 500;
    struct lot lot;
    fill_lot(&lot, chunk.row_count, &random);
    struct dating dating = {.sample.header = &header, .threads = 1};
    struct sorter *sorter = &dating.sorter;
    for (enum isa isa = ISA_BASE; isa <= isa_widest(); isa++) {
        dating_choose(&dating, &chunk, NULL);
        assert_true(dating.count > STRIP_BITS);
        for (size_t t = 0; t < dating.count; t += 3) target_flip(&dating.targets[t]);
        sorter_init(sorter, &chunk, PAIRS_NEAR, &dating.sample.columns, dating.targets,
                    dating.count, TALLY_BOTH);
        assert_int_equal(sorter->any_rare, samples > 1000);
        if (sorter->any_rare) sorter_add_rare(sorter, &lot);
        for (size_t part = 0; part < sorter->strips * STRATA; part++)
            ISA_SELECT(sorter_add, isa)(sorter, &lot, part / STRATA, part % STRATA);
        for (size_t t = 0; t < dating.count * STRATA; t++)
            check_target(&dating, t / STRATA, &lot, t % STRATA);
    }
    dating_free(&dating);
    for (int b = 0; b < BATCHES; b++) batch_free(&lot.batches[b]);
    chunk_free(&chunk);
    header_free(&header);
}

static void every_instruction_set_sorts_each_pair_to_its_side(void **state)
{
    (void)state;
    expect_sorting(35);
    expect_sorting(1010);
}

/* The squared difference in another site's frequency between a target's carriers and the rest. */
static double divergence(const struct dating *dating, const struct target *target, uint32_t site)
{
    double called[2] = {0}, carriers[2] = {0};
    for (uint32_t h = 0; h < header_haplotypes(dating->sample.header); h++) {
        int own = derived_at(dating, target, h);
        int theirs = derived_at(dating, &(struct target){.site = site}, h);
        if (own < 0 || theirs < 0) continue;
        called[own]++;
        carriers[own] += theirs;
    }
    if (called[0] == 0 || called[1] == 0) return 0;
    return pow(carriers[0] / called[0] - carriers[1] / called[1], 2);
}

static void every_instruction_set_walks_over_the_same_neighbours(void **state)
{
    (void)state;
    enum { DIVERGENCE_OF_WHOLE_WALK = 4 * STOP_FEATURES + 11 };
    struct random random = {4};
    struct header header = synthetic_header(50);
    struct chunk chunk = synthetic_chunk(&header, 600, 0.05, &random);
    struct dating dating = {.sample.header = &header, .threads = 1};
    dating_choose(&dating, &chunk, NULL);
    const struct columns *columns = &dating.sample.columns;
    assert_true(columns->shared_count > 2 * WALK_SITES);
    for (uint32_t site = 0; site < chunk.site_count; site += 23) {
        struct target target = dating.targets[site];
        struct spot spot = {columns->places[site], site, site + 1};
        if (site % 2) target_flip(&target);
        uint32_t before = columns->shared_before[site], ahead = 0;
        double sum = 0.25;
        for (uint32_t i = before - MIN(before, WALK_SITES); i < columns->shared_count; i++)
            if (columns->shared[i] != site && (i < before || ahead++ < WALK_SITES))
                sum += divergence(&dating, &target, columns->shared[i]);
        float plain[SURROUNDINGS], wide[SURROUNDINGS];
        surroundings_base(&dating.sample.shared, &target, spot, plain);
        assert_true(fabs(plain[DIVERGENCE_OF_WHOLE_WALK] - log(sum)) < 1e-4);
        for (enum isa isa = ISA_BASE; isa <= isa_widest(); isa++) {
            ISA_SELECT(surroundings, isa)(&dating.sample.shared, &target, spot, wide);
            assert_memory_equal(plain, wide, sizeof plain);
        }
    }
    dating_free(&dating);
    chunk_free(&chunk);
    header_free(&header);
}

/* At a constant size, branches with b descendants have length 2/b, and Kimura and Ohta's mean age
 * is -2p log(p) / (1 - p). */
static void prior_matches_theory(void **state)
{
    (void)state;
    struct header header = synthetic_header(500);
    struct prior prior = {0};
    prior_update(&prior, &header, 1000);
    for (uint32_t b = 10; b < 1000; b += 110) {
        double p = b / 1000.0;
        const struct prior_age *age = prior_at(&prior, b, 1000);
        assert_true(fabs(age->log_branch - log(2.0 / b)) < 0.01);
        assert_true(fabs(age->log_mean - log(-2 * p * log(p) / (1 - p))) < 0.06);
    }
    prior_free(&prior);
    header_free(&header);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_equal_an_exact_sort),
        cmocka_unit_test(codes_added_in_lots_of_any_size_are_all_counted),
        cmocka_unit_test(large_counts_survive_encoding_and_damage_is_seen),
        cmocka_unit_test(every_instruction_set_sorts_each_pair_to_its_side),
        cmocka_unit_test(every_instruction_set_walks_over_the_same_neighbours),
        cmocka_unit_test(prior_matches_theory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
