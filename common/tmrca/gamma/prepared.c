#include "tmrca/gamma/prepared.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With fewer haplotypes, listed alleles cost a pair less as bits than one by one. */
enum { LARGE_SAMPLE = 1000 };

static uint64_t *plane_of(const struct gamma_chunk *prepared, const uint32_t *sites, uint32_t count,
                          bool of_missing)
{
    size_t size = gamma_word(prepared, 0, ((size_t)count / STRIP_BITS + 1) * STRIP_WORDS);
    uint64_t *plane = memset(xaligned(size, sizeof *plane), 0, size * sizeof *plane);
    for (uint32_t first = 0; first < count; first += STRIP_BITS)
        genotypes_transpose_band(&prepared->chunk->genotypes, sites + first,
                                 MIN(STRIP_BITS, count - first), of_missing,
                                 plane + gamma_word(prepared, 0, first / 64), STRIP_WORDS);
    return plane;
}

static void arrange_alleles(struct gamma_chunk *prepared)
{
    const struct genotypes *genotypes = &prepared->chunk->genotypes;
    const struct steps *steps = &prepared->steps;
    uint32_t *sites = NEW(uint32_t, genotypes->count), count = 0;
    prepared->bits = NEW(uint32_t, (size_t)genotypes->count + 1);
    for (uint32_t s = 0; s < genotypes->count; prepared->bits[++s] = count)
        if (prepared->haplotypes < LARGE_SAMPLE || genotypes_allele(genotypes, s).row)
            sites[count++] = s;
    prepared->words = words_for(count);
    prepared->carriers = plane_of(prepared, sites, count, false);
    if (genotypes->missing) prepared->missing = plane_of(prepared, sites, count, true);
    free(sites);
    prepared->lookups = lookups_new(prepared->bits, steps, &prepared->probes, prepared->at_steps,
                                    prepared->at_sites);
    if (count == genotypes->count) return;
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
        prepared.burn_in[d] =
            burn_in_for(chunk->frame, &prepared.steps, prepared.bits, (enum direction)d);
    return prepared;
}

void gamma_chunk_free(struct gamma_chunk *prepared)
{
    free(prepared->steps.at);
    probes_free(&prepared->probes);
    FREE_ALL(prepared->at_steps, prepared->at_sites, prepared->carriers, prepared->missing,
             prepared->bits, prepared->site_steps);
    rare_alleles_free(&prepared->rare);
    lookups_free(&prepared->lookups);
    *prepared = (struct gamma_chunk){0};
}
