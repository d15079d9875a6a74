/* Turn a simulation's stream and true ages into examples for mlp-train. */
#include <stdlib.h>
#include <string.h>

#include "analysis/ages/dating.h"
#include "analysis/ages/networks.h"
#include "base/cli.h"
#include "base/table.h"
#include "lesson.h"

struct truth {
    char derived[4];
    double branch[2];
};

struct sampling {
    struct truth *truths; /* of the variants v0, v1, ... */
    size_t count, capacity;
    int lesson;
    double wanted, keep;
    struct random random;
    struct output *out;
};

static int read_truth(struct sampling *run, const char *path)
{
    enum { DERIVED = 1, BRANCH };
    struct table table;
    int got = table_open(&table, path);
    while (got >= 0 && (got = table_next(&table)) > 0) {
        struct truth truth = {0};
        if (table_real(&table, BRANCH, "time", &truth.branch[0]) < 0 ||
            table_real(&table, BRANCH + 1, "time", &truth.branch[1]) < 0)
            got = -1;
        else
            memcpy(truth.derived, table.fields[DERIVED], strnlen(table.fields[DERIVED], 3));
        PUSH(run->truths, run->count, run->capacity, truth);
    }
    table_close(&table);
    run->keep = run->wanted / (double)(run->count + 1);
    return got;
}

/* Rare variants are many and easy, so fewer are kept. The choice looks at nothing that the network
 * cannot see, and so leaves it calibrated. */
static bool is_chosen(struct sampling *run, const struct variant *variant)
{
    double frequency = (double)variant->count / MAX(variant->called, 1);
    if (run->lesson == LESSON_POLARITY) frequency = fmin(frequency, 1 - frequency);
    return variant->status != VARIANT_FIXED &&
           random_uniform(&run->random) < run->keep * fmin(0.6 + 2.6 * sqrt(frequency), 2);
}

static void write_example(struct sampling *run, const struct dating *dating, size_t t)
{
    const struct sample_context *sample = &dating->sample;
    bool for_age = run->lesson == LESSON_AGE;
    struct target target = for_age ? dating->targets[t] : unpolarised(dating->targets[t]);
    const struct variant *variant = &sample->chunk->variants[target.variant];
    const char *text = sample->chunk->text;
    size_t number = strtoul(text + variant->id + 1, NULL, 10);
    if (number >= run->count) return;
    const struct truth *truth = &run->truths[number];
    const struct prior_age *prior = prior_at(&sample->prior, target.count, target.called);
    struct example example = {
        .prior_log_mean = prior->log_mean,
        .prior_mean_log = prior->mean_log,
        .prior_log_odds = prior_log_odds(sample, &target),
        .weight = 1,
        .truth = (float)!strcmp(truth->derived,
                                text + (target.flipped ? variant->base : variant->allele)),
    };
    double since = oldest_carrier(sample, &target), least = 0.01 * expf(prior->mean_log);
    for (int end = 0; end < 2; end++)
        example.branch[end] =
            (float)fmax((truth->branch[end] - since) / (2 * sample->header->ne), end * least);
    float features[AGE_FEATURES];
    genotype_features(sample, &target, features);
    if (for_age) {
        static struct spread spreads[SIDES];
        struct bound bounds[SIDES];
        dating_bounds(dating, t, spreads, bounds);
        pair_features(sample, &target, spreads, bounds, features + GENOTYPE_FEATURES);
    }
    output_write(run->out, &example, sizeof example);
    output_write(run->out, features,
                 (for_age ? AGE_FEATURES : GENOTYPE_FEATURES) * sizeof *features);
}

static int write_chunk(struct sampling *run, struct dating *dating, struct merge *merge)
{
    const struct chunk *chunk = &merge->chunk;
    bool *marks = NEW(bool, chunk->variant_count);
    for (uint32_t v = 0; v < chunk->variant_count; v++)
        marks[v] = is_chosen(run, &chunk->variants[v]);
    dating_choose(dating, chunk, marks);
    free(marks);
    if (run->lesson == LESSON_AGE) {
        dating_polarise(dating);
        if (dating_tally(dating, merge) < 0) return -1;
    }
    for (size_t t = 0; t < dating->count; t++) write_example(run, dating, t);
    return 0;
}

int main(int argc, char **argv)
{
    struct sampling run = {.wanted = 1000};
    const char *truth = NULL;
    int64_t seed = 1;
    bool all_pairs = false;
    const struct cli_option options[] = {
        CLI_TEXT(0, "truth", "FILE", &truth, "truth.tsv from mixture.py"),
        CLI_CHOICE(0, "lesson", LESSONS, &run.lesson, "polarity needs no TMRCAs"),
        CLI_REAL(0, "wanted", "N", &run.wanted, 0, 1e9, "about how many examples (1000)"),
        CLI_FLAG(0, "all-pairs", &all_pairs, "tally no subsample, as summaries of version 1 did"),
        CLI_INT(0, "seed", "N", &seed, 0, 1e18, "for the choice of variants"),
        CLI_END,
    };
    const struct cli_tool tool = {"ages-examples", "[STREAM]", "Make examples for mlp-train.", 1,
                                  options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (!truth) cli_misuse("--truth is needed");
    run.random.state = (uint64_t)seed;

    struct merge merge;
    int got = merge_open(&merge, args.operands, args.count, EVERY_SHARD);
    merge.sparse = true;
    struct dating dating = {.sample.header = merge.header,
                            .threads = args.threads,
                            .tallying = all_pairs ? TALLY_ALL : TALLY_SUBSAMPLE};
    if (got == 0 && run.lesson == LESSON_AGE)
        got = header_expect(merge.header, CONTENT_TMRCAS, merge.name);
    if (got == 0) dating.sample.is_array = provenance_of(merge.header).calibration == FOR_ARRAY;
    if (got == 0) got = read_truth(&run, truth);
    if (got == 0 && !(run.out = output_open(NULL, OUTPUT_BINARY))) got = -1;
    while (got >= 0 && (got = merge_chunk(&merge)) > 0) got = write_chunk(&run, &dating, &merge);
    dating_free(&dating);
    merge_close(&merge);
    free(run.truths);
    return cli_status(output_close(run.out, got));
}
