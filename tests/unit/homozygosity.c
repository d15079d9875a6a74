#include "analysis/selection/homozygosity.h"

#include <math.h>

#include "base/random.h"
#include "support/unit.h"

enum { HAPLOTYPES = 40, SITES = 60 };

/* The sites from `site` in one direction up to the pair's first difference, or the last. */
static int match_end(const uint64_t *rows, int a, int b, int site, int step, int *alleles)
{
    for (*alleles = 0; !((rows[site] >> a ^ rows[site] >> b) & 1); site += step) {
        ++*alleles;
        if (site + step < 0 || site + step == SITES) break;
    }
    return site;
}

static void means_are_those_over_all_pairs(void **state)
{
    (void)state;
    struct random random = {1};
    struct genotypes genotypes = genotypes_for(HAPLOTYPES);
    struct site sites[SITES];
    struct place places[SITES];
    uint64_t rows[SITES], everyone = last_word_mask(HAPLOTYPES);
    for (int s = 0; s < SITES; s++) {
        uint64_t sparse = random_bits(&random);
        rows[s] = (sparse & random_bits(&random) & everyone & ~(uint64_t)12) | 3;
        sites[s] = (struct site){.count = bits_count(&rows[s], 1), .called = HAPLOTYPES};
        places[s].rho = (s ? places[s - 1].rho : 0) + random_uniform(&random);
        genotypes_add(&genotypes, &rows[s], sites[s].count, NULL);
    }
    const struct columns columns = {
        sites, HAPLOTYPES, 1, &genotypes, .everyone = &everyone, .places = places};
    struct homozygosity found = homozygosity_of(&columns);
    for (int s = 0; s < SITES; s++) {
        double rho[2] = {0}, alleles[2] = {0}, pairs[2] = {0};
        for (int a = 0; a < HAPLOTYPES; a++)
            for (int b = 0; b < a; b++) {
                uint64_t has = rows[s] >> a & 1;
                if (has != (rows[s] >> b & 1)) continue;
                int left, right;
                rho[has] += places[match_end(rows, a, b, s, 1, &right)].rho -
                            places[match_end(rows, a, b, s, -1, &left)].rho;
                alleles[has] += left + right;
                pairs[has]++;
            }
        assert_int_equal(found.marker_of[s], s);
        for (int has = 0; has < 2; has++) {
            assert_true(fabs(found.means[s][has][IN_RHO] * pairs[has] / rho[has] - 1) < 1e-4);
            assert_true(fabs(found.means[s][has][IN_ALLELES] * pairs[has] / alleles[has] - 1) <
                        1e-4);
        }
    }
    homozygosity_free(&found);
    genotypes_free(&genotypes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(means_are_those_over_all_pairs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
