#include "chunking/rates.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "stream/codes.h"

static const double USUAL_NE = 1e4;
enum { MOST_SIZES = 256 };

double rates_implied_ne(const struct rates *rates, double diversity)
{
    return fmax(diversity / population_scaled(1, rates->mu), 1);
}

double rates_implied_rec(const struct rates *rates, double ne)
{
    const struct rate_options *given = &rates->given;
    if (given->map) return rates->map.rate;
    if (given->rho > 0) return given->rho / population_scaled(ne, 1);
    if (given->rho_over_theta > 0) return given->rho_over_theta * rates->mu;
    return given->rec > 0 ? given->rec : DEFAULT_REC;
}

static void set_uniform(struct contig_map *map, struct knot knots[2], double rate)
{
    knots[1] = (struct knot){MOST_POSITION, rate * (double)MOST_POSITION};
    *map = (struct contig_map){.knots = knots, .count = 2};
}

void rates_suppose_ne(struct rates *rates, double ne)
{
    rates->rec = rates_implied_rec(rates, ne);
    set_uniform(&rates->uniform, rates->uniform_knots, rates->rec);
}

static void set_ne(struct rates *rates, double ne)
{
    const struct rate_options *given = &rates->given;
    struct history *history = &rates->history;
    if (!history->count)
        PUSH(history->epochs, history->count, history->capacity, (struct epoch){0, ne});
    rates->ne = ne;
    if (given->theta > 0 && given->mu == 0 && (given->ne > 0 || given->demography || given->sizes))
        rates->mu = given->theta / population_scaled(ne, 1);
    rates_suppose_ne(rates, ne);
}

static bool parse_sizes(struct history *history, const char *text)
{
    double pairs[MOST_SIZES][2];
    for (size_t i = 0, count = parse_pairs(text, pairs, MOST_SIZES); i < count; i++) {
        struct epoch epoch = {pairs[i][0], pairs[i][1]};
        if (i ? epoch.generation <= pairs[i - 1][0] : epoch.generation != 0) return false;
        if (epoch.size < 1e-3 || fmax(epoch.size, epoch.generation) > 1e15) return false;
        PUSH(history->epochs, history->count, history->capacity, epoch);
    }
    return history->count;
}

/* Stretching times and sizes alike stretches every TMRCA. */
int rates_adopt(struct rates *rates, const struct rate_options *estimate)
{
    struct history *history = &rates->history;
    if (estimate->sizes && !parse_sizes(history, estimate->sizes))
        return fail(
            "--sizes takes up to %d generations with their diploid sizes, ascending from 0, "
            "such as 0:1e6,200:5e4,2000:1e4; not \"%s\"",
            MOST_SIZES, estimate->sizes);
    double own = history->count ? history_ne(history_sizes(history)) : 0;
    double ne = estimate->ne > 0 ? estimate->ne : own;
    for (struct epoch *e = history->epochs; e != history->epochs + history->count; e++)
        *e = (struct epoch){round_to_digits(e->generation * ne / own, 9),
                            round_to_digits(e->size * ne / own, 9)};
    set_ne(rates, ne);
    return 0;
}

static int read_maps(struct rates *rates)
{
    struct rate_options *given = &rates->given;
    if (given->mu_map && mutation_map_read(&rates->mu_map, given->mu_map, &given->mu) < 0)
        return -1;
    set_uniform(&rates->mean_mu, rates->mean_mu_knots, rates->mu_map.rate);
    return given->map ? genetic_map_read(&rates->map, given->map, (enum map_unit)given->map_unit)
                      : 0;
}

int rates_open(struct rates *rates, const struct rate_options *options)
{
    *rates = (struct rates){.given = *options};
    const struct rate_options *given = &rates->given;
    if (read_maps(rates) < 0) return -1;
    rates->mu = given->mu > 0 ? given->mu : DEFAULT_MU;
    rates_suppose_ne(rates, USUAL_NE);
    if (given->demography) {
        struct history_hints hints = {given->population, given->generation_time,
                                      given->theta > 0 ? 0 : rates->mu,
                                      .mu_is_assumed = given->mu == 0 && given->theta == 0};
        if (history_read(&rates->history, given->demography, &hints) < 0) return -1;
        if (rates->history.mu > 0) rates->mu = rates->history.mu;
        set_ne(rates, history_ne(history_sizes(&rates->history)));
    } else if (given->ne > 0 || given->sizes) {
        return rates_adopt(rates, given);
    } else if (given->theta > 0) {
        set_ne(rates, given->theta / population_scaled(1, rates->mu));
    }
    return 0;
}

void rates_free(struct rates *rates)
{
    genetic_map_free(&rates->map);
    genetic_map_free(&rates->mu_map);
    free(rates->history.epochs);
    *rates = (struct rates){0};
}

