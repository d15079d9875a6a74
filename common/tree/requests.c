#include "tree/requests.h"

#include <stdlib.h>
#include <string.h>

#include "base/table.h"

static int add_typed(struct requests *requests, const char *text)
{
    struct place place;
    if (place_parse(&place, text) < 0) return -1;
    PUSH(requests->items, requests->count, requests->capacity, (struct request){place, false});
    if (place.span.end == place.span.start + 1) return 0;
    return fail("a tree is at one position, CHROM:POS, not \"%s\"", text);
}

static int add_row(struct requests *requests, const struct table *table)
{
    int64_t position;
    if (table->count == 1) return add_typed(requests, table->fields[0]);
    if (table_integer(table, 1, "position", &position) < 0) return -1;
    if (position < 1 || position > MOST_POSITION) return table_fail(table, "position out of range");
    struct place place = {xstrdup(table->fields[0]), {position - 1, position}};
    PUSH(requests->items, requests->count, requests->capacity, (struct request){place, false});
    return 0;
}

static int add_table(struct requests *requests, const char *path)
{
    struct table table;
    int got = table_open(&table, path);
    while (got == 0 && (got = table_next(&table)) > 0)
        got = table_find(&table, "pos") == 1 ? 0 : add_row(requests, &table);
    if (got == 0 && !requests->count) got = fail("%s lists no positions", table.name);
    table_close(&table);
    return got;
}

static int compare_to(const struct request *request, const char *contig, int64_t position)
{
    int order = strcmp(contig_key(request->place.contig), contig_key(contig));
    int64_t start = request->place.span.start;
    return order ? order : (start > position) - (start < position);
}

static int by_place(const void *a, const void *b)
{
    const struct place *other = &((const struct request *)b)->place;
    return compare_to(a, other->contig, other->span.start);
}

int requests_read(struct requests *requests, const struct strings *typed, const char *path)
{
    if (path && add_table(requests, path) < 0) return -1;
    for (size_t i = 0; i < typed->count; i++)
        if (add_typed(requests, typed->items[i]) < 0) return -1;
    if (requests->count) qsort(requests->items, requests->count, sizeof *requests->items, by_place);
    return 0;
}

void requests_free(struct requests *requests)
{
    for (size_t i = 0; i < requests->count; i++) free(requests->items[i].place.contig);
    free(requests->items);
    *requests = (struct requests){0};
}

const struct request *requests_meet(struct requests *requests, const struct chunk *chunk,
                                    size_t *count)
{
    size_t low = 0, high = requests->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_to(&requests->items[middle], chunk->contig, chunk->core.start) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < requests->count &&
           compare_to(&requests->items[high], chunk->contig, chunk->core.end) < 0)
        requests->items[high++].met = true;
    *count = high - low;
    return requests->items + low;
}

int requests_expect_met(const struct requests *requests)
{
    for (const struct request *r = requests->items; r < requests->items + requests->count; r++)
        if (!r->met)
            return fail("the stream does not cover %s:%lld; pairs-view --header shows its span",
                        r->place.contig, (long long)r->place.span.end);
    return 0;
}
