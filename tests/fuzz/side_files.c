/* Flow fields, genetic maps and histories. One that is accepted must give finite TMRCAs. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fuzz/targets.h"

static void write_vcf(void)
{
    static const char vcf[] = "##fileformat=VCFv4.2\n##contig=<ID=chr1>\n"
                              "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n"
                              "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB\n"
                              "chr1\t100\t.\tA\tC\t.\t.\t.\tGT\t0|1\t0|0\n"
                              "chr1\t900\t.\tA\tC\t.\t.\t.\tGT\t0|1\t1|1\n"
                              "chr1\t2500\t.\tA\tC\t.\t.\t.\tGT\t0|0\t1|1\n"
                              "chr1\t9000\t.\tA\tC\t.\t.\t.\tGT\t1|0\t0|1\n";
    write_file("vcf", vcf, strlen(vcf));
}

static void finish_decoding(void)
{
    INSIST(tool_succeeds("gsmc-backward checkpoints -o tmrcas"));
    INSIST(tool_succeeds("pairs-view --shape-rate tmrcas"));
    INSIST(!printed_non_finite());
}

static void decode_with(struct input input, const char *name, const char *options)
{
    write_vcf();
    write_file(name, input.data, input.size);
    char *command = xformat("vcf2pairs vcf -o pairs %s %s", options, name);
    bool accepted = tool_succeeds(command);
    free(command);
    if (!accepted) return;
    INSIST(tool_succeeds("gsmc-forward --allow-thinned pairs -o checkpoints"));
    finish_decoding();
}

void fuzz_map(struct input input)
{
    static const char *const ways[] = {"--map", "--map-unit cM --map", "--map-unit M --map"};
    decode_with(input, "map", ways[input.way % COUNT_OF(ways)]);
}

void fuzz_history(struct input input)
{
    static const char *const ways[][2] = {
        {"history", "--demography"},
        {"history.demo", "--demography"},
        {"history", "--generation-time 29 --demography"},
        {"history", "--generation-time 29 --population A --demography"}};
    const char *const *way = ways[input.way % COUNT_OF(ways)];
    decode_with(input, way[0], way[1]);
}

void fuzz_flow(struct input input)
{
    static bool has_pairs;
    if (!has_pairs) {
        write_vcf();
        has_pairs = tool_succeeds("vcf2pairs vcf -o pairs");
        INSIST(has_pairs);
    }
    write_file("field", input.data, input.size);
    if (tool_succeeds(
            "gsmc-forward --allow-thinned --model flow --flow-field field pairs -o checkpoints"))
        finish_decoding();
}
