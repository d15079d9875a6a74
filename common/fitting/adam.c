#include "fitting/adam.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static const double FIRST_DECAY = 0.9, SECOND_DECAY = 0.995, WARM_UP = 0.02, MOST_NORM = 2;

struct adam adam_new(size_t count, size_t steps, double peak_rate)
{
    return (struct adam){count, 0, steps, peak_rate, 0, NEW(float, count), NEW(float, count)};
}

void adam_free(struct adam *adam)
{
    free(adam->first);
    free(adam->second);
    *adam = (struct adam){0};
}

/* What to multiply the gradient by; 0 to drop it. */
static double clipping(struct adam *adam, const float *gradient)
{
    double squares = 0;
    for (size_t i = 0; i < adam->count; i++) squares += (double)gradient[i] * gradient[i];
    double norm = sqrt(squares);
    if (!isfinite(norm) || norm == 0) return 0;
    if (adam->usual_norm == 0) adam->usual_norm = norm;
    double kept = fmin(norm, MOST_NORM * adam->usual_norm);
    adam->usual_norm += 0.05 * (kept - adam->usual_norm);
    return kept / norm;
}

void adam_step(struct adam *adam, float *parameters, float *gradient)
{
    double step = (double)++adam->steps_done, done = fmin(step / (double)adam->steps, 1);
    double rate = adam->peak_rate * fmin(done / WARM_UP, 0.5 + 0.5 * cos(M_PI * done));
    rate *= sqrt(1 - pow(SECOND_DECAY, step)) / (1 - pow(FIRST_DECAY, step));
    double scale = clipping(adam, gradient);
    for (size_t i = 0; scale > 0 && i < adam->count; i++) {
        double derivative = scale * gradient[i];
        double first = FIRST_DECAY * adam->first[i] + (1 - FIRST_DECAY) * derivative;
        double second =
            SECOND_DECAY * adam->second[i] + (1 - SECOND_DECAY) * derivative * derivative;
        parameters[i] -= (float)(rate * first / (sqrt(second) + 1e-12));
        /* Dead units would otherwise decay into subnormal numbers, which are slow. */
        adam->first[i] = fabs(first) < 1e-30 ? 0 : (float)first;
        adam->second[i] = second < 1e-30 ? 0 : (float)second;
    }
    memset(gradient, 0, adam->count * sizeof *gradient);
}
