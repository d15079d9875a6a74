#include "analysis/ldsc/overlap.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/ldsc/files.h"
#include "analysis/ldsc/least_squares.h"
#include "analysis/ldsc/row_files.h"
#include "base/parallel.h"

#define CENTRED_BELOW 0.1 /* an annotation's sum, as a share of its absolute values' sum */
/* Rounded frequencies move a few SNPs across the threshold of the common ones. */
#define MISMATCH_SHARE 0.05
#define MISMATCH_SNPS 3

/* Rows hold every annotation that was read, and then a one, whose products are plain sums. */
struct sums {
    struct products products;
    double *absolute;
    const char *chromosome;
};

struct reading {
    const struct reference *reference;
    const struct reference_files *files;
    size_t next;
    struct sums *workers;
    double *products, *absolute;
};

/* One chromosome's files. The first annotation file leads. */
struct row_files {
    struct row_file *annotations, frequencies;
    size_t count;
    bool has_frequencies;
};

static int open_found(struct row_file *file, int (*open)(struct row_file *, const char *),
                      const char *pattern, const char *chromosome, const char *suffix)
{
    char *path = find_file(pattern, chromosome, suffix);
    int result = path ? open(file, path) : -1;
    free(path);
    return result;
}

static int open_files(struct row_files *open, const struct reading *reading, const char *chromosome)
{
    const struct reference_files *files = reading->files;
    size_t columns = 0;
    for (size_t i = 0; i < open->count; i++) {
        struct row_file *file = &open->annotations[i];
        if (open_found(file, annot_open, files->scores.items[i], chromosome, ".annot") < 0)
            return -1;
        columns += file->names.count;
    }
    if (columns != reading->reference->columns_read)
        return fail("%s%s: %zu annotations, but %zu LD scores", open->annotations[0].table.name,
                    open->count > 1 ? " and the rest" : "", columns,
                    reading->reference->columns_read);
    if (!open->has_frequencies) return 0;
    return open_found(&open->frequencies, frq_open, files->frequencies, chromosome, ".frq");
}

static int add_row(struct row_files *open, struct sums *sums)
{
    const char *id = row_file_id(&open->annotations[0]), *leader = open->annotations[0].table.name;
    for (size_t i = 1; i < open->count; i++) {
        if (row_file_follow(&open->annotations[i], id, leader) < 0) return -1;
        if (id) continue;
        id = row_file_id(&open->annotations[i]);
        leader = open->annotations[i].table.name;
    }
    if (open->has_frequencies) {
        double frequency;
        if (row_file_follow(&open->frequencies, id, leader) < 0 ||
            row_file_frequency(&open->frequencies, &frequency) < 0)
            return -1;
        if (frequency <= COMMON_MAF || frequency >= 1 - COMMON_MAF) return 0;
    }
    double *row = products_next_row(&sums->products), *next = row;
    for (size_t i = 0; i < open->count; next += open->annotations[i++].names.count)
        if (row_file_values(&open->annotations[i], next) < 0) return -1;
    *next = 1;
    for (size_t c = 0; c < sums->products.width; c++) sums->absolute[c] += fabs(row[c]);
    return 0;
}

static int add_rows(struct row_files *open, struct sums *sums)
{
    const char *leader = open->annotations[0].table.name;
    int got;
    while ((got = row_file_next(&open->annotations[0])) > 0)
        if (add_row(open, sums) < 0) return -1;
    for (size_t i = 1; got == 0 && i < open->count; i++)
        got = row_file_finish(&open->annotations[i], leader);
    return got == 0 && open->has_frequencies ? row_file_finish(&open->frequencies, leader) : got;
}

static int take_chromosome(void *context, int worker)
{
    struct reading *reading = context;
    if (reading->next == reading->reference->counted.count) return 0;
    reading->workers[worker].chromosome = reading->reference->counted.items[reading->next++];
    return 1;
}

static int sum_chromosome(void *context, int worker)
{
    const struct reading *reading = context;
    struct sums *sums = &reading->workers[worker];
    struct row_files open = {.annotations = NEW(struct row_file, reading->files->scores.count),
                             .count = reading->files->scores.count,
                             .has_frequencies = !reading->files->all_snps};
    int result = open_files(&open, reading, sums->chromosome) < 0 ? -1 : add_rows(&open, sums);
    for (size_t i = 0; i < open.count; i++) row_file_close(&open.annotations[i]);
    row_file_close(&open.frequencies);
    free(open.annotations);
    return result;
}

static int add_chromosome(void *context, int worker)
{
    struct reading *reading = context;
    struct sums *sums = &reading->workers[worker];
    products_move(&sums->products, reading->products);
    for (size_t c = 0; c < sums->products.width; c++) {
        reading->absolute[c] += sums->absolute[c];
        sums->absolute[c] = 0;
    }
    return 0;
}

static double product_of(const struct reading *reading, size_t i, size_t j)
{
    return reading->products[MIN(i, j) * (reading->reference->columns_read + 1) + MAX(i, j)];
}

static int summarise(struct overlap *overlap, const struct reading *reading)
{
    const struct reference *reference = reading->reference;
    size_t columns = reference->columns, ones = reference->columns_read;
    double snps = overlap->snps = product_of(reading, ones, ones);
    if (snps < 2) return fail("the annotations have fewer than two common SNPs");
    overlap->products = NEW(double, columns *columns);
    overlap->deviations = NEW(double, columns);
    overlap->centred = NEW(bool, columns);
    for (size_t c = 0; c < columns; c++) {
        size_t own = reference->origins[c];
        for (size_t k = 0; k < columns; k++)
            overlap->products[c * columns + k] = product_of(reading, own, reference->origins[k]);
        double sum = product_of(reading, own, ones);
        double squares = product_of(reading, own, own) - sum * sum / snps;
        overlap->deviations[c] = sqrt(fmax(squares, 0) / (snps - 1));
        overlap->centred[c] = fabs(sum) < CENTRED_BELOW * reading->absolute[own];
        if (reading->files->sizes || fabs(sum - reference->sizes[c]) <=
                                         MISMATCH_SHARE * reading->absolute[own] + MISMATCH_SNPS)
            continue;
        return fail("%s sums to %g in the annotations but to %g in the M files, so its enrichment "
                    "would be wrong: use the annotations and the panel's frequencies that the "
                    "scores came from, or state the sums with --M",
                    reference->names.items[c], sum, reference->sizes[c]);
    }
    return 0;
}

int overlap_read(struct overlap *overlap, const struct reference *reference,
                 const struct reference_files *files, int threads)
{
    static const struct pipeline steps = {take_chromosome, sum_chromosome, add_chromosome};
    size_t width = reference->columns_read + 1;
    struct reading reading = {.reference = reference,
                              .files = files,
                              .workers = NEW(struct sums, (size_t)threads),
                              .products = NEW(double, width *width),
                              .absolute = NEW(double, width)};
    for (int i = 0; i < threads; i++) {
        products_init(&reading.workers[i].products, width);
        reading.workers[i].absolute = NEW(double, width);
    }
    *overlap = (struct overlap){0};
    int result = parallel_pipeline(threads, &steps, &reading);
    if (result == 0) result = summarise(overlap, &reading);
    for (int i = 0; i < threads; i++) {
        products_free(&reading.workers[i].products);
        free(reading.workers[i].absolute);
    }
    free(reading.workers);
    free(reading.products);
    free(reading.absolute);
    return result;
}

void overlap_free(struct overlap *overlap)
{
    free(overlap->products);
    free(overlap->deviations);
    free(overlap->centred);
    *overlap = (struct overlap){0};
}
