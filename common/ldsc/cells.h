/* Headers, missing values and numbers, as ldsc's files spell them. */
#ifndef COALPIPE_LDSC_CELLS_H
#define COALPIPE_LDSC_CELLS_H

#include "base/table.h"

/* Read the first row of `table` as its header; an empty file is an error. */
int cells_header(struct table *table);
/* An error unless the current row has as many fields as the header's `expected`. */
int cells_expect(const struct table *table, size_t expected);

enum { FIXED_WIDTH = 64 };

/* Write `value` with a point and 1 to 8 decimals, in fewer than FIXED_WIDTH characters and with no
 * terminator. Returns their end. */
char *format_fixed(char *to, double value, int decimals);

#endif
