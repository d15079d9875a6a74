#include "base/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include <htslib/hts.h>

#include "base/fields.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/overwrite.h"
#include "base/source.h"

enum { PREVIEW_ROWS = 40, PREVIEW_BYTES = 1 << 20 };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static ssize_t read_source(void *source, void *to, size_t size)
{
    return source_read(source, to, size);
}

static int check_compression(const struct table *table)
{
    htsFormat format = {0};
    if (hts_detect_format(table->file->fp, &format) < 0)
        return fail("cannot read %s: %m", table->name);
    const char *program = format.compression == bzip2_compression ? "bzip2"
                          : format.compression == xz_compression  ? "xz"
                                                                  : NULL;
    if (!program) return 0;
    return fail("%s is compressed by %s, which is not read: unpack it with %s -d, or use gzip",
                table->name, program, program);
}

int table_open(struct table *table, const char *path)
{
    bool named = strcmp(path, "-") != 0;
    *table = (struct table){.name = xstrdup(named ? path : "standard input")};
    if (declare_input(path) < 0) return -1;
    table->file = bgzf_open(path, "r");
    if (!table->file) return fail("cannot read %s: %m", table->name);
    table->lines = (struct lines){.read = lines_read_bgzf, .source = table->file};
    if (table->file->is_compressed) return 0;
    if (check_compression(table) < 0) return -1;
    /* A source knows zstd by its first bytes. It opens the path anew, which a pipe does not bear.
     */
    struct stat status;
    if (!named || stat(path, &status) < 0 || !S_ISREG(status.st_mode)) return 0;
    bgzf_close(table->file);
    table->file = NULL;
    table->lines = (struct lines){.read = read_source, .source = source_open(path, table->name)};
    return table->lines.source ? 0 : -1;
}

void table_close(struct table *table)
{
    if (table->file)
        bgzf_close(table->file);
    else
        source_close(table->lines.source);
    lines_free(&table->lines);
    names_free(&table->whole_names);
    FREE_ALL(table->fields, table->name, table->preview.s, table->copy.s);
    *table = (struct table){0};
}

void table_keep_whole(struct table *table, const char *name)
{
    if (strpbrk(name, " ,;\"") && !strchr(name, '\t')) names_add(&table->whole_names, name);
}

void table_report(const struct table *table, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    report_error("%s, line %lld: %s%s", table->name, (long long)table->line, text,
                 table_may_be_title(table) ? ". If this line is a title, start it with #" : "");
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
    if (!file && result == LINE_UNREADABLE) return -1; /* the source has said why */
    if (file && (result == LINE_UNREADABLE || file->errcode ||
                 (result == LINE_NONE_LEFT && lacks_end_block(file))))
        return fail("%s is truncated or damaged", table->name);
    if (result == LINE_TOO_LONG) return fail("%s has a line of over 256 MB", table->name);
    if (result == LINE_NONE_LEFT) return 0;
    if (lines->line + strlen(lines->line) < lines->end)
        return fail("%s is not UTF-8 text (UTF-16, or binary): save it as UTF-8%s", table->name,
                    file ? ", and unpack zstd before piping it" : "");
    table->unread = lines->line;
    return 1;
}

static int read_line(struct table *table, char **line)
{
    int got = table->unread ? 1 : read_on(table);
    if (got <= 0) return got;
    *line = table->unread;
    char *carriage_return = strchr(*line, '\r');
    table->unread = carriage_return && carriage_return[1] ? carriage_return + 1 : NULL;
    if (carriage_return) *carriage_return = 0;
    if (**line == *BYTE_ORDER_MARK && !strncmp(*line, BYTE_ORDER_MARK, 3)) *line += 3;
    return 1;
}

/* Hold the first lines, and take the separator that most of them have: a title may have another. */
static int read_preview(struct table *table)
{
    static const char separators[] = " ;,";
    int votes[sizeof separators] = {0}, got = 1, best = 0;
    char *line;
    for (int rows = 0; rows < PREVIEW_ROWS && table->preview.l < PREVIEW_BYTES &&
                       (got = read_line(table, &line)) > 0;) {
        if (!table->preview.l && !strncasecmp(line, "sep=", 4) && strlen(line) == 5)
            *line = 0; /* a hint for Excel */
        if (kputsn(line, strlen(line) + 1, &table->preview) < 0) out_of_memory();
        const char *start = line + strspn(line, " \t,;\"");
        if (!*start || *start == '#') continue;
        rows++;
        char separator = separator_of(line, &table->whole_names);
        int kind = separator ? (int)(strchr(separators, separator) - separators) : 0;
        votes[kind] += separator ? 2 : 1; /* a lone field is as likely to be a title */
        if (votes[kind] >= votes[best] + !separator) best = kind;
    }
    table->separator = separators[table->blanks_only ? 0 : best];
    return got < 0 ? -1 : 0;
}

__attribute__((always_inline)) static inline int
cut_fields(struct table *table, char *line, char separator, const struct names *whole)
{
    enum { MOST_FIELDS = 1 << 20 };
    size_t count = 0;
    while (line) {
        char *field = cut_field(&line, separator, whole);
        if (!*field && separator == ' ') continue;
        if (count == table->capacity) {
            if (count >= MOST_FIELDS) return table_fail(table, "over 1,048,576 fields");
            RESERVE(table->fields, table->capacity, count + 1);
        }
        table->fields[count++] = field;
    }
    table->cells = count;
    return 0;
}

