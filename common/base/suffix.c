#include "base/suffix.h"

#include <strings.h>

#include "base/memory.h"

enum compression compression_of(const char *path)
{
    static const struct {
        const char *suffix;
        enum compression compression;
    } known[] = {{".gz", BGZF_COMPRESSED},       {".gzip", BGZF_COMPRESSED},
                 {".bgz", BGZF_COMPRESSED},      {".bgzf", BGZF_COMPRESSED},
                 {".bgzip", BGZF_COMPRESSED},    {".zst", ZSTD_COMPRESSED},
                 {".zstd", ZSTD_COMPRESSED},     {".bz2", OTHERWISE_COMPRESSED},
                 {".xz", OTHERWISE_COMPRESSED},  {".lz4", OTHERWISE_COMPRESSED},
                 {".zip", OTHERWISE_COMPRESSED}, {".npz", OTHERWISE_COMPRESSED}};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(known); i++)
        if (!strcasecmp(dot, known[i].suffix)) return known[i].compression;
    return UNCOMPRESSED;
}

bool has_format_suffix(const char *path, const char *suffix)
{
    const char *end = strrchr(path, compression_of(path) == UNCOMPRESSED ? '\0' : '.');
    size_t length = strlen(suffix);
    return (size_t)(end - path) >= length && !strncasecmp(end - length, suffix, length);
}
