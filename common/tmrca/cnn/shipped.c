#include "tmrca/cnn/shipped.h"

#include <string.h>

#include "base/embed.h"
#include "base/table.h"

EMBED(sequence_layers, "common/tmrca/cnn/models/sequence.layers");
EMBED(array_layers, "common/tmrca/cnn/models/array.layers");
/* tools/fit/cnn.sh makes these. */
EMBED(sequence_model, "common/tmrca/cnn/models/sequence.model");
EMBED(array_model, "common/tmrca/cnn/models/array.model");
EMBED(imputed_model, "common/tmrca/cnn/models/imputed.model");

/* Nait Saada et al. (2023): 125,543 parameters. */
#define PUBLISHED_LAYERS                                                                           \
    "inputs %s\nloss paper\npair norm\n"                                                           \
    "pair conv 8 width 701 dilation %zu\npair norm\n"                                              \
    "pair conv 16 width 201 relu\npair norm\n"                                                     \
    "pair conv 32 width 51 relu\npair norm\n"                                                      \
    "pair conv 64 width 7 relu\npair norm\n"                                                       \
    "pair conv 128 width 3 relu\npair norm\n"                                                      \
    "pair conv 3 relu\n"

enum { LONGEST_ARCHITECTURE = 1 << 16 };

const char *shipped_model(const char *name, size_t *size)
{
    const struct {
        const char *name, *start, *end;
    } models[] = {{"sequence", sequence_model, sequence_model_end},
                  {"array", array_model, array_model_end},
                  {"imputed", imputed_model, imputed_model_end}};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        *size = (size_t)((uintptr_t)models[i].end - (uintptr_t)models[i].start);
        if (strcmp(models[i].name, name) == 0) return models[i].start;
    }
    return NULL;
}

static int read_architecture(const char *path, kstring_t *text)
{
    struct table table;
    int got = table_open(&table, path);
    while (got >= 0 && (got = table_next(&table)) > 0) {
        for (size_t i = 0; i < table.count && table.fields[i][0] != '#'; i++)
            ksprintf(text, i ? " %s" : "%s", table.fields[i]);
        kputc('\n', text);
        if (text->l > LONGEST_ARCHITECTURE) got = fail("%s is too long for an architecture", path);
    }
    if (got == 0 && !text->l) got = fail("%s is empty: it has no layers", table.name);
    /* Lines that are pasted from a formatted page have spaces that do not break. */
    for (char *at = text->s; at && (at = strstr(at, "\xC2\xA0"));) memset(at, ' ', 2);
    table_close(&table);
    return got;
}

int shipped_architecture(struct network *network, const char *name, size_t dilation)
{
    kstring_t text = KS_INITIALIZE;
    int result = 0;
    if (strcmp(name, "sequence") == 0)
        kputs(sequence_layers, &text);
    else if (strcmp(name, "array") == 0)
        kputs(array_layers, &text);
    else if (strcmp(name, "published") == 0)
        ksprintf(&text, PUBLISHED_LAYERS, "published", dilation);
    else if (strcmp(name, "published-haplotypes") == 0)
        ksprintf(&text, PUBLISHED_LAYERS, "haplotypes", dilation);
    else
        result = read_architecture(name, &text);
    if (result == 0) result = network_parse(network, ks_c_str(&text), name);
    ks_free(&text);
    return result;
}
