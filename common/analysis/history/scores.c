#include "analysis/history/scores.h"

#include <stdlib.h>

#include "base/order.h"
#include "base/parallel.h"

enum { BATCHES_A_TASK = 4, TASK_TRACKS = BATCHES_A_TASK * TRACKS_AT_ONCE };

struct task {
    struct track tracks[TASK_TRACKS];
    size_t count;
    float *scratch;
    float scores[BATCHES_A_TASK][MOST_PARAMETERS][TRACKS_AT_ONCE];
};

struct scoring {
    struct tracks tracks; /* borrowed, with the quota of this pass */
    size_t next;
    const struct hmm_pass *pass;
    track_scorer *score;
    struct task *tasks; /* one for each worker */
    struct track_scores *sums;
    struct trend {
        double steps, scores[MOST_PARAMETERS]; /* weighted sums of these times a track's steps */
    } of_information, of_scatter;
};

static int longest_first(const void *a, const void *b)
{
    const struct track *x = a, *y = b;
    if (x->steps != y->steps) return COMPARE(y->steps, x->steps);
    if (x->block != y->block) return COMPARE(x->block, y->block);
    if (x->lot != y->lot) return COMPARE(x->lot, y->lot);
    return COMPARE(pair_key(x->pair), pair_key(y->pair));
}

void tracks_sort(struct tracks *tracks)
{
    sort_if_needed(tracks->items, tracks->count, sizeof *tracks->items, longest_first);
}

static int take_tracks(void *context, int worker)
{
    struct scoring *scoring = context;
    struct task *task = &scoring->tasks[worker];
    const struct tracks *tracks = &scoring->tracks;
    for (task->count = 0; task->count < TASK_TRACKS && scoring->next < tracks->count;) {
        const struct track *track = &tracks->items[scoring->next++];
        if (track->lot < tracks->quota * track->appeal) task->tracks[task->count++] = *track;
    }
    return task->count > 0;
}

static int score_task(void *context, int worker)
{
    const struct scoring *scoring = context;
    struct task *task = &scoring->tasks[worker];
    if (!task->scratch)
        task->scratch = xaligned((size_t)scoring->tracks.items[0].steps * (STATES + 2),
                                 TRACKS_AT_ONCE * sizeof(float));
    for (size_t first = 0; first < task->count; first += TRACKS_AT_ONCE)
        scoring->score(scoring->pass, &task->tracks[first],
                       MIN(task->count - first, TRACKS_AT_ONCE), task->scratch,
                       task->scores[first / TRACKS_AT_ONCE]);
    return 0;
}

static int add_scores(void *context, int worker)
{
    struct scoring *scoring = context;
    const struct task *task = &scoring->tasks[worker];
    struct track_scores *sums = scoring->sums;
    for (size_t t = 0; t < task->count; t++) {
        double weight = track_weight(&scoring->tracks, &task->tracks[t]), own[MOST_PARAMETERS];
        double steps = task->tracks[t].steps;
        sums->least_weight = sums->tracks > 0 ? MIN(sums->least_weight, weight) : weight;
        sums->tracks++;
        sums->weight += weight;
        sums->steps += weight * steps;
        scoring->of_information.steps += weight * steps * steps;
        scoring->of_scatter.steps += weight * weight * steps * steps;
        for (uint32_t p = 0; p < scoring->pass->parameters; p++) {
            own[p] = task->scores[t / TRACKS_AT_ONCE][p][t % TRACKS_AT_ONCE];
            double weighted = weight * own[p];
            sums->total[p] += weighted;
            sums->of_block[task->tracks[t].block][p] += weighted;
            scoring->of_information.scores[p] += weighted * steps;
            scoring->of_scatter.scores[p] += weight * weighted * steps;
            for (uint32_t q = 0; q <= p; q++) sums->information[p][q] += weighted * own[q];
            for (uint32_t q = 0; q <= p; q++) sums->scatter[p][q] += weight * weighted * own[q];
        }
    }
    return 0;
}

/* Away from the optimum all tracks pull one way, which is no information. */
static void remove_trend(double (*products)[MOST_PARAMETERS], const struct trend *trend,
                         uint32_t parameters)
{
    for (uint32_t p = 0; p < parameters; p++)
        for (uint32_t q = 0; q <= p; q++)
            products[q][p] = products[p][q] -= trend->scores[p] * trend->scores[q] / trend->steps;
}

void track_scores_find(struct track_scores *scores, const struct hmm_pass *pass,
                       const struct tracks *tracks, double share, int threads)
{
    struct scoring scoring = {.tracks = *tracks,
                              .pass = pass,
                              .score = ISA_SELECT(score_tracks, isa_chosen()),
                              .tasks = NEW(struct task, (size_t)threads),
                              .sums = scores};
    scoring.tracks.quota *= share;
    memset(scores, 0, sizeof *scores);
    parallel_pipeline(threads, &(struct pipeline){take_tracks, score_task, add_scores}, &scoring);
    remove_trend(scores->information, &scoring.of_information, pass->parameters);
    remove_trend(scores->scatter, &scoring.of_scatter, pass->parameters);
    for (int worker = 0; worker < threads; worker++) free(scoring.tasks[worker].scratch);
    free(scoring.tasks);
}
