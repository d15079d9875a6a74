#include "analysis/arg/panel.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/arg/calls.h"
#include "analysis/arg/polarity.h"

uint32_t *leaves_of_haplotypes(const struct header *header, const struct chunk *chunk)
{
    uint32_t *leaf_of = NEW(uint32_t, header_haplotypes(header));
    for (uint32_t h = 0, leaf = 0; h < header_haplotypes(header); h++)
        leaf_of[h] = chunk->present[h] ? leaf++ : NO_INDEX;
    return leaf_of;
}

/* The rows of `plane` of the haplotypes that are present. */
static uint64_t *leaf_rows(const struct panel *panel, const struct chunk *chunk,
                           const uint64_t *plane)
{
    uint64_t *rows = NEW(uint64_t, panel->leaves * panel->row_words);
    for (uint32_t h = 0, leaf = 0; panel->sites && leaf < panel->leaves; h++)
        if (chunk->present[h])
            memcpy(rows + leaf++ * panel->row_words, chunk_bits(chunk, plane, h),
                   panel->row_words * sizeof *rows);
    return rows;
}

static void copy_places(struct panel *panel, const struct header *header, const struct chunk *chunk)
{
    struct columns columns;
    columns_init_sparse(&columns, header, chunk);
    panel->places = NEW(struct place, panel->sites + 1);
    for (uint32_t s = 0; s < panel->sites; s++)
        panel->places[s] = (struct place){columns.places[s].theta - columns.places[0].theta,
                                          columns.places[s].rho - columns.places[0].rho};
    columns_free(&columns);
}

static void mark_levels(struct panel *panel)
{
    while (panel->leaves >> panel->levels) panel->levels++;
    panel->rarer = NEW(uint64_t, ++panel->levels * panel->row_words);
    for (uint32_t s = 0; s < panel->sites; s++)
        for (uint32_t k = panel->levels - 1; panel->counts[s] > 1 && !(panel->counts[s] >> k); k--)
            bits_set(panel->rarer + k * panel->row_words, s);
}

void panel_init(struct panel *panel, const struct header *header, const struct chunk *chunk)
{
    *panel = (struct panel){.sites = chunk->site_count, .row_words = chunk_words(chunk)};
    panel->leaves = present_haplotypes(header, chunk);
    panel->column_words = words_for(panel->leaves);
    panel->time_scales = clade_time_scales(header, panel->leaves);
    copy_places(panel, header, chunk);

    panel->rows = leaf_rows(panel, chunk, chunk->carriers);
    uint64_t *inverted = inverted_sites(header, chunk);
    for (uint32_t leaf = 0; leaf < panel->leaves; leaf++)
        for (size_t w = 0; w < panel->row_words; w++) panel_row(panel, leaf)[w] ^= inverted[w];
    free(inverted);
    if (chunk->missing) {
        uint64_t *missing = leaf_rows(panel, chunk, chunk->missing);
        calls_impute(panel, chunk->sites, missing);
        free(missing);
    }

    panel->columns = bits_transposed(panel->rows, panel->leaves, panel->sites, panel->column_words);
    panel->counts = NEW(uint32_t, panel->sites + 1);
    for (uint32_t s = 0; s < panel->sites; s++)
        panel->counts[s] = bits_count(panel_column(panel, s), panel->column_words);
    calls_correct(panel, chunk->sites);
    mark_levels(panel);
}

void arg_panel_free(struct panel *panel)
{
    FREE_ALL(panel->rows, panel->columns, panel->counts, panel->places, panel->time_scales,
             panel->rarer);
    *panel = (struct panel){0};
}
