/* The optional records by which a stream of regions says where it came from, so that a merge can
 * order such streams, and refuse a set that is incomplete or mixed. See coalpipe-stream(5).
 * The structs are stored as they stand. */
#ifndef COALPIPE_STREAM_ORIGIN_H
#define COALPIPE_STREAM_ORIGIN_H

#include <stdbool.h>

#include "stream/header.h"

/* Digests of what vcf2pairs was given, beyond what a header holds. `variants` is 0 if unknown. */
struct inputs {
    uint32_t variants, map, masks, options;
};

/* Region `number`, from 1, of the `count` that vcf2pairs --print-regions printed together. */
struct partition_part {
    uint32_t partition, count, number;
};

/* Before the header: one for each printed region that the stream holds. */
struct partition_record {
    struct partition_part part;
    struct inputs inputs;
};

/* Before each chunk. A file's contigs ascend by `place`, where it is in the same `unit`. */
enum place_unit { PLACE_IN_CONTIGS, PLACE_IN_BYTES };
struct origin_record {
    struct inputs inputs;
    uint64_t unit, place;
};

/* Append a framed record to the optional ones of a header or chunk. */
void partition_record_add(struct bytes *extra, const struct partition_record *record);
void origin_record_add(struct bytes *extra, const struct origin_record *record);

/* Find a record among optional ones. The first moves *at, which starts at 0, past it. */
bool partition_record_next(const struct bytes *extra, size_t *at, struct partition_record *record);
bool origin_record_find(const struct bytes *extra, struct origin_record *record);

/* Are these from one file, with `a` on an earlier contig? */
bool origin_precedes(const struct origin_record *a, const struct origin_record *b);

/* Returns 0, or -1 after saying how the inputs of the two streams named differ. */
int inputs_expect_same(const struct inputs *a, const char *a_name, const struct inputs *b,
                       const char *b_name);

#endif
