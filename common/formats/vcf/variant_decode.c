/* The alleles and calls of a variant file's current record. */
#include "formats/vcf/variant_file.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "stream/positions.h"

PRINTF_LIKE(2)
static int fail_at_record(const struct variant_file *file, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return fail("%s, %s:%lld: %s", file->name, file->contig, (long long)file->position + 1, text);
}

int variant_file_choose(struct variant_file *file, const struct samples *samples, bool dosages)
{
    struct sample_choice *choice = &file->choice;
    size_t count = samples->chosen.list.count, all = samples->all.list.count;
    *choice = (struct sample_choice){(uint32_t)count, NEW(uint32_t, count), NEW(uint32_t, all),
                                     NEW(uint64_t, words_for(2 * all))};
    file->everyone = count == all;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t column = (uint32_t)names_find(&samples->all, samples->chosen.list.items[i]);
        choice->columns[i] = column;
        choice->places[column] = i;
        bits_set(choice->row, 2 * (size_t)column);
        bits_set(choice->row, 2 * (size_t)column + 1);
        file->everyone &= column == i;
    }
    file->wants_dosages = dosages;
    if (!dosages || dosages_declared(file->header)) return 0;
    return fail("%s has no haplotype dosages: its header declares neither FORMAT/HDS nor AP1 and "
                "AP2. Leave out --dosages",
                file->name);
}

static struct call_rules rules_for(const struct record *record)
{
    bool invariant = record->allele_count < 2 ||
                     (record->allele_count == 2 && is_unspecified_allele(record->alleles[1]));
    return (struct call_rules){record->position, record->allele_count, invariant};
}

/* `dosages` are those of all the file's samples, or NULL. They stand in for a GT that is absent. */
static void use_dosages(struct variant_file *file, struct record *record, struct calls *calls,
                        const float *dosages)
{
    struct call_rules rules = rules_for(record);
    if (dosages && !has_field(&file->fields, FIELD_GT) && record->allele_count == 2)
        calls_from_dosages(calls, &file->fields, &rules, dosages);
    if (!dosages || !file->wants_dosages) return;
    size_t count = file->choice.count, all = file->fields.samples, alts = record->allele_count - 1;
    record->dosages.size = 2 * alts * count * sizeof *dosages;
    RESERVE(record->dosages.data, record->dosages.capacity, record->dosages.size);
    float *to = (float *)record->dosages.data;
    for (size_t alt = 0; alt < alts; alt++)
        for (size_t s = 0; s < count; s++, to += 2)
            memcpy(to, dosages + 2 * (alt * all + file->choice.columns[s]), 2 * sizeof *to);
}

static int decode_binary_calls(struct variant_file *file, struct record *record,
                               struct calls *calls)
{
    size_t culprit;
    if (file->binary->n_fmt && file->binary->n_sample != file->fields.samples)
        return fail_at_record(file, "the record does not have the header's samples");
    struct call_rules rules = rules_for(record);
    const char *fault = calls_from_binary(calls, &file->fields, &rules, file->binary, &culprit);
    if (fault) return fail_at_record(file, "%s %s", file->header->samples[culprit], fault);
    if ((file->wants_dosages || !has_field(&file->fields, FIELD_GT)) && record->allele_count > 1)
        use_dosages(
            file, record, calls,
            dosages_read(&file->dosages, file->header, file->binary, record->allele_count - 1));
    return 0;
}

