#include "tmrca/cnn/model.h"

#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/source.h"
#include "tmrca/cnn/shipped.h"

#define MAGIC "coalpipe-model "
#define FIRST_LINE MAGIC "2\n"
/* A model that needs no more keeps the first version, and so its bytes and its digest. */
#define PLAIN_FIRST_LINE MAGIC "1\n"
#define LAST_LINE "\nend\n"
enum { MOST_BYTES = 1 << 29, MOST_FILTER_BYTES = 1 << 24 };

void model_free(struct model *model)
{
    free(model->parameters);
    free(model->filter.data);
    free(model->progress.state);
    strings_free(&model->notes);
    *model = (struct model){0};
}

void model_describe(const struct model *model, kstring_t *text)
{
    const struct progress *progress = &model->progress;
    kputs(network_is_plain(&model->network) ? PLAIN_FIRST_LINE : FIRST_LINE, text);
    network_format(&model->network, text);
    ksprintf(text, "parameters %zu\n", model->network.weights);
    if (model->filter.size) ksprintf(text, "filter %zu\n", model->filter.size);
    if (model->network.loss == LOSS_PAPER) ksprintf(text, "shape %.6g\n", model->shape);
    for (size_t t = 0; t < TRAITS; t++)
        if (model->scope.most[t] > 0)
            ksprintf(text, "trained %s %.6g %.6g\n", TRAIT_NAMES[t], model->scope.least[t],
                     model->scope.most[t]);
    if (progress->state)
        ksprintf(text, "progress %lld %lld %.17g %.1f\n", (long long)progress->step,
                 (long long)progress->stale, progress->best, progress->seconds);
    for (size_t i = 0; i < model->notes.count; i++) {
        kputs("note ", text);
        for (const char *c = model->notes.items[i]; *c; c++)
            kputc((unsigned char)*c < ' ' ? ' ' : *c, text);
        kputc('\n', text);
    }
}

static uint32_t checksum(const char *bytes, size_t size)
{
    return libdeflate_crc32(0, bytes, size);
}

static void append(kstring_t *bytes, const void *data, size_t size)
{
    if (kputsn(data, size, bytes) < 0) out_of_memory();
}

void model_encode(const struct model *model, kstring_t *bytes)
{
    model_describe(model, bytes);
    append(bytes, &LAST_LINE[1], strlen(LAST_LINE) - 1);
    append(bytes, model->parameters, model->network.total * sizeof(float));
    if (model->filter.size) append(bytes, model->filter.data, model->filter.size);
    if (model->progress.state)
        append(bytes, model->progress.state, model_state_count(model) * sizeof(float));
    uint32_t sum = checksum(bytes->s, bytes->l);
    append(bytes, &sum, sizeof sum);
}

uint32_t model_digest(const struct model *model)
{
    kstring_t bytes = KS_INITIALIZE;
    model_encode(model, &bytes);
    uint32_t digest = checksum(bytes.s, bytes.l - sizeof digest);
    ks_free(&bytes);
    return digest;
}

void model_write(const struct model *model, struct output *out)
{
    kstring_t bytes = KS_INITIALIZE;
    model_encode(model, &bytes);
    output_write(out, bytes.s, bytes.l);
    ks_free(&bytes);
}

int model_save(const struct model *model, const char *path)
{
    struct output *out = output_open(path, OUTPUT_BINARY);
    if (!out) return -1;
    model_write(model, out);
    return output_close(out, 0);
}

/* What the lines say beyond what goes into the model itself. */
struct contents {
    kstring_t architecture;
    double weights, filter_size;
    bool has_state;
};

static bool read_numbers(char *rest, double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!rest || !parse_real(strsep(&rest, " "), &numbers[i])) return false;
    return !rest;
}

/* A trait that this release does not know is passed over. */
static bool read_trait(struct scope *scope, char *rest)
{
    const char *name = strsep(&rest, " ");
    double range[2];
    if (!read_numbers(rest, range, 2)) return false;
    for (size_t t = 0; t < TRAITS; t++)
        if (strcmp(name, TRAIT_NAMES[t]) == 0)
            scope->least[t] = range[0], scope->most[t] = range[1];
    return true;
}

static bool read_progress(struct progress *progress, char *rest)
{
    double at[4];
    if (!read_numbers(rest, at, 4) || MIN(at[0], at[1]) < 0 || MAX(at[0], at[1]) > 1e15)
        return false;
    *progress = (struct progress){(int64_t)at[0], (int64_t)at[1], at[2], at[3], NULL};
    return true;
}

static bool read_line(struct model *model, struct contents *contents, char *rest)
{
    const char *key = strsep(&rest, " ");
    if (!rest) return false;
    if (strcmp(key, "parameters") == 0) return read_numbers(rest, &contents->weights, 1);
    if (strcmp(key, "filter") == 0) return read_numbers(rest, &contents->filter_size, 1);
    if (strcmp(key, "shape") == 0) return read_numbers(rest, &model->shape, 1);
    if (strcmp(key, "trained") == 0) return read_trait(&model->scope, rest);
    if (strcmp(key, "progress") == 0)
        return contents->has_state = read_progress(&model->progress, rest);
    if (strcmp(key, "note") == 0)
        strings_add(&model->notes, rest);
    else
        ksprintf(&contents->architecture, "%s %s\n", key, rest);
    return true;
}

