/* A track is one pair's differences along one window. A weighted sample of tracks stands for those
 * of all pairs, in bounded memory. */
#ifndef COALPIPE_ANALYSIS_HISTORY_TRACKS_H
#define COALPIPE_ANALYSIS_HISTORY_TRACKS_H

#include <string.h>

#include "stream/batch.h"

/* A step's code has its differences in the low byte. The high byte is its exposure: how many it
 * would have at the stream's mean TMRCA, as a float with three bits of mantissa. */
enum { MOST_EXPOSURE = 8, EXPOSURE_SHIFT = 20, LEAST_EXPOSURE_BITS = (127 - 16) << 23 };
enum { STEP_CODES = 160 << 8 };

static inline float step_exposure(uint32_t code)
{
    uint32_t bits = LEAST_EXPOSURE_BITS + (code >> 8 << EXPOSURE_SHIFT);
    float exposure;
    memcpy(&exposure, &bits, sizeof bits);
    return exposure;
}

/* It is in the sample while its lot is under the quota times its appeal. Lots are uniform in
 * [0, 1). */
struct track {
    uint16_t *codes;
    uint32_t steps;
    uint32_t block; /* which stretch of the genome it is from */
    struct pair pair;
    float lot, appeal;
    float share; /* of its window's pairs, which is one over their number */
};

struct tracks {
    struct track *items;
    size_t count, capacity;
    double quota;
    double cost;        /* of a pass over them, in steps */
    double steps_seen;  /* in all windows */
    double effort;      /* the cost allowed for each of those */
    double least, most; /* the bounds on the cost that is allowed in all */
    uint64_t codes_used[STEP_CODES / 64];
};

/* `effort` is 1 for the usual number of tracks a window; `memory` is their share of the whole. */
void tracks_init(struct tracks *tracks, double effort, double memory);
void tracks_free(struct tracks *tracks);

/* Add a track of these steps. `theta` turns their observed bp into exposure. */
void tracks_add(struct tracks *tracks, struct track track, const uint32_t *differences,
                const int64_t *observed, double theta);

/* After a window of so many steps, lower the quota if the tracks cost too much. */
void tracks_end_window(struct tracks *tracks, uint32_t steps);

/* Those of one window add up to 1, on average. */
static inline double track_weight(const struct tracks *tracks, const struct track *track)
{
    return track->share / MIN(tracks->quota * track->appeal, 1);
}

#endif
