/* Seeking in a variant file by its tabix or CSI index. */
#include "formats/vcf/variant_file.h"

#include <string.h>

#include <htslib/bgzf.h>

#include "stream/positions.h"

bool variant_file_load_index(struct variant_file *file, const char *path)
{
    if (file->file->format.compression != bgzf || !strcmp(path, "-")) return false;
    hts_set_log_level(HTS_LOG_WARNING); /* for an index that is older than its file */
    if (file->is_text) {
        file->tabix = tbx_index_load3(path, NULL, HTS_IDX_SILENT_FAIL);
        file->index = file->tabix ? file->tabix->idx : NULL;
    } else {
        file->index = bcf_index_load3(path, NULL, HTS_IDX_SILENT_FAIL);
    }
    hts_set_log_level(HTS_LOG_OFF);
    return file->index;
}

/* A query costs time in proportion to its span, even beyond the contig's end. So spans start short,
 * and grow until they hold a record. */
enum { FIRST_SPAN = 1 << 14, GROWTH = 32 };

/* Where the records that overlap this span may start, or UINT64_MAX if there are none. */
static uint64_t first_offset(const struct variant_file *file, int contig, int64_t start,
                             int64_t span)
{
    hts_itr_t *query =
        hts_itr_query(file->index, contig, start, MIN(start + span, MOST_POSITION), NULL);
    uint64_t offset = query && query->n_off > 0 ? query->off[0].u : UINT64_MAX;
    hts_itr_destroy(query);
    return offset;
}

static int contig_number(const struct variant_file *file, const char *contig)
{
    return file->tabix ? tbx_name2id(file->tabix, contig) : bcf_hdr_name2id(file->header, contig);
}

uint64_t variant_file_place(const struct variant_file *file, const char *contig)
{
    int number = contig_number(file, contig);
    if (file->tabix) return (uint64_t)(int64_t)number;
    uint64_t offset = UINT64_MAX;
    for (int64_t span = FIRST_SPAN; offset == UINT64_MAX && span < GROWTH * MOST_POSITION;
         span *= GROWTH)
        offset = first_offset(file, number, 0, span);
    return offset;
}

static int read_from(struct variant_file *file, uint64_t offset)
{
    if (bgzf_seek(file->file->fp.bgzf, (int64_t)offset, SEEK_SET) < 0)
        return fail("%s does not match its index: index it again", file->name);
    lines_discard(&file->lines.text);
    names_free(&file->met);
    file->contig = NULL;
    file->at_end = false;
    return variant_file_next(file);
}

int variant_file_seek(struct variant_file *file, const char *contig, int64_t position)
{
    int number = contig_number(file, contig);
    for (int64_t span = FIRST_SPAN; number >= 0 && span < GROWTH * MOST_POSITION; span *= GROWTH) {
        uint64_t offset = first_offset(file, number, position, span);
        if (offset == UINT64_MAX) continue;
        int got = read_from(file, offset);
        /* A record beyond the span came from a wide bin, and may not be the first. */
        if (got <= 0 || file->position < position + span) return got;
    }
    return 0;
}
