/* The table of segments. */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_PRINTER_H
#define COALPIPE_ANALYSIS_SEGMENTS_PRINTER_H

#include "analysis/segments/criteria.h"
#include "base/output.h"

struct segment_style {
    double time_unit; /* 1, or years per generation */
    bool hap_ibd, join_switches;
};

struct segment_printer {
    struct segment_style style;
    const struct header *header;
    struct strings haplotypes;
    struct output *out;
};

/* Returns 0, or -1 after reporting. Close the printer in either case, as with output_close. */
int segment_printer_open(struct segment_printer *printer, const char *path,
                         const struct segment_style *style, const struct header *header);
int segment_printer_close(struct segment_printer *printer, int result);

void print_segment(struct segment_printer *printer, const struct segment *segment);

#endif
