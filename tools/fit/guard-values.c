/* Print what vcf2pairs' guards see in a file. guards.sh sets their limits by that. */
#include "base/cli.h"
#include "base/output.h"
#include "chunking/chunker.h"
#include "popgen/limits.h"

static int print_values(struct chunker *chunker)
{
    struct chunk chunk = {0};
    int got;
    while ((got = chunker_chunk(chunker, &chunk)) > 0) {
    }
    chunk_free(&chunk);
    struct output *out = got == 0 ? output_open(NULL, OUTPUT_TEXT) : NULL;
    if (!out) return -1;
    const struct ascertainment *found = chunker_ascertainment(chunker);
    const struct loader *loader = chunker_loader(chunker);
    output_printf(out, "%g\t%g\t%g\t%g\t%g\n", loader->ahead->least_log_chance,
                  found->filtered_log_chance, found->excess, found->clustering,
                  linked_snps_ne(&loader->panel->linked) / LINKAGE_NE_FACTOR);
    return output_close(out, 0);
}

int main(int argc, char **argv)
{
    struct chunker_options chunking = {.pairs.random = 1, .ascertainment.design = DESIGN_SEQUENCE};
    struct rate_options *rates = &chunking.rates;
    const struct cli_option options[] = {
        CLI_REAL(0, "mu", "RATE", &rates->mu, 1e-15, 1, "as for vcf2pairs"),
        CLI_REAL(0, "rec", "RATE", &rates->rec, 0, 1, "likewise"),
        CLI_TEXT(0, "map", "FILE", &rates->map, "likewise"), CLI_END};
    const struct cli_tool tool = {
        "guard-values", "[VCF]",
        "Print the log chances of doubled samples and of a frequency filter, the "
        "excess of recombination, the clustering, and Ne by linkage.",
        1, options};
    chunking.path = cli_parse(&tool, argc, argv).operands[0];
    struct chunker *chunker = chunker_open(&chunking);
    int result = chunker ? print_values(chunker) : -1;
    chunker_close(chunker);
    return cli_status(result);
}
