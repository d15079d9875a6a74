/* tskit's text tables, which tskit.load_text reads. */
#ifndef COALPIPE_ANALYSIS_ARG_TEXT_H
#define COALPIPE_ANALYSIS_ARG_TEXT_H

#include "analysis/arg/tables.h"
#include "base/output.h"

struct text_table {
    const char *name;
    void (*write)(struct output *out, const struct tables *tables);
};

enum { TEXT_TABLE_COUNT = 7 };
extern const struct text_table TEXT_TABLES[TEXT_TABLE_COUNT];

#endif
