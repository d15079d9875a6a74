/* A VCF or BCF file, read record by record, with a check that it is sorted and whole. */
#ifndef COALPIPE_FORMATS_VCF_VARIANT_FILE_H
#define COALPIPE_FORMATS_VCF_VARIANT_FILE_H

#include <htslib/tbx.h>

#include "formats/samples.h"
#include "formats/vcf/dosages.h"
#include "formats/vcf/sample_fields.h"
#include "formats/vcf/vcf_lines.h"

/* htslib is given only the genotype columns of a line, under this contig. Adding each undeclared
 * contig to its header would take quadratic time. */
#define STAND_IN_CONTIG "coalpipe_genotypes"

struct variant_file {
    char *name;
    struct names contigs; /* those that the header or index declares, then those met */
    const char *contig; /* of the current record: a string in `contigs`, to compare as a pointer */
    int64_t position;
    bool is_piped;
    bool htslib_only; /* set this to have htslib parse all genotypes */
    bool sketching;   /* and this to have records sketched */

    htsFile *file;
    bcf_hdr_t *header;
    bcf1_t *binary;
    int aa_id;
    bool is_text, at_end, ends_diploid, wants_dosages;
    struct vcf_lines lines;
    kstring_t line_for_htslib;
    tbx_t *tabix;
    hts_idx_t *index;
    struct names met;

    struct sample_choice choice;
    bool everyone; /* is chosen, in the file's order */
    struct sample_fields fields;
    struct calls all;
    struct dosages dosages;
};

/* Reads the header, and lists its samples in `samples`. `path` may be "-", or name its index
 * as htslib allows. Close the file even if opening fails. */
int variant_file_open(struct variant_file *file, const char *path, int threads,
                      struct names *samples);
void variant_file_close(struct variant_file *file);

/* Say what variant_file_decode is to read. */
int variant_file_choose(struct variant_file *file, const struct samples *samples, bool dosages);

/* Read the next record's contig and position: 1, or 0 at the end, or -1 after reporting. */
int variant_file_next(struct variant_file *file);
/* Read the rest of that record, with its calls: 0 or -1. */
int variant_file_decode(struct variant_file *file, struct record *record);

/* A contig's length by the header, or 0. */
int64_t variant_file_length(const struct variant_file *file, const char *contig);

/* Is there an index, with which to seek? */
bool variant_file_load_index(struct variant_file *file, const char *path);
/* By the index, a number that ascends with the file's contigs: in VCF, how many precede this one,
 * and in BCF, where its records start. UINT64_MAX if it has none. */
uint64_t variant_file_place(const struct variant_file *file, const char *contig);
/* Read the contig and position of a record of `contig` that is no later than the first at
 * `position`. Returns 1, or 0 if there is none at or after that position, or -1 after reporting. */
int variant_file_seek(struct variant_file *file, const char *contig, int64_t position);

#endif
