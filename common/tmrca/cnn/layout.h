/* What the host and the device must agree on: the channels, and how a chunk and a window of it lie
 * in the device's memory. This is both C and OpenCL C. coalpipe-model(5) defines the channels. */
#ifndef COALPIPE_TMRCA_CNN_LAYOUT_H
#define COALPIPE_TMRCA_CNN_LAYOUT_H

enum published_channel {
    PUBLISHED_FIRST,  /* XOR, or the first haplotype */
    PUBLISHED_SECOND, /* AND, or the second */
    PUBLISHED_CENTIMORGANS,
    PUBLISHED_BASES,
    PUBLISHED_MAF,
    PUBLISHED_IBS,
    PUBLISHED_CHANNELS
};

/* A link compares a site that the pair carries with its nearest neighbour of one genotype. */
enum link_channel { LINK_CONFLICT, LINK_CARRIER, LINK_OTHER, LINK_CORRELATION, LINK_CHANNELS };
enum link { LINK_LAST_XOR, LINK_NEXT_XOR, LINK_LAST_AND, LINK_NEXT_AND, LINKS };

/* Only bins of one site have links. The channels of the second edition come last. */
enum pair_channel {
    PAIR_NEITHER,
    PAIR_XOR,
    PAIR_AND,
    PAIR_FILTER_MEAN,
    PAIR_FILTER_SHAPE,
    PAIR_THETA_LEFT,
    PAIR_THETA_RIGHT,
    PAIR_RHO_LEFT,
    PAIR_RHO_RIGHT,
    PAIR_RAREST_SHARED,
    PAIR_LINKS,
    PAIR_LINKS_END = PAIR_LINKS + LINKS * LINK_CHANNELS
};
enum added_channel {
    ADDED_SITES,
    ADDED_THETA,
    ADDED_RHO,
    ADDED_AGE,
    ADDED_AGE_GAP,
    ADDED_CHANNELS
};

/* Three channels of every set are the same for all pairs: from ADDED_SITES, or from
 * PUBLISHED_CENTIMORGANS. */
enum { GATES = 3, BIN_CHANNELS = 3, OUTPUTS = 3 };

/* A chunk on the device is one run of 32-bit words, its image, which starts with this. */
struct image {
    int sites, bins, steps, row_count; /* without the filter there are no steps */
    int haplotype_words, hidden_words; /* in a haplotype's row of genotypes, and of probes */
    int compared, column_words;        /* haplotypes in a column, and its 64-bit words */
    int first_step, end_step;          /* where the filter's posterior is wanted */
    int first_described, described, site_pitch; /* the sites that have site channels */
    float time_unit, log_time_unit;             /* generations, and their base-2 logarithm */
    float prior_code;                           /* of the mean TMRCA, 2 Ne */

    /* Where each array starts, in words from here; 0 if there is none. */
    int carriers, missing, dosages; /* as in struct chunk */
    int ages;                       /* a float for each haplotype, in the unit of time */
    int columns, site_records, site_inputs;
    int bin_sites, bin_steps; /* each bin's first site and then the end; and its step */
    int bin_inputs;           /* BIN_CHANNELS floats for each */
    int part_slots, rows;     /* as in bins.h and rows.h */
    int step_sites, at_steps, at_sites, head_weights, hidden, probe_shares; /* the filter's */
};

/* There is one more of these than there are sites. */
struct site_record {
    float theta_gap, rho_gap; /* from the site before; 0 at both ends */
    float carriers;           /* in its column */
    float polarised;          /* 1 where the carriers' allele is known to be derived, else 0 */
};

/* Places in the buffers of images and of posteriors count units of this many words. */
enum { PLACE_WORDS = 16, WINDOW_PAIRS = 64 };

/* Some pairs at a run of one chunk's bins, which may pass the chunk's ends. There each bin counts
 * as one site, and every input is zero. */
struct window {
    int image;
    int posteriors, columns; /* the filter's are a table of steps by pairs: its place and width */
    int first_bin;           /* of the inputs */
    int first_site, end_site, site_row; /* the site tower's output, and its first row for them */
    int a[WINDOW_PAIRS], b[WINDOW_PAIRS], column[WINDOW_PAIRS]; /* spare ones repeat the last */
};

/* A label is one word. From the top: whether the TMRCA has changed, its weight as the next 15 bits
 * of a float, and log2 TMRCA in the unit of time as a signed number of these parts of an octave. */
enum { LABEL_PER_OCTAVE = 1024 };

/* So is a result. From the top: the mean in the stream's grains, or 0 if it is not a number; the
 * shape's code; and the chance of a breakpoint. The filter's posteriors lack the last. */
enum { SHAPE_BITS = 8, CHANCE_BITS = 12, SURE = (1 << CHANCE_BITS) - 1 };

/* Where a row of the results lies among the parts of the bins. */
struct row {
    int parts[2];     /* on its left and right: the same within a part, and past either end */
    float reaches[2]; /* the scaled distances to them; infinite where there is none */
    float rightward;  /* its share of the way from the one to the other */
    int step;
    int last_part; /* the place of the row before */
    float last_rightward;
};
#define ROW_IS_IN_PART(row)                                                                        \
    ((row).parts[0] == (row).parts[1] && (row).reaches[0] + (row).reaches[1] == 0)

#endif
