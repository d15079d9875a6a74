#include "tmrca/cnn/inputs.h"

#include <stdlib.h>

#include "base/bits.h"
#include "popgen/history.h"
#include "tmrca/cnn/channels.h"

enum { MOST_COMPARED = 2048 }; /* haplotypes */
#define PUBLISHED_TIME_UNIT 10000.0

// clang-format off
#define LINK_NAMES(to) to "_conflict", to "_carrier", to "_other", to "_correlation"
#define WALK_NAMES(walk) \
    walk "_theta_left", walk "_theta_right", walk "_rho", walk "_identical", walk "_correlated", \
    walk "_ancestral", walk "_conflict", walk "_among_carriers", walk "_between", \
    walk "_among_others"

static const char *const PAIR_NAMES[PAIR_CHANNELS] = {
    "neither", "xor", "and", "filter_mean", "filter_shape", "xor_theta_left", "xor_theta_right",
    "xor_rho_left", "xor_rho_right", "rarest_shared",
    LINK_NAMES("last_xor"), LINK_NAMES("next_xor"), LINK_NAMES("last_and"), LINK_NAMES("next_and")};
static const char *const SITE_NAMES[SITE_CHANNELS] = {
    "frequency", "carriers", "others", "singleton", "unpolarised", "uncertainty", "theta_left",
    "theta_right", "rho_left", "rho_right", "broken", "broken_share", "haplotypes",
    "prior_1", "prior_8", "prior_30", "prior_60", "prior_95", "region_singletons",
    "region_diversity", "region_theta", "region_rho", "region_strays", "region_conflicts",
    WALK_NAMES("intact"), WALK_NAMES("clade"), WALK_NAMES("near"), WALK_NAMES("far")};
static const char *const PUBLISHED_NAMES[] = {"xor", "and", "gap_cm", "gap_bp", "maf", "ibs"};
static const char *const HAPLOTYPE_NAMES[] = {"hap_a", "hap_b", "gap_cm", "gap_bp", "maf", "ibs"};
// clang-format on

static const struct input_set SETS[] = {
    {"sequence", INPUTS_SEQUENCE, PAIR_CHANNELS, SITE_CHANNELS, PAIR_FILTER_MEAN, PAIR_NAMES,
     SITE_NAMES},
    {"array", INPUTS_ARRAY, PAIR_CHANNELS, SITE_CHANNELS, -1, PAIR_NAMES, SITE_NAMES},
    {"published", INPUTS_PUBLISHED, PUBLISHED_CHANNELS, 0, -1, PUBLISHED_NAMES, NULL},
    {"haplotypes", INPUTS_HAPLOTYPES, PUBLISHED_CHANNELS, 0, -1, HAPLOTYPE_NAMES, NULL},
};

const struct input_set *input_set_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(SETS); i++)
        if (strcmp(SETS[i].name, name) == 0) return &SETS[i];
    return NULL;
}

static void place_sites(struct panel *panel)
{
    const struct chunk *chunk = panel->chunk;
    int64_t callable = 0;
    panel->mutation = NEW(double, panel->sites);
    panel->crossover = NEW(double, panel->sites);
    for (size_t s = 0; s < panel->sites; s++) {
        int64_t position = chunk->sites[s].position;
        if (s)
            callable +=
                chunk_callable_bp(chunk, (struct interval){chunk->sites[s - 1].position, position});
        panel->mutation[s] = panel->theta * (double)callable;
        panel->crossover[s] = panel->rho * chunk_morgans(chunk, position);
    }
}

/* The rows of the even subsample, end to end. The caller frees them. */
static uint64_t *compared_rows(struct panel *panel, uint32_t haplotypes)
{
    const struct chunk *chunk = panel->chunk;
    size_t present = 0, seen = 0, taken = 0, words = chunk_words(chunk);
    for (uint32_t h = 0; h < haplotypes; h++) present += chunk->present[h] != 0;
    panel->haplotypes = MIN(present, MOST_COMPARED);
    uint64_t *rows = NEW(uint64_t, panel->haplotypes * words);
    for (uint32_t h = 0; h < haplotypes; h++)
        if (chunk->present[h] && ++seen * panel->haplotypes >= (taken + 1) * present)
            memcpy(rows + words * taken++, chunk_bits(chunk, chunk->carriers, h),
                   words * sizeof *rows);
    return rows;
}

