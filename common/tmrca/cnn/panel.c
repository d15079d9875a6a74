#include "tmrca/cnn/panel.h"

#include <limits.h>
#include <stdlib.h>

#include "popgen/history.h"
#include "stream/codes.h"
#include "tmrca/cnn/site_inputs.h"
#include "tmrca/gamma/prepared.h"

enum { MOST_COMPARED = 2048 }; /* haplotypes */
#define PUBLISHED_TIME_UNIT 10000.0

_Static_assert((int)WINDOW_PAIRS == (int)BATCH_PAIRS, "a window holds a batch");

struct builder {
    struct panel *panel;
    const struct input_set *set;
    const struct header *header;
    const struct chunk *chunk;
    const struct gamma_chunk *filter; /* or NULL */
};

#define ARRAY(panel, type, name) ((type *)((panel)->image + (panel)->layout.name))

/* Make room for an array, with spare words before and after it, and return its place. Pointers into
 * the image do not outlast this. */
static int add_room(struct panel *panel, size_t size)
{
    enum { UNIT = PLACE_WORDS * sizeof(int) };
    size_t place = panel->words;
    RESERVE(panel->image, panel->capacity, panel->words += (size / UNIT + 2) * PLACE_WORDS);
    memset(panel->image + panel->words - 2 * (size_t)PLACE_WORDS, 0, 2 * (size_t)UNIT);
    return (int)place;
}

/* Its contents are `data`, or zeros. */
static int add_array(struct panel *panel, const void *data, size_t size)
{
    int place = add_room(panel, size);
    data ? memcpy(panel->image + place, data, size) : memset(panel->image + place, 0, size);
    return place;
}

/* Takes the plane over. */
static int add_plane(struct panel *panel, uint64_t *plane, size_t size)
{
    int place = plane ? add_array(panel, plane, size) : 0;
    free(plane);
    return place;
}

static void add_genotypes(const struct builder *from)
{
    struct panel *panel = from->panel;
    struct image *layout = &panel->layout;
    const struct chunk *chunk = from->chunk;
    size_t haplotypes = header_haplotypes(from->header);
    size_t size = haplotypes * chunk_words(chunk) * sizeof(uint64_t);
    layout->haplotype_words = 2 * (int)chunk_words(chunk);
    layout->carriers = add_plane(panel, genotypes_carrier_plane(&chunk->genotypes), size);
    layout->missing = add_plane(panel, genotypes_missing_plane(&chunk->genotypes), size);
    if (chunk->dosages)
        layout->dosages = add_array(panel, chunk->dosages, haplotypes * chunk->site_count);
    if (!from->header->sample_ages) return;
    layout->ages = add_array(panel, NULL, haplotypes * sizeof(float));
    for (uint32_t h = 0; h < haplotypes; h++)
        ARRAY(panel, float, ages)[h] = (float)(haplotype_age(from->header, h) / layout->time_unit);
}

/* Each haplotype's place in an even subsample of those present, or NO_INDEX. The caller frees them.
 */
static uint32_t *subsample(const struct header *header, const struct chunk *chunk, size_t *compared)
{
    size_t haplotypes = header_haplotypes(header), present = present_haplotypes(header, chunk),
           seen = 0;
    uint32_t *places = NEW(uint32_t, haplotypes), taken = 0;
    *compared = MIN(present, MOST_COMPARED);
    for (size_t h = 0; h < haplotypes; h++)
        places[h] =
            chunk->present[h] && ++seen * *compared >= (taken + 1) * present ? taken++ : NO_INDEX;
    return places;
}

static void write_column(const struct genotypes *genotypes, uint32_t s, const uint32_t *places,
                         uint64_t *column)
{
    struct allele allele = genotypes_allele(genotypes, s);
    for (const uint32_t *h = allele.list; h != allele.list_end; h++)
        if (places[*h] != NO_INDEX) bits_set(column, places[*h]);
    for (size_t w = 0; allele.row && w < genotypes->words; w++)
        EACH_BIT(h, allele.row[w], w) if (places[h] != NO_INDEX) bits_set(column, places[h]);
}

