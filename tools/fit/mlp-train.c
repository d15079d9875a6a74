/* Fit one of the small networks to the output of one of the *-examples programs.
 *
 * Given its branch, a mutation's age is uniform along it. The losses are averaged over that
 * distribution exactly, which takes half of the noise out of the examples. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/ages/networks.h"
#include "analysis/scan/test.h"
#include "analysis/selection/networks.h"
#include "base/cli.h"
#include "base/output.h"
#include "fitting/adam.h"
#include "fitting/backpropagation.h"
#include "lesson.h"
#include "popgen/rare_loss.h"

enum { BLOCKS_PER_STEP = 8, SCALING_EXAMPLES = 100000 };
enum { MOST_FEATURES = MAX((int)AGE_FEATURES, (int)SWEEP_FEATURES) };
static const double WITHOUT_PAIRS = 0.12; /* the share of examples shown with genotypes alone */

struct trainer {
    int lesson;
    const struct mlp *network;
    const char *examples;
    size_t count, size; /* the second of each, in bytes */
    float centre[MOST_FEATURES], scale[MOST_FEATURES];
    float *weights, *gradient;
    mlp_row *values, *derivatives;
    struct random random;
};

static const void *map_file(const char *path, size_t unit, size_t *count)
{
    struct stat status;
    int fd = open(path, O_RDONLY);
    void *bytes = MAP_FAILED;
    if (fd >= 0 && fstat(fd, &status) == 0 && (size_t)status.st_size % unit == 0) {
        *count = (size_t)status.st_size / unit;
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    }
    if (fd >= 0) close(fd);
    if (bytes != MAP_FAILED) return bytes;
    report_error("cannot read %s, or its size is wrong", path);
    return NULL;
}

static const struct example *any_example(struct trainer *trainer)
{
    size_t number = random_below(&trainer->random, trainer->count);
    return (const struct example *)(trainer->examples + number * trainer->size);
}

static void measure_inputs(struct trainer *trainer)
{
    double sum[MOST_FEATURES] = {0}, squares[MOST_FEATURES] = {0};
    for (int i = 0; i < SCALING_EXAMPLES; i++) {
        const float *features = any_example(trainer)->features;
        for (size_t f = 0; f < trainer->network->widths[0]; f++) {
            sum[f] += features[f] / (double)SCALING_EXAMPLES;
            squares[f] += features[f] * features[f] / (double)SCALING_EXAMPLES;
        }
    }
    for (size_t f = 0; f < trainer->network->widths[0]; f++) {
        trainer->centre[f] = (float)sum[f];
        trainer->scale[f] = (float)(1 / sqrt(squares[f] - sum[f] * sum[f] + 0.01));
    }
}

static float sigmoid(float x)
{
    return 1 / (1 + expf(-x));
}

/* The derivative of the pinball loss at a quantile's log: the chance below it, less its level. */
static float pinball_derivative(const struct example *example, float log_time, double level)
{
    float length = fmaxf(example->branch[1] - example->branch[0], 1e-12F);
    return fminf(fmaxf((expf(log_time) - example->branch[0]) / length, 0), 1) - (float)level;
}

/* Returns the squared error of the mean. */
static double age_derivatives(const struct example *example, mlp_row *out, mlp_row *derivatives,
                              size_t i)
{
    const float tail_weight = 2, least_weight = 0.3F, most_weight = 3;
    float mean = expf(example->prior_log_mean + out[OUT_MEAN][i]);
    float truth = (example->branch[0] + example->branch[1]) / 2;
    /* Equation 14 of coalpipe-methods(7). A gamma deviance is fair to young variants. */
    derivatives[OUT_MEAN][i] =
        fminf(least_weight + mean, most_weight) * fmaxf(1 - truth / mean, -100);

    float median = example->prior_mean_log + out[OUT_MEDIAN][i];
    float below = pinball_derivative(example, median - softplus(out[OUT_BELOW][i]), INTERVAL_TAIL);
    float above =
        pinball_derivative(example, median + softplus(out[OUT_ABOVE][i]), 1 - INTERVAL_TAIL);
    derivatives[OUT_MEDIAN][i] =
        pinball_derivative(example, median, 0.5) + tail_weight * (below + above);
    derivatives[OUT_BELOW][i] = -tail_weight * below * sigmoid(out[OUT_BELOW][i]);
    derivatives[OUT_ABOVE][i] = tail_weight * above * sigmoid(out[OUT_ABOVE][i]);
    return (mean - truth) * (mean - truth);
}

