#include "analysis/history/splits.h"

#include <math.h>

/* Where the relative rate passes a half, with its log moved by so many standard deviations. If it
 * passes more than once, the cut is the one that leaves the least on its wrong sides. */
static double half_time(const struct curve *curve, double deviations)
{
    double above[MOST_CURVE_EPOCHS], below = 0, most = 0;
    uint32_t cut = curve->first;
    for (uint32_t e = curve->first; e < curve->end; e++) {
        double root =
            1 + curve->posterior.mean[e] + deviations * sqrt(curve->posterior.covariance[e][e]);
        above[e] = pow(fmin(fmax(root, 0), 1), 2) - 0.5;
        if ((below -= above[e]) > most) most = below, cut = e + 1;
    }
    if (cut == curve->first) return 0;
    if (cut == curve->end) return curve->age + curve->smc.starts[cut - 1];
    double along = above[cut - 1] / (above[cut - 1] - above[cut]);
    return curve->age + curve->smc.starts[cut] * pow(10, (along - 0.5) / EPOCHS_A_DECADE);
}

/* However many the data, a state spans some epochs, and a time is no surer than this in its log. */
static double widened(double end, double time, double sign)
{
    const double resolution = 0.12;
    return end > 0 && time > 0 ? time * exp(sign * hypot(log(end / time), resolution)) : end;
}

struct split curve_split(const struct curve *across)
{
    double time = half_time(across, 0);
    return (struct split){time, widened(half_time(across, BAND_DEVIATIONS), time, -1),
                          widened(half_time(across, -BAND_DEVIATIONS), time, 1)};
}
