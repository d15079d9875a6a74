#include "chunking/chunker.h"

#include <stdlib.h>
#include <string.h>

#include "chunking/assemble.h"
#include "chunking/estimate.h"
#include "chunking/fingerprint.h"
#include "chunking/first_sites.h"
#include "chunking/totals.h"
#include "formats/populations.h"
#include "formats/regions.h"
#include "popgen/history.h"

struct chunker {
    struct chunker_options options;
    struct header header;
    struct variant_file file;
    struct samples samples;
    struct lookahead ahead;
    struct bed regions;
    struct strings runs;
    struct inputs inputs; /* with regions */
    struct masks masks;
    struct rates rates;
    struct ascertainment ascertainment;
    struct ancestral *ancestral;
    struct pair_chooser *chooser;

    struct phase phase;
    struct locus locus;
    struct flank_rule flank_rule;
    struct border_rule border_rule;
    struct core_rule core_rule;
    struct loader loader;
    struct contig_buffer *first, *last; /* the queue of contigs in memory */
    bool sparse;                        /* see flank_rule_for */
    struct panel_preview panel;
    struct site_statistics statistics; /* of the first sites; then, to estimate, of all */
    bool previewed_all;
    struct rate_options estimate; /* of the sizes, from the first sites */
    struct strings texts;         /* of estimated options */
    const char *first_with_sites;
    struct totals totals;
};

static int choose_samples_and_pairs(struct chunker *chunker)
{
    const struct chunker_options *options = &chunker->options;
    chunker->samples.forced = options->force_samples;
    if (samples_choose(&chunker->samples, options->samples, options->samples_file) < 0) return -1;
    chunker->chooser = pair_chooser_open(&options->pairs, &chunker->samples, &chunker->header);
    if (!chunker->chooser) return -1;
    chunker->header.samples = strings_copy(&chunker->samples.chosen.list);
    const struct names *chosen = &chunker->samples.chosen;
    if (options->populations && populations_read(&chunker->header.populations, options->populations,
                                                 NULL, chosen, &(size_t){0}) < 0)
        return -1;
    if (options->sample_ages && !(chunker->header.sample_ages = sample_ages_read(
                                      options->sample_ages, chosen, &chunker->samples.all)))
        return -1;
    return variant_file_choose(&chunker->file, &chunker->samples, options->dosages);
}

static int open_inputs(struct chunker *chunker)
{
    const struct chunker_options *options = &chunker->options;
    struct variant_file *file = &chunker->file;
    if (ascertainment_open(&chunker->ascertainment, &options->ascertainment) < 0 ||
        variant_file_open(file, options->path, options->threads, &chunker->samples.all) < 0 ||
        choose_samples_and_pairs(chunker) < 0 ||
        (options->region &&
         regions_parse(&chunker->regions, &chunker->runs, options->region, &file->contigs) < 0) ||
        masks_read(&chunker->masks, &options->include, &options->exclude, options->sample_masks,
                   &chunker->samples,
                   options->region && !chunker->runs.count ? &chunker->regions.contigs : NULL) <
            0 ||
        (options->ancestral && !(chunker->ancestral = ancestral_open(options->ancestral))))
        return -1;
    if (file->contigs.list.count &&
        masks_check_overlap(&chunker->masks, &file->contigs, &file->contigs, file->name) < 0)
        return -1;
    return rates_open(&chunker->rates, &options->rates);
}

/* Where chunks are cut and how far they reach, by what is known of Ne. */
static void update_rules(struct chunker *chunker)
{
    const struct chunker_options *options = &chunker->options;
    const struct rates *rates = &chunker->rates;
    uint32_t haplotypes = header_haplotypes(&chunker->header);
    chunker->flank_rule = flank_rule_for(rates->ne, haplotypes, options->dosages, chunker->sparse);
    int64_t most = chunker->flank_rule.most_sites;
    chunker->core_rule = (struct core_rule){
        .most_sites = (uint32_t)(options->chunk_sites ? MIN(options->chunk_sites, most) : most),
        .stride = (uint32_t)options->stride,
        .at_sites = options->at_sites || !options->stride};
    chunker->border_rule = border_rule_for(population_scaled(rates->ne, rates->mu), haplotypes,
                                           chunker->core_rule.most_sites);
}

