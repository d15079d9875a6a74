#include "base/fields.h"

#include <string.h>

enum { LONGEST_NAME = 256 };

/* `separator` is 0 while it is unknown. */
static bool ends_field(const char *text, char separator)
{
    if (!*text || !separator) return strchr(" \t,;", *text);
    if (separator == ' ') return is_blank(*text);
    text += strspn(text, " ");
    return !*text || *text == separator;
}

/* The end of the longest of the names that makes up a field at `start`, or NULL. */
static char *end_of_name(char *start, char separator, const struct names *names)
{
    for (char *end = start + strnlen(start, LONGEST_NAME); names && end > start; end--) {
        if (!ends_field(end, separator)) continue;
        char after = *end;
        *end = 0;
        bool known = names_find(names, start) >= 0;
        *end = after;
        if (known) return end;
    }
    return NULL;
}

/* The end of a field in quotes, or NULL: a quote that encloses no field is part of the text. */
static char *end_of_quotes(char *start, char separator)
{
    if (*start != '"') return NULL;
    for (char *end = start + 1; *end && *end != '\t'; end++)
        if (*end == '"' && *++end != '"') return ends_field(end, separator) ? end : NULL;
    return NULL;
}

/* Commas and semicolons separate only where blanks do not, so that "0,5" or "rs1;rs2" among other
 * fields stays whole. */
char separator_of(char *line, const struct names *whole)
{
    if (strchr(line, '\t')) return ' ';
    line += strspn(line, " ");
    char *end = end_of_name(line, 0, whole);
    if (!end) end = end_of_quotes(line, 0);
    if (end) line = end;
    for (const char *stops = "; \0, \0"; *stops; stops += 3) {
        end = line + strcspn(line, stops);
        if (end[strspn(end, " ")] == *stops) return *stops;
    }
    return end[strspn(end, " ")] ? ' ' : 0;
}

static void unquote(char *field)
{
    for (const char *from = field + 1; from[1]; from += 1 + (*from == '"')) *field++ = *from;
    *field = 0;
}

char *cut_odd_field(char **cursor, char separator, const struct names *whole)
{
    char *start = *cursor, *name_end = end_of_name(start, separator, whole);
    char *end = name_end ? name_end : end_of_quotes(start, separator);
    if (!end) return cut_plain_field(cursor, separator);
    char *stop = separator == ' ' ? end : end + strspn(end, " ");
    *cursor = *stop ? stop + 1 : NULL;
    *end = 0;
    if (!name_end) unquote(start);
    return start;
}
