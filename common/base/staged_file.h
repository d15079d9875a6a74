/* A file that is written under a temporary name and takes its own only when committed. Temporary
 * files are removed at exit and on fatal signals that can be caught. Call from one thread. */
#ifndef COALPIPE_BASE_STAGED_FILE_H
#define COALPIPE_BASE_STAGED_FILE_H

struct staged_file;

/* Returns a descriptor open for writing, which the caller closes before finishing, or -1.
 * *file is NULL if `path` is a device or a pipe, which is written directly. */
int staged_file_open(struct staged_file **file, const char *path);

/* Commit if `result` is 0, else discard; free `file`, which may be NULL. Returns 0 or -1. */
int staged_file_finish(struct staged_file *file, int result);

/* Files that are finished between these two calls take their names at the second: all of them, if
 * `result` is 0, or none. Returns 0 if they did. */
void staged_group_begin(void);
int staged_group_finish(int result);

#endif
