/* gsmc-forward: the forward pass of the gamma filter. */
#include <stdlib.h>

#include "filter/filter.h"
#include "flow/model.h"
#include "input/thinned.h"
#include "stream/stage.h"

struct job {
    struct reader reader;
    struct filter filter;
    bool densities, allow_thinned;
    const char *field_path;
    struct bytes field;
};

static int begin_chunk(void *context, struct chunk *chunk)
{
    struct job *job = context;
    if (!job->allow_thinned && chunk_looks_thinned(&job->reader.header, chunk))
        return fail(
            "contig %s looks like SNP-array or otherwise thinned data: its allele frequencies and "
            "linkage do not fit sequence at this mu and recombination rate. Use cnn-tmrca --model "
            "array, or --allow-thinned to decode it as sequence all the same",
            chunk->contig);
    filter_begin_chunk(&job->filter, chunk);
    if (job->densities) filter_set_rows(&job->filter, chunk);
    return 0;
}

static int work(void *context, int worker, const struct chunk *chunk, struct batch *batch)
{
    const struct job *job = context;
    (void)worker, (void)chunk;
    (job->densities ? filter_densities : filter_forward)(&job->filter, batch);
    return 0;
}

static int run(struct job *job, const struct filter_model *model, const char *output,
               const struct cli_args *args)
{
    static const struct stage stage = {begin_chunk, work};
    struct reader *reader = &job->reader;
    if ((job->field_path && flow_constants(&job->field, job->field_path) < 0) ||
        reader_open_for(reader, args->operands[0], CONTENT_PAIRS) < 0 ||
        filter_open(&job->filter, model, &reader->header, job->field_path ? &job->field : NULL) < 0)
        return -1;
    struct stage_product checkpoints = {output, CONTENT_CHECKPOINTS, model->name, 0,
                                        job->filter.constants};
    struct stage_product densities = {output, CONTENT_TMRCAS, model->densities_name, PLANE_SHAPE,
                                      job->filter.constants};
    return stage_run(&stage, job, reader, job->densities ? &densities : &checkpoints, args);
}

int main(int argc, char **argv)
{
    struct job job = {0};
    const char *output = NULL;
    int model = 0;
    const struct cli_option options[] = {
        CLI_CHOICE(0, "model", FILTER_MODEL_NAMES, &model, "the filter (default gamma)"),
        CLI_TEXT(0, "flow-field", "FILE", &job.field_path, "from gsmc-flow, for --model flow"),
        CLI_FLAG(0, "densities", &job.densities, "write the forward densities, as TMRCAs"),
        CLI_FLAG(0, "allow-thinned", &job.allow_thinned, "decode data that look like an array"),
        CLI_OUTPUT(&output),
        CLI_END};
    const struct cli_tool tool = {
        "gsmc-forward", "[STREAM]",
        "Run the forward pass on pairs from vcf2pairs, and write checkpoints for gsmc-backward.", 1,
        options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (job.field_path && filter_models[model] != &flow_model)
        cli_misuse("--flow-field goes with --model flow");
    int result = run(&job, filter_models[model], output, &args);
    free(job.field.data);
    filter_close(&job.filter);
    reader_close(&job.reader);
    return cli_status(result);
}
