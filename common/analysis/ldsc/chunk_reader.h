/* Reads a panel beside its annotations, filters the SNPs and hands them on in chunks. */
#ifndef COALPIPE_ANALYSIS_LDSC_CHUNK_READER_H
#define COALPIPE_ANALYSIS_LDSC_CHUNK_READER_H

#include "analysis/ldsc/panel_map.h"
#include "analysis/ldsc/row_files.h"
#include "analysis/ldsc/snp_chunk.h"
#include "base/names.h"
#include "base/output.h"

enum window_unit { WINDOW_CM, WINDOW_BP, WINDOW_SNPS };

struct score_options {
    struct panel_files panel;
    const char *annotations;     /* or NULL for one of all ones */
    const char *map;             /* or NULL for the panel's own cM */
    const char *extract, *print; /* lists of SNP IDs, or NULL for all */
    enum map_unit map_unit;
    enum window_unit unit;
    double window, maf;
    size_t chunk_size;
    bool any_window; /* accept one that covers whole chromosomes */
};

/* How far the reader has come along the current chromosome, counting SNPs that are kept. */
struct walk {
    size_t snps;
    int64_t first_position, position;
    double first_place, place; /* in the window's unit */
};

struct chunk_reader {
    const struct score_options *options;
    struct panel panel;
    struct row_file annotations;
    size_t columns;
    double *sizes, *common_sizes; /* M and M_5_50 */
    bool *signed_columns;         /* those with a negative value */
    struct output *frequencies;   /* the caller may set this, for a .frq file */
    size_t kept, printed;

    struct names extract, print, chromosomes;
    struct panel_map map;
    struct walk walk;
    struct call_counts counts; /* of the current SNP */
    bool waiting;              /* the current SNP starts the next chunk */
    bool ended, window_fits;
    double *values; /* the annotations of the chunk that is being filled */
    size_t invariant, rare, unlisted;
};

/* Close the reader even if opening fails. */
int chunk_reader_open(struct chunk_reader *reader, const struct score_options *options);
void chunk_reader_close(struct chunk_reader *reader);

/* 1 for a chunk, which the caller frees, 0 at the end, or -1. `starts_chromosome` says whether the
 * chunk is its chromosome's first. */
int chunk_reader_next(struct chunk_reader *reader, struct snp_chunk **chunk,
                      bool *starts_chromosome);

#endif
