/* tmrca-tree: local trees and matrices of TMRCAs. */
#include <string.h>

#include "analysis/tree/trees.h"
#include "base/cli.h"
#include "base/staged_file.h"

struct options {
    struct tree_options trees;
    struct strings positions;
    const char *positions_file, *output, *matrix, *leaves;
};

static int open_outputs(struct options *o)
{
    const char *output = o->output ? o->output : "-";
    bool matrix_instead = o->matrix && !strcmp(o->matrix, output);
    if (!matrix_instead && !(o->trees.trees = output_open(output, OUTPUT_TEXT))) return -1;
    if (o->leaves && !(o->trees.leaves = output_open(o->leaves, OUTPUT_TEXT))) return -1;
    return o->matrix && !(o->trees.matrices = output_open(o->matrix, OUTPUT_TEXT)) ? -1 : 0;
}

static int run(struct options *o, const struct cli_args *args)
{
    struct bed requests = {0};
    struct merge merge = {0};
    int result = requests_read(&requests, &o->positions, o->positions_file);
    if (result == 0) result = merge_open(&merge, args->operands, args->count, EVERY_SHARD);
    if (result == 0) result = header_expect(merge.header, CONTENT_TMRCAS, merge.name);
    staged_group_begin();
    if (result == 0) result = open_outputs(o);
    if (result == 0) result = write_trees(&merge, &requests, &o->trees);
    if (o->trees.leaves) result = output_close(o->trees.leaves, result);
    if (o->trees.matrices) result = output_close(o->trees.matrices, result);
    if (o->trees.trees) result = output_close(o->trees.trees, result);
    merge_close(&merge);
    bed_free(&requests);
    return staged_group_finish(result);
}

int main(int argc, char **argv)
{
    struct options o = {.trees.time_unit = 1};
    const struct cli_option options[] = {
        CLI_LIST('p', "position", "CHROM:POS", &o.positions, "where to build a tree; may repeat"),
        CLI_TEXT('P', "positions-file", "FILE", &o.positions_file, "the same, from a table"),
        CLI_TEXT('s', "samples", "LIST", &o.trees.samples, "only these samples"),
        CLI_TEXT('S', "samples-file", "FILE", &o.trees.samples_file, "the same, from a file"),
        CLI_FLAG(0, "newick", &o.trees.bare, "print the trees alone, one a line"),
        CLI_OUTPUT_FILE(0, "matrix", "FILE", &o.matrix, "write the matrices too; - for instead"),
        CLI_OUTPUT_FILE(0, "leaves", "FILE", &o.leaves,
                        "write the leaves' alleles and populations"),
        CLI_GENERATION_TIME(&o.trees.time_unit),
        CLI_OUTPUT(&o.output),
        CLI_END,
    };
    const struct cli_tool tool = {
        "tmrca-tree", "[STREAM...]",
        "Print the local tree, and the matrix of TMRCAs, at chosen positions.", CLI_ANY_NUMBER,
        options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (!o.positions.count && !o.positions_file) cli_misuse("say where, with --position CHROM:POS");
    if (o.leaves && !strcmp(o.leaves, "-")) cli_misuse("--leaves needs a file");
    int result = run(&o, &args);
    strings_free(&o.positions);
    return cli_status(result);
}
