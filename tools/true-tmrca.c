/* true-tmrca: a simulation's true TMRCAs, in place of inference. */
#include "base/cli.h"
#include "stream/stage.h"
#include "tmrca/truth/tmrca.h"

static int begin_chunk(void *genealogy, struct chunk *chunk)
{
    chunk_row_per_point(chunk);
    return genealogy_contig(genealogy, chunk->contig) ? 0 : -1;
}

static int work(void *genealogy, int worker, const struct chunk *chunk, struct batch *batch)
{
    (void)worker;
    return truth_fill_batch(genealogy, chunk, batch);
}

int main(int argc, char **argv)
{
    const char *path = NULL;
    struct stage_product product = {.content = CONTENT_TMRCAS, .method = "truth"};
    const struct cli_option options[] = {
        CLI_TEXT('g', "genealogy", "FILE", &path, "genealogy.tsv.gz from coalpipe-simulate"),
        CLI_OUTPUT(&product.path),
        CLI_END,
    };
    const struct cli_tool tool = {"true-tmrca", "[STREAM]",
                                  "Put a simulation's true TMRCAs on the stream from vcf2pairs.", 1,
                                  options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (!path) cli_misuse("name the simulation's genealogy.tsv.gz with --genealogy");

    struct reader reader;
    struct genealogy genealogy = {0};
    int result = reader_open_for(&reader, args.operands[0], CONTENT_PAIRS);
    if (result == 0) result = genealogy_read(&genealogy, path, &reader.header);
    if (result == 0)
        result = stage_run(&(struct stage){begin_chunk, work}, &genealogy, &reader, &product,
                           args.command, args.threads);
    genealogy_free(&genealogy);
    reader_close(&reader);
    return cli_status(result);
}
