#include "analysis/history/window.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"

/* The part of a step that one chunk gave, and the place at which it starts. */
struct piece {
    struct interval where;
    double place;
};

struct extension {
    struct window *window;
    const struct chunk *chunk;
    uint32_t first_word; /* of the chunk's genotypes; it follows the window's last */
    struct piece *pieces;
    size_t count, capacity;
};

struct window *window_new(uint32_t most_members, double step_morgans, int64_t most_step_bp)
{
    struct window *window = NEW(struct window, 1);
    window->step_morgans = step_morgans;
    window->most_step_bp = most_step_bp;
    window->most_members = most_members;
    window->members = NEW(uint32_t, most_members);
    window->carriers = NEW(uint64_t, (size_t)most_members * WINDOW_WORDS);
    window->missing = NEW(uint64_t, (size_t)most_members * WINDOW_WORDS);
    window->gaps = NEW(struct intervals, most_members);
    window_clear(window);
    return window;
}

void window_free(struct window *window)
{
    if (!window) return;
    for (uint32_t m = 0; m < window->most_members; m++) intervals_free(&window->gaps[m]);
    FREE_ALL(window->members, window->carriers, window->missing, window->gaps, window);
}

void window_clear(struct window *window)
{
    memset(window->used, 0, window->words * sizeof *window->used);
    memset(window->common, 0, window->words * sizeof *window->common);
    for (uint32_t m = 0; m < window->member_count; m++) window->gaps[m].count = 0;
    window->steps = window->words = window->member_count = 0;
    window->length = 0;
    window->last_slot = NO_INDEX;
    window->incomplete = false;
}

static int by_morgans(const void *knot, const void *morgans)
{
    return COMPARE(((const struct knot *)knot)->morgans, *(const double *)morgans);
}

/* The first position that is so far along the map, or the core's end. */
static int64_t position_at(const struct chunk *chunk, double morgans)
{
    size_t next =
        lower_bound(&morgans, chunk->knots, chunk->knot_count, sizeof *chunk->knots, by_morgans);
    if (next == chunk->knot_count) return chunk->core.end;
    if (next == 0) return chunk->core.start;
    const struct knot *left = &chunk->knots[next - 1], *right = left + 1;
    double share = (morgans - left->morgans) / (right->morgans - left->morgans);
    int64_t along = (int64_t)ceil(share * (double)(right->position - left->position));
    return MIN(left->position + along, chunk->core.end);
}

static int64_t next_callable(const struct chunk *chunk, int64_t position)
{
    uint32_t i = FIRST_FROM(chunk->callable, chunk->callable_count, position);
    if (i && chunk->callable[i - 1].end > position) return position;
    return i < chunk->callable_count ? MIN(chunk->callable[i].start, chunk->core.end)
                                     : chunk->core.end;
}

/* The start of `where` that has at most so many mutable bp. */
static struct interval cut_to(const struct chunk *chunk, struct interval where, double bp)
{
    if (chunk_mutable_bp(chunk, where) <= bp) return where;
    int64_t fits = where.start;
    while (fits + 1 < where.end) {
        struct interval half = {where.start, fits + (where.end - fits) / 2};
        if (chunk_mutable_bp(chunk, half) <= bp)
            fits = half.end;
        else
            where.end = half.end;
    }
    return (struct interval){where.start, fits};
}

static int64_t place_in(const struct chunk *chunk, const struct piece *piece, int64_t position)
{
    struct interval before = {piece->where.start, MIN(position, piece->where.end)};
    return llround(piece->place +
                   (before.start < before.end ? chunk_mutable_bp(chunk, before) : 0));
}

static void add_site(struct window *window, const struct site *site, uint32_t slot, int64_t place)
{
    bits_set(window->used, slot);
    if (MIN(site->count, site->called - site->count) > 1 + site->called / 200)
        bits_set(window->common, slot);
    window->step_of[slot] = (uint16_t)(window->steps - 1);
    window->place_of[slot] = place;
    window->nearest[slot] = WHOLE_CONTIG;
    uint32_t last = window->last_slot;
    if (last != NO_INDEX)
        window->nearest[last].end = window->nearest[slot].start =
            (window->place_of[last] + place + 1) / 2;
    window->last_slot = slot;
}

static void add_piece(struct extension *extension, uint32_t step, struct interval where)
{
    struct window *window = extension->window;
    const struct chunk *chunk = extension->chunk;
    while (window->steps <= step) window->edges[window->steps++] = llround(window->length);
    double room = (double)(window->edges[step] + window->most_step_bp) - window->length;
    struct piece piece = {cut_to(chunk, where, room), window->length};
    PUSH(extension->pieces, extension->count, extension->capacity, piece);
    for (uint32_t s = FIRST_FROM(chunk->sites, chunk->site_count, where.start);
         s < chunk->site_count && chunk->sites[s].position < piece.where.end; s++)
        add_site(window, &chunk->sites[s], 64 * (window->words - extension->first_word) + s,
                 place_in(chunk, &piece, chunk->sites[s].position));
    window->length += chunk_mutable_bp(chunk, piece.where);
    window->edges[window->steps] = llround(window->length);
}

