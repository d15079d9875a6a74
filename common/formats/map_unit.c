#include "formats/map_unit.h"

#include <math.h>

/* In Morgans per bp. Conifers have about 0.1 cM/Mb over a genome, and yeasts several hundred. */
static const double LEAST_MEAN_RATE = 5e-10, MOST_MEAN_RATE = 1e-5;
/* A part of a chromosome, around its centromere, can be colder for this many bp. */
static const double LONGEST_COLD_STRETCH = 2e7;

static bool is_plausible(double rate)
{
    return rate >= LEAST_MEAN_RATE && rate <= MOST_MEAN_RATE;
}

static const struct map_scale *scale_of_rates(const char *name, const struct map_layout *layout,
                                              const struct map_evidence *evidence)
{
    double mean = evidence->length / evidence->bp;
    const struct map_scale *stated = layout->rate_unit;
    if (stated && mean > MOST_MEAN_RATE) return stated;
    if (!stated && mean <= MOST_MEAN_RATE) return &MORGANS_PER_BP;
    if (!stated && is_plausible(mean * CM_PER_MB.morgans)) return &CM_PER_MB;
    report_error("%s has a mean rate of %.2g, which is not plausible as %s. If it is rho, divide "
                 "it by 4 Ne; otherwise give --map-unit cM for cM/Mb, or M for a rate per bp",
                 name, mean, stated ? stated->name : "cM/Mb or per bp per generation");
    return NULL;
}

static bool rates_show(const struct map_evidence *evidence, double cm_per_unit)
{
    return evidence->distance_by_rates > 0 && evidence->cm_by_rates > 0 &&
           fabs(log(evidence->cm_by_rates / evidence->distance_by_rates / cm_per_unit)) < log(3);
}

static const struct map_scale *scale_of_distances(const char *name, const struct map_layout *layout,
                                                  const struct map_evidence *evidence)
{
    if (layout->distance_unit == &MORGANS) return &MORGANS;
    double per_bp = fmax(evidence->length / evidence->bp,
                         evidence->length_from_origin / evidence->bp_from_origin);
    bool has_rates = layout->rate_unit == &CM_PER_MB;
    if (has_rates && rates_show(evidence, 100)) {
        report_note("%s is read as Morgans, to agree with its rates in cM/Mb", name);
        return &MORGANS;
    }
    bool confirmed = has_rates && rates_show(evidence, 1);
    if (per_bp * CENTIMORGANS.morgans >= LEAST_MEAN_RATE ||
        (confirmed && evidence->bp < LONGEST_COLD_STRETCH))
        return &CENTIMORGANS;
    if (confirmed || !is_plausible(per_bp)) {
        report_error("%s averages only %.2g cM/Mb: are those Morgans? Give --map-unit cM or M",
                     name, evidence->length / evidence->bp * 1e6);
        return NULL;
    }
    report_warning("%s is read as Morgans, since in cM its mean rate would be %.2g cM/Mb; "
                   "--map-unit cM overrides that",
                   name, evidence->length / evidence->bp * 1e6);
    return &MORGANS;
}

const struct map_scale *map_scale_of(const char *name, const struct map_layout *layout,
                                     const struct map_evidence *evidence, enum map_unit given)
{
    bool rates = layout->distance == NO_COLUMN;
    if (given == MAP_UNIT_CENTIMORGANS) return rates ? &CM_PER_MB : &CENTIMORGANS;
    if (given == MAP_UNIT_MORGANS) return rates ? &MORGANS_PER_BP : &MORGANS;
    return (rates ? scale_of_rates : scale_of_distances)(name, layout, evidence);
}
