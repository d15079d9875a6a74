#include "analysis/arg/assembly.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/arg/graph.h"
#include "analysis/arg/mutations.h"
#include "analysis/arg/replay.h"

void assembly_init(struct assembly *assembly, const struct header *header, const char *contig,
                   int64_t bridge)
{
    *assembly =
        (struct assembly){header, bridge, .haplotypes = NEW(uint32_t, header_haplotypes(header)),
                          .sample_gaps = NEW(struct intervals, header->samples.count)};
    tables_init(&assembly->tables, header, contig);
}

static void drop_pending(struct assembly *assembly)
{
    piece_free(&assembly->pending);
    assembly->unobserved.count = 0;
    for (size_t s = 0; s < assembly->header->samples.count; s++) assembly->sample_gaps[s].count = 0;
    assembly->first_mutation = assembly->tables.mutation_count;
}

void assembly_free(struct assembly *assembly)
{
    for (size_t s = 0; assembly->sample_gaps && s < assembly->header->samples.count; s++)
        intervals_free(&assembly->sample_gaps[s]);
    piece_free(&assembly->pending);
    intervals_free(&assembly->unobserved);
    tables_free(&assembly->tables);
    FREE_ALL(assembly->haplotypes, assembly->sample_gaps);
    *assembly = (struct assembly){0};
}

static int damaged(const struct assembly *assembly)
{
    return fail("a summary of %s is damaged", assembly->tables.contig);
}

/* Add what lies outside the gaps in `sets`, of which there are `count`. */
static void add_edge(struct tables *tables, struct graph_edge edge,
                     const struct intervals *const *sets, int count)
{
    if (edge.where.start >= edge.where.end) return;
    if (!count) {
        PUSH(tables->edges, tables->edge_count, tables->edge_capacity,
             (struct edge_row){(double)edge.where.start, (double)edge.where.end, edge.parent,
                               edge.child});
        return;
    }
    const struct intervals *gaps = sets[0];
    int64_t end = edge.where.end;
    for (uint32_t i = intervals_from(gaps, edge.where.start);
         i < gaps->count && gaps->items[i].start < end; i++) {
        edge.where.end = gaps->items[i].start;
        add_edge(tables, edge, sets + 1, count - 1);
        edge.where.start = gaps->items[i].end;
    }
    edge.where.end = end;
    add_edge(tables, edge, sets + 1, count - 1);
}

static void drop_short(struct intervals *gaps, int64_t longest)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < gaps->count; i++)
        if (gaps->items[i].end - gaps->items[i].start > longest)
            gaps->items[kept++] = gaps->items[i];
    gaps->count = kept;
}

/* `numbers` are the graph's nodes in the tables. */
static void add_edges(struct assembly *assembly, const struct graph *graph, const uint32_t *numbers)
{
    drop_short(&assembly->unobserved, assembly->bridge);
    for (size_t s = 0; s < assembly->header->samples.count; s++)
        drop_short(&assembly->sample_gaps[s], assembly->bridge);
    for (size_t e = 0; e < graph->edge_count; e++) {
        const struct graph_edge *from = &graph->edges[e];
        struct graph_edge edge = {interval_overlap(from->where, assembly->extent),
                                  numbers[from->parent], numbers[from->child]};
        bool is_leaf = from->child < assembly->pending.leaves;
        const struct intervals *sets[] = {&assembly->unobserved,
                                          is_leaf ? &assembly->sample_gaps[edge.child / 2] : NULL};
        add_edge(&assembly->tables, edge, sets, 1 + is_leaf);
    }
    assembly->uncut_edges += graph->edge_count;
}

