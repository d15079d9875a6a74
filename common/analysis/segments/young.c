#include "analysis/segments/young.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/segments/dating.h"
#include "analysis/segments/learning.h"
#include "base/order.h"
#include "base/parallel.h"

/* A bin is called young from this chance, which balances false calls and missed segments. */
static const float LEAST_CHANCE = 0.4F;

/* The model is fitted to the first bins: as many as make this many for all the haplotypes. */
enum { LEARNING_CELLS = 1 << 20, LEAST_LEARNING_BINS = 512, MOST_LEARNING_BINS = 1 << 17 };
enum { CANDIDATES_A_TURN = 64 };

struct worker {
    struct decoder decoder;
    size_t first, end; /* of the candidates taken */
    struct segments segments;
};

struct young_finder {
    const struct header *header;
    const struct segment_criteria *criteria;
    struct segment_printer *printer;
    struct parameters parameters;
    bool has_learnt;

    struct bin_window window;
    struct strings contigs;  /* of each region */
    struct bin last_in_core; /* the window's last bin, cut at the end of the last core */
    bool in_region;

    struct candidates seeds; /* not yet grown */
    struct candidates open;  /* those that a later seed may extend */
    size_t taken, closed;    /* of those, while the closed are decoded */

    struct worker *workers;
    int threads;
};

struct young_finder *young_finder_new(const struct header *header,
                                      const struct segment_criteria *criteria,
                                      struct segment_printer *printer, int threads)
{
    struct young_finder *finder = NEW(struct young_finder, 1);
    *finder = (struct young_finder){.header = header,
                                    .criteria = criteria,
                                    .printer = printer,
                                    .window.kernels = ISA_SELECT(hmm_kernels, isa_chosen()),
                                    .workers = NEW(struct worker, (size_t)threads),
                                    .threads = threads};
    return finder;
}

void young_finder_free(struct young_finder *finder)
{
    if (!finder) return;
    for (int i = 0; i < finder->threads; i++) {
        decoder_free(&finder->workers[i].decoder);
        free(finder->workers[i].segments.items);
    }
    candidates_free(&finder->seeds);
    candidates_free(&finder->open);
    binned_free(&finder->window.alleles);
    strings_free(&finder->contigs);
    FREE_ALL(finder->window.bins, finder->workers, finder);
}

static struct bin clipped(struct bin bin, const struct chunk *chunk, struct interval to)
{
    bin.where = interval_overlap(bin.where, to);
    bin.start_morgans = chunk_morgans(chunk, bin.where.start);
    bin.end_morgans = chunk_morgans(chunk, bin.where.end);
    return bin;
}

static void end_region(struct young_finder *finder)
{
    if (!finder->in_region) return;
    struct bin *last = window_bin(&finder->window, finder->window.end - 1);
    last->where.end = finder->last_in_core.where.end;
    last->end_morgans = finder->last_in_core.end_morgans;
    finder->in_region = false;
}

static void add_bins(struct young_finder *finder, const struct chunk *chunk,
                     const struct binned *binned, size_t first, size_t end)
{
    struct bin_window *window = &finder->window;
    binned_append(&window->alleles, binned, first, end);
    RESERVE(window->bins, window->capacity, window->end - window->first + end - first);
    struct bin *twin = window->alleles.bins + window->alleles.count - (end - first);
    for (size_t b = first; b < end; b++) {
        struct bin *bin = window_bin(window, window->end++);
        *bin = binned->bins[b];
        if (finder->in_region) {
            bin->distance = distance_level((bin->start_morgans + bin->end_morgans -
                                            bin[-1].start_morgans - bin[-1].end_morgans) /
                                           2);
        } else {
            *bin = clipped(*bin, chunk, (struct interval){chunk->core.start, MOST_POSITION});
            bin->starts_region = finder->in_region = true;
            strings_add(&finder->contigs, chunk->contig);
        }
        bin->region = (uint32_t)finder->contigs.count - 1;
        *twin++ = *bin;
    }
}

static void grow_seed(void *context, int worker, size_t index)
{
    (void)worker;
    struct young_finder *finder = context;
    for (size_t i = finder->taken + index * CANDIDATES_A_TURN, left = CANDIDATES_A_TURN;
         left && i < finder->open.count; i++, left--)
        candidate_grow(&finder->open.items[i], &finder->window);
}

/* Add to the open candidates what the seeds before bin `limit` grow into. */
static void grow_seeds(struct young_finder *finder, size_t limit)
{
    struct candidates *open = &finder->open;
    finder->taken = open->count;
    for (size_t i = 0; i < finder->seeds.count; i++) {
        struct candidate seed = finder->seeds.items[i];
        seed.end = MIN(seed.end, limit);
        if (seed.first < seed.end) PUSH(open->items, open->count, open->capacity, seed);
    }
    size_t turns = (open->count - finder->taken + CANDIDATES_A_TURN - 1) / CANDIDATES_A_TURN;
    parallel_for(finder->threads, turns, grow_seed, finder);
    candidates_join(open, &finder->window);
}

static void forget_seeds(struct candidates *seeds, size_t limit)
{
    size_t kept = 0;
    for (size_t i = 0; i < seeds->count; i++) {
        seeds->items[i].first = MAX(seeds->items[i].first, limit);
        if (seeds->items[i].end > limit) seeds->items[kept++] = seeds->items[i];
    }
    seeds->count = kept;
}

static size_t learning_bins(const struct young_finder *finder)
{
    size_t bins = LEARNING_CELLS / header_haplotypes(finder->header);
    return MIN(MAX(bins, LEAST_LEARNING_BINS), MOST_LEARNING_BINS);
}

