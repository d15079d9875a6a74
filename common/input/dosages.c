#include "input/dosages.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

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
                          size_t alts, const uint32_t *columns, size_t samples)
{
    RESERVE(dosages->values, dosages->capacity, alts * 2 * samples);
    size_t width = alts == 1 ? read_field(dosages, header, record, "HDS") : 0;
    if (width == 1 || width == 2) {
        for (size_t h = 0; h < 2 * samples; h++)
            dosages->values[h] =
                h % 2 < width ? dosages->field[columns[h / 2] * width + h % 2] : NAN;
        return dosages->values;
    }
    for (size_t copy = 0; copy < 2; copy++) {
        bool found = read_field(dosages, header, record, copy ? "AP2" : "AP1") == alts;
        if (!alts || (!found && copy == 0)) return NULL;
        for (size_t alt = 0; alt < alts; alt++)
            for (size_t s = 0; s < samples; s++)
                dosages->values[2 * (alt * samples + s) + copy] =
                    found ? dosages->field[columns[s] * alts + alt] : NAN;
    }
    return dosages->values;
}
