#include "analysis/ldsc/sumstats.h"

#include <math.h>
#include <string.h>

#include "base/table.h"

struct reader {
    struct table table;
    size_t id, z, people, width; /* fields */
    const struct names *snps;
    struct association *by_snp; /* `people` is 0 until the SNP is seen */
    size_t expected;            /* the SNP after the last one found */
    size_t missing, unknown, repeated;
    double count, sum, squares, below_one, negative; /* of all Z */
};

static int read_header(struct reader *reader)
{
    struct table *table = &reader->table;
    table->strict_tabs = true;
    if (table_header(table, COLUMNS_NAMED("SNP", "Z", "N")) < 0) return -1;
    int id = table_find(table, "SNP"), z = table_find(table, "Z"), people = table_find(table, "N");
    if (id < 0 || z < 0 || people < 0)
        return table_fail(table, "the header must name SNP, Z and N, as munge_sumstats writes it");
    reader->id = (size_t)id;
    reader->z = (size_t)z;
    reader->people = (size_t)people;
    reader->width = table->count;
    return 0;
}

/* Files mostly follow the reference's order, which saves a look-up in its large index. */
static int find_snp(struct reader *reader, const char *id)
{
    const struct strings *names = &reader->snps->list;
    bool follows = reader->expected < names->count && !strcmp(id, names->items[reader->expected]);
    int snp = follows ? (int)reader->expected : names_find(reader->snps, id);
    if (snp >= 0) reader->expected = (size_t)snp + 1;
    return snp;
}

static int read_row(struct reader *reader)
{
    struct table *table = &reader->table;
    if (table_is_missing(table, reader->id) || table_is_missing(table, reader->z) ||
        table_is_missing(table, reader->people)) {
        reader->missing++;
        return 0;
    }
    double z, people;
    if (table_expect_width(table, reader->width) < 0 || table_real(table, reader->z, "Z", &z) < 0 ||
        table_real(table, reader->people, "N", &people) < 0)
        return -1;
    if (people <= 0 || people > 1e12) return table_fail(table, "N of %g is impossible", people);
    if (fabs(z) > 1e6) return table_fail(table, "Z of %g is impossible", z);
    reader->count++;
    reader->sum += z;
    reader->squares += z * z;
    reader->below_one += z < 1;
    reader->negative += z < 0;
    int snp = find_snp(reader, table->fields[reader->id]);
    if (snp < 0)
        reader->unknown++;
    else if (reader->by_snp[snp].people > 0)
        reader->repeated++;
    else
        reader->by_snp[snp] = (struct association){(size_t)snp, z * z, people};
    return 0;
}

/* Without any heritability, Z is standard normal; the squares of p-values average a third. */
static int check_scale(const struct reader *reader, const char *name)
{
    double n = reader->count, chi2 = reader->squares / n, mean = reader->sum / n;
    if (chi2 < (n < 1000 ? 0.1 : 0.5))
        return fail("%s has a mean chi-square of %.2g, where 1 or more is expected: its Z column "
                    "seems to hold betas or p-values. Z is beta over its standard error",
                    name, chi2);
    if (n >= 100 && reader->negative == 0 && chi2 - mean * mean < 0.04 &&
        fabs(reader->below_one / n - 0.5) < 0.2)
        return fail("%s has only values near 1 in its Z column: are they odds ratios? Z is their "
                    "logarithm over its standard error",
                    name);
    return 0;
}

int sumstats_read(struct sumstats *sumstats, const char *path, const struct names *snps)
{
    const char *name = strcmp(path, "-") ? path : "standard input";
    *sumstats = (struct sumstats){name, NEW(struct association, snps->list.count), 0};
    struct reader reader = {.snps = snps, .by_snp = sumstats->rows};
    int got = table_open(&reader.table, path) < 0 ? -1 : read_header(&reader);
    while (got >= 0 && (got = table_next(&reader.table)) > 0) got = read_row(&reader);
    table_close(&reader.table);
    if (got < 0) return -1;
    for (size_t i = 0; i < snps->list.count; i++)
        if (sumstats->rows[i].people > 0) sumstats->rows[sumstats->count++] = sumstats->rows[i];
    if (reader.missing || reader.unknown || reader.repeated)
        report_note("%s: skipped %zu SNPs with a missing value, %zu without LD scores and %zu "
                    "repeated",
                    name, reader.missing, reader.unknown, reader.repeated);
    if (!sumstats->count && !reader.unknown) return fail("%s has no row with SNP, Z and N", name);
    if (!sumstats->count) return fail("%s has no SNP ID in common with the LD scores", name);
    return check_scale(&reader, name);
}
