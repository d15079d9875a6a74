#include "tmrca/truth/genealogy.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/order.h"
#include "base/table.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
KHASH_MAP_INIT_INT64(node, uint32_t) // NOLINT: htslib's code
#pragma GCC diagnostic pop

enum column { CHROM, START, END, CHILD, PARENT, TIME, COLUMNS };
static const char *const COLUMN_NAMES[COLUMNS + 1] = {"chrom", "start",  "end",
                                                      "child", "parent", "time"};

static struct contig_genealogy *contig_called(struct genealogy *genealogy, const char *name)
{
    size_t known = genealogy->contig_names.list.count, haplotypes = genealogy->roster.count;
    size_t number = (size_t)names_add(&genealogy->contig_names, name);
    RESERVE(genealogy->contigs, genealogy->contig_capacity, number + 1);
    struct contig_genealogy *contig = &genealogy->contigs[number];
    if (number < known) return contig;

    *contig = (struct contig_genealogy){.node_of_number = kh_init(node)};
    for (size_t i = 0; i < haplotypes; i++)
        PUSH(contig->nodes, contig->node_count, contig->node_capacity,
             (struct genealogy_node){.time = -1, .number = (int64_t)i});
    return contig;
}

static uint32_t node_numbered(struct contig_genealogy *contig, int64_t number)
{
    khash_t(node) *index = contig->node_of_number;
    int is_new = 0;
    khint_t slot = kh_put(node, index, (khint64_t)number, &is_new);
    if (is_new) {
        kh_val(index, slot) = (uint32_t)contig->node_count;
        PUSH(contig->nodes, contig->node_count, contig->node_capacity,
             (struct genealogy_node){.time = NAN, .number = number});
    }
    return kh_val(index, slot);
}

/* NO_INDEX for a haplotype that the stream lacks. */
static uint32_t child_called(const struct genealogy *genealogy, struct contig_genealogy *contig,
                             const char *name)
{
    int haplotype = names_find(&genealogy->roster.haplotypes, name);
    int64_t number = 0;
    if (haplotype >= 0) return (uint32_t)haplotype;
    /* 12.0 is a haplotype of sample 12, and not node 12. */
    bool is_ancestor = !strchr(name, '.') && parse_integer(name, &number);
    return is_ancestor ? node_numbered(contig, number) : NO_INDEX;
}

static int add_edge(struct genealogy *genealogy, const struct table *table, const size_t *at)
{
    int64_t first = 0, last = 0, number = 0;
    double time = 0;
    for (int column = 0; column < COLUMNS; column++)
        if (at[column] >= table->count) return table_fail(table, "no %s", COLUMN_NAMES[column]);
    if (table_integer(table, at[START], "start", &first) < 0 ||
        table_integer(table, at[END], "end", &last) < 0 ||
        table_integer(table, at[PARENT], "parent", &number) < 0 ||
        table_real(table, at[TIME], "time", &time) < 0)
        return -1;
    if (first < 1 || last < first) return table_fail(table, "start must be from 1 to end");
    if (time <= 0) return table_fail(table, "the time must be positive");

    struct contig_genealogy *contig = contig_called(genealogy, table->fields[at[CHROM]]);
    uint32_t parent = node_numbered(contig, number);
    if (!isnan(contig->nodes[parent].time) && contig->nodes[parent].time != time)
        return table_fail(table, "node %" PRId64 " had another time before", number);
    contig->nodes[parent].time = time;
    uint32_t child = child_called(genealogy, contig, table->fields[at[CHILD]]);
    if (child != NO_INDEX)
        PUSH(contig->edges, contig->edge_count, contig->edge_capacity,
             (struct genealogy_edge){{first - 1, last}, child, parent});
    return 0;
}

static int read_edges(struct genealogy *genealogy, struct table *table)
{
    size_t at[COLUMNS];
    if (table_header(table, COLUMN_NAMES) < 0) return -1;
    for (int column = 0; column < COLUMNS; column++) {
        int found = table_find(table, COLUMN_NAMES[column]);
        if (found < 0)
            return table_fail(table, "no column is called %s; is this a genealogy.tsv.gz?",
                              COLUMN_NAMES[column]);
        at[column] = (size_t)found;
    }
    int got;
    while ((got = table_next(table)) > 0)
        if (add_edge(genealogy, table, at) < 0) return -1;
    return got;
}

static int by_child_and_start(const void *left, const void *right)
{
    const struct genealogy_edge *a = left, *b = right;
    if (a->child != b->child) return a->child < b->child ? -1 : 1;
    return COMPARE(a->where.start, b->where.start);
}

static int index_edges(struct contig_genealogy *contig, const char *name)
{
    if (!contig->edges) return 0;
    qsort(contig->edges, contig->edge_count, sizeof *contig->edges, by_child_and_start);
    for (size_t i = 0; i < contig->edge_count; i++) {
        const struct genealogy_edge *edge = &contig->edges[i];
        struct genealogy_node *child = &contig->nodes[edge->child];
        const struct genealogy_node *parent = &contig->nodes[edge->parent];
        if (!isnan(child->time) && !node_precedes(child, parent))
            return fail("%s: node %" PRId64 " is not older than its child", name, parent->number);
        if (child->edge_count++ == 0)
            child->first_edge = i;
        else if (edge[-1].where.end > edge->where.start)
            return fail("%s: a child of node %" PRId64 " has a second parent at %" PRId64, name,
                        parent->number, edge->where.start + 1);
    }
    return 0;
}

int genealogy_read(struct genealogy *genealogy, const char *path, const struct header *header)
{
    *genealogy = (struct genealogy){.name = xstrdup(path)};
    if (roster_init(&genealogy->roster, header) < 0) return -1;
    struct table table;
    int result = table_open(&table, path);
    table.strict_tabs = true;
    if (result == 0) result = read_edges(genealogy, &table);
    table_close(&table);
    for (size_t i = 0; result == 0 && i < genealogy->contig_names.list.count; i++)
        result = index_edges(&genealogy->contigs[i], path);
    return result;
}

void genealogy_free(struct genealogy *genealogy)
{
    for (size_t i = 0; i < genealogy->contig_names.list.count; i++) {
        free(genealogy->contigs[i].edges);
        free(genealogy->contigs[i].nodes);
        kh_destroy(node, genealogy->contigs[i].node_of_number);
    }
    roster_free(&genealogy->roster);
    names_free(&genealogy->contig_names);
    free(genealogy->contigs);
    free(genealogy->name);
    *genealogy = (struct genealogy){0};
}

const struct contig_genealogy *genealogy_contig(const struct genealogy *genealogy,
                                                const char *contig)
{
    int index = names_find(&genealogy->contig_names, contig);
    if (index >= 0) return &genealogy->contigs[index];
    report_error("%s has no contig called %s", genealogy->name, contig);
    return NULL;
}
