#include "fitting/arg/lessons.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/arg/estimates.h"
#include "analysis/arg/infer.h"
#include "analysis/arg/replay.h"
#include "analysis/arg/sweep.h"
#include "tmrca/truth/genealogy.h"

/* From each simulation: about this many trees, and of each about this many links or joins. */
enum { LINK_TREES = 100, LINKS = 300, JOIN_TREES = 600, JOINS = 30, SAMPLED_PAIRS = 8 };
_Static_assert((int)TIME_FEATURES <= LINK_FEATURES, "an example has room for either");

struct lesson {
    struct arg_examples *examples;
    struct merge merge;
    struct genealogy file;
    const struct contig_genealogy *genealogy;
    uint32_t leaves;

    /* The true tree at one position, by true node. `trees` says which tree each was last in. */
    uint32_t *parents, *sizes, *trees, tree;
    uint32_t *spoilt;             /* likewise, the last in which a built cluster cut across it */
    uint32_t *ancestors, *traced; /* by built node: the true one, and in which tree it was found */

    /* The tree that was built there, and the share of its links or joins that are taken. */
    const struct linkage *linkage;
    struct replay replay;
    uint32_t *built_sizes;
    struct arg_example *latest; /* by built node: the inputs of its last join */
    double taken;
};

static int lesson_open(struct lesson *lesson, const char *folder)
{
    char *stream = xformat("%s/stream", folder), *truth = xformat("%s/genealogy.tsv.gz", folder);
    struct merge *merge = &lesson->merge;
    if (merge_open(merge, (const char *const *)&stream, 1, EVERY_SHARD) == 0 &&
        merge_chunk(merge) > 0 && genealogy_read(&lesson->file, truth, merge->header) == 0)
        lesson->genealogy = genealogy_contig(&lesson->file, merge->chunk.contig);
    FREE_ALL(stream, truth);
    if (!lesson->genealogy) return -1;
    lesson->leaves = present_haplotypes(merge->header, &merge->chunk);
    lesson->parents = NEW(uint32_t, lesson->genealogy->node_count);
    lesson->sizes = NEW(uint32_t, lesson->genealogy->node_count);
    lesson->trees = NEW(uint32_t, lesson->genealogy->node_count);
    lesson->spoilt = NEW(uint32_t, lesson->genealogy->node_count);
    lesson->ancestors = NEW(uint32_t, 2 * (size_t)lesson->leaves);
    lesson->traced = NEW(uint32_t, 2 * (size_t)lesson->leaves);
    return lesson->leaves == header_haplotypes(merge->header) ? 0 : fail("%s has haploids", folder);
}

static int lesson_close(struct lesson *lesson, int result)
{
    genealogy_free(&lesson->file);
    merge_close(&lesson->merge);
    FREE_ALL(lesson->parents, lesson->sizes, lesson->trees, lesson->spoilt, lesson->ancestors,
             lesson->traced, lesson->built_sizes, lesson->latest);
    return result;
}

static uint32_t true_parent(const struct contig_genealogy *genealogy, uint32_t node,
                            int64_t position)
{
    const struct genealogy_edge *edges = genealogy->edges + genealogy->nodes[node].first_edge;
    for (size_t e = 0; e < genealogy->nodes[node].edge_count; e++)
        if (edges[e].where.start <= position && position < edges[e].where.end)
            return edges[e].parent;
    return NO_INDEX;
}

static void find_true_tree(struct lesson *lesson, int64_t position)
{
    lesson->tree++;
    for (uint32_t leaf = 0; leaf < lesson->leaves; leaf++)
        for (uint32_t node = leaf; node != NO_INDEX; node = lesson->parents[node]) {
            if (lesson->trees[node] != lesson->tree) {
                lesson->trees[node] = lesson->tree;
                lesson->sizes[node] = 0;
                lesson->parents[node] = true_parent(lesson->genealogy, node, position);
            }
            lesson->sizes[node]++;
        }
}

static uint32_t true_ancestor(const struct lesson *lesson, uint32_t a, uint32_t b)
{
    while (a != b)
        if (lesson->sizes[a] < lesson->sizes[b])
            a = lesson->parents[a];
        else
            b = lesson->parents[b];
    return a;
}

static double true_time(const struct lesson *lesson, uint32_t node)
{
    return lesson->genealogy->nodes[node].time / (2 * lesson->merge.header->ne) + 1e-5;
}

