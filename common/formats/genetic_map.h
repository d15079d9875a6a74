/* Genetic maps: genetic positions, as HapMap and PLINK have them, or rates over intervals. */
#ifndef COALPIPE_FORMATS_GENETIC_MAP_H
#define COALPIPE_FORMATS_GENETIC_MAP_H

#include "base/names.h"
#include "stream/chunk.h"

/* The knots of one contig, at 0-based positions from 0 to MOST_POSITION. Beyond what the file
 * covers, the map goes on at the contig's mean rate. */
struct contig_map {
    struct knot *knots;
    uint32_t count;
    size_t capacity;
    struct interval covered;
};

/* For a map of rates, these are cM/Mb and Morgans per bp. */
enum map_unit { MAP_UNIT_GUESS, MAP_UNIT_CENTIMORGANS, MAP_UNIT_MORGANS };

struct genetic_map {
    char *name;
    const char *layout, *unit;
    bool nameless; /* the file has no column of contigs, so its one map fits any */
    double rate;   /* the mean, in Morgans per bp */
    struct names contigs;
    struct contig_map *maps; /* one for each contig */
    size_t capacity;
};

/* Free the map even if reading fails. */
int genetic_map_read(struct genetic_map *map, const char *path, enum map_unit unit);
/* Likewise a map of mutation rates, or of factors of `*mu`. Its distances are bp times those
 * factors. If *mu is 0, a map of rates sets it to their mean. */
int mutation_map_read(struct genetic_map *map, const char *path, double *mu);
void genetic_map_free(struct genetic_map *map);

/* NULL if the file lacks the contig, or has only one position on it. */
const struct contig_map *genetic_map_find(const struct genetic_map *map, const char *contig);

double contig_map_morgans(const struct contig_map *map, int64_t position);

#endif
