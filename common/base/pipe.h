/* TMRCAs go through pipes by the gigabyte. Linux gives every written page a copy of its own, which
 * costs more than working the TMRCAs out; so a writer lends the pipe its pages, and uses them again
 * once they are read. A reader such as pv may instead pass lent pages on unread, so they are lent
 * only to one that has promised not to. */
#ifndef COALPIPE_BASE_PIPE_H
#define COALPIPE_BASE_PIPE_H

#include <sys/types.h>
#include <sys/uio.h>

/* For a reader that takes everything by read(). It holds until either end is closed here. */
void pipe_promise_to_copy(int fd);

/* Zeroed, it lends nothing. */
struct pipe_pages {
    char *ring;
    size_t next;
};

/* Make a pipe as wide as is usually allowed. Other files are left alone. */
void pipe_widen(int fd);

/* Like writev, to any file. */
ssize_t pipe_writev(struct pipe_pages *pages, int fd, const struct iovec *parts, size_t count);
void pipe_pages_free(struct pipe_pages *pages);

#endif
