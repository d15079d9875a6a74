#include "chunking/evidence/lookahead.h"

#include <math.h>
#include <string.h>

#include "base/random.h"

enum { BLOCK = 256, SEX_BLOCK = 32 }; /* their mean lengths, in informative records */
/* The first and last runs that are tested for doubled samples, in the heterozygotes due to each. */
enum { LEAST_DUE = 50, MOST_DUE = 128 * LEAST_DUE };
enum { MOST_REST = 1 << 14 };
enum { MOST_BLOCK = 16 * BLOCK, MOST_SIZE = 1 << 26 }; /* records, and bytes in the queue */
/* A test this strong makes it worth reading on. */
static const double SUGGESTIVE_LOG_CHANCE = -1;

void lookahead_init(struct lookahead *ahead, struct variant_file *file, enum ploidy_choice ploidy,
                    bool needs_phase)
{
    *ahead = (struct lookahead){.file = file, .ploidy = ploidy};
    struct doubling *doubling = &ahead->doubling;
    doubling_init(doubling, file->choice.count, needs_phase);
    for (; ploidy == PLOIDY_HAPLOID && doubling->count < doubling->samples; doubling->count++)
        bits_set(doubling->doubled, 2 * (size_t)doubling->count + 1);
}

void lookahead_free(struct lookahead *ahead)
{
    for (size_t i = 0; i < ahead->queue.capacity; i++) record_free(&ahead->queue.at[i]);
    free(ahead->queue.at);
    doubling_free(&ahead->doubling);
    *ahead = (struct lookahead){0};
}

static int read_place(struct lookahead *ahead)
{
    int got = ahead->undecoded ? 1 : variant_file_next(ahead->file);
    ahead->undecoded = got > 0;
    return got;
}

int lookahead_peek(struct lookahead *ahead)
{
    const struct record *first = ahead->queue.count ? run_record(&ahead->queue, 0) : NULL;
    int got = first ? 1 : read_place(ahead);
    ahead->contig = first ? first->contig : ahead->file->contig;
    ahead->position = first ? first->position : ahead->file->position;
    return got;
}

void lookahead_skip(struct lookahead *ahead)
{
    struct record_run *queue = &ahead->queue;
    if (!queue->count) {
        ahead->undecoded = false;
        return;
    }
    ahead->size -= record_size(run_record(queue, 0));
    queue->first++;
    queue->count--;
    ahead->judged -= ahead->judged > 0;
    ahead->rest -= ahead->rest > 0;
}

int lookahead_seek(struct lookahead *ahead, const char *contig, int64_t position)
{
    ahead->judged_contig = NULL;
    ahead->queue.count = ahead->judged = ahead->rest = ahead->size = 0;
    int got = variant_file_seek(ahead->file, contig, position);
    ahead->undecoded = got > 0;
    return got;
}

static void grow(struct record_run *queue)
{
    size_t capacity = MAX(2 * queue->capacity, 16);
    struct record *at = NEW(struct record, capacity);
    for (size_t i = 0; i < queue->capacity; i++) at[i] = *run_record(queue, i);
    free(queue->at);
    *queue = (struct record_run){at, capacity, 0, queue->count};
}

/* Have the record with this index in the queue: 1, or 0 if the file has none or there is no room
 * for it, or -1. */
static int reach(struct lookahead *ahead, size_t index)
{
    struct record_run *queue = &ahead->queue;
    if (index < queue->count) return 1;
    int got = index && ahead->size > MOST_SIZE ? 0 : read_place(ahead);
    if (got <= 0) return got;
    if (queue->count == queue->capacity) grow(queue);
    struct record *record = run_record(queue, queue->count);
    ahead->undecoded = false;
    if (variant_file_decode(ahead->file, record) < 0) return -1;
    ahead->size += record_size(record);
    queue->count++;
    return 1;
}

int lookahead_is_sparse(struct lookahead *ahead)
{
    size_t count = 0, rare = 0;
    int got = 0;
    while (count < BLOCK && (got = reach(ahead, count)) > 0) {
        const struct calls *calls = &run_record(&ahead->queue, count++)->calls;
        uint32_t haplotypes = 2 * calls->samples;
        rare += calls_count_called(calls) == haplotypes &&
                bits_count(calls->carriers, calls->alts * calls->words) <= haplotypes / RARE_ONE_IN;
    }
    return got < 0 ? -1 : 4 * rare > 3 * count;
}

/* Blocks end at positions that are picked by a hash, so that they do not depend on where reading
 * began. They are shorter where ploidy may change along the contig. */
static bool ends_block(const struct record *record)
{
    uint64_t hash = random_mix((uint64_t)record->position + 1);
    return is_informative(record) && hash % SEX_BLOCK == 0 &&
           (hash % BLOCK == 0 || is_sex_chromosome(record->contig));
}

/* All autosomes are judged together, however short. */
static bool starts_afresh(const char *before, const char *contig)
{
    return before != contig && (!before || is_sex_chromosome(before) || is_sex_chromosome(contig));
}

/* A run from the queue's start. */
struct window {
    struct record_run run;
    double due;
    bool stopped; /* it cannot grow */
};

