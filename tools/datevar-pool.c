/* datevar-pool: ages from several populations, pooled. */
#include "analysis/ages/pool_tables.h"
#include "base/cli.h"
#include "base/overwrite.h"

int main(int argc, char **argv)
{
    enum { CALIBRATED, PAPER };
    int rule = CALIBRATED;
    double unit = 1;
    const char *path = NULL;
    const struct cli_option options[] = {
        CLI_CHOICE(0, "rule", "calibrated|paper", &rule,
                   "pool calibrated ages where there are any (the default), or only the bounds"),
        CLI_GENERATION_TIME(&unit),
        CLI_OUTPUT(&path),
        CLI_END,
    };
    const struct cli_tool tool = {"datevar-pool", "TABLE...",
                                  "Pool the ages that datevar gave in several populations.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    if (expect_unlike_tables(path, args.operands, args.count, "populations") < 0) return 1;
    struct output *out = output_open(path, OUTPUT_TEXT);
    if (!out) return 1;
    return cli_status(
        output_close(out, pool_tables(args.operands, args.count, rule == PAPER, unit, out)));
}
