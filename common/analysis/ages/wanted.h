/* The variants that a user asked for, by position or by ID. */
#ifndef COALPIPE_ANALYSIS_AGES_WANTED_H
#define COALPIPE_ANALYSIS_AGES_WANTED_H

#include "analysis/ages/row.h"
#include "stream/chunk.h"

struct request {
    char *name;  /* the contig, or the ID */
    int64_t pos; /* from 1; 0 with an ID */
    bool answered;
};

struct wanted {
    struct request *requests; /* sorted, positions before IDs, without repeats */
    size_t count, capacity;
    size_t absent; /* how many wanted_next_absent has yielded */
};

/* Free it even if reading fails. */
int wanted_read(struct wanted *wanted, const char *path);
void wanted_free(struct wanted *wanted);

/* Which of the chunk's variants were asked for. The caller frees the marks. */
bool *wanted_mark(struct wanted *wanted, const struct chunk *chunk);

/* Where the requests on `contig` start: a cursor for wanted_next_absent. */
size_t wanted_start(const struct wanted *wanted, const char *contig);

/* Yield a row for the next request that no variant has answered and that lies on `contig` before
 * `pos`. With no contig, for the next of any kind; the cursor then starts at 0. */
bool wanted_next_absent(struct wanted *wanted, size_t *cursor, const char *contig, int64_t pos,
                        struct age_row *row);

#endif
