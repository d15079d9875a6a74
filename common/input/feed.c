#include "input/feed.h"

#include <stdlib.h>

#include "input/account.h"
#include "input/assemble.h"
#include "input/fingerprint.h"
#include "input/first_sites.h"
#include "input/regions.h"
#include "input/thinned.h"

struct feed {
    struct feed_options options;
    struct header header;
    struct variant_file file;
    struct samples samples;
    struct lookahead ahead;
    struct bed regions;
    struct strings runs;
    struct inputs inputs; /* with regions */
    struct masks masks;
    struct rates rates;
    struct ancestral *ancestral;
    struct pair_chooser *chooser;

    struct phase phase;
    struct locus locus;
    struct flank_rule flank_rule;
    struct border_rule border_rule;
    struct core_rule core_rule;
    struct loader loader;
    struct stretch *first, *last; /* the queue of contigs in memory */
    bool surveyed_all;            /* Ne was estimated from all the data */
    const char *first_with_sites;
    struct account account;
};

static int choose_samples_and_pairs(struct feed *feed)
{
    const struct feed_options *options = &feed->options;
    feed->samples.forced = options->force_samples;
    if (samples_choose(&feed->samples, options->samples, options->samples_file) < 0) return -1;
    feed->chooser = pair_chooser_open(&options->pairs, &feed->samples, &feed->header);
    if (!feed->chooser) return -1;
    feed->header.samples = strings_copy(&feed->samples.chosen.list);
    return variant_file_choose(&feed->file, &feed->samples, options->dosages);
}

static int open_inputs(struct feed *feed)
{
    const struct feed_options *options = &feed->options;
    struct variant_file *file = &feed->file;
    if (variant_file_open(file, options->path, options->threads, &feed->samples.all) < 0 ||
        choose_samples_and_pairs(feed) < 0 ||
        (options->region &&
         regions_parse(&feed->regions, &feed->runs, options->region, &file->contigs) < 0) ||
        masks_read(&feed->masks, &options->include, &options->exclude, options->sample_masks,
                   &feed->samples,
                   options->region && !feed->runs.count ? &feed->regions.contigs : NULL) < 0 ||
        (options->ancestral && !(feed->ancestral = ancestral_open(options->ancestral))))
        return -1;
    if (file->contigs.list.count &&
        masks_check_overlap(&feed->masks, &file->contigs, &file->contigs, file->name) < 0)
        return -1;
    return rates_open(&feed->rates, &options->rates);
}

/* Where chunks are cut and how far they reach, by what is known of Ne. */
static void update_rules(struct feed *feed)
{
    const struct feed_options *options = &feed->options;
    const struct rates *rates = &feed->rates;
    uint32_t haplotypes = header_haplotypes(&feed->header);
    feed->flank_rule = flank_rule_for(rates->ne, haplotypes, options->dosages);
    int64_t most = feed->flank_rule.most_sites;
    feed->core_rule = (struct core_rule){
        .most_sites = (uint32_t)(options->chunk_sites ? MIN(options->chunk_sites, most) : most),
        .stride = (uint32_t)options->stride,
        .at_sites = options->at_sites || !options->stride};
    feed->border_rule =
        border_rule_for(4 * rates->ne * rates->mu, haplotypes, feed->core_rule.most_sites);
}

static void start_loading(struct feed *feed)
{
    const struct feed_options *options = &feed->options;
    uint32_t samples = (uint32_t)feed->header.samples.count;
    bool needs_phase = pair_chooser_crosses_samples(feed->chooser);
    lookahead_init(&feed->ahead, &feed->file, (enum ploidy_choice)options->ploidy, needs_phase);
    phase_init(&feed->phase, samples);
    locus_init(&feed->locus, samples, needs_phase ? &feed->phase : NULL, options->dosages);
    update_rules(feed);
    const char *regions = options->region;
    bool printed = regions && regions_next_part(&regions, &(struct plan_part){0});
    feed->loader = (struct loader){.file = &feed->file,
                                   .ahead = &feed->ahead,
                                   .masks = &feed->masks,
                                   .rates = &feed->rates,
                                   .rule = &feed->flank_rule,
                                   .borders = &feed->border_rule,
                                   .aligns_lookups = options->pairs.near || printed,
                                   .keep_gaps = options->keep_gaps,
                                   .ancestral = feed->ancestral,
                                   .locus = &feed->locus,
                                   .regions = options->region ? &feed->regions : NULL,
                                   .runs = &feed->runs};
    loader_start(&feed->loader, options->path);
}