static void learn(struct young_finder *finder)
{
    size_t bins = MIN(finder->window.end, learning_bins(finder));
    learn_parameters(&finder->parameters, finder->header, finder->criteria, &finder->window, bins);
    for (int i = 0; i < finder->threads; i++)
        decoder_init(&finder->workers[i].decoder, finder->header, &finder->parameters,
                     (struct span_rule){LEAST_CHANCE, finder->criteria->least_morgans});
    finder->has_learnt = true;
}

static int take(void *context, int index)
{
    struct young_finder *finder = context;
    struct worker *worker = &finder->workers[index];
    worker->first = finder->taken;
    worker->end = finder->taken = MIN(finder->taken + CANDIDATES_A_TURN, finder->closed);
    return worker->first < worker->end;
}

static int work(void *context, int index)
{
    const struct young_finder *finder = context;
    struct worker *worker = &finder->workers[index];
    worker->segments.count = 0;
    for (size_t i = worker->first; i < worker->end; i++) {
        const struct candidate *candidate = &finder->open.items[i];
        if (candidate_morgans(candidate, &finder->window) < finder->criteria->least_morgans)
            continue;
        const char *contig =
            finder->contigs.items[window_bin(&finder->window, candidate->first)->region];
        decode_candidate(&worker->decoder, candidate, &finder->window);
        date_spans(&worker->decoder, candidate, contig, finder->printer->style.join_switches,
                   &worker->segments);
    }
    return 0;
}

static int hand_in(void *context, int index)
{
    struct young_finder *finder = context;
    const struct segments *segments = &finder->workers[index].segments;
    for (size_t i = 0; i < segments->count; i++)
        print_segment(finder->printer, &segments->items[i]);
    return 0;
}

static int by_end_and_samples(const void *one, const void *other)
{
    const struct candidate *a = one, *b = other;
    int order = COMPARE(a->end, b->end);
    return order ? order : COMPARE(pair_key(a->samples), pair_key(b->samples));
}

/* Print the segments of the candidates that end before bin `limit`. */
static void close_candidates(struct young_finder *finder, size_t limit)
{
    struct candidates *open = &finder->open;
    if (!open->count) return;
    qsort(open->items, open->count, sizeof *open->items, by_end_and_samples);
    finder->taken = finder->closed = 0;
    while (finder->closed < open->count && open->items[finder->closed].end < limit)
        finder->closed++;
    parallel_pipeline(finder->threads, &(struct pipeline){take, work, hand_in}, finder);
    for (size_t i = 0; i < finder->closed; i++) free(open->items[i].saved);
    open->count -= finder->closed;
    memmove(open->items, open->items + finder->closed, open->count * sizeof *open->items);
}

/* Drop the alleles before bin `limit`, and the bins that no candidate needs. */
static void slide_window(struct young_finder *finder, size_t limit)
{
    struct bin_window *window = &finder->window;
    size_t first = limit;
    for (size_t i = 0; i < finder->open.count; i++) {
        struct candidate *candidate = &finder->open.items[i];
        if (candidate->first < limit) candidate_save(candidate, window);
        first = MIN(first, candidate->first);
    }
    binned_drop_first(&window->alleles, limit - window_first_alleles(window));
    memmove(window->bins, window_bin(window, first), (window->end - first) * sizeof *window->bins);
    window->first = first;
}

static void add_seeds(struct young_finder *finder, const struct binned *binned, size_t first,
                      size_t end, const struct bytes *seeds)
{
    size_t offset = finder->window.end - end;
    for (size_t at = 0; at < seeds->size; at += sizeof(struct seed)) {
        struct seed seed;
        memcpy(&seed, seeds->data + at, sizeof seed);
        size_t from = binned_from(binned, seed.first), to = binned_from(binned, seed.last);
        from = MAX(from, first);
        to = MIN(to, end - 1);
        if (from > to) continue;
        PUSH(finder->seeds.items, finder->seeds.count, finder->seeds.capacity,
             candidate_of_seed(seed.pair, from + offset, to + offset));
    }
}

/* A bin belongs to the core in which it starts. */
void young_finder_add(struct young_finder *finder, const struct chunk *chunk, bool continues,
                      const struct binned *binned, const struct class_rates *rates,
                      const struct bytes *seeds)
{
    struct bin_window *window = &finder->window;
    if (!window->end)
        parameters_init(&finder->parameters, finder->header, rates, finder->criteria->threshold);
    if (!continues) end_region(finder);
    size_t first = binned_from(binned, chunk->core.start),
           end = binned_from(binned, chunk->core.end);
    first -= !finder->in_region && first && binned->bins[first - 1].where.end > chunk->core.start;
    if (first < end) add_bins(finder, chunk, binned, first, end);
    if (finder->in_region)
        finder->last_in_core = clipped(*window_bin(window, window->end - 1), chunk,
                                       (struct interval){0, chunk->core.end});
    if (first < end) add_seeds(finder, binned, first, end, seeds);

    /* Bins up to `settled` are far enough from the end for any growth, and for its neighbour. */
    size_t least = finder->has_learnt ? window_first_alleles(window) + 2UL * MOST_GROWTH
                                      : learning_bins(finder);
    if (window->end < least + MOST_GROWTH + 1) return;
    size_t settled = window->end - MOST_GROWTH - 1;
    if (!finder->has_learnt) learn(finder);
    grow_seeds(finder, settled);
    forget_seeds(&finder->seeds, settled);
    close_candidates(finder, settled - MOST_GROWTH);
    slide_window(finder, settled - MOST_GROWTH);
}

void young_finder_finish(struct young_finder *finder)
{
    if (!finder->window.end) return;
    end_region(finder);
    if (!finder->has_learnt) learn(finder);
    grow_seeds(finder, SIZE_MAX);
    close_candidates(finder, SIZE_MAX);
}
