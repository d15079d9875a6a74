#include "base/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/overwrite.h"
#include "base/source.h"
#include "base/suffix.h"

enum { MOST_FIELDS = 1 << 20 };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static ssize_t read_zstd(void *source, void *to, size_t size)
{
    return source_read(source, to, size);
}

int table_open(struct table *table, const char *path)
{
    *table = (struct table){.name = xstrdup(strcmp(path, "-") ? path : "standard input")};
    if (declare_input(path) < 0) return -1;
    if (has_suffix(path, ".zst")) {
        table->lines = (struct lines){.read = read_zstd, .source = source_open(path, table->name)};
        return table->lines.source ? 0 : -1;
    }
    table->file = bgzf_open(path, "r");
    if (!table->file) return fail("cannot read %s: %m", table->name);
    table->lines = (struct lines){.read = lines_read_bgzf, .source = table->file};
    if (table->file->is_gzip && strcmp(path, "-") != 0) lines_inflate_whole(&table->lines, path);
    return 0;
}

void table_close(struct table *table)
{
    if (table->file)
        bgzf_close(table->file);
    else
        source_close(table->lines.source);
    lines_free(&table->lines);
    free(table->fields);
    free(table->name);
    *table = (struct table){0};
}

void table_report(const struct table *table, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    report_error("%s, line %lld: %s", table->name, (long long)table->line, text);
}

static bool lacks_end_block(const BGZF *file)
{
    return file->is_compressed && !file->is_gzip && !file->last_block_eof;
}

/* Read up to the next line feed. */
static int read_on(struct table *table)
{
    const struct lines *lines = &table->lines;
    enum line_result result = lines_next(&table->lines);
    const BGZF *file = table->file;
    if (!file && result == LINE_UNREADABLE) return -1; /* zstd's source has said why */
    if (file && (result == LINE_UNREADABLE || file->errcode ||
                 (result == LINE_NONE_LEFT && lacks_end_block(file))))
        return fail("%s is truncated or damaged", table->name);
    if (result == LINE_TOO_LONG) return fail("%s has a line of over 256 MB", table->name);
    if (result == LINE_NONE_LEFT) return 0;
    if (lines->line + strlen(lines->line) < lines->end)
        return fail("%s is not UTF-8 text (UTF-16, or binary): save it as UTF-8", table->name);
    table->unread = lines->line;
    return 1;
}

static int next_line(struct table *table, char **line)
{
    int got = table->unread ? 1 : read_on(table);
    if (got <= 0) return got;
    *line = table->unread;
    char *carriage_return = strchr(*line, '\r');
    table->unread = carriage_return && carriage_return[1] ? carriage_return + 1 : NULL;
    if (carriage_return) *carriage_return = 0;
    if (**line == *BYTE_ORDER_MARK && !strncmp(*line, BYTE_ORDER_MARK, 3)) *line += 3;
    if (++table->line <= table->most_lines || !table->most_lines) return 1;
    return fail("%s has over %lld lines", table->name, (long long)table->most_lines);
}

/* `stops` is a separator and a space. */
static bool ends_first_field(const char *line, const char *stops)
{
    line += strcspn(line, stops);
    return line[strspn(line, " ")] == stops[0];
}

/* The separator of `line`, or a space for any run of blanks. Commas and semicolons separate only
 * where blanks do not, so that "0,5" or "rs1;rs2" among other fields stays whole. */
