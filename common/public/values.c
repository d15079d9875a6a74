/* One pair's values, between a tile's codes and arrays of doubles. */
#include "public/handle.h"
#include "stats/gamma.h"
#include "stream/codes.h"

static const char *const NAMES[VALUE_KINDS] = {"means", "shapes", "breakpoint probabilities",
                                               "intervals", "intervals"};

/* The current pair's column of a tile. */
struct lane {
    uint16_t *mean;
    uint8_t *shape, *breakpoint;
    const uint32_t *rows;
    size_t stride, count;
};

static struct lane current_lane(const struct coalpipe_stream *stream)
{
    bool passing = stream->passing.writer;
    const struct batch *tile = passing ? &stream->passing.tile : &stream->batch;
    const struct chunk *chunk = passing ? &stream->passing.chunk : &stream->merge.chunk;
    if (!chunk->point_count) return (struct lane){0};
    return (struct lane){.mean = tile->mean + stream->lane,
                         .shape = tile->shape + stream->lane,
                         .breakpoint = tile->breakpoint + stream->lane,
                         .rows = chunk->rows,
                         .stride = stream->batch.count,
                         .count = chunk->point_count};
}

/* The index of a value among the kinds, or -1 if it cannot be got or set now. */
static int kind_of(struct coalpipe_stream *stream, enum coalpipe_value value)
{
    if (stream->failed) return -1;
    if (!stream->in_pair) return handle_fail(stream, "there is no current pair");
    for (int kind = 0; kind < VALUE_KINDS; kind++)
        if (value == 1U << kind) return kind;
    return handle_fail(stream, "%u is not one kind of value", (unsigned)value);
}

static void make_tables(struct coalpipe_stream *stream)
{
    stream->means = decoded_means(1);
    stream->shapes = NEW(double, SHAPE_CODES);
    for (int code = 0; code < SHAPE_CODES; code++)
        stream->shapes[code] = shape_decode((uint8_t)code);
}

static void decode(const struct coalpipe_stream *stream, enum coalpipe_value value, double *to)
{
    const struct lane lane = current_lane(stream);
    const double *factors = value == COALPIPE_LOWER   ? gamma_bounds()->lower
                            : value == COALPIPE_UPPER ? gamma_bounds()->upper
                                                      : NULL;
    for (size_t p = 0; p < lane.count; p++) {
        size_t at = lane.rows[p] * lane.stride;
        if (value == COALPIPE_MEAN)
            to[p] = stream->means[lane.mean[at]];
        else if (factors)
            to[p] = stream->means[lane.mean[at]] * factors[lane.shape[at]];
        else if (value == COALPIPE_SHAPE)
            to[p] = stream->shapes[lane.shape[at]];
        else
            to[p] = p && lane.rows[p] == lane.rows[p - 1] ? 0 : lane.breakpoint[at] / 255.0;
    }
}

double *coalpipe_get_values(struct coalpipe_stream *stream, enum coalpipe_value value)
{
    int kind = kind_of(stream, value);
    if (kind < 0) return NULL;
    if (!(stream->held & value)) {
        if (value == COALPIPE_MEAN)
            header_expect(stream->merge.header, CONTENT_TMRCAS, stream->merge.name);
        else
            report_error("%s has no %s", stream->merge.name, NAMES[kind]);
        stream->failed = true;
        return NULL;
    }
    if (!stream->means) make_tables(stream);
    decode(stream, value, stream->arrays[kind]);
    return stream->arrays[kind];
}

/* Each returns the index of the first value that is impossible, or the lane's count. */
static size_t encode_means(const struct lane *lane, const double *values, const double *known)
{
    for (size_t p = 0; p < lane->count; p++) {
        uint16_t *code = &lane->mean[p * lane->stride];
        if (known && values[p] == known[*code]) continue;
        if (values[p] < 0) return p;
        *code = p && values[p] == values[p - 1] ? *(code - lane->stride) : mean_encode(values[p]);
    }
    return lane->count;
}

static size_t encode_shapes(const struct lane *lane, const double *values)
{
    size_t p = 0;
    for (; p < lane->count && values[p] > 0; p++)
        lane->shape[p * lane->stride] = shape_encode(values[p]);
    return p;
}

static size_t encode_breakpoints(const struct lane *lane, const double *values)
{
    size_t p = 0;
    for (; p < lane->count && values[p] >= 0 && values[p] <= 1; p++)
        lane->breakpoint[p * lane->stride] = (uint8_t)lround(values[p] * 255);
    return p;
}

int coalpipe_set_values(struct coalpipe_stream *stream, enum coalpipe_value value,
                        const double *values)
{
    int kind = kind_of(stream, value);
    if (kind < 0) return -1;
    if (value == COALPIPE_LOWER || value == COALPIPE_UPPER)
        return handle_fail(stream, "intervals cannot be set: they follow from means and shapes");
    if (!(stream->passing.values & value))
        return handle_fail(stream, "%s were set, but coalpipe_pass_on does not write them",
                           NAMES[kind]);

    const struct lane lane = current_lane(stream);
    const double *known = stream->held & COALPIPE_MEAN ? stream->means : NULL;
    size_t done = value == COALPIPE_MEAN    ? encode_means(&lane, values, known)
                  : value == COALPIPE_SHAPE ? encode_shapes(&lane, values)
                                            : encode_breakpoints(&lane, values);
    if (done < lane.count)
        return handle_fail(stream, "%g cannot be among the %s", values[done], NAMES[kind]);
    stream->held = values_implied(stream->held | value);
    return 0;
}
