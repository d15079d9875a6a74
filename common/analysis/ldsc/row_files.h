/* .annot and .frq files, whose rows stand for a panel's SNPs one for one. */
#ifndef COALPIPE_ANALYSIS_LDSC_ROW_FILES_H
#define COALPIPE_ANALYSIS_LDSC_ROW_FILES_H

#include "base/memory.h"
#include "base/table.h"

/* SNPs with a minor allele frequency above this are common. */
#define COMMON_MAF 0.05

enum { MOST_ANNOTATIONS = 4096 };

struct row_file {
    struct table table;
    struct strings names; /* of the values: the annotations, or the one frequency */
    size_t first, width;  /* the field of the first value; the number of fields */
    int id_field;         /* -1 if the file has no IDs */
    size_t rows;          /* read so far */
    bool held;            /* the current row has been looked at, and is the next one too */
};

/* Annotations may be full or thin. Close the file even if opening fails. */
int annot_open(struct row_file *file, const char *path);
int frq_open(struct row_file *file, const char *path);
void row_file_close(struct row_file *file);

/* 1 for a row, 0 at the end, -1 on error. */
int row_file_next(struct row_file *file);
/* The current row's ID, or NULL. */
const char *row_file_id(const struct row_file *file);
int row_file_values(const struct row_file *file, double *values);
/* The current row's allele frequency, which is 0 for NA. */
int row_file_frequency(const struct row_file *file, double *frequency);

/* Move to the row that matches the next one of `leader`, whose ID is `id` or unknown (NULL). */
int row_file_follow(struct row_file *file, const char *id, const char *leader);
/* Move on only if the next row is this SNP's, or the file has no IDs: 1 if so, else 0, or -1. */
int row_file_follow_if_listed(struct row_file *file, const char *id, const char *leader);
/* An error if the file goes on after `leader` has ended. */
int row_file_finish(struct row_file *file, const char *leader);

#endif