static float *read_floats(const char *from, size_t count, bool *finite)
{
    *finite &= floats_are_finite(from, count);
    return memcpy(NEW(float, count), from, count * sizeof(float));
}

static bool has_negative_variance(const struct tower *tower, const float *parameters)
{
    for (const struct layer *layer = tower->layers; layer < tower->layers + tower->count; layer++)
        for (size_t c = 0; layer->kind == LAYER_NORM && c < layer->outputs; c++)
            if (parameters[layer->running + layer->outputs + c] < 0) return true;
    return false;
}

static int read_payload(struct model *model, const struct contents *contents, const char *bytes,
                        size_t size, const char *name)
{
    const struct network *network = &model->network;
    bool refines = inputs_use_filter(&network->inputs), finite = true;
    size_t filter_size = (size_t)fmin(fmax(contents->filter_size, 0), MOST_FILTER_BYTES);
    size_t state = contents->has_state ? model_state_count(model) : 0;
    if (contents->weights != (double)network->weights || refines != (filter_size > 0) ||
        size != (network->total + state) * sizeof(float) + filter_size ||
        (network->loss == LOSS_PAPER && !(model->shape > 0)))
        return fail("%s is damaged: its numbers do not fit its architecture", name);
    model->parameters = read_floats(bytes, network->total, &finite);
    bytes += network->total * sizeof(float);
    if (filter_size) bytes_append(&model->filter, bytes, filter_size);
    if (state) model->progress.state = read_floats(bytes + filter_size, state, &finite);
    if (has_negative_variance(&network->site, model->parameters) ||
        has_negative_variance(&network->pair, model->parameters))
        return fail("%s is damaged: it has a negative variance", name);
    return finite ? 0 : fail("%s is damaged: not all of its parameters are finite", name);
}

static int check_frame(const char *bytes, size_t size, const char *name)
{
    uint32_t sum;
    if (size < strlen(FIRST_LINE) + sizeof sum || memcmp(bytes, MAGIC, strlen(MAGIC)) != 0)
        return fail("%s is not a model file from cnn-train", name);
    if (memcmp(bytes, FIRST_LINE, strlen(FIRST_LINE)) != 0 &&
        memcmp(bytes, PLAIN_FIRST_LINE, strlen(FIRST_LINE)) != 0)
        return fail("%s is damaged, or in a later version of the model format", name);
    memcpy(&sum, bytes + size - sizeof sum, sizeof sum);
    if (sum != checksum(bytes, size - sizeof sum))
        return fail("%s is damaged or cut short: its checksum is wrong", name);
    return 0;
}

int model_decode(struct model *model, const char *bytes, size_t size, const char *name)
{
    *model = (struct model){0};
    if (check_frame(bytes, size, name) < 0) return -1;
    const char *lines = bytes + strlen(FIRST_LINE), *stop = bytes + size - sizeof(uint32_t);
    const char *end = memmem(lines, (size_t)(stop - lines), LAST_LINE, strlen(LAST_LINE));
    if (!end) return fail("%s is damaged: its description has no end", name);
    struct contents contents = {0};
    char *text = xformat("%.*s", (int)(end - lines), lines), *rest = text;
    int result = 0;
    for (char *line; result == 0 && (line = strsep(&rest, "\n"));)
        if (!read_line(model, &contents, line))
            result = fail("%s is damaged: it has a bad '%.20s' line", name, line);
    if (result == 0)
        result = network_parse(&model->network, ks_c_str(&contents.architecture), name);
    end += strlen(LAST_LINE);
    if (result == 0) result = read_payload(model, &contents, end, (size_t)(stop - end), name);
    ks_free(&contents.architecture);
    free(text);
    return result;
}

/* Stops early on what is plainly no model. */
static int read_file(const char *path, struct bytes *bytes)
{
    enum { STEP = 1 << 16 };
    struct source *source = source_open(path, path);
    ssize_t got = source ? STEP : -1;
    while (got == STEP && bytes->size < MOST_BYTES) {
        RESERVE(bytes->data, bytes->capacity, bytes->size + STEP);
        got = source_read(source, bytes->data + bytes->size, STEP);
        bytes->size += (size_t)MAX(got, 0);
        if (got == STEP && memcmp(bytes->data, MAGIC, strlen(MAGIC)) != 0) break;
    }
    source_close(source);
    if (bytes->size >= MOST_BYTES) return fail("%s is over 512 MB, which no model is", path);
    return got < 0 ? -1 : 0;
}

int model_load(struct model *model, const char *name)
{
    size_t size;
    const char *shipped = shipped_model(name, &size);
    if (shipped) return model_decode(model, shipped, size, name);
    struct bytes bytes = {0};
    *model = (struct model){0};
    int result = read_file(name, &bytes);
    if (result == 0) result = model_decode(model, (const char *)bytes.data, bytes.size, name);
    free(bytes.data);
    return result;
}
