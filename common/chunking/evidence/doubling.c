#include "chunking/evidence/doubling.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "stats/binomial.h"

/* Shares of a diploid's heterozygosity: the most that errors and residual heterozygosity leave in
 * a doubled sample, and the least that marks a heterozygous tract. */
static const double RESIDUAL = 0.15, OUTBRED = 0.4;
/* In heterozygotes due: the fewest that say anything of a sample; the run of homozygosity that is
 * ordinary; and the fewest that, with the sample's spelling, give it away. */
static const double LEAST_DUE = 10, ORDINARY_RUN = 20, SPELLING_DUE = 100;
enum { LEAST_TRACT = 8 }; /* heterozygotes */
/* On an autosome, fewer than this share of the samples may just be inbred. */
static const double LEAST_GROUP = 0.15;

struct sample_tally {
    uint32_t differences[3];  /* within the sample, then from each haplotype to the next sample's */
    uint32_t early, unphased; /* of the first: in the run's first half, and written with a slash */
    float missed;             /* the heterozygotes due where it has no call */
};

void doubling_init(struct doubling *doubling, uint32_t samples, bool needs_phase)
{
    size_t words = words_for(2 * (size_t)samples);
    *doubling = (struct doubling){.samples = samples,
                                  .words = words,
                                  .needs_phase = needs_phase,
                                  .doubled = NEW(uint64_t, words),
                                  .candidates = NEW(uint64_t, words),
                                  .best = NEW(uint64_t, words),
                                  .barred = NEW(uint64_t, words),
                                  .homozygous_phased = NEW(uint64_t, words),
                                  .tallies = NEW(struct sample_tally, samples)};
}

