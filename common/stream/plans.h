/* The printed regions that the streams of a merge hold between them. Zeroed is empty. */
#ifndef COALPIPE_STREAM_PLANS_H
#define COALPIPE_STREAM_PLANS_H

#include "stream/origin.h"

struct held_part {
    struct plan_record record;
    const char *stream; /* its name, borrowed */
};

struct plans {
    struct held_part *parts;
    size_t count, capacity;
};

void plans_add(struct plans *plans, const struct header *header, const char *stream);

/* After the last stream: leave each region once, in order. Returns 0, or -1 after reporting that
 * parts of one plan came from different inputs. */
int plans_settle(struct plans *plans);

/* Returns 0, or -1 after naming the first region that some plan lacks. */
int plans_expect_whole(const struct plans *plans);

#endif
