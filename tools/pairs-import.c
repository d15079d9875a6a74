/* pairs-import: another program's TMRCAs, in place of inference. */
#include <string.h>

#include "tmrca/import/join.h"

struct options {
    const char *table, *array, *pair_labels, *position_labels, *output;
    int64_t reach;
    double generation_time;
};

static int run(const struct options *o, const struct cli_args *args)
{
    struct reader reader;
    struct roster roster = {0};
    struct foreign foreign = {.roster = &roster, .time_unit = o->generation_time};
    int result = reader_open_for(&reader, args->operands[0], CONTENT_PAIRS);
    if (result == 0) result = roster_init(&roster, &reader.header);
    if (result == 0) {
        result = o->table
                     ? foreign_read_table(&foreign, o->table)
                     : foreign_read_array(&foreign, o->array, o->pair_labels, o->position_labels);
    }
    if (result == 0) result = foreign_join(&foreign, o->reach, &reader, o->output, args);
    foreign_free(&foreign);
    roster_free(&roster);
    reader_close(&reader);
    return result;
}

int main(int argc, char **argv)
{
    struct options o = {.reach = -1, .generation_time = 1};
    const struct cli_option options[] = {
        CLI_TEXT(0, "table", "FILE", &o.table, "with columns chrom pos hap_a hap_b tmrca"),
        CLI_TEXT(0, "npy", "FILE", &o.array, "or a NumPy array of pairs by positions"),
        CLI_TEXT(0, "pair-labels", "FILE", &o.pair_labels, "its rows, as hap_a hap_b"),
        CLI_TEXT(0, "position-labels", "FILE", &o.position_labels, "its columns, as chrom pos"),
        CLI_INT(0, "nearest", "BP", &o.reach, 0, 1e12,
                "take the nearest TMRCA within this distance"),
        CLI_REAL(0, "generation-time", "YEARS", &o.generation_time, 1e-6, 1e4,
                 "the times are in years"),
        CLI_OUTPUT(&o.output),
        CLI_END,
    };
    const struct cli_tool tool = {"pairs-import", "[STREAM]",
                                  "Put another program's TMRCAs on the stream from vcf2pairs.", 1,
                                  options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (!o.table == !o.array) cli_misuse("name the TMRCAs with either --table or --npy");
    if (!o.array != !o.pair_labels || !o.array != !o.position_labels)
        cli_misuse("--npy, --pair-labels and --position-labels go together");
    if (o.table && !strcmp(o.table, "-") && !strcmp(args.operands[0], "-"))
        cli_misuse("the table and the stream cannot both be standard input");
    return cli_status(run(&o, &args));
}
