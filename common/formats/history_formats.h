/* The formats of size histories. To add one, write its function and list it in history.c. */
#ifndef COALPIPE_FORMATS_HISTORY_FORMATS_H
#define COALPIPE_FORMATS_HISTORY_FORMATS_H

#include "base/table.h"
#include "formats/history.h"

struct history_file {
    struct table table;
    const struct history_hints *hints;
    struct history *history;
    struct names populations;
    const char *units; /* for the user */
    bool counts_years;
};

/* 1 after reading the file, or -1; or 0, having only peeked, if it is in another format. */
typedef int history_format(struct history_file *file);

history_format read_plain_table, read_asmc, read_msmc, read_stairway_plot, refuse_gone;
history_format read_smcpp, read_relate, read_psmc, read_headerless;

/* Add an epoch that holds from its time back; it replaces one that starts at the same time. */
int history_append(struct history *history, const struct table *table, struct epoch epoch);

/* Note that the file has this population, and say whether it is the one to read. */
bool history_wants(struct history_file *file, const char *population);

/* An error unless the hint is given. */
int history_need_mu(const struct history_file *file);
int history_need_generation_time(struct history_file *file, const char *why);

#endif