static int start_loading(struct chunker *chunker)
{
    const struct chunker_options *options = &chunker->options;
    uint32_t samples = (uint32_t)chunker->header.samples.count;
    bool needs_phase = pair_chooser_crosses_samples(chunker->chooser);
    lookahead_init(&chunker->ahead, &chunker->file, (enum ploidy_choice)options->ploidy,
                   needs_phase);
    phase_init(&chunker->phase, samples);
    locus_init(&chunker->locus, samples, needs_phase ? &chunker->phase : NULL, options->dosages);
    panel_preview_init(&chunker->panel, (uint32_t)chunker->samples.all.list.count,
                       samples == chunker->samples.all.list.count);
    chunker->file.sketching = true;
    update_rules(chunker);
    /* The file's first records decide, so that all regions are cut alike. */
    int sparse =
        chunker->flank_rule.most_sites < MOST_CORE ? lookahead_is_sparse(&chunker->ahead) : 0;
    if (sparse < 0) return -1;
    chunker->sparse = sparse;
    update_rules(chunker);
    const char *regions = options->region;
    bool printed = regions && regions_next_part(&regions, &(struct partition_part){0});
    chunker->loader = (struct loader){.file = &chunker->file,
                                      .ahead = &chunker->ahead,
                                      .masks = &chunker->masks,
                                      .rates = &chunker->rates,
                                      .rule = &chunker->flank_rule,
                                      .borders = &chunker->border_rule,
                                      .aligns_lookups = options->pairs.near || printed,
                                      .keep_gaps = options->keep_gaps,
                                      .ancestral = chunker->ancestral,
                                      .locus = &chunker->locus,
                                      .panel = &chunker->panel,
                                      .regions = options->region ? &chunker->regions : NULL,
                                      .runs = &chunker->runs};
    loader_start(&chunker->loader, options->path);
    return 0;
}

/* Queue the next contig: 1, or 0 if there is none, or -1. */
static int queue_buffer(struct chunker *chunker)
{
    struct contig_buffer *buffer;
    int got = loader_next(&chunker->loader, &buffer);
    if (got <= 0) return got;
    *(chunker->first ? &chunker->last->next : &chunker->first) = buffer;
    chunker->last = buffer;
    if (!buffer->site_count) return 1;
    const char *earlier = chunker->first_with_sites;
    if (!earlier) chunker->first_with_sites = buffer->contig;
    if (chunker->rates.map.name && buffer->map == &chunker->rates.uniform)
        names_add(&chunker->totals.unmapped, buffer->contig);
    if (buffer->mutability == &chunker->rates.mean_mu)
        names_add(&chunker->totals.unmapped, buffer->contig);
    const struct genetic_map *map =
        chunker->rates.map.nameless ? &chunker->rates.map : &chunker->rates.mu_map;
    if (!earlier || !map->nameless) return 1;
    return fail(
        "%s has no column of contigs, so it cannot serve both %s and %s: choose one with -r",
        map->name, earlier, buffer->contig);
}

/* A file that has several of the input's contigs is meant for it, even if one job of a fan-out gets
 * only scaffolds that it lacks. */
static bool serves_other_regions(const struct chunker *chunker, const struct names *contigs)
{
    return chunker->options.region && contigs_shared(contigs, &chunker->file.contigs) > 1;
}

static int check_whole_input(const struct chunker *chunker)
{
    const struct variant_file *file = &chunker->file;
    const struct names *used = chunker->options.region ? &chunker->loader.found : &file->met;
    return used->list.count ? masks_check_overlap(&chunker->masks, used, &file->contigs, file->name)
                            : 0;
}

/* Of the records so far. */
static int check_calls(struct chunker *chunker)
{
    const struct locus *locus = &chunker->locus;
    if (calling_check(&chunker->loader.calling, chunker->file.name) < 0 ||
        phase_check(&chunker->phase, &chunker->samples, chunker->file.name) < 0)
        return -1;
    /* By chance, it is neither allele at half of the sites. */
    if (locus->foreign_ancestral <= 20 + locus->with_ancestral / 3) return 0;
    return fail("%s: the ancestral base is none of the alleles at %.0f%% of sites: give the "
                "ancestral sequence of the same assembly, or none",
                chunker->options.ancestral ? chunker->options.ancestral : chunker->file.name,
                100 * (double)locus->foreign_ancestral / (double)locus->with_ancestral);
}

static int check_map(const struct chunker *chunker, const struct genetic_map *map, bool overlaps)
{
    if (!map->name || overlaps || serves_other_regions(chunker, &map->contigs)) return 0;
    return refuse_map(map, chunker->first_with_sites);
}

static int read_preview(struct chunker *chunker, struct first_sites *preview)
{
    int got = 1;
    while (preview->sites_left && (got = queue_buffer(chunker)) > 0)
        if (first_sites_add(preview, &chunker->loader, chunker->last) < 0) return -1;
    chunker->file.sketching = false;
    chunker->previewed_all = got == 0;
    if (got < 0 || (got == 0 && check_whole_input(chunker) < 0) || check_calls(chunker) < 0)
        return -1;
    if (!chunker->first_with_sites) return refuse_without_sites(&chunker->loader, chunker->first);
    if (check_map(chunker, &chunker->rates.map, preview->on_map) < 0 ||
        check_map(chunker, &chunker->rates.mu_map, preview->on_mu_map) < 0)
        return -1;
    if (!chunker->ancestral || serves_other_regions(chunker, ancestral_contigs(chunker->ancestral)))
        return 0;
    return ancestral_check_overlap(chunker->ancestral, chunker->first_with_sites);
}

