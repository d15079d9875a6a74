#include "formats/vcf/vcf_header.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <htslib/tbx.h>

#include "formats/vcf/vcf_lines.h"
#include "stream/header.h"

static int check_samples(size_t count, const char *name)
{
    return count > MOST_SAMPLES ? fail("%s has over 1,048,576 samples", name) : 0;
}

static size_t count_samples(const char *line)
{
    size_t columns = 1;
    for (; (line = strchr(line, '\t')); line++) columns++;
    return columns - MIN(columns, FIRST_SAMPLE);
}

/* Up to the line of the samples, and ended by a NUL. */
static int read_text(struct lines *lines, struct bytes *text, const char *name)
{
    enum line_result result;
    while ((result = lines_next(lines)) == LINE_READ) {
        const char *line = lines->line;
        size_t length = strlen(line);
        if (length && line[length - 1] == '\r') length--;
        if (!length) continue;
        if (*line != '#')
            return fail("%s: the header is malformed: it has no #CHROM line to name the samples",
                        name);
        if (text->size + length > MOST_LINE_SIZE) break;
        bytes_append(text, line, length);
        bytes_append(text, "\n", line[1] == '#' ? 1 : 2);
        if (line[1] != '#') return check_samples(count_samples(line), name);
    }
    if (result == LINE_NONE_LEFT || result == LINE_UNREADABLE)
        return fail(
            "%s is truncated or damaged: its header does not end, or its lines end in CR alone",
            name);
    return fail("%s has a header of over 256 MB", name);
}

/* `text` is NULL for a BCF. */
static bcf_hdr_t *parse(htsFile *file, char *text, const char *name)
{
    hts_set_log_level(HTS_LOG_ERROR); /* it names the cause */
    errno = 0;
    bcf_hdr_t *header = text ? bcf_hdr_init("r") : bcf_hdr_read(file);
    bool parsed = header && (!text || bcf_hdr_parse(header, text) == 0);
    hts_set_log_level(HTS_LOG_OFF);
    if (!parsed) exit_if_out_of_memory();
    if (!parsed) report_error("%s: the header is truncated or malformed", name);
    if (parsed && check_samples((size_t)bcf_hdr_nsamples(header), name) == 0) return header;
    if (header) bcf_hdr_destroy(header);
    return NULL;
}

bcf_hdr_t *vcf_header_read(htsFile *file, struct lines *lines, const char *name)
{
    struct bytes text = {0};
    int result = file->format.format == vcf ? read_text(lines, &text, name) : 0;
    bcf_hdr_t *header = result < 0 ? NULL : parse(file, (char *)text.data, name);
    free(text.data);
    return header;
}

void vcf_header_contigs(const bcf_hdr_t *header, const htsFile *file, struct names *contigs)
{
    for (int i = 0; i < header->n[BCF_DT_CTG]; i++)
        if (bcf_hdr_id2name(header, i)) names_add(contigs, bcf_hdr_id2name(header, i));
    if (file->format.format != vcf || file->format.compression != bgzf) return;
    tbx_t *index = tbx_index_load3(file->fn, NULL, HTS_IDX_SILENT_FAIL);
    if (!index) return;
    int count = 0;
    const char **indexed = tbx_seqnames(index, &count);
    for (int i = 0; indexed && i < count; i++) names_add(contigs, indexed[i]);
    free((void *)indexed);
    tbx_destroy(index);
}
