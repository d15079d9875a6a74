/* Another program's TMRCAs, held in memory as a series for each contig and pair. */
#ifndef COALPIPE_TMRCA_IMPORT_FOREIGN_H
#define COALPIPE_TMRCA_IMPORT_FOREIGN_H

#include "base/npy.h"
#include "formats/roster.h"
#include "stream/pair_index.h"

/* An ascending position and a value in one word. From a table, the value is a mean code above a
 * shape code; from an array, it is the column. */
typedef uint64_t entry;
enum { VALUE_BITS = 24 };

static inline entry entry_make(int64_t position, uint32_t value)
{
    return (uint64_t)position << VALUE_BITS | value;
}

static inline int64_t entry_position(entry e)
{
    return (int64_t)(e >> VALUE_BITS);
}

static inline uint32_t entry_value(entry e)
{
    return e & ((1U << VALUE_BITS) - 1);
}

struct series {
    entry *entries;
    size_t count, capacity;
};

/* A table has a series for each pair; an array has one, which its rows share. */
struct foreign_contig {
    struct pair_index pairs;
    struct series *series;
    size_t count, capacity;
};

/* Set `roster` and `time_unit`, and zero the rest. */
struct foreign {
    const struct roster *roster;
    double time_unit; /* 1, or years per generation */

    bool has_shapes;
    struct names contig_names;
    struct foreign_contig *contigs;
    size_t contig_capacity;

    struct npy array;       /* if it has values */
    struct pair_index rows; /* the array's pairs */
    size_t *row_numbers;
    size_t strangers; /* rows that name a haplotype which the stream lacks */
};

/* Each returns 0, or -1 after reporting. */
int foreign_read_table(struct foreign *foreign, const char *path);
int foreign_read_array(struct foreign *foreign, const char *path, const char *pair_labels,
                       const char *position_labels);
void foreign_free(struct foreign *foreign);

/* NULL if there is none. */
struct foreign_contig *foreign_find_contig(const struct foreign *foreign, const char *name);

/* For the readers. */
struct foreign_contig *foreign_add_contig(struct foreign *foreign, const char *name);
struct series *foreign_series(struct foreign_contig *contig, size_t index);
/* Sort every series, and refuse two values at one position. */
int foreign_sort(struct foreign *foreign, const char *path);

/* The code for a time in the user's unit; -1 unless it is NaN or a positive number. */
int foreign_mean_code(const struct foreign *foreign, double time);

#endif
