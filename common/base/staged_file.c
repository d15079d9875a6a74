#include "base/staged_file.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/last_act.h"
#include "base/memory.h"

static struct staged_file *pending;

static void remove_pending(void)
{
    for (struct staged_file *file = pending; file; file = file->next) unlink(file->temporary);
}

static int open_temporary(struct staged_file *file, mode_t mode)
{
    static struct last_act removal = {.run = remove_pending};
    last_act_add(&removal);
    char *temporary = xformat("%s.partial-XXXXXX", file->path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0) {
        free(temporary);
        return -1;
    }
    fchmod(fd, mode);
    file->temporary = temporary;
    file->next = pending;
    pending = file;
    return fd;
}

int staged_file_open(struct staged_file *file, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    /* /dev/stdout may lead to a regular file, which is the shell's and must not be replaced. */
    bool direct = exists && (!S_ISREG(old.st_mode) || !strncmp(path, "/dev/std", 8) ||
                             !strncmp(path, "/dev/fd/", 8) || !strncmp(path, "/proc/", 6));
    char *resolved = exists && !direct ? realpath(path, NULL) : NULL;
    *file = (struct staged_file){.path = resolved ? resolved : xstrdup(path)};

    mode_t mask = umask(0);
    umask(mask);
    int fd = direct ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
                    : open_temporary(file, exists ? old.st_mode & 0777 : 0666 & ~mask);
    return fd < 0 ? fail("cannot write %s: %m", path) : fd;
}

int staged_file_finish(struct staged_file *file, int result)
{
    if (file->temporary) {
        if (result == 0 && rename(file->temporary, file->path) < 0)
            result = fail("cannot write %s: %m", file->path);
        if (result < 0) unlink(file->temporary);
        struct staged_file **link = &pending;
        while (*link != file) link = &(*link)->next;
        *link = file->next;
    }
    free(file->temporary);
    free(file->path);
    *file = (struct staged_file){0};
    return result;
}