static void build_columns(struct panel *panel, uint32_t haplotypes)
{
    uint64_t *rows = compared_rows(panel, haplotypes);
    panel->words = words_for(panel->haplotypes);
    panel->columns = bits_transposed(rows, panel->haplotypes, panel->sites, panel->words);
    free(rows);
    panel->carriers = NEW(float, panel->sites);
    panel->polarised = NEW(float, panel->sites);
    for (size_t s = 0; s < panel->sites; s++) {
        panel->carriers[s] = (float)shared_carriers(panel, s, s);
        panel->polarised[s] = (float)(panel->chunk->sites[s].polarity != POLARITY_UNKNOWN);
    }
}

void panel_build(struct panel *panel, const struct input_set *set, const struct header *header,
                 const struct chunk *chunk)
{
    panel_free(panel);
    *panel = (struct panel){
        .set = set,
        .chunk = chunk,
        .sites = chunk->site_count,
        .time_unit = set->site_channels ? 2 * header->ne : PUBLISHED_TIME_UNIT,
        .theta = header_theta(header),
        .rho = population_scaled(header->ne, 1),
    };
    place_sites(panel);
    if (!set->site_channels || !panel->sites) return;
    build_columns(panel, header_haplotypes(header));
    size_t pitch = (panel->sites / 16 + 1) * 16 | 16;
    panel->site_inputs = (struct sheet){NEW(float, SITE_CHANNELS *pitch), pitch};
    describe_sites(panel, header);
}

void panel_free(struct panel *panel)
{
    FREE_ALL(panel->mutation, panel->crossover, panel->columns, panel->carriers, panel->polarised,
             panel->site_inputs.data);
    *panel = (struct panel){0};
}

struct span window_clip(struct window window, size_t sites, struct sheet *lines, size_t channels)
{
    size_t before = MIN((size_t)MAX(-window.first, 0), window.count);
    size_t first = MIN((size_t)MAX(window.first, 0), sites);
    size_t inside = MIN(window.count - before, sites - first);
    for (size_t c = 0; inside < window.count && c < channels; c++) {
        memset(line_of(*lines, c), 0, before * sizeof(float));
        memset(line_of(*lines, c) + before + inside, 0,
               (window.count - before - inside) * sizeof(float));
    }
    lines->data += before;
    return (struct span){first, first + inside};
}

void inputs_of_sites(const struct panel *panel, struct window window, struct sheet to)
{
    struct span span = window_clip(window, panel->sites, &to, panel->set->site_channels);
    for (size_t c = 0; span.first < span.end && c < panel->set->site_channels; c++)
        memcpy(line_of(to, c), line_of(panel->site_inputs, c) + span.first,
               (span.end - span.first) * sizeof(float));
}

void inputs_of_pair(const struct panel *panel, const struct track *track, struct window window,
                    struct sheet to)
{
    struct span span = window_clip(window, panel->sites, &to, panel->set->pair_channels);
    if (span.first == span.end) return;
    if (panel->set->site_channels)
        ISA_SELECT(pair_inputs, isa_chosen())(panel, track, span, to);
    else
        published_inputs(panel, track->pair, span, to);
}

void inputs_set_frequency(const struct panel *panel, size_t site, double minor, struct sheet sites,
                          struct sheet pair)
{
    const struct site *at = &panel->chunk->sites[site];
    double frequency = 2 * at->count > at->called ? 1 - minor : minor;
    if (panel->set->site_channels)
        describe_frequency(sites, frequency * at->called, at->called, (double)panel->haplotypes);
    else
        *line_of(pair, PUBLISHED_MAF) = (float)minor;
}

static uint64_t carried(const struct chunk *chunk, struct pair pair, bool shared, size_t word)
{
    struct calls calls = calls_at(chunk, pair, word);
    return shared ? calls.share : calls.differ;
}

ptrdiff_t last_carried(const struct chunk *chunk, struct pair pair, bool shared, size_t site)
{
    for (size_t word = (site + 63) / 64; word-- > 0;) {
        uint64_t bits = carried(chunk, pair, shared, word);
        if (word == site / 64) bits &= ((uint64_t)1 << site % 64) - 1;
        if (bits) return (ptrdiff_t)(64 * word) + 63 - __builtin_clzll(bits);
    }
    return -1;
}

size_t next_carried(const struct chunk *chunk, struct pair pair, bool shared, size_t site)
{
    for (size_t word = site / 64; word < chunk_words(chunk); word++) {
        uint64_t bits = carried(chunk, pair, shared, word);
        if (word == site / 64) bits &= UINT64_MAX << site % 64;
        if (bits) return MIN(64 * word + (size_t)__builtin_ctzll(bits), chunk->site_count);
    }
    return chunk->site_count;
}
