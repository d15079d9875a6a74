/* Opening a variant file, and stepping from one record's position to the next. */
#include "formats/vcf/variant_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <htslib/bgzf.h>
#include <htslib/hfile.h>

#include "base/number.h"
#include "base/overwrite.h"
#include "base/parallel.h"
#include "formats/vcf/vcf_header.h"
#include "stream/chunk.h"

/* For a record whose own position is not known. */
static int fail_after_record(const struct variant_file *file, const char *what)
{
    if (!file->contig) return fail("%s, first record: %s", file->name, what);
    return fail("%s, after %s:%lld: %s", file->name, file->contig, (long long)file->position + 1,
                what);
}

static int open_handle(struct variant_file *file, const char *path)
{
    if (declare_indexed_input(path) < 0) return -1;
    const char *data = strcmp(path, "-") ? file->name : path;
    hFILE *bytes = hopen(data, "r");
    if (!bytes) return fail("cannot read %s: %m", file->name);
    struct stat status;
    int known = strcmp(path, "-") ? stat(data, &status) : fstat(STDIN_FILENO, &status);
    file->is_piped = known == 0 && !S_ISREG(status.st_mode);
    char start[3];
    ssize_t got = hpeek(bytes, start, sizeof start);
    if (got == 3 && !memcmp(start, "\xEF\xBB\xBF", 3)) got = hread(bytes, start, 3);
    int cause = errno;
    errno = 0;
    if (got > 0 && !(file->file = hts_hopen(bytes, path, "r"))) exit_if_out_of_memory();
    if (!file->file) hclose_abruptly(bytes);
    if (got < 0) return fail("cannot read %s: %s", file->name, strerror(cause));
    if (got == 0 || (file->file && file->file->format.format == empty_format))
        return fail("%s is empty", file->name);
    if (!file->file || file->file->format.category != variant_data)
        return fail("%s is not VCF or BCF: a VCF starts with ##fileformat=VCF, and is plain UTF-8 "
                    "or compressed by bgzip or gzip. Convert pgen, bed or bgen by plink2 --export "
                    "vcf, and haps by bcftools convert --hapsample2vcf",
                    file->name);
    file->is_text = file->file->format.format == vcf;
    if (file->file->format.compression == bgzf && hts_check_EOF(file->file) == 0)
        return fail("%s is truncated: it lacks BGZF's end marker", file->name);
    return 0;
}

/* Editors leave spaces at the end of the line. */
static void add_sample(struct names *samples, const char *name)
{
    int length = (int)strlen(name);
    while (length > 1 && name[length - 1] == ' ') length--;
    char *trimmed = xformat("%.*s", length, name);
    names_add(samples, trimmed);
    free(trimmed);
}

static int read_header(struct variant_file *file, struct names *samples)
{
    vcf_lines_init(&file->lines, file->file);
    bcf_hdr_t *header = file->header = vcf_header_read(file->file, &file->lines.text, file->name);
    if (!header) return -1;
    int count = bcf_hdr_nsamples(header);
    if (count == 0) return fail("%s has no genotypes: it has no sample columns", file->name);
    for (int i = 0; i < count; i++) add_sample(samples, header->samples[i]);
    if (samples->list.count < (size_t)count) return fail("%s has a sample twice", file->name);
    vcf_header_contigs(header, file->file, &file->contigs);
    file->aa_id = bcf_hdr_id2int(header, BCF_DT_ID, "AA");
    if (!file->is_text) return 0;
    if (bcf_hdr_append(header, "##contig=<ID=" STAND_IN_CONTIG ">") < 0 || bcf_hdr_sync(header) < 0)
        return fail("%s: the header is malformed", file->name);
    return 0;
}

/* htslib starts one more thread to read, and waits for ever if the system refuses that one. */
static void start_inflating(htsFile *file, int threads)
{
    enum { OTHERS = 3 }; /* the caller, the reader, and room to spare for their buffers */
    int inflaters = parallel_room(threads - 1 + OTHERS) - OTHERS;
    if (inflaters > 0) hts_set_threads(file, inflaters);
}

