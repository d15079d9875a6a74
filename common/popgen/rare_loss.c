#include "popgen/rare_loss.h"

#include <math.h>
#include <stdlib.h>

#include "base/embed.h"

const struct mlp LOSS_NETWORK = {3, {LOSS_FEATURES, 32, 16, LOSS_OUTPUTS}};
EMBED(loss_weights, "common/popgen/weights/loss.f32");

enum { PROBES = 600, LEAST_HAPLOTYPES = 20, LEAST_SITES = 500 };
/* One opposite homozygote may be an error, so a haplotype ends at the second. */
enum { ENDING_SITES = 2 };
static const uint32_t CLASS_ENDS[SHARING_CLASSES + 1] = {2, 3, 5, 11, 31};

/* The sites whose alleles are common enough to end a haplotype, with their calls by haplotype. */
struct markers {
    const struct chunk *chunk;
    uint32_t *sites, count;
    size_t words;
    uint64_t *carriers, *missing; /* the second may be NULL */
};

static struct markers find_markers(const struct chunk *chunk)
{
    struct markers markers = {.chunk = chunk, .sites = NEW(uint32_t, chunk->site_count)};
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        const struct site *site = &chunk->sites[s];
        markers.sites[markers.count] = s;
        markers.count += 7 * MIN(site->count, site->called - site->count) > site->called;
    }
    markers.words = words_for(markers.count);
    markers.carriers = genotypes_plane(&chunk->genotypes, markers.sites, markers.count, false);
    markers.missing = genotypes_plane(&chunk->genotypes, markers.sites, markers.count, true);
    return markers;
}

/* The first two carriers, each followed by its mate: the other haplotype of its sample, or else of
 * the next. False if they have any in common. */
static bool find_carriers(const struct chunk *chunk, uint32_t site, uint32_t four[4])
{
    struct allele allele = genotypes_allele(&chunk->genotypes, site);
    size_t found = 0, haplotypes = chunk->genotypes.haplotypes;
    for (const uint32_t *h = allele.list; h != allele.list_end && found < 4; h++, found += 2)
        four[found] = *h;
    for (size_t w = 0; allele.row && w < chunk->genotypes.words; w++) EACH_BIT(h, allele.row[w], w)
        {
            if (found < 4) four[found] = (uint32_t)h, found += 2;
        }
    for (size_t i = 0; i < found; i += 2)
        four[i + 1] =
            chunk->present[four[i] ^ 1] ? four[i] ^ 1 : (uint32_t)((four[i] + 2) % haplotypes);
    return found == 4 && four[1] != four[2] && four[3] != four[0];
}

/* The markers of a word at which the two samples are opposite homozygotes. */
static uint64_t opposites(const struct markers *markers, const uint32_t four[4], size_t word)
{
    uint64_t bits[4], missing = 0;
    for (int i = 0; i < 4; i++) {
        bits[i] = markers->carriers[four[i] * markers->words + word];
        missing |= markers->missing ? markers->missing[four[i] * markers->words + word] : 0;
    }
    return ~(bits[0] ^ bits[1]) & ~(bits[2] ^ bits[3]) & (bits[0] ^ bits[2]) & ~missing;
}

/* Going by `step` from marker `from`, the one at which the haplotype ends, or else the last. */
static int64_t walk(const struct markers *markers, const uint32_t four[4], int64_t from, int step,
                    double *cut_short)
{
    int left = ENDING_SITES;
    uint64_t ahead = step > 0 ? UINT64_MAX << from % 64 : UINT64_MAX >> (63 - from % 64);
    for (size_t word = (size_t)from / 64; word < markers->words;
         word += (size_t)step, ahead = UINT64_MAX)
        for (uint64_t bits = opposites(markers, four, word) & ahead; bits;) {
            int bit = step > 0 ? __builtin_ctzll(bits) : 63 - __builtin_clzll(bits);
            if (!--left) return (int64_t)(64 * word) + bit;
            bits ^= (uint64_t)1 << bit;
        }
    *cut_short += 0.5;
    return step > 0 ? markers->count - 1 : 0;
}

static void probe(struct sharing *sharing, const struct markers *markers, int group, uint32_t site,
                  int64_t next)
{
    const struct chunk *chunk = markers->chunk;
    uint32_t four[4];
    if (!next || next == markers->count || !find_carriers(chunk, site, four)) return;
    int64_t first = walk(markers, four, next - 1, -1, &sharing->cut_short[group]);
    int64_t last = walk(markers, four, next, 1, &sharing->cut_short[group]);
    double morgans = chunk_morgans(chunk, chunk->sites[markers->sites[last]].position) -
                     chunk_morgans(chunk, chunk->sites[markers->sites[first]].position);
    sharing->alleles[group]++;
    sharing->log_morgans[group] += log(morgans + 1e-12);
    sharing->log_snps[group] += log((double)(last - first));
}