static struct population_evidence evidence_of(struct chunker *chunker,
                                              const struct diversity *diversity)
{
    return (struct population_evidence){&chunker->loader, diversity, &chunker->statistics,
                                        &chunker->ascertainment, &chunker->header};
}

static int preview_and_settle(struct chunker *chunker)
{
    struct first_sites preview = {.sites_left = 2 * chunker->flank_rule.most_sites};
    if (read_preview(chunker, &preview) < 0) return -1;
    struct rates *rates = &chunker->rates;
    struct ascertainment *ascertainment = &chunker->ascertainment;
    struct site_statistics *statistics = &chunker->statistics;
    double diversity = diversity_per_bp(&preview.diversity, &chunker->loader), rec = rates->rec;
    if (estimates_ne(&rates->given)) rates_suppose_ne(rates, rates_implied_ne(rates, diversity));
    bool covered =
        preview.lists_bases || masks_contigs(&chunker->masks) || chunker->options.keep_gaps;
    if (settle_design(ascertainment, &chunker->panel, rates->mu * rec / rates->rec, covered,
                      chunker->file.name) < 0)
        return -1;
    first_sites_describe(&preview, chunker->first, statistics);
    statistics->spectrum.mutations =
        rates->mu * diversity_mutable_bp(&preview.diversity, &chunker->loader);
    ascertainment->cautious = !estimates_ne(&rates->given) && !chunker->options.estimate;
    settle_kept(ascertainment, &chunker->panel, statistics,
                rates->given.map || rates->given.rec > 0);
    settle_wrong_ancestral(ascertainment, statistics);
    report_wrong_ancestral(ascertainment, statistics);
    struct rate_options *estimate = &chunker->estimate;
    if (estimates_ne(&rates->given) &&
        (estimate_sizes(estimate, evidence_of(chunker, &preview.diversity), &chunker->texts) < 0 ||
         rates_adopt(rates, estimate) < 0))
        return -1;
    bool array = ascertainment->design == DESIGN_ARRAY;
    if (rates_check(rates, array ? 0 : diversity,
                    array ? " (from linkage disequilibrium)" : " (from the data's diversity)") < 0)
        return -1;
    update_rules(chunker);
    uint32_t haplotypes = statistics->spectrum.haplotypes;
    site_statistics_free(statistics);
    site_statistics_init(statistics, haplotypes);
    return 0;
}

static void state_ascertainment(struct header *header, const struct ascertainment *ascertainment)
{
    header->design = ascertainment->design;
    header->kept_count = ascertainment->kept.count;
    header->kept = NEW(struct kept_knot, header->kept_count);
    memcpy(header->kept, ascertainment->kept.at, header->kept_count * sizeof *header->kept);
    memcpy(header->wrong_ancestral, ascertainment->wrong_ancestral, sizeof header->wrong_ancestral);
}

static void complete_header(struct chunker *chunker)
{
    struct header *header = &chunker->header;
    const struct history *history = &chunker->rates.history;
    header->content = CONTENT_PAIRS;
    header->method = xstrdup("");
    header->mu = chunker->rates.mu;
    header->ne = chunker->rates.ne;
    const struct rate_options *given = &chunker->rates.given;
    bool has_rec = given->map || given->rec + given->rho + given->rho_over_theta > 0;
    header->assumptions = has_rec ? 0 : ASSUMED_RECOMBINATION;
    header->epochs = history->count;
    header->history = NEW(struct epoch, history->count);
    for (uint32_t i = 0; i < history->count; i++) header->history[i] = history->epochs[i];
    state_ascertainment(header, &chunker->ascertainment);
    header->stride = chunker->core_rule.stride;
    header->at_sites = chunker->core_rule.at_sites;
    header->region = xstrdup(chunker->options.region ? chunker->options.region : "");
    if (!chunker->options.region) return;
    chunker->inputs = fingerprint(&chunker->options, &chunker->rates, &chunker->masks);
    struct partition_record record = {.inputs = chunker->inputs};
    for (const char *text = header->region; regions_next_part(&text, &record.part);)
        partition_record_add(&header->extra, &record);
}

struct chunker *chunker_open(const struct chunker_options *options)
{
    struct chunker *chunker = NEW(struct chunker, 1);
    chunker->options = *options;
    if (open_inputs(chunker) < 0 || start_loading(chunker) < 0 || preview_and_settle(chunker) < 0) {
        chunker_close(chunker);
        return NULL;
    }
    complete_header(chunker);
    return chunker;
}

