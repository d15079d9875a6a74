/* vcf2pairs: read a VCF, a population's parameters and a choice of pairs, and start the stream. */
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "base/number.h"
#include "chunking/balance.h"
#include "chunking/chunker.h"
#include "chunking/flanks.h"
#include "chunking/job_options.h"
#include "chunking/pairs/near.h"
#include "stream/writer.h"

/* From here on, all pairs take about a CPU minute for each 20,000 sites. */
enum { MANY_PAIRS = 2000000 };

struct command {
    struct chunker_options chunker;
    const char *output, *shard;
    int64_t regions;
    struct cli_args args;
};

/* One table, so that --help shows it in this order. */
static void parse_options(struct command *command, int argc, char **argv)
{
    struct chunker_options *chunker = &command->chunker;
    struct rate_options *rates = &chunker->rates;
    struct pair_options *pairs = &chunker->pairs;
    struct ascertainment_options *found = &chunker->ascertainment;
    double rec = -1;
    // clang-format off
    const struct cli_option options[] = {
        CLI_REAL(0, "mu", "RATE", &rates->mu, 1e-15, 1, "mutations per bp per generation (1.25e-8)"),
        CLI_TEXT(0, "mu-map", "FILE", &rates->mu_map, "bedGraph of mutation rates, or of factors of --mu"),
        CLI_TEXT(0, "map", "FILE", &rates->map, "genetic map: HapMap, PLINK, pyrho, deCODE and more"),
        CLI_CHOICE(0, "map-unit", "auto|cM|M", &rates->map_unit, "of the map's genetic positions"),
        CLI_REAL(0, "rec", "RATE", &rec, 0, 1, "uniform recombination rate per bp (1e-8)"),
        CLI_REAL(0, "ne", "N", &rates->ne, 1, 1e12, "a constant diploid size (default: a history from the data)"),
        CLI_TEXT(0, "sizes", "G:N,...", &rates->sizes, "generations and sizes; --ne stretches them"),
        CLI_TEXT(0, "demography", "FILE", &rates->demography, "size history: a table, SMC++, MSMC2, Relate and more"),
        CLI_TEXT(0, "population", "LABEL", &rates->population, "which of several histories in that file"),
        CLI_REAL(0, "generation-time", "YEARS", &rates->generation_time, 1e-6, 1e4, "for a history in years"),
        CLI_REAL(0, "theta", "X", &rates->theta, 1e-12, 1, "4 Ne mu, per bp"),
        CLI_REAL(0, "rho", "X", &rates->rho, 1e-15, 4, "4 Ne rec, per bp"),
        CLI_REAL(0, "rho-over-theta", "X", &rates->rho_over_theta, 1e-9, 1e6, "rec / mu"),
        CLI_CHOICE(0, "design", "auto|sequence|array", &found->design, "how the variants were found (auto)"),
        CLI_TEXT(0, "kept", "COUNT|MAF|all", &found->kept, "the lowest that the file kept (default: found)"),
        CLI_TEXT(0, "wrong-ancestral", "SHARE", &found->wrong_ancestral, "of the ancestral alleles (default: found)"),
        CLI_TEXT('r', "region", "REGION", &chunker->region, "CONTIG or CONTIG:FROM-TO; commas separate several"),
        CLI_TEXT('s', "samples", "LIST", &chunker->samples, "samples, separated by commas; ^LIST for the others"),
        CLI_TEXT('S', "samples-file", "FILE", &chunker->samples_file, "samples, one a line; ^FILE for the others"),
        CLI_FLAG(0, "force-samples", &chunker->force_samples, "leave out listed samples that the VCF lacks"),
        CLI_TEXT(0, "populations", "FILE", &chunker->populations, "rows of a sample and its population"),
        CLI_TEXT(0, "sample-ages", "FILE", &chunker->sample_ages, "rows of a sample and its age in generations"),
        CLI_CHOICE(0, "ploidy", "auto|1|2", &chunker->ploidy, "of samples written as diploids (auto)"),
        CLI_FLAG(0, "within", &pairs->within, "pair only the two haplotypes of each sample"),
        CLI_TEXT(0, "against", "FILE", &pairs->against, "pair these samples with the other chosen ones"),
        CLI_TEXT(0, "pairs", "FILE", &pairs->list, "pairs to decode, such as S1.0 S2.1, one a line"),
        CLI_INT(0, "random-pairs", "N", &pairs->random, 1, 1e13, "this many pairs, drawn at random"),
        CLI_INT(0, "near", "K", &pairs->near, 1, NEAR_MOST, "K near neighbours a haplotype, and random pairs"),
        CLI_INT(0, "seed", "N", &pairs->seed, 0, 1e15, "for --random-pairs and --near (1)"),
        CLI_TEXT(0, "shard", "I/N", &command->shard, "only part I of N of the pairs"),
        CLI_LIST(0, "include", "BED", &chunker->include, "callable sequence; may repeat"),
        CLI_LIST(0, "exclude", "BED", &chunker->exclude, "sequence that is not callable; may repeat"),
        CLI_TEXT(0, "sample-masks", "FILE", &chunker->sample_masks, "rows of a sample and its callable BED"),
        CLI_FLAG(0, "keep-gaps", &chunker->keep_gaps, "take long gaps without variants as observed"),
        CLI_TEXT(0, "ancestral", "FASTA", &chunker->ancestral, "ancestral sequence (default: INFO/AA)"),
        CLI_FLAG(0, "dosages", &chunker->dosages, "carry HDS or AP1/AP2 dosages, for cnn-tmrca"),
        CLI_INT(0, "stride", "BP", &chunker->stride, 1, 1e9, "report on a grid instead of at sites"),
        CLI_FLAG(0, "at-sites", &chunker->at_sites, "with --stride, report at sites too"),
        CLI_INT(0, "chunk-sites", "N", &chunker->chunk_sites, 1, MOST_CORE, "most sites in a chunk's core"),
        CLI_FLAG(0, "estimate", &chunker->estimate, "print the options that the whole input implies"),
        CLI_INT(0, "print-regions", "N", &command->regions, 1, 1e6, "print N balanced arguments for -r"),
        CLI_OUTPUT(&command->output),
        CLI_END};
    // clang-format on
    const struct cli_tool tool = {"vcf2pairs", "[VCF|BCF]",
                                  "Start a stream from phased variants and a choice of pairs.", 1,
                                  options};
    command->args = cli_parse(&tool, argc, argv);
    if (rec >= 0) rates->rec = MAX(rec, NO_RECOMBINATION);
    chunker->path = command->args.operands[0];
    chunker->threads = command->args.threads;
}

