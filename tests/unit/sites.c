/* From records to the sites, variants and genotypes of a chunk. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "chunking/chunker.h"
#include "formats/vcf/variant_file.h"

#include "support/unit.h"

static const char HEADER[] = "##fileformat=VCFv4.2\n"
                             "##FORMAT=<ID=DP,Number=1,Type=Integer,Description=\"\">\n"
                             "##FORMAT=<ID=HDS,Number=2,Type=Float,Description=\"\">\n"
                             "##FORMAT=<ID=AP1,Number=A,Type=Float,Description=\"\">\n"
                             "##FORMAT=<ID=AP2,Number=A,Type=Float,Description=\"\">\n";
static char path[64];

/* `body` has spaces for tabs. */
static void write_vcf(const char *samples, const char *body)
{
    snprintf(path, sizeof path, "%s/coalpipe-sites.XXXXXX", P_tmpdir);
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    char *text = xformat("#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT %s\n%s", samples, body);
    fputs(HEADER, file);
    for (const char *c = text; *c; c++) fputc(*c == ' ' ? '\t' : *c, file);
    free(text);
    assert_int_equal(fclose(file), 0);
}

/* Chunk number `index` of two samples' records. */
static struct chunk chunk_with(struct chunker_options options, const char *body, int index)
{
    write_vcf("A B", body);
    options.path = path;
    options.rates.ne = 10000;
    struct chunker *chunker = chunker_open(&options);
    unlink(path);
    assert_non_null(chunker);
    struct chunk chunk = {0};
    for (int i = 0; i <= index; i++) assert_int_equal(chunker_chunk(chunker, &chunk), 1);
    chunk_expand(&chunk);
    assert_null(chunk_fault(&chunk, chunker_header(chunker)));
    chunker_close(chunker);
    return chunk;
}

static char call_symbol(const struct chunk *chunk, uint32_t haplotype, uint32_t site)
{
    if (!chunk->present[haplotype]) return '-';
    if (chunk->missing && bit_at(chunk_bits(chunk, chunk->missing, haplotype), site)) return '.';
    return bit_at(chunk_bits(chunk, chunk->carriers, haplotype), site) ? '1' : '0';
}

/* Sites are spelt as their four calls, then ?, l or H for the polarity. */
static void assert_sites(const struct chunk *chunk, const char *expected)
{
    char text[256] = "", *end = text;
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        if (s) *end++ = ' ';
        for (uint32_t h = 0; h < 4; h++) *end++ = call_symbol(chunk, h, s);
        *end++ = "?lH"[chunk->sites[s].polarity];
    }
    assert_string_equal(text, expected);
}

/* Variants are spelt as base>allele, count/called and status, with @ if they have a point. */
static void assert_variants(const struct chunk *chunk, const char *expected)
{
    static const char *const statuses[] = {"used", "mono", "fixed", "masked", "filtered", "other"};
    char text[512] = "", *end = text;
    for (const struct variant *v = chunk->variants; v < chunk->variants + chunk->variant_count; v++)
        end += sprintf(end, "%s%s>%s %u/%u %s%s", end > text ? ", " : "", chunk->text + v->base,
                       chunk->text + v->allele, v->count, v->called, statuses[v->status],
                       v->point == NO_INDEX ? "" : "@");
    assert_string_equal(text, expected);
}

static void assert_reads_as(const char *body, const char *sites, const char *variants)
{
    struct chunk chunk = chunk_with((struct chunker_options){0}, body, 0);
    assert_sites(&chunk, sites);
    if (variants) assert_variants(&chunk, variants);
    chunk_free(&chunk);
}

static void ancestral_alleles_polarise_where_known(void **state)
{
    (void)state;
    assert_reads_as("1 1 . A C . . AA=A GT 1|1 1|0\n"
                    "1 2 . A C . . AA=c GT 0|0 0|1\n"
                    "1 3 . A C . . X=1;AA=A|||;Y GT 1|1 1|0\n"
                    "1 4 . A C . . AA=N GT 1|1 1|0\n"
                    "1 5 . A C . . AA=- GT 1|1 1|0\n"
                    "1 6 . A C . . AA=. GT 1|1 1|0\n"
                    "1 7 . A C . . AA=G GT 1|1 1|0\n"
                    "1 8 . A C . . GAA=A GT 1|1 1|0\n",
                    "1110H 1110l 1110H 0001? 0001? 0001? 0001? 0001?", NULL);
}