static uint32_t built_size(const struct lesson *lesson, uint32_t node)
{
    return lesson->linkage ? lesson->linkage->clusters[node].size : lesson->built_sizes[node];
}

static uint32_t any_leaf(const struct lesson *lesson, uint32_t node)
{
    while (node >= lesson->leaves) {
        const uint32_t *children =
            lesson->linkage ? lesson->linkage->nodes[node].children : lesson->replay.children[node];
        uint64_t draw = random_below(&lesson->examples->random, built_size(lesson, node));
        node = children[draw >= built_size(lesson, children[0])];
    }
    return node;
}

static struct arg_example example_of(mlp_row *values, size_t features, size_t i)
{
    struct arg_example example = {0};
    for (size_t f = 0; f < features; f++) example.features[f] = values[f][i];
    return example;
}

/* Choose about `trees` of the chunk's blocks, by their sites, and find the true tree of each. */
static bool choose_block(struct lesson *lesson, struct interval where, double trees)
{
    const struct chunk *chunk = &lesson->merge.chunk;
    struct random *random = &lesson->examples->random;
    uint32_t first = FIRST_FROM(chunk->sites, chunk->site_count, where.start);
    uint32_t sites = FIRST_FROM(chunk->sites, chunk->site_count, where.end) - first;
    if (random_uniform(random) * chunk->site_count >= trees * sites) return false;
    find_true_tree(lesson, chunk->sites[first + random_below(random, sites)].position);
    return true;
}

/* How many true clades that could still be built lie on the way from a cluster's true ancestor up
 * to `top`. If `spoil`, they no longer can. */
static uint32_t clades_below(struct lesson *lesson, uint32_t cluster, uint32_t top, bool spoil)
{
    uint32_t count = 0;
    for (uint32_t node = lesson->ancestors[cluster]; node != top; node = lesson->parents[node]) {
        count += lesson->spoilt[node] != lesson->tree &&
                 lesson->sizes[node] > built_size(lesson, cluster);
        if (spoil) lesson->spoilt[node] = lesson->tree;
    }
    return count;
}

/* Find the true ancestor of a built subtree's leaves, if that is not yet done in this tree. */
static uint32_t trace(struct lesson *lesson, uint32_t node)
{
    if (node < lesson->leaves) return lesson->ancestors[node] = node;
    if (lesson->traced[node] == lesson->tree) return lesson->ancestors[node];
    const uint32_t *children = lesson->linkage->nodes[node].children;
    uint32_t top = true_ancestor(lesson, trace(lesson, children[0]), trace(lesson, children[1]));
    for (int k = 0; k < 2; k++) clades_below(lesson, children[k], top, true);
    lesson->traced[node] = lesson->tree;
    return lesson->ancestors[node] = top;
}

static void label_link(struct lesson *lesson, const struct link *link, float *labels)
{
    for (int i = 0; i < SAMPLED_PAIRS; i++) {
        uint32_t leaf = any_leaf(lesson, link->a);
        uint32_t node = true_ancestor(lesson, leaf, any_leaf(lesson, link->b));
        labels[LINK_LOG_TIME] += (float)log(true_time(lesson, node)) / SAMPLED_PAIRS;
    }
    uint32_t top = true_ancestor(lesson, lesson->ancestors[link->a], lesson->ancestors[link->b]);
    uint32_t lost =
        clades_below(lesson, link->a, top, false) + clades_below(lesson, link->b, top, false);
    labels[LINK_LOG_HARM] = logf(1 + (float)lost);
    uint32_t size = built_size(lesson, link->a) + built_size(lesson, link->b);
    labels[LINK_LOG_ODDS] = (float)(lesson->sizes[top] == size);
}

static void watch_links(void *context, const struct link *links, size_t count, mlp_row *values)
{
    struct lesson *lesson = context;
    for (uint32_t node = 0; node < 2 * lesson->leaves - 1; node++)
        if (!lesson->linkage->nodes[node].open) trace(lesson, node);
    for (size_t i = 0; i < count; i++) {
        struct arg_examples *examples = lesson->examples;
        if (random_uniform(&examples->random) >= lesson->taken) continue;
        struct arg_example example = example_of(values, LINK_FEATURES, i);
        label_link(lesson, &links[i], example.labels);
        PUSH(examples->at, examples->count, examples->capacity, example);
    }
}

