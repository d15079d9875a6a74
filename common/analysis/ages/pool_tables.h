/* Pooling whole tables of ages, which are read side by side. */
#ifndef COALPIPE_ANALYSIS_AGES_POOL_TABLES_H
#define COALPIPE_ANALYSIS_AGES_POOL_TABLES_H

#include <stdbool.h>
#include <stddef.h>

#include "base/output.h"

/* Times are multiplied by `unit`. Returns 0, or -1 after reporting. */
int pool_tables(const char *const *paths, size_t count, bool paper, double unit,
                struct output *out);

#endif
