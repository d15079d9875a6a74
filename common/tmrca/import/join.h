/* The stage that puts foreign TMRCAs at the points of a stream. */
#ifndef COALPIPE_TMRCA_IMPORT_JOIN_H
#define COALPIPE_TMRCA_IMPORT_JOIN_H

#include "base/cli.h"
#include "stream/stage.h"
#include "tmrca/import/foreign.h"

/* A point takes the nearest TMRCA within `reach` bp. If that is negative it takes only its own, and
 * most points must have one. Returns 0, or -1 after reporting. */
int foreign_join(const struct foreign *foreign, int64_t reach, struct reader *reader,
                 const char *output, const struct cli_args *args);

#endif
