#include "analysis/ldsc/row_files.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/table.h"

/* A thin file's header may have any names. */
static bool is_header(const struct table *table, const void *unused)
{
    (void)unused;
    if (table_find(table, "CHR") >= 0 && table_find(table, "SNP") >= 0) return true;
    return table_is_heading(table) && table_find(table, "-") < 0; /* not a row of units */
}

static int open_with_header(struct row_file *file, const char *path)
{
    *file = (struct row_file){0};
    struct table *table = &file->table;
    int got = table_open(table, path) < 0 ? -1 : table_seek_header(table, is_header, NULL);
    if (got == 0 && (got = table_next(table)) == 0) return fail("%s is empty", table->name);
    if (got < 0) return -1;
    file->width = file->table.count;
    file->id_field = table_find(&file->table, "SNP");
    return 0;
}

static bool describes_snp(const char *name)
{
    static const char *const names[] = {"CHR",      "CHROM", "CHROMOSOME", "BP", "POS",
                                        "POSITION", "SNP",   "CM",         ""};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcasecmp(name, names[i])) return true;
    return false;
}

int annot_open(struct row_file *file, const char *path)
{
    if (open_with_header(file, path) < 0) return -1;
    const struct table *table = &file->table;
    while (file->first < file->width && describes_snp(table->fields[file->first])) file->first++;
    for (size_t i = file->first; i < file->width; i++)
        if (table_find(table, "CHR") == (int)i || table_find(table, "BP") == (int)i ||
            table_find(table, "CM") == (int)i || file->id_field == (int)i)
            return table_fail(table, "CHR, BP, SNP and CM must come before the annotations");
    if (file->first == file->width) return table_fail(table, "the header names no annotation");
    if (file->width - file->first > MOST_ANNOTATIONS)
        return table_fail(table, "more than %d annotations", MOST_ANNOTATIONS);
    double number;
    if (parse_real(table->fields[0], &number))
        return table_fail(table, "the first line must be a header that names the annotations");
    for (size_t i = file->first; i < file->width; i++) strings_add(&file->names, table->fields[i]);
    return 0;
}

int frq_open(struct row_file *file, const char *path)
{
    if (open_with_header(file, path) < 0) return -1;
    int field = table_find(&file->table, "MAF|FRQ");
    if (field < 0) return table_fail(&file->table, "the header has neither MAF nor FRQ");
    file->first = (size_t)field;
    strings_add(&file->names, "frequency");
    return 0;
}

void row_file_close(struct row_file *file)
{
    table_close(&file->table);
    strings_free(&file->names);
}

int row_file_next(struct row_file *file)
{
    int got = file->held ? 1 : table_next(&file->table);
    file->held = false;
    if (got <= 0) return got;
    file->rows++;
    return table_expect_width(&file->table, file->width) < 0 ? -1 : 1;
}

const char *row_file_id(const struct row_file *file)
{
    return file->id_field < 0 ? NULL : file->table.fields[file->id_field];
}

int row_file_values(const struct row_file *file, double *values)
{
    for (size_t i = 0; i < file->names.count; i++) {
        const char *name = file->names.items[i];
        if (table_real(&file->table, file->first + i, name, &values[i]) < 0) return -1;
        if (fabs(values[i]) > 1e20) return table_fail(&file->table, "%s is beyond 1e20", name);
    }
    return 0;
}

int row_file_frequency(const struct row_file *file, double *frequency)
{
    *frequency = 0;
    if (table_is_missing(&file->table, file->first)) return 0;
    if (row_file_values(file, frequency) < 0) return -1;
    if (*frequency >= 0 && *frequency <= 1) return 0;
    return table_fail(&file->table, "frequency %g is not between 0 and 1", *frequency);
}

int row_file_follow(struct row_file *file, const char *id, const char *leader)
{
    int got = row_file_next(file);
    if (got < 0) return -1;
    if (got == 0)
        return fail("%s ends after %zu rows, but needs one for each SNP of %s", file->table.name,
                    file->rows, leader);
    const char *own = row_file_id(file);
    if (!id || !own || !strcmp(id, own)) return 0;
    return table_fail(&file->table, "SNP %s, where %s has %s: their rows must match one for one",
                      own, leader, id);
}

int row_file_follow_if_listed(struct row_file *file, const char *id, const char *leader)
{
    if (file->id_field < 0) return row_file_follow(file, id, leader) < 0 ? -1 : 1;
    int got = row_file_next(file);
    if (got <= 0 || !strcmp(id, file->table.fields[file->id_field])) return got;
    file->held = true;
    file->rows--;
    return 0;
}

int row_file_finish(struct row_file *file, const char *leader)
{
    int got = file->held ? 1 : table_next(&file->table);
    if (got <= 0) return got;
    return table_fail(&file->table, "more rows than the %zu SNPs of %s", file->rows, leader);
}
