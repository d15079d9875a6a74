/* The filter's arithmetic for one pair at one step, written once for the kernel and the fitter.
 * Whoever includes it first defines the type `value`, and these operations on it:
 *   v_add(a, b)  v_mul(a, b)  v_div(a, b)  v_fma(a, b, c)  v_max(a, b)  v_min(a, b)
 *   v_constant(x)  v_log_ratio(a, b), a multiple of rough_log2(a) - rough_log2(b)
 *
 * The belief about the TMRCA, in units of 2·Ne generations, is a gamma density Γ(α, β). */
#ifndef COALPIPE_GAMMA_CELL_H
#define COALPIPE_GAMMA_CELL_H

#include "gamma/coefficients.h"

#define CELL static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

struct belief {
    value alpha[COMPONENTS], beta[COMPONENTS];
};

/* What the step's sequence adds to α and β, and how strongly its differences say that a young
 * segment has ended. */
struct evidence {
    value shape, rate, shock;
};

CELL struct belief cell_rest(const value *jump)
{
    struct belief rest;
    UNROLLED for (int c = 0; c < COMPONENTS; c++, jump += JUMP_TERMS)
    {
        rest.alpha[c] = jump[REST_SHAPE];
        rest.beta[c] = jump[REST_RATE];
    }
    return rest;
}

/* Recombination on the way into a step. With odds r = flat + by_mean·α/β + by_shock·shock·β,
 * (α, β) ← ((α, β) + r·rest) / (1 + r). Multiplying through by β saves a division. */
CELL struct belief cell_jump(struct belief old, struct evidence evidence, const value *jump)
{
    struct belief next;
    UNROLLED for (int c = 0; c < COMPONENTS; c++, jump += JUMP_TERMS)
    {
        value alpha = old.alpha[c], beta = old.beta[c];
        value level = v_fma(v_mul(evidence.shock, jump[JUMP_BY_SHOCK]), beta, jump[JUMP_FLAT]);
        value odds = v_fma(level, beta, v_mul(jump[JUMP_BY_MEAN], alpha));
        value scale = v_div(v_constant(1), v_add(beta, odds));
        next.alpha[c] = v_mul(v_fma(odds, jump[REST_SHAPE], v_mul(alpha, beta)), scale);
        next.beta[c] = v_mul(v_fma(odds, jump[REST_RATE], v_mul(beta, beta)), scale);
    }
    return next;
}

CELL struct belief cell_observe(struct belief belief, struct evidence evidence)
{
    UNROLLED for (int c = 0; c < COMPONENTS; c++)
    {
        belief.alpha[c] = v_add(belief.alpha[c], evidence.shape);
        belief.beta[c] = v_add(belief.beta[c], evidence.rate);
    }
    return belief;
}

struct posterior {
    value log_mean, log_shape;
};

/* The posterior from the two passes' beliefs on entering the step. It starts from the product of
 * the densities, and one layer of rectified units corrects that for what a single gamma cannot
 * say, above all that the passes disagree because a breakpoint lies near. */
CELL struct posterior cell_combine(struct belief forward, struct belief backward,
                                   struct evidence evidence, const value *bias,
                                   const value *weights)
{
    value inputs[HEAD_INPUTS], *input = inputs;
    struct posterior out = {bias[HEAD_MEAN], bias[HEAD_SHAPE]};
    struct belief seen = cell_observe(backward, evidence);
    UNROLLED for (int c = 0; c < COMPONENTS; c++, input += HEAD_EACH)
    {
        value alpha = v_add(forward.alpha[c], seen.alpha[c]);
        value beta = v_add(forward.beta[c], seen.beta[c]);
        value left = v_log_ratio(forward.alpha[c], forward.beta[c]);
        value right = v_log_ratio(backward.alpha[c], backward.beta[c]);
        input[0] = v_log_ratio(alpha, beta);
        input[1] = v_log_ratio(alpha, v_constant(4));
        input[2] = v_max(left, right);
#if HEAD_EACH > 3
        input[3] = v_min(left, right);
#endif
#if HEAD_EACH > 4
        input[4] = v_log_ratio(v_add(evidence.shape, v_constant(0.25F)), v_constant(1));
        input[5] = v_log_ratio(v_min(forward.beta[c], backward.beta[c]), beta);
#endif
        out.log_mean = v_fma(*weights++, input[0], out.log_mean);
        out.log_shape = v_fma(*weights++, input[1], out.log_shape);
    }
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
