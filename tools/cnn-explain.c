/* cnn-explain: what a model attends to, as tables. */
#include <stdlib.h>

#include "cnn/explain.h"

#define ANALYSIS_NAMES "saliency|perturbation|probe"
static const struct analysis *const ANALYSES[] = {&saliency_analysis, &perturbation_analysis,
                                                  &probe_analysis};

struct job {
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
    uint64_t subjects;
};

static int explain_batch(struct job *job, uint32_t count)
{
    const struct decoder_worker *worker = &job->decoder.workers[0];
    job->batch.count = count;
    if (decoder_run(&job->decoder, 0, &job->batch) < 0) return -1;
    for (size_t i = 0; i < count; i++, job->subjects++) {
        struct subject subject = {&job->options,       &job->engine,
                                  &job->decoder.panel, job->decoder.anchors.span,
                                  &worker->tracks[i],  &worker->estimates[i]};
        if (job->analysis->add(job->tallies, &subject) < 0) return -1;
    }
    return 0;
}

static int explain_chunk(struct job *job)
{
    if (decoder_begin_chunk(&job->decoder, &job->chunk) < 0) return -1;
    uint64_t left = job->decoder.anchors.span.end ? (uint64_t)job->pairs : 0;
    int got;
    report_chunk_progress(&job->chunk, 0);
    while ((got = reader_batch(&job->reader, &job->chunk, &job->batch)) > 0) {
        uint32_t count = (uint32_t)MIN(left, job->batch.count);
        if (count && explain_batch(job, count) < 0) return -1;
        left -= count;
    }
    return got;
}

static int explain(struct job *job, const struct cli_args *args, struct output *out)
{
    const struct model *model = &job->decoder.model;
    struct engine_size size = {1, 1, job->analysis->outputs, true};
    if (decoder_open(&job->decoder, job->decoding, &job->reader, args->operands[0], args->threads) <
            0 ||
        engine_open(&job->engine, &job->decoder.kernels, &model->network, model->parameters, size) <
            0)
        return -1;
    job->tallies = job->analysis->open(&job->engine, &job->options);
    int got;
    while ((got = reader_chunk(&job->reader, &job->chunk)) > 0)
        if (explain_chunk(job) < 0) return -1;
    if (got < 0) return -1;
    if (!job->subjects) return fail("%s holds no pairs with sites", job->reader.name);
    job->analysis->write(job->tallies, &model->network, out);
    return 0;
}

int main(int argc, char **argv)
{
    struct job job = {.options = {.recent = 200, .deep = 100000, .shift = 0.05}, .pairs = 100};
    const char *output = NULL;
    int analysis = 0;
    const struct cli_option options[] = {
        CLI_CHOICE('a', "analysis", ANALYSIS_NAMES, &analysis, "default saliency"),
        CLI_DECODER(&job.decoding),
        CLI_INT(0, "pairs", "N", &job.pairs, 1, 1e12, "the first N of each chunk (default 100)"),
        CLI_REAL(0, "recent", "GENERATIONS", &job.options.recent, 0, 1e9, "saliency (default 200)"),
        CLI_REAL(0, "deep", "GENERATIONS", &job.options.deep, 0, 1e9, "saliency (default 100000)"),
        CLI_INT(0, "bin", "SITES", &job.options.bin, 1, 1e6, "saliency: offsets to a row"),
        CLI_REAL(0, "shift", "X", &job.options.shift, 0, 0.5,
                 "perturbation: of the frequency (default 0.05)"),
        CLI_OUTPUT(&output),
        CLI_END};
    const struct cli_tool tool = {"cnn-explain", "[STREAM]",
                                  "Show what a model attends to in the pairs from vcf2pairs.", 1,
                                  options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (job.options.recent > job.options.deep) cli_misuse("--recent must not exceed --deep");
    if (job.decoding.list_devices) return cli_status(device_list());
    job.analysis = ANALYSES[analysis];

    struct output *out = output_open(output, OUTPUT_TEXT);
    int result = out ? output_close(out, explain(&job, &args, out)) : -1;
    free(job.tallies);
    batch_free(&job.batch);
    chunk_free(&job.chunk);
    engine_close(&job.engine);
    decoder_close(&job.decoder);
    reader_close(&job.reader);
    return cli_status(result);
}