static void drop_first_buffer(struct chunker *chunker)
{
    struct contig_buffer *done = chunker->first;
    chunker->first = done->next;
    buffer_free(done);
}

void chunker_close(struct chunker *chunker)
{
    if (!chunker) return;
    while (chunker->first) drop_first_buffer(chunker);
    totals_free(&chunker->totals);
    panel_preview_free(&chunker->panel);
    site_statistics_free(&chunker->statistics);
    strings_free(&chunker->texts);
    loader_free(&chunker->loader);
    lookahead_free(&chunker->ahead);
    strings_free(&chunker->runs);
    locus_free(&chunker->locus);
    phase_free(&chunker->phase);
    pair_chooser_close(chunker->chooser);
    ancestral_close(chunker->ancestral);
    rates_free(&chunker->rates);
    masks_free(&chunker->masks);
    bed_free(&chunker->regions);
    samples_free(&chunker->samples);
    variant_file_close(&chunker->file);
    header_free(&chunker->header);
    free(chunker);
}

struct header *chunker_header(struct chunker *chunker)
{
    return &chunker->header;
}

static int next_cut(struct chunker *chunker, struct cut *cut)
{
    for (;; drop_first_buffer(chunker)) {
        int got = chunker->first ? 1 : queue_buffer(chunker);
        if (got <= 0) return got;
        got = core_next(cut, chunker->first, &chunker->loader, &chunker->core_rule);
        if (got != 0) return got;
        if (!chunker->first->site_count)
            diversity_add(&chunker->totals.diversity, chunker->first, WHOLE_CONTIG);
    }
}

static void note_origin(const struct chunker *chunker, struct chunk *chunk)
{
    bool in_bytes = chunker->loader.indexed && !chunker->file.is_text;
    struct origin_record origin = {chunker->inputs, in_bytes ? PLACE_IN_BYTES : PLACE_IN_CONTIGS,
                                   chunker->first->place};
    origin_record_add(&chunk->extra, &origin);
}

int chunker_chunk(struct chunker *chunker, struct chunk *chunk)
{
    chunk_free(chunk);
    struct cut cut;
    int got = next_cut(chunker, &cut);
    if (got < 0 || check_calls(chunker) < 0) return -1;
    if (got == 0) return check_whole_input(chunker);
    assemble_chunk(chunk, chunker->first, &cut, &chunker->core_rule);
    if (chunker->options.region) note_origin(chunker, chunk);
    chunk->pair_count = pair_chooser_begin(chunker->chooser, chunk);
    if (chunker->options.estimate)
        site_statistics_add(&chunker->statistics, chunker->first, chunk->core, 0);
    totals_add(&chunker->totals, chunk, chunker->first);
    return 1;
}

bool chunker_batch(struct chunker *chunker, struct batch *batch)
{
    return pair_chooser_batch(chunker->chooser, batch);
}

void chunker_report(const struct chunker *chunker)
{
    totals_report(&chunker->totals, &chunker->header, &chunker->loader);
}

int chunker_estimate(struct chunker *chunker, struct chunker_options *implied)
{
    const struct rates *rates = &chunker->rates;
    const struct diversity *diversity = &chunker->totals.diversity;
    *implied = chunker->options;
    struct rate_options *plain = &implied->rates;
    chunker->statistics.spectrum.mutations =
        rates->mu * diversity_mutable_bp(diversity, &chunker->loader);
    /* A preview of all the data has settled what they imply. */
    bool anew = !chunker->previewed_all;
    if (anew) settle_wrong_ancestral(&chunker->ascertainment, &chunker->statistics);
    implied->ascertainment = ascertainment_as_options(&chunker->ascertainment, &chunker->texts);
    if (!estimates_ne(plain))
        plain->ne = plain->demography ? 0 : rates->ne;
    else if (!anew)
        plain->ne = chunker->estimate.ne, plain->sizes = chunker->estimate.sizes;
    else if (estimate_sizes(plain, evidence_of(chunker, diversity), &chunker->texts) < 0)
        return -1;
    plain->mu = rates->mu;
    plain->rec = plain->map || chunker->header.assumptions & ASSUMED_RECOMBINATION
                     ? 0
                     : rates_implied_rec(rates, plain->ne > 0 ? plain->ne : rates->ne);
    plain->theta = plain->rho = plain->rho_over_theta = 0;
    return 0;
}

const struct ascertainment *chunker_ascertainment(const struct chunker *chunker)
{
    return &chunker->ascertainment;
}

const struct loader *chunker_loader(const struct chunker *chunker)
{
    return &chunker->loader;
}
