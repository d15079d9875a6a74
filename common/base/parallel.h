/* Threads. The caller is worker 0, so one thread starts none. `worker` indexes per-thread scratch.
 */
#ifndef COALPIPE_BASE_PARALLEL_H
#define COALPIPE_BASE_PARALLEL_H

#include <stddef.h>

/* Each worker takes an item, works on it and hands it in. Taking and handing in are done by one
 * worker at a time, and items are handed in in the order in which they were taken. */
struct pipeline {
    int (*take)(void *context, int worker); /* 1 for an item, 0 when there are none left, or -1 */
    int (*work)(void *context, int worker); /* 0 or -1 */
    int (*hand_in)(void *context, int worker); /* 0 or -1; may be NULL */
};

/* Returns when all is done (0), or soon after a callback has failed (-1). */
int parallel_pipeline(int threads, const struct pipeline *steps, void *context);

/* Call `body` for each index below `count`, in no particular order. */
void parallel_for(int threads, size_t count, void (*body)(void *context, int worker, size_t index),
                  void *context);

/* How many of this many threads, the caller included, the system has room for at present. */
int parallel_room(int threads);

#endif
