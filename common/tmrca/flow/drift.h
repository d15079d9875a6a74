/* How recombination changes a gamma density f of the TMRCA under the SMC', in ball arithmetic.
 *
 * Let h be the rate of coalescence, H its integral, and A(t) the integral over x < t of
 * exp(2H(x) - 2H(t)). At the published scale the TMRCA jumps from s to t at a rate density of
 * 2h(t) A(t) for t < s and 2h(t) A(s) exp(H(s) - H(t)) for t > s, and so leaves s at the rate
 * s + A(s). Per unit of rho, f therefore changes by
 *
 *     D(t) = 2h(t) (A(t) Q(t) + J(t)) - (t + A(t)) f(t),
 *
 * where Q is f's survival function and J(t) the integral over s < t of f(s) A(s) exp(H(s) - H(t)).
 * Where h is constant, Q and J have closed forms in the confluent hypergeometric function. */
#ifndef COALPIPE_TMRCA_FLOW_DRIFT_H
#define COALPIPE_TMRCA_FLOW_DRIFT_H

#include <stddef.h>

#include "tmrca/flow/balls.h"
#include "tmrca/flow/project.h"

struct drift {
    slong precision;
    arb_t alpha, beta, log_scale; /* f(t) = exp(log_scale) t^(alpha - 1) exp(-beta t) */

    /* The current epoch. With d = t - start, A(t) = level + excess exp(-2hd), and J(t) has a term
     * carried exp(-hd). */
    arb_t start, hazard, level, excess, carried;
};

/* Starts in the first epoch. */
void drift_init(struct drift *drift, double alpha, double beta, const struct flow_epoch *first,
                slong precision);
void drift_clear(struct drift *drift);
void drift_enter(struct drift *drift, const struct flow_epoch *next);

/* D(t) and f(t), for a time in the current epoch. */
void drift_at(const struct drift *drift, const arb_t time, arb_t change, arb_t density);

#endif
