/* cnn-explain: what a model attends to, as tables. */
#include <stdlib.h>

#include "tmrca/cnn/explain.h"

#define ANALYSIS_NAMES "saliency|perturbation|probe"
static const struct analysis *const ANALYSES[] = {&saliency_analysis, &perturbation_analysis,
                                                  &probe_analysis};

struct explanation {
    struct decoder_options decoding;
    struct explain_options options;
    const struct analysis *analysis;
    int64_t pairs;

    struct decoder decoder;
    struct reader reader;
    struct engine engine;
    struct chunk chunk;
    struct batch batch;
    void *tallies;
    uint64_t explained;
};

static int explain_batch(struct explanation *run, uint32_t count)
{
    run->batch.count = count;
    if (decoder_run(&run->decoder, 0, &run->batch) < 0) return -1;
    for (size_t i = 0; i < count; i++, run->explained++) {
        struct explained_pair pair = {&run->options, &run->decoder, &run->engine,
                                      {0},           &run->batch,   i};
        if (decoder_begin_pairs(&run->decoder, &run->engine, &pair.window, run->batch.pairs + i,
                                1) < 0 ||
            run->analysis->add(run->tallies, &pair) < 0)
            return -1;
    }
    return 0;
}

static int explain_chunk(struct explanation *run)
{
    if (decoder_begin_chunk(&run->decoder, &run->chunk) < 0) return -1;
    uint64_t left = run->decoder.panel.rows.bins.end ? (uint64_t)run->pairs : 0;
    int got;
    report_chunk_progress(&run->chunk, 0);
    while ((got = reader_batch(&run->reader, &run->chunk, &run->batch)) > 0) {
        uint32_t count = (uint32_t)MIN(left, run->batch.count);
        if (count && explain_batch(run, count) < 0) return -1;
        left -= count;
    }
    return got;
}

static int explain(struct explanation *run, const struct cli_args *args, struct output *out)
{
    const struct model *model = &run->decoder.model;
    struct engine_size size = {run->analysis->outputs, true};
    if (decoder_open(&run->decoder, run->decoding, &run->reader, args->operands[0], args->threads) <
            0 ||
        engine_open(&run->engine, &run->decoder.kernels, &model->network, model->parameters, size) <
            0)
        return -1;
    run->tallies = run->analysis->open(&run->engine, &run->options);
    int got;
    while ((got = reader_chunk(&run->reader, &run->chunk)) > 0)
        if (explain_chunk(run) < 0) return -1;
    if (got < 0) return -1;
    if (!run->explained) return fail("%s holds no pairs with sites", run->reader.name);
    run->analysis->write(run->tallies, &model->network, out);
    return 0;
}

int main(int argc, char **argv)
{
    struct explanation run = {.options = {.recent = 200, .deep = 100000, .shift = 0.05},
                              .pairs = 100};
    const char *output = NULL;
    int analysis = 0;
    const struct cli_option options[] = {
        CLI_CHOICE('a', "analysis", ANALYSIS_NAMES, &analysis, "default saliency"),
        CLI_DECODER(&run.decoding),
        CLI_INT(0, "pairs", "N", &run.pairs, 1, 1e12, "the first N of each chunk (default 100)"),
        CLI_REAL(0, "recent", "GENERATIONS", &run.options.recent, 0, 1e9, "saliency (default 200)"),
        CLI_REAL(0, "deep", "GENERATIONS", &run.options.deep, 0, 1e9, "saliency (default 100000)"),
        CLI_INT(0, "bin", "SITES", &run.options.bin, 1, 1e6, "saliency: offsets to a row"),
        CLI_REAL(0, "shift", "X", &run.options.shift, 0, 0.5,
                 "perturbation: of the frequency (default 0.05)"),
        CLI_OUTPUT(&output),
        CLI_END};
    const struct cli_tool tool = {"cnn-explain", "[STREAM]",
                                  "Show what a model attends to in the pairs from vcf2pairs.", 1,
                                  options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (run.options.recent > run.options.deep) cli_misuse("--recent must not exceed --deep");
    if (run.decoding.list_devices) return cli_status(device_list());
    run.analysis = ANALYSES[analysis];

    struct output *out = output_open(output, OUTPUT_TEXT);
    int result = out ? output_close(out, explain(&run, &args, out)) : -1;
    free(run.tallies);
    batch_free(&run.batch);
    chunk_free(&run.chunk);
    engine_close(&run.engine);
    decoder_close(&run.decoder);
    reader_close(&run.reader);
    return cli_status(result);
}
