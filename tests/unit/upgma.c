#include <stdlib.h>
#include <string.h>

#include "analysis/tree/newick.h"
#include "base/memory.h"
#include "base/random.h"

#include "support/unit.h"

enum { LEAVES = 40, CELLS = LEAVES * (LEAVES - 1) / 2 };

static double mean_between(const double *times, uint64_t these, uint64_t those)
{
    double sum = 0;
    for (uint32_t a = 0; a < LEAVES; a++)
        for (uint32_t b = 0; these >> a & 1 && b < LEAVES; b++)
            if (those >> b & 1) sum += times[triangle_index(a, b)];
    return sum / __builtin_popcountll(these) / __builtin_popcountll(those);
}

/* By the definition: join the closest two clusters, and find that join in the tree. */
static void expect_closest_joined(const double *times, const struct tree *tree,
                                  const uint64_t *below)
{
    uint64_t clusters[LEAVES];
    memcpy(clusters, below, sizeof clusters);
    for (size_t count = LEAVES; count > 1; count--) {
        size_t a = 1, b = 0, node = LEAVES;
        double least = INFINITY;
        for (size_t i = 1; i < count; i++)
            for (size_t j = 0; j < i; j++) {
                double mean = mean_between(times, clusters[i], clusters[j]);
                if (mean >= least) continue;
                least = mean;
                a = i;
                b = j;
            }
        clusters[b] |= clusters[a];
        clusters[a] = clusters[count - 1];
        while (node < tree_root(tree) && below[node] != clusters[b]) node++;
        assert_true(below[node] == clusters[b]);
        assert_true(fabs(tree_time(tree, (uint32_t)node) - least) < 1e-12);
    }
}

static void chain_agrees_with_the_definition(void **state)
{
    (void)state;
    struct random random = {1};
    for (int trial = 0; trial < 10; trial++) {
        double times[CELLS], copy[CELLS];
        for (size_t i = 0; i < CELLS; i++) copy[i] = times[i] = 1 + random_uniform(&random);
        struct tree tree = upgma(copy, LEAVES);
        uint64_t below[2 * LEAVES - 1];
        for (uint32_t node = 0; node < LEAVES; node++) below[node] = (uint64_t)1 << node;
        for (uint32_t i = 0; i < LEAVES - 1; i++)
            below[LEAVES + i] = below[tree.joins[i].left] | below[tree.joins[i].right];
        expect_closest_joined(times, &tree, below);
        free(tree.joins);
    }
}

static void newick_merges_ties_and_quotes_names(void **state)
{
    (void)state;
    double times[] = {90, 10.5, 90, 10.5, 90, 10.5};
    struct tree tree = upgma(times, 4);
    char *text = newick_text(&tree, (const char *const[]){"a.0", "O'Neil (x):1", "c_1", "d"});
    assert_string_equal(text, "((a.0:10.5,'c_1':10.5,d:10.5):79.5,'O''Neil (x):1':90);");
    uint32_t *places = tree_leaf_places(&tree);
    assert_memory_equal(places, ((uint32_t[]){0, 3, 1, 2}), 4 * sizeof *places);
    free(places);
    free(text);
    free(tree.joins);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(chain_agrees_with_the_definition),
                                       cmocka_unit_test(newick_merges_ties_and_quotes_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