/* Queue the next contig: 1, or 0 if there is none, or -1. */
static int queue_stretch(struct feed *feed)
{
    struct stretch *stretch;
    int got = loader_next(&feed->loader, &stretch);
    if (got <= 0) return got;
    *(feed->first ? &feed->last->next : &feed->first) = stretch;
    feed->last = stretch;
    if (!stretch->site_count) return 1;
    const char *earlier = feed->first_with_sites;
    if (!earlier) feed->first_with_sites = stretch->contig;
    if (feed->rates.map.name && stretch->map == &feed->rates.uniform)
        names_add(&feed->account.unmapped, stretch->contig);
    if (!earlier || !feed->rates.map.nameless) return 1;
    return fail(
        "%s has no column of contigs, so it cannot serve both %s and %s: choose one with -r",
        feed->rates.map.name, earlier, stretch->contig);
}

/* A file that has several of the input's contigs is meant for it, even if one job of a fan-out gets
 * only scaffolds that it lacks. */
static bool serves_other_regions(const struct feed *feed, const struct names *contigs)
{
    return feed->options.region && contigs_shared(contigs, &feed->file.contigs) > 1;
}

static int check_whole_input(const struct feed *feed)
{
    const struct variant_file *file = &feed->file;
    const struct names *used = feed->options.region ? &feed->loader.found : &file->met;
    return used->list.count ? masks_check_overlap(&feed->masks, used, &file->contigs, file->name)
                            : 0;
}

static bool estimates_ne(const struct rate_options *given)
{
    return given->ne == 0 && given->theta == 0 && !given->demography;
}

/* Of the records so far. */
static int check_calls(struct feed *feed)
{
    const struct locus *locus = &feed->locus;
    if (calling_check(&feed->loader.calling, feed->file.name) < 0 ||
        phase_check(&feed->phase, &feed->samples, feed->file.name) < 0)
        return -1;
    /* By chance, it is neither allele at half of the sites. */
    if (locus->foreign_ancestral <= 20 + locus->with_ancestral / 3) return 0;
    return fail("%s: the ancestral base is none of the alleles at %.0f%% of sites: give the "
                "ancestral sequence of the same assembly, or none",
                feed->options.ancestral ? feed->options.ancestral : feed->file.name,
                100 * (double)locus->foreign_ancestral / (double)locus->with_ancestral);
}

static int survey_and_settle(struct feed *feed)
{
    struct first_sites survey = {.sites_left = 2 * feed->flank_rule.most_sites};
    int got = 1;
    while (survey.sites_left && (got = queue_stretch(feed)) > 0)
        if (first_sites_add(&survey, &feed->loader, feed->last) < 0) return -1;
    feed->surveyed_all = got == 0;
    if (got < 0 || (feed->surveyed_all && check_whole_input(feed) < 0)) return -1;
    if (check_calls(feed) < 0) return -1;
    if (!feed->first_with_sites) return refuse_without_sites(&feed->loader, feed->first);
    if (feed->rates.map.name && !survey.on_map &&
        !serves_other_regions(feed, &feed->rates.map.contigs))
        return refuse_map(&feed->rates.map, feed->first_with_sites);
    if (feed->ancestral && !serves_other_regions(feed, ancestral_contigs(feed->ancestral)) &&
        ancestral_check_overlap(feed->ancestral, feed->first_with_sites) < 0)
        return -1;
    if (estimates_ne(&feed->rates.given) && diversity_lacks_lengths(&survey.diversity))
        return fail("%s: most sites lie alone on contigs of unknown length, so Ne cannot be "
                    "estimated: give the callable sequence by --include, the contigs' lengths in "
                    "the header, or --ne",
                    feed->file.name);
    if (rates_settle(&feed->rates, diversity_per_bp(&survey.diversity, &feed->loader)) < 0)
        return -1;
    update_rules(feed);
    return 0;
}

