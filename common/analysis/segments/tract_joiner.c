#include <stdlib.h>
#include <string.h>

#include "analysis/segments/tracts.h"
#include "base/order.h"
#include "stream/codes.h"

static const double NORMAL_975 = 1.959964;

/* The interval is of the TMRCA at a point of the tract, taken to be log-normal. It has the
 * variance among the points' means, and that of their posteriors. */
static void print_tract(const struct tract_joiner *joiner, const struct piece *tract)
{
    struct segment segment = {joiner->contig,
                              {tract->first, tract->last + 1},
                              tract->pair,
                              tract->last_morgans - tract->first_morgans,
                              NAN,
                              NAN,
                              NAN};
    if (!(segment.morgans >= joiner->criteria->least_morgans)) return;
    double points = (double)tract->points, code = (double)tract->codes / points;
    double among =
        ((double)tract->squares / points - code * code) * pow(M_LN2 / MEAN_PER_OCTAVE, 2);
    double within = (double)tract->variances / points / VARIANCE_SCALE;
    segment.tmrca = mean_decode(code);
    if ((code >= mean_encode(joiner->criteria->threshold)) != (joiner->criteria->older != 0))
        return;
    if (tract->variances) {
        double reach = NORMAL_975 * sqrt(fmax(among, 0) + within);
        segment.lower = segment.tmrca * exp(-within / 2 - reach);
        segment.upper = segment.tmrca * exp(fmax(-within / 2 + reach, 0));
    }
    print_segment(joiner->printer, &segment);
}

static int by_pair_and_start(const void *one, const void *other)
{
    const struct piece *a = one, *b = other;
    int order = COMPARE(pair_key(a->pair), pair_key(b->pair));
    return order ? order : COMPARE(a->first, b->first);
}

static int by_end_and_pair(const void *one, const void *other)
{
    const struct piece *a = one, *b = other;
    int order = COMPARE(a->last, b->last);
    return order ? order : by_pair_and_start(a, b);
}

static void join_pieces(struct tract_joiner *joiner, int64_t border)
{
    sort_if_needed(joiner->open, joiner->count, sizeof *joiner->open, by_pair_and_start);
    size_t kept = 0;
    for (size_t i = 0; i < joiner->count; i++) {
        struct piece next = joiner->open[i], *tract = kept ? &joiner->open[kept - 1] : NULL;
        if (!tract || pair_key(tract->pair) != pair_key(next.pair) || !tract->stays_open ||
            !next.opens || tract->last >= border || next.first < border) {
            joiner->open[kept++] = next;
            continue;
        }
        tract->last = next.last;
        tract->last_morgans = next.last_morgans;
        tract->stays_open = next.stays_open;
        tract->points += next.points;
        tract->codes += next.codes;
        tract->squares += next.squares;
        tract->variances += next.variances;
    }
    joiner->count = kept;
}

/* Print the tracts that end before `limit`. */
static void close_tracts(struct tract_joiner *joiner, int64_t limit)
{
    sort_if_needed(joiner->open, joiner->count, sizeof *joiner->open, by_end_and_pair);
    size_t kept = 0;
    for (size_t i = 0; i < joiner->count; i++)
        if (joiner->open[i].last < limit)
            print_tract(joiner, &joiner->open[i]);
        else
            joiner->open[kept++] = joiner->open[i];
    joiner->count = kept;
}

/* A tract that reaches the chunk's last point waits for the next, so all come in order of end. */
void tract_joiner_add(struct tract_joiner *joiner, const struct chunk *chunk, bool continues,
                      const struct bytes *pieces)
{
    if (!continues) {
        tract_joiner_finish(joiner);
        free(joiner->contig);
        joiner->contig = xstrdup(chunk->contig);
    }
    uint32_t end = chunk->point_count;
    while (end && !point_is_listed(&chunk->points[end - 1])) end--;
    if (!end) return;
    for (size_t at = 0; at < pieces->size; at += sizeof(struct piece)) {
        struct piece piece;
        memcpy(&piece, pieces->data + at, sizeof piece);
        if (piece.first >= chunk->core.start && piece.first <= piece.last &&
            piece.last < chunk->core.end)
            PUSH(joiner->open, joiner->count, joiner->capacity, piece);
    }
    join_pieces(joiner, chunk->core.start);
    close_tracts(joiner, chunk->points[end - 1].position);
}

void tract_joiner_finish(struct tract_joiner *joiner)
{
    close_tracts(joiner, INT64_MAX);
}

void tract_joiner_free(struct tract_joiner *joiner)
{
    FREE_ALL(joiner->contig, joiner->open);
}