int variant_file_open(struct variant_file *file, const char *path, int threads,
                      struct names *samples)
{
    *file = (struct variant_file){.name = xstrdup(strcmp(path, "-") ? path : "standard input")};
    char *index = strstr(file->name, HTS_IDX_DELIM);
    if (index) *index = 0;
    hts_set_log_level(HTS_LOG_OFF);
    if (open_handle(file, path) < 0 || read_header(file, samples) < 0) return -1;
    if (threads > 1 && file->file->format.compression == bgzf) start_inflating(file->file, threads);
    if (!(file->binary = bcf_init())) out_of_memory();
    sample_fields_init(&file->fields, (uint32_t)samples->list.count);
    sample_fields_find(&file->fields, file->header);
    return 0;
}

void variant_file_close(struct variant_file *file)
{
    if (file->tabix)
        tbx_destroy(file->tabix);
    else
        hts_idx_destroy(file->index);
    if (file->binary) bcf_destroy(file->binary);
    if (file->header) bcf_hdr_destroy(file->header);
    if (file->file) hts_close(file->file);
    vcf_lines_free(&file->lines);
    ks_free(&file->line_for_htslib);
    names_free(&file->contigs);
    names_free(&file->met);
    calls_free(&file->all);
    sample_fields_free(&file->fields);
    dosages_free(&file->dosages);
    FREE_ALL(file->choice.columns, file->choice.places, file->choice.row, file->name);
    *file = (struct variant_file){0};
}

int64_t variant_file_length(const struct variant_file *file, const char *contig)
{
    int number = bcf_hdr_name2id(file->header, contig);
    uint64_t length = number < 0 ? 0 : file->header->id[BCF_DT_CTG][number].val->info[0];
    return length < MOST_POSITION ? (int64_t)length : 0;
}

/* Make this the current record's place, unless that would put the file out of order. */
static int advance_to(struct variant_file *file, const char *contig, int64_t position)
{
    if (position < -1 || position >= MOST_POSITION - 1)
        return fail_after_record(file, "POS is out of range: it must be from 0 to under 2^40");
    position = MAX(position, 0); /* POS is 0 at a telomere */
    bool same = file->contig && !strcmp(contig, file->contig);
    if (same ? position < file->position : names_find(&file->met, contig) >= 0)
        return fail("%s is not sorted: %s:%lld comes after %s:%lld. Sort it with bcftools sort",
                    file->name, contig, (long long)position + 1, file->contig,
                    (long long)file->position + 1);
    if (!same) {
        names_add(&file->met, contig);
        sample_fields_forget(&file->fields);
        int number = names_add(&file->contigs, contig);
        file->contig = file->contigs.list.items[number];
    }
    file->position = position;
    return 1;
}

static int reach_end(struct variant_file *file)
{
    file->at_end = true;
    const htsFile *handle = file->file;
    if (handle->format.compression != bgzf) return 0;
    const BGZF *blocks = handle->fp.bgzf;
    bool marked = blocks->mt ? !blocks->no_eof_block : blocks->last_block_eof;
    return marked && !blocks->errcode ? 0 : fail_after_record(file, "the file is truncated");
}

static int next_line(struct variant_file *file)
{
    switch (vcf_lines_next(&file->lines)) {
    case LINE_READ: break;
    case LINE_NONE_LEFT: return reach_end(file);
    case LINE_UNREADABLE: return fail_after_record(file, "the file is truncated or damaged");
    case LINE_TOO_LONG: return fail_after_record(file, "a line is longer than the limit of 256 MB");
    }
    if (!vcf_lines_split(&file->lines))
        return fail_after_record(file, "a line has no genotypes: it is truncated, or its columns "
                                       "are not separated by tabs");
    int64_t position;
    if (!parse_integer(file->lines.columns[POS], &position))
        return fail_after_record(file, "POS is not a whole number");
    return advance_to(file, file->lines.columns[CHROM], position - 1);
}

int variant_file_next(struct variant_file *file)
{
    if (file->at_end) return 0;
    if (file->is_text) return next_line(file);
    errno = 0;
    int got = bcf_read(file->file, file->header, file->binary);
    if (got < 0) exit_if_out_of_memory();
    if (got == -1) return reach_end(file);
    const char *contig = got == 0 ? bcf_seqname(file->header, file->binary) : NULL;
    if (!contig || file->binary->errcode)
        return fail_after_record(file, "the file is truncated or damaged");
    return advance_to(file, contig, file->binary->pos);
}
