#include "analysis/tree/trees.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/tree/leaves.h"
#include "analysis/tree/matrices.h"
#include "analysis/tree/newick.h"
#include "stream/codes.h"

struct tree_run {
    const struct tree_options *options;
    const struct chunk *chunk;
    struct roster roster;
    bool *wanted;
    double *means;
    const char **columns; /* of the table of matrices, once it has begun */
    uint32_t column_count;
};

/* One of a chunk's matrices. */
struct local_tree {
    const struct matrices *matrices;
    const uint16_t *codes;
    int64_t asked, position;
    struct tree tree; /* no joins if a pair has no TMRCA */
};

static void warn_if_far(const struct chunk *chunk, const struct local_tree *local, int64_t stride)
{
    enum { FAR_BP = 20000 };
    if (llabs(local->position - local->asked) > MAX(FAR_BP, stride))
        report_warning("the nearest TMRCAs to %s:%lld are at %lld: is it in a mask or a gap?",
                       chunk->contig, (long long)local->asked + 1, (long long)local->position + 1);
}

static void build_tree(const struct tree_run *run, struct local_tree *local)
{
    size_t cells = triangle_size(local->matrices->leaves), known = 0;
    double *times = NEW(double, cells);
    for (; known < cells && local->codes[known] != MEAN_NONE; known++)
        times[known] = run->means[local->codes[known]];
    if (known == cells)
        local->tree = upgma(times, local->matrices->leaves);
    else
        report_warning("no tree at %s:%lld: some pairs have no TMRCA there", run->chunk->contig,
                       (long long)local->position + 1);
    free(times);
}

static void write_tree(const struct tree_run *run, const struct local_tree *local,
                       struct output *out)
{
    char *text = local->tree.joins ? newick_text(&local->tree, local->matrices->names) : NULL;
    if (run->options->bare) {
        output_line(out, text ? text : ";");
    } else {
        output_text(out, run->chunk->contig);
        output_integer(out, local->position + 1);
        output_integer(out, local->asked + 1);
        output_text(out, text ? text : "NA");
        output_end_row(out);
    }
    free(text);
}

static int begin_matrices(struct tree_run *run, const struct matrices *matrices, struct output *out)
{
    size_t size = matrices->leaves * sizeof *matrices->names;
    if (run->columns) {
        if (matrices->leaves == run->column_count && !memcmp(run->columns, matrices->names, size))
            return 0;
        return fail("ploidy changes between the positions, so their matrices cannot share a table: "
                    "ask for them separately");
    }
    run->columns = memcpy(NEW(const char *, matrices->leaves), matrices->names, size);
    run->column_count = matrices->leaves;
    static const char *const lead[] = {"chrom", "pos", "haplotype", "order"};
    for (size_t i = 0; i < COUNT_OF(lead); i++) output_text(out, lead[i]);
    for (uint32_t i = 0; i < matrices->leaves; i++) output_text(out, matrices->names[i]);
    output_end_row(out);
    return 0;
}

static void write_matrix(const struct tree_run *run, const struct local_tree *local,
                         struct output *out)
{
    uint32_t *places = local->tree.joins ? tree_leaf_places(&local->tree) : NULL;
    for (uint32_t a = 0; a < local->matrices->leaves; a++) {
        output_text(out, run->chunk->contig);
        output_integer(out, local->position + 1);
        output_text(out, local->matrices->names[a]);
        output_real(out, places ? (double)places[a] + 1 : NAN);
        for (uint32_t b = 0; b < local->matrices->leaves; b++)
            output_real(out, a == b ? 0 : run->means[local->codes[triangle_index(a, b)]]);
        output_end_row(out);
    }
    free(places);
}

static int write_chunk(struct tree_run *run, struct merge *merge, const int64_t *positions,
                       size_t count)
{
    struct output *trees = run->options->trees, *tables = run->options->matrices;
    struct matrices matrices;
    int result = matrices_read(&matrices, merge, &run->roster, run->wanted, positions, count);
    if (result == 0 && tables) result = begin_matrices(run, &matrices, tables);
    for (size_t i = 0; result == 0 && i < count; i++) {
        struct local_tree local = {.matrices = &matrices,
                                   .codes = matrices.codes + i * triangle_size(matrices.leaves),
                                   .asked = positions[i],
                                   .position = run->chunk->points[matrices.points[i]].position};
        bool repeats = i && matrices.points[i] == matrices.points[i - 1];
        warn_if_far(run->chunk, &local, merge->header->stride);
        build_tree(run, &local);
        if (trees) write_tree(run, &local, trees);
        if (tables && !repeats) write_matrix(run, &local, tables);
        if (run->options->leaves)
            write_leaves(run->options->leaves, merge->header, run->chunk, &run->roster, run->wanted,
                         positions[i]);
        free(local.tree.joins);
        if ((trees && output_status(trees) < 0) || (tables && output_status(tables) < 0))
            result = -1;
    }
    matrices_free(&matrices);
    return result;
}

int write_trees(struct merge *merge, struct bed *requests, const struct tree_options *options)
{
    struct tree_run run = {
        .options = options, .chunk = &merge->chunk, .means = decoded_means(options->time_unit)};
    if (roster_init(&run.roster, merge->header) == 0)
        run.wanted = roster_choose(&run.roster, options->samples, options->samples_file);
    if (options->trees && !options->bare)
        output_printf(options->trees, "chrom\tpos\tasked\ttree\n");
    if (options->leaves) output_printf(options->leaves, LEAVES_HEADER);
    int got = run.wanted ? 0 : -1;
    while (got == 0 && (got = merge_chunk(merge)) > 0) {
        size_t count;
        int64_t *positions = requests_take(requests, run.chunk, &count);
        got = count ? write_chunk(&run, merge, positions, count) : 0;
        free(positions);
    }
    roster_free(&run.roster);
    free(run.wanted);
    free(run.means);
    free(run.columns);
    return got < 0 ? -1 : requests_expect_none(requests);
}
