#include "tmrca/gamma/constants.h"

#include <stdlib.h>
#include <string.h>

#include "base/embed.h"
#include "base/number.h"
#include "base/source.h"
#include "tmrca/gamma/coefficients.h"

EMBED(shipped_filter, "common/tmrca/gamma/weights/filter.bin");

/* Stored constants start with a layout's number, from 1. It stands for the steps, features and
 * arithmetic that give them their meaning. So far, layouts differ only in how many features they
 * have, and an earlier one gives the later features no weight. */
static const struct layout {
    size_t context, entry, site;
} LAYOUTS[] = {{CONTEXT_LATEST_HISTORY, ENTRY_FEATURES, SITE_MISSING},
               {CONTEXT_FEATURES, ENTRY_FEATURES, SITE_FEATURES}};

void gamma_constants_store(struct bytes *stored, const float *constants)
{
    const uint32_t layout = COUNT_OF(LAYOUTS);
    bytes_append(stored, &layout, sizeof layout);
    bytes_append(stored, constants, gamma_constant_count() * sizeof *constants);
}

void gamma_constants_shipped(struct bytes *stored)
{
    bytes_append(stored, shipped_filter, (size_t)(shipped_filter_end - shipped_filter));
}

int gamma_constants_read(struct bytes *stored, const char *path)
{
    size_t room = sizeof(uint32_t) + (gamma_constant_count() + 1) * sizeof(float);
    struct source *source = source_open(path, path);
    RESERVE(stored->data, stored->capacity, stored->size + room);
    ssize_t got = source ? source_read(source, stored->data + stored->size, room) : -1;
    source_close(source);
    stored->size += (size_t)MAX(got, 0);
    return got < 0 ? -1 : 0;
}

static size_t stored_parameters(const struct mlp *network, size_t inputs)
{
    return mlp_parameters(network) - (network->widths[0] - inputs) * network->widths[1];
}

static const uint8_t *take(float *to, const uint8_t *from, size_t count)
{
    memcpy(to, from, count * sizeof *to);
    return from + count * sizeof *to;
}

static const uint8_t *widen(float *to, const uint8_t *from, const struct mlp *network,
                            size_t context, size_t own)
{
    size_t row = network->widths[0] + 1, units = network->widths[1];
    for (float *unit = to; unit < to + units * row; unit += row) {
        from = take(unit, from, context);
        from = take(unit + CONTEXT_FEATURES, from, own);
        from = take(unit + row - 1, from, 1);
    }
    return take(to + units * row, from, mlp_parameters(network) - units * row);
}

float *gamma_constants_load(const struct bytes *stored)
{
    uint32_t number = 0;
    if (stored->size >= sizeof number) memcpy(&number, stored->data, sizeof number);
    struct layout old = LAYOUTS[(number - 1) % COUNT_OF(LAYOUTS)];
    size_t count = HEAD_WEIGHTS + stored_parameters(&step_network, old.context + old.entry) +
                   stored_parameters(&site_network, old.context + old.site);
    if (number - 1 >= COUNT_OF(LAYOUTS) || stored->size != sizeof number + count * sizeof(float) ||
        !floats_are_finite(stored->data + sizeof number, count)) {
        report_error("the filter's constants are damaged, or from a later release");
        return NULL;
    }
    float *constants = NEW(float, gamma_constant_count());
    const uint8_t *from = take(constants, stored->data + sizeof number, HEAD_WEIGHTS);
    from = widen(constants + HEAD_WEIGHTS, from, &step_network, old.context, old.entry);
    widen(constants + site_network_offset(), from, &site_network, old.context, old.site);
    return constants;
}
