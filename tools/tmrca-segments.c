/* tmrca-segments: for each pair, the segments that are younger or older than a threshold. */
#include "analysis/segments/run.h"

enum { NOT_GIVEN = -1, DEFAULT_THRESHOLD = 200 };

struct given {
    double younger, older, least_cm;
    bool from_tmrcas;
};

static void settle(struct segment_options *o, const struct given *given)
{
    bool older = given->older != NOT_GIVEN, younger = given->younger != NOT_GIVEN;
    if (older && younger) cli_misuse("choose --younger or --older");
    if (o->partial &&
        (o->style.hap_ibd || o->style.join_switches || o->style.time_unit != NOT_GIVEN))
        cli_misuse("give --hap-ibd, --join-switches and --generation-time when merging, not with "
                   "--partial");
    if (o->style.time_unit == NOT_GIVEN) o->style.time_unit = 1;
    o->criteria_given = older || younger || given->least_cm != NOT_GIVEN || given->from_tmrcas;
    double threshold = older ? given->older : younger ? given->younger : DEFAULT_THRESHOLD;
    double least_cm =
        given->least_cm != NOT_GIVEN ? given->least_cm : (older ? 1000 : 100) / threshold;
    o->criteria =
        (struct segment_criteria){threshold, least_cm / 100, older, older || given->from_tmrcas};
}

int main(int argc, char **argv)
{
    struct segment_options o = {.style.time_unit = NOT_GIVEN};
    struct given given = {NOT_GIVEN, NOT_GIVEN, NOT_GIVEN, false};
    const struct cli_option options[] = {
        CLI_REAL(0, "younger", "GENERATIONS", &given.younger, LEAST_THRESHOLD, MOST_THRESHOLD,
                 "segments under this age (default 200)"),
        CLI_REAL(0, "older", "GENERATIONS", &given.older, LEAST_THRESHOLD, MOST_THRESHOLD,
                 "or tracts over this one"),
        CLI_REAL(0, "min-cm", "CM", &given.least_cm, 0, 1e6,
                 "at least this long (default 100 / age, or 1000 / age)"),
        CLI_FLAG(0, "from-tmrcas", &given.from_tmrcas, "take the stream's TMRCAs as they stand"),
        CLI_FLAG(0, "join-switches", &o.style.join_switches,
                 "one row for a segment, across switch errors"),
        CLI_FLAG(0, "hap-ibd", &o.style.hap_ibd, "print the columns of hap-ibd"),
        CLI_FLAG(0, "partial", &o.partial, "write a summary for tmrca-segments to merge later"),
        CLI_FLAG(0, "allow-gaps", &o.allow_gaps, "merge only some of the printed regions"),
        CLI_GENERATION_TIME(&o.style.time_unit),
        CLI_OUTPUT(&o.output),
        CLI_END,
    };
    const struct cli_tool tool = {"tmrca-segments", "[STREAM...]",
                                  "Find and date the segments that pairs share, or old tracts.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    settle(&o, &given);
    return cli_status(segments_run(&o, &args));
}