static void parse_shard(const char *text, struct pair_options *pairs)
{
    char *copy = xstrdup(text), *second = copy, *first = strsep(&second, "/");
    int64_t part = 0, parts = 0;
    bool sound = second && parse_integer(first, &part) && parse_integer(second, &parts);
    free(copy);
    if (!sound || part < 1 || part > parts || parts > MOST_SHARDS)
        cli_misuse("--shard takes I/N, with I from 1 to N and N up to %d, not \"%s\"", MOST_SHARDS,
                   text);
    pairs->shard = (uint32_t)part - 1;
    pairs->shards = (uint32_t)parts;
}

static void check_options(const struct command *command)
{
    const struct rate_options *rates = &command->chunker.rates;
    const struct pair_options *pairs = &command->chunker.pairs;
    int sizes = (rates->ne > 0 || rates->sizes) + !!rates->demography;
    if (sizes > 1)
        cli_misuse("give only one of %s and --demography", rates->sizes ? "--sizes" : "--ne");
    if (sizes && rates->mu > 0 && rates->theta > 0)
        cli_misuse("--theta follows from --mu and the population's size: give only two of them");
    if (!!rates->map + (rates->rec > 0) + (rates->rho > 0) + (rates->rho_over_theta > 0) > 1)
        cli_misuse("give only one of --map, --rec, --rho and --rho-over-theta");
    if (!rates->demography && (rates->population || rates->generation_time > 0))
        cli_misuse("--population and --generation-time describe a --demography file; to print "
                   "years, give --generation-time to the last stage");
    if (rates->map_unit && !rates->map) cli_misuse("--map-unit needs --map");
    if (pairs->within + !!pairs->against + !!pairs->list + !!pairs->random + !!pairs->near > 1)
        cli_misuse("give only one of --within, --against, --pairs, --random-pairs and --near");
    if (command->chunker.samples && command->chunker.samples_file)
        cli_misuse("give only one of -s and -S");
    if (command->regions && (command->chunker.estimate || command->chunker.region))
        cli_misuse("--print-regions goes with neither --estimate nor -r");
}

