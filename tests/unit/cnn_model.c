/* Architectures and model files. */
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "support/unit.h"
#include "tmrca/cnn/model.h"
#include "tmrca/cnn/shipped.h"

static void the_published_network_has_the_papers_size(void **state)
{
    struct network network;
    (void)state;
    assert_int_equal(shipped_architecture(&network, "published", 17), 0);
    assert_int_equal(network.weights, 125543);
    assert_int_equal(tower_multiplies(&network.pair), 124784);
    assert_int_equal(network.pair.margin, 350 * 17 + 129);
}

static void unsound_architectures_are_refused(void **state)
{
    static const char *const TEXTS[] = {
        "",
        "pair conv 3",
        "inputs other\npair conv 3",
        "inputs published\npair conv 4",
        "inputs published\npair conv 3 width 4",
        "inputs published\npair conv 3 residual",
        "inputs published\npair conv 3 width 4001 dilation 101",
        "inputs published\npair norm relu\npair conv 3",
        "inputs published\nsite conv 9\npair conv 3\npair pick",
        "inputs array\npair conv 3\npair pick",
        "inputs array\nsite conv 72\npair pick\npair conv 3",
        "inputs array\nsite conv 9\npair conv 3",
        "inputs array parts 2\npair conv 6",
        "inputs sequence parts 2\npair conv 3",
        "inputs sequence edition 3\npair conv 3",
        "inputs sequence reach 11\npair conv 3",
        "inputs published edition 2\npair conv 3",
    };
    struct network network;
    (void)state;
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        assert_int_equal(network_parse(&network, TEXTS[i], "test"), -1);
}

static kstring_t small_checkpoint(void)
{
    struct model model = {.shape = 2.5, .progress = {7, 1, 0.1, 3, NULL}};
    kstring_t bytes = KS_INITIALIZE;
    const char *text = "inputs published\nloss paper\npair norm\npair conv 3 width 3 dilation 2";
    assert_int_equal(network_parse(&model.network, text, "test"), 0);
    model.parameters = NEW(float, model.network.total);
    model.progress.state = NEW(float, model_state_count(&model));
    network_initialise(&model.network, 1, model.parameters);
    network_initialise(&model.network, 2, model.progress.state);
    model.scope.least[TRAIT_NE] = 100;
    model.scope.most[TRAIT_NE] = 2e4;
    strings_add(&model.notes, "one\nend\nline");
    model_encode(&model, &bytes);
    model_free(&model);
    return bytes;
}

static void a_file_reads_back_as_it_was_written(void **state)
{
    kstring_t bytes = small_checkpoint(), again = KS_INITIALIZE;
    struct model model;
    (void)state;
    assert_int_equal(model_decode(&model, bytes.s, bytes.l, "test"), 0);
    model_encode(&model, &again);
    assert_int_equal(again.l, bytes.l);
    assert_memory_equal(again.s, bytes.s, bytes.l);
    model_free(&model);
    ks_free(&bytes);
    ks_free(&again);
}

/* With its checksum put right, a changed file must still be read without a fault. */
static void damage_is_noticed(void **state)
{
    struct random random = {1};
    struct model model;
    (void)state;
    for (int trial = 0; trial < 12; trial++) {
        kstring_t bytes = small_checkpoint();
        assert_int_equal(model_decode(&model, bytes.s, random_below(&random, bytes.l), "cut"), -1);
        bytes.s[random_below(&random, 200)] ^= 1;
        assert_int_equal(model_decode(&model, bytes.s, bytes.l, "changed"), -1);
        uint32_t sum = libdeflate_crc32(0, bytes.s, bytes.l - sizeof sum);
        memcpy(bytes.s + bytes.l - sizeof sum, &sum, sizeof sum);
        if (model_decode(&model, bytes.s, bytes.l, "resealed") == 0)
            assert_int_equal(model.network.weights, 69);
        model_free(&model);
        ks_free(&bytes);
    }
}

static void a_negative_variance_is_refused(void **state)
{
    kstring_t bytes = small_checkpoint();
    struct model model;
    (void)state;
    assert_int_equal(model_decode(&model, bytes.s, bytes.l, "test"), 0);
    model.parameters[model.network.total - 1] = -1;
    model_encode(&model, ks_clear(&bytes));
    model_free(&model);
    assert_int_equal(model_decode(&model, bytes.s, bytes.l, "negative"), -1);
    model_free(&model);
    ks_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_published_network_has_the_papers_size),
        cmocka_unit_test(unsound_architectures_are_refused),
        cmocka_unit_test(a_file_reads_back_as_it_was_written),
        cmocka_unit_test(damage_is_noticed),
        cmocka_unit_test(a_negative_variance_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
