/* Reading genetic maps, and matching the names of contigs. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/genetic_map.h"

#include "support/unit.h"

static void assert_morgans(const struct contig_map *map, int64_t position, double expected)
{
    assert_true(fabs(contig_map_morgans(map, position) - expected) < 1e-12);
}

static void flat_stretches_stay_flat_and_the_ends_go_on(void **state)
{
    (void)state;
    char path[] = P_tmpdir "/coalpipe-map.XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fputs("pos chr cM\n1001 1 1\n2001 1 1.003\n3001 1 1.003\n3001 1 1.003\n4001 1 1.006\n", file);
    fclose(file);
    struct genetic_map map;
    assert_int_equal(genetic_map_read(&map, path, MAP_UNIT_GUESS), 0);
    unlink(path);
    const struct contig_map *contig = genetic_map_find(&map, "chr1");
    assert_morgans(contig, 0, 0.00998);
    assert_morgans(contig, 1500, 0.010015);
    assert_morgans(contig, 2000, 0.01003);
    assert_morgans(contig, 2999, 0.01003);
    assert_morgans(contig, 5000, 0.01008);
    assert_null(genetic_map_find(&map, "2"));
    genetic_map_free(&map);
}

static void contigs_match_across_spellings(void **state)
{
    (void)state;
    struct names names = {0};
    int two = contigs_add(&names, "chr2"), mitochondrion = contigs_add(&names, "MT");
    int twenty_three = contigs_add(&names, "23");
    assert_int_equal(contigs_find(&names, "2"), two);
    assert_int_equal(contigs_find(&names, "chrM"), mitochondrion);
    assert_int_equal(contigs_find(&names, "chrX"), twenty_three);
    assert_int_equal(contigs_find(&names, "20"), -1);
    contigs_add(&names, "24");
    assert_int_equal(contigs_find(&names, "chrX"), -1);
    names_free(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_stretches_stay_flat_and_the_ends_go_on),
        cmocka_unit_test(contigs_match_across_spellings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
