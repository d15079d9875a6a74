#include "analysis/ldsc/score_files.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ldsc/files.h"
#include "analysis/ldsc/row_files.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/table.h"

struct score_row {
    const char *chromosome, *id;
    int64_t number; /* the chromosome's, or INT64_MAX if its name is not a number */
    int64_t position;
    size_t order, file;
    const float *scores;
};

struct score_file {
    char *path;
    struct strings names, ids;
    struct names chromosomes;
    struct score_row *rows;
    float *scores;
    size_t count, row_capacity, score_capacity;
};

struct layout {
    size_t width, chromosome, id, position;
    size_t scores[MOST_ANNOTATIONS];
};

static int read_header(struct table *table, struct score_file *file, struct layout *layout)
{
    if (table_header(table, COLUMNS_NAMED("CHR", "SNP", "BP")) < 0) return -1;
    int chromosome = table_find(table, "CHR"), id = table_find(table, "SNP");
    int position = table_find(table, "BP");
    int cm = table_find(table, "CM"), maf = table_find(table, "MAF");
    if (chromosome < 0 || id < 0 || position < 0)
        return table_fail(table, "the header of LD scores must name CHR, SNP and BP");
    layout->width = table->count;
    layout->chromosome = (size_t)chromosome;
    layout->id = (size_t)id;
    layout->position = (size_t)position;
    for (int i = 0; i < (int)table->count; i++) {
        if (i == chromosome || i == id || i == position || i == cm || i == maf ||
            !*table->fields[i])
            continue;
        if (file->names.count == MOST_ANNOTATIONS)
            return table_fail(table, "more than %d scores", MOST_ANNOTATIONS);
        layout->scores[file->names.count] = (size_t)i;
        strings_add(&file->names, table->fields[i]);
    }
    return file->names.count ? 0 : table_fail(table, "the header names no LD score");
}

static int read_row(struct table *table, struct score_file *file, const struct layout *layout)
{
    struct score_row row = {0};
    if (table_expect_width(table, layout->width) < 0 ||
        table_integer(table, layout->position, "position", &row.position) < 0)
        return -1;
    size_t columns = file->names.count;
    RESERVE(file->scores, file->score_capacity, (file->count + 1) * columns);
    for (size_t c = 0; c < columns; c++) {
        double score;
        if (table_real(table, layout->scores[c], file->names.items[c], &score) < 0) return -1;
        if (fabs(score) > 1e30) return table_fail(table, "a score of %g is too large", score);
        file->scores[file->count * columns + c] = (float)score;
    }
    int chromosome = names_add(&file->chromosomes, table->fields[layout->chromosome]);
    row.chromosome = file->chromosomes.list.items[chromosome];
    if (!parse_integer(row.chromosome, &row.number)) row.number = INT64_MAX;
    strings_add(&file->ids, table->fields[layout->id]);
    row.id = file->ids.items[file->count];
    PUSH(file->rows, file->count, file->row_capacity, row);
    return 0;
}

struct reading {
    struct score_file *files;
    atomic_bool failed;
};

static void read_file(void *context, int worker, size_t index)
{
    (void)worker;
    struct reading *reading = context;
    if (reading->failed) return;
    struct score_file *file = &reading->files[index];
    struct table table;
    struct layout layout = {0};
    int got = table_open(&table, file->path) < 0 ? -1 : read_header(&table, file, &layout);
    while (got >= 0 && (got = table_next(&table)) > 0) got = read_row(&table, file, &layout);
    if (got < 0) reading->failed = true;
    table_close(&table);
}

/* The order decides the jackknife's blocks, so it is ldsc's: numbers, then other names as text. */
static int compare_rows(const void *left, const void *right)
{
    const struct score_row *a = left, *b = right;
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    int names = a->number == INT64_MAX ? strcmp(a->chromosome, b->chromosome) : 0;
    if (names) return names;
    if (a->position != b->position) return a->position < b->position ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static int merge_files(struct score_set *set, const char *pattern)
{
    size_t total = 0, count = 0;
    for (size_t f = 0; f < set->file_count; f++) total += set->files[f].count;
    if (!total) return fail("%s holds no SNPs", set->files[0].path);
    struct score_row *rows = NEW(struct score_row, total);
    for (const struct score_file *file = set->files; file < set->files + set->file_count; file++)
        for (size_t i = 0; i < file->count; i++, count++) {
            rows[count] = file->rows[i];
            rows[count].order = count;
            rows[count].file = (size_t)(file - set->files);
            rows[count].scores = file->scores + i * file->names.count;
        }
    qsort(rows, total, sizeof *rows, compare_rows);
    set->rows = NEW(const float *, total);
    set->snp_files = NEW(size_t, total);
    for (size_t i = 0; i < total; i++) {
        int number = names_add(&set->snps, rows[i].id);
        if (set->rows[number]) continue;
        set->rows[number] = rows[i].scores;
        set->snp_files[number] = rows[i].file;
    }
    free(rows);
    size_t repeated = total - set->snps.list.count;
    if (repeated > total / 4)
        return fail("%s: %zu of %zu SNPs repeat an earlier ID, but statistics are matched by ID: "
                    "give each SNP its own",
                    pattern, repeated, total);
    if (repeated) report_note("%s: skipped %zu scores whose SNP ID came before", pattern, repeated);
    return 0;
}

int score_set_read(struct score_set *set, const char *pattern, const struct strings *chromosomes,
                   int threads)
{
    *set = (struct score_set){.files = NEW(struct score_file, chromosomes->count),
                              .file_count = chromosomes->count};
    for (size_t f = 0; f < set->file_count; f++)
        if (!(set->files[f].path = find_file(pattern, chromosomes->items[f], ".l2.ldscore")))
            return -1;
    struct reading reading = {.files = set->files};
    parallel_for(threads, set->file_count, read_file, &reading);
    if (reading.failed) return -1;
    for (size_t f = 1; f < set->file_count; f++)
        if (!strings_equal(&set->files[f].names, &set->files[0].names))
            return fail("%s and %s name different scores", set->files[0].path, set->files[f].path);
    set->names = strings_copy(&set->files[0].names);
    return merge_files(set, pattern);
}

void score_set_free(struct score_set *set)
{
    for (struct score_file *file = set->files; file && file < set->files + set->file_count;
         file++) {
        free(file->path);
        strings_free(&file->names);
        strings_free(&file->ids);
        names_free(&file->chromosomes);
        free(file->rows);
        free(file->scores);
    }
    free(set->files);
    free(set->rows);
    free(set->snp_files);
    names_free(&set->snps);
    strings_free(&set->names);
    *set = (struct score_set){0};
}

static int add_file_sizes(const char *path, size_t count, double *sizes)
{
    struct table table;
    int result = table_open(&table, path) < 0 ? -1 : table_next(&table);
    if (result >= 0) result = result ? 0 : fail("%s is empty", table.name);
    if (result == 0 && table.count != count)
        result = table_fail(&table, "%zu numbers for %zu LD scores", table.count, count);
    for (size_t c = 0; result == 0 && c < count; c++) {
        double size = 0;
        result = table_real(&table, c, "number of SNPs", &size);
        sizes[c] += size;
    }
    table_close(&table);
    return result;
}

int add_sizes(const char *pattern, const struct strings *chromosomes, const char *suffix,
              size_t count, double *sizes)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < chromosomes->count; i++) {
        char *path = find_file(pattern, chromosomes->items[i], suffix);
        result = path ? add_file_sizes(path, count, sizes) : -1;
        free(path);
    }
    return result;
}
