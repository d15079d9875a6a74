#include "ldsc/cells.h"

#include <math.h>
#include <stdio.h>

#include "base/memory.h"

static const double TENS[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

int cells_header(struct table *table)
{
    int got = table_next(table);
    if (got == 0) return fail("%s is empty", table->name);
    return got < 0 ? -1 : 0;
}

int cells_expect(const struct table *table, size_t expected)
{
    if (table->count == expected) return 0;
    return table_fail(table, "%zu columns, but the header has %zu", table->count, expected);
}

char *format_fixed(char *to, double value, int decimals)
{
    double scaled = fabs(value) * TENS[decimals];
    if (!(scaled < 1e15)) {
        int length = snprintf(to, FIXED_WIDTH, "%.*f", decimals, value);
        return to + MIN(length, FIXED_WIDTH - 1);
    }
    uint64_t digits = (uint64_t)llrint(scaled);
    int whole = 1;
    while (whole + decimals < 16 && (double)digits >= TENS[whole + decimals]) whole++;
    *to = '-';
    to += value < 0;
    char *end = to + whole + 1 + decimals, *next = end;
    for (int i = 0; i < decimals; i++, digits /= 10) *--next = (char)('0' + digits % 10);
    *--next = '.';
    for (; next > to; digits /= 10) *--next = (char)('0' + digits % 10);
    return end;
}