static void state_parameters(const struct rates *rates, const char *source)
{
    const struct rate_options *given = &rates->given;
    const char *ne_source = estimates_ne(given) ? source
                            : given->demography ? " (from the history)"
                                                : "";
    const char *mu_source = rates->history.mu > 0 ? " (as the history assumes)"
                            : given->mu == 0 && rates->mu == DEFAULT_MU ? " (assumed)"
                                                                        : "";
    report_note("mu %.4g%s, Ne %.0f%s, theta %.4g", rates->mu, mu_source, rates->ne, ne_source,
                population_scaled(rates->ne, rates->mu));
    const struct history *history = &rates->history;
    if (estimates_ne(given) && history->count > 1)
        report_note("history: from the frequency spectrum, with a size of %.0f in the last %.0f "
                    "generations; --ne or --demography overrides it",
                    history->epochs[0].size, history->epochs[1].generation);
    if (given->mu_map)
        report_note("mutation map: %s, in %s; %.3g times mu on average", given->mu_map,
                    rates->mu_map.unit, rates->mu_map.rate);
    if (given->map)
        report_note("map: %s, in %s layout and %s; %.3g cM/Mb on average", given->map,
                    rates->map.layout, rates->map.unit, rates->map.rate * 1e8);
    else
        report_note("recombination: uniform, %.4g%s",
                    rates->rec == NO_RECOMBINATION ? 0 : rates->rec,
                    given->rec + given->rho + given->rho_over_theta > 0 ? "" : " (assumed)");
}

/* Times beyond the stream's codes would be cut off without a sign. */
static int check_time_scale(const struct rates *rates, double diversity)
{
    double mean = diversity / (2 * rates->mu), longest = mean_decode(MEAN_CODES - 1);
    if (mean > longest / 4)
        return fail("at this mu, TMRCAs average %.2g generations, and a stream holds none above "
                    "%.2g: check --mu, or give rates per 1000 generations and Ne in thousands",
                    mean, longest);
    if (mean > 0 && mean < 1)
        return fail("at this mu, TMRCAs average under one generation: check --mu and its unit");
    return 0;
}

/* Yeasts reach several hundred cM/Mb. Viruses and rescaled simulations go beyond 1,000, but with a
 * mutation rate to match. */
static int check_recombination(const struct rates *rates)
{
    const double most_rec = 1e-5, most_rec_over_mu = 500, least_rho_over_theta = 1e-4;
    const struct rate_options *given = &rates->given;
    double rec = rates->rec, ratio = rec / rates->mu;
    if (given->rho > 0 && ratio < least_rho_over_theta)
        return fail(
            "--rho is 4 Ne times the rate per bp, and %g is next to none: for a rate per bp "
            "per generation, give --rec",
            given->rho);
    if (rec <= most_rec || ratio <= most_rec_over_mu || given->map_unit) return 0;
    if (given->map)
        return fail("%s averages %.3g cM/Mb, more than any species has: its positions must be in "
                    "bp. To state the unit of its distances, give --map-unit",
                    given->map, rec * 1e8);
    if (given->rec > 0)
        return fail("--rec is per bp per generation, so %g is %.3g cM/Mb, more than any species "
                    "has: for %g cM/Mb give --rec %g, and for rho = 4 Ne r give --rho",
                    rec, rec * 1e8, rec, rec * 1e-8);
    return fail("the rates given imply %.3g cM/Mb, more than any species has: --rho is 4 Ne r per "
                "bp, not per kb or per locus",
                rec * 1e8);
}

int rates_check(const struct rates *rates, double diversity, const char *source)
{
    if (check_time_scale(rates, diversity) < 0 || check_recombination(rates) < 0) return -1;
    state_parameters(rates, source);
    double theta = population_scaled(rates->ne, rates->mu);
    if (diversity > 0 && !estimates_ne(&rates->given) &&
        (theta >= 10 * diversity || diversity >= 10 * theta))
        report_warning("mu and Ne imply a diversity of %.3g per bp, but the data's is %.3g, as for "
                       "Ne %.0f: check both, and their units",
                       theta, diversity, rates_implied_ne(rates, diversity));
    return 0;
}

const struct contig_map *rates_map(const struct rates *rates, const char *contig)
{
    const struct contig_map *map = rates->map.name ? genetic_map_find(&rates->map, contig) : NULL;
    return map ? map : &rates->uniform;
}

const struct contig_map *rates_mutability(const struct rates *rates, const char *contig)
{
    if (!rates->mu_map.name) return NULL;
    const struct contig_map *map = genetic_map_find(&rates->mu_map, contig);
    return map ? map : &rates->mean_mu;
}
