/* A user's stage for library.bats, which builds it on the installed library: own_stage MODE STREAM
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <coalpipe.h>

/* Names that the library has inside it, and that a user may have too. */
int reader_open, report_error, xcalloc, output_open, gamma_cdf;

static const char *mode;

static bool is(const char *name)
{
    return !strcmp(mode, name);
}

static void print_tmrcas(struct coalpipe_stream *stream, const struct coalpipe_chunk *chunk,
                         const struct coalpipe_pair *pair)
{
    const char *const *names = coalpipe_get_header(stream)->haplotypes;
    const double *mean = coalpipe_get_values(stream, COALPIPE_MEAN);
    const double *lower = coalpipe_get_values(stream, COALPIPE_LOWER);
    const double *upper = coalpipe_get_values(stream, COALPIPE_UPPER);
    for (size_t p = 0; mean && lower && upper && p < chunk->point_count; p++) {
        const struct coalpipe_point *point = coalpipe_get_point(stream, p);
        if (point->at_site || point->on_grid)
            coalpipe_printf(stream, "%s\t%lld\t%s\t%s\t%g\t%g\t%g\n", chunk->contig,
                            (long long)point->position + 1, names[pair->a], names[pair->b], mean[p],
                            lower[p], upper[p]);
    }
}

static void print_sites(struct coalpipe_stream *stream, const struct coalpipe_chunk *chunk)
{
    for (size_t s = 0; s < chunk->site_count; s++) {
        const struct coalpipe_site *site = coalpipe_get_site(stream, s);
        coalpipe_printf(stream, "%lld %s %s>%s %d %zu/%zu ", (long long)site->position + 1,
                        site->id, site->other_allele, site->allele, site->derived, site->carriers,
                        site->called);
        for (size_t h = 0; h < coalpipe_get_header(stream)->haplotype_count; h++)
            coalpipe_printf(stream, "%c", ".01"[coalpipe_get_allele(stream, s, h) + 1]);
        coalpipe_printf(stream, "\n");
    }
    coalpipe_printf(stream, "%lld bp\n", (long long)coalpipe_callable_bp(stream, 10, 250));
}

/* The value at point p is first + p * step. */
static void set(struct coalpipe_stream *stream, const struct coalpipe_chunk *chunk,
                enum coalpipe_value value, double first, double step)
{
    double *values = malloc((chunk->point_count + 1) * sizeof *values);
    if (!values) abort();
    for (size_t p = 0; p < chunk->point_count; p++) values[p] = first + (double)p * step;
    coalpipe_set_values(stream, value, values);
    free(values);
}

static void visit_chunk(struct coalpipe_stream *stream, const struct coalpipe_chunk *chunk)
{
    if (is("sites")) print_sites(stream, chunk);
    if (is("far-site")) coalpipe_get_allele(stream, chunk->site_count, 0);
    if (is("no-pair")) coalpipe_get_values(stream, COALPIPE_MEAN);
    for (const struct coalpipe_pair *pair; (pair = coalpipe_next_pair(stream));) {
        if (is("tmrcas")) print_tmrcas(stream, chunk, pair);
        if (is("negative")) set(stream, chunk, COALPIPE_MEAN, -1, 0);
        if (is("make") || is("forget")) set(stream, chunk, COALPIPE_MEAN, 1024, 1024);
        if (is("make")) set(stream, chunk, COALPIPE_SHAPE, 4, 0);
        if (is("make")) set(stream, chunk, COALPIPE_BREAKPOINT, 1, 0);
    }
}

int main(int argc, char **argv)
{
    mode = argv[1];
    struct coalpipe_stream *stream = coalpipe_open(argv + 2, (size_t)argc - 2, COALPIPE_ANY_SHARDS);
    if (!stream) return 1;
    const struct coalpipe_header *header = coalpipe_get_header(stream);
    const char *path = getenv("OUTPUT");
    if (is("header"))
        coalpipe_printf(stream, "%s %s %u %g %g %s %zu\n", coalpipe_version(), header->method,
                        header->values, header->mu, header->ne, header->pair_choice,
                        header->haplotype_count);
    if (is("tmrcas")) coalpipe_print_to(stream, path);
    if (is("copy") || is("give-up") || is("negative") || is("mix"))
        coalpipe_pass_on(stream, path, NULL, header->values, argc, argv);
    if (is("make") || is("forget"))
        coalpipe_pass_on(stream, path, "own", COALPIPE_SHAPE | COALPIPE_BREAKPOINT, argc, argv);
    if (is("mix")) coalpipe_printf(stream, "text\n");

    /* A copy leaves everything to coalpipe_close. */
    for (const struct coalpipe_chunk *chunk; !is("copy") && (chunk = coalpipe_next_chunk(stream));)
        visit_chunk(stream, chunk);
    return coalpipe_close(stream, is("give-up")) < 0;
}
