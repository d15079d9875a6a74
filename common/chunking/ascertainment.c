#include "chunking/ascertainment.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "popgen/limits.h"

/* Of ancestral alleles of low and of high confidence, where the data are too few to tell. */
static const double USUALLY_WRONG[2] = {0.03, 0.003};
/* The log odds against a loss of rare variants before the data are seen: usually, and where it must
 * be beyond doubt. */
static const double AGAINST_LOSS = 1, FIRMLY_AGAINST_LOSS = 5;

static bool parse_kept(struct ascertainment *found, const char *text)
{
    double *least = &found->least_kept, pairs[MOST_KEPT_KNOTS][2];
    *least = 1;
    if (!strcmp(text, "all")) return true;
    if (parse_real(text, least))
        return *least > 0 && (*least < 0.5 || (*least == floor(*least) && *least <= MOST_SAMPLES));
    *least = 0;
    found->kept.count = (uint32_t)parse_pairs(text, pairs, MOST_KEPT_KNOTS);
    for (uint32_t i = 0; i < found->kept.count; i++)
        found->kept.at[i] = (struct kept_knot){pairs[i][0], pairs[i][1]};
    return found->kept.count && kept_knots_are_sound(found->kept.at, found->kept.count);
}

static bool parse_wrong(double shares[2], const char *text)
{
    char *copy = xstrdup(text), *low = copy, *high = strsep(&low, ",");
    bool sound = parse_real(high, &shares[1]) && parse_real(low ? low : high, &shares[0]);
    free(copy);
    return sound && fmin(shares[0], shares[1]) >= 0 && fmax(shares[0], shares[1]) < 0.5;
}

int ascertainment_open(struct ascertainment *found, const struct ascertainment_options *given)
{
    *found = (struct ascertainment){.given = *given, .design = (enum design)given->design};
    if (given->kept && !parse_kept(found, given->kept))
        return fail("--kept takes \"all\", the lowest count kept, such as 2, the lowest frequency, "
                    "such as 0.01, or counts with their shares, such as 1:0.5,2:0.75; not \"%s\"",
                    given->kept);
    if (given->wrong_ancestral && !parse_wrong(found->wrong_ancestral, given->wrong_ancestral))
        return fail(
            "--wrong-ancestral takes a share under 0.5, or two of them, for alleles of high "
            "and of low confidence, such as 0.003,0.03; not \"%s\"",
            given->wrong_ancestral);
    return 0;
}

int settle_design(struct ascertainment *found, const struct panel_preview *panel, double mu,
                  bool coverage_is_known, const char *name)
{
    found->clustering = coverage_is_known ? 0 : panel_clustering(panel);
    found->excess = panel_recombination_excess(panel, mu);
    if (found->design) return 0;
    if (found->clustering > CLUSTERED_RATIO)
        return fail("%s: the SNPs lie in tight clusters, as in an exome or in RAD data, so most of "
                    "the sequence between them was not read. Give what was by --include; or if "
                    "these are a whole genome or an array, --design sequence or array",
                    name);
    bool array = found->excess > THINNED_EXCESS;
    found->design = array ? DESIGN_ARRAY : DESIGN_SEQUENCE;
    if (array)
        report_note("design: a SNP array, or otherwise thinned, since neighbouring SNPs have "
                    "recombined too often for sequence at these rates; --design overrides that");
    return 0;
}

static char *kept_text(const struct kept_knots *kept)
{
    double pairs[MOST_KEPT_KNOTS][2];
    for (uint32_t i = 0; i < kept->count; i++)
        pairs[i][0] = kept->at[i].count, pairs[i][1] = kept->at[i].share;
    return kept->count ? pairs_text(pairs, kept->count) : xstrdup("all");
}

static void report_kept(const struct kept_knots *kept, const char *whose)
{
    const struct kept_knot *last = &kept->at[kept->count - 1];
    if (last->share == 0)
        report_note("variants: %s none with a minor count under %.0f, and that is allowed for; "
                    "--kept overrides it",
                    whose, last->count + 1);
    else
        report_note("variants: %s about %.0f%% of the singletons, and too few up to a minor count "
                    "of %.0f, and that is allowed for; --kept overrides it",
                    whose, 100 * kept->at[0].share, last->count);
}

void settle_kept(struct ascertainment *found, const struct panel_preview *panel,
                 const struct site_statistics *statistics, bool has_map)
{
    double least = found->least_kept, *log_chance = &found->filtered_log_chance;
    if (found->given.kept && least == 0) return;
    uint32_t all = panel_haplotypes(panel), chosen = statistics->spectrum.haplotypes;
    if (found->given.kept)
        found->kept =
            kept_from((uint32_t)fmin(least < 1 ? ceil(least * all - 1e-9) : least, all / 2.0));
    else
        found->kept = find_frequency_filter(&panel->spectrum, all, log_chance);
    if (found->kept.count && !found->given.kept) report_kept(&found->kept, "the file has");
    if (found->kept.count && !panel->everyone && chosen < all)
        found->kept = kept_in_subset(&panel->spectrum, all, kept_of(&found->kept), chosen);
    if (found->given.kept || *log_chance <= FILTERED_LOG_CHANCE || found->design == DESIGN_ARRAY)
        return;
    double against = found->cautious || !has_map ? FIRMLY_AGAINST_LOSS : AGAINST_LOSS;
    found->kept = kept_by_coverage(rare_loss(&statistics->spectrum, &statistics->sharing, against));
    if (found->kept.count) report_kept(&found->kept, "as after low coverage, the samples have");
}

void settle_wrong_ancestral(struct ascertainment *found, const struct site_statistics *statistics)
{
    for (int sure = 0; !found->given.wrong_ancestral && sure < 2; sure++)
        found->wrong_ancestral[sure] =
            found->design == DESIGN_ARRAY || found->cautious
                ? USUALLY_WRONG[sure]
                : wrong_ancestors(&statistics->unfolded[sure], statistics->spectrum.haplotypes,
                                  kept_of(&found->kept), USUALLY_WRONG[sure]);
}

void report_wrong_ancestral(const struct ascertainment *found,
                            const struct site_statistics *statistics)
{
    for (int sure = 0; !found->given.wrong_ancestral && sure < 2; sure++)
        if (statistics->sites && found->wrong_ancestral[sure] > 2 * USUALLY_WRONG[sure])
            report_note(
                "about %.2g%% of the ancestral alleles%s seem wrong, and that is allowed for; "
                "--wrong-ancestral overrides it",
                100 * found->wrong_ancestral[sure], sure ? "" : " of low confidence");
}

struct ascertainment_options ascertainment_as_options(const struct ascertainment *found,
                                                      struct strings *texts)
{
    char *kept = kept_text(&found->kept);
    char *wrong = xformat("%s,%s", exact_text(found->wrong_ancestral[1]).text,
                          exact_text(found->wrong_ancestral[0]).text);
    strings_take(texts, kept);
    strings_take(texts, wrong);
    return (struct ascertainment_options){(int)found->design, kept, wrong};
}
