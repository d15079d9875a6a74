/* Sets of positions on one contig, as intervals that ascend and do not touch. Zeroed is empty. */
#ifndef COALPIPE_STREAM_INTERVALS_H
#define COALPIPE_STREAM_INTERVALS_H

#include "stream/chunk.h"

struct intervals {
    struct interval *items;
    uint32_t count;
    size_t capacity;
};

void intervals_free(struct intervals *set);

/* Append `interval` unless it is empty. After adding out of order, call intervals_tidy. */
void intervals_add(struct intervals *set, struct interval interval);
void intervals_tidy(struct intervals *set);
/* The same for one that starts no earlier than the last, which it may join. */
void intervals_extend(struct intervals *set, struct interval interval);
/* Forget those that end by `position`. */
void intervals_drop_before(struct intervals *set, int64_t position);

/* The index of the first interval that ends after `position`; set->count if there is none. */
uint32_t intervals_from(const struct intervals *set, int64_t position);
bool intervals_hold(const struct intervals *set, int64_t position);
/* How many positions of `where` are in the set. */
int64_t intervals_bp(const struct intervals *set, struct interval where);

/* New sets: the parts of `where` that are in `set`, and those that are not. */
struct intervals intervals_inside(const struct intervals *set, struct interval where);
struct intervals intervals_outside(const struct intervals *set, struct interval where);

/* Keep only what is in `other`, or only what is not. */
void intervals_intersect(struct intervals *set, const struct intervals *other);
void intervals_subtract(struct intervals *set, const struct intervals *other);

/* A set in a few bytes an interval, and the part of such a set that lies in `where`. */
struct bytes intervals_pack(const struct intervals *set);
struct intervals intervals_unpack(const struct bytes *packed, struct interval where);

#endif
