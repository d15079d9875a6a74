/* The records at one position, gathered into sites and variants. Each haplotype gets one base there
 * or none, so it does not matter how the alleles were spread over records. A record that repeats an
 * allele with other carriers is another mutation, and starts another locus at the position. */
#ifndef COALPIPE_CHUNKING_LOCUS_H
#define COALPIPE_CHUNKING_LOCUS_H

#include "chunking/contig_buffer.h"
#include "chunking/evidence/phase.h"

enum { BASES = 4, NO_BASE = -1 }; /* A, C, G and T; or a simulator's digits */
enum { MOST_SITES_AT_POSITION = 256 };

/* A variant of the buffer that is a SNP, and waits for the other records at its position. */
struct waiting_snp {
    uint32_t variant; /* counted from the first at this position */
    int alt;
};

struct locus {
    struct phase *phase; /* NULL if phase does not matter */
    uint64_t with_ancestral,
        foreign_ancestral; /* positions with sites; the second, not an allele */

    bool open, has_snp;
    int64_t position;
    int reference, ancestral;
    unsigned listed, alts; /* a bit for each base that a record lists; and lists as an ALT */
    char letters[BASES];   /* of those */
    bool any_snp;          /* passing or not */
    struct listed_snp snp;
    bool ancestral_seen, ancestral_sure;
    uint32_t variants; /* here, which are the buffer's last */
    struct waiting_snp *waiting;
    size_t waiting_count, waiting_capacity;

    uint32_t haplotypes;
    size_t words;
    uint64_t *carriers[BASES];
    uint64_t *uncalled; /* in some record */
    uint64_t *unusable; /* deleted, masked, or with two bases */
    uint64_t *haploid, *diploid;
    uint64_t *everyone, *row, *hidden; /* the last two are scratch */
    float *dosages;                    /* [base][haplotype], or NULL */
    uint8_t *dosage_codes;
};

void locus_init(struct locus *locus, uint32_t samples, struct phase *phase, bool dosages);
void locus_free(struct locus *locus);

/* Add a record, after finishing the position before it. May change the record's calls.
 * `last` promises that no more follow at its position. */
void locus_add(struct locus *locus, struct contig_buffer *buffer, struct record *record, bool last);

/* Complete the variant of an allele that cannot be a site. An indel keeps its carriers. */
void locus_describe_other(struct locus *locus, struct contig_buffer *buffer,
                          const struct record *record, uint32_t alt, struct variant *variant);

/* As locus_finish, for a position whose only record has these plain calls of two bases. */
void locus_finish_plain(struct locus *locus, struct contig_buffer *buffer,
                        const struct calls *calls);

/* Put the sites of the open position, if any, into the buffer, and complete its variants. */
void locus_finish(struct locus *locus, struct contig_buffer *buffer);

#endif
