#include "analysis/selection/null.h"

#include <math.h>

const double NULL_TAILS[NULL_QUANTILES] = {0.9, 0.5, 0.2, 0.05, 0.01, 0.002};

/* The far tail's scale is that from this quantile to the last. It is known about as well as from so
 * many observations, which makes that tail a Lomax distribution's. */
enum { TAIL_FROM = 3, LAST = NULL_QUANTILES - 1 };
static const double TAIL_OBSERVATIONS = 20;

void null_quantiles(mlp_row *outputs, size_t lane, double quantiles[NULL_QUANTILES])
{
    const float widest = 12;
    quantiles[0] = outputs[0][lane];
    for (int i = 1; i < NULL_QUANTILES; i++)
        quantiles[i] = quantiles[i - 1] + expf(fminf(fmaxf(outputs[i][lane], -widest), widest));
}

double null_surprise(const double quantiles[NULL_QUANTILES], double statistic, double least_scale)
{
    const double *q = quantiles;
    if (statistic < q[0]) {
        double below = 1 - NULL_TAILS[0], growth = (1 - NULL_TAILS[1]) / below;
        return -log1p(-below * pow(growth, (statistic - q[0]) / (q[1] - q[0])));
    }
    int i = 0;
    while (i < LAST && statistic >= q[i + 1]) i++;
    double passed = -log(NULL_TAILS[i]), excess = statistic - q[i];
    if (i < LAST) return passed + excess / (q[i + 1] - q[i]) * (-log(NULL_TAILS[i + 1]) - passed);
    double scale = (q[LAST] - q[TAIL_FROM]) / log(NULL_TAILS[TAIL_FROM] / NULL_TAILS[LAST]);
    return passed +
           TAIL_OBSERVATIONS * log1p(excess / (TAIL_OBSERVATIONS * fmax(scale, least_scale)));
}

double surprise_of_best(double surprise, double tests)
{
    return -log(-expm1(tests * log1p(-exp(-surprise))));
}

/* The root of a surprise is nearly normal, with variance 1 - π/4. */
double surprise_of_contrast(double first, double second)
{
    return -log(erfc((sqrt(first) - sqrt(second)) / sqrt(4 - M_PI)) / 2);
}
