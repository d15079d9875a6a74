/* A killed program cannot say that its table is incomplete. So while a table goes to a file that
 * the shell opened, a line that says so is kept just beyond what has been written. */
#ifndef COALPIPE_BASE_UNFINISHED_H
#define COALPIPE_BASE_UNFINISHED_H

#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

/* Zeroed does nothing. */
struct unfinished {
    int fd;
    bool active;
    off_t sent, end; /* of the table so far, and of the file with the line */
};

/* Active only for an empty regular file that is not being appended to. */
struct unfinished unfinished_begin(int fd);

/* Call before writing these parts, which are not empty. */
void unfinished_advance(struct unfinished *mark, const struct iovec *parts, size_t count);

/* Remove the line, after the last write. Returns 0, or -1 with errno set. */
int unfinished_end(const struct unfinished *mark);

#endif