/* Sites are compared in the subsample. */
static void add_columns(const struct builder *from)
{
    struct panel *panel = from->panel;
    const struct chunk *chunk = from->chunk;
    size_t haplotypes = header_haplotypes(from->header), compared;
    uint32_t *places = subsample(from->header, chunk, &compared);
    size_t words = words_for(compared);
    panel->layout.compared = (int)compared;
    panel->layout.column_words = (int)words;
    panel->layout.columns = add_array(panel, NULL, chunk->site_count * words * sizeof(uint64_t));
    for (uint32_t s = 0; s < chunk->site_count; s++) {
        uint64_t *column = ARRAY(panel, uint64_t, columns) + s * words;
        if (compared == haplotypes)
            genotypes_copy_rows(&chunk->genotypes, s, column, NULL);
        else
            write_column(&chunk->genotypes, s, places, column);
    }
    free(places);
}

static void add_site_records(const struct builder *from)
{
    struct panel *panel = from->panel;
    const struct chunk *chunk = from->chunk;
    size_t words = (size_t)panel->layout.column_words;
    bool everyone = (uint32_t)panel->layout.compared == header_haplotypes(from->header);
    double theta = header_theta(from->header), rho = population_scaled(from->header->ne, 1),
           last = 0;
    struct map_cursor map = {chunk->knots, chunk->knot_count, 0};
    panel->layout.site_records =
        add_room(panel, (chunk->site_count + 1) * sizeof(struct site_record));
    struct site_record *records = ARRAY(panel, struct site_record, site_records);
    const uint64_t *columns = ARRAY(panel, uint64_t, columns);
    for (size_t s = 0; s < chunk->site_count; s++) {
        struct interval gap = {chunk->sites[s - (s > 0)].position, chunk->sites[s].position};
        double morgans = morgans_ahead(&map, gap.end);
        records[s] = (struct site_record){
            (float)(theta * chunk_mutable_bp(chunk, gap)), s ? (float)(rho * (morgans - last)) : 0,
            (float)(everyone ? chunk->sites[s].count : bits_count(columns + s * words, words)),
            (float)(chunk->sites[s].polarity != POLARITY_UNKNOWN)};
        last = morgans;
    }
    records[chunk->site_count] = (struct site_record){0};
}

/* An array sees differences only where it has a SNP, however long the gaps are. */
static void measure_by_diversity(struct panel *panel)
{
    struct site_record *records = ARRAY(panel, struct site_record, site_records);
    size_t haplotypes = (size_t)panel->layout.compared;
    for (int s = 1; s < panel->layout.sites; s++)
        records[s].theta_gap = (site_diversity(&records[s - 1], haplotypes) +
                                site_diversity(&records[s], haplotypes)) /
                               2;
}

static void add_site_inputs(const struct builder *from, struct span sites)
{
    struct panel *panel = from->panel;
    struct image *layout = &panel->layout;
    size_t count = sites.end - sites.first, pitch = (count / 16 + 2) * 16 | 16;
    size_t words = (size_t)layout->column_words;
    layout->first_described = (int)sites.first;
    layout->described = (int)count;
    layout->site_pitch = (int)pitch;
    layout->site_inputs = add_room(panel, site_channels(from->set) * pitch * sizeof(float));
    struct site_run run = {
        .set = from->set,
        .header = from->header,
        .chunk = from->chunk,
        .bins = &panel->bins,
        .first = sites.first,
        .count = count,
        .records = ARRAY(panel, struct site_record, site_records) + sites.first,
        .coefficients = from->filter ? from->filter->at_sites + sites.first : NULL,
        .haplotypes = (size_t)layout->compared,
        .words = words,
        .columns = ARRAY(panel, uint64_t, columns) + sites.first * words,
        .inputs = {ARRAY(panel, float, site_inputs), pitch},
    };
    describe_sites(&run);
    if (from->set->kind == INPUTS_ARRAY) measure_by_diversity(panel);
    describe_linkage(&run);
}