/* Lengthen it until `wanted` heterozygotes are due, or if that is 0, to the end of a block. */
static int extend(struct lookahead *ahead, struct window *window, int wanted)
{
    size_t count = window->run.count;
    for (bool done = wanted && window->due >= wanted; !done && !window->stopped;) {
        int got = reach(ahead, count);
        if (got < 0) return -1;
        const struct record *record = run_record(&ahead->queue, count);
        window->stopped =
            !got ||
            (count && starts_afresh(run_record(&ahead->queue, count - 1)->contig, record->contig));
        if (window->stopped) break;
        count++;
        window->due += is_informative(record) ? record->heterozygosity : 0;
        done = wanted ? window->due >= wanted : ends_block(record) || count >= MOST_BLOCK;
    }
    window->run = ahead->queue;
    window->run.count = count;
    return 0;
}

/* Test ever longer runs, and leave the candidates of the strongest test in doubling->best. The
 * little that is left at a file's end is no longest run: errors of phase would tip it. */
static int find_doubled(struct lookahead *ahead, struct window *window, bool afresh,
                        double *log_chance)
{
    struct doubling *doubling = &ahead->doubling;
    struct doubling_test best = {0};
    for (int wanted = LEAST_DUE; wanted <= MOST_DUE; wanted *= 2) {
        if (extend(ahead, window, wanted) < 0) return -1;
        struct doubling_test test = doubling_test(doubling, &window->run);
        if (test.log_chance <= best.log_chance || best.needs_longest) {
            best = test;
            memcpy(doubling->best, doubling->candidates, doubling->words * sizeof(uint64_t));
        }
        if (test.log_chance > SUGGESTIVE_LOG_CHANCE || window->stopped) break;
        ahead->rest = MAX(ahead->rest, window->run.count);
    }
    bool cut_short = best.needs_longest && window->stopped && !afresh;
    *log_chance = best.runs_end || cut_short ? 0 : best.log_chance;
    ahead->least_log_chance = fmin(ahead->least_log_chance, *log_chance);
    return 0;
}

/* A verdict stands until it is contradicted, or a long run gives another. On a sex chromosome no
 * sample joins later: that is a female's run of homozygosity. */
static int review_verdict(struct lookahead *ahead, struct window window)
{
    struct doubling *doubling = &ahead->doubling;
    const char *contig = run_record(&window.run, 0)->contig;
    enum contradiction contradiction =
        doubling->count ? doubling_contradiction(doubling, &window.run) : NOT_CONTRADICTED;
    bool afresh = starts_afresh(ahead->judged_contig, contig), open = afresh || !doubling->count;
    if (ahead->judged_contig != contig) ahead->rest = MIN(ahead->rest, BLOCK);
    ahead->judged_contig = contig;
    if (ahead->rest && !afresh && contradiction != CONTRADICTED_IN_MOST) return 0;
    /* On an autosome, what was not found at first is ever less likely to be. */
    ahead->last_rest = afresh ? 0 : MIN(2 * ahead->last_rest + BLOCK, MOST_REST);
    ahead->rest = is_sex_chromosome(contig) ? 0 : ahead->last_rest;
    double log_chance;
    if (find_doubled(ahead, &window, afresh, &log_chance) < 0) return -1;
    bool found = log_chance <= DOUBLED_LOG_CHANCE;
    if (found ? !open && !contradiction && window.due < MOST_DUE
              : contradiction != CONTRADICTED_IN_MOST && !(afresh && contradiction))
        return 0;
    for (size_t w = 0; w < doubling->words; w++) {
        uint64_t allowed = open || !is_sex_chromosome(contig) ? UINT64_MAX : doubling->doubled[w];
        doubling->doubled[w] = found ? doubling->best[w] & allowed : 0;
    }
    doubling->count = bits_count(doubling->doubled, doubling->words);
    return 0;
}

/* Without reads, a variant caller can only write the reference. If some such calls have an ALT,
 * they were all imputed, and stand. */
static void withdraw_unread(const struct record_run *run)
{
    uint64_t unread = 0, with_alt = 0;
    for (size_t i = 0; i < run->count; i++) {
        const struct calls *calls = &run_record(run, i)->calls;
        for (size_t w = 0; !calls->regular && calls->alts && w < calls->words; w++) {
            uint64_t marked = calls_marked(calls, MARK_UNREAD, w), alts = calls->carriers[w];
            if (!marked) continue;
            marked &= calls_called(calls, w) << 1;
            unread += bits_count(&marked, 1);
            marked &= alts | alts << 1;
            with_alt += bits_count(&marked, 1);
        }
    }
    for (size_t i = 0; 100 * with_alt < unread && i < run->count; i++) {
        struct calls *calls = &run_record(run, i)->calls;
        for (size_t w = 0; !calls->regular && w < calls->words; w++) {
            uint64_t marked = calls_marked(calls, MARK_UNREAD, w);
            calls_withdraw(calls, w, marked | marked >> 1);
        }
    }
}

static int judge_block(struct lookahead *ahead)
{
    struct window block = {0};
    if (extend(ahead, &block, 0) < 0) return -1;
    withdraw_unread(&block.run);
    if (ahead->ploidy == PLOIDY_AUTO && review_verdict(ahead, block) < 0) return -1;
    struct record_run run = ahead->queue; /* which may have moved */
    run.count = ahead->judged = block.run.count;
    doubling_apply(&ahead->doubling, &run);
    ahead->most_doubled = MAX(ahead->most_doubled, ahead->doubling.count);
    return 0;
}

struct record *lookahead_take(struct lookahead *ahead)
{
    if (!ahead->judged && judge_block(ahead) < 0) return NULL;
    struct record *record = run_record(&ahead->queue, 0);
    lookahead_skip(ahead);
    return record;
}
