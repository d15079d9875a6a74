#include "input/phase.h"

#include <stdlib.h>

/* Fewer unphased calls than this do not condemn one sample. */
enum { TELLING_COUNT = 100 };

void phase_init(struct phase *phase, size_t samples)
{
    *phase = (struct phase){NEW(uint32_t, samples), NEW(uint32_t, samples), 0, 0};
}

void phase_free(struct phase *phase)
{
    free(phase->heterozygous);
    free(phase->unphased);
    *phase = (struct phase){0};
}

void phase_screen(struct phase *phase, struct calls *calls)
{
    uint8_t *restrict alleles = calls->alleles;
    const uint8_t *restrict slashes = calls->unphased;
    uint32_t *restrict heterozygous = phase->heterozygous;
    size_t samples = calls->samples;
    for (size_t s = 0; s < samples; s++) {
        uint8_t first = alleles[2 * s], second = alleles[2 * s + 1];
        heterozygous[s] += (first != second) & (first < CALL_MISSING) & (second < CALL_MISSING);
    }
    if (calls->regular) return;
    for (size_t s = 0; s < samples; s++) {
        if (!slashes[s] || alleles[2 * s] == alleles[2 * s + 1]) continue;
        phase->unphased[s] += MAX(alleles[2 * s], alleles[2 * s + 1]) < CALL_MISSING;
        alleles[2 * s] = alleles[2 * s + 1] = CALL_MISSING;
    }
}

int phase_check(struct phase *phase, const struct samples *samples, const char *name)
{
    const char *culprit = NULL;
    for (size_t s = 0; s < samples->chosen.list.count; s++) {
        uint32_t unphased = phase->unphased[s];
        if (!culprit && unphased >= TELLING_COUNT && unphased > phase->heterozygous[s] / 2)
            culprit = samples->chosen.list.items[s];
        phase->all_heterozygous += phase->heterozygous[s];
        phase->all_unphased += unphased;
        phase->heterozygous[s] = phase->unphased[s] = 0;
    }
    if (phase->all_unphased > phase->all_heterozygous / 2)
        return fail("%s is mostly unphased (%llu of %llu heterozygotes), and pairs across samples "
                    "need phase: phase it, or use --within",
                    name, (unsigned long long)phase->all_unphased,
                    (unsigned long long)phase->all_heterozygous);
    if (!culprit) return 0;
    return fail("%s: sample %s is mostly unphased, and pairs across samples need phase: phase it, "
                "leave it out with -s ^%s, or use --within",
                name, culprit, culprit);
}