static int decode_by_htslib(struct variant_file *file, struct record *record, struct calls *calls)
{
    const struct vcf_lines *lines = &file->lines;
    size_t columns = 1, samples = file->fields.samples;
    for (const char *c = lines->columns[FIRST_SAMPLE]; (c = strchr(c, '\t')); c++) columns++;
    if (columns != samples)
        return fail_at_record(file, "%zu genotypes for %zu samples%s", columns, samples,
                              columns < samples ? ": is the file truncated?" : "");
    kstring_t *line = ks_clear(&file->line_for_htslib);
    if (kputs(STAND_IN_CONTIG "\t1\t.\tN\t.\t.\t.\t.\t", line) < 0 ||
        kputs(lines->columns[FORMAT], line) < 0 || kputc('\t', line) < 0 ||
        kputs(lines->columns[FIRST_SAMPLE], line) < 0 ||
        vcf_parse(line, file->header, file->binary) < 0 || bcf_unpack(file->binary, BCF_UN_FMT) < 0)
        return fail_at_record(file, "a genotype is malformed%s",
                              lines->text.unterminated ? ": is the file truncated?" : "");
    sample_fields_find(&file->fields, file->header); /* parsing may have declared some */
    return decode_binary_calls(file, record, calls);
}

static bool decode_plain_line(struct variant_file *file, struct record *record, struct calls *calls)
{
    const struct vcf_lines *lines = &file->lines;
    const char *format = lines->columns[FORMAT], *samples = lines->columns[FIRST_SAMPLE];
    struct call_rules rules = rules_for(record);
    if ((file->wants_dosages && record->allele_count > 2) ||
        !calls_from_text(calls, &file->fields, &rules, format, samples, lines->text.end))
        return false;
    if (!file->wants_dosages || record->allele_count < 2) return true;
    const float *dosages =
        dosages_from_text(&file->dosages, file->header, format, samples, file->choice.row);
    use_dosages(file, record, calls, dosages);
    return dosages;
}

/* A file cut inside its last call would otherwise pass for one that ends in a haploid call. */
static int decode_line(struct variant_file *file, struct record *record, struct calls *calls)
{
    struct record_text text;
    if (!vcf_lines_describe(&file->lines, &text))
        return fail_at_record(file, "over 65,535 alleles");
    record_describe(record, &text);
    record->end = rules_for(record).invariant ? vcf_lines_end(&file->lines) : 0;
    if ((file->htslib_only || !decode_plain_line(file, record, calls)) &&
        decode_by_htslib(file, record, calls) < 0)
        return -1;
    size_t last = 2 * (size_t)calls->samples - 1;
    bool was_diploid = file->ends_diploid;
    file->ends_diploid = !(calls_marked(calls, MARK_ABSENT, last / 64) >> last % 64 & 1);
    if (!file->lines.text.unterminated || !was_diploid || file->ends_diploid ||
        !(calls_called(calls, last / 64) >> (last - 1) % 64 & 1))
        return 0;
    return fail_at_record(file, "the file is truncated inside a genotype");
}

/* The first of the filters that a binary record failed, unless it also lists PASS. */
static const char *failed_filter(const struct variant_file *file)
{
    const bcf_dec_t *parts = &file->binary->d;
    for (int i = 0; i < parts->n_flt; i++)
        if (parts->flt[i] == 0) return NULL;
    return parts->n_flt ? bcf_hdr_int2id(file->header, BCF_DT_ID, parts->flt[0]) : NULL;
}

static int decode_binary(struct variant_file *file, struct record *record, struct calls *calls)
{
    bcf1_t *binary = file->binary;
    if (bcf_unpack(binary, BCF_UN_ALL) < 0 || !binary->n_allele)
        return fail_at_record(file, "the record is damaged");
    struct record_text text = {.id = binary->d.id,
                               .filter = failed_filter(file),
                               .alleles = binary->d.allele,
                               .allele_count = binary->n_allele};
    const bcf_info_t *info = bcf_get_info_id(binary, file->aa_id);
    text.ancestral = info && info->type == BCF_BT_CHAR ? (const char *)info->vptr : NULL;
    if (text.ancestral) text.ancestral_length = strnlen(text.ancestral, (size_t)info->len);
    record_describe(record, &text);
    record->end = rules_for(record).invariant ? binary->pos + binary->rlen : 0;
    return decode_binary_calls(file, record, calls);
}

