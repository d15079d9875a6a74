#include "analysis/ages/info.h"

#include <string.h>

#include "base/memory.h"

static const struct field {
    const char *name, *type, *description;
    int column;
    bool is_time;
} FIELDS[] = {
    {"AGE", "Float", "Age of the mutation", COLUMN_AGES + AGE_MEAN, true},
    {"AGE_MEDIAN", "Float", "Posterior median of the age", COLUMN_AGES + AGE_MEDIAN, true},
    {"AGE_LOWER", "Float", "Lower end of the age's 95% interval", COLUMN_AGES + AGE_LOWER, true},
    {"AGE_UPPER", "Float", "Upper end of the age's 95% interval", COLUMN_AGES + AGE_UPPER, true},
    {"T_CONCORDANT", "Float", "Oldest TMRCA kept among pairs of carriers",
     COLUMN_BOUNDS + CONCORDANT, true},
    {"T_DISCORDANT", "Float", "Youngest TMRCA kept between a carrier and a non-carrier",
     COLUMN_BOUNDS + DISCORDANT, true},
    {"AGE_DERIVED", "String", "Allele taken as derived", COLUMN_DERIVED, false},
    {"AGE_COUNT", "Integer", "Haplotypes with the derived allele", COLUMN_COUNT, false},
    {"AGE_HAPLOTYPES", "Integer", "Haplotypes with a call", COLUMN_HAPLOTYPES, false},
    {"AGE_POLARITY", "String",
     "What says which allele is derived: high, low, inferred, overruled or unknown",
     COLUMN_POLARITY, false},
    {"AGE_CONFIDENCE", "Float", "Chance that an inferred or overruling derived allele is right",
     COLUMN_CONFIDENCE, false},
    {"AGE_STATUS", "String", "ok, or why there is no age", COLUMN_STATUS, false},
};

void info_definitions(kstring_t *to, const char *unit)
{
    for (const struct field *f = FIELDS; f < FIELDS + COUNT_OF(FIELDS); f++)
        ksprintf(to, "##INFO=<ID=%s,Number=A,Type=%s,Description=\"%s%s%s\">\n", f->name, f->type,
                 f->description, f->is_time ? ", in " : "", f->is_time ? unit : "");
}

static const char *alternate_of(const struct age_row *row)
{
    const char *alternate = strcmp(row->derived, row->ref) ? row->derived : row->ancestral;
    return *alternate && strcmp(alternate, row->ref) != 0 ? alternate : ".";
}

void info_table_header(struct output *out)
{
    static const char *const fixed[] = {"#CHROM", "POS", "REF", "ALT"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) output_text(out, fixed[i]);
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++) output_text(out, FIELDS[f].name);
    output_end_row(out);
}

enum { MOST_ALTERNATES = 4 };

/* The rows that share a line. */
struct record {
    size_t count;
    const struct age_row *rows[MOST_ALTERNATES];
    struct age_cells cells[MOST_ALTERNATES];
};

static bool has_alternate(const struct age_row *row)
{
    return strcmp(alternate_of(row), ".") != 0;
}

static bool last_belongs(const struct record *record)
{
    size_t last = record->count - 1;
    const struct age_row *row = record->rows[last];
    for (size_t i = 0; i < last; i++)
        if (!strcmp(alternate_of(record->rows[i]), alternate_of(row))) return false;
    return !strcmp(record->rows[0]->ref, row->ref) && has_alternate(row);
}

/* Fields belong to alternate alleles. A symbolic allele may not be fit for INFO. */
static void join(struct record *record, const struct age_row *row, double unit)
{
    struct age_cells *cells = &record->cells[record->count];
    record->rows[record->count++] = row;
    age_row_cells(row, unit, cells);
    if (!row->tallied || row->derived[strspn(row->derived, "ACGTNacgtn01234")])
        cells->text[COLUMN_DERIVED] = NULL;
    for (size_t f = 0; !has_alternate(row) && f < COUNT_OF(FIELDS); f++)
        cells->text[FIELDS[f].column] = NULL;
}

static void put_text(kstring_t *to, const char *text, char after)
{
    for (text = text ? text : "."; *text; text++)
        kputc((unsigned char)*text < ' ' ? ' ' : *text, to);
    kputc(after, to);
}

static void put_allele(kstring_t *to, const char *allele, const char *padding, char after)
{
    put_text(to, allele, after);
    if (!strcmp(allele, ".")) return;
    to->l--;
    put_text(to, padding, after);
}

/* Put `end` in place of the last separator, or of a list with nothing in it. */
static void end_list(kstring_t *to, size_t start, char end)
{
    if (to->l == start) kputs(". ", to);
    to->s[to->l - 1] = end;
}

static void put_ids(kstring_t *to, const struct record *record)
{
    size_t start = to->l;
    for (size_t i = 0; i < record->count; i++) {
        const char *id = record->rows[i]->id;
        for (size_t j = 0; id && j < i; j++)
            if (record->rows[j]->id && !strcmp(record->rows[j]->id, id)) id = NULL;
        if (id) put_text(to, id, ';');
    }
    end_list(to, start, '\t');
}

/* A field that one allele lacks is left out for all: bcftools 1.16 reads no "." in a list. */
static void put_field(kstring_t *to, const struct record *record, const struct field *field,
                      bool vcf)
{
    size_t count = record->count;
    for (size_t i = 0; i < count; i++)
        if (!record->cells[i].text[field->column]) count = 0;
    if (vcf && !count) return;
    if (vcf) put_text(to, field->name, '=');
    size_t start = to->l;
    for (size_t i = 0; i < count; i++) put_text(to, record->cells[i].text[field->column], ',');
    end_list(to, start, vcf ? ';' : '\t');
}

static void put_record(kstring_t *to, const struct record *record, bool vcf)
{
    put_text(to, record->rows[0]->chrom, '\t');
    put_text(to, record->cells[0].text[COLUMN_POS], '\t');
    if (vcf) put_ids(to, record);
    put_allele(to, record->rows[0]->ref, record->rows[0]->padding, '\t');
    for (size_t i = 0; i < record->count; i++)
        put_allele(to, alternate_of(record->rows[i]), record->rows[0]->padding,
                   i + 1 < record->count ? ',' : '\t');
    if (vcf) kputs(".\t.\t", to);
    size_t start = to->l;
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++) put_field(to, record, &FIELDS[f], vcf);
    end_list(to, start, '\n');
}

void info_lines(kstring_t *to, const struct age_row *rows, size_t count, double unit, bool vcf)
{
    struct record record;
    record.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].status != AGE_OK) continue;
        join(&record, &rows[i], unit);
        if (record.count == 1 || (record.count < MOST_ALTERNATES && last_belongs(&record)))
            continue;
        record.count--;
        put_record(to, &record, vcf);
        record.count = 0;
        join(&record, &rows[i], unit);
    }
    if (record.count) put_record(to, &record, vcf);
    for (size_t i = 0; i < count; i++) {
        if (rows[i].status == AGE_OK) continue;
        record.count = 0;
        join(&record, &rows[i], unit);
        put_record(to, &record, vcf);
    }
}
