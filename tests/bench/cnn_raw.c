/* For comparing the kernels with PyTorch: cnn-raw MODEL STREAM writes, as floats, the inputs and
 * then the outputs of a model without a site tower, for the first pair of the first chunk. */
#include <stdlib.h>

#include "tmrca/cnn/decoder.h"

static void write_lines(struct output *out, struct sheet lines, size_t channels, size_t sites)
{
    for (size_t c = 0; c < channels; c++)
        output_write(out, line_of(lines, c), sites * sizeof(float));
}

static int write_pass(struct decoder *decoder, struct pair pair, struct output *out)
{
    const struct network *network = &decoder->model.network;
    struct window window = {0, decoder->panel.sites};
    struct window wide = window_widen(window, network->pair.margin);
    struct engine engine;
    int result = engine_open(&engine, &decoder->kernels, network, decoder->model.parameters,
                             (struct engine_size){1, 1, window.count, false});
    struct sheet outputs = {NEW(float, NETWORK_OUTPUTS *engine.pair.pitch), engine.pair.pitch};
    if (result == 0) {
        struct sheet inputs = engine_input(&engine.pair, 0, 0);
        inputs_of_pair(&decoder->panel, &(struct track){.pair = pair}, wide, inputs);
        engine_run_pairs(&engine, 0, 1, window.count);
        result = engine_read(&engine, &engine.pair, engine.pair.values[network->pair.count],
                             NETWORK_OUTPUTS, outputs.data);
        write_lines(out, inputs, network->pair.inputs, wide.count);
        write_lines(out, outputs, NETWORK_OUTPUTS, window.count);
    }
    free(outputs.data);
    engine_close(&engine);
    return result;
}

int main(int argc, char **argv)
{
    if (argc != 3) cli_misuse("usage: cnn-raw MODEL STREAM");
    struct decoder_options options = {.model = argv[1]};
    struct decoder decoder;
    struct reader reader;
    struct chunk chunk = {0};
    struct batch batch = {0};
    struct output *out = output_open(NULL, OUTPUT_BINARY);
    if (!out) return 1;
    int result = decoder_open(&decoder, options, &reader, argv[2], 1);
    if (result == 0 && decoder.model.network.inputs->site_channels)
        result = fail("the model must take the published inputs");
    if (result == 0 &&
        (reader_chunk(&reader, &chunk) < 1 || reader_batch(&reader, &chunk, &batch) < 1))
        result = fail("the stream has no pairs");
    if (result == 0) result = decoder_begin_chunk(&decoder, &chunk);
    if (result == 0) result = write_pass(&decoder, batch.pairs[0], out);
    decoder_close(&decoder);
    reader_close(&reader);
    batch_free(&batch);
    chunk_free(&chunk);
    return cli_status(output_close(out, result));
}
