/* A consumer of your own: at each site, the mean TMRCA of the pairs that both carry its allele.
 * See libcoalpipe(3).
 *
 *     cc carrier-tmrca.c $(pkg-config --cflags --libs coalpipe) -o carrier-tmrca
 *     vcf2pairs data.vcf.gz | gsmc-forward | gsmc-backward | ./carrier-tmrca > carriers.tsv
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <coalpipe.h>

struct tally {
    size_t point; /* the site's, or point_count if TMRCAs are not reported there */
    double sum, pairs;
};

static void find_points(struct coalpipe_stream *stream, const struct coalpipe_chunk *chunk,
                        struct tally *tallies)
{
    for (size_t s = 0, p = 0; s < chunk->site_count; s++) {
        int64_t position = coalpipe_get_site(stream, s)->position;
        while (p < chunk->point_count && coalpipe_get_point(stream, p)->position < position) p++;
        bool found = p < chunk->point_count && coalpipe_get_point(stream, p)->position == position;
        tallies[s].point = found ? p : chunk->point_count;
    }
}

static void add_pairs(struct coalpipe_stream *stream, const struct coalpipe_chunk *chunk,
                      struct tally *tallies)
{
    const struct coalpipe_pair *pair;
    const double *means;
    while ((pair = coalpipe_next_pair(stream)) &&
           (means = coalpipe_get_values(stream, COALPIPE_MEAN)))
        for (size_t s = 0; s < chunk->site_count && !pair->alike; s++) {
            struct tally *tally = &tallies[s];
            if (coalpipe_get_allele(stream, s, pair->a) != 1 ||
                coalpipe_get_allele(stream, s, pair->b) != 1 ||
                tally->point == chunk->point_count || isnan(means[tally->point]))
                continue;
            tally->sum += means[tally->point];
            tally->pairs++;
        }
}

static int print_chunk(struct coalpipe_stream *stream, const struct coalpipe_chunk *chunk)
{
    struct tally *tallies = (struct tally *)calloc(chunk->site_count + 1, sizeof *tallies);
    if (!tallies) {
        perror("carrier-tmrca");
        return -1;
    }
    find_points(stream, chunk, tallies);
    add_pairs(stream, chunk, tallies);
    for (size_t s = 0; s < chunk->site_count; s++) {
        const struct coalpipe_site *site = coalpipe_get_site(stream, s);
        if (tallies[s].pairs > 0)
            coalpipe_printf(stream, "%s\t%lld\t%s\t%.0f\t%g\n", chunk->contig,
                            (long long)site->position + 1, site->allele, tallies[s].pairs,
                            tallies[s].sum / tallies[s].pairs);
    }
    free(tallies);
    return 0;
}

int main(int argc, char **argv)
{
    struct coalpipe_stream *stream =
        coalpipe_open(argv + 1, (size_t)argc - 1, COALPIPE_EVERY_SHARD);
    if (!stream) return 1;
    int result = coalpipe_printf(stream, "chrom\tpos\tallele\tpairs\ttmrca\n");
    const struct coalpipe_chunk *chunk;
    while (result == 0 && (chunk = coalpipe_next_chunk(stream)))
        result = print_chunk(stream, chunk);
    return coalpipe_close(stream, result) < 0;
}
