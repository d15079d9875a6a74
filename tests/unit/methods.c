/* The worked example of coalpipe-methods(7), and the filter's gradient against finite differences.
 */
#include <math.h>
#include <stdlib.h>

#include "fitting/filter/formulas.h"
#include "fitting/filter/gradient.h"
#include "support/unit.h"
#include "tmrca/gamma/coefficients.h"
#include "tmrca/gamma/constants.h"

enum { STEPS = 3 };
static const float EVIDENCE[STEPS][SITE_TERMS] = {{0, 0.5F, 0}, {2, 1.25F, 0.5F}, {0, 0.75F, 0}};
static const float JUMP[JUMP_TERMS] = {0.05F, 0.2F, 0.1F, 1.5F, 1.25F};
static const float BIAS[HEAD_BIASES] = {0.1F, 0, 0, 0, -0.2F, 1};
static const float WEIGHTS[HEAD_WEIGHTS] = {1, 0.5F, 0, 0, 1, -1, 0.25F, -0.5F};
static const double TABLE[STEPS][6] = {{1.5000, 1.2500, 3.0656, 2.6801, -0.1268, 0.9921},
                                       {1.5000, 1.6320, 1.5000, 1.8269, -0.0535, 0.9775},
                                       {3.0469, 2.5123, 1.5000, 1.2500, -0.1620, 1.0097}};

static void set(struct graph *graph, const void *nodes, const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) graph->values[((const value *)nodes)[i]][0] = numbers[i];
}

static void get(const struct graph *graph, const void *nodes, float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) numbers[i] = graph->values[((const value *)nodes)[i]][0];
}

static void the_manuals_example_holds(void **state)
{
    (void)state;
    static struct pass_formula pass;
    static struct loss_formula head;
    const struct graph_kernels *kernels = ISA_SELECT(graph_kernels, isa_widest());
    float found[STEPS][6];
    record_pass(&pass);
    record_loss(&head);
    set(&pass.graph, pass.jump, JUMP, JUMP_TERMS);
    for (size_t d = 0; d < DIRECTIONS; d++) {
        float belief[2] = {JUMP[REST_SHAPE], JUMP[REST_RATE]};
        for (size_t n = 0; n < STEPS; n++) {
            size_t k = d == FORWARD ? n : STEPS - 1 - n;
            set(&pass.graph, &pass.before, belief, 2);
            set(&pass.graph, &pass.evidence, EVIDENCE[k], SITE_TERMS);
            kernels->forward(&pass.graph);
            get(&pass.graph, &pass.entering, &found[k][2 * d], 2);
            get(&pass.graph, &pass.after, belief, 2);
        }
    }
    set(&head.graph, head.bias, BIAS, HEAD_BIASES);
    set(&head.graph, head.weights, WEIGHTS, HEAD_WEIGHTS);
    for (size_t k = 0; k < STEPS; k++) {
        set(&head.graph, head.entering, found[k], 4);
        set(&head.graph, &head.evidence, EVIDENCE[k], SITE_TERMS);
        kernels->forward(&head.graph);
        get(&head.graph, &head.posterior, &found[k][4], 2);
        for (size_t i = 0; i < 6; i++) assert_true(fabs(found[k][i] - TABLE[k][i]) < 6e-5);
    }
}

/* The gradient takes rough_log2 and rough_exp2 for the smooth functions, whose slopes they have
 * only on average. So the two are compared as lists: over the head, and over each network. */
static void the_whole_gradient_matches_differences(void **state)
{
    (void)state;
    struct example example;
    struct bytes stored = {0};
    assert_int_equal(example_read(&example, "tests/stored/2/truth.zst"), 0);
    gamma_constants_shipped(&stored);
    size_t count = gamma_constant_count();
    float *constants = gamma_constants_load(&stored);
    float *gradient = NEW(float, count), *unused = NEW(float, count);
    window_gradient_fn *loss = ISA_SELECT(window_gradient, isa_widest());
    struct workspace *work = workspace_new();
    struct window window = {&example, 0, MIN(example.steps.count, MLP_BLOCK), false};
    loss(work, constants, window, gradient);
    const size_t parts[] = {0, HEAD_WEIGHTS, site_network_offset(), count};
    for (const size_t *part = parts; part < parts + 3; part++) {
        double own = 0, measured = 0, both = 0;
        for (size_t i = part[0]; i < part[1]; i += 1 + (part[1] - part[0]) / 100) {
            const float step = 0x1p-8F, centre = constants[i];
            constants[i] = centre + step;
            double rise = loss(work, constants, window, unused);
            constants[i] = centre - step;
            rise = (rise - loss(work, constants, window, unused)) / (2 * step);
            constants[i] = centre;
            own += gradient[i] * gradient[i], measured += rise * rise, both += gradient[i] * rise;
        }
        assert_true(both > 0.99 * sqrt(own * measured) && fabs(log(own / measured)) < 2 * 0.2);
    }
    workspace_free(work);
    example_free(&example);
    FREE_ALL(stored.data, constants, gradient, unused);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_manuals_example_holds),
                                       cmocka_unit_test(the_whole_gradient_matches_differences)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
