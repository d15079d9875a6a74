/* What lies behind coalpipe.h's handle: a merge, seen one pair at a time, and its outputs. */
#ifndef COALPIPE_PUBLIC_HANDLE_H
#define COALPIPE_PUBLIC_HANDLE_H

#include "base/output.h"
#include "public/coalpipe.h"
#include "stream/merge.h"
#include "stream/writer.h"

enum { VALUE_KINDS = 5 };

/* A filter's output. Points that shared a row may be set apart, so each gets its own. */
struct passing {
    struct writer *writer;
    struct header header; /* a view of the input's, with its own method, model and commands */
    struct chunk chunk;   /* likewise, with its own rows */
    struct batch tile;    /* the planes alone */
    unsigned values;      /* that every pair must have */
};

struct coalpipe_stream {
    struct merge merge;
    struct batch batch;
    uint32_t lane; /* of the current pair in the batch */
    bool failed, ended, in_chunk, in_pair;

    struct coalpipe_header header;
    struct strings haplotypes;
    struct coalpipe_chunk chunk;
    struct coalpipe_site *sites;
    uint32_t first_site; /* of the core */
    struct coalpipe_point *points;
    struct coalpipe_pair pair;

    unsigned held;               /* the values that the current pair has */
    double *arrays[VALUE_KINDS]; /* from coalpipe_get_values */
    double *means, *shapes;      /* by code */

    struct passing passing;
    struct output *text;
    bool in_line, uses_stdout;
};

/* Yields `result`, and remembers a failure. */
static inline int handle_note(struct coalpipe_stream *stream, int result)
{
    stream->failed |= result < 0;
    return result;
}
#define handle_fail(stream, ...) handle_note(stream, fail(__VA_ARGS__))

/* With the ends of the interval, if the mean and shape are among them. */
static inline unsigned values_implied(unsigned values)
{
    bool gamma = values & COALPIPE_MEAN && values & COALPIPE_SHAPE;
    return gamma ? values | COALPIPE_LOWER | COALPIPE_UPPER : values;
}

/* Fill in the header's view, and the current chunk's. */
void describe_header(struct coalpipe_stream *stream);
void describe_chunk(struct coalpipe_stream *stream);

/* The steps of a filter. Those that can fail return 0, or -1 after reporting. */
int passing_chunk(struct coalpipe_stream *stream);
void passing_spread(struct coalpipe_stream *stream);
int passing_pair_done(struct coalpipe_stream *stream);

/* As output_close, for the stream and the text, whichever are open. */
int outputs_close(struct coalpipe_stream *stream, int result);

#endif
