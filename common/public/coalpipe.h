/* Read and write coalpipe's streams in a stage of your own. The manual is libcoalpipe(3).
 *
 * Positions are 0-based and intervals half-open; times are in generations. A function that fails
 * says why on standard error and returns -1 or NULL, and coalpipe_close then fails too.
 * The library owns all that it returns. Later releases may add fields to the ends of structs. */
#ifndef COALPIPE_H
#define COALPIPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct coalpipe_stream;

/* What a pair has at each point. The posterior of a TMRCA is a gamma distribution. */
enum coalpipe_value {
    COALPIPE_MEAN = 1,
    COALPIPE_SHAPE = 2,
    COALPIPE_BREAKPOINT = 4, /* the chance that the TMRCA changed since the point before */
    COALPIPE_LOWER = 8,      /* the ends of the 95% interval, which follow from the first two */
    COALPIPE_UPPER = 16
};

/* A sum over pairs needs every shard of them; a filter takes any. */
enum coalpipe_shards { COALPIPE_EVERY_SHARD, COALPIPE_ANY_SHARDS };

struct coalpipe_header {
    const char *method; /* what made the TMRCAs */
    unsigned values;    /* the sum of those that can be read; 0 before inference */
    double mu, ne;
    const char *pair_choice; /* "all", "within", "against", "listed", "random" or "near" */
    size_t haplotype_count;
    const char *const *haplotypes; /* SAMPLE.0, SAMPLE.1, ... */
};

/* One allele that varies in the sample. */
struct coalpipe_site {
    int64_t position;
    const char *id, *allele, *other_allele;
    bool derived; /* whether `allele` is known to be the derived one; if not, it is the minor one */
    size_t carriers, called;
};

/* A position at which TMRCAs are reported. */
struct coalpipe_point {
    int64_t position;
    bool at_site, on_grid; /* neither, at a derived allele that everyone carries */
};

/* A stretch of one contig. Its sites and points lie within it, in ascending order. */
struct coalpipe_chunk {
    const char *contig;
    int64_t start, end;
    size_t site_count, point_count;
    uint64_t pair_count;
};

struct coalpipe_pair {
    size_t a, b; /* haplotypes */
    bool alike;  /* chosen as near neighbours, so no fair sample of the pairs */
};

const char *coalpipe_version(void);

/* Open streams of one job, to be read as one. "-", or a count of 0, is standard input. */
struct coalpipe_stream *coalpipe_open(char *const *paths, size_t count,
                                      enum coalpipe_shards shards);

/* With a `result` of 0, read to the end and finish the outputs; with any other, abandon them.
 * Returns 0 only if the input was whole and nothing failed. `stream` may be NULL. */
int coalpipe_close(struct coalpipe_stream *stream, int result);

const struct coalpipe_header *coalpipe_get_header(const struct coalpipe_stream *stream);

/* Each returns the next, or NULL at the end or on failure: coalpipe_close tells which. */
const struct coalpipe_chunk *coalpipe_next_chunk(struct coalpipe_stream *stream);
const struct coalpipe_pair *coalpipe_next_pair(struct coalpipe_stream *stream);

/* Of the current chunk. An allele is 1 if carried, 0 if not, and -1 if there is no call. */
const struct coalpipe_site *coalpipe_get_site(struct coalpipe_stream *stream, size_t site);
const struct coalpipe_point *coalpipe_get_point(struct coalpipe_stream *stream, size_t point);
int coalpipe_get_allele(struct coalpipe_stream *stream, size_t site, size_t haplotype);
int64_t coalpipe_callable_bp(struct coalpipe_stream *stream, int64_t start, int64_t end);

/* Of the current pair, one for each point. A time that is unknown is NaN. The array may be changed,
 * and changes the stream only when given to coalpipe_set_values. */
double *coalpipe_get_values(struct coalpipe_stream *stream, enum coalpipe_value value);
int coalpipe_set_values(struct coalpipe_stream *stream, enum coalpipe_value value,
                        const double *values);

/* Be a filter: write all that is read to `path`, with the `values` named and as they are set.
 * `method` names the new TMRCAs, or is NULL to keep the name. `argv` is recorded in the stream. */
int coalpipe_pass_on(struct coalpipe_stream *stream, const char *path, const char *method,
                     unsigned values, int argc, char *const *argv);

/* Write text that cannot pass for finished unless coalpipe_close succeeds. It goes to standard
 * output unless coalpipe_print_to has named a file. */
int coalpipe_print_to(struct coalpipe_stream *stream, const char *path);
int coalpipe_printf(struct coalpipe_stream *stream, const char *format, ...)
    __attribute__((__format__(__printf__, 2, 3)));

#ifdef __cplusplus
}
#endif

#endif
