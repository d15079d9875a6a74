/* Numbers as text, tables, ordered threads, and the baseline's vector arithmetic. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "base/order.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/table.h"
#include "base/text.h"
#include "simd/lanes.h"
#include "support/unit.h"

static void reals_are_read_as_strtod_reads_them(void **state)
{
    (void)state;
    struct random random = {1};
    double value;
    for (int i = 0; i < 20000; i++) {
        char text[64];
        snprintf(text, sizeof text, "%.*f", i % 17, random_normal(&random) * pow(10, i % 7));
        assert_true(parse_real(text, &value) && value == strtod(text, NULL));
    }
    static const char *const refused[] = {"",    "-",   ".",    "1.2.3", "1,5",
                                          "nan", "inf", "0x10", "1e999"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_false(parse_real(refused[i], &value));
    assert_true(parse_quantity("2.5Mb", &value) && value == 2.5e6);
    int64_t whole;
    assert_true(parse_integer("1.2e3", &whole) && whole == 1200);
    assert_false(parse_integer("1.5", &whole) || parse_integer("99999999999999999999", &whole));
}

static void expect_text(double value, const char *wanted)
{
    char text[NUMBER_WIDTH + 1];
    *format_real(text, value) = 0;
    assert_string_equal(text, wanted);
}

static void reals_are_written_to_five_digits(void **state)
{
    (void)state;
    expect_text(0, "0");
    expect_text(-0.25, "-0.25");
    expect_text(1234.5678, "1234.6");
    expect_text(9.999999, "10");
    expect_text(1234567.8, "1234568");
    expect_text(0.00123456, "0.0012346");
    expect_text(1.25e-8, "1.25e-08");
    expect_text(NAN, "NA");
}

enum { THREADS = 4, ITEMS = 300 };
struct counting {
    int taken, handed_in, failing, held[THREADS];
};

static int take(void *context, int worker)
{
    struct counting *counting = context;
    return (counting->held[worker] = counting->taken++) < ITEMS;
}

static int work(void *context, int worker)
{
    struct counting *counting = context;
    usleep((useconds_t)(counting->held[worker] * 37 % 50));
    return counting->held[worker] == counting->failing ? -1 : 0;
}

static int hand_in(void *context, int worker)
{
    struct counting *counting = context;
    return counting->held[worker] == counting->handed_in++ ? 0 : -1;
}

static void a_pipeline_keeps_its_order_and_stops_at_a_failure(void **state)
{
    (void)state;
    const struct pipeline steps = {take, work, hand_in};
    struct counting whole = {.failing = -1}, broken = {.failing = 100};
    assert_int_equal(parallel_pipeline(THREADS, &steps, &whole), 0);
    assert_int_equal(whole.handed_in, ITEMS);
    assert_int_equal(parallel_pipeline(THREADS, &steps, &broken), -1);
    assert_in_range(broken.handed_in, 100 - THREADS, 100);
}

static void expect_fused(float a, float b, float c)
{
    floats got = lanes_fma(splat(a), splat(b), splat(c));
    for (int i = 0; i < LANES; i++) assert_true(got[i] == fmaf(a, b, c));
}

static void multiply_add_rounds_once(void **state)
{
    (void)state;
    struct random random = {2};
    for (int i = 0; i < 20000; i++) {
        float a = (float)random_normal(&random), b = (float)random_normal(&random);
        expect_fused(a, b, (float)ldexp(random_normal(&random), i % 80 - 60));
    }
    /* The product lies halfway between two floats, and the addend is lost in a double. */
    for (int signs = 0; signs < 4; signs++)
        expect_fused(signs & 1 ? 4097 : -4097, 4097, signs & 2 ? 0x1p-40F : -0x1p-40F);
}

static void the_logarithm_has_seven_digits(void **state)
{
    (void)state;
    struct random random = {3};
    for (int i = 0; i < 20000; i++) {
        float x = (float)exp(5 * random_normal(&random));
        double exact = log((double)x);
        assert_true(fabs(lanes_log(splat(x))[0] - exact) < 2e-7 * (1 + fabs(exact)));
    }
}

static void a_table_stops_after_its_most_lines(void **state)
{
    struct table table;
    (void)state;
    assert_int_equal(table_open(&table, "examples/data/genetic.map"), 0);
    table.most_lines = 3;
    for (int row = 0; row < 3; row++) assert_int_equal(table_next(&table), 1);
    assert_int_equal(table_next(&table), -1);
    table_close(&table);
}

static void numbers_in_names_are_ordered_by_value(void **state)
{
    (void)state;
    const char *names[] = {"",  "000", "00", "01", "010",  "09",    "0",  "1",
                           "2", "2a",  "10", "X",  "a9.2", "a9.10", "a10"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            int order = compare_numbered(names[i], names[j]);
            assert_true((order < 0) == (i < j) && (order > 0) == (i > j));
        }
}

static void keys_are_sorted_as_by_qsort(void **state)
{
    (void)state;
    struct random random = {1};
    for (size_t count = 0; count < 300; count++) {
        uint64_t keys[300], expected[300], mask = random_bits(&random) >> count % 64 << count % 5;
        for (size_t i = 0; i < count; i++) keys[i] = expected[i] = random_bits(&random) & mask;
        sort_keys(keys, count);
        qsort(expected, count, sizeof *expected, compare_uint64);
        for (size_t i = 0; i < count; i++) assert_true(keys[i] == expected[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_read_as_strtod_reads_them),
        cmocka_unit_test(reals_are_written_to_five_digits),
        cmocka_unit_test(numbers_in_names_are_ordered_by_value),
        cmocka_unit_test(keys_are_sorted_as_by_qsort),
        cmocka_unit_test(a_table_stops_after_its_most_lines),
        cmocka_unit_test(a_pipeline_keeps_its_order_and_stops_at_a_failure),
        cmocka_unit_test(multiply_add_rounds_once),
        cmocka_unit_test(the_logarithm_has_seven_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
