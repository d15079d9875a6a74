#include "chunking/diversity.h"

#include <math.h>

enum { TELLING_COUNT = 20 }; /* of short contigs */

static double differences_at(const struct site *sites, uint32_t first, uint32_t end)
{
    double differences = 0;
    uint32_t others = 0; /* the carriers of earlier sites at the same position */
    for (const struct site *site = sites + first; site < sites + end; site++) {
        others = site > sites && site[-1].position == site->position ? others + site[-1].count : 0;
        double n = site->called, rest = fmax(n - site->count - others, 0);
        differences += 2.0 * site->count * rest / (n * (n - 1));
    }
    return differences;
}

static int64_t observed_bp(const struct coverage *coverage, struct interval where)
{
    if (where.start >= where.end) return 0;
    struct intervals observed = coverage_observed(coverage, where);
    int64_t bp = intervals_bp(&observed, where);
    intervals_free(&observed);
    return bp;
}

static double mutable_bp(const struct contig_buffer *buffer, struct interval where)
{
    if (where.start >= where.end) return 0;
    struct intervals observed = coverage_observed(&buffer->coverage, where);
    struct chunk borrowed = {.mutability = buffer->mutability->knots,
                             .mutability_count = buffer->mutability->count,
                             .callable = observed.items,
                             .callable_count = observed.count};
    double bp = chunk_mutable_bp(&borrowed, where);
    intervals_free(&observed);
    return bp;
}

/* A short contig, all of whose sites are in the buffer. */
static void add_scaffold(struct diversity *diversity, const struct contig_buffer *buffer)
{
    const struct coverage *coverage = &buffer->coverage;
    int64_t bp = observed_bp(coverage, buffer_extent(buffer));
    diversity->scaffolds.count++;
    diversity->scaffolds.sites += buffer->site_count;
    diversity->scaffolds.bp += MAX(bp, coverage->likely_bp);
    if (!coverage->likely_bp) return;
    diversity->scaffolds.unbounded++;
    diversity->scaffolds.unseen_bp += MAX(coverage->likely_bp - bp + 1, 0);
    diversity->scaffolds.unseen_differences +=
        differences_at(buffer->sites, 0, buffer_site_from(buffer, buffer->span.start + 1));
}

void diversity_add(struct diversity *diversity, const struct contig_buffer *buffer,
                   struct interval where)
{
    const struct coverage *coverage = &buffer->coverage;
    if (coverage->is_short && buffer->site_count && where.start <= buffer->span.start &&
        buffer->span.start < where.end)
        add_scaffold(diversity, buffer);
    /* A first site that only marks where observation starts would inflate the diversity. */
    struct interval extent = buffer_extent(buffer);
    extent.start += !coverage->listed.end && !coverage->extent.end;
    where = interval_overlap(where, extent);
    int64_t bp = observed_bp(coverage, where);
    uint32_t first = buffer_site_from(buffer, where.start);
    uint32_t end = MAX(buffer_site_from(buffer, where.end), first);
    diversity->differences += differences_at(buffer->sites, first, end);
    diversity->bp += bp;
    if (buffer->mutability) diversity->extra_mutable_bp += mutable_bp(buffer, where) - (double)bp;
    diversity->sites += end - first;
    if (!buffer->site_count) diversity->siteless_bp += bp;
}

/* For each contig with a site, about how many have none, given the mean count among the former. The
 * counts lie between Poisson ones, in a large sample, and geometric ones, in a single pair. */
static double likely_empties(double sites)
{
    double mean = sites;
    for (int i = 0; i < 200; i++) mean = sites * -expm1(-mean);
    return 1 / sqrt(expm1(mean) * (sites - 1));
}

/* The file's header or mask may list contigs that were filtered out, or that belong to another
 * extract. So they count only as far as is plausible: up to twice as many as a single
 * pair would leave empty. */
int64_t diversity_bp(const struct diversity *diversity, const struct loader *loader)
{
    double count = (double)diversity->scaffolds.count;
    if (count < TELLING_COUNT) return diversity->bp;
    int64_t seen = diversity->bp + diversity->scaffolds.unseen_bp;
    double bp = (double)diversity->scaffolds.bp;
    double sites = ((double)diversity->scaffolds.sites + 1) / count;
    double listed = (double)diversity->siteless_bp, stated = (double)loader_unlisted_bp(loader);
    bool known = 2 * diversity->scaffolds.unbounded < diversity->scaffolds.count;
    if (known && listed + stated <= 2 * bp / (sites - 1)) return seen + (int64_t)stated;
    return seen + (int64_t)fmax(bp * likely_empties(sites) - listed, 0);
}

double diversity_mutable_bp(const struct diversity *diversity, const struct loader *loader)
{
    return (double)diversity_bp(diversity, loader) + diversity->extra_mutable_bp;
}

double diversity_per_bp(const struct diversity *diversity, const struct loader *loader)
{
    double bp = diversity_mutable_bp(diversity, loader);
    double unseen =
        diversity->scaffolds.count < TELLING_COUNT ? 0 : diversity->scaffolds.unseen_differences;
    return bp > 0 ? (diversity->differences + unseen) / bp : 0;
}

bool diversity_lacks_lengths(const struct diversity *diversity)
{
    uint64_t unbounded = diversity->scaffolds.unbounded;
    return unbounded >= TELLING_COUNT && 2 * unbounded > diversity->scaffolds.count &&
           unbounded > diversity->sites;
}