/* The pending mutations are on the piece's nodes, each of which is many of the graph's. */
static void move_mutations(struct assembly *assembly, const struct graph *graph,
                           const uint32_t *numbers)
{
    const struct piece *piece = &assembly->pending;
    struct tables *tables = &assembly->tables;
    uint32_t *current = NEW(uint32_t, 2 * (size_t)piece->leaves);
    for (uint32_t leaf = 0; leaf < piece->leaves; leaf++) current[leaf] = leaf;
    for (size_t m = assembly->first_mutation, b = 0, j = 0; m < tables->mutation_count; m++) {
        struct mutation_row *mutation = &tables->mutations[m];
        int64_t position = (int64_t)tables->sites[mutation->site].position;
        for (; b < piece->block_count && piece->blocks[b].where.start <= position; b++)
            for (size_t end = j + piece->blocks[b].join_count; j < end; j++)
                current[piece->joins[j].node] = graph->node_of_join[j];
        mutation->node = numbers[current[mutation->node]];
    }
    free(current);
}

int assembly_flush(struct assembly *assembly)
{
    const struct piece *piece = &assembly->pending;
    struct tables *tables = &assembly->tables;
    if (!piece->block_count) return 0;
    if (!piece_has_trees(piece)) return damaged(assembly);
    double unit = 2 * assembly->header->ne, *ages = NEW(double, piece->leaves);
    for (uint32_t leaf = 0; leaf < piece->leaves; leaf++)
        ages[leaf] = haplotype_age(assembly->header, assembly->haplotypes[leaf]) / unit;
    struct graph graph;
    graph_build(&graph, piece, assembly->header, ages);

    uint32_t *numbers = NEW(uint32_t, graph.node_count);
    for (size_t node = 0; node < graph.node_count; node++)
        numbers[node] =
            node < piece->leaves
                ? assembly->haplotypes[node]
                : (uint32_t)PUSH(tables->nodes, tables->node_count, tables->node_capacity,
                                 (struct node_row){unit * graph.times[node], NO_INDEX, NO_INDEX});
    add_edges(assembly, &graph, numbers);
    move_mutations(assembly, &graph, numbers);
    tables->length = (double)assembly->extent.end;
    graph_free(&graph);
    FREE_ALL(ages, numbers);
    drop_pending(assembly);
    return 0;
}

static void add_gaps(struct assembly *assembly, const struct chunk *chunk)
{
    const struct intervals callable = {chunk->callable, chunk->callable_count, 0};
    struct intervals gaps = intervals_outside(&callable, chunk->core);
    for (uint32_t i = 0; i < gaps.count; i++)
        intervals_extend(&assembly->unobserved, gaps.items[i]);
    intervals_free(&gaps);
    for (uint32_t i = 0; i < chunk->sample_gap_count; i++) {
        struct interval gap = interval_overlap(chunk->sample_gaps[i].where, chunk->core);
        if (gap.start < gap.end)
            intervals_extend(&assembly->sample_gaps[chunk->sample_gaps[i].sample], gap);
    }
}

static int start_pending(struct assembly *assembly, const struct chunk *chunk, struct piece *piece)
{
    if (assembly_flush(assembly) < 0) return -1;
    assembly->pending = *piece;
    *piece = (struct piece){0};
    assembly->extent = chunk->core;
    for (uint32_t h = 0, leaf = 0; h < header_haplotypes(assembly->header); h++)
        if (chunk->present[h]) assembly->tables.present[assembly->haplotypes[leaf++] = h] = true;
    return 0;
}

static bool fits_chunk(const struct piece *piece, const struct header *header,
                       const struct chunk *chunk)
{
    return piece->leaves == present_haplotypes(header, chunk) &&
           piece->blocks->where.start <= chunk->core.start &&
           piece->blocks[piece->block_count - 1].where.end >= chunk->core.end &&
           piece_has_trees(piece);
}

int assembly_add(struct assembly *assembly, const struct chunk *chunk, struct piece *piece)
{
    int result = fits_chunk(piece, assembly->header, chunk) ? 0 : damaged(assembly);
    const struct piece *own = piece;
    if (result == 0 &&
        !(assembly->pending.block_count && assembly->extent.end == chunk->core.start &&
          piece_extend(&assembly->pending, piece))) {
        result = start_pending(assembly, chunk, piece);
        own = &assembly->pending;
    }
    if (result == 0) {
        assembly->extent.end = chunk->core.end;
        add_gaps(assembly, chunk);
        mutations_place(&assembly->tables, assembly->header, chunk, own);
    }
    piece_free(piece);
    return result;
}