static int group_of(const struct site *site)
{
    int group = -1;
    while (group < SHARING_CLASSES && site->count >= CLASS_ENDS[group + 1]) group++;
    return 2 * site->count <= site->called && group < SHARING_CLASSES ? group : -1;
}

void sharing_add(struct sharing *sharing, const struct chunk *chunk, double share)
{
    double counts[SHARING_CLASSES] = {0}, due[SHARING_CLASSES] = {0};
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        int group = group_of(&chunk->sites[s]);
        if (group >= 0) counts[group]++;
    }
    struct markers markers = find_markers(chunk);
    for (uint32_t s = 0, next = 0; s < chunk->site_count; s++) {
        while (next < markers.count && markers.sites[next] <= s) next++;
        int group = group_of(&chunk->sites[s]);
        if (group < 0 || (due[group] += share * PROBES / counts[group]) < 0.5) continue;
        due[group]--;
        probe(sharing, &markers, group, s, next);
    }
    FREE_ALL(markers.sites, markers.carriers, markers.missing);
}

/* Each bin's sites, over those of a constant size with the same diversity, which it returns. */
static double describe_spectrum(const struct spectrum *spectrum, float *features)
{
    static const uint32_t ends[LOSS_BINS + 1] = {1, 2, 3, 4, 5, 7, 11, 19, 35, 99, UINT32_MAX};
    double n = spectrum->haplotypes, differences = 0;
    for (uint32_t k = 1; k <= spectrum->haplotypes / 2; k++)
        differences += spectrum->sites[k] * 2 * k * (n - k) / (n * (n - 1));
    double last = 0;
    for (size_t b = 0; b < LOSS_BINS; b++) {
        double sites = 0, expected = 0;
        for (uint32_t k = ends[b]; k < ends[b + 1] && k <= spectrum->haplotypes / 2; k++) {
            sites += spectrum->sites[k];
            expected += differences * (1.0 / k + (2 * k < n ? 1 / (n - k) : 0));
        }
        double level = expected > 0 ? log((sites + 1) / (expected + 1)) : last;
        features[b] = (float)(level - last);
        last = level;
    }
    return differences;
}

bool loss_features(const struct spectrum *spectrum, const struct sharing *sharing,
                   double log_rate_error, float features[LOSS_FEATURES])
{
    double sites = 0;
    for (uint32_t k = 1; k <= spectrum->haplotypes / 2; k++) sites += spectrum->sites[k];
    if (spectrum->haplotypes < LEAST_HAPLOTYPES || sites < LEAST_SITES) return false;
    double differences = describe_spectrum(spectrum, features);
    double log_rho = log(differences / spectrum->mutations) + log_rate_error; /* per Morgan */
    features += LOSS_BINS;
    *features++ = (float)log(spectrum->haplotypes);
    *features++ = (float)log(differences);
    *features++ = (float)(100 / sqrt(sites));
    *features++ =
        (float)fmax(log(spectrum->morgans / spectrum->mutations + 1e-9) + log_rate_error, -8);
    for (size_t c = 0; c < SHARING_CLASSES; c++) {
        double count = fmax(sharing->alleles[c], 1), any = sharing->alleles[c] > 0;
        *features++ = (float)(any * fmax(sharing->log_morgans[c] / count + log_rho, -8));
        *features++ = (float)(sharing->log_snps[c] / count);
        *features++ = (float)(sharing->cut_short[c] / count);
        *features++ = (float)(1 / sqrt(count));
    }
    return true;
}

double rare_loss(const struct spectrum *spectrum, const struct sharing *sharing, double against)
{
    float features[LOSS_FEATURES];
    if (!loss_features(spectrum, sharing, 0, features)) return 0;
    mlp_row *values = NEW(mlp_row, mlp_units(&LOSS_NETWORK));
    for (size_t f = 0; f < LOSS_FEATURES; f++) values[f][0] = features[f];
    mlp_forward(&LOSS_NETWORK, (const float *)loss_weights, values);
    mlp_row *out = values + mlp_first_output(&LOSS_NETWORK);
    double share = fmin(1 / (1 + expf(-out[LOSS_SHARE][0])), 0.9);
    double chance = 1 / (1 + exp(against - out[LOSS_ODDS][0]));
    free(values);
    return chance > 0.5 ? round(100 * chance * share) / 100 : 0;
}
