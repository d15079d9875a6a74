#include "input/vcf_lines.h"

#include <stdlib.h>
#include <string.h>

#include <htslib/bgzf.h>
#include <htslib/hfile.h>

#include "base/memory.h"

enum { READ_SIZE = 1 << 16 };

void vcf_lines_free(struct vcf_lines *lines)
{
    free(lines->buffer);
    free(lines->alleles);
    *lines = (struct vcf_lines){0};
}

void vcf_lines_discard(struct vcf_lines *lines)
{
    lines->start = lines->filled = 0;
}

/* Keep what is unread, and append to it. Returns how many bytes came, or a negative number. */
static ssize_t read_more(struct vcf_lines *lines, htsFile *file)
{
    lines->filled -= lines->start;
    if (lines->start) memmove(lines->buffer, lines->buffer + lines->start, lines->filled);
    lines->start = 0;
    RESERVE(lines->buffer, lines->capacity, lines->filled + READ_SIZE + 1);
    char *to = lines->buffer + lines->filled;
    ssize_t got = file->is_bgzf ? bgzf_read(file->fp.bgzf, to, READ_SIZE)
                                : hread(file->fp.hfile, to, READ_SIZE);
    if (got > 0) lines->filled += (size_t)got;
    return got;
}

/* htslib's own line reader looks at one byte at a time, which would take most of the run. */
static enum line_result read_line(struct vcf_lines *lines, htsFile *file)
{
    char *end = NULL;
    for (size_t searched = 0; !end;) {
        size_t unread = lines->filled - lines->start;
        if (unread > searched)
            end = memchr(lines->buffer + lines->start + searched, '\n', unread - searched);
        if (end) break;
        if (unread > MOST_LINE_SIZE) return LINE_TOO_LONG;
        searched = unread;
        ssize_t got = read_more(lines, file);
        if (got < 0) return LINE_UNREADABLE;
        if (got == 0 && !unread) return LINE_NONE_LEFT;
        lines->unterminated = got == 0;
        if (got == 0) end = lines->buffer + lines->filled++;
    }
    char *line = lines->columns[CHROM] = lines->buffer + lines->start;
    lines->start = (size_t)(end + 1 - lines->buffer);
    while (end > line && (end[-1] == '\r' || end[-1] == '\t' || end[-1] == ' ')) end--;
    *end = 0;
    lines->end = end;
    return LINE_READ;
}

enum line_result vcf_lines_next(struct vcf_lines *lines, htsFile *file)
{
    do {
        enum line_result result = read_line(lines, file);
        if (result != LINE_READ) return result;
    } while (lines->columns[CHROM] == lines->end || lines->columns[CHROM][0] == '#');
    for (int column = POS; column < VCF_COLUMNS; column++) {
        char *tab = strchr(lines->columns[column - 1], '\t');
        if (!tab) return LINE_TOO_SHORT;
        *tab = 0;
        lines->columns[column] = tab + 1;
    }
    return LINE_READ;
}

static const char *find_ancestral(const char *info)
{
    if (!strncmp(info, "AA=", 3)) return info + 3;
    const char *key = strstr(info, ";AA=");
    return key ? key + 4 : NULL;
}

static bool is_dot(const char *text)
{
    return text[0] == '.' && !text[1];
}

void vcf_lines_describe(struct vcf_lines *lines, struct record *record)
{
    char *const *columns = lines->columns;
    uint32_t count = 0;
    PUSH(lines->alleles, count, lines->allele_capacity, columns[REF]);
    for (char *allele = is_dot(columns[ALT]) ? NULL : columns[ALT]; allele;) {
        PUSH(lines->alleles, count, lines->allele_capacity, allele);
        if ((allele = strchr(allele, ','))) *allele++ = 0;
    }
    record->id = columns[ID];
    record->alleles = lines->alleles;
    record->allele_count = count;
    record->passed = is_dot(columns[FILTER]) || !strcmp(columns[FILTER], "PASS");
    record->ancestral = find_ancestral(columns[INFO]);
    if (record->ancestral) record->ancestral_length = strcspn(record->ancestral, ";");
}
