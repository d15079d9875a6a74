#include "formats/vcf/dosages.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void dosages_free(struct dosages *dosages)
{
    free(dosages->values);
    free(dosages->field);
    *dosages = (struct dosages){0};
}

static bool declared(const bcf_hdr_t *header, const char *name)
{
    int id = bcf_hdr_id2int(header, BCF_DT_ID, name);
    return bcf_hdr_idinfo_exists(header, BCF_HL_FMT, id) &&
           bcf_hdr_id2type(header, BCF_HL_FMT, id) == BCF_HT_REAL;
}

bool dosages_declared(const bcf_hdr_t *header)
{
    return declared(header, "HDS") || (declared(header, "AP1") && declared(header, "AP2"));
}

/* Returns the number of values a sample. htslib marks the missing ones with NaNs. */
static size_t read_field(struct dosages *dosages, const bcf_hdr_t *header, bcf1_t *record,
                         const char *name)
{
    int count =
        bcf_get_format_float(header, record, name, &dosages->field, &dosages->field_capacity);
    return count > 0 ? (size_t)(count / bcf_hdr_nsamples(header)) : 0;
}

const float *dosages_read(struct dosages *dosages, const bcf_hdr_t *header, bcf1_t *record,
                          size_t alts)
{
    size_t samples = (size_t)bcf_hdr_nsamples(header);
    RESERVE(dosages->values, dosages->capacity, alts * 2 * samples);
    size_t width = alts == 1 ? read_field(dosages, header, record, "HDS") : 0;
    if (width == 1 || width == 2) {
        for (size_t h = 0; h < 2 * samples; h++)
            dosages->values[h] = h % 2 < width ? dosages->field[h / 2 * width + h % 2] : NAN;
        return dosages->values;
    }
    for (size_t copy = 0; copy < 2; copy++) {
        bool found = read_field(dosages, header, record, copy ? "AP2" : "AP1") == alts;
        if (!alts || (!found && copy == 0)) return NULL;
        for (size_t alt = 0; alt < alts; alt++)
            for (size_t s = 0; s < samples; s++)
                dosages->values[2 * (alt * samples + s) + copy] =
                    found ? dosages->field[s * alts + alt] : NAN;
    }
    return dosages->values;
}

/* How many fields precede this one in FORMAT; -1 if it is not there. */
static int field_index(const bcf_hdr_t *header, const char *format, const char *name)
{
    size_t length = strlen(name);
    for (int index = 0;; index++) {
        const char *end = find_or_end(format, ':');
        if ((size_t)(end - format) == length && !memcmp(format, name, length))
            return declared(header, name) ? index : -1;
        if (!*end) return -1;
        format = end + 1;
    }
}

static bool ends_field(char c)
{
    return c == ':' || c == '\t' || !c;
}

/* Digits with an optional point, or a point alone for NaN. Returns what follows, or NULL. */
static const char *read_decimal(const char *text, float *value)
{
    enum { MOST_DIGITS = 12 };
    const char *start = text;
    uint64_t digits = 0, scale = 1;
    for (; *text >= '0' && *text <= '9'; text++) digits = 10 * digits + (uint64_t)(*text - '0');
    if (*text == '.')
        for (text++; *text >= '0' && *text <= '9'; text++, scale *= 10)
            digits = 10 * digits + (uint64_t)(*text - '0');
    if (text == start || text - start > MOST_DIGITS) return NULL;
    bool missing = *start == '.' && text == start + 1;
    *value = missing ? NAN : (float)((double)(int64_t)digits / (double)(int64_t)scale);
    return text;
}

/* Up to `count` values of a sample's field. Those that it lacks are NaN. */
static bool read_values(const char *column, int index, float *values, int count)
{
    for (int i = 0; i < count; i++) values[i] = NAN;
    for (; index > 0; index--) {
        while (!ends_field(*column)) column++;
        if (*column++ != ':') return true;
    }
    for (int i = 0; i < count && (column = read_decimal(column, &values[i])); i++)
        if (*column++ != ',') return ends_field(column[-1]);
    return false;
}

const float *dosages_from_text(struct dosages *dosages, const bcf_hdr_t *header, const char *format,
                               const char *text, const uint64_t *wanted)
{
    int both = field_index(header, format, "HDS"), first = field_index(header, format, "AP1");
    int second = field_index(header, format, "AP2");
    if (both < 0 && (first < 0 || second < 0)) return NULL;
    size_t samples = (size_t)bcf_hdr_nsamples(header);
    RESERVE(dosages->values, dosages->capacity, 2 * samples);
    const char *column = text;
    for (size_t s = 0; s < samples; s++, column = find_or_end(column, '\t') + 1) {
        if (!(wanted[s / 32] >> 2 * s % 64 & 1)) continue;
        float *values = dosages->values + 2 * s;
        bool plain = both >= 0 ? read_values(column, both, values, 2)
                               : read_values(column, first, values, 1) &&
                                     read_values(column, second, values + 1, 1);
        if (!plain) return NULL;
    }
    return dosages->values;
}
