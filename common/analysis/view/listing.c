/* Text is the slow way out of a stream, so each time is formatted once and then copied. The ends of
 * an interval are a fixed number of mean codes from the mean, which lets them share that table. */
#include <stdlib.h>
#include <string.h>

#include "analysis/view/views.h"
#include "base/number.h"
#include "stats/gamma.h"

/* A short cell with its tab, copied whole. */
struct cell {
    char text[15];
    uint8_t size;
};

/* The widest intervals reach 40 octaves below the mean and 4 above. */
enum { CODES_BELOW = 41 * MEAN_PER_OCTAVE, CODES_ABOVE = 5 * MEAN_PER_OCTAVE };
enum { MOST_CELLS = 7 }; /* in a row, beside the names */

struct scribe {
    struct cell *times, *rates; /* by code + CODES_BELOW, filled on first use */
    struct bytes text, lead, names;
};

struct listing {
    struct view *view;
    bool shape_and_rate;
    int lower_step[SHAPE_CODES], upper_step[SHAPE_CODES];
    struct cell shapes[SHAPE_CODES], chances[UINT8_MAX + 1];
    struct cell *positions;
    struct scribe *scribes;
};

static struct cell cell_from(const char *text, const char *end)
{
    struct cell cell = {.text = "\t", .size = (uint8_t)(end - text + 1)};
    memcpy(cell.text + 1, text, (size_t)(end - text));
    return cell;
}

/* No time in a stream has over 14 digits, even in years. */
static struct cell real_cell(double value)
{
    char text[NUMBER_WIDTH];
    return cell_from(text, format_real(text, value));
}

static inline char *put(char *to, const struct cell *cell)
{
    memcpy(to, cell, sizeof *cell);
    return to + cell->size;
}

/* Both sides have room to be overrun by a cell. */
static inline char *put_bytes(char *to, const struct bytes *bytes)
{
    size_t size = bytes->size;
    const uint8_t *from = bytes->data;
    for (size_t at = 0; at < size; at += sizeof(struct cell))
        memcpy(to + at, from + at, sizeof(struct cell));
    return to + size;
}

static inline char *put_coded(char *to, struct cell *table, int code, double unit)
{
    struct cell *cell = &table[code + CODES_BELOW];
    if (!cell->size) *cell = real_cell(unit * exp2((double)code / MEAN_PER_OCTAVE - MEAN_OFFSET));
    return put(to, cell);
}

static char *put_posterior(char *to, const struct listing *listing, const struct scribe *scribe,
                           int mean, const uint8_t *shape)
{
    static const struct cell none = {"\tNA", 3};
    double unit = listing->view->time_unit;
    to = mean == MEAN_NONE ? put(to, &none) : put_coded(to, scribe->times, mean, unit);
    if (mean == MEAN_NONE || !shape) {
        for (int i = listing->shape_and_rate ? 4 : 2; i; i--) to = put(to, &none);
        return to;
    }
    to = put_coded(to, scribe->times, mean + listing->lower_step[*shape], unit);
    to = put_coded(to, scribe->times, mean + listing->upper_step[*shape], unit);
    if (!listing->shape_and_rate) return to;
    to = put(to, &listing->shapes[*shape]);
    int rate = *shape * (MEAN_PER_OCTAVE / SHAPE_PER_OCTAVE) - mean;
    return put_coded(to, scribe->rates, rate, (1 << (2 * MEAN_OFFSET - SHAPE_OFFSET)) / unit);
}

static void add_name(struct bytes *bytes, const char *separator, const char *name)
{
    bytes_append(bytes, separator, strlen(separator));
    append_cell(bytes, name);
    RESERVE(bytes->data, bytes->capacity, bytes->size + sizeof(struct cell));
}

static void prepare(void *context, int worker, const struct track *track)
{
    const struct listing *listing = context;
    const struct view *view = listing->view;
    struct scribe *scribe = &listing->scribes[worker];
    scribe->lead.size = scribe->names.size = 0;
    add_name(&scribe->lead, "", view->shown.chunk->contig);
    add_name(&scribe->names, "\t", view->selection.roster.names[track->pair.a]);
    add_name(&scribe->names, "\t", view->selection.roster.names[track->pair.b]);
    size_t widest = scribe->lead.size + scribe->names.size + MOST_CELLS * sizeof(struct cell);
    RESERVE(scribe->text.data, scribe->text.capacity, widest * view->shown.count + NUMBER_WIDTH);

    const uint32_t planes = view->merge.header->planes, count = view->shown.count;
    char *start = (char *)scribe->text.data, *to = start;
    for (uint32_t p = 0; p < count; p++) {
        to = put_bytes(put(put_bytes(to, &scribe->lead), &listing->positions[p]), &scribe->names);
        to = put_posterior(to, listing, scribe, track->mean[p],
                           planes & PLANE_SHAPE ? &track->shape[p] : NULL);
        if (planes & PLANE_BREAKPOINT) to = put(to, &listing->chances[track->breakpoint[p]]);
        *to++ = '\n';
    }
    scribe->text.size = (size_t)(to - start);
}

static int accept(void *context, int worker, const struct track *track)
{
    (void)track;
    const struct listing *listing = context;
    const struct bytes *text = &listing->scribes[worker].text;
    output_write(listing->view->out, text->data, text->size);
    return 0;
}

static int begin(void *context)
{
    struct listing *listing = context;
    const struct shown_points *shown = &listing->view->shown;
    listing->positions = xrealloc(listing->positions, shown->count, sizeof(struct cell));
    for (uint32_t p = 0; p < shown->count; p++) {
        char text[NUMBER_WIDTH];
        listing->positions[p] = cell_from(text, format_integer(text, shown->positions[p] + 1));
    }
    return 0;
}

static void fill_tables(struct listing *listing)
{
    const struct gamma_bounds *bounds = gamma_bounds();
    for (int code = 0; code < SHAPE_CODES; code++) {
        listing->lower_step[code] = (int)lround(log2(bounds->lower[code]) * MEAN_PER_OCTAVE);
        listing->upper_step[code] = (int)lround(log2(bounds->upper[code]) * MEAN_PER_OCTAVE);
        listing->shapes[code] = real_cell(shape_decode((uint8_t)code));
    }
    for (int code = 0; code <= UINT8_MAX; code++)
        listing->chances[code] = real_cell(round(1000.0 * code / UINT8_MAX) / 1000);
}

int view_listing(struct view *view, bool shape_and_rate)
{
    struct listing listing = {.view = view, .shape_and_rate = shape_and_rate};
    fill_tables(&listing);
    listing.scribes = NEW(struct scribe, (size_t)view->threads);
    for (int i = 0; i < view->threads; i++) {
        listing.scribes[i].times = NEW(struct cell, CODES_BELOW + MEAN_CODES + CODES_ABOVE);
        listing.scribes[i].rates = NEW(struct cell, CODES_BELOW + MEAN_CODES);
    }

    output_printf(view->out, "chrom\tpos\thap_a\thap_b\ttmrca\tlower\tupper%s%s\n",
                  shape_and_rate ? "\tshape\trate" : "",
                  view->merge.header->planes & PLANE_BREAKPOINT ? "\tbreakpoint" : "");
    int result = view_tracks(view, &(struct track_handler){begin, prepare, accept}, &listing);

    for (struct scribe *s = listing.scribes; s < listing.scribes + view->threads; s++) {
        FREE_ALL(s->times, s->rates, s->text.data, s->lead.data, s->names.data);
    }
    free(listing.scribes);
    free(listing.positions);
    return result;
}
