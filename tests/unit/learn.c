/* Gradients of the dense network and of recorded formulas, against finite differences. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fitting/adam.h"
#include "fitting/backpropagation.h"
#include "fitting/graph.h"
#include "support/unit.h"

static const struct mlp NETWORK = {3, {3, 8, 8, 1}};
enum { UNITS = 20, PARAMETERS = 113 };

/* The squared error of a fit to x·y + z, with its gradient. */
static double network_loss(const float *parameters, uint64_t seed, float *gradient)
{
    struct random random = {seed};
    mlp_row values[UNITS], derivatives[UNITS];
    for (size_t i = 0; i < (size_t)3 * MLP_BLOCK; i++)
        values[i % 3][i / 3] = (float)random_normal(&random);
    mlp_forward(&NETWORK, parameters, values);
    double loss = 0;
    for (size_t i = 0; i < MLP_BLOCK; i++) {
        float error = values[UNITS - 1][i] - (values[0][i] * values[1][i] + values[2][i]);
        loss += (double)error * error / MLP_BLOCK;
        derivatives[UNITS - 1][i] = 2 * error / MLP_BLOCK;
    }
    mlp_backward(&NETWORK, parameters, values, derivatives, gradient);
    return loss;
}

static void network_gradient_matches_differences(void **state)
{
    (void)state;
    assert_int_equal(mlp_units(&NETWORK), UNITS);
    assert_int_equal(mlp_parameters(&NETWORK), PARAMETERS);
    struct random random = {1};
    float parameters[PARAMETERS], gradient[PARAMETERS] = {0}, unused[PARAMETERS] = {0};
    for (size_t i = 0; i < PARAMETERS; i++) parameters[i] = (float)(0.5 * random_normal(&random));
    network_loss(parameters, 2, gradient);
    for (size_t i = 0; i < PARAMETERS; i++) {
        const float step = 0x1p-12F, centre = parameters[i];
        parameters[i] = centre + step;
        double rise = network_loss(parameters, 2, unused);
        parameters[i] = centre - step;
        rise -= network_loss(parameters, 2, unused);
        parameters[i] = centre;
        assert_true(fabs(rise / (2 * step) - gradient[i]) < 0.01 * (1 + fabsf(gradient[i])));
    }
}

static void adam_fits_the_network(void **state)
{
    (void)state;
    float parameters[PARAMETERS], gradient[PARAMETERS] = {0};
    mlp_initialise(&NETWORK, parameters, &(struct random){3});
    struct adam adam = adam_new(PARAMETERS, 1500, 0.02);
    for (uint64_t step = 0; step < adam.steps; step++) {
        network_loss(parameters, 100 + step, gradient);
        adam_step(&adam, parameters, gradient);
    }
    assert_true(network_loss(parameters, 4, gradient) < 0.15); /* from 2 */
    adam_free(&adam);
}

static void every_operation_matches_differences(void **state)
{
    (void)state;
    struct graph *graph = xaligned(1, sizeof *graph);
    const struct graph_kernels *kernels = ISA_SELECT(graph_kernels, isa_widest());
    for (int operation = OP_ADD; operation <= OP_LOG_RATIO; operation++)
        for (size_t input = 0; input < 3; input++) {
            memset(graph, 0, sizeof *graph);
            graph->count = 4;
            graph->nodes[3] = (__typeof__(*graph->nodes)){(uint16_t)operation, 0, 1, 2};
            /* The rough logarithm's derivative is the true one's at 1 / ln 2 times a power of two.
             */
            const float at[3] = {(float)M_LOG2E, (float)(4 * M_LOG2E), 3}, step = 0.01F;
            for (size_t i = 0; i < (size_t)3 * MLP_BLOCK; i++)
                graph->values[i % 3][i / 3] = at[i % 3];
            graph->values[input][1] += step;
            graph->values[input][2] -= step;
            kernels->forward(graph);
            graph->derivatives[3][0] = 1;
            kernels->backward(graph);
            float difference = (graph->values[3][1] - graph->values[3][2]) / (2 * step);
            assert_true(fabsf(difference - graph->derivatives[input][0]) < 0.01F);
        }
    free(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(network_gradient_matches_differences),
        cmocka_unit_test(adam_fits_the_network),
        cmocka_unit_test(every_operation_matches_differences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
