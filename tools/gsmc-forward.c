/* gsmc-forward: the forward pass of the gamma filter. */
#include <stdlib.h>

#include "base/cli.h"
#include "popgen/thinned.h"
#include "stream/stage.h"
#include "tmrca/filters.h"
#include "tmrca/flow/model.h"
#include "tmrca/gamma/constants.h"

struct forward_pass {
    struct reader reader;
    struct filter filter;
    bool densities, allow_thinned;
    const char *field_path, *constants_path;
    struct bytes constants;
};

static int begin_chunk(void *context, struct chunk *chunk)
{
    struct forward_pass *pass = context;
    if (!pass->allow_thinned && chunk_looks_thinned(&pass->reader.header, chunk))
        return fail(
            "contig %s looks like SNP-array or otherwise thinned data: its linkage does not fit "
            "sequence at this mu and recombination rate. Use cnn-tmrca --model "
            "array, or --allow-thinned to decode it as sequence all the same",
            chunk->contig);
    filter_begin_chunk(&pass->filter, chunk);
    if (pass->densities) filter_set_rows(&pass->filter, chunk);
    return 0;
}

static int work(void *context, int worker, const struct chunk *chunk, struct batch *batch)
{
    const struct forward_pass *pass = context;
    (void)worker, (void)chunk;
    (pass->densities ? filter_densities : filter_forward)(&pass->filter, batch);
    return 0;
}

static int run(struct forward_pass *pass, const struct filter_model *model, const char *output,
               const struct cli_args *args)
{
    static const struct stage stage = {begin_chunk, work};
    struct reader *reader = &pass->reader;
    if ((pass->field_path && flow_constants(&pass->constants, pass->field_path) < 0) ||
        (pass->constants_path &&
         gamma_constants_read(&pass->constants, pass->constants_path) < 0) ||
        reader_open_for(reader, args->operands[0], CONTENT_PAIRS) < 0 ||
        filter_open(&pass->filter, model, &reader->header,
                    pass->field_path || pass->constants_path ? &pass->constants : NULL) < 0)
        return -1;
    reader->sparse = model->sparse;
    struct stage_product checkpoints = {output, CONTENT_CHECKPOINTS, model->name, 0,
                                        pass->filter.constants};
    struct stage_product densities = {output, CONTENT_TMRCAS, model->densities_name, PLANE_SHAPE,
                                      pass->filter.constants};
    return stage_run(&stage, pass, reader, pass->densities ? &densities : &checkpoints,
                     args->command, args->threads);
}

int main(int argc, char **argv)
{
    struct forward_pass pass = {0};
    const char *output = NULL;
    int model = 0;
    const struct cli_option options[] = {
        CLI_CHOICE(0, "model", FILTER_MODEL_NAMES, &model, "the filter (default gamma)"),
        CLI_TEXT(0, "flow-field", "FILE", &pass.field_path, "from gsmc-flow, for --model flow"),
        CLI_TEXT(0, "constants", "FILE", &pass.constants_path,
                 "of another fit, for the default model"),
        CLI_FLAG(0, "densities", &pass.densities, "write the forward densities, as TMRCAs"),
        CLI_FLAG(0, "allow-thinned", &pass.allow_thinned, "decode data that look like an array"),
        CLI_OUTPUT(&output),
        CLI_END};
    const struct cli_tool tool = {
        "gsmc-forward", "[STREAM]",
        "Run the forward pass on pairs from vcf2pairs, and write checkpoints for gsmc-backward.", 1,
        options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (pass.field_path && filter_models[model] != &flow_model)
        cli_misuse("--flow-field goes with --model flow");
    if (pass.constants_path && filter_models[model] == &flow_model)
        cli_misuse("--constants goes with --model gamma");
    int result = run(&pass, filter_models[model], output, &args);
    free(pass.constants.data);
    filter_close(&pass.filter);
    reader_close(&pass.reader);
    return cli_status(result);
}
