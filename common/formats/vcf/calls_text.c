/* The sample columns of a VCF line. htslib's parser takes several times as long. */
#include "formats/vcf/sample_fields.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { MOST_KEYS = 64 };

/* The fields in their order, as far as the last that matters. FIELDS stands for any other. */
struct format {
    uint8_t keys[MOST_KEYS];
    size_t count;
};

static struct format read_format(struct sample_fields *fields, const struct call_rules *rules,
                                 const char *text)
{
    struct format format = {0};
    unsigned listed = 0;
    for (; format.count < MOST_KEYS && *text; text += *text == ':') {
        size_t length = strcspn(text, ":");
        uint8_t key = 0;
        while (key < FIELDS &&
               (strncmp(field_names[key], text, length) != 0 || field_names[key][length]))
            key++;
        listed |= key < FIELDS ? 1U << key : 0;
        format.keys[format.count++] = key;
        text += length;
    }
    fields->present = fields_that_matter(listed, rules);
    for (size_t k = 0; k < format.count; k++)
        if (!has_field(fields, format.keys[k])) format.keys[k] = FIELDS;
    while (format.count && format.keys[format.count - 1] == FIELDS) format.count--;
    return format;
}

/* Returns the text after the allele, or NULL. */
static inline const char *read_allele(const char *text, uint32_t allele_count, uint8_t *call)
{
    *call = CALL_MISSING;
    if (*text == '.') return text + 1;
    uint32_t index = (uint32_t)(*text++ - '0');
    if (index > 9) return NULL;
    while ((uint32_t)(*text - '0') <= 9 && index < allele_count)
        index = 10 * index + (uint32_t)(*text++ - '0');
    *call = (uint8_t)MIN(index, CALL_MISSING);
    return index < allele_count ? text : NULL;
}

/* From VCF 4.4 on, the first allele may have a mark of its own. If either of two alleles is phased,
 * so is the other. */
static inline const char *read_genotype(const char *text, uint32_t alleles, uint8_t *call,
                                        uint8_t *marks)
{
    bool phased = *text == '|';
    if (!(text = read_allele(text + (phased || *text == '/'), alleles, &call[0]))) return NULL;
    call[1] = CALL_ABSENT;
    *marks = *text == '/' && !phased ? 1 << MARK_SLASHED : 0;
    return *text == '|' || *text == '/' ? read_allele(text + 1, alleles, &call[1]) : text;
}

static inline const char *field_end(const char *text)
{
    while (*text && *text != ':' && *text != '\t') text++;
    return text;
}

static int32_t read_value(enum field field, const char *text, const char *end)
{
    if (field == FIELD_PS) return hash_phase_set(text, (size_t)(end - text));
    int64_t value = 0;
    for (const char *c = text; c < end; c++) {
        if (*c < '0' || *c > '9') return NO_VALUE;
        value = MIN(10 * value + (*c - '0'), INT32_MAX);
    }
    return text < end ? (int32_t)value : NO_VALUE;
}

/* From just after the genotype. Trailing fields may be left out. */
static const char *read_values(struct sample_fields *fields, const struct format *format,
                               size_t sample, const char *text)
{
    for (size_t k = 1; k < format->count; k++) {
        const char *start = text + (*text == ':');
        text = *text == ':' ? field_end(start) : text;
        if (format->keys[k] < FIELDS)
            fields->values[format->keys[k]][sample] = read_value(format->keys[k], start, text);
    }
    return text;
}

bool calls_from_text(struct calls *calls, struct sample_fields *fields,
                     const struct call_rules *rules, const char *format_text, const char *text,
                     const char *end)
{
    size_t samples = fields->samples;
    if (strncmp(format_text, "GT", 2) != 0 || (format_text[2] && format_text[2] != ':'))
        return false;
    if (rules->alleles == 2 && (size_t)(end - text) == 4 * samples - 1) {
        fields->present = 1U << FIELD_GT;
        calls_reset(calls, fields->samples, 1);
        if (fields->pack->plain_text(text, 2 * samples, calls->carriers)) return true;
    }
    struct format format = read_format(fields, rules, format_text);
    if (memchr(format.keys + 1, FIELD_GT, format.count - 1)) return false;
    uint32_t alleles = callable_alleles(rules);
    for (size_t s = 0; s < samples; s++) {
        if (s && *text++ != '\t') return false;
        text = read_genotype(text, alleles, fields->alleles + 2 * s, fields->marks + 2 * s + 1);
        if (!text) return false;
        if (format.count > 1) text = read_values(fields, &format, s, text);
        if (*text == ':') text = find_or_end(text, '\t');
    }
    if (text == end) calls_from_fields(calls, fields, rules);
    return text == end;
}
