/* Finding a table's header among its titles and comments, and its columns by name. */
#include <ctype.h>
#include <string.h>

#include "base/number.h"
#include "base/table.h"

/* "Hap A", and R's "hap.a", are hap_a. */
static int folded(char c)
{
    return c == ' ' || c == '.' || c == '-' ? '_' : tolower((unsigned char)c);
}

static bool is_named(const char *field, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (folded(field[i]) != folded(name[i])) return false;
    return !field[length];
}

int table_find(const struct table *table, const char *names)
{
    for (;; names++) {
        size_t length = strcspn(names, "|");
        for (size_t i = 0; i < table->count; i++)
            if (is_named(table->fields[i], names, length)) return (int)i;
        if (!*(names += length)) return -1;
    }
}

static void uncomment(struct table *table)
{
    if (table->fields[0][0] != '#') return;
    table->fields[0] += strspn(table->fields[0], "# ");
    if (*table->fields[0] || table->count == 1) return;
    table->count--;
    memmove(table->fields, table->fields + 1, --table->cells * sizeof *table->fields);
}

/* A title may pass for a header too, so this is the last candidate before the data. A comment must
 * be as wide as the data, and gives way to a row. Returns its line, or 0, or -1. */
static int64_t find_header(struct table *table, header_test *is_header, const void *context,
                           struct table_place *before)
{
    int64_t line = 0;
    bool found_row = false;
    int got;
    for (struct table_place place = table_place(table); (got = table_peek(table)) > 0;
         place = table_place(table)) {
        bool comment = table->fields[0][0] == '#';
        uncomment(table);
        if (comment && (found_row || table->count != table->usual.fields)) continue;
        if (is_header(table, context)) {
            line = table->line;
            found_row = !comment;
            *before = place;
        } else if (!comment && (table_is_like_data(table) || (line && !table_is_heading(table)))) {
            break;
        }
    }
    return got < 0 ? -1 : line;
}

/* R and pandas number the rows, in a column that the header leaves out or empty. */
static bool rows_are_numbered(struct table *table, size_t width)
{
    int64_t number, last = -1, rows = 0;
    for (; table_peek(table) > 0; last = number, rows++)
        if (table->count != width + 1 || !*table->fields[width] ||
            !parse_integer(table->fields[0], &number) || number <= last || (!rows && number > 1))
            return false;
    return rows > 1 || last == 0;
}

static void peek_header(struct table *table, struct table_place before)
{
    bool keep_comments = table->keep_comments, strict_tabs = table->strict_tabs;
    table->keep_comments = true;
    for (int attempt = 0; attempt < 2; attempt++) {
        table_go_back(table, before);
        table_peek(table);
        uncomment(table);
        if (table->count <= table->usual.fields) break;
        table->strict_tabs = true; /* headings may hold spaces */
    }
    while (table->count > 1 && !*table->fields[table->count - 1]) table->count--;
    table->keep_comments = keep_comments;
    table->strict_tabs = strict_tabs;
}

int table_seek_header(struct table *table, header_test *is_header, const void *context)
{
    struct table_place before = {0};
    table_go_back(table, before);
    table->has_row_numbers = false;
    bool keep_comments = table->keep_comments;
    table->keep_comments = true;
    int64_t line = find_header(table, is_header, context, &before);
    table->keep_comments = keep_comments;
    table_go_back(table, before);
    if (line <= 0) return (int)line;
    peek_header(table, before);
    bool numbered = rows_are_numbered(table, table->count);
    peek_header(table, before);
    table->has_row_numbers = numbered;
    table->title_line = 0;
    return 1;
}

static bool has_columns(const struct table *table, const void *context)
{
    for (const char *const *names = context; *names; names++)
        if (table_find(table, *names) < 0) return false;
    return true;
}

int table_seek_columns(struct table *table, const char *const *columns)
{
    return table_seek_header(table, has_columns, columns);
}

int table_header(struct table *table, const char *const *columns)
{
    int got = table_seek_columns(table, columns);
    if (got) return got < 0 ? -1 : 0;
    if ((got = table_next(table)) == 0) return fail("%s is empty", table->name);
    table->title_line = table->count == table->usual.fields ? 0 : table->line;
    return got < 0 ? -1 : 0;
}
