#include "analysis/selection/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/selection/significance.h"
#include "analysis/selection/testing.h"
#include "base/spool.h"

struct selectvar {
    struct variant_run variants;
    struct variant_test *tests; /* of the current chunk's targets */
    struct significance *significance;
    struct spool rows;
    struct bytes text;
    bool tested;
};

/* A row that waits for its p and q. Its first cells follow it, each ended by a NUL. */
struct waiting_row {
    struct variant_test test;
    uint32_t status, text_size;
};
enum { STATUS_SINGLETON = AGE_STATUSES };

static int test_chunk(void *context)
{
    struct selectvar *run = context;
    const struct dating *dating = &run->variants.dating;
    free(run->tests);
    run->tests = test_variants(dating);
    for (const struct variant_test *test = run->tests; test < run->tests + dating->count; test++) {
        significance_add(run->significance, test->frequency_class,
                         run->variants.contigs << 32 | test->block, test->surprise);
        run->tested |= !isnan(test->surprise);
    }
    return spool_status(&run->rows);
}

static void keep_row(void *context, const struct age_row *row, uint32_t target)
{
    struct selectvar *run = context;
    struct waiting_row waiting = {{NAN, NAN, NAN, NAN, 0, 0}, row->status, 0};
    if (target != NO_INDEX) waiting.test = run->tests[target];
    if (row->status == AGE_OK && isnan(waiting.test.surprise))
        waiting.status = row->count == 1 ? STATUS_SINGLETON : AGE_NO_PAIRS;
    struct age_cells cells;
    struct bytes *text = &run->text;
    age_row_cells(row, 1, &cells);
    text->size = 0;
    for (int c = 0; c < COLUMN_AGES; c++) {
        const char *cell = cells.text[c] ? cells.text[c] : "NA";
        bytes_append(text, cell, strlen(cell) + 1);
    }
    waiting.text_size = (uint32_t)text->size;
    spool_write(&run->rows, &waiting, sizeof waiting);
    spool_write(&run->rows, text->data, text->size);
}

/* The interval holds 0 unless the test rejects it. */
static void print_row(const struct selectvar *run, const struct waiting_row *row,
                      struct output *out)
{
    const struct variant_test *test = &row->test;
    struct verdict verdict =
        significance_verdict(run->significance, test->frequency_class, test->surprise);
    double lower = verdict.p >= INTERVAL_TAIL ? 0 : test->lower;
    const char *cell = (const char *)run->text.data;
    for (int c = 0; c < COLUMN_AGES; c++, cell += strlen(cell) + 1) output_text(out, cell);
    const double figures[] = {fmax(test->s, lower), lower, test->upper, verdict.p, verdict.q};
    for (size_t i = 0; i < COUNT_OF(figures); i++) output_real(out, figures[i]);
    output_text(out, row->status == STATUS_SINGLETON ? "singleton" : AGE_STATUS_NAMES[row->status]);
    output_end_row(out);
}

static int print_rows(struct selectvar *run, struct output *out)
{
    significance_settle(run->significance);
    if (spool_rewind(&run->rows) < 0) return -1;
    struct waiting_row row;
    while (output_status(out) == 0 && spool_read(&run->rows, &row, sizeof row) &&
           spool_read(&run->rows, run->text.data, row.text_size))
        print_row(run, &row, out);
    return spool_status(&run->rows);
}

static int write_table(struct selectvar *run, const char *path, enum control control)
{
    struct variant_run *variants = &run->variants;
    const struct header *header = variants->merge.header;
    if (!is_fair_sample(header->pair_choice))
        return fail("the pairs of %s are no fair sample: use all, near or random pairs",
                    variants->merge.name);
    bool calibrated = tests_are_calibrated(header, variants->source.method);
    run->significance = significance_new(FREQUENCY_CLASSES, control, calibrated);
    struct output *out = output_open(path, OUTPUT_TEXT);
    if (!out) return -1;
    output_printf(out, "chrom\tpos\tid\tancestral\tderived\tcount\thaplotypes\ts\tlower\tupper\tp\t"
                       "q\tstatus\n");
    const struct variant_lister lister = {run, test_chunk, keep_row, NULL,
                                          .tallies_unwanted = true};
    int result = spool_open(&run->rows);
    if (result == 0) result = variant_run_list(variants, &lister);
    if (result == 0) result = print_rows(run, out);
    if (result == 0 && !run->tested) report_warning("no variant has a pair of carriers to test");
    if (result == 0 && run->tested && !calibrated) note_uncalibrated();
    return output_close(out, result);
}

int select_variants(const struct variant_options *options, int control, const struct cli_args *args)
{
    struct selectvar run = {0};
    int result = variant_run_open(&run.variants, options, args);
    if (result == 0)
        result = options->partial ? variant_run_summarise(&run.variants, args->command)
                                  : write_table(&run, options->output, (enum control)control);
    FREE_ALL(run.tests, run.text.data);
    spool_close(&run.rows);
    significance_free(run.significance);
    variant_run_close(&run.variants);
    return result;
}
