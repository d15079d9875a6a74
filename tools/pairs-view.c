/* pairs-view: a stream as text or as a NumPy array. */
#include "analysis/view/views.h"
#include "base/cli.h"
#include "base/staged_file.h"
#include "base/suffix.h"

struct options {
    struct selection_options selection;
    const char *output, *pair_labels, *position_labels;
    bool header, shape_and_rate, npy;
    int value;
    double generation_time;
    int64_t rate_window;
};

enum { NOT_GIVEN = -1 };

static void settle(struct options *o)
{
    const struct selection_options *s = &o->selection;
    o->npy |= o->output && has_format_suffix(o->output, ".npy");
    if (o->header + o->npy + !!o->rate_window + o->shape_and_rate > 1)
        cli_misuse("choose one of --shape-rate, --npy, --breakpoint-rate and --header");
    if (!o->npy && (o->value != NOT_GIVEN || o->pair_labels || o->position_labels))
        cli_misuse("--value, --pair-labels and --position-labels go with --npy");
    if (o->header &&
        (s->pairs.count || s->pairs_file || s->samples || s->samples_file || s->region))
        cli_misuse("--header describes whole streams: it takes no selection");
    if (o->value == NOT_GIVEN) o->value = VALUE_TMRCA;
}

static int expect_content(const struct options *o, const struct merge *merge)
{
    const struct header *header = merge->header;
    if (header_expect(header, CONTENT_TMRCAS, merge->name) < 0) {
        report_note("--header describes any stream");
        return -1;
    }
    bool breakpoints = o->rate_window || o->value == VALUE_BREAKPOINT;
    if (breakpoints && !(header->planes & PLANE_BREAKPOINT))
        return fail("%s has no breakpoint probabilities: those come from cnn-tmrca", merge->name);
    if (!breakpoints && o->value != VALUE_TMRCA && !(header->planes & PLANE_SHAPE))
        return fail("%s has TMRCAs without posterior distributions", merge->name);
    return 0;
}

static int write_array(const struct options *o, struct view *view)
{
    struct output *pairs = NULL, *positions = NULL;
    bool failed =
        (o->pair_labels && !(pairs = output_open(o->pair_labels, OUTPUT_TEXT))) ||
        (o->position_labels && !(positions = output_open(o->position_labels, OUTPUT_TEXT)));
    int result = failed ? -1 : view_array(view, (enum array_value)o->value, pairs, positions);
    if (pairs) result = output_close(pairs, result);
    if (positions) result = output_close(positions, result);
    return result;
}

static int write_view(const struct options *o, struct view *view)
{
    if (o->npy) return write_array(o, view);
    if (o->rate_window) return view_breakpoint_rate(view, o->rate_window);
    return view_listing(view, o->shape_and_rate);
}

static int show_tmrcas(const struct options *o, const struct cli_args *args, struct output *out)
{
    struct view view = {.out = out, .time_unit = o->generation_time, .threads = args->threads};
    int result = merge_open(&view.merge, args->operands, args->count,
                            o->rate_window ? EVERY_SHARD : ANY_SHARDS);
    if (result == 0) result = expect_content(o, &view.merge);
    if (result == 0) result = selection_init(&view.selection, &o->selection, view.merge.header);
    if (result == 0) result = write_view(o, &view);
    selection_free(&view.selection);
    merge_close(&view.merge);
    return result;
}

static int show_briefs(const struct cli_args *args, struct output *out)
{
    output_printf(out, "field\tvalue\n");
    for (size_t i = 0; i < args->count; i++)
        if (view_brief(args->operands[i], out) < 0) return -1;
    return 0;
}

int main(int argc, char **argv)
{
    struct options o = {.value = NOT_GIVEN, .generation_time = 1};
    const struct cli_option options[] = {
        CLI_TEXT('r', "region", "REGION", &o.selection.region,
                 "only CHROM or CHROM:FROM-TO, or several"),
        CLI_LIST(0, "pair", "A,B", &o.selection.pairs,
                 "only this pair, or a sample's own; may repeat"),
        CLI_TEXT(0, "pairs", "FILE", &o.selection.pairs_file, "only these pairs, one a line"),
        CLI_TEXT('s', "samples", "LIST", &o.selection.samples, "only pairs among these samples"),
        CLI_TEXT('S', "samples-file", "FILE", &o.selection.samples_file, "the same, from a file"),
        CLI_FLAG(0, "shape-rate", &o.shape_and_rate, "add the gamma posterior's shape and rate"),
        CLI_FLAG(0, "npy", &o.npy, "write a NumPy array of pairs by positions"),
        CLI_CHOICE(0, "value", ARRAY_VALUES, &o.value, "what the array holds (default tmrca)"),
        CLI_OUTPUT_FILE(0, "pair-labels", "FILE", &o.pair_labels, "list the array's rows here"),
        CLI_OUTPUT_FILE(0, "position-labels", "FILE", &o.position_labels, "list its columns here"),
        CLI_INT(0, "breakpoint-rate", "BP", &o.rate_window, 1, 1e12,
                "print the rate of breakpoints in windows of this size"),
        CLI_FLAG(0, "header", &o.header, "describe the streams, whatever they hold"),
        CLI_GENERATION_TIME(&o.generation_time),
        CLI_OUTPUT(&o.output),
        CLI_END,
    };
    const struct cli_tool tool = {"pairs-view", "[STREAM...]",
                                  "Print pairwise TMRCAs as text or as a NumPy array.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    settle(&o);

    staged_group_begin();
    struct output *out = output_open(o.output, o.npy ? OUTPUT_BINARY : OUTPUT_TEXT);
    int result = !out ? -1 : o.header ? show_briefs(&args, out) : show_tmrcas(&o, &args, out);
    strings_free(&o.selection.pairs);
    return cli_status(staged_group_finish(output_close(out, result)));
}
