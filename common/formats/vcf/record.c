#include "formats/vcf/record.h"

#include <string.h>

#include "base/memory.h"

void record_free(struct record *record)
{
    calls_free(&record->calls);
    FREE_ALL(record->alleles, record->sample_ends.data, record->dosages.data, record->text.data);
    *record = (struct record){0};
}

size_t record_size(const struct record *record)
{
    return sizeof *record + calls_size(&record->calls) + record->sample_ends.capacity +
           record->dosages.capacity + record->text.capacity +
           record->allele_capacity * sizeof *record->alleles;
}

static const char *copy(char **to, const char *text, size_t length)
{
    char *start = memcpy(*to, text, length);
    start[length] = 0;
    *to += length + 1;
    return start;
}

void record_describe(struct record *record, const struct record_text *text)
{
    size_t id = strlen(text->id), filter = text->filter ? strlen(text->filter) : 0;
    size_t size = id + filter + text->ancestral_length + 3;
    for (uint32_t i = 0; i < text->allele_count; i++) size += strlen(text->alleles[i]) + 1;
    RESERVE(record->text.data, record->text.capacity, size);
    RESERVE(record->alleles, record->allele_capacity, text->allele_count);
    char *to = (char *)record->text.data;
    record->id = copy(&to, text->id, id);
    record->filter = text->filter ? copy(&to, text->filter, filter) : NULL;
    record->ancestral = text->ancestral ? copy(&to, text->ancestral, text->ancestral_length) : NULL;
    record->allele_count = text->allele_count;
    for (uint32_t i = 0; i < text->allele_count; i++)
        record->alleles[i] = copy(&to, text->alleles[i], strlen(text->alleles[i]));
}

bool is_unspecified_allele(const char *allele)
{
    return *allele == '<' &&
           (!strcmp(allele, "<NON_REF>") || !strcmp(allele, "<*>") || !strcmp(allele, "<X>"));
}
