#include "tmrca/cnn/network.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"

enum { MOST_CHANNELS = 1024, WIDEST = 4001, MOST_MARGIN = 200000, MOST_PARAMETERS = 20000000 };

static const char *const LOSS_NAMES[] = {"gamma", "paper"};
static const char *const KIND_NAMES[] = {"conv", "norm", "pick"};

/* Parsers return NULL, or what is wrong. */

static const char *next_word(char **rest)
{
    const char *word = strtok_r(NULL, " \t", rest);
    return word ? word : "";
}

static size_t find_name(const char *const *names, size_t count, const char *word)
{
    size_t i = 0;
    while (i < count && strcmp(names[i], word) != 0) i++;
    return i;
}

static bool read_size(char **rest, int64_t most, size_t *size)
{
    int64_t value;
    if (!parse_integer(next_word(rest), &value) || value < 1 || value > most) return false;
    *size = (size_t)value;
    return true;
}

static const char *parse_conv(struct layer *layer, char **rest)
{
    if (!read_size(rest, MOST_CHANNELS, &layer->outputs)) return "conv needs 1 to 1024 channels";
    for (const char *word; *(word = next_word(rest));) {
        if (strcmp(word, "relu") == 0) {
            layer->relu = true;
        } else if (strcmp(word, "residual") == 0) {
            layer->residual = true;
        } else if (strcmp(word, "width") == 0) {
            if (!read_size(rest, WIDEST, &layer->width) || layer->width % 2 == 0)
                return "a width is odd, and at most 4001";
        } else if (strcmp(word, "dilation") == 0) {
            if (!read_size(rest, MOST_MARGIN, &layer->dilation)) return "bad dilation";
        } else {
            return "conv takes only width, dilation, relu and residual";
        }
    }
    if (layer->residual && layer->inputs != layer->outputs)
        return "a residual layer must keep the number of channels";
    return NULL;
}

static const char *parse_layer(struct tower *tower, bool may_pick, char **rest)
{
    size_t kind = find_name(KIND_NAMES, COUNT_OF(KIND_NAMES), next_word(rest));
    if (kind == COUNT_OF(KIND_NAMES)) return "a layer is conv, norm or pick";
    if (tower->count == MOST_LAYERS) return "a tower has at most 48 layers";
    if (!tower->inputs) return "the inputs must come first, and have channels for this tower";
    if (kind == LAYER_PICK && !(may_pick && tower->count))
        return "pick must follow another layer of the pair tower";
    struct layer layer = {.kind = (enum layer_kind)kind, .width = 1, .dilation = 1};
    layer.inputs = layer.outputs = tower->outputs;
    const char *problem = kind == LAYER_CONV ? parse_conv(&layer, rest) : NULL;
    if (problem) return problem;
    layer.margin = tower->margin += layer.width / 2 * layer.dilation;
    tower->outputs = layer.outputs;
    tower->layers[tower->count++] = layer;
    return tower->margin > MOST_MARGIN ? "the tower reaches past 200,000 sites" : NULL;
}

static const char *parse_inputs(struct network *network, char **rest)
{
    struct input_set *set = &network->inputs;
    if (network->pair.inputs) return "the inputs are named twice";
    size_t kind = find_name(INPUT_KIND_NAMES, INPUT_KINDS, next_word(rest));
    if (kind == INPUT_KINDS) return "unknown inputs";
    *set = plain_inputs((enum input_kind)kind);
    for (const char *word; !inputs_are_published(set) && *(word = next_word(rest));) {
        if (strcmp(word, "edition") == 0) {
            if (!read_size(rest, LAST_EDITION, &set->edition)) return "the edition is 1 or 2";
        } else if (strcmp(word, "reach") == 0) {
            if (!read_size(rest, MOST_REACH, &set->reach) || set->reach < LEAST_REACH)
                return "the reach is 12 to 96 sites";
        } else if (strcmp(word, "parts") == 0 && inputs_use_filter(set)) {
            if (!read_size(rest, MOST_BIN_PARTS, &set->parts)) return "a step has 1 to 16 parts";
        } else {
            return "inputs take only edition, reach and, for sequence, parts";
        }
    }
    network->site.inputs = network->site.outputs = site_channels(set);
    network->pair.inputs = network->pair.outputs = pair_channels(set);
    return NULL;
}

static const char *parse_line(struct network *network, char *line)
{
    char *rest;
    const char *key = strtok_r(line, " \t", &rest), *problem = NULL;
    if (!key) return NULL;
    if (strcmp(key, "inputs") == 0) {
        problem = parse_inputs(network, &rest);
    } else if (strcmp(key, "loss") == 0) {
        size_t loss = find_name(LOSS_NAMES, COUNT_OF(LOSS_NAMES), next_word(&rest));
        if (loss == COUNT_OF(LOSS_NAMES)) return "the loss is gamma or paper";
        network->loss = (enum loss_kind)loss;
    } else if (strcmp(key, "site") == 0) {
        problem = parse_layer(&network->site, false, &rest);
    } else if (strcmp(key, "pair") == 0) {
        problem = parse_layer(&network->pair, true, &rest);
    } else {
        return "a line starts with inputs, loss, site or pair";
    }
    return problem ? problem : *next_word(&rest) ? "too many words" : NULL;
}

