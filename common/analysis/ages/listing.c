/* A VCF's header names its contigs, which a stream reveals one by one. So the records wait in a
 * temporary file. */
#include "analysis/ages/listing.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <htslib/hfile.h>
#include <htslib/vcf.h>

#include "analysis/ages/info.h"
#include "base/cli.h"
#include "base/suffix.h"
#include "base/temporary.h"

struct listing {
    struct output *out;
    enum listing_format format;
    double unit;
    FILE *records;
    kstring_t header, line;
    char *contig;         /* the last one named in the header */
    struct age_row *rows; /* at the current position */
    size_t row_count, row_capacity;
};

enum listing_format listing_format_of(const char *path)
{
    if (path && has_format_suffix(path, ".vcf")) return LISTING_VCF;
    return path && has_format_suffix(path, ".bcf") ? LISTING_BCF : LISTING_TABLE;
}

static int temporary_failed(void)
{
    return fail("cannot use a temporary file: %m; set TMPDIR to a folder with room");
}

static FILE *temporary_file(void)
{
    FILE *file = temporary_open();
    if (!file) temporary_failed();
    return file;
}

static const char *unit_name(double generation_time)
{
    return generation_time > 0 ? "years" : "generations";
}

struct listing *listing_open(const char *path, enum listing_format format, double generation_time)
{
    struct listing *listing = NEW(struct listing, 1);
    listing->format = format;
    listing->unit = generation_time > 0 ? generation_time : 1;
    listing->out = output_open(path, format == LISTING_BCF ? OUTPUT_BGZF : OUTPUT_TEXT);
    if (!listing->out || (format >= LISTING_VCF && !(listing->records = temporary_file()))) {
        listing_close(listing, -1);
        return NULL;
    }
    if (format == LISTING_TABLE) {
        age_table_header(listing->out);
        output_end_row(listing->out);
    } else if (format == LISTING_ANNOTATE) {
        info_table_header(listing->out);
    } else {
        kputs("##fileformat=VCFv4.2\n##source=datevar " COALPIPE_VERSION "\n", &listing->header);
        info_definitions(&listing->header, unit_name(generation_time));
    }
    return listing;
}

static void name_contig(struct listing *listing, const char *contig)
{
    if (listing->contig && !strcmp(listing->contig, contig)) return;
    free(listing->contig);
    listing->contig = xstrdup(contig);
    ksprintf(&listing->header, "##contig=<ID=%s>\n", contig);
}

static void write_position(struct listing *listing)
{
    if (!listing->row_count) return;
    kstring_t *lines = ks_clear(&listing->line);
    info_lines(lines, listing->rows, listing->row_count, listing->unit, listing->records != NULL);
    listing->row_count = 0;
    if (listing->records) {
        name_contig(listing, listing->rows->chrom);
        fwrite(lines->s, 1, lines->l, listing->records);
    } else {
        output_write(listing->out, lines->s, lines->l);
    }
}

void listing_row(struct listing *listing, const struct age_row *row)
{
    if (listing->format == LISTING_TABLE) {
        age_table_row(listing->out, row, listing->unit);
        output_end_row(listing->out);
    } else if (row->status != AGE_ABSENT) {
        if (listing->row_count && listing->rows->pos != row->pos) write_position(listing);
        PUSH(listing->rows, listing->row_count, listing->row_capacity, *row);
    }
}

int listing_flush(struct listing *listing)
{
    write_position(listing);
    if (listing->records && (fflush(listing->records) || ferror(listing->records)))
        return temporary_failed();
    return output_flush(listing->out);
}

static int send_file(struct output *out, FILE *file)
{
    char block[1 << 16];
    size_t size;
    rewind(file);
    while ((size = fread(block, 1, sizeof block, file))) output_write(out, block, size);
    return ferror(file) ? temporary_failed() : 0;
}

static int convert_records(struct listing *listing, htsFile *to, bcf_hdr_t *header)
{
    bcf1_t *record = bcf_init();
    kstring_t *line = &listing->line;
    int result = record && bcf_hdr_write(to, header) == 0 ? 0 : temporary_failed();
    rewind(listing->records);
    for (ssize_t got; result == 0 && (got = getline(&line->s, &line->m, listing->records)) > 0;) {
        line->l = (size_t)got - 1;
        line->s[line->l] = '\0';
        if (vcf_parse(line, header, record) < 0 || record->errcode)
            result = fail("a record on %s cannot be written as BCF", line->s);
        else if (record->pos >= INT32_MAX)
            result = fail("BCF cannot hold a position past 2,147,483,647: write VCF or a table");
        else if (bcf_write(to, header, record) < 0)
            result = temporary_failed();
    }
    bcf_destroy(record);
    return result == 0 && ferror(listing->records) ? temporary_failed() : result;
}

static int send_bcf(struct listing *listing)
{
    FILE *packed = temporary_file();
    if (!packed) return -1;
    hFILE *raw = hdopen(dup(fileno(packed)), "w");
    htsFile *to = raw ? hts_hopen(raw, "BCF", "wb") : NULL;
    bcf_hdr_t *header = bcf_hdr_init("r");
    int result = to && header ? 0 : temporary_failed();
    if (result == 0 && bcf_hdr_parse(header, listing->header.s) < 0)
        result = fail("the contigs' names cannot be written as BCF");
    if (result == 0) result = convert_records(listing, to, header);
    if (to && hts_close(to) < 0 && result == 0) result = temporary_failed();
    if (result == 0) result = send_file(listing->out, packed);
    if (header) bcf_hdr_destroy(header);
    fclose(packed);
    return result;
}

static int send_records(struct listing *listing)
{
    if (listing_flush(listing) < 0) return -1;
    kputs("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n", &listing->header);
    if (listing->format == LISTING_BCF) return send_bcf(listing);
    output_write(listing->out, listing->header.s, listing->header.l);
    return send_file(listing->out, listing->records);
}

int listing_close(struct listing *listing, int result)
{
    if (!listing) return -1;
    if (listing->records) {
        if (result == 0) result = send_records(listing);
        fclose(listing->records);
    }
    result = output_close(listing->out, result);
    ks_free(&listing->header);
    ks_free(&listing->line);
    free(listing->contig);
    free(listing->rows);
    free(listing);
    return result;
}

int listing_definitions(const char *path, double generation_time)
{
    struct output *out = output_open(path, OUTPUT_TEXT);
    if (!out) return -1;
    kstring_t lines = KS_INITIALIZE;
    info_definitions(&lines, unit_name(generation_time));
    output_write(out, lines.s, lines.l);
    ks_free(&lines);
    return output_close(out, 0);
}
