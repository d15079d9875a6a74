#include "ages/pool_tables.h"

#include <stdlib.h>

#include "ages/pool.h"
#include "ages/reading.h"
#include "base/names.h"

enum { MOST_ROWS_AT_POSITION = 1000 }; /* in one table */

struct held {
    struct age_row row; /* with copies of its text */
    size_t table;
    bool pooled;
};

struct pooling {
    struct age_table *tables;
    size_t count;
    struct names contigs; /* those begun; the last is the current one */
    struct held *held;    /* every table's rows at the current position */
    size_t held_count, held_capacity;
    struct age_row *group;
    uint64_t variants, in_several;
};

static const char *copied(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

static void release_held(struct pooling *job)
{
    for (; job->held_count; job->held_count--) {
        const struct age_row *row = &job->held[job->held_count - 1].row;
        FREE_ALL(row->id, row->ancestral, row->derived);
    }
}

static bool is_on(const struct age_table *table, const char *contig)
{
    return table->row.chrom && !compare_contigs(table->row.chrom, contig);
}

static int hold_position(struct pooling *job, const char *contig, int64_t pos)
{
    for (size_t t = 0; t < job->count; t++) {
        struct age_table *table = &job->tables[t];
        for (int rows = 0; is_on(table, contig) && table->row.pos <= pos; rows++) {
            if (table->row.pos < pos)
                return table_fail(&table->table, "positions must ascend within a contig");
            if (rows == MOST_ROWS_AT_POSITION)
                return table_fail(&table->table, "more than %d rows at one position", rows);
            struct age_row row = table->row;
            row.chrom = contig;
            row.id = copied(row.id);
            row.ancestral = copied(row.ancestral);
            row.derived = copied(row.derived);
            PUSH(job->held, job->held_count, job->held_capacity, (struct held){row, t, false});
            if (age_table_next(table) < 0) return -1;
        }
    }
    return 0;
}

/* A variant takes one row from each table at most. */
static size_t gather_variant(struct pooling *job, const struct held *first)
{
    size_t count = 0, last_table = SIZE_MAX;
    for (struct held *held = job->held; held < job->held + job->held_count; held++) {
        if (held->pooled || held->table == last_table || !same_alleles(&held->row, &first->row))
            continue;
        held->pooled = true;
        last_table = held->table;
        job->group[count++] = held->row;
    }
    return count;
}

static void write_held(struct pooling *job, bool paper, double unit, struct output *out)
{
    for (size_t i = 0; i < job->held_count; i++) {
        if (job->held[i].pooled) continue;
        size_t count = gather_variant(job, &job->held[i]);
        int populations;
        struct age_row row = pool_rows(job->group, count, paper, &populations);
        age_table_row(out, &row, unit);
        output_integer(out, populations);
        output_end_row(out);
        job->variants++;
        job->in_several += count > 1;
    }
}

/* Of the contigs at which the tables stand, the lowest; so a table may lack some. */
static int next_contig(struct pooling *job, const char **contig)
{
    const struct age_table *lowest = NULL;
    for (const struct age_table *table = job->tables; table < job->tables + job->count; table++)
        if (table->row.chrom &&
            (!lowest || compare_contigs(table->row.chrom, lowest->row.chrom) < 0))
            lowest = table;
    if (!lowest) return 0;
    size_t begun = job->contigs.list.count;
    if ((size_t)contigs_add(&job->contigs, lowest->row.chrom) < begun)
        return table_fail(&lowest->table,
                          "contig %.40s comes too late: sort every table by contig "
                          "(sort -V) and then by position",
                          lowest->row.chrom);
    *contig = job->contigs.list.items[begun];
    return 1;
}

static int pool_contig(struct pooling *job, const char *contig, bool paper, double unit,
                       struct output *out)
{
    for (;;) {
        int64_t pos = INT64_MAX;
        for (size_t t = 0; t < job->count; t++)
            if (is_on(&job->tables[t], contig)) pos = MIN(pos, job->tables[t].row.pos);
        if (pos == INT64_MAX) return 0;
        int result = hold_position(job, contig, pos);
        if (result == 0) write_held(job, paper, unit, out);
        release_held(job);
        if (result < 0 || output_status(out) < 0) return -1;
    }
}

int pool_tables(const char *const *paths, size_t count, bool paper, double unit, struct output *out)
{
    struct pooling job = {NEW(struct age_table, count), count, .group = NEW(struct age_row, count)};
    int got = 0;
    for (size_t t = 0; got == 0 && t < count; t++) got = age_table_open(&job.tables[t], paths[t]);
    age_table_header(out);
    output_text(out, "populations");
    output_end_row(out);
    for (const char *contig = NULL; got >= 0 && (got = next_contig(&job, &contig)) > 0;)
        got = pool_contig(&job, contig, paper, unit, out);
    if (got == 0 && count > 1 && job.variants && !job.in_several)
        report_warning("no variant is in two of the tables: are they of one genome build?");
    for (size_t t = 0; t < count; t++) table_close(&job.tables[t].table);
    names_free(&job.contigs);
    free(job.tables);
    free(job.held);
    free(job.group);
    return got;
}
