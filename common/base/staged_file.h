/* A file that is written under a temporary name and takes its own only when committed. Temporary
 * files are removed at exit and on fatal signals that can be caught. Call from one thread. */
#ifndef COALPIPE_BASE_STAGED_FILE_H
#define COALPIPE_BASE_STAGED_FILE_H

struct staged_file {
    char *path;      /* the final name, with links resolved */
    char *temporary; /* NULL if `path` is a device or a pipe, which is written directly */
    struct staged_file *next;
};

/* Returns a descriptor open for writing, which the caller closes before finishing, or -1.
 * `file` must stay where it is until then. */
int staged_file_open(struct staged_file *file, const char *path);

/* Commit if `result` is 0, else discard. Safe on a zeroed struct. Returns 0 if committed. */
int staged_file_finish(struct staged_file *file, int result);

#endif
