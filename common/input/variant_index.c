/* Seeking in a variant file by its tabix or CSI index. */
#include "input/variant_file.h"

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

uint64_t variant_file_place(const struct variant_file *file, const char *contig)
{
    if (file->tabix) return (uint64_t)tbx_name2id(file->tabix, contig);
    int number = bcf_hdr_name2id(file->header, contig);
    hts_itr_t *query = hts_itr_query(file->index, number, 0, MOST_POSITION, NULL);
    uint64_t offset = query && query->n_off > 0 ? query->off[0].u : UINT64_MAX;
    hts_itr_destroy(query);
    return offset;
}

int variant_file_seek(struct variant_file *file, const char *contig, int64_t position)
{
    int number =
        file->tabix ? tbx_name2id(file->tabix, contig) : bcf_hdr_name2id(file->header, contig);
    if (number < 0) return 0;
    hts_itr_t *query = hts_itr_query(file->index, number, position, MOST_POSITION, NULL);
    int found = query && query->n_off > 0;
    if (!query || (found && bgzf_seek(file->file->fp.bgzf, (int64_t)query->off[0].u, SEEK_SET) < 0))
        found = fail("%s does not match its index: index it again", file->name);
    hts_itr_destroy(query);
    lines_discard(&file->lines.text);
    names_free(&file->met);
    file->record.contig = NULL;
    file->at_end = false;
    return found;
}
