/* The six unscaled channels of Nait Saada et al. (2023). */
#include "tmrca/cnn/channels.h"

static float allele_of(const struct chunk *chunk, uint32_t haplotype, size_t site)
{
    if (chunk->dosages)
        return (float)chunk->dosages[(size_t)haplotype * chunk->site_count + site] / 255;
    return bit_at(chunk_bits(chunk, chunk->carriers, haplotype), site);
}

static void write_genotypes(const struct panel *panel, struct pair pair, struct span span,
                            struct sheet to)
{
    float *first = line_of(to, PUBLISHED_FIRST), *second = line_of(to, PUBLISHED_SECOND);
    for (size_t s = span.first, i = 0; s < span.end; s++, i++) {
        if (panel->set->kind == INPUTS_HAPLOTYPES) {
            first[i] = allele_of(panel->chunk, pair.a, s);
            second[i] = allele_of(panel->chunk, pair.b, s);
        } else {
            struct calls calls = calls_at(panel->chunk, pair, s / 64);
            first[i] = (float)(calls.differ >> s % 64 & 1);
            second[i] = (float)(calls.share >> s % 64 & 1);
        }
    }
}

/* Every site of a run without differences gets the whole run's length. */
static void write_runs(const struct chunk *chunk, struct pair pair, struct span span, float *to)
{
    ptrdiff_t last = last_carried(chunk, pair, false, span.first);
    for (size_t s = span.first; s < span.end; s++) {
        size_t next = next_carried(chunk, pair, false, s);
        float length = (float)((ptrdiff_t)next - last - 1);
        for (; s < MIN(next, span.end); s++) to[s - span.first] = length;
        if (s < span.end) to[s - span.first] = 0;
        last = (ptrdiff_t)next;
    }
}

void published_inputs(const struct panel *panel, struct pair pair, struct span span,
                      struct sheet to)
{
    const struct site *sites = panel->chunk->sites;
    double centimorgans = 100 / panel->rho;
    write_genotypes(panel, pair, span, to);
    write_runs(panel->chunk, pair, span, line_of(to, PUBLISHED_IBS));
    for (size_t s = span.first, i = 0; s < span.end; s++, i++) {
        size_t before = s - (s > 0);
        uint32_t minor = MIN(sites[s].count, sites[s].called - sites[s].count);
        line_of(to, PUBLISHED_CENTIMORGANS)[i] =
            (float)(centimorgans * (panel->crossover[s] - panel->crossover[before]));
        line_of(to, PUBLISHED_BASES)[i] = (float)(sites[s].position - sites[before].position);
        line_of(to, PUBLISHED_MAF)[i] = (float)minor / (float)MAX(sites[s].called, 1);
    }
}
