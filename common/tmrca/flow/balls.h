/* Arb, which FLINT 3 has taken in. */
#ifndef COALPIPE_TMRCA_FLOW_BALLS_H
#define COALPIPE_TMRCA_FLOW_BALLS_H

#include <flint/flint.h>

#if __FLINT_VERSION >= 3
#include <flint/acb.h>
#include <flint/acb_hypgeom.h>
#include <flint/arb.h>
#include <flint/arb_hypgeom.h>
#include <flint/arf.h>
#include <flint/mag.h>
#else
#include <acb_hypgeom.h>
#include <arb.h>
#include <arb_hypgeom.h>
#endif

static inline void ball_release(arb_t *ball)
{
    arb_clear(*ball);
}

/* Declare a ball, zero at first, that is cleared when it goes out of scope. */
#define BALL(name)                                                                                 \
    arb_t name __attribute__((cleanup(ball_release)));                                             \
    arb_init(name)

static inline double ball_middle(const arb_t ball)
{
    return arf_get_d(arb_midref(ball), ARF_RND_NEAR);
}

/* Infinite for a ball that says nothing. */
static inline double ball_radius(const arb_t ball)
{
    return arb_is_finite(ball) ? mag_get_d(arb_radref(ball)) : __builtin_inf();
}

#endif
