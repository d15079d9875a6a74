#include "tmrca/gamma/burn_in.h"

enum { NEAREST_START = 32 }; /* in steps; each is twice as far as the one before */

static uint32_t word_at(const uint32_t *bits, const struct steps *steps, uint32_t edge)
{
    return bits[steps->at[edge].first_site] / 64;
}

struct burn_in burn_in_for(struct interval where, const struct steps *steps, const uint32_t *bits,
                           enum direction direction)
{
    bool forward = direction == FORWARD;
    uint32_t frame = FIRST_FROM(steps->at, steps->count, forward ? where.start : where.end);
    frame =
        forward ? MIN(frame - (frame > 0), steps->first_reported) : MAX(frame, steps->end_reported);
    uint32_t room = forward ? frame : steps->count - frame, last = frame;
    struct burn_in burn_in = {0};
    for (uint32_t far = NEAREST_START; far < room && burn_in.count + 1 < MOST_STARTS; far *= 2) {
        uint32_t edge = forward ? frame - far : frame + far;
        burn_in.starts[burn_in.count++] = (struct start){
            edge, word_at(bits, steps, MIN(edge, last)), word_at(bits, steps, MAX(edge, last))};
        last = edge;
    }
    burn_in.starts[burn_in.count++] = (struct start){.edge = forward ? 0 : steps->count};
    return burn_in;
}
