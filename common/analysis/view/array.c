/* A .npy file starts with its shape and runs pair by pair, while a stream tells its length last and
 * runs chunk by chunk. So the values wait in a temporary file, a block for each chunk. */
#include <stdio.h>
#include <stdlib.h>

#include "analysis/view/views.h"
#include "base/npy.h"
#include "base/temporary.h"
#include "stats/gamma.h"
#include "stream/codes.h"

enum { BAND_VALUES = 1 << 22 }; /* read back at a time */

struct array {
    struct view *view;
    enum array_value value;
    struct output *position_labels;
    double *means, factors[SHAPE_CODES];
    float **rows; /* one a worker */
    FILE *spool;
    uint32_t *widths; /* of the blocks */
    size_t blocks, block_capacity, columns;
    struct pair *pairs;
    size_t pair_count, pair_capacity, pairs_in_block;
};

static int spool_failed(void)
{
    return fail("cannot keep the array in a temporary file (TMPDIR says where): %m");
}

static int uneven_pairs(void)
{
    return fail("an array needs the same pairs all along the genome, and these streams change "
                "theirs: print text instead");
}

static int begin(void *context)
{
    struct array *array = context;
    const struct shown_points *shown = &array->view->shown;
    if (array->pairs_in_block != array->pair_count) return uneven_pairs();
    array->pairs_in_block = 0;
    array->columns += shown->count;
    PUSH(array->widths, array->blocks, array->block_capacity, shown->count);
    for (int i = 0; i < array->view->threads; i++)
        array->rows[i] = xrealloc(array->rows[i], shown->count, sizeof(float));
    for (uint32_t p = 0; array->position_labels && p < shown->count; p++) {
        output_text(array->position_labels, shown->chunk->contig);
        output_integer(array->position_labels, shown->positions[p] + 1);
        output_end_row(array->position_labels);
    }
    return 0;
}

static double value_at(const struct array *array, const struct track *track, uint32_t p)
{
    double mean = array->means[track->mean[p]];
    switch (array->value) {
    case VALUE_TMRCA: return mean;
    case VALUE_BREAKPOINT: return track->breakpoint[p] / (double)UINT8_MAX;
    case VALUE_SHAPE: return isnan(mean) ? NAN : array->factors[track->shape[p]];
    case VALUE_RATE: return array->factors[track->shape[p]] / mean;
    default: return array->factors[track->shape[p]] * mean;
    }
}

static void prepare(void *context, int worker, const struct track *track)
{
    const struct array *array = context;
    for (uint32_t p = 0; p < array->view->shown.count; p++)
        array->rows[worker][p] = (float)value_at(array, track, p);
}

static int accept(void *context, int worker, const struct track *track)
{
    struct array *array = context;
    if (array->blocks == 1)
        PUSH(array->pairs, array->pair_count, array->pair_capacity, track->pair);
    size_t row = array->pairs_in_block++, count = array->view->shown.count;
    if (row >= array->pair_count || array->pairs[row].a != track->pair.a ||
        array->pairs[row].b != track->pair.b)
        return uneven_pairs();
    return fwrite(array->rows[worker], sizeof(float), count, array->spool) == count
               ? 0
               : spool_failed();
}

/* Write `count` whole rows, from row `first`. `band` has room for them. */
static int write_band(const struct array *array, size_t first, size_t count, float *band)
{
    size_t column = 0;
    for (size_t b = 0; b < array->blocks; column += array->widths[b++]) {
        size_t at = column * array->pair_count + first * array->widths[b];
        size_t values = count * array->widths[b];
        if (fseeko(array->spool, (off_t)(at * sizeof(float)), SEEK_SET) < 0 ||
            fread(band + column * count, sizeof(float), values, array->spool) != values)
            return spool_failed();
    }
    for (size_t row = 0; row < count; row++) {
        column = 0;
        for (size_t b = 0; b < array->blocks; column += array->widths[b++])
            output_write(array->view->out, band + column * count + row * array->widths[b],
                         array->widths[b] * sizeof(float));
    }
    return output_status(array->view->out);
}

static int write_array(const struct array *array)
{
    if (array->pairs_in_block != array->pair_count) return uneven_pairs();
    if (fflush(array->spool) != 0) return spool_failed();
    npy_write_header(array->view->out, array->pair_count, array->columns);
    size_t height = MIN(array->pair_count, BAND_VALUES / array->columns + 1);
    float *band = NEW(float, height * array->columns);
    int result = 0;
    for (size_t row = 0; result == 0 && row < array->pair_count; row += height)
        result = write_band(array, row, MIN(height, array->pair_count - row), band);
    free(band);
    return result;
}

static void write_pair_labels(const struct array *array, struct output *out)
{
    char **names = array->view->selection.roster.names;
    output_printf(out, "hap_a\thap_b\n");
    for (size_t i = 0; i < array->pair_count; i++) {
        output_text(out, names[array->pairs[i].a]);
        output_text(out, names[array->pairs[i].b]);
        output_end_row(out);
    }
}

int view_array(struct view *view, enum array_value value, struct output *pair_labels,
               struct output *position_labels)
{
    struct array array = {.view = view,
                          .value = value,
                          .position_labels = position_labels,
                          .means = decoded_means(view->time_unit),
                          .rows = NEW(float *, (size_t)view->threads)};
    for (int code = 0; code < SHAPE_CODES; code++)
        array.factors[code] = value == VALUE_LOWER   ? gamma_bounds()->lower[code]
                              : value == VALUE_UPPER ? gamma_bounds()->upper[code]
                                                     : shape_decode((uint8_t)code);
    if (position_labels) output_printf(position_labels, "chrom\tpos\n");
    array.spool = temporary_open();
    int result = array.spool ? 0 : spool_failed();
    if (result == 0)
        result = view_tracks(view, &(struct track_handler){begin, prepare, accept}, &array);
    if (result == 0) result = write_array(&array);
    if (result == 0 && pair_labels) write_pair_labels(&array, pair_labels);

    if (array.spool) fclose(array.spool);
    for (int i = 0; i < view->threads; i++) free(array.rows[i]);
    FREE_ALL(array.rows, array.means, array.widths, array.pairs);
    return result;
}