static int split(struct table *table, char *line)
{
    char separator = table->separator;
    if (separator == ' ' && table->strict_tabs) separator = '\t';
    if (separator != ' ' && !strchr(line, separator)) separator = ' ';
    const struct names *whole = table->whole_names.list.count ? &table->whole_names : NULL;
    /* The usual case gets a loop of its own, for speed. */
    if ((separator == ' ' && !whole ? cut_fields(table, line, ' ', NULL)
                                    : cut_fields(table, line, separator, whole)) < 0)
        return -1;
    if (table->has_row_numbers && table->cells)
        memmove(table->fields, table->fields + 1, --table->cells * sizeof *table->fields);
    size_t filled = table->cells;
    while (filled && !*table->fields[filled - 1]) filled--;
    table->count = separator == '\t' && filled ? table->cells : filled;
    return 0;
}

static bool is_number(const char *field)
{
    return !field[strspn(field, "0123456789.,+-eE")] && strpbrk(field, "0123456789");
}

/* For a row that starts with #. Spreadsheets in other languages have other words. */
static bool starts_with_formula_error(const struct table *table)
{
    static const char *const errors[] = {"#DIV/0!", "#N/A",  "#NAME?", "#NULL!",
                                         "#NUM!",   "#REF!", "#VALUE!"};
    const char *field = table->fields[0];
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (!strcasecmp(field, errors[i])) return true;
    return strchr("!?", field[strlen(field) - 1]) && table->count > 1 &&
           is_number(table->fields[1]);
}

static int next_line(struct table *table, char **line, bool within_preview)
{
    if (table->previewed < table->preview.l) {
        if (kputs(table->preview.s + table->previewed, ks_clear(&table->copy)) < 0) out_of_memory();
        table->previewed += table->copy.l + 1;
        *line = table->copy.s;
    } else {
        int got = within_preview ? 0 : read_line(table, line);
        if (got <= 0) return got;
    }
    if (++table->line <= table->most_lines || !table->most_lines || within_preview) return 1;
    return fail("%s has over %lld lines", table->name, (long long)table->most_lines);
}

static int next_row(struct table *table, bool within_preview)
{
    char *line;
    int got;
    while ((got = next_line(table, &line, within_preview)) > 0) {
        if (split(table, line) < 0) return -1;
        if (!table->count) continue;
        if (table->fields[0][0] != '#') break;
        if (starts_with_formula_error(table))
            return table_fail(table, "%.20s is a spreadsheet's error: mend the cell",
                              table->fields[0]);
        if (table->keep_comments) break;
    }
    return got;
}

static struct row_shape shape_of(const struct table *table)
{
    struct row_shape shape = {.fields = table->count};
    for (size_t i = 0; i < table->count; i++) {
        shape.filled += *table->fields[i] != 0;
        shape.numbers += is_number(table->fields[i]);
    }
    return shape;
}

bool table_is_like_data(const struct table *table)
{
    struct row_shape shape = shape_of(table);
    return shape.fields == table->usual.fields && 2 * shape.filled > table->usual.filled &&
           2 * shape.numbers >= table->usual.numbers;
}

/* The last row of the preview shows what data look like. */
static int start(struct table *table)
{
    int got = read_preview(table);
    while (got >= 0 && (got = next_row(table, true)) > 0)
        if (table->fields[0][0] != '#') table->usual = shape_of(table);
    table_go_back(table, (struct table_place){0});
    while (got >= 0 && (got = next_row(table, true)) > 0 && table->fields[0][0] == '#') continue;
    if (got > 0 && !table_is_like_data(table)) table->title_line = table->line;
    table_go_back(table, (struct table_place){0});
    return got < 0 ? -1 : 0;
}

int table_next(struct table *table)
{
    return !table->separator && start(table) < 0 ? -1 : next_row(table, false);
}

int table_peek(struct table *table)
{
    return !table->separator && start(table) < 0 ? -1 : next_row(table, true);
}

int table_expect_width(struct table *table, size_t expected)
{
    size_t filled = table->count;
    while (filled > expected && !*table->fields[filled - 1]) filled--;
    if (filled <= expected && expected <= table->cells) {
        table->count = expected;
        return 0;
    }
    return table_fail(table, "%zu columns, but the header has %zu", table->count, expected);
}

bool table_is_heading(const struct table *table)
{
    return !shape_of(table).numbers;
}

bool table_is_missing(const struct table *table, size_t field)
{
    if (field >= table->count) return true;
    const char *text = table->fields[field];
    if (*text >= '0' && *text <= '9') return false;
    return !*text || !strcmp(text, ".") || !strcasecmp(text, "NA") || !strcasecmp(text, "NaN") ||
           !strcasecmp(text + (*text == '#'), "N/A");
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

/* Is it 12.000, which is twelve thousand in much of the world? */
static bool has_thousands_point(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits && digits <= 3 && *text != '0' && !strcmp(text + digits, ".000");
}

int table_integer(const struct table *table, size_t field, const char *what, int64_t *value)
{
    const char *text = field < table->count ? table->fields[field] : "";
    if (parse_digits(text, value)) return 0;
    if (has_thousands_point(text))
        return table_fail(table, "%s \"%s\" is ambiguous: write it without a point", what, text);
    if (parse_integer(text, value)) return 0;
    return bad_number(table, field, what, "whole number");
}
