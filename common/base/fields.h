/* The fields of one line of a table. A space as the separator stands for any run of blanks.
 * `whole` holds names that are never split, and may be NULL. */
#ifndef COALPIPE_BASE_FIELDS_H
#define COALPIPE_BASE_FIELDS_H

#include "base/names.h"

/* What the line seems to be separated by: a space, a semicolon or a comma; or 0 for one field. */
char separator_of(char *line, const struct names *whole);

/* The same as cut_field, which leaves the rare fields to it. */
char *cut_odd_field(char **cursor, char separator, const struct names *whole);

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline char *skip_padding(char *text, char separator)
{
    while (*text == ' ' || (*text == '\t' && separator != '\t')) text++;
    return text;
}

static inline char *cut_plain_field(char **cursor, char separator)
{
    char *start = *cursor, *end = start;
    if (separator == ' ')
        while ((unsigned char)*end > ' ' || (*end && !is_blank(*end))) end++;
    else
        while (*end && *end != separator) end++;
    *cursor = *end ? end + 1 : NULL;
    while (end > start && is_blank(end[-1])) end--;
    *end = 0;
    return start;
}

/* Cut the field at *cursor, without its quotes and padding, and move on to the next or to NULL. */
static inline char *cut_field(char **cursor, char separator, const struct names *whole)
{
    *cursor = skip_padding(*cursor, separator);
    return whole || **cursor == '"' ? cut_odd_field(cursor, separator, whole)
                                    : cut_plain_field(cursor, separator);
}

#endif
