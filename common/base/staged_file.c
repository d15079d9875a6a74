#include "base/staged_file.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/exit_handler.h"
#include "base/memory.h"

struct staged_file {
    char *path; /* the final name, with links resolved */
    char *temporary;
    char *backup; /* where a group has put the file that this one replaces */
    bool committed;
    struct staged_file *next;
};

static struct staged_file *pending;

static struct {
    bool open;
    struct staged_file **files; /* those finished, in that order */
    size_t count, capacity;
} group;

static void remove_pending(void)
{
    for (struct staged_file *file = pending; file; file = file->next) unlink(file->temporary);
}

/* Remove what is left of the file under its temporary name, and free it. */
static void release(struct staged_file *file)
{
    if (!file->committed) unlink(file->temporary);
    struct staged_file **link = &pending;
    while (*link != file) link = &(*link)->next;
    *link = file->next;
    FREE_ALL(file->path, file->temporary, file->backup, file);
}

/* One spelling for each name. NULL, with errno set, if its folder does not exist. */
static char *resolved(const char *path)
{
    char *whole = realpath(path, NULL);
    if (whole) return whole;
    char *copy = xstrdup(path), *folder = realpath(dirname(copy), NULL);
    const char *slash = strrchr(path, '/');
    if (folder) whole = xformat("%s/%s", folder, slash ? slash + 1 : path);
    FREE_ALL(copy, folder);
    return whole;
}

static bool is_pending(const char *path)
{
    for (const struct staged_file *file = pending; file; file = file->next)
        if (!strcmp(file->path, path)) return true;
    return false;
}

static int open_temporary(struct staged_file **file, const char *name, mode_t mode)
{
    static struct exit_handler removal = {.run = remove_pending};
    exit_handler_add(&removal);
    char *path = resolved(name);
    if (!path) return fail("cannot write %s: %m", name);
    char *temporary = xformat("%s.partial-XXXXXX", path);
    int fd = -1;
    if (group.open && is_pending(path))
        report_error("two outputs are both called %s", name);
    else if ((fd = mkostemp(temporary, O_CLOEXEC)) < 0)
        report_error("cannot write %s: %m", name);
    if (fd < 0) {
        FREE_ALL(path, temporary);
        return -1;
    }
    fchmod(fd, mode);
    *file = NEW(struct staged_file, 1);
    **file = (struct staged_file){.path = path, .temporary = temporary, .next = pending};
    pending = *file;
    return fd;
}

int staged_file_open(struct staged_file **file, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    *file = NULL;
    /* /dev/stdout may lead to a regular file, which is the shell's and must not be replaced. */
    if (exists && (!S_ISREG(old.st_mode) || !strncmp(path, "/dev/std", 8) ||
                   !strncmp(path, "/dev/fd/", 8) || !strncmp(path, "/proc/", 6))) {
        int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        return fd < 0 ? fail("cannot write %s: %m", path) : fd;
    }
    mode_t mask = umask(0);
    umask(mask);
    return open_temporary(file, path, exists ? old.st_mode & 0777 : 0666 & ~mask);
}

static int commit(struct staged_file *file)
{
    file->committed = rename(file->temporary, file->path) == 0;
    return file->committed ? 0 : fail("cannot write %s: %m", file->path);
}

int staged_file_finish(struct staged_file *file, int result)
{
    if (!file) return result;
    if (result == 0 && group.open) {
        PUSH(group.files, group.count, group.capacity, file);
        return 0;
    }
    if (result == 0) result = commit(file);
    release(file);
    return result;
}

void staged_group_begin(void)
{
    group.open = true;
}

static int back_up(struct staged_file *file)
{
    struct stat old;
    if (lstat(file->path, &old) < 0 || S_ISDIR(old.st_mode)) return 0;
    char *backup = xformat("%s.old", file->temporary);
    if (rename(file->path, backup) == 0) {
        file->backup = backup;
        return 0;
    }
    report_error("cannot write %s: %m", file->path);
    free(backup);
    return -1;
}

static void roll_back(const struct staged_file *file)
{
    if (file->committed) unlink(file->path);
    if (file->backup && rename(file->backup, file->path) < 0)
        report_error("the earlier %s is now %s: %m", file->path, file->backup);
}

/* Every old file leaves before any new one comes, so not even SIGKILL can mix them. The last to be
 * finished leaves first and comes last: it stands for the whole set. */
static int commit_group(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int result = 0;
    for (size_t i = group.count; result == 0 && i--;) result = back_up(group.files[i]);
    for (size_t i = 0; result == 0 && i < group.count; i++) result = commit(group.files[i]);
    for (size_t i = 0; i < group.count; i++) {
        if (result < 0) roll_back(group.files[i]);
        if (result == 0 && group.files[i]->backup) unlink(group.files[i]->backup);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

int staged_group_finish(int result)
{
    if (result == 0 && group.count)
        result = group.count > 1 ? commit_group() : commit(*group.files);
    while (group.count) release(group.files[--group.count]);
    free(group.files);
    memset(&group, 0, sizeof group);
    return result;
}
