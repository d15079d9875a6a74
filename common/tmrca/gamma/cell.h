/* The filter's arithmetic for one pair at one step, written once for the processor's kernel, the
 * fitter and the networks' devices: it is both C and OpenCL C, where it follows terms.h.
 * Whoever includes it first defines the type `value`, and these operations on it:
 *   v_add(a, b)  v_sub(a, b)  v_mul(a, b)  v_div(a, b)  v_fma(a, b, c)  v_max(a, b)  v_min(a, b)
 *   v_constant(x)  v_log_ratio(a, b), a multiple of rough_log2(a) - rough_log2(b)
 *
 * The belief about the TMRCA, in units of 2·Ne generations, is a gamma density Γ(α, β). The
 * equations are those of coalpipe-methods(7). */
#ifndef COALPIPE_TMRCA_GAMMA_CELL_H
#define COALPIPE_TMRCA_GAMMA_CELL_H

#ifndef __OPENCL_VERSION__
#include "tmrca/gamma/terms.h"
#endif

#define CELL static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

struct belief {
    value alpha, beta;
};

/* Equation 1: what the step's sequence adds to α and β, and how strongly its differences say that a
 * young segment has ended. */
struct evidence {
    value shape, rate, shock;
};

CELL struct belief cell_rest(const value *jump)
{
    return (struct belief){jump[REST_SHAPE], jump[REST_RATE]};
}

/* Equations 2 and 3: recombination on the way into a step. With odds r = flat + by_mean·α/β +
 * by_shock·shock·β, (α, β) ← rest + ((α, β) − rest) / (1 + r). Multiplying through by β saves a
 * division. */
CELL struct belief cell_jump(struct belief old, struct evidence evidence, const value *jump)
{
    value level = v_fma(v_mul(evidence.shock, jump[JUMP_BY_SHOCK]), old.beta, jump[JUMP_FLAT]);
    value odds = v_fma(level, old.beta, v_mul(jump[JUMP_BY_MEAN], old.alpha));
    value kept = v_div(old.beta, v_add(old.beta, odds));
    return (struct belief){v_fma(kept, v_sub(old.alpha, jump[REST_SHAPE]), jump[REST_SHAPE]),
                           v_fma(kept, v_sub(old.beta, jump[REST_RATE]), jump[REST_RATE])};
}

/* Equation 4. */
CELL struct belief cell_observe(struct belief belief, struct evidence evidence)
{
    return (struct belief){v_add(belief.alpha, evidence.shape), v_add(belief.beta, evidence.rate)};
}

struct posterior {
    value log_mean, log_shape;
};

/* Equations 5 to 8: the posterior from the two passes' beliefs on entering the step. It starts from
 * the product of the densities, and one layer of rectified units corrects that for what a single
 * gamma cannot say, above all that the passes disagree because a breakpoint lies near. */
CELL struct posterior cell_combine(struct belief forward, struct belief backward,
                                   struct evidence evidence, const value *bias,
                                   const value *weights)
{
    struct belief seen = cell_observe(backward, evidence);
    value alpha = v_add(forward.alpha, seen.alpha), beta = v_add(forward.beta, seen.beta);
    value left = v_log_ratio(forward.alpha, forward.beta);
    value right = v_log_ratio(backward.alpha, backward.beta);
    value inputs[HEAD_INPUTS] = {v_log_ratio(alpha, beta), v_log_ratio(alpha, v_constant(4)),
                                 v_max(left, right), v_min(left, right)};
    struct posterior out = {v_fma(weights[0], inputs[0], bias[HEAD_MEAN]),
                            v_fma(weights[1], inputs[1], bias[HEAD_SHAPE])};
    weights += 2;
    UNROLLED for (int u = 0; u < HEAD_UNITS; u++)
    {
        value sum = bias[u];
        UNROLLED for (int i = 0; i < HEAD_INPUTS; i++) sum = v_fma(*weights++, inputs[i], sum);
        sum = v_max(sum, v_constant(0));
        out.log_mean = v_fma(*weights++, sum, out.log_mean);
        out.log_shape = v_fma(*weights++, sum, out.log_shape);
    }
    return out;
}

#endif