/* A bin has half of the gap on each side. */
static void describe_bin(const struct site_record *records, uint32_t size, float *to)
{
    float theta = (records[0].theta_gap + records[size].theta_gap) / 2;
    float rho = (records[0].rho_gap + records[size].rho_gap) / 2;
    for (uint32_t s = 1; s < size; s++) theta += records[s].theta_gap, rho += records[s].rho_gap;
    to[ADDED_SITES] = quarter_log2((float)size);
    to[ADDED_THETA] = gap_channel(theta);
    to[ADDED_RHO] = gap_channel(rho);
}

static void describe_as_published(const struct chunk *chunk, uint32_t s, float *to)
{
    const struct site *site = &chunk->sites[s], *before = site - (s > 0);
    double morgans = chunk_morgans(chunk, site->position) - chunk_morgans(chunk, before->position);
    uint32_t minor = MIN(site->count, site->called - site->count);
    to[0] = (float)(100 * morgans);
    to[PUBLISHED_BASES - PUBLISHED_CENTIMORGANS] = (float)(site->position - before->position);
    to[PUBLISHED_MAF - PUBLISHED_CENTIMORGANS] = (float)minor / (float)MAX(site->called, 1);
}

static void add_bins(const struct builder *from, struct span wanted)
{
    struct panel *panel = from->panel;
    struct image *layout = &panel->layout;
    const struct site_bins *bins = &panel->bins;
    layout->bin_sites = add_array(panel, bins->sites, (bins->count + 1) * sizeof *bins->sites);
    layout->bin_steps = add_array(panel, bins->steps, bins->count * sizeof *bins->steps);
    layout->bin_inputs = add_array(panel, NULL, bins->count * sizeof(float[BIN_CHANNELS]));
    layout->part_slots =
        add_array(panel, bins->part_slots, bins->part_count * sizeof *bins->part_slots);
    layout->rows = add_array(panel, panel->rows.at, panel->rows.count * sizeof *panel->rows.at);
    const struct site_record *records = ARRAY(panel, struct site_record, site_records);
    for (size_t b = wanted.first; b < wanted.end; b++) {
        float *to = ARRAY(panel, float, bin_inputs) + b * BIN_CHANNELS;
        if (inputs_are_published(from->set))
            describe_as_published(from->chunk, bins->sites[b], to);
        else
            describe_bin(records + bins->sites[b], bin_size(bins, b), to);
    }
}

static void add_filter(const struct builder *from, struct span wanted)
{
    struct panel *panel = from->panel;
    struct image *layout = &panel->layout;
    const struct gamma_chunk *filter = from->filter;
    const struct rows *rows = &panel->rows;
    size_t steps = filter->steps.count;
    layout->steps = (int)steps;
    layout->first_step = rows->count ? rows->at[0].step : 0;
    layout->end_step = rows->count ? rows->at[rows->count - 1].step + 1 : 1;
    if (wanted.first < wanted.end) {
        layout->first_step = MIN(layout->first_step, (int)panel->bins.steps[wanted.first]);
        layout->end_step = MAX(layout->end_step, (int)panel->bins.steps[wanted.end - 1] + 1);
    }
    layout->step_sites = add_array(panel, NULL, (steps + 1) * sizeof(int));
    for (size_t k = 0; k <= steps; k++)
        ARRAY(panel, int, step_sites)[k] = (int)filter->steps.at[k].first_site;
    layout->at_steps = add_array(panel, filter->at_steps, steps * sizeof *filter->at_steps);
    layout->at_sites =
        add_array(panel, filter->at_sites, from->chunk->site_count * sizeof *filter->at_sites);
    layout->head_weights = add_array(panel, filter->constants, HEAD_WEIGHTS * sizeof(float));
    const struct probes *probes = &filter->probes;
    if (!probes->hidden) return;
    layout->hidden_words = 2 * (int)probes->words;
    layout->hidden = add_array(panel, probes->hidden,
                               header_haplotypes(from->header) * probes->words * sizeof(uint64_t));
    layout->probe_shares = add_array(panel, probes->shares, steps * sizeof *probes->shares);
}

