/* A VCF's records, and regions. The header is fixed, so htslib takes no input for another format.
 */
#include <stdlib.h>
#include <string.h>

#include "formats/regions.h"
#include "fuzz/targets.h"

static void write_vcf(const uint8_t *records, size_t size)
{
    static const char header[] = "##fileformat=VCFv4.2\n##contig=<ID=1>\n"
                                 "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n"
                                 "##FORMAT=<ID=HDS,Number=2,Type=Float,Description=\"\">\n"
                                 "##FORMAT=<ID=AP1,Number=A,Type=Float,Description=\"\">\n"
                                 "##FORMAT=<ID=AP2,Number=A,Type=Float,Description=\"\">\n"
                                 "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\tB\tC\n";
    struct bytes text = {0};
    bytes_append(&text, header, strlen(header));
    bytes_append(&text, records, size);
    write_file("vcf", text.data, text.size);
    free(text.data);
}

static void read_regions(struct input input)
{
    char *text = xformat("%.*s", (int)input.size, (const char *)input.data);
    struct names known = {0};
    struct bed regions = {0};
    names_add(&known, "HLA:1");
    struct strings runs = {0};
    if (regions_parse(&regions, &runs, text, &known) == 0) {
        struct partition_part part;
        for (const char *rest = text; regions_next_part(&rest, &part);)
            INSIST(part.number <= part.count);
    }
    bed_free(&regions);
    strings_free(&runs);
    names_free(&known);
    free(text);
}

static void read_records(struct input input, const char *command)
{
    write_vcf(input.data, input.size);
    if (tool_succeeds(command)) INSIST(tool_succeeds("pairs-view --header pairs"));
}

void fuzz_vcf(struct input input)
{
    static const char *const ways[] = {"vcf2pairs --ne 10000 --dosages vcf -o pairs",
                                       "vcf2pairs -s C,A --chunk-sites 2 vcf -o pairs", NULL};
    const char *command = ways[input.way % COUNT_OF(ways)];
    if (command)
        read_records(input, command);
    else
        read_regions(input);
}
