/* From the stream of a simulation that has all its variants, make examples for mlp-train: the data
 * as they are, and as they would be after low coverage. */
#include <stdlib.h>

#include "base/cli.h"
#include "base/output.h"
#include "base/random.h"
#include "lesson.h"
#include "popgen/rare_loss.h"
#include "stream/merge.h"

enum { COPIES = 8 };
static const double LEAST_LOSS = 0.25, MOST_LOSS = 0.8, RATE_ERROR = 0.15;

static void describe(struct spectrum *spectrum, struct sharing *sharing,
                     const struct header *header, const struct chunk *chunk)
{
    double called = 0;
    for (uint32_t s = 0; s < chunk->site_count; s++) called += chunk->sites[s].called;
    spectrum_init(spectrum, (uint32_t)lround(called / chunk->site_count));
    for (uint32_t s = 0; s < chunk->site_count; s++)
        spectrum_add(spectrum, chunk->sites[s].count, chunk->sites[s].called);
    spectrum->mutations = header->mu * chunk_mutable_bp(chunk, WHOLE_CONTIG);
    spectrum->morgans = chunk_morgans(chunk, chunk->sites[chunk->site_count - 1].position) -
                        chunk_morgans(chunk, chunk->sites[0].position);
    sharing_add(sharing, chunk, 1);
}

static void write_example(struct output *out, const struct spectrum *whole,
                          const struct sharing *sharing, double loss, struct random *random)
{
    struct spectrum left = *whole;
    left.sites = NEW(double, whole->haplotypes / 2 + 2);
    for (uint32_t k = 1; k <= whole->haplotypes / 2; k++) {
        double lost = pow(loss, k), sites = whole->sites[k];
        left.sites[k] =
            fmax(sites * (1 - lost) + sqrt(sites * lost * (1 - lost)) * random_normal(random), 0);
    }
    float features[LOSS_FEATURES];
    if (loss_features(&left, sharing, RATE_ERROR * random_normal(random), features)) {
        output_write(out, &(struct example){.truth = (float)loss, .weight = 1},
                     sizeof(struct example));
        output_write(out, features, sizeof features);
    }
    spectrum_free(&left);
}

int main(int argc, char **argv)
{
    int64_t seed = 1;
    const struct cli_option options[] = {CLI_INT(0, "seed", "N", &seed, 0, 1e18, "for the losses"),
                                         CLI_END};
    const struct cli_tool tool = {"loss-examples", "[STREAM]", "Make examples for mlp-train.", 1,
                                  options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    struct random random = {(uint64_t)seed};
    struct merge merge;
    struct output *out = NULL;
    int got = merge_open(&merge, args.operands, args.count, ANY_SHARDS);
    merge.sparse = true;
    if (got == 0 && !(out = output_open(NULL, OUTPUT_BINARY))) got = -1;
    for (bool first = true; got >= 0 && (got = merge_chunk(&merge)) > 0; first = false) {
        if (!first || !merge.chunk.site_count) continue;
        struct spectrum spectrum;
        struct sharing sharing = {0};
        describe(&spectrum, &sharing, merge.header, &merge.chunk);
        for (int i = 0; i < COPIES; i++) {
            write_example(out, &spectrum, &sharing, 0, &random);
            write_example(out, &spectrum, &sharing,
                          LEAST_LOSS + (MOST_LOSS - LEAST_LOSS) * random_uniform(&random), &random);
        }
        spectrum_free(&spectrum);
    }
    merge_close(&merge);
    return cli_status(output_close(out, got));
}
