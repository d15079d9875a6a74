#include "formats/vcf/vcf_lines.h"

#include <stdlib.h>
#include <string.h>

#include <htslib/hfile.h>

#include "base/memory.h"

static ssize_t read_plain(void *source, void *to, size_t size)
{
    return hread(source, to, size);
}

void vcf_lines_init(struct vcf_lines *lines, htsFile *file)
{
    *lines = (struct vcf_lines){0};
    lines->text.read = file->is_bgzf ? lines_read_bgzf : read_plain;
    lines->text.source = file->is_bgzf ? (void *)file->fp.bgzf : (void *)file->fp.hfile;
}

void vcf_lines_free(struct vcf_lines *lines)
{
    lines_free(&lines->text);
    free(lines->alleles);
    *lines = (struct vcf_lines){0};
}

static bool is_padding(char c)
{
    return c == '\r' || c == '\t' || c == ' ';
}

enum line_result vcf_lines_next(struct vcf_lines *lines)
{
    struct lines *text = &lines->text;
    enum line_result result;
    while ((result = lines_next(text)) == LINE_READ) {
        while (text->end > text->line && is_padding(text->end[-1])) *--text->end = 0;
        if (text->end > text->line && *text->line != '#') break;
    }
    return result;
}

/* The columns are cut only once all are found: a search stalls on bytes that were just written. */
bool vcf_lines_split(struct vcf_lines *lines)
{
    char *next = lines->columns[CHROM] = lines->text.line;
    for (int column = POS; column < VCF_COLUMNS; column++) {
        if (!(next = strchr(next, '\t'))) return false;
        lines->columns[column] = ++next;
    }
    for (int column = POS; column < VCF_COLUMNS; column++) lines->columns[column][-1] = 0;
    return true;
}

/* In a list with semicolons, what follows the item that starts with `prefix`; or NULL. */
static const char *find_item(const char *list, const char *prefix)
{
    for (const char *item = list; (item = strstr(item, prefix)); item++)
        if (item == list || item[-1] == ';') return item + strlen(prefix);
    return NULL;
}

static bool is_dot(const char *text)
{
    return text[0] == '.' && !text[1];
}

/* The first filter that the record failed, unless it also lists PASS. */
static const char *failed_filter(char *list)
{
    if (is_dot(list) || !strcmp(list, "PASS")) return NULL;
    for (const char *rest = list; (rest = find_item(rest, "PASS"));)
        if (!*rest || *rest == ';') return NULL;
    list[strcspn(list, ";")] = 0;
    return list;
}

int64_t vcf_lines_end(const struct vcf_lines *lines)
{
    const char *value = find_item(lines->columns[INFO], "END=");
    return value ? strtoll(value, NULL, 10) : 0;
}

bool vcf_lines_describe(struct vcf_lines *lines, struct record_text *text)
{
    char *const *columns = lines->columns;
    uint32_t count = 0;
    PUSH(lines->alleles, count, lines->allele_capacity, columns[REF]);
    for (char *allele = is_dot(columns[ALT]) ? NULL : columns[ALT]; allele;) {
        if (count == UINT16_MAX) return false;
        PUSH(lines->alleles, count, lines->allele_capacity, allele);
        if ((allele = strchr(allele, ','))) *allele++ = 0;
    }
    const char *ancestral = find_item(columns[INFO], "AA=");
    *text = (struct record_text){.id = columns[ID],
                                 .filter = failed_filter(columns[FILTER]),
                                 .ancestral = ancestral,
                                 .ancestral_length = ancestral ? strcspn(ancestral, ";") : 0,
                                 .alleles = lines->alleles,
                                 .allele_count = count};
    return true;
}
