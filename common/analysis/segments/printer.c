#include "analysis/segments/printer.h"

int segment_printer_open(struct segment_printer *printer, const char *path,
                         const struct segment_style *style, const struct header *header)
{
    *printer = (struct segment_printer){*style, header, header_haplotype_names(header),
                                        output_open(path, OUTPUT_TEXT)};
    if (!printer->out) return -1;
    if (!style->hap_ibd)
        output_printf(printer->out, "chrom\tstart\tend\thap_a\thap_b\tcm\ttmrca\tlower\tupper\n");
    return 0;
}

int segment_printer_close(struct segment_printer *printer, int result)
{
    strings_free(&printer->haplotypes);
    return output_close(printer->out, result);
}

void print_segment(struct segment_printer *printer, const struct segment *segment)
{
    struct output *out = printer->out;
    const struct pair pair = segment->pair;
    const uint32_t both[2] = {MIN(pair.a, pair.b), MAX(pair.a, pair.b)};
    bool hap_ibd = printer->style.hap_ibd;
    for (int i = 0; hap_ibd && i < 2; i++) {
        output_text(out, printer->header->samples.items[both[i] / 2]);
        output_integer(out, both[i] % 2 + 1);
    }
    output_text(out, segment->contig);
    output_integer(out, segment->where.start + 1);
    output_integer(out, segment->where.end);
    for (int i = 0; !hap_ibd && i < 2; i++) output_text(out, printer->haplotypes.items[both[i]]);
    output_real(out, 100 * segment->morgans);
    const double times[] = {segment->tmrca, segment->lower, segment->upper};
    for (size_t i = 0; !hap_ibd && i < COUNT_OF(times); i++)
        output_real(out, printer->style.time_unit * times[i]);
    output_end_row(out);
}
