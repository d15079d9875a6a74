/* For comparing the kernels with PyTorch: cnn-raw MODEL STREAM writes, as floats, the inputs and
 * then the outputs of a model without a site tower, for the first pair of the first chunk. */
#include <stdlib.h>

#include "tmrca/cnn/decoder.h"

static int write_tensor(struct engine *engine, size_t index, size_t channels, struct output *out)
{
    const struct tower_state *state = &engine->pair;
    struct channels lines = engine_read(engine, state, state->values[index], channels);
    for (size_t c = 0; lines.data && c < channels; c++)
        output_write(out, line_of(lines, c), tensor_length(state, index) * sizeof(float));
    free(lines.data);
    return lines.data ? 0 : -1;
}

static int write_pass(struct decoder *decoder, struct pair pair, struct output *out)
{
    const struct network *network = &decoder->model.network;
    size_t sites = decoder->chunk->site_count;
    struct window window = panel_window(&decoder->panel, network, 0, sites);
    struct engine engine;
    int result = engine_open(&engine, &decoder->kernels, network, decoder->model.parameters,
                             (struct engine_size){sites, false});
    if (result == 0) result = decoder_begin_pairs(decoder, &engine, &window, &pair, 1);
    if (result == 0) engine_forward(&engine, sites);
    if (result == 0) result = write_tensor(&engine, 0, network->pair.inputs, out);
    if (result == 0) result = write_tensor(&engine, network->pair.count, OUTPUTS, out);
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
    if (result == 0 && !inputs_are_published(&decoder.model.network.inputs))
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
