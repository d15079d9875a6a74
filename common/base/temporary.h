/* Temporary files and folders, under TMPDIR. */
#ifndef COALPIPE_BASE_TEMPORARY_H
#define COALPIPE_BASE_TEMPORARY_H

#include <stdio.h>

/* A template for mkstemp or mkdtemp, which the caller frees. */
char *temporary_template(void);

/* A file to write and read back, which vanishes when closed. NULL, with errno set, on failure. */
FILE *temporary_open(void);

#endif