void doubling_free(struct doubling *doubling)
{
    FREE_ALL(doubling->doubled, doubling->candidates, doubling->best, doubling->barred,
             doubling->homozygous_phased, doubling->tallies);
    *doubling = (struct doubling){0};
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a declarator */
#define EACH_INFORMATIVE(record, run)                                                              \
    for (size_t i_ = 0; i_ < (run)->count; i_++)                                                   \
        for (const struct record *record = run_record(run, i_); record && is_informative(record);  \
             record = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The heterozygotes that a diploid is due. */
static double total_due(const struct record_run *run)
{
    double due = 0;
    EACH_INFORMATIVE(record, run) due += record->heterozygosity;
    return due;
}

static void tally_record(struct doubling *doubling, const struct record *record, bool early,
                         uint32_t most)
{
    const struct calls *calls = &record->calls;
    for (size_t w = 0; w < doubling->words; w++) {
        uint64_t open = ~doubling->barred[w] & SECOND_COPIES;
        if (calls->regular && (!open || (calls->alts == 1 && !calls->carriers[w]))) {
            doubling->homozygous_phased[w] |= open ? SECOND_COPIES & calls_called(calls, w) : 0;
            continue;
        }
        uint64_t differ = calls_heterozygous(calls, w), called = calls_called(calls, w);
        uint64_t both = called & called << 1, slashed = calls_marked(calls, MARK_SLASHED, w);
        uint64_t marked = calls_marked(calls, MARK_MISSING, w) |
                          calls_marked(calls, MARK_ABSENT, w) | calls_marked(calls, MARK_UNREAD, w);
        doubling->homozygous_phased[w] |= both & ~differ & ~slashed & SECOND_COPIES;
        EACH_BIT(h, (marked | marked << 1) & open, w)
        {
            doubling->tallies[h / 2].missed += record->heterozygosity;
        }
        EACH_BIT(h, differ & open, w)
        {
            struct sample_tally *tally = &doubling->tallies[h / 2];
            tally->early += early;
            tally->unphased += (uint32_t)(slashed >> h % 64 & 1);
            if (++tally->differences[0] > most) bits_set(doubling->barred, h);
        }
    }
}

/* Count the heterozygotes of the samples in `wanted`, or of all; for each, only up to a share of
 * those due. Returns how many are due. */
static double tally_within(struct doubling *doubling, const struct record_run *run,
                           const uint64_t *wanted, double share)
{
    double due = total_due(run), passed = 0;
    memset(doubling->tallies, 0, doubling->samples * sizeof *doubling->tallies);
    for (size_t w = 0; w < doubling->words; w++) {
        doubling->barred[w] = wanted ? ~wanted[w] : 0;
        doubling->homozygous_phased[w] = 0;
    }
    doubling->barred[doubling->words - 1] |= ~last_word_mask(2 * (size_t)doubling->samples);
    uint32_t most = (uint32_t)fmin(share * due, UINT32_MAX);
    EACH_INFORMATIVE(record, run)
    {
        tally_record(doubling, record, passed < due / 2, most);
        passed += record->heterozygosity;
    }
    return due;
}

/* The share of the pairs of neighbouring samples' haplotypes that are as alike as a doubled
 * sample's. Its prior falls with the length of the run, as the chance of no recombination does. */
static double share_alike_across(struct doubling *doubling, const struct record_run *run,
                                 double due)
{
    size_t words = doubling->words, pairs = 0, alike = 0;
    EACH_INFORMATIVE(record, run)
    {
        const struct calls *calls = &record->calls;
        for (size_t w = 0; w < words; w++) {
            bool last = w + 1 == words;
            uint64_t own = calls->carriers[w], called = calls_called(calls, w);
            uint64_t next = own >> 2 | (last ? 0 : calls->carriers[w + 1] << 62);
            called &= called >> 2 | (last ? 0 : calls_called(calls, w + 1) << 62);
            EACH_BIT(h, (own ^ next) & called, w) doubling->tallies[h / 2].differences[1 + h % 2]++;
        }
    }
    for (const struct sample_tally *t = doubling->tallies;
         t + 1 < doubling->tallies + doubling->samples; t++) {
        double shared = (due - t[0].missed) * (due - t[1].missed) / due;
        if (shared < LEAST_DUE) continue;
        pairs += 2;
        alike += (size_t)(t->differences[1] <= RESIDUAL * shared) +
                 (t->differences[2] <= RESIDUAL * shared);
    }
    return ((double)alike + fmin(ORDINARY_RUN / due, 1)) / ((double)pairs + 1);
}

bool is_sex_chromosome(const char *contig)
{
    static const char *const names[] = {"X", "Y", "Z", "W", "23", "24", "M", "MT"};
    if (!strncasecmp(contig, "chr", 3)) contig += 3 + (contig[3] == '_');
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcasecmp(contig, names[i])) return true;
    return false;
}

/* What the tallies make of the samples. */
struct groups {
    uint32_t judged, homozygous;
    uint32_t in_one_half; /* of the run, as when a run of homozygosity ends in it */
    uint32_t phased;      /* of the others, those with a homozygote written as phased */
    double heterozygotes, due;
};

static struct groups sort_samples(struct doubling *doubling, double due)
{
    struct groups groups = {0};
    memset(doubling->candidates, 0, doubling->words * sizeof *doubling->candidates);
    for (size_t s = 0, h = 1; s < doubling->samples; s++, h += 2) {
        const struct sample_tally *tally = &doubling->tallies[s];
        double own = due - tally->missed, most = RESIDUAL * own;
        uint32_t all = tally->differences[0];
        if (own < LEAST_DUE) continue;
        groups.judged++;
        groups.due += own;
        groups.heterozygotes += all;
        if (all <= most) bits_set(doubling->candidates, h);
        groups.homozygous += all <= most;
        groups.in_one_half += all > most && MIN(tally->early, all - tally->early) <= most / 2;
        groups.phased += all > most && bit_at(doubling->homozygous_phased, h);
    }
    return groups;
}

/* Among inbred lines, a sample with few calls is one too. So is one with unphased heterozygotes,
 * which could not be paired with others in any case. */
static void add_other_lines(struct doubling *doubling, double due)
{
    for (size_t s = 0; s < doubling->samples; s++) {
        const struct sample_tally *tally = &doubling->tallies[s];
        if (due - tally->missed < LEAST_DUE ||
            (doubling->needs_phase && tally->unphased > tally->differences[0] / 2))
            bits_set(doubling->candidates, 2 * s + 1);
    }
}

/* Keep only the candidates that have slashes where the other samples have bars. */
static bool keep_foreign(struct doubling *doubling, const struct groups *groups)
{
    if (2 * groups->phased <= groups->judged - groups->homozygous) return false;
    uint64_t any = 0;
    for (size_t w = 0; w < doubling->words; w++)
        any |= doubling->candidates[w] & ~doubling->homozygous_phased[w];
    for (size_t w = 0; any && w < doubling->words; w++)
        doubling->candidates[w] &= ~doubling->homozygous_phased[w];
    return any;
}

static bool has_slashes(const struct record_run *run)
{
    EACH_INFORMATIVE(record, run)
    {
        const struct calls *calls = &record->calls;
        for (size_t w = 0; !calls->regular && w < calls->words; w++)
            if (calls_marked(calls, MARK_SLASHED, w)) return true;
    }
    return false;
}

struct doubling_test doubling_test(struct doubling *doubling, const struct record_run *run)
{
    double due = tally_within(doubling, run, NULL, RESIDUAL);
    struct groups groups = sort_samples(doubling, due);
    bool sexual = is_sex_chromosome(run_record(run, 0)->contig);
    bool many = groups.homozygous >= LEAST_GROUP * groups.judged;
    if (!groups.homozygous || !(sexual || many || has_slashes(run)))
        return (struct doubling_test){0};

    groups = sort_samples(doubling, tally_within(doubling, run, NULL, INFINITY));
    struct doubling_test test = {0};
    bool lines = !sexual && groups.heterozygotes < OUTBRED / 2 * groups.due;
    test.needs_longest = !sexual && !lines;
    test.runs_end = test.needs_longest && groups.homozygous < 2 * groups.in_one_half;
    if (sexual || lines || many)
        test.log_chance = binomial_log_tail(groups.homozygous, groups.judged,
                                            share_alike_across(doubling, run, due));
    if (lines) add_other_lines(doubling, due);
    if (!lines && keep_foreign(doubling, &groups))
        test = (struct doubling_test){.log_chance = DOUBLED_LOG_CHANCE * due / SPELLING_DUE,
                                      .needs_longest = true};
    return test;
}

static bool is_outbred(const struct sample_tally *tally, double due)
{
    return tally->differences[0] >= LEAST_TRACT &&
           tally->differences[0] > OUTBRED * (due - tally->missed);
}

enum contradiction doubling_contradiction(struct doubling *doubling, const struct record_run *run)
{
    double due = tally_within(doubling, run, doubling->doubled, INFINITY);
    struct sample_tally all = {0};
    bool some = false;
    for (size_t w = 0; w < doubling->words; w++) EACH_BIT(h, doubling->doubled[w], w)
        {
            const struct sample_tally *tally = &doubling->tallies[h / 2];
            all.differences[0] += tally->differences[0];
            all.missed += tally->missed;
            some |= is_outbred(tally, due);
        }
    return is_outbred(&all, due * doubling->count) ? CONTRADICTED_IN_MOST
           : some                                  ? CONTRADICTED_IN_SOME
                                                   : NOT_CONTRADICTED;
}

static void make_haploid(struct calls *calls, size_t w, uint64_t doubled, uint64_t hidden)
{
    hidden |= calls_heterozygous(calls, w) & doubled;
    calls_withdraw(calls, w, doubled | hidden >> 1);
    calls_marks(calls, MARK_MISSING)[w] &= ~doubled;
    calls_marks(calls, MARK_ABSENT)[w] |= doubled;
    for (enum mark mark = MARK_SLASHED; mark < MARKS; mark++)
        calls_marks(calls, mark)[w] &= ~doubled;
}

void doubling_apply(struct doubling *doubling, const struct record_run *run)
{
    if (!doubling->count) return;
    double due = tally_within(doubling, run, doubling->doubled, INFINITY);
    for (size_t w = 0; w < doubling->words; w++) {
        uint64_t hidden = 0;
        EACH_BIT(h, doubling->doubled[w], w)
        {
            hidden |= (uint64_t)is_outbred(&doubling->tallies[h / 2], due) << h % 64;
        }
        for (size_t i = 0; i < run->count; i++)
            make_haploid(&run_record(run, i)->calls, w, doubling->doubled[w], hidden);
    }
}
