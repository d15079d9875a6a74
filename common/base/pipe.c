#include "base/pipe.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/memory.h"

/* While at most the latest PIPE_SIZE bytes are unread, the ring has MOST_LENT free in one piece. */
enum { PIPE_SIZE = 1 << 20, MOST_LENT = 1 << 19, RING_SIZE = 2 * PIPE_SIZE, LEAST_LENT = 1 << 15 };

#ifdef __linux__
/* The promise is a lock on a byte that no other program has a reason to lock. */
static struct flock promise(short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = 0x636F616C, .l_len = 1};
}

void pipe_promise_to_copy(int fd)
{
    struct flock lock = promise(F_RDLCK);
    if (fcntl(fd, F_GETPIPE_SZ) > 0) fcntl(fd, F_SETLK, &lock);
}

void pipe_widen(int fd)
{
    fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
}

static bool may_lend(int fd)
{
    struct flock lock = promise(F_WRLCK);
    return fcntl(fd, F_GETPIPE_SZ) > 0 && fcntl(fd, F_GETLK, &lock) == 0 &&
           lock.l_type == F_RDLCK && lock.l_len == 1;
}

/* Not from the heap, which would use the pages again while the pipe still has them. */
static char *new_ring(void)
{
    char *ring = mmap(NULL, RING_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (ring == MAP_FAILED) out_of_memory();
    madvise(ring, RING_SIZE, MADV_HUGEPAGE); /* which is lent far more cheaply */
    return ring;
}

/* Returns how many bytes went, or 0 if the system would not take them so. */
static size_t lend(struct pipe_pages *pages, int fd, const struct iovec *parts, size_t count)
{
    int unread;
    if (ioctl(fd, FIONREAD, &unread) < 0 || unread > PIPE_SIZE) return 0;
    if (pages->next + MOST_LENT > RING_SIZE) pages->next = 0;
    char *start = pages->ring + pages->next;
    size_t size = 0, sent = 0;
    for (size_t i = 0; i < count && size < MOST_LENT; i++) {
        size_t part = MIN(parts[i].iov_len, MOST_LENT - size);
        memcpy(start + size, parts[i].iov_base, part);
        size += part;
    }
    for (ssize_t went = 1; went > 0 && sent < size; sent += (size_t)MAX(went, 0))
        went = vmsplice(fd, &(struct iovec){start + sent, size - sent}, 1, 0);
    pages->next += sent;
    return sent;
}

ssize_t pipe_writev(struct pipe_pages *pages, int fd, const struct iovec *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += parts[i].iov_len;
    if (size >= LEAST_LENT && !pages->ring && may_lend(fd)) pages->ring = new_ring();
    size_t sent = pages->ring ? lend(pages, fd, parts, count) : 0;
    return sent ? (ssize_t)sent : writev(fd, parts, (int)count);
}
#else
void pipe_promise_to_copy(int fd)
{
    (void)fd;
}

void pipe_widen(int fd)
{
    (void)fd;
}

ssize_t pipe_writev(struct pipe_pages *pages, int fd, const struct iovec *parts, size_t count)
{
    (void)pages;
    return writev(fd, parts, (int)count);
}
#endif

void pipe_pages_free(struct pipe_pages *pages)
{
    if (pages->ring) munmap(pages->ring, RING_SIZE);
    *pages = (struct pipe_pages){0};
}
