#include "analysis/history/likelihood.h"

void likelihood_add(struct likelihood *likelihood, const struct measurement *measurement,
                    double variance, uint32_t parameters)
{
    for (uint32_t p = 0; p < parameters; p++) {
        double weighted = measurement->derivatives[p] / variance;
        likelihood->pull[p] += weighted * measurement->residual;
        for (uint32_t q = 0; q < parameters; q++)
            likelihood->precision[p][q] += weighted * measurement->derivatives[q];
    }
}

void measurements_whiten(struct measurement *measurements, const double *factor, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct measurement *own = &measurements[i];
        for (size_t k = 0; k < i; k++) {
            own->residual -= factor[i * count + k] * measurements[k].residual;
            for (size_t p = 0; p < MOST_PARAMETERS; p++)
                own->derivatives[p] -= factor[i * count + k] * measurements[k].derivatives[p];
        }
        own->residual /= factor[i * count + i];
        for (size_t p = 0; p < MOST_PARAMETERS; p++) own->derivatives[p] /= factor[i * count + i];
    }
}
