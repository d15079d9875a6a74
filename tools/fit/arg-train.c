/* Fit the networks of tmrca-arg to the folders that arg.sh prepares. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "base/output.h"
#include "fitting/adam.h"
#include "fitting/arg/lessons.h"
#include "fitting/backpropagation.h"

enum { LESSON_LINKS, LESSON_TIMES };
enum { BLOCKS_PER_STEP = 4 };

struct trainer {
    int lesson;
    const struct mlp *network;
    struct arg_examples examples;
    float centre[LINK_FEATURES], scale[LINK_FEATURES];
    float *weights, *raw_weights; /* for standardised inputs, and for raw ones */
};

static void measure_inputs(struct trainer *trainer)
{
    const struct arg_examples *examples = &trainer->examples;
    for (size_t f = 0; f < trainer->network->widths[0]; f++) {
        double sum = 0, squares = 0;
        for (size_t i = 0; i < examples->count; i++) {
            double value = examples->at[i].features[f];
            sum += value / (double)examples->count;
            squares += value * value / (double)examples->count;
        }
        trainer->centre[f] = (float)sum;
        trainer->scale[f] = (float)(1 / sqrt(squares - sum * sum + 0.01));
    }
}

static void link_derivatives(const struct arg_example *example, mlp_row *outputs,
                             mlp_row *derivatives, size_t i)
{
    const float time_weight = 0.3F; /* its errors are the largest */
    for (size_t k = 0; k < LINK_OUTPUTS; k++) {
        float estimate = k == LINK_LOG_ODDS ? 1 / (1 + expf(-outputs[k][i])) : outputs[k][i];
        derivatives[k][i] =
            (estimate - example->labels[k]) * (k == LINK_LOG_TIME ? time_weight : 1);
    }
}

/* A join of many pairs should have their mean TMRCA, which keeps diversity right. A small one is
 * often a mistake with a far older TMRCA, and their mean would make every tip too long: it should
 * have the geometric mean. */
static void time_derivatives(const struct arg_example *example, mlp_row *outputs,
                             mlp_row *derivatives, size_t i)
{
    const float many = 0.001F, share_weight = 10, most_weight = 3;
    const float *labels = example->labels;
    float log_time = example->features[0] + outputs[0][i], time = expf(log_time);
    float towards_mean = labels[JOIN_SHARE] / (labels[JOIN_SHARE] + many);
    float weight = fminf(0.5F + time, most_weight) * (1 + share_weight * labels[JOIN_SHARE]);
    derivatives[0][i] = weight * (towards_mean * fmaxf(1 - labels[JOIN_MEAN] / time, -20) +
                                  (1 - towards_mean) * (log_time - labels[JOIN_MEAN_LOG]));
}

static void add_gradient(struct trainer *trainer, mlp_row *values, mlp_row *derivatives,
                         float *gradient)
{
    struct arg_examples *all = &trainer->examples;
    const struct arg_example *examples[MLP_BLOCK];
    for (size_t i = 0; i < MLP_BLOCK; i++) {
        examples[i] = &all->at[random_below(&all->random, all->count)];
        __builtin_prefetch(examples[i]);
        __builtin_prefetch(examples[i]->labels);
    }
    for (size_t i = 0; i < MLP_BLOCK; i++)
        for (size_t f = 0; f < trainer->network->widths[0]; f++)
            values[f][i] = (examples[i]->features[f] - trainer->centre[f]) * trainer->scale[f];
    mlp_forward(trainer->network, trainer->weights, values);
    size_t first = mlp_first_output(trainer->network);
    for (size_t i = 0; i < MLP_BLOCK; i++)
        (trainer->lesson == LESSON_LINKS ? link_derivatives : time_derivatives)(
            examples[i], values + first, derivatives + first, i);
    mlp_backward(trainer->network, trainer->weights, values, derivatives, gradient);
}

static void fit(struct trainer *trainer, size_t steps)
{
    size_t count = mlp_parameters(trainer->network);
    mlp_row *values = xaligned(mlp_units(trainer->network), sizeof(mlp_row));
    mlp_row *derivatives = xaligned(mlp_units(trainer->network), sizeof(mlp_row));
    float *gradient = NEW(float, count);
    struct adam adam = adam_new(count, steps, 4e-3);
    measure_inputs(trainer);
    for (size_t step = 0; step < steps; step++) {
        for (int block = 0; block < BLOCKS_PER_STEP; block++)
            add_gradient(trainer, values, derivatives, gradient);
        adam_step(&adam, trainer->weights, gradient);
    }
    adam_free(&adam);
    FREE_ALL(values, derivatives, gradient);
    memcpy(trainer->raw_weights, trainer->weights, count * sizeof(float));
    mlp_convert_inputs(trainer->network, trainer->raw_weights, trainer->centre, trainer->scale,
                       true);
}

/* Which links are offered depends on the network that judged those before. So its first round
 * builds trees with random weights, and the later ones with better, each from four times the data.
 */
static int train(struct trainer *trainer, const struct cli_args *args, size_t steps)
{
    struct arg_examples *examples = &trainer->examples;
    bool links = trainer->lesson == LESSON_LINKS;
    for (size_t every = links ? 16 : 1; every; every /= 4) {
        examples->count = 0;
        for (size_t i = 0; i < args->count; i += every)
            if ((links ? take_links(examples, args->operands[i], trainer->raw_weights)
                       : take_joins(examples, args->operands[i])) < 0)
                return -1;
        if (!examples->count) return fail("there are no examples");
        report_note("%zu examples", examples->count);
        fit(trainer, MAX(steps / every, 1));
    }
    return 0;
}

int main(int argc, char **argv)
{
    static struct trainer trainer;
    const char *path = NULL;
    int64_t seed = 101, steps = 150000;
    const struct cli_option options[] = {
        CLI_CHOICE(0, "lesson", "links|times", &trainer.lesson, "which network to fit"),
        CLI_INT(0, "steps", "N", &steps, 1, 1e9, "of 256 examples each, in the last round"),
        CLI_INT(0, "seed", "N", &seed, 0, 1e18, "for the first weights and the choice of examples"),
        CLI_OUTPUT(&path),
        CLI_END,
    };
    const struct cli_tool tool = {"arg-train", "FOLDER...", "Fit one of tmrca-arg's networks.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    trainer.network = trainer.lesson == LESSON_LINKS ? &LINK_NETWORK : &TIME_NETWORK;
    size_t count = mlp_parameters(trainer.network);
    trainer.examples.random.state = (uint64_t)seed;
    trainer.weights = NEW(float, count);
    trainer.raw_weights = NEW(float, count);
    mlp_initialise(trainer.network, trainer.weights, &trainer.examples.random);
    memcpy(trainer.raw_weights, trainer.weights, count * sizeof(float));
    if (train(&trainer, &args, (size_t)steps) < 0) return 1;
    struct output *out = output_open(path, OUTPUT_BINARY);
    if (out) output_write(out, trainer.raw_weights, count * sizeof(float));
    return cli_status(output_close(out, 0));
}
