/* Ancestral bases from a FASTA file, plain or BGZF. */
#ifndef COALPIPE_FORMATS_ANCESTRAL_H
#define COALPIPE_FORMATS_ANCESTRAL_H

#include <stdint.h>

#include "base/names.h"

struct ancestral;

/* A file without a .fai index is indexed in a temporary directory. */
struct ancestral *ancestral_open(const char *path);
void ancestral_close(struct ancestral *fasta);

/* Move to a contig, which the file need not have. */
void ancestral_select(struct ancestral *fasta, const char *contig);

/* The character at a 0-based position; 0 beyond the sequence; or -1 after reporting. */
int ancestral_base(struct ancestral *fasta, int64_t position);

const struct names *ancestral_contigs(const struct ancestral *fasta);

/* Refuse a file that had none of the contigs selected so far. */
int ancestral_check_overlap(const struct ancestral *fasta, const char *example);

#endif
