/* The printed regions that the streams of a merge hold between them. Zeroed is empty. */
#ifndef COALPIPE_STREAM_PARTITIONS_H
#define COALPIPE_STREAM_PARTITIONS_H

#include "stream/origin.h"

struct held_part {
    struct partition_record record;
    const char *stream; /* its name, borrowed */
};

struct partitions {
    struct held_part *parts;
    size_t count, capacity;
};

void partitions_add(struct partitions *partitions, const struct header *header, const char *stream);

/* After the last stream: leave each region once, in order. Returns 0, or -1 after reporting that
 * parts of one partition came from different inputs. */
int partitions_settle(struct partitions *partitions);

/* Returns 0, or -1 after naming the first region that some partition lacks. */
int partitions_expect_whole(const struct partitions *partitions);

#endif
