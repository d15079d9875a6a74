#include "analysis/history/tracks.h"

#include <math.h>
#include <stdlib.h>

/* Costs are in steps, of two bytes each. Whatever its length, a track takes as long as some. */
static const double TRACK_COST = 128, USUAL_TRACKS = 64, LEAST_COST = 6e6, MOST_COST = 100e6;
static const double FIRST_QUOTA = 128, THINNING = 0.9;

void tracks_init(struct tracks *tracks, double effort, double memory)
{
    *tracks = (struct tracks){.quota = FIRST_QUOTA * effort,
                              .effort = USUAL_TRACKS * effort,
                              .least = LEAST_COST * effort,
                              .most = MOST_COST * memory};
}

void tracks_free(struct tracks *tracks)
{
    for (size_t i = 0; i < tracks->count; i++) free(tracks->items[i].codes);
    free(tracks->items);
}

static uint32_t exposure_code(float exposure)
{
    exposure = MIN(MAX(exposure, step_exposure(0)), (float)MOST_EXPOSURE);
    uint32_t bits;
    memcpy(&bits, &exposure, sizeof bits);
    return (bits - LEAST_EXPOSURE_BITS + (1U << (EXPOSURE_SHIFT - 1))) >> EXPOSURE_SHIFT << 8;
}

void tracks_add(struct tracks *tracks, struct track track, const uint32_t *differences,
                const int64_t *observed, double theta)
{
    track.codes = NEW(uint16_t, track.steps);
    /* What rounding leaves is carried to the next step, and the first is rounded by chance. */
    float last = 0, carried = (float)(theta * (double)observed[0]) / 16;
    carried *= 2 * modff(track.lot * 4096, &last) - 1;
    for (uint32_t s = 0; s < track.steps; s++) {
        float exposure = (float)(theta * (double)observed[s]) + carried;
        uint32_t code = exposure_code(exposure) | MIN(differences[s], UINT8_MAX);
        carried = exposure - step_exposure(code);
        track.codes[s] = (uint16_t)code;
        bits_set(tracks->codes_used, code);
    }
    PUSH(tracks->items, tracks->count, tracks->capacity, track);
    tracks->cost += track.steps + TRACK_COST;
}

static void thin(struct tracks *tracks)
{
    size_t kept = 0;
    tracks->quota *= THINNING;
    for (size_t i = 0; i < tracks->count; i++) {
        struct track track = tracks->items[i];
        if (track.lot < tracks->quota * track.appeal) {
            tracks->items[kept++] = track;
        } else {
            tracks->cost -= track.steps + TRACK_COST;
            free(track.codes);
        }
    }
    tracks->count = kept;
}

void tracks_end_window(struct tracks *tracks, uint32_t steps)
{
    tracks->steps_seen += steps;
    double allowed = fmin(fmax(tracks->effort * tracks->steps_seen, tracks->least), tracks->most);
    while (tracks->cost > allowed) thin(tracks);
}