static void swapping_ref_and_alt_changes_nothing(void **state)
{
    (void)state;
    assert_reads_as("1 1 . A C . . . GT 1|0 0|1\n", "0110?", "C>A 2/4 used@");
    assert_reads_as("1 1 . c a . . . GT 0|1 1|0\n", "0110?", "C>A 2/4 used@");
}

static void joined_and_split_alleles_agree(void **state)
{
    (void)state;
    const char *spellings[] = {"1 1 . A C,G . . AA=C GT 0|1 2|1\n",
                               "1 1 . AT CT,GT . . AA=CT GT 0|1 2|1\n",
                               "1 1 . A C . . AA=C GT 0|1 0|1\n1 1 . A G . . AA=C GT 0|0 1|0\n",
                               "1 1 . A C . . AA=C GT 0|1 .|1\n1 1 . A G . . . GT 0|. 1|.\n"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_reads_as(spellings[i], "1000H 0010H", "C>A 1/4 used@, C>G 1/4 used@");
    assert_reads_as("1 1 . A C,G . . . GT 0|2 0|0\n", "0100?", "A>C 0/4 mono, A>G 1/4 used@");
    assert_reads_as("1 1 . A C,G . . . GT 1|2 1|1\n", "0100?", "C>A 0/4 mono, C>G 1/4 used@");
}

static void a_repeated_allele_keeps_its_own_carriers(void **state)
{
    (void)state;
    assert_reads_as("1 1 . A C . . AA=A GT 0|1 0|0\n1 1 . A C . . AA=A GT 0|1 1|0\n", "0100H 0110H",
                    "A>C 1/4 used@, A>C 2/4 used@");
    assert_reads_as("1 1 . A C . . AA=A GT 0|1 0|0\n1 1 . A C . . AA=A GT 0|1 0|0\n", "0100H",
                    "A>C 1/4 used@, A>C 1/4 used@");
}

static void the_unspecified_allele_is_no_variant(void **state)
{
    (void)state;
    assert_reads_as("1 1 . A <*>,C . . AA=A GT 0|2 1|0\n1 2 . A G,<NON_REF> . . AA=A GT 0|1 0|0\n",
                    "01.0H 0100H", "A>C 1/3 used@, A>G 1/4 used@");
}

static void other_alleles_leave_a_snp_beside_them(void **state)
{
    (void)state;
    assert_reads_as("1 1 . A AT . . . GT 0|1 0|0\n"
                    "1 1 . A C . PASS . GT 1|0 0|0\n"
                    "1 1 . A G . q10 . GT 0|0 1|0\n"
                    "1 2 . A <DEL>,T,* . . . GT 1|2 3|0\n",
                    "1000? 01.0?",
                    "A>AT 1/4 other@, A>C 1/4 used@, A>G 1/4 filtered, A><DEL> 1/4 other@, "
                    "A>T 1/3 used@, A>* 1/4 other");
}

static void monomorphic_alleles_have_a_status(void **state)
{
    (void)state;
    assert_reads_as("1 1 . A C . . AA=A GT 0|0 0|0\n"
                    "1 2 . A . . . . GT 0|0 0|0\n"
                    "1 3 . A C . . AA=A GT 0|1 0|0\n"
                    "1 4 . A C . . AA=A GT 1|1 1|.\n"
                    "1 5 . A C . . AA=C GT 0|0 0|0\n"
                    "1 6 . A C . . . GT 1|1 1|1\n",
                    "0100H",
                    "A>C 0/4 mono, A>C 1/4 used@, A>C 3/3 fixed@, C>A 4/4 fixed@, C>A 0/4 mono");
}

static void missing_and_unphased_calls_are_unobserved(void **state)
{
    (void)state;
    assert_reads_as("1 1 . A C . . AA=A GT 0|1 .\n"
                    "1 2 . A C . . AA=A GT 0|1 ./.\n"
                    "1 3 . A C . . AA=A GT 0|1 0|.\n"
                    "1 4 . A C . . AA=A GT 0|1 0/1\n"
                    "1 5 . A C . . AA=A GT 0|1 1/1\n"
                    "1 6 . A C . . AA=A GT 0|1 1\n"
                    "1 7 . A C . . AA=A GT 0|1 0/0\n",
                    "01..H 01..H 010.H 01..H 0111H 011.H 0100H", NULL);
}

static void no_flank_crosses_a_samples_change_of_ploidy(void **state)
{
    (void)state;
    const char *body = "X 10 . A C . . AA=A GT 0|1 1|1\n"
                       "X 20 . A C . . AA=A GT 0|1 1\n"
                       "X 30 . A C . . AA=A GT 0|1 .\n";
    struct chunk before = chunk_with((struct chunker_options){0}, body, 0);
    struct chunk after = chunk_with((struct chunker_options){0}, body, 1);
    assert_sites(&before, "0111H 01..H 01..H");
    assert_sites(&after, "01.-H 011-H 01.-H");
    assert_int_equal(before.core.end, 19);
    assert_int_equal(before.sample_gaps[0].where.start, 19);
    assert_int_equal(after.sample_gaps[0].where.end, 19);
    assert_int_equal(before.pair_count, 6);
    assert_int_equal(after.pair_count, 3);
    chunk_free(&before);
    chunk_free(&after);
}

static void dosages_are_of_the_carried_allele(void **state)
{
    (void)state;
    const char *body = "1 1 . A C . . AA=A GT:HDS 0|1:0.2,0.8 0|0:0,0.4\n"
                       "1 2 . A C . . AA=C GT:AP1:AP2 0|1:0.2:0.8 0|0:0:0.4\n"
                       "1 3 . A C . . AA=A GT 0|1 0|0\n";
    const uint8_t expected[4][3] = {{51, 204, 0}, {204, 51, 255}, {0, 255, 0}, {102, 153, 0}};
    struct chunk chunk = chunk_with((struct chunker_options){.dosages = true}, body, 0);
    assert_memory_equal(chunk.dosages, expected, sizeof expected);
    chunk_free(&chunk);
    chunk = chunk_with((struct chunker_options){0}, body, 0);
    assert_null(chunk.dosages);
    chunk_free(&chunk);
}

static void print_allele(FILE *text, struct random *random, uint64_t alleles, bool irregular)
{
    if (irregular && random_below(random, 4) == 0)
        fputc('.', text);
    else
        fprintf(text, "%d", (int)random_below(random, alleles));
}

static void print_random_record(FILE *text, struct random *random, int position, int samples)
{
    static const uint64_t allele_counts[] = {2, 2, 2, 3, 10, 12, 70, 300};
    uint64_t alleles = allele_counts[random_below(random, COUNT_OF(allele_counts))];
    bool depths = random_below(random, 4) == 0, regular = random_below(random, 2);
    fprintf(text, "1 %d . A C", position);
    for (uint64_t i = 2; i < alleles; i++) fputs(",G", text);
    fputs(depths ? " . . . GT:DP" : " . . . GT", text);
    for (int s = 0; s < samples; s++) {
        bool irregular = !regular && random_below(random, 8) == 0;
        uint64_t form = irregular ? random_below(random, 3) : 0;
        fputc(' ', text);
        print_allele(text, random, alleles, irregular);
        if (form < 2) fputc("|/"[form], text);
        if (form < 2) print_allele(text, random, alleles, irregular);
        if (depths && random_below(random, 8)) fputs(random_below(random, 4) ? ":12" : ":0", text);
    }
    fputc('\n', text);
}

static void print_dosage(FILE *text, struct random *random, char before)
{
    if (random_below(random, 10) == 0)
        fprintf(text, "%c.", before);
    else
        fprintf(text, "%c%.*f", before, (int)random_below(random, 7), random_uniform(random));
}

/* Some samples lack the last value, or both. */
static void print_imputed_record(FILE *text, struct random *random, int position, int samples)
{
    bool beagle = random_below(random, 2);
    fprintf(text, "1 %d . A C . . . GT:DP:%s", position, beagle ? "AP1:AP2" : "HDS");
    for (int s = 0; s < samples; s++) {
        uint64_t values = s ? random_below(random, 10) : 2;
        fputs(" 0|1:7", text);
        if (values > 0) print_dosage(text, random, ':');
        if (values > 1) print_dosage(text, random, beagle ? ':' : ',');
    }
    fputc('\n', text);
}

static void assert_same_dosages(const struct record *a, const struct record *b)
{
    const float *first = (const float *)a->dosages.data, *second = (const float *)b->dosages.data;
    for (size_t h = 0; h < 2 * (size_t)a->calls.samples; h++)
        assert_true(isnan(first[h]) ? isnan(second[h]) : first[h] == second[h]);
}

static void assert_same_calls(const struct calls *a, const struct calls *b)
{
    assert_int_equal(a->alts, b->alts);
    assert_memory_equal(a->carriers, b->carriers, a->alts * a->words * sizeof *a->carriers);
    for (enum mark mark = 0; mark < MARKS; mark++)
        for (size_t w = 0; w < a->words; w++)
            assert_int_equal(calls_marked(a, mark, w), calls_marked(b, mark, w));
}

static void compare_parsers(int records, bool dosages)
{
    struct variant_file files[2];
    struct samples samples[2] = {0};
    struct record read[2] = {0};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(variant_file_open(&files[i], path, 1, &samples[i].all), 0);
        assert_int_equal(samples_choose(&samples[i], NULL, NULL), 0);
        assert_int_equal(variant_file_choose(&files[i], &samples[i], dosages), 0);
        files[i].htslib_only = i;
    }
    for (int r = 0; r < records; r++) {
        for (int i = 0; i < 2; i++) {
            assert_int_equal(variant_file_next(&files[i]), 1);
            assert_int_equal(variant_file_decode(&files[i], &read[i]), 0);
        }
        assert_same_calls(&read[0].calls, &read[1].calls);
        if (dosages) assert_same_dosages(&read[0], &read[1]);
    }
    assert_int_equal(files[0].line_for_htslib.l, 0); /* so the two really were different parsers */
    for (int i = 0; i < 2; i++) {
        variant_file_close(&files[i]);
        samples_free(&samples[i]);
        record_free(&read[i]);
    }
}

