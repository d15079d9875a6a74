#include <stdlib.h>
#include <string.h>

#include "chunking/pairs/near.h"
#include "support/synthetic.h"
#include "support/unit.h"

enum { SAMPLES = 60, HAPLOTYPES = 2 * SAMPLES, ABSENT = 7, TWIN = 11, OTHER_TWIN = 94, K = 4 };

static void pairs_are_few_distinct_and_find_a_twin(void **state)
{
    (void)state;
    struct random random = {1};
    struct header header = synthetic_header(SAMPLES);
    struct chunk chunk = synthetic_chunk(&header, 2000, 0, &random);
    size_t words = chunk_words(&chunk);
    memcpy(chunk.carriers + TWIN * words, chunk.carriers + OTHER_TWIN * words, 8 * words);
    chunk_condense(&chunk, HAPLOTYPES);
    chunk.present[ABSENT] = 0;

    struct near_pairs chosen = near_pairs_choose(&chunk, HAPLOTYPES, K, 1);
    assert_in_range(chosen.near, HAPLOTYPES * K / 2, HAPLOTYPES * K);
    assert_in_range(chosen.count - chosen.near, HAPLOTYPES, HAPLOTYPES * K / 2);
    static char roles[HAPLOTYPES][HAPLOTYPES];
    int partners[HAPLOTYPES] = {0};
    for (size_t i = 0; i < chosen.count; i++) {
        struct pair pair = chosen.pairs[i];
        assert_true(pair.a < pair.b && pair.b < HAPLOTYPES && !roles[pair.a][pair.b]);
        roles[pair.a][pair.b] = i < chosen.near ? 'n' : 'r';
        partners[pair.a]++;
        partners[pair.b]++;
    }
    assert_int_equal(roles[TWIN][OTHER_TWIN], 'n');
    for (int h = 0; h < HAPLOTYPES; h++) assert_true(h == ABSENT ? !partners[h] : partners[h] >= K);
    free(chosen.pairs);
    chunk_free(&chunk);
    header_free(&header);
}

static void two_haplotypes_make_one_pair(void **state)
{
    (void)state;
    struct random random = {2};
    struct header header = synthetic_header(1);
    struct chunk chunk = synthetic_chunk(&header, 100, 0, &random);
    struct near_pairs chosen = near_pairs_choose(&chunk, 2, NEAR_USUAL, 1);
    assert_int_equal(chosen.count, 1);
    free(chosen.pairs);
    chunk_free(&chunk);
    header_free(&header);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_are_few_distinct_and_find_a_twin),
        cmocka_unit_test(two_haplotypes_make_one_pair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
