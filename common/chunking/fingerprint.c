#include "chunking/fingerprint.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libdeflate.h>

enum { PROBES = 16, PROBE_SIZE = 1 << 16 };

static uint32_t mix(uint32_t digest, const void *bytes, size_t size)
{
    return size ? libdeflate_crc32(digest, bytes, size) : digest;
}

static uint32_t mix_contig(uint32_t digest, const struct names *contigs, size_t number)
{
    const char *name = contigs->list.items[number];
    return mix(digest, name, strlen(name) + 1);
}

/* 0 for what cannot be read twice, such as a pipe. The probes cover a small file whole. */
static uint32_t file_digest(const char *path)
{
    struct stat status;
    if (!strcmp(path, "-")) path = "/dev/stdin";
    int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY) : -1;
    if (fd < 0) return 0;
    int64_t size = status.st_size, last = MAX(size - PROBE_SIZE, 0);
    uint32_t digest = mix(0, &size, sizeof size);
    for (int64_t probe = 0; probe < PROBES; probe++) {
        char bytes[PROBE_SIZE];
        ssize_t got = pread(fd, bytes, sizeof bytes, last * probe / (PROBES - 1));
        digest = mix(digest, bytes, (size_t)MAX(got, 0));
    }
    close(fd);
    return MAX(digest, 1);
}

static uint32_t mix_map(uint32_t digest, const struct genetic_map *map)
{
    for (size_t c = 0; c < map->contigs.list.count; c++)
        digest = mix(mix_contig(digest, &map->contigs, c), map->maps[c].knots,
                     map->maps[c].count * sizeof(struct knot));
    return digest;
}

/* A sum, since the order of masks means nothing. */
static uint32_t masks_digest(const struct masks *masks)
{
    uint32_t sum = 0;
    for (size_t m = 0; m < masks->count; m++) sum += masks->items[m].digest;
    return sum;
}

struct inputs fingerprint(const struct chunker_options *options, const struct rates *rates,
                          const struct masks *masks)
{
    /* A job may be run again with smaller chunks, to save memory, unless they choose its pairs. */
    const uint32_t others[] = {options->ancestral ? file_digest(options->ancestral) : 0,
                               options->keep_gaps | (uint32_t)options->ploidy << 1,
                               options->dosages,
                               options->pairs.near ? (uint32_t)options->chunk_sites : 0};
    uint32_t maps =
        mix_map(mix_map(mix(0, &rates->rec, sizeof rates->rec), &rates->map), &rates->mu_map);
    return (struct inputs){file_digest(options->path), maps, masks_digest(masks),
                           mix(0, others, sizeof others)};
}
