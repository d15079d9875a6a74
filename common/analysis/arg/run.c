#include "analysis/arg/run.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/arg/assembly.h"
#include "analysis/arg/files.h"
#include "analysis/arg/infer.h"
#include "stream/summary.h"

#define CONSUMER "tmrca-arg"
enum { SUMMARY_VERSION = 1 };

struct arg_run {
    const struct arg_options *options;
    const char *command;
    struct merge merge;
    struct summary_source source;
    struct arg_files files;
    struct assembly assembly; /* of the current contig; zeroed before the first */
    size_t contigs, edges, uncut_edges;
};

static int check_stream(struct arg_run *run)
{
    const struct merge *merge = &run->merge;
    if (summary_read_source(merge, CONSUMER, &run->source) < 0) return -1;
    if (header_expect_sites(merge->header, merge->name) < 0) return -1;
    const struct bytes *settings = &run->source.settings;
    if (merge->header->content == CONTENT_SUMMARY &&
        (settings->size != 1 || settings->data[0] != SUMMARY_VERSION))
        return fail("%s is a summary from another version of " CONSUMER, merge->name);
    if (merge->header->pair_choice == PAIRS_WITHIN && merge->header->samples.count > 1)
        return fail("%s has only pairs within samples, and its haplotypes may not be phased: "
                    "leave out --within, or use vcf2pairs --near 8",
                    merge->name);
    return 0;
}

static int decode_part(void *piece, const struct bytes *part)
{
    piece_free(piece);
    return piece_decode(piece, part) ? 0 : fail("a summary is damaged");
}

/* Moves to the next chunk. Returns 1, or 0 after the last, or -1. Free the piece either way. */
static int next_piece(struct merge *merge, struct piece *piece)
{
    int got = merge_chunk(merge);
    if (got <= 0) return got;
    got = merge->header->content == CONTENT_SUMMARY ? summary_parts(merge, decode_part, piece)
                                                    : piece_infer(piece, merge);
    return got < 0 ? -1 : 1;
}

static int write_summary(struct arg_run *run)
{
    uint8_t version = SUMMARY_VERSION;
    struct summary_source source = {run->source.method, {&version, sizeof version, 0}};
    struct summary_writer *writer =
        summary_open(run->options->output, &run->merge, CONSUMER, &source, run->command);
    if (!writer) return -1;
    struct piece piece = {0};
    struct bytes payload = {0};
    int got = 0;
    while (got >= 0 && (got = next_piece(&run->merge, &piece)) > 0) {
        payload.size = 0;
        piece_encode(&piece, &payload);
        piece_free(&piece);
        got = summary_write(writer, &run->merge, &payload, KEEP_DATA);
    }
    piece_free(&piece);
    free(payload.data);
    return summary_close(writer, got);
}

static int finish_contig(struct arg_run *run, bool is_last)
{
    struct assembly *assembly = &run->assembly;
    int result = assembly_flush(assembly);
    if (result == 0) result = tables_finish(&assembly->tables, run->merge.header, run->command);
    if (result == 0)
        result = arg_files_write(&run->files, &assembly->tables, !is_last || run->contigs > 1);
    run->edges += assembly->tables.edge_count;
    run->uncut_edges += assembly->uncut_edges;
    assembly_free(assembly);
    return result;
}

static int add_piece(struct arg_run *run, struct piece *piece)
{
    const struct chunk *chunk = &run->merge.chunk;
    if (!run->contigs || compare_contigs(run->assembly.tables.contig, chunk->contig)) {
        if (run->contigs && finish_contig(run, false) < 0) return -1;
        assembly_init(&run->assembly, run->merge.header, chunk->contig, run->options->bridge);
        run->contigs++;
    }
    return assembly_add(&run->assembly, chunk, piece);
}

static int write_trees(struct arg_run *run)
{
    struct piece piece = {0};
    int got = arg_files_open(&run->files, run->options->output, run->options->text);
    while (got >= 0 && (got = next_piece(&run->merge, &piece)) > 0) got = add_piece(run, &piece);
    if (got == 0)
        got = run->contigs ? finish_contig(run, true) : fail("%s has no sequence", run->merge.name);
    piece_free(&piece);
    assembly_free(&run->assembly);
    if (arg_files_close(&run->files, got) < 0) return -1;
    if (run->contigs > 1)
        report_note("each of the %zu contigs has its name in that of its output", run->contigs);
    if (run->edges > 2 * run->uncut_edges)
        report_note(
            "unobserved sequence cuts %zu edges into %zu; with --bridge, trees go on across "
            "short gaps",
            run->uncut_edges, run->edges);
    return 0;
}

int infer_arg(const struct arg_options *options, const struct cli_args *args)
{
    struct arg_run run = {options, .command = args->command};
    /* A node's time needs all the pairs at once, so no summary is of some shards only. */
    enum shard_rule rule = summary_rule(false, options->partial || options->allow_gaps);
    int result = merge_open(&run.merge, args->operands, args->count, rule);
    if (result == 0) result = check_stream(&run);
    if (result == 0) result = options->partial ? write_summary(&run) : write_trees(&run);
    merge_close(&run.merge);
    return result;
}
