/* Model files, training checkpoints among them, and the text files of layers. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <libdeflate.h>

#include "fuzz/targets.h"
#include "tmrca/cnn/model.h"
#include "tmrca/cnn/shipped.h"
#include "tmrca/filters.h"

static void check_network(const struct network *network)
{
    kstring_t text = KS_INITIALIZE;
    struct network again;
    network_format(network, &text);
    INSIST(network_parse(&again, text.s, "its own layers") == 0);
    INSIST(again.total == network->total && again.pair.margin == network->pair.margin);
    ks_free(&text);
    if (network->total > 1 << 16) return;
    float *parameters = NEW(float, network->total);
    network_initialise(network, 1, parameters);
    free(parameters);
}

static void open_filter(const struct bytes *constants)
{
    struct epoch epoch = {0, 1e4};
    struct header header = {.mu = 1e-8, .ne = 1e4, .history = &epoch, .epochs = 1};
    struct filter filter;
    strings_add(&header.samples, "A");
    filter_open(&filter, filter_models[0], &header, constants);
    filter_close(&filter);
    strings_free(&header.samples);
}

/* What is accepted must be accepted again once it is written. */
static void check_model(const struct model *model)
{
    kstring_t bytes = KS_INITIALIZE;
    struct model again;
    check_network(&model->network);
    model_encode(model, &bytes);
    INSIST(model_decode(&again, bytes.s, bytes.l, "its own file") == 0);
    model_free(&again);
    ks_free(&bytes);
    if (model->filter.size) open_filter(&model->filter);
}

/* The input lacks the checksum that ends a file. */
static void read_model(struct input input)
{
    struct bytes file = {0};
    uint32_t sum = libdeflate_crc32(0, input.data, input.size);
    bytes_append(&file, input.data, input.size);
    bytes_append(&file, &sum, sizeof sum);
    write_file("model", file.data, file.size);
    free(file.data);
    struct model model;
    if (model_load(&model, "model") == 0) check_model(&model);
    model_free(&model);
}

static void read_layers(struct input input)
{
    struct network network;
    write_file("layers", input.data, input.size);
    if (shipped_architecture(&network, "layers", 1) == 0) check_network(&network);
}

void fuzz_model(struct input input)
{
    (input.way % 2 ? read_layers : read_model)(input);
}
