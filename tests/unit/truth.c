#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "stream/codes.h"
#include "tmrca/truth/tmrca.h"

#include "support/unit.h"

enum { LEAVES = 12, NODES = 40, TREES = 300, SPAN = 10, POINTS = TREES * SPAN / 7 };

/* Node n has time n, so any choice of later parents is a tree, unary nodes and polytomies too. */
static int parents[TREES][NODES];

static int later_node(int node, unsigned *seed)
{
    int first = MAX(node + 1, LEAVES);
    return first + rand_r(seed) % MIN(NODES - first, 9);
}

static void write_random_trees(FILE *file, unsigned seed)
{
    fputs("chrom\tstart\tend\tchild\tparent\ttime\n", file);
    for (int node = 0; node < NODES - 1; node++)
        for (int first = 0, end = 0; first < TREES; first = end) {
            int parent = later_node(node, &seed), trees = 1 + rand_r(&seed) % 60;
            end = MIN(TREES, first + trees);
            for (int tree = first; tree < end; tree++) parents[tree][node] = parent;
            fprintf(file, "c\t%d\t%d\t", first * SPAN + 1, end * SPAN);
            if (node < LEAVES)
                fprintf(file, "%d.%d", node / 2, node % 2);
            else
                fprintf(file, "%d", node);
            fprintf(file, "\t%d\t%d\n", parent, parent);
        }
}

static int common_ancestor(const int *tree, int a, int b)
{
    while (a != b) {
        if (a < b)
            a = tree[a];
        else
            b = tree[b];
    }
    return a;
}

static void read_random_genealogy(struct genealogy *genealogy, unsigned seed)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    write_random_trees(file, seed);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    char *path = xformat("/dev/fd/%d", fileno(file));
    char *samples[] = {"0", "1", "2", "3", "4", "5"};
    struct header header = {.samples = {samples, LEAVES / 2, 0}};
    assert_int_equal(genealogy_read(genealogy, path, &header), 0);
    free(path);
    fclose(file);
}

static void agrees_with_climbing_every_tree(void **state)
{
    (void)state;
    static struct point points[POINTS];
    for (int p = 0; p < POINTS; p++) points[p].position = 7L * p;
    struct chunk chunk = {.contig = "c", .points = points, .point_count = POINTS};
    struct batch batch = {0};
    for (uint32_t a = 0; a < LEAVES; a++)
        for (uint32_t b = 0; b < a && batch.count < BATCH_PAIRS - 3; b++)
            batch.pairs[batch.count++] = (struct pair){a, b};

    for (unsigned seed = 1; seed <= 10; seed++) {
        struct genealogy genealogy;
        read_random_genealogy(&genealogy, seed);
        assert_int_equal(truth_fill_batch(&genealogy, &chunk, &batch), 0);
        for (uint32_t cell = 0; cell < POINTS * batch.count; cell++) {
            struct pair pair = batch.pairs[cell % batch.count];
            const int *tree = parents[points[cell / batch.count].position / SPAN];
            int expected = common_ancestor(tree, (int)pair.a, (int)pair.b);
            assert_int_equal(batch.mean[cell], mean_encode(expected));
        }
        genealogy_free(&genealogy);
    }
    batch_free(&batch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_climbing_every_tree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
