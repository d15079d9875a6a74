/* cnn-tmrca: TMRCAs and breakpoints from a convolutional network. */
#include "base/cli.h"
#include "base/output.h"
#include "stream/stage.h"
#include "tmrca/cnn/decoder.h"

/* The paper's best cut, and what it comes to when the classes are not balanced. */
#define BALANCED_THRESHOLD 0.7
#define CALIBRATED_THRESHOLD 0.2

struct decoding {
    struct decoder_options options;
    struct decoder decoder;
    struct reader reader;
    const char *output;
    bool piecewise, describe;
    double threshold;
};

static int begin_chunk(void *context, struct chunk *chunk)
{
    struct decoding *run = context;
    if (decoder_begin_chunk(&run->decoder, chunk) < 0) return -1;
    decoder_set_rows(&run->decoder, chunk);
    return 0;
}

static int work(void *context, int worker, const struct chunk *chunk, struct batch *batch)
{
    struct decoding *run = context;
    if (decoder_run(&run->decoder, worker, batch) < 0) return -1;
    if (run->piecewise) rows_make_piecewise(chunk, batch, run->threshold);
    return 0;
}

static int decode(struct decoding *run, const struct cli_args *args)
{
    static const struct stage stage = {begin_chunk, work};
    const struct model *model = &run->decoder.model;
    if (decoder_open(&run->decoder, run->options, &run->reader, args->operands[0], args->threads) <
        0)
        return -1;
    if (run->threshold < 0)
        run->threshold =
            model->network.loss == LOSS_PAPER ? BALANCED_THRESHOLD : CALIBRATED_THRESHOLD;
    /* Shards that were decoded differently must not be mixed. */
    uint32_t settings[] = {model_digest(model),
                           run->piecewise ? (uint32_t)(1e6 * run->threshold) + 1 : 0,
                           model->network.inputs.kind};
    struct stage_product product = {run->output, CONTENT_TMRCAS, "cnn",
                                    PLANE_SHAPE | PLANE_BREAKPOINT,
                                    (struct bytes){(uint8_t *)settings, sizeof settings, 0}};
    return stage_run(&stage, run, &run->reader, &product, args->command, args->threads);
}

static int describe(const struct decoding *run)
{
    struct model model;
    struct output *out = NULL;
    int result = model_load(&model, run->options.model ? run->options.model : "sequence");
    if (result == 0 && (out = output_open(run->output, OUTPUT_TEXT))) {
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
    struct decoding run = {.threshold = -1};
    const struct cli_option options[] = {
        CLI_DECODER(&run.options),
        CLI_FLAG(0, "piecewise", &run.piecewise, "one mean for each segment between breakpoints"),
        CLI_REAL(0, "threshold", "P", &run.threshold, 0, 1,
                 "the chance of a breakpoint that starts a segment (default 0.2)"),
        CLI_INT(0, "tile", "BINS", &run.options.tile, 16, 1e5,
                "bins in a pass; changes only speed and memory"),
        CLI_FLAG(0, "describe", &run.describe, "print the model's layers and training, and stop"),
        CLI_OUTPUT(&run.output),
        CLI_END};
    const struct cli_tool tool = {
        "cnn-tmrca", "[STREAM]",
        "Estimate TMRCAs and breakpoints with a network, after vcf2pairs or gsmc-backward.", 1,
        options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (run.threshold >= 0 && !run.piecewise) cli_misuse("--threshold needs --piecewise");
    if (run.options.list_devices) return cli_status(device_list());
    if (run.describe) return cli_status(describe(&run));

    int result = decode(&run, &args);
    decoder_close(&run.decoder);
    reader_close(&run.reader);
    return cli_status(result);
}
