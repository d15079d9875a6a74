/* tskit's Python package, in a process of its own, which turns tables into a .trees file. */
#ifndef COALPIPE_ANALYSIS_ARG_TSKIT_H
#define COALPIPE_ANALYSIS_ARG_TSKIT_H

#include <stdio.h>
#include <sys/types.h>

#include "analysis/arg/tables.h"
#include "base/output.h"

/* Zeroed is not running. */
struct tskit {
    pid_t process;
    FILE *requests, *replies;
};

/* The program that COALPIPE_PYTHON names, or else python3. */
const char *tskit_python(void);

/* False, without a word, if there is no such program or it has no tskit. */
bool tskit_start(struct tskit *tskit);
void tskit_stop(struct tskit *tskit);

/* Returns 0, or -1 after reporting. */
int tskit_write(struct tskit *tskit, const struct tables *tables, struct output *out);

#endif
