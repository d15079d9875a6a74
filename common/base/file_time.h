/* When a file was last changed. macOS has its own name for the field. */
#ifndef COALPIPE_BASE_FILE_TIME_H
#define COALPIPE_BASE_FILE_TIME_H

#include <sys/stat.h>
#include <time.h>

static inline struct timespec modified_at(const struct stat *file)
{
#ifdef __APPLE__
    return file->st_mtimespec;
#else
    return file->st_mtim;
#endif
}

#endif