int take_links(struct arg_examples *examples, const char *folder, const float *weights)
{
    const double links_per_join = 8;
    struct lesson lesson = {.examples = examples};
    if (lesson_open(&lesson, folder) < 0) return lesson_close(&lesson, -1);
    struct panel panel;
    struct blocks blocks;
    struct sweep sweep;
    panel_init(&panel, lesson.merge.header, &lesson.merge.chunk);
    blocks_cut(&blocks, &panel, &lesson.merge.chunk);
    sweep_init(&sweep, &panel, &blocks);
    sweep.linkage.weights = weights;
    sweep.linkage.context = &lesson;
    lesson.linkage = &sweep.linkage;
    for (uint32_t b = 0; b < blocks.count; b++) {
        lesson.taken = LINKS / (links_per_join * (b ? sweep.linkage.joined_count : panel.leaves));
        sweep.linkage.watch =
            choose_block(&lesson, blocks.at[b].where, LINK_TREES) ? watch_links : NULL;
        sweep_advance(&sweep);
    }
    sweep_free(&sweep);
    blocks_free(&blocks);
    arg_panel_free(&panel);
    return lesson_close(&lesson, 0);
}

/* A node is the likelier to be taken, the more pairs it joins. */
static void label_nodes(struct lesson *lesson)
{
    struct arg_examples *examples = lesson->examples;
    for (uint32_t node = lesson->leaves; node < 2 * lesson->leaves - 1; node++) {
        const uint32_t *children = lesson->replay.children[node];
        double share = 2.0 * built_size(lesson, children[0]) * built_size(lesson, children[1]) /
                       lesson->leaves / (lesson->leaves - 1);
        if (random_uniform(&examples->random) >= JOINS * (share + 1.0 / lesson->leaves) / 2)
            continue;
        struct arg_example example = lesson->latest[node];
        example.labels[JOIN_SHARE] = (float)share;
        for (int k = 0; k < SAMPLED_PAIRS; k++) {
            uint32_t leaf = any_leaf(lesson, children[0]);
            double time =
                true_time(lesson, true_ancestor(lesson, leaf, any_leaf(lesson, children[1])));
            example.labels[JOIN_MEAN] += (float)time / SAMPLED_PAIRS;
            example.labels[JOIN_MEAN_LOG] += (float)log(time) / SAMPLED_PAIRS;
        }
        PUSH(examples->at, examples->count, examples->capacity, example);
    }
}

/* A node keeps the time of its last join, so that is judged in all the blocks that follow. */
static void watch_joins(void *context, size_t first, size_t count, mlp_row *values)
{
    struct lesson *lesson = context;
    struct replay *replay = &lesson->replay;
    for (size_t i = 0; i < count; i++) {
        const struct piece_join *join = &replay->piece->joins[first + i];
        lesson->latest[join->node] = example_of(values, TIME_FEATURES, i);
        lesson->built_sizes[join->node] =
            lesson->built_sizes[join->children[0]] + lesson->built_sizes[join->children[1]];
        if (lesson->built_sizes[join->node] < lesson->leaves) continue;
        replay_next(replay);
        if (choose_block(lesson, replay->block->where, JOIN_TREES)) label_nodes(lesson);
    }
}

int take_joins(struct arg_examples *examples, const char *folder)
{
    struct lesson lesson = {.examples = examples};
    struct piece piece = {0};
    int result = lesson_open(&lesson, folder);
    if (result == 0) result = header_expect(lesson.merge.header, CONTENT_TMRCAS, folder);
    if (result == 0) result = piece_infer(&piece, &lesson.merge);
    if (result == 0) {
        double *ages = NEW(double, lesson.leaves);
        lesson.built_sizes = NEW(uint32_t, 2 * (size_t)lesson.leaves);
        for (uint32_t leaf = 0; leaf < lesson.leaves; leaf++) lesson.built_sizes[leaf] = 1;
        lesson.latest = NEW(struct arg_example, 2 * (size_t)lesson.leaves);
        replay_init(&lesson.replay, &piece);
        free(estimate_joins(&piece, lesson.merge.header, ages, watch_joins, &lesson));
        replay_free(&lesson.replay);
        free(ages);
    }
    piece_free(&piece);
    return lesson_close(&lesson, result);
}