static void start_image(const struct builder *from)
{
    struct panel *panel = from->panel;
    double unit = inputs_are_published(from->set) ? PUBLISHED_TIME_UNIT : 2 * from->header->ne;
    panel->layout = (struct image){.sites = (int)from->chunk->site_count,
                                   .bins = (int)panel->bins.count,
                                   .row_count = (int)panel->rows.count,
                                   .time_unit = (float)unit,
                                   .log_time_unit = (float)log2(unit),
                                   .prior_code = mean_encode(2 * from->header->ne)};
    panel->words = 0;
    add_array(panel, NULL, sizeof panel->layout);
}

/* Only the sites and bins that the rows depend on are described. */
int panel_build(struct panel *panel, const struct network *network, const float *filter,
                const struct header *header, const struct chunk *chunk)
{
    struct builder from = {panel, &network->inputs, header, chunk, NULL};
    struct gamma_chunk prepared = {0};
    if (inputs_use_filter(from.set)) {
        uint32_t *rows = NEW(uint32_t, chunk->point_count);
        prepared = gamma_chunk_coefficients(filter, header, chunk, rows, isa_chosen());
        from.filter = &prepared;
        free(rows);
    }
    const struct steps *steps = from.filter ? &from.filter->steps : NULL;
    site_bins_free(&panel->bins);
    rows_free(&panel->rows);
    panel->bins = site_bins_lay_out(from.set, chunk, steps);
    panel->rows = rows_lay_out(header, chunk, steps, &panel->bins);
    struct span bins = span_widen(panel->rows.bins, network->pair.margin, panel->bins.count);
    struct span sites = {panel->bins.sites[bins.first], panel->bins.sites[bins.end]};

    start_image(&from);
    add_genotypes(&from);
    if (site_channels(from.set)) add_columns(&from);
    add_site_records(&from);
    if (site_channels(from.set))
        add_site_inputs(
            &from, span_widen(sites, network->site.margin + SITE_INPUTS_REACH, chunk->site_count));
    add_bins(&from, bins);
    if (from.filter) add_filter(&from, bins);
    gamma_chunk_free(&prepared);
    memcpy(panel->image, &panel->layout, sizeof panel->layout);
    if (panel->words <= INT_MAX) return 0;
    return fail("a chunk of %s would take over 8 GB on the device; give vcf2pairs a smaller "
                "--chunk-sites",
                chunk->contig);
}

void panel_free(struct panel *panel)
{
    site_bins_free(&panel->bins);
    rows_free(&panel->rows);
    free(panel->image);
    *panel = (struct panel){0};
}

struct window panel_window(const struct panel *panel, const struct network *network, size_t first,
                           size_t count)
{
    ptrdiff_t margin = (ptrdiff_t)network->pair.margin, start = (ptrdiff_t)first - margin;
    return (struct window){
        .columns = WINDOW_PAIRS,
        .first_bin = (int)start,
        .first_site = (int)bin_first_site(&panel->bins, start),
        .end_site = (int)bin_first_site(&panel->bins, (ptrdiff_t)(first + count) + margin),
    };
}

void window_set_pairs(struct window *window, const struct pair *pairs, size_t count)
{
    for (size_t i = 0; i < WINDOW_PAIRS; i++) {
        size_t real = MIN(i, count - 1);
        window->a[i] = (int)pairs[real].a;
        window->b[i] = (int)pairs[real].b;
        window->column[i] = (int)real;
    }
}
