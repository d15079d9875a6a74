#include "chunking/evidence/phase.h"

/* Fewer unphased calls than this condemn no sample; and this many of each order clear one. */
enum { TELLING_UNPHASED = 100, CLEARING_COUNT = 16 };
/* Counts start afresh, so that one bad contig is not lost among the others. */
enum { MEMORY_RECORDS = 8192 };
/* Each set may start with a switch error, so sets of this many heterozygotes make about as many as
 * statistical phasing does. */
enum { LEAST_SET = 50, TELLING_SETS = 8 };
/* In a panel without its rare variants, one haplotype's own ALTs may all be gone for a megabase. So
 * a sample must stay one-sided for far longer, unless many are so at once. */
enum { SUSPECT_ALTERNATIONS = 36, LONE_ALTERNATIONS = 250 };

/* Where a haplotype shares an ALT with the other about as often as the other has one alone, it
 * must have ALTs of its own too: on any genealogy, its own branch is as long. */
static bool is_one_sided(const struct sample_phase *count, uint32_t least_alternations)
{
    uint32_t fewer = MIN(count->with_alt[0], count->with_alt[1]);
    return count->alternations >= least_alternations && fewer < count->alternations / 6 &&
           count->alternations > (count->with_alt[0] + count->with_alt[1]) / 50;
}

/* The evidence against a one-sided sample goes on growing. */
static void start_afresh(struct phase *phase)
{
    size_t words = words_for(2 * (size_t)phase->samples);
    for (uint32_t s = 0; s < phase->samples; s++)
        if (!is_one_sided(&phase->counts[s], 0)) phase->counts[s] = (struct sample_phase){0};
    for (size_t w = 0; w < words; w++) phase->watched[w] = SECOND_COPIES;
    phase->records = 0;
}

void phase_init(struct phase *phase, uint32_t samples)
{
    size_t words = words_for(2 * (size_t)samples);
    *phase = (struct phase){.samples = samples,
                            .counts = NEW(struct sample_phase, samples),
                            .watched = NEW(uint64_t, words),
                            .was_heterozygous = NEW(uint64_t, words)};
    start_afresh(phase);
}

void phase_free(struct phase *phase)
{
    FREE_ALL(phase->counts, phase->watched, phase->was_heterozygous);
    *phase = (struct phase){0};
}

static bool is_cleared(const struct sample_phase *count)
{
    uint32_t fewer = MIN(count->with_alt[0], count->with_alt[1]);
    return fewer >= CLEARING_COUNT && fewer >= count->alternations / 2 && !count->unphased &&
           !count->in_sets;
}

static void count_orders(struct phase *phase, size_t w, uint64_t phased, uint64_t alts)
{
    uint64_t homozygous = alts & alts << 1 & SECOND_COPIES;
    EACH_BIT(h, homozygous & phase->was_heterozygous[w] & phase->watched[w], w)
    {
        phase->counts[h / 2].alternations++;
    }
    phase->was_heterozygous[w] = (phase->was_heterozygous[w] & ~homozygous) | phased;
    EACH_BIT(h, phased & phase->watched[w], w)
    {
        struct sample_phase *count = &phase->counts[h / 2];
        count->with_alt[alts >> h % 64 & 1]++;
        if (is_cleared(count)) phase->watched[w] &= ~((uint64_t)1 << h % 64);
    }
}

static void count_marks(struct phase *phase, struct calls *calls, size_t w, uint64_t unphased)
{
    uint64_t in_set = calls_marked(calls, MARK_IN_SET, w) & calls_called(calls, w);
    phase->watched[w] |= unphased | in_set;
    EACH_BIT(h, unphased, w) phase->counts[h / 2].unphased++;
    EACH_BIT(h, in_set, w) phase->counts[h / 2].in_sets++;
    EACH_BIT(h, in_set & calls_marked(calls, MARK_NEW_SET, w), w) phase->counts[h / 2].new_sets++;

    /* A slash beside a missing allele leaves it unknown which haplotype has the other. */
    uint64_t missing = calls_marked(calls, MARK_MISSING, w);
    unphased |= (missing ^ missing << 1) & calls_marked(calls, MARK_SLASHED, w);
    calls_withdraw(calls, w, unphased | unphased >> 1);
}

void phase_screen(struct phase *phase, struct calls *calls)
{
    bool plain = calls_are_plain(calls);
    uint32_t heterozygous = plain ? calls->heterozygotes : 0, unphased = 0;
    for (size_t w = 0; w < calls->words; w++) {
        if (plain && !(phase->watched[w] && calls->carriers[w])) continue;
        uint64_t differ = calls_heterozygous(calls, w);
        uint64_t slashed = differ & calls_marked(calls, MARK_SLASHED, w);
        if (!plain) heterozygous += bits_count(&differ, 1);
        if (slashed) unphased += bits_count(&slashed, 1);
        if (!calls->regular) count_marks(phase, calls, w, slashed);
        if (phase->watched[w]) count_orders(phase, w, differ & ~slashed, calls->carriers[w]);
    }
    phase->records++;
    phase->all_unphased += unphased;
    /* Phasing programs often leave singletons unphased. In a small sample, most SNPs are. */
    if (heterozygous == 1 && calls->samples >= 10) return;
    phase->heterozygous += heterozygous;
    phase->unphased += unphased;
}

static uint32_t telling_alternations(const struct phase *phase)
{
    uint32_t suspects = 0;
    for (uint32_t s = 0; s < phase->samples; s++)
        suspects += is_one_sided(&phase->counts[s], SUSPECT_ALTERNATIONS);
    bool many = suspects >= MAX(phase->samples / 4, MIN(phase->samples, 2));
    return many ? SUSPECT_ALTERNATIONS : LONE_ALTERNATIONS;
}

static const char *sample_fault(const struct sample_phase *count, uint32_t alternations)
{
    uint32_t phased = count->with_alt[0] + count->with_alt[1];
    if (count->unphased >= TELLING_UNPHASED && count->unphased > phased)
        return "is mostly unphased";
    if (is_one_sided(count, alternations))
        return "is unphased, though written with |: its ALT is nearly always on one side";
    if (count->new_sets >= TELLING_SETS && count->in_sets > phased / 2 &&
        count->in_sets < LEAST_SET * count->new_sets)
        return "is phased only within short phase sets (FORMAT/PS)";
    return NULL;
}

/* Without its unphased heterozygotes a pair looks younger, by about half of their share. */
static int check_whole(const struct phase *phase, const char *name)
{
    bool mostly = phase->unphased > phase->heterozygous / 2;
    if (!mostly && (phase->unphased <= phase->heterozygous / 10 || phase->unphased < 1000))
        return 0;
    return fail("%s is %s unphased (%llu of %llu heterozygotes), and pairs across samples need "
                "phase: phase it, or use --within",
                name, mostly ? "mostly" : "over a tenth", (unsigned long long)phase->unphased,
                (unsigned long long)phase->heterozygous);
}

int phase_check(struct phase *phase, const struct samples *samples, const char *name)
{
    if (check_whole(phase, name) < 0) return -1;
    uint32_t alternations = telling_alternations(phase);
    for (uint32_t s = 0; s < phase->samples; s++) {
        const char *fault = sample_fault(&phase->counts[s], alternations);
        const char *who = samples->chosen.list.items[s];
        if (fault)
            return fail("%s: sample %s %s, and pairs across samples need phase: phase the file, "
                        "use --within, or leave the sample out with -s ^%s",
                        name, who, fault, who);
    }
    if (phase->records >= MEMORY_RECORDS) start_afresh(phase);
    return 0;
}
