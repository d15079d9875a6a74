/* LD scores of random panels, against the definition computed pair by pair. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/ldsc/correlate.h"
#include "analysis/ldsc/scores.h"
#include "base/number.h"
#include "base/overwrite.h"
#include "base/random.h"

#include "support/unit.h"

enum { SNPS = 420, COLUMNS = 3, LARGEST_PANEL = 330 };

struct scenario {
    size_t people, chunk_size;
    double missing, printed, window;
};

static struct snp {
    int chromosome;
    int64_t position;
    int copies[LARGEST_PANEL]; /* -1 if missing */
    double standardised[LARGEST_PANEL], annotations[COLUMNS];
    bool printed;
    size_t chunk_start, chunk_end; /* the first and last SNP of its chunk */
} snps[SNPS];

static void draw_genotypes(size_t j, const struct scenario *scenario, struct random *random)
{
    double frequency = random_uniform(random);
    bool has_missing = j % 200 < 50;
    for (size_t i = 0; i < scenario->people; i++) {
        int *copies = &snps[j].copies[i];
        *copies = (random_uniform(random) < frequency) + (random_uniform(random) < frequency);
        if (j % 4 && random_below(random, 5)) *copies = abs(snps[j - 1].copies[i]);
        if (has_missing && random_uniform(random) < scenario->missing) *copies = -1;
    }
    snps[j].copies[0] = 0; /* so that it varies */
    snps[j].copies[1] = 1;
}

static void standardise(struct snp *snp, size_t people)
{
    double sum = 0, called = 0, squares = 0;
    for (size_t i = 0; i < people; i++) {
        sum += MAX(snp->copies[i], 0);
        called += snp->copies[i] >= 0;
    }
    for (size_t i = 0; i < people; i++) {
        snp->standardised[i] = snp->copies[i] < 0 ? 0 : snp->copies[i] - sum / called;
        squares += snp->standardised[i] * snp->standardised[i];
    }
    for (size_t i = 0; i < people; i++) snp->standardised[i] /= sqrt(squares);
}

static void draw_panel(const struct scenario *scenario, struct random *random)
{
    size_t second = 250 + random_below(random, 100);
    for (size_t j = 0; j < SNPS; j++) {
        struct snp *snp = &snps[j];
        size_t first = j < second ? 0 : second, last = (j < second ? second : SNPS) - 1;
        uint64_t gap = random_below(random, random_below(random, 60) ? 20 : 3000);
        snp->chromosome = 1 + (j >= second);
        snp->position = (j == first ? 1 : snps[j - 1].position) + (int64_t)gap;
        snp->chunk_start = j - (j - first) % scenario->chunk_size;
        snp->chunk_end = MIN(snp->chunk_start + scenario->chunk_size - 1, last);
        snp->printed = j == 7 || random_uniform(random) < scenario->printed;
        snp->annotations[0] = j % 10 > 0;
        snp->annotations[1] = j / 70 % 3 == 0;
        snp->annotations[2] = j % 10 ? random_normal(random) : 0;
        draw_genotypes(j, scenario, random);
        standardise(snp, scenario->people);
    }
}

static void write_panel(size_t people)
{
    static const int codes[] = {BED_MISSING, BED_BOTH_A2, BED_HETEROZYGOUS, BED_BOTH_A1};
    FILE *bed = fopen("p.bed", "w"), *bim = fopen("p.bim", "w"), *fam = fopen("p.fam", "w");
    FILE *annot = fopen("p.annot", "w"), *list = fopen("p.list", "w");
    fputs("\x6C\x1B\x01", bed);
    fputs("a b c\n", annot);
    for (size_t i = 0; i < people; i++) fprintf(fam, "F S%zu 0 0 0 -9\n", i);
    for (const struct snp *snp = snps; snp < snps + SNPS; snp++) {
        const double *values = snp->annotations;
        fprintf(bim, "%d %td 0 %lld A C\n", snp->chromosome, snp - snps, (long long)snp->position);
        fprintf(annot, "%g %g %.17g\n", values[0], values[1], values[2]);
        if (snp->printed) fprintf(list, "%td\n", snp - snps);
        for (size_t first = 0; first < people; first += 4) {
            int byte = 0;
            for (size_t i = first; i < MIN(first + 4, people); i++)
                byte |= codes[snp->copies[i] + 1] << 2 * (i - first);
            fputc(byte, bed);
        }
    }
    FILE *files[] = {bed, bim, fam, annot, list};
    for (size_t i = 0; i < COUNT_OF(files); i++) assert_int_equal(fclose(files[i]), 0);
}

