#include <string.h>

#include "analysis/scan/lanes.h"
#include "analysis/scan/scan.h"
#include "base/overwrite.h"
#include "stats/gamma.h"
#include "support/tiles.h"

#include "support/unit.h"

static struct tiles tiles;

static void every_instruction_set_decodes_every_code_alike(void **state)
{
    (void)state;
    enum { LIMITS = 9 };
    uint16_t codes[BATCH_PAIRS], limits[LIMITS];
    const struct batch batch = {.count = BATCH_PAIRS, .mean = codes};
    const struct runs runs = {&(struct step){0, MOST_STEP_WEIGHT},
                              &(struct run){0, 0, 1, MOST_STEP_WEIGHT}, 1};
    static struct lane_groups each = {.count = BATCH_PAIRS, .all = BATCH_PAIRS};
    static struct lane_groups all_but_second = {{{.bits = ~(uint64_t)2}}, 1, 1};
    for (uint32_t i = 0; i < BATCH_PAIRS; i++) {
        each.at[i] = (struct lane_group){.bits = (uint64_t)1 << i, .number = i};
        each.at[i].wide[lane_of(i)] = UINT64_MAX;
    }
    for (int first = 0; first < MEAN_CODES; first += BATCH_PAIRS) {
        counter base[BATCH_PAIRS] = {0};
        for (int i = 0; i < BATCH_PAIRS; i++) codes[i] = (uint16_t)(first + i);
        scan_lanes_base.times(&batch, runs, &each, base, 1);
        for (int i = !first; i < BATCH_PAIRS; i++) {
            double exact = mean_decode(codes[i]) * TIME_UNITS * MOST_STEP_WEIGHT;
            assert_true(fabs((double)base[i] - exact) <= 0.5 + 1.1e-5 * exact);
        }
        if (!first) assert_true(base[0] == (counter)NONE_TIME * MOST_STEP_WEIGHT);
        for (enum isa isa = ISA_BASE; isa <= isa_widest(); isa++) {
            counter sums[BATCH_PAIRS] = {0};
            uint64_t counts[LIMITS] = {0};
            ISA_SELECT(scan_lanes, isa)->times(&batch, runs, &each, sums, 1);
            assert_memory_equal(sums, base, sizeof base);
            for (size_t k = 0; k < LIMITS; k++) limits[k] = codes[7 * k];
            ISA_SELECT(scan_lanes, isa)
                ->count(&batch, runs, &all_but_second, limits, counts, LIMITS);
            for (int k = 0; k < LIMITS; k++)
                assert_int_equal(counts[k], MAX(7 * k, 1) * MOST_STEP_WEIGHT);
        }
    }
}

static void expect_row(const struct table *table, const struct scan_rules *rules)
{
    double cells = 0, time = 0, recent[2] = {0};
    int64_t start = (int64_t)number_at(table, 1) - 1, end = (int64_t)number_at(table, 2);
    for (const struct tile_cell *cell = tiles.cells; cell < tiles.cells + tiles.count; cell++) {
        if (cell->position < start || cell->position >= end || cell->role == ROLE_NEAR ||
            cell->contig != table->fields[0][3] - '0' || isnan(cell->mean))
            continue;
        cells++;
        time += cell->mean;
        for (int k = 0; k < 2; k++)
            recent[k] +=
                rules->probabilities
                    ? gamma_cdf(cell->shape, cell->shape * rules->thresholds[k] / cell->mean)
                    : cell->mean < rules->thresholds[k];
    }
    assert_int_equal(end - start, rules->window);
    assert_true(fabs(number_at(table, 3) - recent[0] / cells) < 1e-5);
    assert_true(fabs(number_at(table, 8) - recent[1] / cells) < 1e-5);
    assert_true(fabs(number_at(table, 4) / (time / cells) - 1) < 1e-4);
    assert_true(fabs(number_at(table, 6) * number_at(table, 7) / cells - 1) < 1e-4);
}

/* Scan, check one row in `every` against the cells, and return the number of rows. */
static size_t check_scan(int64_t window, int64_t step, bool probabilities, size_t every)
{
    const struct scan_options options = {
        .rules = {window, step, probabilities, .threshold_count = 2, .thresholds = {512, 30000}},
        .style = {.time_unit = 1},
        .output = tiles.result};
    const struct cli_args args = {3, 1, (const char *const *)&tiles.path, "test"};
    forget_declared_files();
    assert_int_equal(scan_run(&options, &args), 0);
    struct table table;
    size_t rows = 0;
    assert_true(table_open(&table, tiles.result) == 0 && table_next(&table) == 1);
    while (table_next(&table) > 0)
        if (rows++ % every == 0) expect_row(&table, &options.rules);
    table_close(&table);
    return rows;
}

static void windows_are_means_over_their_cells(void **state)
{
    (void)state;
    assert_int_equal(check_scan(10000000, 10000000, false, 1), 2);
    assert_true(check_scan(50000, 50000, false, 1) > 10);
}

static void sliding_windows_straddle_chunks(void **state)
{
    (void)state;
    assert_true(check_scan(90000, 30000, false, 1) > 17);
}

static void positions_that_share_a_row_each_get_its_figures(void **state)
{
    (void)state;
    assert_int_equal(check_scan(1, 1, false, 23), tiles.count / TILE_PAIRS);
}

static void probabilities_follow_the_gamma_posterior(void **state)
{
    (void)state;
    assert_true(check_scan(50000, 50000, true, 3) > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_decodes_every_code_alike),
        cmocka_unit_test(windows_are_means_over_their_cells),
        cmocka_unit_test(sliding_windows_straddle_chunks),
        cmocka_unit_test(positions_that_share_a_row_each_get_its_figures),
        cmocka_unit_test(probabilities_follow_the_gamma_posterior)};
    tiles = tiles_make(2);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    tiles_free(&tiles);
    return failed;
}
