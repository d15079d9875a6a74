#include "tmrca/gamma/prepared.h"

#include <math.h>
#include <stdlib.h>

struct gamma_chunk gamma_chunk_new(const float *constants, const struct header *header,
                                   const struct chunk *chunk, uint32_t *rows, enum isa isa)
{
    struct gamma_chunk prepared = {.chunk = chunk, .constants = constants};
    prepared.haplotypes = header_haplotypes(header);
    prepared.log_unit = (float)log2(2 * header->ne);
    prepared.steps = steps_lay_out(header, chunk, rows);
    prepared.probes = probes_place(header, chunk, &prepared.steps);
    size_t steps = prepared.steps.count, sites = chunk->site_count;
    prepared.at_steps = NEW(struct step_coefficients, steps);
    prepared.at_sites = NEW(struct site_coefficients, sites);

    struct features features = features_of(header, chunk, &prepared.steps, isa);
    size_t units = MAX(DIRECTIONS * mlp_units(&step_network), mlp_units(&site_network));
    mlp_row *values = NEW(mlp_row, units);
    for (size_t k = 0; k < steps; k += MLP_BLOCK)
        step_coefficients(constants, &features, k, MIN(MLP_BLOCK, steps - k), values,
                          prepared.at_steps + k);
    for (size_t s = 0; s < sites; s += MLP_BLOCK)
        site_coefficients(constants, &features, s, MIN(MLP_BLOCK, sites - s), values,
                          prepared.at_sites + s);
    free(values);
    features_free(&features);
    prepared.lookups =
        lookups_new(&prepared.steps, &prepared.probes, prepared.at_steps, prepared.at_sites);
    return prepared;
}

void gamma_chunk_free(struct gamma_chunk *prepared)
{
    free(prepared->steps.at);
    probes_free(&prepared->probes);
    free(prepared->at_steps);
    free(prepared->at_sites);
    lookups_free(&prepared->lookups);
    *prepared = (struct gamma_chunk){0};
}
