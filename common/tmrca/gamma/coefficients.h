/* The numbers that drive the filter at each step and site, and the fitted constants that make them
 * from the features: one small network for steps and one for sites. cell.h shows what each is for.
 */
#ifndef COALPIPE_TMRCA_GAMMA_COEFFICIENTS_H
#define COALPIPE_TMRCA_GAMMA_COEFFICIENTS_H

#include "learn/mlp.h"
#include "tmrca/gamma/features.h"

/* The step network's outputs: the jump, then two kinds that are summed over the passes. */
enum { STEP_EXPOSURE = JUMP_TERMS, STEP_BIAS, STEP_OUTPUTS = STEP_BIAS + HEAD_BIASES };

/* The constants are the head's weights, then the step network's, then the site network's. */
extern const struct mlp step_network, site_network;
size_t gamma_constant_count(void);

static inline size_t site_network_offset(void)
{
    return HEAD_WEIGHTS + mlp_parameters(&step_network);
}

/* For up to MLP_BLOCK steps or sites from `first`. `values` is room for the network's, for each
 * pass in turn in the case of steps; the fitter keeps it. */
void step_coefficients(const float *constants, const struct features *features, size_t first,
                       size_t count, mlp_row *values, struct step_coefficients *out);
void site_coefficients(const float *constants, const struct features *features, size_t first,
                       size_t count, mlp_row *values, struct site_coefficients *out);

#endif
