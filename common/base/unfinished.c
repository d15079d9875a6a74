#include "base/unfinished.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char LINE[] = "\nINCOMPLETE: the program that wrote this has not finished\n";

struct unfinished unfinished_begin(int fd)
{
    struct stat file;
    bool fresh = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_size == 0;
    return (struct unfinished){fd, fresh && !(fcntl(fd, F_GETFL) & O_APPEND), 0, 0};
}

void unfinished_advance(struct unfinished *mark, const struct iovec *parts, size_t count)
{
    /* Where another process writes to the same file, the line could land on what it wrote. */
    mark->active = mark->active && lseek(mark->fd, 0, SEEK_CUR) == mark->sent;
    if (!mark->active) return;
    for (size_t i = 0; i < count; i++) mark->sent += (off_t)parts[i].iov_len;
    const struct iovec *last = &parts[count - 1];
    bool ends_line = ((const char *)last->iov_base)[last->iov_len - 1] == '\n';
    ssize_t written = pwrite(mark->fd, LINE + ends_line, sizeof LINE - 1 - ends_line, mark->sent);
    if (written > 0) mark->end = mark->sent + written; /* a full disk fails the next write too */
}

int unfinished_end(const struct unfinished *mark)
{
    off_t at = mark->end ? lseek(mark->fd, 0, SEEK_CUR) : 0;
    return at < mark->end ? ftruncate(mark->fd, at) : 0;
}