size_t layer_parameters(const struct layer *layer)
{
    if (layer->kind == LAYER_CONV) return layer->outputs * (layer->inputs * layer->width + 1);
    return layer->kind == LAYER_NORM ? 2 * layer->outputs : 0;
}

size_t tower_widest(const struct tower *tower)
{
    size_t most = tower->inputs;
    for (size_t i = 0; i < tower->count; i++) most = MAX(most, tower->layers[i].outputs);
    return most;
}

size_t tower_multiplies(const struct tower *tower)
{
    size_t sum = 0;
    for (const struct layer *layer = tower->layers; layer < tower->layers + tower->count; layer++) {
        if (layer->kind == LAYER_CONV) sum += layer->outputs * layer->inputs * layer->width;
        if (layer->kind == LAYER_PICK) sum += layer->outputs * GATES;
    }
    return sum;
}

static const char *place_parameters(struct network *network)
{
    struct tower *towers[] = {&network->site, &network->pair};
    size_t picked = 0;
    for (size_t t = 0; t < COUNT_OF(towers); t++)
        for (size_t i = 0; i < towers[t]->count; i++) {
            struct layer *layer = &towers[t]->layers[i];
            layer->first = layer->kind == LAYER_PICK ? picked : network->weights;
            network->weights += layer_parameters(layer);
            if (layer->kind == LAYER_PICK) picked += GATES * layer->outputs;
        }
    network->total = network->trained = network->weights + NETWORK_TASKS;
    for (size_t t = 0; t < COUNT_OF(towers); t++)
        for (size_t i = 0; i < towers[t]->count; i++) {
            struct layer *layer = &towers[t]->layers[i];
            layer->running = network->total;
            if (layer->kind == LAYER_NORM) network->total += 2 * layer->outputs;
        }
    if (!network->pair.count || network->pair.outputs != OUTPUTS * bin_slots(&network->inputs))
        return "the pair tower must end in 3 channels, or 3 for each part";
    if (picked != (network->site.count ? network->site.outputs : 0))
        return "the site tower must end in three channels for each one that is picked";
    return network->total > MOST_PARAMETERS ? "over 20 million parameters" : NULL;
}

int network_parse(struct network *network, const char *text, const char *name)
{
    char *copy = xstrdup(text), *rest = copy;
    const char *problem = NULL;
    *network = (struct network){0};
    for (char *line; !problem && (line = strsep(&rest, "\n"));) {
        int length = (int)MIN(strlen(line), 80);
        if ((problem = parse_line(network, line)))
            report_error("%s: '%.*s': %s", name, length, text + (line - copy), problem);
    }
    free(copy);
    if (problem) return -1;
    problem = place_parameters(network);
    return problem ? fail("%s: %s", name, problem) : 0;
}

static void format_tower(const struct tower *tower, const char *name, kstring_t *text)
{
    for (const struct layer *layer = tower->layers; layer < tower->layers + tower->count; layer++) {
        ksprintf(text, "%s %s", name, KIND_NAMES[layer->kind]);
        if (layer->kind == LAYER_CONV) ksprintf(text, " %zu", layer->outputs);
        if (layer->width > 1) ksprintf(text, " width %zu", layer->width);
        if (layer->dilation > 1) ksprintf(text, " dilation %zu", layer->dilation);
        ksprintf(text, "%s%s\n", layer->relu ? " relu" : "", layer->residual ? " residual" : "");
    }
}

bool network_is_plain(const struct network *network)
{
    const struct input_set *set = &network->inputs, plain = plain_inputs(set->kind);
    return set->edition == plain.edition && set->reach == plain.reach && !set->parts;
}

void network_format(const struct network *network, kstring_t *text)
{
    const struct input_set *set = &network->inputs;
    ksprintf(text, "inputs %s", INPUT_KIND_NAMES[set->kind]);
    if (!network_is_plain(network))
        ksprintf(text, " edition %zu reach %zu", set->edition, set->reach);
    if (set->parts) ksprintf(text, " parts %zu", set->parts);
    ksprintf(text, "\nloss %s\n", LOSS_NAMES[network->loss]);
    format_tower(&network->site, "site", text);
    format_tower(&network->pair, "pair", text);
}

static void initialise_tower(const struct tower *tower, struct random *random, float *parameters)
{
    for (const struct layer *layer = tower->layers; layer < tower->layers + tower->count; layer++) {
        double bound = 1 / sqrt((double)(layer->inputs * layer->width));
        for (size_t i = 0; layer->kind == LAYER_CONV && i < layer_parameters(layer); i++)
            parameters[layer->first + i] = (float)(bound * (2 * random_uniform(random) - 1));
        for (size_t c = 0; layer->kind == LAYER_NORM && c < layer->outputs; c++)
            parameters[layer->first + c] = parameters[layer->running + layer->outputs + c] = 1;
    }
}

void network_initialise(const struct network *network, uint64_t seed, float *parameters)
{
    struct random random = {random_mix(seed)};
    memset(parameters, 0, network->total * sizeof *parameters);
    initialise_tower(&network->site, &random, parameters);
    initialise_tower(&network->pair, &random, parameters);
}
