#include "ages/info.h"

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
    {"AGE_POLARITY", "String", "What says which allele is derived: high, low, inferred or unknown",
     COLUMN_POLARITY, false},
    {"AGE_CONFIDENCE", "Float", "Chance that an inferred derived allele is right",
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

/* Fields belong to the alternate allele. Only a SNP's alleles are sure to be fit for INFO. */
static void info_cells(const struct age_row *row, double unit, struct age_cells *cells)
{
    age_row_cells(row, unit, cells);
    if (!row->tallied) cells->text[COLUMN_DERIVED] = NULL;
    if (!strcmp(alternate_of(row), "."))
        for (size_t f = 0; f < COUNT_OF(FIELDS); f++) cells->text[FIELDS[f].column] = NULL;
}

static void put_cell(kstring_t *to, const char *text, char after)
{
    for (; *text; text++) kputc((unsigned char)*text < ' ' ? ' ' : *text, to);
    kputc(after, to);
}

void info_vcf_line(kstring_t *to, const struct age_row *row, double unit)
{
    struct age_cells cells;
    info_cells(row, unit, &cells);
    const char *fixed[] = {row->chrom, cells.text[COLUMN_POS], row->id ? row->id : ".",
                           row->ref,   alternate_of(row),      ".",
                           "."};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) put_cell(to, fixed[i], '\t');
    for (const struct field *f = FIELDS; f < FIELDS + COUNT_OF(FIELDS); f++) {
        if (!cells.text[f->column]) continue;
        put_cell(to, f->name, '=');
        put_cell(to, cells.text[f->column], ';');
    }
    if (to->s[to->l - 1] == '\t') kputs(".;", to);
    to->s[to->l - 1] = '\n';
}

void info_table_header(struct output *out)
{
    static const char *const fixed[] = {"#CHROM", "POS", "REF", "ALT"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) output_text(out, fixed[i]);
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++) output_text(out, FIELDS[f].name);
    output_end_row(out);
}

void info_table_row(struct output *out, const struct age_row *row, double unit)
{
    struct age_cells cells;
    info_cells(row, unit, &cells);
    const char *fixed[] = {row->chrom, cells.text[COLUMN_POS], row->ref, alternate_of(row)};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) output_text(out, fixed[i]);
    for (size_t f = 0; f < COUNT_OF(FIELDS); f++) {
        const char *text = cells.text[FIELDS[f].column];
        output_text(out, text ? text : ".");
    }
    output_end_row(out);
}
