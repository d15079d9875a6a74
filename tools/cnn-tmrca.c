/* cnn-tmrca: TMRCAs and breakpoints from a convolutional network. */
#include "base/output.h"
#include "cnn/decoder.h"
#include "stream/stage.h"

/* The paper's best cut, and what it comes to when the classes are not balanced. */
#define BALANCED_THRESHOLD 0.7
#define CALIBRATED_THRESHOLD 0.2

struct job {
    struct decoder_options options;
    struct decoder decoder;
    struct reader reader;
    const char *output;
    bool piecewise, describe;
    double threshold;
};

static int begin_chunk(void *context, struct chunk *chunk)
{
    struct job *job = context;
    chunk_row_per_point(chunk);
    return decoder_begin_chunk(&job->decoder, chunk);
}

static int work(void *context, int worker, const struct chunk *chunk, struct batch *batch)
{
    struct job *job = context;
    if (decoder_run(&job->decoder, worker, batch) < 0) return -1;
    if (job->piecewise) points_make_piecewise(batch, chunk->row_count, job->threshold);
    return 0;
}

static int decode(struct job *job, const struct cli_args *args)
{
    static const struct stage stage = {begin_chunk, work};
    const struct model *model = &job->decoder.model;
    if (decoder_open(&job->decoder, job->options, &job->reader, args->operands[0], args->threads) <
        0)
        return -1;
    if (job->threshold < 0)
        job->threshold =
            model->network.loss == LOSS_PAPER ? BALANCED_THRESHOLD : CALIBRATED_THRESHOLD;
    /* Shards that were decoded differently must not be mixed. */
    uint32_t settings[] = {model_digest(model),
                           job->piecewise ? (uint32_t)(1e6 * job->threshold) + 1 : 0,
                           model->network.inputs->kind};
    struct stage_product product = {job->output, CONTENT_TMRCAS, "cnn",
                                    PLANE_SHAPE | PLANE_BREAKPOINT,
                                    (struct bytes){(uint8_t *)settings, sizeof settings, 0}};
    return stage_run(&stage, job, &job->reader, &product, args);
}

static int describe(const struct job *job)
{
    struct model model;
    struct output *out = NULL;
    int result = model_load(&model, job->options.model ? job->options.model : "sequence");
    if (result == 0 && (out = output_open(job->output, OUTPUT_TEXT))) {
        kstring_t text = KS_INITIALIZE;
        model_describe(&model, &text);
        output_write(out, text.s, text.l);
        ks_free(&text);
    }
    model_free(&model);
    return out ? output_close(out, 0) : -1;
}

int main(int argc, char **argv)
{
    struct job job = {.threshold = -1};
    const struct cli_option options[] = {
        CLI_DECODER(&job.options),
        CLI_FLAG(0, "piecewise", &job.piecewise, "one mean for each segment between breakpoints"),
        CLI_REAL(0, "threshold", "P", &job.threshold, 0, 1,
                 "the chance of a breakpoint that starts a segment (default 0.2)"),
        CLI_INT(0, "tile", "SITES", &job.options.tile, 16, 1e5,
                "sites in a pass; changes only speed and memory"),
        CLI_FLAG(0, "describe", &job.describe, "print the model's layers and training, and stop"),
        CLI_OUTPUT(&job.output),
        CLI_END};
    const struct cli_tool tool = {
        "cnn-tmrca", "[STREAM]",
        "Estimate TMRCAs and breakpoints with a network, after vcf2pairs or gsmc-backward.", 1,
        options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (job.threshold >= 0 && !job.piecewise) cli_misuse("--threshold needs --piecewise");
    if (job.options.list_devices) return cli_status(device_list());
    if (job.describe) return cli_status(describe(&job));

    int result = decode(&job, &args);
    decoder_close(&job.decoder);
    reader_close(&job.reader);
    return cli_status(result);
}
