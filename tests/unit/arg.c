#include <stdlib.h>
#include <string.h>

#include "analysis/arg/calls.h"
#include "analysis/arg/graph.h"
#include "analysis/arg/replay.h"
#include "analysis/arg/sweep.h"
#include "support/synthetic.h"
#include "support/unit.h"

enum { SAMPLES = 35, LEAVES = 2 * SAMPLES, SITES = 600 };

struct fixture {
    struct random random;
    struct header header;
    struct chunk chunk;
    struct panel panel;
    struct blocks blocks;
    struct piece piece; /* with made-up TMRCAs */
};

static void expect_clade(const struct linkage *linkage, const struct panel *panel, uint32_t site)
{
    const uint64_t *carriers = panel_column(panel, site);
    uint32_t node = (uint32_t)bits_first(carriers, panel->column_words);
    while (linkage->clusters[node].size < panel->counts[site]) node = linkage->nodes[node].parent;
    assert_int_equal(linkage->clusters[node].size, panel->counts[site]);
    uint32_t leaf = linkage->nodes[node].first_leaf;
    for (uint32_t i = 0; i < panel->counts[site]; i++, leaf = linkage->next_leaf[leaf])
        assert_true(bit_at(carriers, leaf));
}

static void add_block(struct fixture *f, const struct linkage *linkage, const struct block *block)
{
    struct piece *piece = &f->piece;
    for (uint32_t j = 0; j < linkage->joined_count; j++) {
        const uint32_t *children = linkage->nodes[linkage->joined[j]].children;
        struct piece_join join = {linkage->joined[j],
                                  {children[0], children[1]},
                                  (uint32_t)random_below(&f->random, 3),
                                  (float)exp(2 * random_normal(&f->random)),
                                  {0}};
        PUSH(piece->joins, piece->join_count, piece->join_capacity, join);
    }
    PUSH(piece->blocks, piece->block_count, piece->block_capacity,
         (struct piece_block){block->where, 0, 1, linkage->joined_count});
}

/* Checks on the way that every site's carriers are a clade of its block's tree. */
static void sweep_chunk(struct fixture *f, double missing)
{
    *f = (struct fixture){{1}, synthetic_header(SAMPLES), .piece.leaves = LEAVES};
    f->chunk = synthetic_chunk(&f->header, SITES, missing, &f->random);
    panel_init(&f->panel, &f->header, &f->chunk);
    blocks_cut(&f->blocks, &f->panel, &f->chunk);
    struct sweep sweep;
    sweep_init(&sweep, &f->panel, &f->blocks);
    for (const struct block *block = f->blocks.at; block < f->blocks.at + f->blocks.count;
         block++) {
        sweep_advance(&sweep);
        for (uint32_t site = block->first_site; site < block->end_site; site++)
            expect_clade(&sweep.linkage, &f->panel, site);
        add_block(f, &sweep.linkage, block);
    }
    sweep_free(&sweep);
}

static void fixture_free(struct fixture *f)
{
    piece_free(&f->piece);
    blocks_free(&f->blocks);
    arg_panel_free(&f->panel);
    chunk_free(&f->chunk);
    header_free(&f->header);
}

static void any_times_give_parents_above_their_children(void **state)
{
    (void)state;
    struct fixture f;
    sweep_chunk(&f, 0.02);
    assert_true(piece_has_trees(&f.piece));
    double ages[LEAVES] = {[3] = 0.01, [4] = 0.5, [5] = 100};
    struct graph graph;
    graph_build(&graph, &f.piece, &f.header, ages);
    int64_t covered[LEAVES] = {0};
    for (const struct graph_edge *edge = graph.edges; edge < graph.edges + graph.edge_count;
         edge++) {
        assert_true(graph.times[edge->parent] > graph.times[edge->child]);
        if (edge->child >= LEAVES) continue;
        assert_int_equal(edge->where.start, covered[edge->child]);
        covered[edge->child] = edge->where.end;
    }
    for (int leaf = 0; leaf < LEAVES; leaf++)
        assert_true(covered[leaf] == MOST_POSITION && graph.times[leaf] == ages[leaf]);
    graph_free(&graph);
    fixture_free(&f);
}

static void a_changed_node_makes_no_tree(void **state)
{
    (void)state;
    struct fixture f;
    sweep_chunk(&f, 0);
    struct bytes payload = {0};
    struct piece read = {0};
    piece_encode(&f.piece, &payload);
    assert_true(piece_decode(&read, &payload));
    for (int trial = 0; trial < 300; trial++) {
        struct piece_join *join = &read.joins[random_below(&f.random, read.join_count)];
        uint32_t *number = trial % 3 == 2 ? &join->node : &join->children[trial % 3], was = *number;
        *number = (was + 1 + (uint32_t)random_below(&f.random, 2 * LEAVES + 2)) % (2 * LEAVES + 3);
        assert_false(piece_has_trees(&read));
        *number = was;
    }
    assert_true(piece_has_trees(&read));
    piece_free(&read);
    payload.size--;
    assert_false(piece_decode(&read, &payload));
    free(payload.data);
    fixture_free(&f);
}

/* Every leaf has two twins. One lacks some calls, and has one allele wrong. */
static void twins_mend_a_haplotype(void **state)
{
    (void)state;
    enum { WRONG_SITE = 300, MISSING_FROM = 400, MISSING_TO = 420 };
    struct fixture f;
    sweep_chunk(&f, 0);
    struct panel *panel = &f.panel;
    size_t size = panel->row_words * sizeof *panel->rows;
    for (uint32_t leaf = 0; leaf < LEAVES - 1; leaf++)
        memmove(panel_row(panel, leaf), panel_row(panel, leaf / 3 * 3 + 2), size);
    uint64_t *missing = NEW(uint64_t, LEAVES * panel->row_words), *mended = panel_row(panel, 0);
    for (uint32_t s = 0; s < SITES; s++) {
        f.chunk.sites[s].count = 2;
        if (s >= MISSING_FROM && s < MISSING_TO) bits_set(missing, s);
        if (s == WRONG_SITE || bit_at(missing, s)) mended[s / 64] ^= (uint64_t)1 << s % 64;
    }
    calls_impute(panel, f.chunk.sites, missing);
    free(panel->columns);
    panel->columns = bits_transposed(panel->rows, LEAVES, SITES, panel->column_words);
    for (uint32_t s = 0; s < SITES; s++) panel->counts[s] = 2;
    assert_memory_not_equal(mended, panel_row(panel, 1), size);
    calls_correct(panel, f.chunk.sites);
    assert_memory_equal(mended, panel_row(panel, 1), size);
    free(missing);
    fixture_free(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_times_give_parents_above_their_children),
        cmocka_unit_test(a_changed_node_makes_no_tree),
        cmocka_unit_test(twins_mend_a_haplotype),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