static void announce_many_pairs(const struct header *header)
{
    uint64_t haplotypes = header_haplotypes(header), pairs = haplotypes * (haplotypes - 1) / 2;
    if (header->pair_choice != PAIRS_ALL || pairs < MANY_PAIRS) return;
    /* Rough, from the benchmark `large`: CPU seconds for a unit of θ, from here to datevar. */
    const double a_pair = 3e-9, a_near_haplotype = 1e-7, theta = 1e6 * header_theta(header);
    report_note("%llu haplotypes make %llu pairs, whose ages take about %g CPU seconds a Mb. With "
                "--near %d they take about %g; for a scan, --random-pairs does likewise",
                (unsigned long long)haplotypes, (unsigned long long)pairs,
                round_to_digits(a_pair * theta * (double)pairs, 1), NEAR_USUAL,
                round_to_digits(a_near_haplotype * theta * (double)haplotypes, 1));
}

static int write_stream(struct chunker *chunker, const struct command *command)
{
    announce_many_pairs(chunker_header(chunker));
    struct writer *writer =
        writer_open(command->output, chunker_header(chunker), command->args.command);
    if (!writer) return -1;
    struct chunk chunk = {0};
    struct batch batch = {0};
    bool any_pairs = false, any_points = false;
    int got = 0;
    while (got == 0 && (got = chunker_chunk(chunker, &chunk)) > 0) {
        any_points |= chunk.point_count > 0;
        any_pairs |= chunk.pair_count > 0;
        got = writer_chunk(writer, &chunk);
        while (got == 0 && chunker_batch(chunker, &batch)) got = writer_batch(writer, &batch);
    }
    if (got == 0 && any_points && !any_pairs && command->chunker.pairs.shards < 2 &&
        !command->chunker.region)
        got = fail("none of the chosen pairs exists: their samples are haploid, or have no calls");
    if (got == 0) chunker_report(chunker);
    chunk_free(&chunk);
    return writer_close(writer, got);
}

/* For --estimate and --print-regions, which read everything and then print. */
static int print_for_jobs(struct chunker *chunker, const struct command *command)
{
    struct chunk chunk = {0};
    struct balance balance = {0};
    int got;
    while ((got = chunker_chunk(chunker, &chunk)) > 0)
        if (command->regions) balance_add(&balance, &chunk);
    struct chunker_options implied;
    if (got == 0 && command->chunker.estimate) got = chunker_estimate(chunker, &implied);
    struct output *out = got == 0 ? output_open(command->output, OUTPUT_TEXT) : NULL;
    if (out) chunker_report(chunker);
    if (out && command->regions) balance_print(&balance, (uint64_t)command->regions, out);
    if (out && command->chunker.estimate) print_job_options(out, &implied);
    balance_free(&balance);
    chunk_free(&chunk);
    return out ? output_close(out, 0) : -1;
}

int main(int argc, char **argv)
{
    struct command command = {.chunker.pairs.seed = 1};
    parse_options(&command, argc, argv);
    check_options(&command);
    if (command.shard) parse_shard(command.shard, &command.chunker.pairs);
    struct chunker *chunker = chunker_open(&command.chunker);
    int result = -1;
    if (chunker)
        result = command.chunker.estimate || command.regions ? print_for_jobs(chunker, &command)
                                                             : write_stream(chunker, &command);
    chunker_close(chunker);
    strings_free(&command.chunker.include);
    strings_free(&command.chunker.exclude);
    return cli_status(result);
}