/* Returns the cross-entropy. */
static double polarity_derivatives(const struct example *example, mlp_row *out,
                                   mlp_row *derivatives, size_t i)
{
    float log_odds = example->prior_log_odds + out[0][i];
    derivatives[0][i] = sigmoid(log_odds) - example->truth;
    return softplus(example->truth > 0 ? -log_odds : log_odds);
}

/* Whether any variants were lost is judged as a polarity is. */
static double loss_derivatives(const struct example *example, mlp_row *out, mlp_row *derivatives,
                               size_t i)
{
    struct example any = {.truth = example->truth > 0 ? 1 : 0};
    derivatives[LOSS_SHARE][i] = 4 * any.truth * (sigmoid(out[LOSS_SHARE][i]) - example->truth);
    return polarity_derivatives(&any, out + LOSS_ODDS, derivatives + LOSS_ODDS, i);
}

/* The strength is for the case that there was selection, so neutral examples leave it alone. */
static double sweep_derivatives(const struct example *example, mlp_row *out, mlp_row *derivatives,
                                size_t i)
{
    const float tail_weight = 2, truth = example->truth;
    struct example any = {.truth = truth > 0 ? 1 : 0};
    derivatives[SWEEP_MEDIAN][i] = 2 * any.truth * ((float)(out[SWEEP_MEDIAN][i] > truth) - 0.5F);
    derivatives[SWEEP_LOWER][i] =
        any.truth * tail_weight * ((float)(out[SWEEP_LOWER][i] > truth) - (float)INTERVAL_TAIL);
    derivatives[SWEEP_UPPER][i] =
        any.truth * tail_weight * ((float)INTERVAL_TAIL - (float)(out[SWEEP_UPPER][i] < truth));
    return polarity_derivatives(&any, out + SWEEP_SCORE, derivatives + SWEEP_SCORE, i);
}

/* Each quantile has a pinball loss, over the spread of its derivative and that of the statistic.
 * Returns whether the statistic is above the one at 1%. */
static double null_derivatives(const struct example *example, mlp_row *out, mlp_row *derivatives,
                               size_t i)
{
    enum { LAST = NULL_QUANTILES - 1 };
    double q[NULL_QUANTILES], above = 0;
    null_quantiles(out, i, q);
    double spread = (q[LAST] - q[0]) / LAST + 0.05;
    for (int k = LAST; k >= 0; k--) {
        double tail = NULL_TAILS[k];
        above += (tail - (example->truth > q[k])) / sqrt(tail * (1 - tail)) / spread;
        derivatives[k][i] = (float)(above * (k ? q[k] - q[k - 1] : 1) / NULL_QUANTILES);
    }
    return example->truth > q[LAST - 1];
}

static const struct {
    const struct mlp *network;
    double (*derivatives)(const struct example *, mlp_row *out, mlp_row *derivatives, size_t i);
} SYLLABUS[] = {[LESSON_AGE] = {&AGE_NETWORK, age_derivatives},
                [LESSON_POLARITY] = {&POLARITY_NETWORK, polarity_derivatives},
                [LESSON_LOSS] = {&LOSS_NETWORK, loss_derivatives},
                [LESSON_SWEEP] = {&SWEEP_NETWORK, sweep_derivatives},
                [LESSON_VARIANT_NULL] = {&VARIANT_NULL_NETWORK, null_derivatives},
                [LESSON_WINDOW_NULL] = {&WINDOW_NULL_NETWORK, null_derivatives}};

static double learn_block(struct trainer *trainer)
{
    const struct example *examples[MLP_BLOCK];
    size_t inputs = trainer->network->widths[0], first = mlp_first_output(trainer->network);
    for (size_t i = 0; i < MLP_BLOCK; i++) {
        examples[i] = any_example(trainer);
        for (size_t byte = 0; byte < trainer->size; byte += 64)
            __builtin_prefetch((const char *)examples[i] + byte);
    }
    for (size_t i = 0; i < MLP_BLOCK; i++) {
        bool hidden = random_uniform(&trainer->random) < WITHOUT_PAIRS;
        size_t shown = hidden && trainer->lesson == LESSON_AGE ? GENOTYPE_FEATURES : inputs;
        for (size_t f = 0; f < inputs; f++)
            trainer->values[f][i] =
                ((f < shown ? examples[i]->features[f] : 0) - trainer->centre[f]) *
                trainer->scale[f];
    }
    mlp_forward(trainer->network, trainer->weights, trainer->values);
    double loss = 0;
    for (size_t i = 0; i < MLP_BLOCK; i++) {
        loss += examples[i]->weight *
                SYLLABUS[trainer->lesson].derivatives(examples[i], trainer->values + first,
                                                      trainer->derivatives + first, i);
        for (size_t unit = first; unit < mlp_units(trainer->network); unit++)
            trainer->derivatives[unit][i] *= examples[i]->weight;
    }
    mlp_backward(trainer->network, trainer->weights, trainer->values, trainer->derivatives,
                 trainer->gradient);
    return loss / MLP_BLOCK;
}