/* Returns whether there was one. */
static bool drop_unspecified_allele(struct record *record, struct calls *calls)
{
    uint32_t alt = 1;
    while (alt < record->allele_count && !is_unspecified_allele(record->alleles[alt])) alt++;
    if (alt == record->allele_count) return false;
    calls_drop_alt(calls, alt);
    record->allele_count--;
    memmove(record->alleles + alt, record->alleles + alt + 1,
            (record->allele_count - alt) * sizeof *record->alleles);
    if (alt < record->allele_count) record->dosages.size = 0;
    return true;
}

static void settle_extent(struct variant_file *file, struct record *record, bool unspecified)
{
    int64_t own_end = record->position + (int64_t)MAX(strlen(record->alleles[0]), 1);
    bool has_lengths = has_field(&file->fields, FIELD_LEN);
    record->end = MIN(MAX(record->end, own_end), MOST_POSITION);
    record->is_block =
        record->allele_count < 2 && (unspecified || has_lengths || record->end > own_end);
    for (uint32_t s = 0; has_lengths && s < file->choice.count; s++) {
        int32_t length = file->fields.values[FIELD_LEN][file->choice.columns[s]];
        int64_t end = length > 0 ? MIN(record->position + length, MOST_POSITION) : own_end;
        bytes_append(&record->sample_ends, &end, sizeof end);
    }
}

static struct panel_counts count_panel(const struct variant_file *file, struct calls *calls)
{
    bool plain = calls_are_plain(calls);
    if (plain)
        file->fields.pack->count(calls->carriers, calls->words, &calls->carrier_count,
                                 &calls->heterozygotes);
    struct panel_counts counts = {plain ? calls->carrier_count
                                        : bits_count(calls->carriers, calls->alts * calls->words),
                                  calls_count_called(calls), 0, 0};
    if (counts.called == 2 * calls->samples) {
        counts.without_alt = calls->samples - MIN(counts.carriers, calls->samples); /* or more */
        return counts;
    }
    counts.without_call = calls->samples;
    for (size_t w = 0; w < calls->words; w++) {
        uint64_t called = calls_called(calls, w), alts = 0;
        for (uint32_t alt = 1; alt <= calls->alts; alt++) alts |= calls_carriers(calls, alt)[w];
        called = (called | called << 1) & SECOND_COPIES;
        counts.without_call -= bits_count(&called, 1);
        called &= ~(alts | alts << 1);
        counts.without_alt += bits_count(&called, 1);
    }
    return counts;
}

static void sketch_panel(struct record *record, const struct calls *calls)
{
    uint64_t sum = 0;
    for (size_t w = 0; w < calls->words; w++)
        sum += calls->carriers[w] * (2 * w + 1) ^ calls->carriers[w] >> 29;
    record->pattern = (uint32_t)(random_mix(sum) >> 32);
    record->sketch = (struct sketch){0};
    for (size_t w = 0; w < MIN(calls->words, SKETCH_WORDS); w++) {
        record->sketch.carriers[w] = calls->carriers[w];
        record->sketch.called[w] = calls_called(calls, w);
    }
}

int variant_file_decode(struct variant_file *file, struct record *record)
{
    struct calls *calls = file->everyone ? &record->calls : &file->all;
    record->contig = file->contig;
    record->position = file->position;
    record->sample_ends.size = record->dosages.size = 0;
    if ((file->is_text ? decode_line : decode_binary)(file, record, calls) < 0) return -1;
    settle_extent(file, record, drop_unspecified_allele(record, calls));
    record->panel = count_panel(file, calls);
    if (file->sketching && calls->alts) sketch_panel(record, calls);
    if (!file->everyone) calls_gather(&record->calls, calls, &file->choice);
    struct panel_counts chosen = file->everyone ? record->panel : count_panel(file, &record->calls);
    float carriers = (float)chosen.carriers, called = (float)MAX(chosen.called, 2);
    record->heterozygosity = 2 * carriers * (called - carriers) / (called * (called - 1));
    return 0;
}