static void copy_genotypes(const struct extension *extension)
{
    struct window *window = extension->window;
    const struct chunk *chunk = extension->chunk;
    if (window->last_slot == NO_INDEX || window->last_slot / 64 < window->words) return;
    uint32_t words = window->last_slot / 64 + 1 - window->words;
    size_t bytes = words * sizeof(uint64_t);
    for (uint32_t m = 0; m < window->member_count; m++) {
        size_t to = (size_t)m * WINDOW_WORDS + window->words;
        size_t from = window->members[m] * chunk_words(chunk) + extension->first_word;
        memcpy(window->carriers + to, chunk->carriers + from, bytes);
        if (chunk->missing)
            memcpy(window->missing + to, chunk->missing + from, bytes);
        else
            memset(window->missing + to, 0, bytes);
    }
    window->incomplete |= chunk->missing != NULL;
    window->words += words;
}

static int by_sample_and_end(const void *element, const void *key)
{
    const struct sample_gap *gap = element, *wanted = key;
    return gap->sample != wanted->sample ? COMPARE(gap->sample, wanted->sample)
                                         : COMPARE(gap->where.end, wanted->where.end);
}

static int64_t place_at(const struct extension *extension, int64_t position)
{
    uint32_t next = FIRST_FROM(extension->pieces, (uint32_t)extension->count, position);
    return place_in(extension->chunk, &extension->pieces[next - (next > 0)], position);
}

static void copy_gaps(const struct extension *extension, struct interval span)
{
    struct window *window = extension->window;
    const struct sample_gap *gaps = extension->chunk->sample_gaps;
    size_t count = extension->chunk->sample_gap_count;
    for (uint32_t m = 0; count && m < window->member_count; m++) {
        struct sample_gap key = {window->members[m] / 2, {0, span.start}};
        for (size_t g = lower_bound(&key, gaps, count, sizeof key, by_sample_and_end);
             g < count && gaps[g].sample == key.sample && gaps[g].where.start < span.end; g++) {
            intervals_add(&window->gaps[m],
                          (struct interval){place_at(extension, gaps[g].where.start),
                                            place_at(extension, gaps[g].where.end)});
            window->incomplete = true;
        }
    }
}

int64_t window_extend(struct window *window, const struct chunk *chunk, int64_t position)
{
    uint32_t first_word = FIRST_FROM(chunk->sites, chunk->site_count, position) / 64;
    size_t unslotted = 64 * (size_t)(first_word + WINDOW_WORDS - window->words);
    int64_t end = chunk->core.end, at = position;
    if (unslotted < chunk->site_count) end = MIN(end, chunk->sites[unslotted].position);
    struct extension extension = {.window = window, .chunk = chunk, .first_word = first_word};
    while (at < end && (at = MIN(next_callable(chunk, at), end)) < end) {
        if (!window->steps) window->origin = chunk_morgans(chunk, at);
        double along = floor((chunk_morgans(chunk, at) - window->origin) / window->step_morgans);
        if (!(along < WINDOW_STEPS)) break;
        uint32_t step = (uint32_t)fmax(along, fmax(window->steps - 1.0, 0));
        int64_t next = position_at(chunk, window->origin + (step + 1) * window->step_morgans);
        next = MIN(MAX(next, at + 1), end);
        add_piece(&extension, step, (struct interval){at, next});
        at = next;
    }
    if (extension.count) {
        copy_genotypes(&extension);
        copy_gaps(&extension, (struct interval){position, at});
    }
    free(extension.pieces);
    return at;
}

/* A missing call hides the sequence that is nearest to its site, unless a gap explains it. */
static void discount_unobserved(const struct window *window, uint32_t a, uint32_t b,
                                int64_t *observed)
{
    struct intervals gaps = {0}, uncalled = {0};
    for (int side = 0; side < 2; side++) {
        const struct intervals *own = &window->gaps[side ? a : b];
        for (uint32_t i = 0; i < own->count; i++) intervals_add(&gaps, own->items[i]);
    }
    intervals_tidy(&gaps);
    const uint64_t *first = window_row(window->missing, a),
                   *second = window_row(window->missing, b);
    for (size_t w = 0; w < window->words; w++)
        EACH_BIT(slot, (first[w] | second[w]) & window->used[w], w)
        {
            if (!intervals_hold(&gaps, window->place_of[slot]))
                intervals_add(&uncalled, window->nearest[slot]);
        }
    intervals_subtract(&uncalled, &gaps);
    for (uint32_t s = 0; s < window->steps; s++) {
        struct interval step = {window->edges[s], window->edges[s + 1]};
        observed[s] -= intervals_bp(&gaps, step) + intervals_bp(&uncalled, step);
    }
    intervals_free(&gaps);
    intervals_free(&uncalled);
}

void window_compare(const struct window *window, uint32_t a, uint32_t b, uint32_t *differences,
                    int64_t *observed)
{
    for (uint32_t s = 0; s < window->steps; s++) {
        differences[s] = 0;
        observed[s] = window->edges[s + 1] - window->edges[s];
    }
    for (size_t w = 0; w < window->words; w++) {
        uint64_t differ = window_row(window->carriers, a)[w] ^ window_row(window->carriers, b)[w];
        differ &= ~(window_row(window->missing, a)[w] | window_row(window->missing, b)[w]);
        EACH_BIT(slot, differ & window->used[w], w) differences[window->step_of[slot]]++;
    }
    if (window->incomplete) discount_unobserved(window, a, b, observed);
}
