#include "analysis/ages/pool_tables.h"

#include <stdlib.h>

#include "analysis/ages/pool.h"
#include "analysis/ages/reading.h"
#include "base/names.h"

enum { MOST_ROWS_AT_POSITION = 1000 }; /* in one table */

struct held {
    struct age_row row; /* with copies of its text */
    size_t table;
    bool pooled;
};

/* A table's ages beside an earlier table's for the same variants. */
struct comparison {
    double log_ratios, count;
};

struct pooling {
    struct age_table *tables;
    size_t count;
    struct names contigs; /* those begun; the last is the current one */
    struct held *held;    /* every table's rows at the current position */
    size_t held_count, held_capacity;
    struct age_row *group;
    uint64_t variants, in_several;
    const char *first_table; /* that has a row; every row must have its unit */
    bool in_years;
    struct comparison *comparisons; /* one for each table */
};

static const char *copied(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

static void release_held(struct pooling *run)
{
    for (; run->held_count; run->held_count--) {
        const struct age_row *row = &run->held[run->held_count - 1].row;
        FREE_ALL(row->id, row->ancestral, row->derived);
    }
}

static bool is_on(const struct age_table *table, const char *contig)
{
    return table->row.chrom && !compare_contigs(table->row.chrom, contig);
}

static int check_unit(const struct pooling *run, const struct age_table *table)
{
    static const char *const units[] = {"generations", "years"};
    if (table->row.in_years == run->in_years) return 0;
    return table_fail(&table->table,
                      "times in %s, but %s starts in %s: run datevar with --generation-time for "
                      "all tables, or for none",
                      units[!run->in_years], run->first_table, units[run->in_years]);
}

static int settle_unit(struct pooling *run, double unit)
{
    for (const struct age_table *table = run->tables; table < run->tables + run->count; table++) {
        if (!table->row.chrom) continue;
        if (!run->first_table) {
            run->first_table = table->table.name;
            run->in_years = table->row.in_years;
        }
        if (check_unit(run, table) < 0) return -1;
    }
    if (!run->in_years || unit == 1) return 0;
    return fail("%s is in years already: leave out --generation-time", run->first_table);
}

/* A variant has one age, whichever population dates it. So this finds years in a table that does
 * not say its unit. */
static int check_scales(const struct pooling *run)
{
    const double least_shared = 20, most_ratio = 8;
    for (size_t t = 0; t < run->count; t++) {
        struct comparison sums = run->comparisons[t];
        if (sums.count >= least_shared && fabs(sums.log_ratios / sums.count) > log(most_ratio))
            return fail("the ages in %s are %.2g times those of the same variants in the tables "
                        "before it: give all in generations, and with one mutation rate",
                        run->tables[t].table.name, exp(sums.log_ratios / sums.count));
    }
    return 0;
}

static void compare_ages(struct pooling *run, const struct held *held, const struct held *first)
{
    double log_ratio = log(held->row.ages[AGE_MEAN] / first->row.ages[AGE_MEAN]);
    if (held == first || !isfinite(log_ratio)) return;
    run->comparisons[held->table].log_ratios += log_ratio;
    run->comparisons[held->table].count++;
}

static int hold_position(struct pooling *run, const char *contig, int64_t pos)
{
    for (size_t t = 0; t < run->count; t++) {
        struct age_table *table = &run->tables[t];
        for (int rows = 0; is_on(table, contig) && table->row.pos <= pos; rows++) {
            if (table->row.pos < pos)
                return table_fail(&table->table, "positions must ascend within a contig");
            if (rows == MOST_ROWS_AT_POSITION)
                return table_fail(&table->table, "more than %d rows at one position", rows);
            if (check_unit(run, table) < 0) return -1;
            struct age_row row = table->row;
            row.chrom = contig;
            row.id = copied(row.id);
            row.ancestral = copied(row.ancestral);
            row.derived = copied(row.derived);
            PUSH(run->held, run->held_count, run->held_capacity, (struct held){row, t, false});
            if (age_table_next(table) < 0) return -1;
        }
    }
    return 0;
}

/* A variant takes one row from each table at most. */
static size_t gather_variant(struct pooling *run, const struct held *first)
{
    size_t count = 0, last_table = SIZE_MAX;
    for (struct held *held = run->held; held < run->held + run->held_count; held++) {
        if (held->pooled || held->table == last_table || !same_alleles(&held->row, &first->row))
            continue;
        compare_ages(run, held, first);
        held->pooled = true;
        last_table = held->table;
        run->group[count++] = held->row;
    }
    return count;
}

static void write_held(struct pooling *run, bool paper, double unit, struct output *out)
{
    for (size_t i = 0; i < run->held_count; i++) {
        if (run->held[i].pooled) continue;
        size_t count = gather_variant(run, &run->held[i]);
        int populations;
        struct age_row row = pool_rows(run->group, count, paper, &populations);
        age_table_row(out, &row, unit);
        output_integer(out, populations);
        output_end_row(out);
        run->variants++;
        run->in_several += count > 1;
    }
}

/* Of the contigs at which the tables stand, the lowest; so a table may lack some. */
static int next_contig(struct pooling *run, const char **contig)
{
    const struct age_table *lowest = NULL;
    for (const struct age_table *table = run->tables; table < run->tables + run->count; table++)
        if (table->row.chrom &&
            (!lowest || compare_contigs(table->row.chrom, lowest->row.chrom) < 0))
            lowest = table;
    if (!lowest) return 0;
    size_t begun = run->contigs.list.count;
    if ((size_t)contigs_add(&run->contigs, lowest->row.chrom) < begun)
        return table_fail(&lowest->table,
                          "contig %.40s comes too late: sort every table by contig "
                          "(sort -V) and then by position",
                          lowest->row.chrom);
    *contig = run->contigs.list.items[begun];
    return 1;
}

static int pool_contig(struct pooling *run, const char *contig, bool paper, double unit,
                       struct output *out)
{
    for (;;) {
        int64_t pos = INT64_MAX;
        for (size_t t = 0; t < run->count; t++)
            if (is_on(&run->tables[t], contig)) pos = MIN(pos, run->tables[t].row.pos);
        if (pos == INT64_MAX) return 0;
        int result = hold_position(run, contig, pos);
        if (result == 0) write_held(run, paper, unit, out);
        release_held(run);
        if (result < 0 || output_status(out) < 0) return -1;
    }
}

int pool_tables(const char *const *paths, size_t count, bool paper, double unit, struct output *out)
{
    struct pooling run = {NEW(struct age_table, count), count, .group = NEW(struct age_row, count),
                          .comparisons = NEW(struct comparison, count)};
    int got = 0;
    for (size_t t = 0; got == 0 && t < count; t++) got = age_table_open(&run.tables[t], paths[t]);
    if (got == 0) got = settle_unit(&run, unit);
    age_table_header(out);
    output_text(out, "populations");
    output_end_row(out);
    for (const char *contig = NULL; got >= 0 && (got = next_contig(&run, &contig)) > 0;)
        got = pool_contig(&run, contig, paper, unit, out);
    if (got == 0) got = check_scales(&run);
    if (got == 0 && count > 1 && run.variants && !run.in_several)
        report_warning("no variant is in two of the tables: are they of one genome build?");
    for (size_t t = 0; t < count; t++) table_close(&run.tables[t].table);
    names_free(&run.contigs);
    free(run.tables);
    free(run.held);
    free(run.group);
    free(run.comparisons);
    return got;
}
