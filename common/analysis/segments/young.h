/* Young segments from the genotypes, chunk after chunk. Nothing here depends on where chunks end.
 */
#ifndef COALPIPE_ANALYSIS_SEGMENTS_YOUNG_H
#define COALPIPE_ANALYSIS_SEGMENTS_YOUNG_H

#include "analysis/segments/printer.h"
#include "analysis/segments/seeds.h"

struct young_finder;

/* Borrows its arguments. */
struct young_finder *young_finder_new(const struct header *header,
                                      const struct segment_criteria *criteria,
                                      struct segment_printer *printer, int threads);
void young_finder_free(struct young_finder *finder);

/* Take the next chunk, and print the segments that are complete. `continues` says that it starts
 * where the last one ended. */
void young_finder_add(struct young_finder *finder, const struct chunk *chunk, bool continues,
                      const struct binned *binned, const struct class_rates *rates,
                      const struct bytes *seeds);
void young_finder_finish(struct young_finder *finder);

#endif
