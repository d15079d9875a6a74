/* Fitch's (1971) parsimony, on the part of a tree above the leaves that do not have the base
 * allele. All the rest has it. */
#include "analysis/arg/mutations.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/arg/panel.h"
#include "analysis/arg/replay.h"

enum { MOST_ALLELES = 8, BASE = 1, ANY = UINT8_MAX }; /* sets of alleles are bits */

struct fitch_node {
    uint8_t alleles;   /* that cost least here; 0 if the node is not visited */
    uint8_t waiting;   /* visited children that are not yet done */
    uint32_t mutation; /* the lowest on the way up from here, or NO_INDEX */
};

struct placer {
    struct tables *tables;
    const struct chunk *chunk;
    struct replay replay;
    uint32_t *leaf_of;
    struct fitch_node *nodes;
    uint32_t *visited, visited_count; /* children first */
    char letters[MOST_ALLELES];       /* the base's first */
};

static void visit_leaf(struct placer *placer, size_t haplotype, uint8_t alleles)
{
    const uint32_t *parents = placer->replay.parents;
    struct fitch_node *nodes = placer->nodes;
    uint32_t leaf = placer->leaf_of[haplotype];
    if (leaf == NO_INDEX || nodes[leaf].alleles) return;
    nodes[placer->visited[placer->visited_count++] = leaf].alleles = alleles;
    for (uint32_t up = parents[leaf]; up != NO_INDEX && !nodes[up].waiting++;) up = parents[up];
}

static void visit_site(struct placer *placer, uint32_t site, uint8_t allele)
{
    const struct genotypes *genotypes = &placer->chunk->genotypes;
    struct allele calls = genotypes_allele(genotypes, site);
    for (const uint32_t *carrier = calls.list; carrier != calls.list_end; carrier++)
        visit_leaf(placer, *carrier, allele);
    for (size_t w = 0; calls.row && w < genotypes->words; w++) {
        EACH_BIT(carrier, calls.row[w], w) visit_leaf(placer, carrier, allele);
        EACH_BIT(uncalled, calls.missing ? calls.missing[w] : 0, w)
        visit_leaf(placer, uncalled, ANY);
    }
}

static uint8_t alleles_of(const struct placer *placer, uint32_t node)
{
    return placer->nodes[node].alleles ? placer->nodes[node].alleles : BASE;
}

static void pass_up(struct placer *placer)
{
    for (uint32_t i = 0; i < placer->visited_count; i++) {
        uint32_t parent = placer->replay.parents[placer->visited[i]];
        if (parent == NO_INDEX || --placer->nodes[parent].waiting) continue;
        const uint32_t *children = placer->replay.children[parent];
        uint8_t a = alleles_of(placer, children[0]), b = alleles_of(placer, children[1]);
        placer->nodes[parent].alleles = a & b ? a & b : a | b;
        placer->visited[placer->visited_count++] = parent;
    }
}

/* Give the node one allele: that from above, if it is among the best. */
static void settle(struct placer *placer, uint32_t node, struct fitch_node above)
{
    struct tables *tables = placer->tables;
    uint8_t alleles = alleles_of(placer, node);
    if (!(alleles & above.alleles)) {
        int allele = __builtin_ctz(alleles);
        struct mutation_row row = {(uint32_t)tables->site_count - 1, node, above.mutation,
                                   (uint8_t)placer->letters[allele]};
        above.alleles = (uint8_t)(1 << allele);
        above.mutation = (uint32_t)PUSH(tables->mutations, tables->mutation_count,
                                        tables->mutation_capacity, row);
    }
    if (placer->nodes[node].alleles) placer->nodes[node] = above;
}

/* Leaves no node visited. */
static void pass_down(struct placer *placer, uint8_t ancestral)
{
    settle(placer, placer->replay.root, (struct fitch_node){ancestral, 0, NO_INDEX});
    while (placer->visited_count) {
        uint32_t node = placer->visited[--placer->visited_count];
        for (int k = 0; node >= placer->replay.piece->leaves && k < 2; k++)
            settle(placer, placer->replay.children[node][k], placer->nodes[node]);
        placer->nodes[node].alleles = 0;
    }
}

