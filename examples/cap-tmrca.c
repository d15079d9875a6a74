/* A filter of your own: lower every TMRCA above a limit to that limit. See libcoalpipe(3).
 *
 *     cc cap-tmrca.c $(pkg-config --cflags --libs coalpipe) -o cap-tmrca
 *     vcf2pairs data.vcf.gz | gsmc-forward | gsmc-backward | ./cap-tmrca 20000 | pairs-view
 */
#include <stdio.h>
#include <stdlib.h>

#include <coalpipe.h>

static void cap_pairs(struct coalpipe_stream *stream, size_t points, double limit)
{
    double *means;
    while (coalpipe_next_pair(stream) && (means = coalpipe_get_values(stream, COALPIPE_MEAN))) {
        for (size_t p = 0; p < points; p++)
            if (means[p] > limit) means[p] = limit;
        coalpipe_set_values(stream, COALPIPE_MEAN, means);
    }
}

int main(int argc, char **argv)
{
    char *end = NULL;
    double limit = argc > 1 ? strtod(argv[1], &end) : 0;
    if (!end || *end || !(limit > 0)) {
        fputs("usage: cap-tmrca GENERATIONS [STREAM]\n", stderr);
        return 2;
    }
    struct coalpipe_stream *stream = coalpipe_open(argv + 2, (size_t)argc - 2, COALPIPE_ANY_SHARDS);
    if (!stream) return 1;

    /* With the limit in the method's name, shards that had other limits will not merge. */
    char method[64];
    snprintf(method, sizeof method, "cap %.17g", limit);
    coalpipe_pass_on(stream, "-", method, coalpipe_get_header(stream)->values, argc, argv);

    const struct coalpipe_chunk *chunk;
    while ((chunk = coalpipe_next_chunk(stream))) cap_pairs(stream, chunk->point_count, limit);
    return coalpipe_close(stream, 0) < 0; /* any failure above shows here */
}