static void train(struct trainer *trainer, size_t steps, double rate, double decay)
{
    size_t count = mlp_parameters(trainer->network), every = MAX(steps / 5, 1);
    struct adam adam = adam_new(count, steps, rate);
    double loss = 0;
    for (size_t step = 1; step <= steps; step++) {
        for (int block = 0; block < BLOCKS_PER_STEP; block++) loss += learn_block(trainer);
        adam_step(&adam, trainer->weights, trainer->gradient);
        double pace = (1 + cos(M_PI * (double)step / (double)steps)) / 2;
        float shrink = (float)(1 - decay * rate * pace);
        for (size_t i = 0; i < count; i++)
            trainer->weights[i] =
                fabsf(trainer->weights[i]) < 1e-15F ? 0 : trainer->weights[i] * shrink;
        if (step % every) continue;
        report_note("step %zu: loss %.4f", step, loss / (double)(every * BLOCKS_PER_STEP));
        loss = 0;
    }
    adam_free(&adam);
}

static int start_weights(struct trainer *trainer, const char *path)
{
    size_t size = mlp_parameters(trainer->network) * sizeof(float), copies;
    if (!path) {
        mlp_initialise(trainer->network, trainer->weights, &trainer->random);
        return 0;
    }
    const void *earlier = map_file(path, size, &copies);
    if (!earlier) return -1;
    memcpy(trainer->weights, earlier, size);
    mlp_convert_inputs(trainer->network, trainer->weights, trainer->centre, trainer->scale, false);
    return 0;
}

int main(int argc, char **argv)
{
    static struct trainer trainer;
    const char *path = NULL, *start = NULL;
    int64_t seed = 101, steps = 20000;
    double rate = 2e-3, decay = 0.1;
    const struct cli_option options[] = {
        CLI_CHOICE(0, "lesson", LESSONS, &trainer.lesson, "which network to fit"),
        CLI_TEXT(0, "start", "FILE", &start, "weights to go on from"),
        CLI_INT(0, "steps", "N", &steps, 1, 1e9, "of 512 examples each"),
        CLI_REAL(0, "rate", "X", &rate, 0, 1, "the peak learning rate"),
        CLI_REAL(0, "decay", "X", &decay, 0, 10, "of the weights, as a multiple of the rate"),
        CLI_INT(0, "seed", "N", &seed, 0, 1e18, "for the first weights and the order of examples"),
        CLI_OUTPUT(&path),
        CLI_END,
    };
    const struct cli_tool tool = {"mlp-train", "EXAMPLES", "Fit one of the small networks.", 1,
                                  options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    trainer.network = SYLLABUS[trainer.lesson].network;
    trainer.size = sizeof(struct example) + trainer.network->widths[0] * sizeof(float);
    trainer.examples = map_file(args.operands[0], trainer.size, &trainer.count);
    if (!trainer.examples) return 1;
    trainer.random.state = (uint64_t)seed;
    size_t count = mlp_parameters(trainer.network);
    trainer.weights = NEW(float, count);
    trainer.gradient = NEW(float, count);
    trainer.values = xaligned(mlp_units(trainer.network), sizeof(mlp_row));
    trainer.derivatives = xaligned(mlp_units(trainer.network), sizeof(mlp_row));

    measure_inputs(&trainer);
    if (start_weights(&trainer, start) < 0) return 1;
    train(&trainer, (size_t)steps, rate, decay);
    mlp_convert_inputs(trainer.network, trainer.weights, trainer.centre, trainer.scale, true);
    struct output *out = output_open(path, OUTPUT_BINARY);
    if (out) output_write(out, trainer.weights, count * sizeof(float));
    return cli_status(output_close(out, 0));
}