static void compare_on_random_files(bool dosages)
{
    enum { RECORDS = 300 };
    struct random random = {1};
    for (int samples = 1; samples < 100; samples += 1 + samples / 2) {
        char names[512], *end = names, *body;
        for (int s = 0; s < samples; s++) end += sprintf(end, "%sS%d", s ? " " : "", s);
        size_t size;
        FILE *text = open_memstream(&body, &size);
        for (int r = 0; r < RECORDS; r++)
            (dosages ? print_imputed_record : print_random_record)(text, &random, r + 1, samples);
        fclose(text);
        write_vcf(names, body);
        free(body);
        compare_parsers(RECORDS, dosages);
        unlink(path);
    }
}

static void our_parser_agrees_with_htslib(void **state)
{
    (void)state;
    compare_on_random_files(false);
    compare_on_random_files(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ancestral_alleles_polarise_where_known),
        cmocka_unit_test(swapping_ref_and_alt_changes_nothing),
        cmocka_unit_test(joined_and_split_alleles_agree),
        cmocka_unit_test(a_repeated_allele_keeps_its_own_carriers),
        cmocka_unit_test(the_unspecified_allele_is_no_variant),
        cmocka_unit_test(other_alleles_leave_a_snp_beside_them),
        cmocka_unit_test(monomorphic_alleles_have_a_status),
        cmocka_unit_test(missing_and_unphased_calls_are_unobserved),
        cmocka_unit_test(no_flank_crosses_a_samples_change_of_ploidy),
        cmocka_unit_test(dosages_are_of_the_carried_allele),
        cmocka_unit_test(our_parser_agrees_with_htslib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
