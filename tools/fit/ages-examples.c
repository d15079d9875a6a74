/* Turn a simulation's stream and true ages into examples for ages-train. */
#include <stdlib.h>

#include "ages-example.h"
#include "analysis/ages/dating.h"
#include "base/cli.h"
#include "base/random.h"
#include "base/table.h"

struct truth {
    int64_t position;
    double frequency, branch[2];
};

struct sampling {
    struct truth *truths;
    size_t count, capacity;
    int lesson;
    double keep;
    struct random random;
    struct output *out;
};

static int read_truth(struct sampling *run, const char *path)
{
    enum { POS = 1, COUNT = 3, HAPLOTYPES, BRANCH = 6 };
    struct table table;
    int got = table_open(&table, path) < 0 ? -1 : table_next(&table);
    while (got > 0 && (got = table_next(&table)) > 0) {
        struct truth truth;
        double haplotypes;
        if (table_integer(&table, POS, "position", &truth.position) < 0 ||
            table_real(&table, COUNT, "count", &truth.frequency) < 0 ||
            table_real(&table, HAPLOTYPES, "haplotypes", &haplotypes) < 0 ||
            table_real(&table, BRANCH, "time", &truth.branch[0]) < 0 ||
            table_real(&table, BRANCH + 1, "time", &truth.branch[1]) < 0) {
            got = -1;
            break;
        }
        truth.position--;
        truth.frequency /= haplotypes;
        PUSH(run->truths, run->count, run->capacity, truth);
    }
    table_close(&table);
    return got;
}

/* Rare variants are many and easy, so fewer are kept. The choice looks at nothing that the network
 * cannot see, and so leaves it calibrated. */
static bool is_chosen(struct sampling *run, const struct variant *variant)
{
    double frequency = (double)variant->count / variant->called;
    return random_uniform(&run->random) < run->keep * fmin(0.3 + 1.3 * sqrt(frequency), 1);
}

static void write_example(struct sampling *run, const struct dating *dating, size_t t)
{
    const struct target *target = &dating->targets[t];
    const struct sample_context *sample = &dating->sample;
    const struct site *site = &dating->chunk->sites[target->site];
    uint32_t at = FIRST_FROM(run->truths, (uint32_t)run->count, site->position);
    if (at == run->count || run->truths[at].position != site->position) return;
    const struct truth *truth = &run->truths[at];
    bool told_apart = site->polarity == POLARITY_UNKNOWN && fabs(truth->frequency - 0.5) > 0.004;
    if (run->lesson == LESSON_POLARITY && !told_apart) return;

    double unit = 2 * sample->header->ne;
    struct example example = {
        .prior = *prior_at(&sample->prior, target->count, target->called),
        .prior_log_odds = prior_log_odds(sample, target),
        .branch = {(float)(truth->branch[0] / unit), (float)(truth->branch[1] / unit)},
        .derived = (float)(truth->frequency < 0.5),
        .count = (float)target->count,
    };
    genotype_features(sample, target, example.features);
    if (run->lesson == LESSON_AGE) {
        struct spread spreads[SIDES];
        struct bound bounds[SIDES];
        dating_bounds(dating, t, spreads, bounds);
        pair_features(sample, target, spreads, bounds, example.features + GENOTYPE_FEATURES);
    }
    output_write(run->out, &example, sizeof example);
}

static int write_chunk(struct sampling *run, struct dating *dating, struct merge *merge)
{
    const struct chunk *chunk = &merge->chunk;
    bool *marks = NEW(bool, chunk->variant_count);
    for (uint32_t v = 0; v < chunk->variant_count; v++) {
        const struct variant *variant = &chunk->variants[v];
        marks[v] = variant->status == VARIANT_USED && is_chosen(run, variant);
    }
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
    struct sampling run = {.keep = 1};
    const char *truth = NULL;
    int64_t seed = 1;
    const struct cli_option options[] = {
        CLI_TEXT(0, "truth", "FILE", &truth, "ages.tsv from coalpipe-simulate"),
        CLI_CHOICE(0, "lesson", LESSONS, &run.lesson, "polarity needs no TMRCAs"),
        CLI_REAL(0, "keep", "SHARE", &run.keep, 0, 100, "of the common variants (default 1)"),
        CLI_INT(0, "seed", "N", &seed, 0, 1e18, "for the choice of variants"),
        CLI_END,
    };
    const struct cli_tool tool = {"ages-examples", "[STREAM]", "Make examples for ages-train.", 1,
                                  options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (!truth) cli_misuse("--truth is needed");
    run.random.state = (uint64_t)seed;

    struct merge merge;
    int got = merge_open(&merge, args.operands, args.count, EVERY_SHARD);
    struct dating dating = {.sample.header = merge.header, .threads = args.threads};
    if (got == 0 && run.lesson == LESSON_AGE)
        got = header_expect(merge.header, CONTENT_TMRCAS, merge.name);
    if (got == 0) got = read_truth(&run, truth);
    if (got == 0 && !(run.out = output_open(NULL, OUTPUT_BINARY))) got = -1;
    while (got >= 0 && (got = merge_chunk(&merge)) > 0) got = write_chunk(&run, &dating, &merge);
    dating_free(&dating);
    merge_close(&merge);
    free(run.truths);
    return cli_status(output_close(run.out, got));
}
