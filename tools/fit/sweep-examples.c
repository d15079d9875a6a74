/* Turn a simulation's TMRCAs into examples for selectvar's networks. With --weights, turn neutral
 * examples for the first network into those for the second. */
#include <stdio.h>
#include <stdlib.h>

#include "analysis/ages/variant_run.h"
#include "analysis/selection/networks.h"
#include "lesson.h"

struct sampling {
    int64_t position; /* of the selected allele, from 1; or 0 */
    double selection, wanted;
    struct random random;
    struct output *out;
};

/* Neutral variants are drawn so that their frequencies are about as even as selected ones'. */
static double chance_of(const struct variant *variant)
{
    double count = variant->polarity ? variant->count : variant->called / 4.0;
    return variant->status == VARIANT_USED && variant->count > 1 ? 0.06 + count / variant->called
                                                                 : 0;
}

static bool *choose(struct sampling *run, const struct chunk *chunk)
{
    bool *marks = NEW(bool, chunk->variant_count);
    double total = 0;
    for (uint32_t v = 0; v < chunk->variant_count; v++) total += chance_of(&chunk->variants[v]);
    for (uint32_t v = 0; v < chunk->variant_count; v++) {
        const struct variant *variant = &chunk->variants[v];
        marks[v] = run->position
                       ? variant->position + 1 == run->position
                       : random_uniform(&run->random) * total < run->wanted * chance_of(variant);
    }
    return marks;
}

static int write_chunk(struct sampling *run, struct dating *dating, struct merge *merge)
{
    bool *marks = choose(run, &merge->chunk);
    dating_choose(dating, &merge->chunk, marks);
    free(marks);
    dating_polarise(dating);
    if (dating_tally(dating, merge) < 0) return -1;
    struct sweep_context context = sweep_context_of(&dating->sample);
    struct example example = {.truth = (float)strength_of(run->selection, merge->header->ne),
                              .weight = 1};
    for (size_t t = 0; t < dating->count; t++) {
        static struct spread spreads[SIDES];
        float features[SWEEP_FEATURES];
        const struct target *target = &dating->targets[t];
        const struct variant *variant = &merge->chunk.variants[target->variant];
        const char *derived =
            merge->chunk.text + (target->flipped ? variant->base : variant->allele);
        /* The selected allele is a G, and teaches nothing if it is taken for the ancestor. */
        if (run->position && *derived != 'G') continue;
        if (!sweep_features(dating, &context, t, spreads, features)) continue;
        output_write(run->out, &example, sizeof example);
        output_write(run->out, features, sizeof features);
    }
    sweep_context_free(&context);
    return 0;
}

static int write_examples(struct sampling *run, const struct cli_args *args)
{
    const struct variant_options options = {0};
    struct variant_run variants = {0};
    int got = variant_run_open(&variants, &options, args);
    while (got >= 0 && (got = merge_chunk(&variants.merge)) > 0)
        got = write_chunk(run, &variants.dating, &variants.merge);
    variant_run_close(&variants);
    return got;
}

static size_t read_block(mlp_row *values)
{
    struct example example;
    float features[SWEEP_FEATURES];
    size_t count = 0;
    for (; count < MLP_BLOCK && fread(&example, sizeof example, 1, stdin) &&
           fread(features, sizeof features, 1, stdin);
         count++)
        for (size_t f = 0; f < SWEEP_FEATURES; f++) values[f][count] = features[f];
    return count;
}

static int write_scores(const char *path, struct output *out)
{
    size_t parameters = mlp_parameters(&SWEEP_NETWORK);
    float *weights = NEW(float, parameters);
    mlp_row *values = NEW(mlp_row, mlp_units(&SWEEP_NETWORK));
    FILE *file = fopen(path, "rb");
    bool whole = file && fread(weights, sizeof *weights, parameters, file) == parameters;
    for (size_t count; whole && (count = read_block(values));) {
        mlp_forward(&SWEEP_NETWORK, weights, values);
        for (size_t i = 0; i < count; i++) {
            struct example example = {
                .truth = values[mlp_first_output(&SWEEP_NETWORK) + SWEEP_SCORE][i], .weight = 1};
            output_write(out, &example, sizeof example);
            for (size_t f = 0; f < CIRCUMSTANCES; f++)
                output_write(out, &values[f][i], sizeof(float));
        }
    }
    if (file) fclose(file);
    FREE_ALL(weights, values);
    return whole ? 0 : fail("cannot read %s, or it is too short", path);
}

int main(int argc, char **argv)
{
    struct sampling run = {.wanted = 100};
    const char *weights = NULL;
    int64_t seed = 1;
    const struct cli_option options[] = {
        CLI_INT(0, "position", "POS", &run.position, 1, 1e12, "of the selected allele"),
        CLI_REAL(0, "selection", "S", &run.selection, 0, 1e3, "its advantage"),
        CLI_REAL(0, "wanted", "N", &run.wanted, 0, 1e9, "or about how many neutral ones a chunk"),
        CLI_INT(0, "seed", "N", &seed, 0, 1e18, "for their choice"),
        CLI_TEXT(0, "weights", "FILE", &weights, "score the examples on standard input"),
        CLI_END,
    };
    const struct cli_tool tool = {"sweep-examples", "[STREAM]", "Make examples for mlp-train.", 1,
                                  options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    run.random.state = (uint64_t)seed;
    if (!(run.out = output_open(NULL, OUTPUT_BINARY))) return 1;
    int result = weights ? write_scores(weights, run.out) : write_examples(&run, &args);
    return cli_status(output_close(run.out, result));
}
