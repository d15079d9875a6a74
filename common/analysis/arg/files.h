/* Where each contig's tables go, and in what form. */
#ifndef COALPIPE_ANALYSIS_ARG_FILES_H
#define COALPIPE_ANALYSIS_ARG_FILES_H

#include "analysis/arg/tskit.h"

struct arg_files {
    const char *path;
    bool is_stream;     /* standard output, a pipe or a terminal, which takes one file */
    struct tskit tskit; /* not running if the tables are written as text */
};

/* `path` is as for output_open. The tables are text if that is asked, or else if tskit is not
 * found. Each returns 0, or -1 after reporting. Close the files either way. */
int arg_files_open(struct arg_files *files, const char *path, bool as_text);
/* With `several` contigs, each has its name in those of its files. */
int arg_files_write(struct arg_files *files, const struct tables *tables, bool several);
/* All the files take their names if `result` is 0, and otherwise none does. */
int arg_files_close(struct arg_files *files, int result);

#endif
