/* The LD scores under one prefix, from all of its chromosomes' files. */
#ifndef COALPIPE_ANALYSIS_LDSC_SCORE_FILES_H
#define COALPIPE_ANALYSIS_LDSC_SCORE_FILES_H

#include "base/names.h"

struct score_file;

struct score_set {
    struct strings names; /* of the scores */
    struct names snps;    /* by chromosome and position; the first of each ID */
    const float **rows;   /* the scores of each of `snps` */
    size_t *snp_files;    /* and the number of its file */
    struct score_file *files;
    size_t file_count;
};

/* `pattern` and `chromosomes` are as find_chromosomes takes and yields them. */
int score_set_read(struct score_set *set, const char *pattern, const struct strings *chromosomes,
                   int threads);
void score_set_free(struct score_set *set);

/* Add the `count` numbers in each chromosome's `suffix` file (.l2.M or .l2.M_5_50) to `sizes`. */
int add_sizes(const char *pattern, const struct strings *chromosomes, const char *suffix,
              size_t count, double *sizes);

#endif