static void complete_header(struct feed *feed)
{
    struct header *header = &feed->header;
    const struct history *history = &feed->rates.history;
    header->content = CONTENT_PAIRS;
    header->method = xstrdup("");
    header->mu = feed->rates.mu;
    header->ne = feed->rates.ne;
    header->epochs = history->count;
    header->history = NEW(struct epoch, history->count);
    for (uint32_t i = 0; i < history->count; i++) header->history[i] = history->epochs[i];
    header->stride = feed->core_rule.stride;
    header->at_sites = feed->core_rule.at_sites;
    header->region = xstrdup(feed->options.region ? feed->options.region : "");
    if (!feed->options.region) return;
    feed->inputs = fingerprint(&feed->options, &feed->rates, &feed->masks);
    struct plan_record record = {.inputs = feed->inputs};
    for (const char *text = header->region; regions_next_part(&text, &record.part);)
        plan_record_add(&header->extra, &record);
}

struct feed *feed_open(const struct feed_options *options)
{
    struct feed *feed = NEW(struct feed, 1);
    feed->options = *options;
    int result = open_inputs(feed);
    if (result == 0) start_loading(feed);
    if (result < 0 || survey_and_settle(feed) < 0) {
        feed_close(feed);
        return NULL;
    }
    complete_header(feed);
    return feed;
}

static void drop_first_stretch(struct feed *feed)
{
    struct stretch *done = feed->first;
    feed->first = done->next;
    stretch_free(done);
}

void feed_close(struct feed *feed)
{
    if (!feed) return;
    while (feed->first) drop_first_stretch(feed);
    account_free(&feed->account);
    loader_free(&feed->loader);
    lookahead_free(&feed->ahead);
    strings_free(&feed->runs);
    locus_free(&feed->locus);
    phase_free(&feed->phase);
    pair_chooser_close(feed->chooser);
    ancestral_close(feed->ancestral);
    rates_free(&feed->rates);
    masks_free(&feed->masks);
    bed_free(&feed->regions);
    samples_free(&feed->samples);
    variant_file_close(&feed->file);
    header_free(&feed->header);
    free(feed);
}

struct header *feed_header(struct feed *feed)
{
    return &feed->header;
}

static int next_cut(struct feed *feed, struct cut *cut)
{
    for (;; drop_first_stretch(feed)) {
        int got = feed->first ? 1 : queue_stretch(feed);
        if (got <= 0) return got;
        got = core_next(cut, feed->first, &feed->loader, &feed->core_rule);
        if (got != 0) return got;
        if (!feed->first->site_count)
            diversity_add(&feed->account.diversity, feed->first, WHOLE_CONTIG);
    }
}

static void warn_if_thinned(const struct feed *feed, const struct chunk *chunk)
{
    if (estimates_ne(&feed->rates.given) && chunk_looks_thinned(&feed->header, chunk))
        report_warning("these look like SNP-array or otherwise thinned data, whose diversity gives "
                       "far too low an Ne: give --ne or --demography");
}

static void note_origin(const struct feed *feed, struct chunk *chunk)
{
    bool in_bytes = feed->loader.indexed && !feed->file.is_text;
    struct origin_record origin = {feed->inputs, in_bytes ? PLACE_IN_BYTES : PLACE_IN_CONTIGS,
                                   feed->first->place};
    origin_record_add(&chunk->extra, &origin);
}

int feed_chunk(struct feed *feed, struct chunk *chunk)
{
    chunk_free(chunk);
    struct cut cut;
    int got = next_cut(feed, &cut);
    if (got < 0 || check_calls(feed) < 0) return -1;
    if (got == 0) return check_whole_input(feed);
    assemble_chunk(chunk, feed->first, &cut, &feed->core_rule);
    if (feed->options.region) note_origin(feed, chunk);
    chunk->pair_count = pair_chooser_begin(feed->chooser, chunk);
    if (!feed->account.chunks) warn_if_thinned(feed, chunk);
    account_chunk(&feed->account, chunk, feed->first);
    return 1;
}

bool feed_batch(struct feed *feed, struct batch *batch)
{
    return pair_chooser_batch(feed->chooser, batch);
}

void feed_report(const struct feed *feed)
{
    account_report(&feed->account, &feed->header, &feed->loader);
}

struct rate_options feed_estimate(const struct feed *feed)
{
    const struct rates *rates = &feed->rates;
    struct rate_options plain = rates->given;
    double ne =
        estimates_ne(&plain) && !feed->surveyed_all
            ? rates_implied_ne(rates, diversity_per_bp(&feed->account.diversity, &feed->loader))
            : rates->ne;
    plain.mu = rates->mu;
    plain.ne = plain.demography ? 0 : ne;
    plain.rec = plain.map ? 0 : rates_implied_rec(rates, ne);
    plain.theta = plain.rho = plain.rho_over_theta = 0;
    return plain;
}
