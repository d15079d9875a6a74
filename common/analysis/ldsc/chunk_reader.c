#include "analysis/ldsc/chunk_reader.h"

#include <stdlib.h>
#include <string.h>

#include <htslib/kstring.h>

#include "base/number.h"

/* No species' map is this flat for this long, but a human one in Morgans is. */
#define LEAST_CM_PER_BP 3e-8
#define LONG_STRETCH_BP 30000000

static int read_snp_list(struct names *ids, const char *path)
{
    struct table table;
    int got = table_open(&table, path);
    table.blanks_only = true; /* an ID may be rs1;rs2 */
    while (got >= 0 && (got = table_next(&table)) > 0) names_add(ids, table.fields[0]);
    if (got == 0 && !ids->list.count) got = fail("%s is empty", table.name);
    table_close(&table);
    return got;
}

int chunk_reader_open(struct chunk_reader *reader, const struct score_options *options)
{
    *reader = (struct chunk_reader){.options = options, .columns = 1};
    if (panel_open(&reader->panel, &options->panel) < 0) return -1;
    if (options->map && panel_map_read(&reader->map, options->map, options->map_unit) < 0)
        return -1;
    if (options->extract && read_snp_list(&reader->extract, options->extract) < 0) return -1;
    if (options->print && read_snp_list(&reader->print, options->print) < 0) return -1;
    if (options->annotations) {
        if (annot_open(&reader->annotations, options->annotations) < 0) return -1;
        reader->columns = reader->annotations.names.count;
    }
    reader->sizes = NEW(double, reader->columns);
    reader->common_sizes = NEW(double, reader->columns);
    reader->signed_columns = NEW(bool, reader->columns);
    reader->values = NEW(double, options->chunk_size * reader->columns);
    return 0;
}

void chunk_reader_close(struct chunk_reader *reader)
{
    panel_close(&reader->panel);
    panel_map_free(&reader->map);
    row_file_close(&reader->annotations);
    names_free(&reader->extract);
    names_free(&reader->print);
    names_free(&reader->chromosomes);
    free(reader->sizes);
    free(reader->common_sizes);
    free(reader->signed_columns);
    free(reader->values);
}

/* Both frequencies are rounded as in ldsc, which decides the SNPs that lie on a threshold. */
static double a2_frequency(struct call_counts counts)
{
    return (double)counts.a2 / (double)(counts.a1 + counts.a2);
}

static double minor_frequency(struct call_counts counts)
{
    return MIN(a2_frequency(counts), 1 - a2_frequency(counts));
}

static void write_frequency(struct output *out, const struct panel_snp *snp,
                            struct call_counts counts)
{
    output_text(out, snp->chromosome);
    output_text(out, snp->id);
    output_text(out, snp->a1);
    output_text(out, snp->a2);
    output_text(out, counts.a1 ? exact_text(1 - a2_frequency(counts)).text : "0");
    output_integer(out, (int64_t)(counts.a1 + counts.a2));
    output_end_row(out);
}

static bool passes_filters(struct chunk_reader *reader)
{
    const struct score_options *options = reader->options;
    struct call_counts counts = reader->counts;
    if (options->extract && names_find(&reader->extract, reader->panel.snp.id) < 0)
        reader->unlisted++;
    else if (!counts.a1 || !counts.a2 ||
             counts.heterozygous + counts.missing == reader->panel.people)
        reader->invariant++;
    else if (minor_frequency(counts) <= options->maf)
        reader->rare++;
    else
        return true;
    return false;
}

/* 1 if the annotations have a row for the panel's SNP, or -1. One that is not kept needs none: 0.
 */
static int follow_panel(struct chunk_reader *reader, bool kept)
{
    const struct panel *panel = &reader->panel;
    if (!reader->options->annotations) return 1;
    if (!kept) return row_file_follow_if_listed(&reader->annotations, panel->snp.id, panel->name);
    return row_file_follow(&reader->annotations, panel->snp.id, panel->name) < 0 ? -1 : 1;
}

/* Move the panel and the annotations to the next SNP that is kept. */
static int next_kept(struct chunk_reader *reader)
{
    struct panel *panel = &reader->panel;
    int got;
    while ((got = panel_next(panel)) > 0) {
        reader->counts = panel_count(panel);
        bool kept = passes_filters(reader);
        int listed = follow_panel(reader, kept);
        if (listed < 0) return -1;
        if (listed && reader->frequencies)
            write_frequency(reader->frequencies, &panel->snp, reader->counts);
        if (kept) return 1;
    }
    if (got < 0 || !reader->options->annotations) return got;
    return row_file_finish(&reader->annotations, panel->name);
}

static const char *current_chromosome(const struct chunk_reader *reader)
{
    const struct strings *names = &reader->chromosomes.list;
    return names->count ? names->items[names->count - 1] : "";
}

/* Refuse a cM column that was never filled, or that is in another unit. */
static int check_map(const struct chunk_reader *reader, bool whole)
{
    const struct walk *walk = &reader->walk;
    double bp = (double)(walk->position - walk->first_position);
    double cm = walk->place - walk->first_place;
    if (reader->options->unit != WINDOW_CM || reader->options->any_window) return 0;
    if (!reader->options->map && cm == 0 && walk->place == 0 &&
        (whole ? walk->snps > 1 : bp > LONG_STRETCH_BP))
        return fail("the cM column of %s is all 0 on chromosome %s: give a genetic map with --map, "
                    "or use --ld-wind-kb",
                    reader->panel.name, current_chromosome(reader));
    if (bp > LONG_STRETCH_BP && cm < bp * LEAST_CM_PER_BP)
        return fail(
            "chromosome %s has %g cM in its first %.0f Mb: are those Morgans? Give a map in "
            "cM with --map, or go on with --yes-really",
            current_chromosome(reader), cm, bp / 1e6);
    return 0;
}