/* `variants` are those at one position, and the first is used. */
static void place_varying(struct placer *placer, const struct variant *variants, size_t count)
{
    const char *text = placer->chunk->text;
    int alleles = 1;
    placer->letters[0] = text[variants->base];
    for (const struct variant *variant = variants; variant < variants + count; variant++) {
        if (variant->status != VARIANT_USED || alleles == MOST_ALLELES) continue;
        placer->letters[alleles] = text[variant->allele];
        int allele = (int)((char *)memchr(placer->letters, text[variant->allele], MOST_ALLELES) -
                           placer->letters);
        alleles += allele == alleles;
        visit_site(placer, variant->site, (uint8_t)(1 << allele));
    }
    pass_up(placer);
    bool inferred = variants->polarity == POLARITY_UNKNOWN;
    int ancestral = inferred ? __builtin_ctz(alleles_of(placer, placer->replay.root)) : 0;
    tables_add_site(placer->tables, variants->position, placer->letters[ancestral],
                    text + variants->id, inferred);
    pass_down(placer, (uint8_t)(1 << ancestral));
}

/* Everyone has one allele, which is the variant's own if it has carriers. */
static void place_constant(struct placer *placer, const struct variant *variant)
{
    const char *text = placer->chunk->text;
    bool fixed = variant->status == VARIANT_FIXED;
    placer->letters[0] = text[variant->count ? variant->allele : variant->base];
    tables_add_site(placer->tables, variant->position,
                    (char)(fixed ? text[variant->base] : placer->letters[0]), text + variant->id,
                    variant->polarity == POLARITY_UNKNOWN);
    if (fixed) pass_down(placer, BASE << 1);
}

/* Of the variants at one position, the one that ranks highest says what the haplotypes have. With a
 * known ancestral allele and no carriers, they may all have a third. */
static int rank_of(const struct chunk *chunk, const struct variant *variant)
{
    struct interval here = {variant->position, variant->position + 1};
    if (variant->status == VARIANT_USED) return 4;
    if (variant->status != VARIANT_MONOMORPHIC && variant->status != VARIANT_FIXED) return 0;
    if (!variant->called || !chunk_callable_bp(chunk, here)) return 0;
    return variant->count ? 3 : variant->polarity == POLARITY_UNKNOWN ? 2 : 1;
}

static void place_position(struct placer *placer, const struct variant *variants,
                           const struct variant *end)
{
    const struct variant *best = NULL;
    int highest = 0;
    for (const struct variant *variant = variants; variant < end; variant++) {
        int rank = rank_of(placer->chunk, variant);
        if (rank > highest) highest = rank, best = variant;
    }
    if (!best) return;
    while (placer->replay.block->where.end <= best->position && replay_next(&placer->replay))
        continue;
    if (best->status == VARIANT_USED)
        place_varying(placer, best, (size_t)(end - best));
    else
        place_constant(placer, best);
}

void mutations_place(struct tables *tables, const struct header *header, const struct chunk *chunk,
                     const struct piece *piece)
{
    if (!piece->leaves) return;
    struct placer placer = {.tables = tables,
                            .chunk = chunk,
                            .leaf_of = leaves_of_haplotypes(header, chunk),
                            .nodes = NEW(struct fitch_node, 2 * (size_t)piece->leaves),
                            .visited = NEW(uint32_t, 2 * (size_t)piece->leaves)};
    replay_init(&placer.replay, piece);
    replay_next(&placer.replay);
    const struct variant *variants = chunk->variants;
    for (uint32_t v = 0, end = 0; v < chunk->variant_count; v = end) {
        while (end < chunk->variant_count && variants[end].position == variants[v].position) end++;
        place_position(&placer, variants + v, variants + end);
    }
    replay_free(&placer.replay);
    FREE_ALL(placer.leaf_of, placer.nodes, placer.visited);
}