static char separator_of(const struct table *table, const char *line)
{
    if (strchr(line, '\t')) return table->strict_tabs ? '\t' : ' ';
    if (table->blanks_only) return ' ';
    line += strspn(line, " ");
    line += *line == '"' ? 1 + strcspn(line + 1, "\"") : 0;
    if (ends_first_field(line, "; ")) return ';';
    return ends_first_field(line, ", ") ? ',' : ' ';
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Cut the field at *cursor, without its quotes and padding, and move on to the next or to NULL. */
static char *cut_field(char **cursor, char separator)
{
    char *start = *cursor;
    while (*start == ' ' || (separator == ' ' && *start == '\t')) start++;
    char *closing = *start == '"' ? strchr(start + 1, '"') : NULL;
    char *end = closing ? closing : start;
    if (separator == ' ')
        while ((unsigned char)*end > ' ' || (*end && !is_blank(*end))) end++;
    else
        while (*end && *end != separator) end++;
    *cursor = *end ? end + 1 : NULL;
    while (end > start && is_blank(end[-1])) end--;
    bool quoted = closing && end == closing + 1;
    end[-quoted] = 0;
    return start + quoted;
}

static int split(struct table *table, char *line)
{
    char separator = separator_of(table, line);
    size_t filled = 0;
    table->count = 0;
    while (line) {
        char *field = cut_field(&line, separator);
        if (!*field && separator == ' ') continue;
        if (table->count == table->capacity) {
            if (table->count >= MOST_FIELDS) return table_fail(table, "over 1,048,576 fields");
            RESERVE(table->fields, table->capacity, table->count + 1);
        }
        table->fields[table->count++] = field;
        if (*field) filled = table->count;
    }
    if (separator != '\t' || !filled) table->count = filled;
    return 0;
}

int table_next(struct table *table)
{
    char *line;
    int got;
    while ((got = next_line(table, &line)) > 0) {
        if (split(table, line) < 0) return -1;
        if (table->count && (table->keep_comments || table->fields[0][0] != '#')) break;
    }
    return got;
}

int table_header(struct table *table)
{
    int got = table_next(table);
    if (got == 0) return fail("%s is empty", table->name);
    return got < 0 ? -1 : 0;
}

int table_expect_width(const struct table *table, size_t expected)
{
    if (table->count == expected) return 0;
    return table_fail(table, "%zu columns, but the header has %zu", table->count, expected);
}

int table_find(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (!strcasecmp(table->fields[i], name)) return (int)i;
    return -1;
}

int table_find_first(const struct table *table, const char *const *names)
{
    int found = -1;
    for (; *names && found < 0; names++) found = table_find(table, *names);
    return found;
}

bool table_is_heading(const struct table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        const char *field = table->fields[i];
        if (!field[strspn(field, "0123456789.,+-eE")] && strpbrk(field, "0123456789")) return false;
    }
    return true;
}

bool table_is_missing(const struct table *table, size_t field)
{
    if (field >= table->count) return true;
    const char *text = table->fields[field];
    if (*text >= '0' && *text <= '9') return false;
    return !*text || !strcmp(text, ".") || !strcasecmp(text, "NA") || !strcasecmp(text, "NaN");
}

static int bad_number(const struct table *table, size_t field, const char *what, const char *kind)
{
    if (field >= table->count) return table_fail(table, "no %s in column %zu", what, field + 1);
    const char *text = table->fields[field];
    return table_fail(table, "%s \"%.40s\" is not a %s%s", what, text, kind,
                      strchr(text, ',') ? ": write decimal points, and no thousands separators"
                                        : "");
}

int table_real(const struct table *table, size_t field, const char *what, double *value)
{
    if (field < table->count && parse_real(table->fields[field], value)) return 0;
    return bad_number(table, field, what, "number");
}

/* Plain digits, which strtoll reads several times more slowly. */
static bool parse_digits(const char *text, int64_t *value)
{
    int64_t whole = 0;
    int count = 0;
    for (; count < 18 && text[count] >= '0' && text[count] <= '9'; count++)
        whole = 10 * whole + (text[count] - '0');
    *value = whole;
    return count && !text[count];
}

int table_integer(const struct table *table, size_t field, const char *what, int64_t *value)
{
    const char *text = field < table->count ? table->fields[field] : "";
    if (parse_digits(text, value) || parse_integer(text, value)) return 0;
    return bad_number(table, field, what, "whole number");
}
