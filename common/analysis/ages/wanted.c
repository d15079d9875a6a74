#include "analysis/ages/wanted.h"

#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/number.h"
#include "base/order.h"
#include "base/table.h"

static int compare_requests(const void *first, const void *second)
{
    const struct request *a = first, *b = second;
    if (!a->pos != !b->pos) return a->pos ? -1 : 1;
    int order = a->pos ? compare_contigs(a->name, b->name) : strcmp(a->name, b->name);
    return order ? order : COMPARE(a->pos, b->pos);
}

/* The columns that a header names; -1 for those it lacks. */
struct layout {
    int chrom, pos, id;
};

static struct layout layout_of(const struct table *table)
{
    return (struct layout){table_find(table, CONTIG_HEADINGS), table_find(table, POSITION_HEADINGS),
                           table_find(table, "id|rsid|snp")};
}

static bool is_header(const struct table *table, const void *unused)
{
    (void)unused;
    struct layout layout = layout_of(table);
    return (layout.chrom >= 0 && layout.pos >= 0) ||
           (layout.id >= 0 && table->count == table->usual.fields);
}

static int add_position(struct wanted *wanted, const struct table *table, const char *contig,
                        int64_t pos)
{
    if (pos < 1) return table_fail(table, "positions count from 1, not %lld", (long long)pos);
    PUSH(wanted->requests, wanted->count, wanted->capacity,
         (struct request){.name = xstrdup(contig), .pos = pos});
    return 0;
}

/* CHROM:POS, or else an ID. */
static int add_word(struct wanted *wanted, const struct table *table, char *word)
{
    char *colon = strrchr(word, ':');
    int64_t pos;
    if (colon && parse_integer(colon + 1, &pos)) {
        *colon = '\0';
        return add_position(wanted, table, word, pos);
    }
    PUSH(wanted->requests, wanted->count, wanted->capacity,
         (struct request){.name = xstrdup(word)});
    return 0;
}

static int add_row(struct wanted *wanted, const struct table *table, const struct layout *header)
{
    size_t chrom = 0, column = 1;
    if (header && (header->chrom < 0 || header->pos < 0)) {
        if ((size_t)header->id >= table->count) return table_fail(table, "no ID");
        return add_word(wanted, table, table->fields[header->id]);
    }
    if (header) {
        chrom = (size_t)header->chrom;
        column = (size_t)header->pos;
    } else if (table->count == 1 || !*table->fields[1]) {
        return add_word(wanted, table, table->fields[0]);
    }
    int64_t pos, end;
    if (table_integer(table, column, "position", &pos) < 0) return -1;
    if (chrom >= table->count || !*table->fields[chrom]) return table_fail(table, "no contig");
    if (!header && table->count > 2 && parse_integer(table->fields[2], &end) && end > pos)
        return table_fail(table, "this looks like BED, which counts from 0: give a contig and a "
                                 "position from 1, or name the columns chrom and pos in a header");
    return add_position(wanted, table, table->fields[chrom], pos);
}

static void sort_requests(struct wanted *wanted)
{
    qsort(wanted->requests, wanted->count, sizeof *wanted->requests, compare_requests);
    size_t kept = 1;
    for (size_t i = 1; i < wanted->count; i++) {
        if (compare_requests(&wanted->requests[kept - 1], &wanted->requests[i]))
            wanted->requests[kept++] = wanted->requests[i];
        else
            free(wanted->requests[i].name);
    }
    wanted->count = kept;
}

int wanted_read(struct wanted *wanted, const char *path)
{
    *wanted = (struct wanted){0};
    struct table table;
    struct layout layout, *header = NULL;
    int got = table_open(&table, path);
    table.strict_tabs = true;
    if (got == 0 && (got = table_seek_header(&table, is_header, NULL)) > 0) {
        layout = layout_of(&table);
        header = &layout;
    }
    while (got >= 0 && (got = table_next(&table)) > 0) got = add_row(wanted, &table, header);
    if (got == 0 && !wanted->count) got = fail("%s lists no variants", table.name);
    if (got == 0 && wanted->count) sort_requests(wanted);
    table_close(&table);
    return got;
}

void wanted_free(struct wanted *wanted)
{
    for (size_t i = 0; i < wanted->count; i++) free(wanted->requests[i].name);
    free(wanted->requests);
    *wanted = (struct wanted){0};
}

static bool answer(struct wanted *wanted, const char *name, int64_t pos)
{
    struct request key = {.name = (char *)name, .pos = pos};
    struct request *request =
        bsearch(&key, wanted->requests, wanted->count, sizeof key, compare_requests);
    if (request) request->answered = true;
    return request;
}

bool *wanted_mark(struct wanted *wanted, const struct chunk *chunk)
{
    bool *marks = NEW(bool, chunk->variant_count);
    for (uint32_t v = 0; v < chunk->variant_count; v++) {
        const char *id = chunk->text + chunk->variants[v].id;
        marks[v] = answer(wanted, chunk->contig, chunk->variants[v].position + 1);
        marks[v] |= answer(wanted, id, 0);
        if (!strchr(id, ';')) continue;
        char *ids = xstrdup(id), *rest = ids;
        while (rest) marks[v] |= answer(wanted, strsep(&rest, ";"), 0);
        free(ids);
    }
    return marks;
}

size_t wanted_start(const struct wanted *wanted, const char *contig)
{
    struct request first = {.name = (char *)contig, .pos = 1};
    return lower_bound(&first, wanted->requests, wanted->count, sizeof first, compare_requests);
}

bool wanted_next_absent(struct wanted *wanted, size_t *cursor, const char *contig, int64_t pos,
                        struct age_row *row)
{
    for (; *cursor < wanted->count; ++*cursor) {
        struct request *request = &wanted->requests[*cursor];
        if (contig &&
            (!request->pos || request->pos >= pos || compare_contigs(request->name, contig)))
            break;
        if (request->answered) continue;
        request->answered = true;
        wanted->absent++;
        *row = age_row_blank(AGE_ABSENT);
        if (request->pos) {
            row->chrom = contig ? contig : request->name;
            row->pos = request->pos;
        } else {
            row->id = request->name;
        }
        return true;
    }
    return false;
}
