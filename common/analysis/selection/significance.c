#include "analysis/selection/significance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Surprises are counted in levels, so memory does not grow with the tests. */
enum { LEVELS_PER_UNIT = 256, LEVELS = 64 * LEVELS_PER_UNIT };
static const double HIGH_TAIL = 0.05;
/* With so many blocks, control goes half way. It never scales a surprise by more than the last. */
static const double HALF_TRUSTED = 200, HALF_TRUSTED_UNCALIBRATED = 80, MOST_FACTOR = 5;

struct stratum_tests {
    uint64_t counts[LEVELS], total, blocks, last_block;
    double median, high; /* the surprises that control moves to an exponential's */
};

struct significance {
    enum control control;
    bool calibrated;
    double q[LEVELS];
    size_t count;
    struct stratum_tests strata[];
};

bool tests_are_calibrated(const struct header *header, const char *method)
{
    return !strcmp(method, "gamma") && header->design != DESIGN_ARRAY;
}

void note_uncalibrated(void)
{
    report_note("p was calibrated for the default filter on sequence; here it rests on genomic "
                "control, which needs some tens of centimorgans");
}

struct significance *significance_new(size_t strata, enum control control, bool calibrated)
{
    struct significance *significance =
        xcalloc(1, sizeof *significance + strata * sizeof *significance->strata);
    significance->control = control;
    significance->calibrated = calibrated;
    significance->count = strata;
    return significance;
}

void significance_free(struct significance *significance)
{
    free(significance);
}

static size_t level_of(double surprise)
{
    return (size_t)fmin(fmax(surprise * LEVELS_PER_UNIT + 0.5, 0), LEVELS - 1);
}

static double surprise_at(size_t level)
{
    return (double)level / LEVELS_PER_UNIT;
}

void significance_add(struct significance *significance, size_t stratum, uint64_t block,
                      float surprise)
{
    struct stratum_tests *tests = &significance->strata[stratum];
    if (isnan(surprise)) return;
    tests->blocks += !tests->total++ || block != tests->last_block;
    tests->last_block = block;
    tests->counts[level_of(surprise)]++;
}

static double surprise_with_tail(const struct stratum_tests *tests, double tail)
{
    size_t level = 0;
    for (uint64_t passed = tests->counts[0]; (double)passed < (1 - tail) * (double)tests->total;)
        passed += tests->counts[++level];
    return surprise_at(level);
}

static double drawn_toward(double expected, double seen, double trust)
{
    return expected * pow(fmin(fmax(seen / expected, 1 / MOST_FACTOR), MOST_FACTOR), trust);
}

static void set_control(const struct significance *significance, struct stratum_tests *tests)
{
    double half = significance->calibrated ? HALF_TRUSTED : HALF_TRUSTED_UNCALIBRATED;
    double odds = pow((double)tests->blocks / half, 2), rise = -log(HIGH_TAIL) - M_LN2;
    double trust = significance->control == CONTROL_AUTO ? odds / (1 + odds)
                                                         : significance->control == CONTROL_FULL;
    double median = surprise_with_tail(tests, 0.5), high = surprise_with_tail(tests, HIGH_TAIL);
    /* Where most tests had nothing to count, few high ones are no sign of too wide a null. */
    if (median == 0) median = M_LN2, high = fmax(high, M_LN2 + rise);
    tests->median = drawn_toward(M_LN2, median, trust);
    tests->high = tests->median + drawn_toward(rise, high - median, trust);
}

static size_t controlled_level(const struct stratum_tests *tests, size_t level)
{
    double surprise = surprise_at(level), rise = -log(HIGH_TAIL) - M_LN2;
    if (surprise < tests->median) return level_of(M_LN2 * surprise / tests->median);
    return level_of(M_LN2 + rise * (surprise - tests->median) / (tests->high - tests->median));
}

void significance_settle(struct significance *significance)
{
    double *counts = NEW(double, LEVELS), total = 0;
    for (size_t s = 0; s < significance->count; s++) {
        struct stratum_tests *tests = &significance->strata[s];
        set_control(significance, tests);
        for (size_t level = 0; level < LEVELS; level++)
            if (tests->counts[level])
                counts[controlled_level(tests, level)] += (double)tests->counts[level];
        total += (double)tests->total;
    }
    double as_low = total, q = 1; /* the tests whose p is at most this level's */
    for (size_t level = 0; level < LEVELS; as_low -= counts[level++])
        if (counts[level] > 0)
            significance->q[level] = q = fmin(q, exp(-surprise_at(level)) * total / as_low);
    free(counts);
}

struct verdict significance_verdict(const struct significance *significance, size_t stratum,
                                    float surprise)
{
    if (isnan(surprise)) return (struct verdict){NAN, NAN};
    size_t level = controlled_level(&significance->strata[stratum], level_of(surprise));
    return (struct verdict){exp(-surprise_at(level)), significance->q[level]};
}
