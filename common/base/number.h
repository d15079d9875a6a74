/* Numbers from and to text. */
#ifndef COALPIPE_BASE_NUMBER_H
#define COALPIPE_BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each is true only if all of `text` is one finite number. */
bool parse_real(const char *text, double *value);
bool parse_integer(const char *text, int64_t *value); /* 1e6 and 12.0 are whole numbers too */
bool parse_quantity(const char *text, double *value); /* may end in k, M, G, kb, Mb, Gb or bp */

/* A list such as 1:0.5,2:0.75. The first returns how many pairs it has, or 0 if it is malformed or
 * has more than `most`. The caller frees the second's text, which reads back exactly. */
size_t parse_pairs(const char *text, double (*pairs)[2], size_t most);
char *pairs_text(double (*pairs)[2], size_t count);

/* The number that `value` reads back as, when it is printed with so many significant digits. */
double round_to_digits(double value, int digits);

/* They need not be aligned. */
bool floats_are_finite(const void *floats, size_t count);

enum { NUMBER_WIDTH = 32 };

/* Each writes at most NUMBER_WIDTH characters, with no terminator, and returns their end. */
char *format_integer(char *to, int64_t value);
/* Five significant digits, or more where the integer part has more; "NA" unless finite. */
char *format_real(char *to, double value);

enum { FIXED_WIDTH = 64 };

/* Write `value` with a point and 1 to 8 decimals, in fewer than FIXED_WIDTH characters and with no
 * terminator. Returns their end. */
char *format_fixed(char *to, double value, int decimals);

/* The shortest of 15 to 17 digits that reads back as `value`; NA unless it is finite. */
struct exact_text {
    char text[32];
};
struct exact_text exact_text(double value);

#endif