static void expected_scores(size_t j, const struct scenario *scenario, double *scores)
{
    double degrees = (double)(scenario->people > 2 ? scenario->people - 2 : scenario->people);
    for (size_t k = 0; k < SNPS; k++) {
        const struct snp *left = &snps[MIN(j, k)], *right = &snps[MAX(j, k)];
        int64_t gap = snps[right->chunk_start].position - snps[left->chunk_end].position;
        if (left->chromosome != right->chromosome || (double)gap > scenario->window) continue;
        double r = 0;
        for (size_t i = 0; i < scenario->people; i++)
            r += left->standardised[i] * right->standardised[i];
        for (size_t c = 0; c < COLUMNS; c++)
            scores[c] += (r * r - (1 - r * r) / degrees) * snps[k].annotations[c];
    }
}

static void check_scores(const struct scenario *scenario, int threads, double expected[][COLUMNS])
{
    struct score_options options = {.panel.bfile = "p",
                                    .annotations = "p.annot",
                                    .print = "p.list",
                                    .unit = WINDOW_BP,
                                    .window = scenario->window,
                                    .chunk_size = scenario->chunk_size};
    struct chunk_reader reader;
    assert_int_equal(chunk_reader_open(&reader, &options), 0);
    forget_declared_files();
    struct output *out = output_open("p.scores", OUTPUT_TEXT);
    assert_int_equal(output_close(out, write_scores(out, &reader, threads)), 0);
    chunk_reader_close(&reader);

    struct table table;
    assert_int_equal(table_open(&table, "p.scores"), 0);
    assert_int_equal(table_next(&table), 1);
    for (size_t j = 0; j < SNPS; j++) {
        if (!snps[j].printed) continue;
        assert_int_equal(table_next(&table), 1);
        assert_int_equal(strtoul(table.fields[1], NULL, 10), j);
        for (size_t c = 0; c < COLUMNS; c++)
            assert_true(fabs(strtod(table.fields[3 + c], NULL) - expected[j][c]) < 0.00050001);
    }
    assert_int_equal(table_next(&table), 0);
    table_close(&table);
}

static void scores_follow_the_definition(void **state)
{
    (void)state;
    static const struct scenario scenarios[] = {
        {LARGEST_PANEL, 50, 0, 1, 700}, {64, 50, 0.1, 1, 1}, {33, 1, 0.3, 1, 200},
        {31, 7, 0.05, 0.02, 300},       {2, 50, 0, 1, 900},  {LARGEST_PANEL, 13, 0.6, 0.3, 100}};
    struct random random = {1};
    for (const struct scenario *s = scenarios; s < scenarios + COUNT_OF(scenarios); s++) {
        double expected[SNPS][COLUMNS] = {0};
        draw_panel(s, &random);
        write_panel(s->people);
        for (size_t j = 0; j < SNPS; j++) expected_scores(j, s, expected[j]);
        for (enum isa isa = ISA_BASE; isa <= isa_widest(); isa++) {
            setenv("COALPIPE_ISA", isa_name(isa), 1);
            check_scores(s, 1 + (int)isa, expected);
        }
    }
}

static void fixed_decimals_agree_with_printf(void **state)
{
    (void)state;
    struct random random = {2};
    for (int i = 0; i < 20000; i++) {
        double value = random_normal(&random) * pow(10, i % 10 - 5 + (i % 100 ? 0 : 25));
        char ours[FIXED_WIDTH], theirs[FIXED_WIDTH];
        *format_fixed(ours, value, 3) = 0;
        snprintf(theirs, sizeof theirs, "%.3f", value);
        assert_string_equal(ours, theirs);
    }
}

int main(void)
{
    static const char *const files[] = {"p.bed", "p.bim", "p.fam", "p.annot", "p.list", "p.scores"};
    const struct CMUnitTest tests[] = {cmocka_unit_test(scores_follow_the_definition),
                                       cmocka_unit_test(fixed_decimals_agree_with_printf)};
    char directory[] = P_tmpdir "/coalpipe-XXXXXX";
    if (!mkdtemp(directory) || chdir(directory) < 0) return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(files); i++) unlink(files[i]);
    return rmdir(directory) < 0 || failed;
}
