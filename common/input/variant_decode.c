/* The alleles and calls of a variant file's current record. */
#include "input/variant_file.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(2)
static int fail_at_record(const struct variant_file *file, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return fail("%s, %s:%lld: %s", file->name, file->record.contig,
                (long long)file->record.position + 1, text);
}

int variant_file_choose(struct variant_file *file, const struct samples *samples, bool dosages)
{
    size_t count = samples->chosen.list.count;
    file->columns = NEW(uint32_t, count);
    file->everyone = count == samples->all.list.count;
    for (size_t i = 0; i < count; i++) {
        file->columns[i] = (uint32_t)names_find(&samples->all, samples->chosen.list.items[i]);
        file->everyone &= file->columns[i] == i;
    }
    calls_init(&file->chosen, count);
    file->record.calls = file->everyone ? &file->all : &file->chosen;
    file->wants_dosages = dosages;
    if (!dosages || dosages_declared(file->header)) return 0;
    return fail("%s has no haplotype dosages: its header declares neither FORMAT/HDS nor AP1 and "
                "AP2. Leave out --dosages",
                file->name);
}

/* Of an invariant record, all that matters is who has a call. */
static uint32_t callable_alleles(const struct record *record)
{
    return record->allele_count < 2 ? MOST_ALLELES : record->allele_count;
}

static int decode_binary_calls(struct variant_file *file)
{
    struct record *record = &file->record;
    size_t culprit;
    if (file->binary->n_fmt && file->binary->n_sample != file->all.samples)
        return fail_at_record(file, "the record does not have the header's samples");
    const bcf_fmt_t *gt = bcf_get_fmt_id(file->binary, file->gt_id);
    const char *fault = calls_from_binary(&file->all, gt, callable_alleles(record), &culprit);
    if (fault) return fail_at_record(file, "%s %s", file->header->samples[culprit], fault);
    if (file->wants_dosages && record->allele_count > 1)
        record->dosages =
            dosages_read(&file->dosages, file->header, file->binary, record->allele_count - 1,
                         file->columns, file->chosen.samples);
    return 0;
}

static int decode_by_htslib(struct variant_file *file)
{
    const struct vcf_lines *lines = &file->lines;
    size_t columns = 1;
    for (const char *c = lines->columns[FIRST_SAMPLE]; (c = strchr(c, '\t')); c++) columns++;
    if (columns != file->all.samples)
        return fail_at_record(file, "%zu genotypes for %zu samples%s", columns, file->all.samples,
                              columns < file->all.samples ? ": is the file truncated?" : "");
    kstring_t *line = ks_clear(&file->line_for_htslib);
    if (kputs(STAND_IN_CONTIG "\t1\t.\tN\t.\t.\t.\t.\t", line) < 0 ||
        kputs(lines->columns[FORMAT], line) < 0 || kputc('\t', line) < 0 ||
        kputs(lines->columns[FIRST_SAMPLE], line) < 0 ||
        vcf_parse(line, file->header, file->binary) < 0)
        return fail_at_record(file, "a genotype is malformed%s",
                              lines->text.unterminated ? ": is the file truncated?" : "");
    file->gt_id = bcf_hdr_id2int(file->header, BCF_DT_ID, "GT"); /* parsing may have declared it */
    return decode_binary_calls(file);
}

static bool decode_plain_line(struct variant_file *file)
{
    struct record *record = &file->record;
    const struct vcf_lines *lines = &file->lines;
    const char *format = lines->columns[FORMAT], *samples = lines->columns[FIRST_SAMPLE];
    if (format[0] != 'G' || format[1] != 'T' || (format[2] && format[2] != ':')) return false;
    if (file->wants_dosages && record->allele_count > 2) return false;
    if (!calls_from_text(&file->all, samples, lines->text.end, callable_alleles(record)))
        return false;
    if (!file->wants_dosages || record->allele_count < 2) return true;
    record->dosages = dosages_from_text(&file->dosages, file->header, format, samples,
                                        file->columns, file->chosen.samples);
    return record->dosages;
}

/* A file cut inside its last call would otherwise pass for one that ends in a haploid call. */
static int decode_line(struct variant_file *file)
{
    bool unterminated = file->lines.text.unterminated;
    if (!vcf_lines_describe(&file->lines, &file->record))
        return fail_at_record(file, "over 65,535 alleles");
    const uint8_t *last = &file->all.alleles[2 * file->all.samples - 1];
    bool was_diploid = file->has_calls && *last != CALL_ABSENT;
    if ((file->htslib_only || !decode_plain_line(file)) && decode_by_htslib(file) < 0) return -1;
    file->has_calls = true;
    if (!unterminated || !was_diploid || *last != CALL_ABSENT || last[-1] == CALL_MISSING) return 0;
    return fail_at_record(file, "the file is truncated inside a genotype");
}

static int decode_binary(struct variant_file *file)
{
    struct record *record = &file->record;
    bcf1_t *binary = file->binary;
    if (bcf_unpack(binary, BCF_UN_ALL) < 0 || !binary->n_allele)
        return fail_at_record(file, "the record is damaged");
    record->id = binary->d.id;
    record->alleles = binary->d.allele;
    record->allele_count = binary->n_allele;
    record->passed = binary->d.n_flt == 0 || (binary->d.n_flt == 1 && binary->d.flt[0] == 0);
    const bcf_info_t *info = bcf_get_info_id(binary, file->aa_id);
    record->ancestral = info && info->type == BCF_BT_CHAR ? (const char *)info->vptr : NULL;
    if (record->ancestral) record->ancestral_length = strnlen(record->ancestral, (size_t)info->len);
    return decode_binary_calls(file);
}

int variant_file_decode(struct variant_file *file)
{
    if ((file->is_text ? decode_line(file) : decode_binary(file)) < 0) return -1;
    if (!file->everyone) calls_gather(&file->chosen, &file->all, file->columns);
    return 0;
}
