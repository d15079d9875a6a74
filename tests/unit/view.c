#include <string.h>

#include "analysis/view/views.h"
#include "base/npy.h"
#include "base/overwrite.h"
#include "stats/gamma.h"
#include "support/tiles.h"

#include "support/unit.h"

static struct tiles tiles;

static struct view open_view(void)
{
    forget_declared_files();
    struct view view = {
        .out = output_open(tiles.result, OUTPUT_TEXT), .time_unit = 1, .threads = 2};
    assert_int_equal(merge_open(&view.merge, (const char *const *)&tiles.path, 1, ANY_SHARDS), 0);
    assert_int_equal(
        selection_init(&view.selection, &(struct selection_options){0}, view.merge.header), 0);
    return view;
}

static void close_view(struct view *view, int result)
{
    assert_int_equal(output_close(view->out, result), 0);
    selection_free(&view->selection);
    merge_close(&view->merge);
}

static struct table open_result(void)
{
    struct table table;
    assert_int_equal(table_open(&table, tiles.result), 0);
    assert_int_equal(table_next(&table), 1);
    return table;
}

static bool near(double got, double wanted, double tolerance)
{
    return isnan(wanted) ? isnan(got) : fabs(got - wanted) <= tolerance * wanted;
}

static void listing_shows_every_listed_cell(void **state)
{
    (void)state;
    struct view view = open_view();
    close_view(&view, view_listing(&view, true));
    struct table table = open_result();
    for (const struct tile_cell *cell = tiles.cells; cell < tiles.cells + tiles.count; cell++) {
        uint8_t code = shape_encode(cell->shape);
        assert_int_equal(table_next(&table), 1);
        assert_true(number_at(&table, 1) == (double)cell->position + 1);
        assert_true(near(number_at(&table, 4), cell->mean, 1e-4));
        assert_true(near(number_at(&table, 5), cell->mean * gamma_bounds()->lower[code], 3e-4));
        assert_true(near(number_at(&table, 6), cell->mean * gamma_bounds()->upper[code], 3e-4));
        assert_true(near(number_at(&table, 7) / number_at(&table, 8), cell->mean, 2e-4));
        assert_true(fabs(number_at(&table, 9) - cell->breakpoint) < 0.006);
    }
    assert_int_equal(table_next(&table), 0);
    table_close(&table);
}

static size_t pair_number(struct pair pair)
{
    return pair.a * (4 * TILE_SAMPLES - pair.a - 3) / 2 + pair.b - 1;
}

static void array_joins_the_chunks_of_each_pair(void **state)
{
    (void)state;
    struct view view = open_view();
    close_view(&view, view_array(&view, VALUE_TMRCA, NULL, NULL));
    struct npy array;
    size_t filled[TILE_PAIRS] = {0};
    assert_int_equal(npy_open(&array, tiles.result), 0);
    assert_true(array.rows == TILE_PAIRS && array.rows * array.columns == tiles.count);
    for (const struct tile_cell *cell = tiles.cells; cell < tiles.cells + tiles.count; cell++) {
        size_t row = pair_number(cell->pair);
        assert_true(near(npy_value(&array, row, filled[row]++), cell->mean, 1e-6));
    }
    npy_close(&array);
}

static void breakpoint_rate_leaves_out_near_pairs(void **state)
{
    (void)state;
    enum { WINDOW = 100000, PLAIN_PAIRS = 100 };
    struct view view = open_view();
    close_view(&view, view_breakpoint_rate(&view, WINDOW));
    struct table table = open_result();
    int rows = 0;
    for (; table_next(&table) > 0; rows++) {
        double sum = 0, bp = 0;
        struct tile_cell before[TILE_PAIRS] = {0};
        for (const struct tile_cell *cell = tiles.cells; cell < tiles.cells + tiles.count; cell++) {
            struct tile_cell *last = &before[pair_number(cell->pair)];
            if (cell->role == ROLE_PLAIN && cell->contig == table.fields[0][3] - '0' &&
                last->contig == cell->contig &&
                cell->position / WINDOW == (int64_t)number_at(&table, 1) / WINDOW) {
                sum += cell->breakpoint;
                bp += (double)(cell->position - last->position);
            }
            *last = *cell;
        }
        assert_true(near(number_at(&table, 3), sum / PLAIN_PAIRS, 2e-3));
        assert_true(near(number_at(&table, 4), sum / bp, 2e-3));
        double uncorrected = 1e8 * sum / bp / (2.0 / 3 * 4e4); /* a few per cent of pairs change */
        assert_true(near(number_at(&table, 5), 1.06 * uncorrected, 0.05));
    }
    assert_true(rows >= 6);
    table_close(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(listing_shows_every_listed_cell),
                                       cmocka_unit_test(array_joins_the_chunks_of_each_pair),
                                       cmocka_unit_test(breakpoint_rate_leaves_out_near_pairs)};
    tiles = tiles_make(1);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    tiles_free(&tiles);
    return failed;
}
