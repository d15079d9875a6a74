/* The default filter's constants, as a stream stores them. */
#ifndef COALPIPE_TMRCA_GAMMA_CONSTANTS_H
#define COALPIPE_TMRCA_GAMMA_CONSTANTS_H

#include "base/bytes.h"

/* Append these gamma_constant_count() constants, or the shipped ones. */
void gamma_constants_store(struct bytes *stored, const float *constants);
void gamma_constants_shipped(struct bytes *stored);
/* Append a file of stored constants. Returns 0, or -1 after reporting. */
int gamma_constants_read(struct bytes *stored, const char *path);

/* Those of any release, in today's layout; or NULL after reporting. The caller frees them. */
float *gamma_constants_load(const struct bytes *stored);

#endif
