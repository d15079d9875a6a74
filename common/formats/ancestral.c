#include "formats/ancestral.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <htslib/faidx.h>

#include "base/names.h"
#include "base/overwrite.h"
#include "base/temporary.h"

enum { BLOCK = 1 << 16 };

struct ancestral {
    char *path;
    faidx_t *index;
    struct names contigs;
    int *sequences; /* the index's number for each contig */
    const char *sequence;
    bool matched;
    char *block;
    hts_pos_t block_start, block_length;
};

/* Jobs that run side by side would race to write an index beside the file, if they may at all. */
static faidx_t *load_private_index(const char *path)
{
    char *folder = temporary_template();
    faidx_t *index = NULL;
    if (mkdtemp(folder)) {
        char *fai = xformat("%s/fai", folder), *gzi = xformat("%s/gzi", folder);
        index = fai_load3(path, fai, gzi, FAI_CREATE);
        unlink(fai);
        unlink(gzi);
        rmdir(folder);
        free(fai);
        free(gzi);
    }
    free(folder);
    return index;
}

/* Ensembl's names are like ANCESTOR_for_chromosome:GRCh37:2:1:243199373:1. */
static void add_sequence(struct ancestral *fasta, int number)
{
    char *name = xstrdup(faidx_iseq(fasta->index, number)), *rest = name, *contig = name;
    if (!strncmp(name, "ANCESTOR_for_", strlen("ANCESTOR_for_")))
        for (int field = 0; field < 3 && rest; field++) contig = strsep(&rest, ":");
    fasta->sequences[contigs_add(&fasta->contigs, contig)] = number;
    free(name);
}

static int expect_file(const char *path)
{
    struct stat status;
    if (access(path, R_OK) < 0 || stat(path, &status) < 0) return fail("cannot read %s: %m", path);
    if (S_ISREG(status.st_mode)) return 0;
    return fail("%s is read out of order, so it must be a file, and not a pipe", path);
}

struct ancestral *ancestral_open(const char *path)
{
    if (expect_file(path) < 0 || declare_indexed_input(path) < 0) return NULL;
    faidx_t *index = fai_load3(path, NULL, NULL, 0);
    if (!index) index = load_private_index(path);
    if (!index) {
        report_error("cannot index %s: it must be FASTA with lines of equal length, and plain or "
                     "compressed by bgzip, not gzip",
                     path);
        return NULL;
    }
    struct ancestral *fasta = NEW(struct ancestral, 1);
    fasta->path = xstrdup(path);
    fasta->index = index;
    fasta->sequences = NEW(int, (size_t)faidx_nseq(index));
    for (int i = 0; i < faidx_nseq(index); i++) add_sequence(fasta, i);
    return fasta;
}

void ancestral_close(struct ancestral *fasta)
{
    if (!fasta) return;
    fai_destroy(fasta->index);
    names_free(&fasta->contigs);
    free(fasta->sequences);
    free(fasta->block);
    free(fasta->path);
    free(fasta);
}

void ancestral_select(struct ancestral *fasta, const char *contig)
{
    int number = contigs_find(&fasta->contigs, contig);
    fasta->sequence = number < 0 ? NULL : faidx_iseq(fasta->index, fasta->sequences[number]);
    fasta->matched |= number >= 0;
    fasta->block_start = -1;
}

int ancestral_base(struct ancestral *fasta, int64_t position)
{
    if (!fasta->sequence) return 0;
    /* A fetch that starts past the end yields the last base, and an int holds most lengths. */
    int length = faidx_seq_len(fasta->index, fasta->sequence);
    if (length >= 0 && position >= length) return 0;
    hts_pos_t start = position - position % BLOCK;
    if (start != fasta->block_start) {
        free(fasta->block);
        fasta->block = faidx_fetch_seq64(fasta->index, fasta->sequence, start, start + BLOCK - 1,
                                         &fasta->block_length);
        if (!fasta->block) return fail("%s is truncated, or its index is out of date", fasta->path);
        fasta->block_start = start;
    }
    return position - start < fasta->block_length ? fasta->block[position - start] & 0x7F : 0;
}

const struct names *ancestral_contigs(const struct ancestral *fasta)
{
    return &fasta->contigs;
}

int ancestral_check_overlap(const struct ancestral *fasta, const char *example)
{
    if (fasta->matched) return 0;
    return fail("%s (%s) shares no contig with the variants (%s): give the ancestral sequence of "
                "these contigs, under the same names",
                fasta->path, names_in_brief(&fasta->contigs).text, example);
}
