/* Turn tmrca-scan's summary of a neutral simulation into examples for mlp-train. */
#include <stdlib.h>

#include "analysis/scan/scan.h"
#include "base/random.h"
#include "lesson.h"

/* An even sample of the trials. */
struct reservoir {
    struct trial *trials;
    size_t capacity, seen;
    struct random random;
};

static void observe(void *context, const struct trial *trial)
{
    struct reservoir *kept = context;
    size_t at = kept->seen++;
    if (at >= kept->capacity) at = random_below(&kept->random, kept->seen);
    if (at < kept->capacity) kept->trials[at] = *trial;
}

int main(int argc, char **argv)
{
    int64_t seed = 1, wanted = 200;
    const struct cli_option options[] = {
        CLI_INT(0, "wanted", "N", &wanted, 1, 1e6, "at most so many examples (200)"),
        CLI_INT(0, "seed", "N", &seed, 0, 1e18, "for their choice"),
        CLI_END,
    };
    const struct cli_tool tool = {"scan-examples", "[SUMMARY]", "Make examples for mlp-train.", 1,
                                  options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    struct reservoir kept = {
        NEW(struct trial, (size_t)wanted), (size_t)wanted, 0, {(uint64_t)seed}};
    const struct scan_options scan = {
        .least_callable = 0.3,
        .scoring = {.tests = true, .observer = observe, .context = &kept},
        .style = {.bedgraph = true},
        .output = "/dev/null"};
    struct output *out = scan_run(&scan, &args) == 0 ? output_open(NULL, OUTPUT_BINARY) : NULL;
    for (size_t i = 0; out && i < MIN(kept.seen, kept.capacity); i++) {
        const struct example example = {.truth = kept.trials[i].statistic, .weight = 1};
        output_write(out, &example, sizeof example);
        output_write(out, kept.trials[i].features, sizeof kept.trials[i].features);
    }
    free(kept.trials);
    return cli_status(output_close(out, 0));
}