static int start_chromosome(struct chunk_reader *reader)
{
    const char *name = reader->panel.snp.chromosome;
    if (check_map(reader, true) < 0) return -1;
    if (names_find(&reader->chromosomes, name) >= 0)
        return fail("%s is not sorted: chromosome %s comes in two parts", reader->panel.name, name);
    names_add(&reader->chromosomes, name);
    reader->walk = (struct walk){0};
    return reader->options->map ? panel_map_start(&reader->map, name) : 0;
}

static double place_of(struct chunk_reader *reader)
{
    struct panel_snp *snp = &reader->panel.snp;
    if (reader->options->unit == WINDOW_SNPS) return (double)reader->walk.snps;
    if (reader->options->unit == WINDOW_BP) return (double)snp->position;
    if (reader->options->map) panel_map_place(&reader->map, snp);
    return snp->cm;
}

static int advance(struct chunk_reader *reader)
{
    struct walk *walk = &reader->walk;
    const struct panel_snp *snp = &reader->panel.snp;
    double place = place_of(reader);
    if (!walk->snps++) {
        walk->first_position = snp->position;
        walk->first_place = place;
    } else if (snp->position < walk->position) {
        return fail("%s is not sorted by position at SNP %s", reader->panel.name, snp->id);
    } else if (place < walk->place) {
        return fail("the cM column of %s falls from %.9g to %.9g at SNP %s: replace it with --map",
                    reader->panel.name, walk->place, place, snp->id);
    }
    walk->position = snp->position;
    walk->place = place;
    if (place - walk->first_place > reader->options->window) reader->window_fits = true;
    return check_map(reader, false);
}

static char *label_of(struct chunk_reader *reader)
{
    const struct panel_snp *snp = &reader->panel.snp;
    if (reader->options->print && names_find(&reader->print, snp->id) < 0) return NULL;
    struct bytes label = {0};
    char position[1 + NUMBER_WIDTH + 1] = "\t";
    *format_integer(position + 1, snp->position) = 0;
    append_cell(&label, snp->chromosome);
    bytes_append(&label, "\t", 1);
    append_cell(&label, snp->id);
    bytes_append(&label, position, strlen(position) + 1);
    reader->printed++;
    return (char *)label.data;
}

static int add_snp(struct chunk_reader *reader, struct snp_chunk *chunk)
{
    double *values = reader->values + chunk->count * reader->columns;
    values[0] = 1;
    if (reader->options->annotations && row_file_values(&reader->annotations, values) < 0)
        return -1;
    if (advance(reader) < 0) return -1;
    bool common = minor_frequency(reader->counts) > COMMON_MAF;
    for (size_t c = 0; c < reader->columns; c++) {
        reader->sizes[c] += values[c];
        reader->common_sizes[c] += common ? values[c] : 0;
        reader->signed_columns[c] |= values[c] < 0;
    }
    if (!chunk->count) chunk->start = reader->walk.place;
    chunk->end = reader->walk.place;
    snp_chunk_add(chunk, &reader->panel, reader->counts, label_of(reader));
    reader->kept++;
    return 0;
}

static int finish(struct chunk_reader *reader)
{
    const struct score_options *options = reader->options;
    reader->ended = true;
    report_note(
        "%zu people, %zu SNPs; skipped %zu that do not vary, %zu below --maf and %zu not in "
        "--extract",
        reader->panel.people, reader->kept, reader->invariant, reader->rare, reader->unlisted);
    if (!reader->kept) return fail("no SNP of %s passes the filters", reader->panel.name);
    if (options->map && panel_map_finish(&reader->map) < 0) return -1;
    if (check_map(reader, true) < 0) return -1;
    if (!reader->window_fits && !options->any_window)
        return fail("the window covers the whole chromosome: check its size and the unit of the cM "
                    "column, or go on with --yes-really");
    return 0;
}

static int fill(struct chunk_reader *reader, struct snp_chunk *chunk, bool *starts_chromosome)
{
    *starts_chromosome = false;
    while (chunk->count < reader->options->chunk_size) {
        int got = reader->waiting ? 1 : next_kept(reader);
        if (got <= 0) return got < 0 ? -1 : finish(reader);
        if (strcmp(reader->panel.snp.chromosome, current_chromosome(reader)) != 0) {
            reader->waiting = chunk->count > 0;
            if (reader->waiting) return 0;
            if (start_chromosome(reader) < 0) return -1;
            *starts_chromosome = true;
        }
        if (add_snp(reader, chunk) < 0) return -1;
    }
    return 0;
}

int chunk_reader_next(struct chunk_reader *reader, struct snp_chunk **chunk,
                      bool *starts_chromosome)
{
    if (reader->ended) return 0;
    *chunk = snp_chunk_new(reader->options->chunk_size);
    int result = fill(reader, *chunk, starts_chromosome);
    if (result < 0 || !(*chunk)->count) {
        snp_chunk_free(*chunk);
        return result;
    }
    snp_chunk_annotate(*chunk, reader->values, reader->columns);
    return 1;
}
