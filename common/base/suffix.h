/* Telling files by the ends of their names. */
#ifndef COALPIPE_BASE_SUFFIX_H
#define COALPIPE_BASE_SUFFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && !strcmp(text + length - wanted, suffix);
}

enum compression { UNCOMPRESSED, BGZF_COMPRESSED, ZSTD_COMPRESSED, OTHERWISE_COMPRESSED };

/* What the name of an output asks for. Both ignore letter case; the second looks past a suffix of
 * compression, so that x.vcf.bgz has ".vcf". */
enum compression compression_of(const char *path);
bool has_format_suffix(const char *path, const char *suffix);

#endif
