#include "tmrca/gamma/prepared.h"

#include <math.h>
#include <stdlib.h>

static void arrange_alleles(struct gamma_chunk *prepared)
{
    const struct genotypes *genotypes = &prepared->chunk->genotypes;
    const struct steps *steps = &prepared->steps;
    size_t rows = genotypes_rows(genotypes), words = prepared->words = words_for(rows);
    prepared->carriers = bits_transposed(genotypes->carriers, rows, prepared->haplotypes, words);
    if (genotypes->missing)
        prepared->missing = bits_transposed(genotypes->missing, rows, prepared->haplotypes, words);
    prepared->lookups =
        lookups_new(genotypes, steps, &prepared->probes, prepared->at_steps, prepared->at_sites);
    if (rows == genotypes->count) return;
    prepared->rare = rare_alleles_of(genotypes, 0, genotypes->count, NULL);
    prepared->site_steps = NEW(uint32_t, genotypes->count);
    for (uint32_t k = 0, s = 0; k < steps->count; k++)
        while (s < steps->at[k + 1].first_site) prepared->site_steps[s++] = k;
}

struct gamma_chunk gamma_chunk_coefficients(const float *constants, const struct header *header,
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
    return prepared;
}

struct gamma_chunk gamma_chunk_new(const float *constants, const struct header *header,
                                   const struct chunk *chunk, uint32_t *rows, enum isa isa)
{
    struct gamma_chunk prepared = gamma_chunk_coefficients(constants, header, chunk, rows, isa);
    arrange_alleles(&prepared);
    for (int d = 0; d < DIRECTIONS; d++)
        prepared.burn_in[d] = burn_in_for(chunk, &prepared.steps, (enum direction)d);
    return prepared;
}

void gamma_chunk_free(struct gamma_chunk *prepared)
{
    free(prepared->steps.at);
    probes_free(&prepared->probes);
    FREE_ALL(prepared->at_steps, prepared->at_sites, prepared->carriers, prepared->missing,
             prepared->site_steps);
    rare_alleles_free(&prepared->rare);
    lookups_free(&prepared->lookups);
    *prepared = (struct gamma_chunk){0};
}
