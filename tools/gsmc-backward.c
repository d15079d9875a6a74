/* gsmc-backward: the backward pass of the gamma filter, which yields posterior TMRCAs. */
#include "stream/stage.h"

#include "base/cli.h"
#include "tmrca/filters.h"

static int begin_chunk(void *filter, struct chunk *chunk)
{
    filter_begin_chunk(filter, chunk);
    filter_set_rows(filter, chunk);
    return 0;
}

static int work(void *filter, int worker, const struct chunk *chunk, struct batch *batch)
{
    (void)worker, (void)chunk;
    return filter_backward(filter, batch);
}

static int run(struct reader *reader, struct filter *filter, const char *output,
               const struct cli_args *args)
{
    static const struct stage stage = {begin_chunk, work};
    if (reader_open_for(reader, args->operands[0], CONTENT_CHECKPOINTS) < 0 ||
        filter_resume(filter, &reader->header) < 0)
        return -1;
    reader->sparse = filter->model->sparse;
    struct stage_product posteriors = {output, CONTENT_TMRCAS, filter->model->name, PLANE_SHAPE,
                                       filter->constants};
    return stage_run(&stage, filter, reader, &posteriors, args->command, args->threads);
}

int main(int argc, char **argv)
{
    const char *output = NULL;
    const struct cli_option options[] = {CLI_OUTPUT(&output), CLI_END};
    const struct cli_tool tool = {
        "gsmc-backward", "[STREAM]",
        "Run the backward pass on checkpoints from gsmc-forward, and write posterior TMRCAs.", 1,
        options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    struct reader reader;
    struct filter filter = {0};
    int result = run(&reader, &filter, output, &args);
    filter_close(&filter);
    reader_close(&reader);
    return cli_status(result);
}
