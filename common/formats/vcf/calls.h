/* The genotypes of one record, as rows with a bit for each haplotype. */
#ifndef COALPIPE_FORMATS_VCF_CALLS_H
#define COALPIPE_FORMATS_VCF_CALLS_H

#include "base/bits.h"

/* Alleles from this index on are read as missing. */
enum { MOST_ALLELES = 254 };

/* What may be amiss with a call. From MARK_ABSENT on, the bit is the sample's second. */
enum mark {
    MARK_MISSING,
    MARK_ABSENT,  /* the call is haploid */
    MARK_SLASHED, /* written as unphased */
    MARK_UNREAD,  /* made without any read */
    MARK_IN_SET,  /* a phased heterozygote that names its phase set */
    MARK_NEW_SET, /* and it is not the set of the sample's heterozygote before */
    MARKS
};

/* Zeroed is empty. It keeps its memory from record to record. */
struct calls {
    uint32_t samples, alts;
    size_t words;
    bool regular;                          /* no call has a mark, and `marks` is not to be read */
    uint32_t carrier_count, heterozygotes; /* only if calls_are_plain */
    uint64_t *carriers; /* a row for each ALT; whoever is called and in none of them has REF */
    uint64_t *marks;    /* a row for each mark */
    size_t capacity;
};

/* Make room for a regular record. The carriers are not cleared. */
void calls_reset(struct calls *calls, uint32_t samples, uint32_t alts);
void calls_free(struct calls *calls);
size_t calls_size(const struct calls *calls);

/* Every sample has two phased calls, of REF or of one ALT. */
static inline bool calls_are_plain(const struct calls *calls)
{
    return calls->regular && calls->alts == 1;
}

/* `alt` is from 1. */
static inline uint64_t *calls_carriers(const struct calls *calls, uint32_t alt)
{
    return calls->carriers + (alt - 1) * calls->words;
}

static inline uint64_t calls_marked(const struct calls *calls, enum mark mark, size_t word)
{
    return calls->regular ? 0 : calls->marks[mark * calls->words + word];
}

/* A row that may be written. The calls are no longer regular. */
uint64_t *calls_marks(struct calls *calls, enum mark mark);

/* One word of the haplotypes that exist and have a call. */
static inline uint64_t calls_called(const struct calls *calls, size_t word)
{
    uint64_t all =
        word + 1 < calls->words ? UINT64_MAX : last_word_mask(2 * (size_t)calls->samples);
    return all & ~calls_marked(calls, MARK_MISSING, word) & ~calls_marked(calls, MARK_ABSENT, word);
}

/* One word of the samples with two calls that differ, by their second bits. */
static inline uint64_t calls_heterozygous(const struct calls *calls, size_t word)
{
    uint64_t differ = 0, called = calls_called(calls, word);
    for (uint32_t alt = 1; alt <= calls->alts; alt++)
        differ |= calls_carriers(calls, alt)[word] ^ calls_carriers(calls, alt)[word] << 1;
    return differ & called & called << 1 & SECOND_COPIES;
}

uint32_t calls_count_called(const struct calls *calls);

/* Make missing the calls of these haplotypes, where they exist. */
void calls_withdraw(struct calls *calls, size_t word, uint64_t haplotypes);

/* Remove an ALT, whose carriers lose their calls. */
void calls_drop_alt(struct calls *calls, uint32_t alt);

/* Some of a file's samples, in any order. */
struct sample_choice {
    uint32_t count;
    uint32_t *columns; /* of each chosen sample, in the file */
    uint32_t *places;  /* of each of the file's samples among the chosen, if it is one */
    uint64_t *row;     /* the chosen haplotypes among the file's */
};

void calls_gather(struct calls *chosen, const struct calls *all,
                  const struct sample_choice *choice);

#endif
