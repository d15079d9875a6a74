/* The forward and backward passes, with a track in each lane. A transition takes time linear in the
 * states, since it needs only running sums from the youngest state and from the oldest. */
#include "analysis/history/hmm.h"
#include "simd/lanes.h"

/* What the forward pass leaves for the backward one. */
struct step {
    floats forward[STATES], scale;
    words codes;
};

INLINE void emit(const struct hmm *hmm, words codes, floats emitted[STATES])
{
    for (int first = 0; first < STATES; first += LANES) {
        words rows[LANES];
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++)
            rows[lane] = *(const words *)&hmm->emissions[codes[lane]][first];
        lanes_transpose(rows);
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) emitted[first + i] = (floats)rows[i];
    }
}

/* Each step is scaled by the sum of the one before. Returns the sum of the last. */
static floats run_forward(const struct hmm *restrict hmm, struct step *restrict steps, size_t count)
{
    floats emitted[STATES], younger[STATES], sum = {0};
    emit(hmm, steps[0].codes, emitted);
    for (int i = 0; i < STATES; i++) sum += steps[0].forward[i] = emitted[i] * hmm->start[i];
    for (size_t s = 1; s < count; s++) {
        const floats *before = steps[s - 1].forward;
        floats scale = steps[s].scale = 1 / sum, rising = {0}, falling = {0};
        emit(hmm, steps[s].codes, emitted);
#pragma GCC unroll 32
        for (int i = 0; i < STATES; i++) {
            younger[i] = rising * hmm->up_to[i] + before[i] * hmm->stay[i];
            rising += before[i] * hmm->up_from[i];
        }
        sum = (floats){0};
#pragma GCC unroll 32
        for (int i = STATES - 1; i >= 0; i--) {
            sum += steps[s].forward[i] =
                (younger[i] + falling * hmm->down_to[i]) * (emitted[i] * scale);
            falling += before[i] * hmm->down_from[i];
        }
    }
    return sum;
}

struct observed {
    floats differences, exposure;
};

INLINE struct observed decode(words codes)
{
    return (struct observed){__builtin_convertvector((ints)(codes & UINT8_MAX), floats),
                             (floats)(LEAST_EXPOSURE_BITS + (codes >> 8 << EXPOSURE_SHIFT))};
}

/* Move `backward` from the step after `step` to it, and count what happens between them. */
INLINE void step_back(const struct hmm *restrict hmm, const struct step *restrict step,
                      floats *restrict backward, floats (*restrict counts)[STATES])
{
    floats ahead[STATES], down[STATES], younger = {0}, older = {0}, falling = {0};
    emit(hmm, step[1].codes, ahead);
#pragma GCC unroll 32
    for (int i = 0; i < STATES; i++) {
        ahead[i] *= backward[i] * step[1].scale;
        down[i] = younger;
        younger += ahead[i] * hmm->down_to[i];
    }
    struct observed seen = decode(step->codes);
#pragma GCC unroll 32
    for (int i = STATES - 1; i >= 0; i--) {
        floats here = step->forward[i], by_down = down[i] * hmm->down_from[i];
        floats by_up = older * hmm->up_from[i], by_staying = ahead[i] * hmm->stay[i];
        backward[i] = by_staying + by_down + by_up;
        floats posterior = here * backward[i];
        counts[STAYS][i] += here * by_staying;
        counts[LEAVES_DOWN][i] += here * by_down;
        counts[LEAVES_UP][i] += here * by_up;
        counts[ARRIVES_DOWN][i] += falling * (ahead[i] * hmm->down_to[i]);
        counts[DIFFERENCES][i] += posterior * seen.differences;
        counts[EXPOSURE][i] += posterior * seen.exposure;
        older += ahead[i] * hmm->up_to[i];
        falling += here * hmm->down_from[i];
    }
}

static void count_events(const struct hmm *hmm, struct step *steps, size_t count,
                         floats (*counts)[STATES])
{
    floats backward[STATES], scale = 1 / run_forward(hmm, steps, count);
    struct observed seen = decode(steps[count - 1].codes);
    for (int i = 0; i < STATES; i++) {
        backward[i] = scale;
        counts[LAST][i] = steps[count - 1].forward[i] * scale;
        counts[DIFFERENCES][i] = counts[LAST][i] * seen.differences;
        counts[EXPOSURE][i] = counts[LAST][i] * seen.exposure;
    }
    for (size_t s = count - 1; s-- > 0;) step_back(hmm, &steps[s], backward, counts);
    for (int i = 0; i < STATES; i++) counts[FIRST][i] = steps[0].forward[i] * backward[i];
}

track_scorer ISA_NAME(score_tracks);

/* Shorter tracks go on with code 0, which observes nothing. */
void ISA_NAME(score_tracks)(const struct hmm_pass *pass, const struct track *tracks, size_t count,
                            float *scratch, float (*scores)[TRACKS_AT_ONCE])
{
    struct step *steps = (struct step *)scratch;
    size_t longest = tracks[0].steps;
    for (size_t first = 0; first < count; first += LANES) {
        for (size_t s = 0; s < longest; s++) {
            words codes = {0};
            for (size_t lane = 0; lane < LANES && first + lane < count; lane++)
                if (s < tracks[first + lane].steps) codes[lane] = tracks[first + lane].codes[s];
            steps[s].codes = codes;
        }
        floats counts[STATISTICS][STATES] = {0};
        count_events(&pass->hmm, steps, longest, counts);
        for (uint32_t p = 0; p < pass->parameters; p++) {
            floats score = {0};
            for (int i = 0; i < STATES; i++) {
                floats of_state = {0};
                for (int kind = 0; kind < STATISTICS; kind++)
                    of_state += counts[kind][i] * pass->derivatives[p][kind][i];
                score += of_state;
            }
            *(floats *)&scores[p][first] = score;
        }
    }
}
