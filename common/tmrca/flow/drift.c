#include "tmrca/flow/drift.h"

#include <math.h>

static void density_at(const struct drift *drift, const arb_t time, arb_t density)
{
    slong precision = drift->precision;
    BALL(power);
    arb_sub_ui(power, drift->alpha, 1, precision);
    arb_log(density, time, precision);
    arb_mul(density, density, power, precision);
    arb_submul(density, drift->beta, time, precision);
    arb_add(density, density, drift->log_scale, precision);
    arb_exp(density, density, precision);
}

/* The terms of the sum of z^n / (b (b + 1) ... (b + n - 1)) that matter at this precision. */
static slong series_length(double b, double z, slong precision)
{
    slong terms = 1;
    for (double bits = (double)precision; bits > 0; terms += 8)
        bits += 8 * log2(z / (b + (double)terms - 1));
    return terms;
}

/* 1F1(1; b; z). For large b, arb_hypgeom_1f1 turns to the asymptotic series too soon, and then
 * spends a third of a second integrating. The largest term of the power series is about the
 * reciprocal of the asymptotic one's smallest, so one of the two keeps half of the bits. */
static void confluent(arb_t value, const arb_t b, const arb_t z, slong precision)
{
    double lower = ball_middle(b), size = fabs(ball_middle(z));
    double peak_bits = size > lower ? (size - lower - lower * log(size / lower)) / M_LN2 : 0;
    acb_ptr balls = _acb_vec_init(4);
    acb_ptr sum = balls, one = balls + 1, complex_b = balls + 2, complex_z = balls + 3;
    acb_one(one);
    acb_set_arb(complex_b, b);
    acb_set_arb(complex_z, z);
    if (peak_bits > (double)precision / 2)
        acb_hypgeom_m_asymp(sum, one, complex_b, complex_z, 0, precision);
    else
        acb_hypgeom_pfq_direct(sum, NULL, 0, complex_b, 1, complex_z,
                               series_length(lower, size, precision), precision);
    arb_set(value, acb_realref(sum));
    _acb_vec_clear(balls, 4);
}

/* The integral over s < t of f(s) exp(sign h (s - t)), which is
 * f(t) t / alpha 1F1(1; alpha + 1; (beta - sign h) t). */
static void discounted_mass(const struct drift *drift, int sign, const arb_t time,
                            const arb_t density, arb_t mass)
{
    slong precision = drift->precision;
    BALL(b);
    BALL(z);
    arb_add_ui(b, drift->alpha, 1, precision);
    arb_set(z, drift->beta);
    arb_submul_si(z, drift->hazard, sign, precision);
    arb_mul(z, z, time, precision);
    confluent(mass, b, z, precision);
    arb_mul(mass, mass, density, precision);
    arb_mul(mass, mass, time, precision);
    arb_div(mass, mass, drift->alpha, precision);
}

/* A(t) and J(t). */
static void integrals_at(const struct drift *drift, const arb_t time, const arb_t density, arb_t a,
                         arb_t j)
{
    slong precision = drift->precision;
    BALL(decay);
    BALL(mass);
    arb_sub(decay, drift->start, time, precision);
    arb_mul(decay, decay, drift->hazard, precision);
    arb_exp(decay, decay, precision);
    arb_sqr(a, decay, precision);
    arb_mul(a, a, drift->excess, precision);

    arb_mul(j, drift->carried, decay, precision);
    discounted_mass(drift, -1, time, density, mass);
    arb_addmul(j, a, mass, precision);
    discounted_mass(drift, 1, time, density, mass);
    arb_addmul(j, drift->level, mass, precision);
    arb_add(a, a, drift->level, precision);
}

/* Begin an epoch at which A has reached `a`, with nothing carried. */
static void set_epoch(struct drift *drift, const struct flow_epoch *epoch, const arb_t a)
{
    arb_set_d(drift->start, epoch->start);
    arb_set_d(drift->level, epoch->size);
    arb_inv(drift->hazard, drift->level, drift->precision);
    arb_mul_2exp_si(drift->level, drift->level, -1);
    arb_sub(drift->excess, a, drift->level, drift->precision);
    arb_zero(drift->carried);
}

static void for_each_ball(struct drift *drift, void (*call)(arb_t ball))
{
    arb_ptr balls[] = {drift->alpha,  drift->beta,  drift->log_scale, drift->start,
                       drift->hazard, drift->level, drift->excess,    drift->carried};
    for (size_t i = 0; i < sizeof balls / sizeof(arb_ptr); i++) call(balls[i]);
}

void drift_init(struct drift *drift, double alpha, double beta, const struct flow_epoch *first,
                slong precision)
{
    for_each_ball(drift, arb_init);
    drift->precision = precision;
    arb_set_d(drift->alpha, alpha);
    arb_set_d(drift->beta, beta);

    BALL(log_beta);
    BALL(zero);
    arb_log(log_beta, drift->beta, precision);
    arb_lgamma(drift->log_scale, drift->alpha, precision);
    arb_neg(drift->log_scale, drift->log_scale);
    arb_addmul(drift->log_scale, drift->alpha, log_beta, precision);
    set_epoch(drift, first, zero);
}

void drift_clear(struct drift *drift)
{
    for_each_ball(drift, arb_clear);
}

void drift_enter(struct drift *drift, const struct flow_epoch *next)
{
    BALL(time);
    BALL(density);
    BALL(a);
    BALL(before);
    BALL(after);
    arb_set_d(time, next->start);
    density_at(drift, time, density);
    integrals_at(drift, time, density, a, before);
    set_epoch(drift, next, a);
    integrals_at(drift, time, density, a, after);
    arb_sub(drift->carried, before, after, drift->precision); /* J is continuous */
}

void drift_at(const struct drift *drift, const arb_t time, arb_t change, arb_t density)
{
    slong precision = drift->precision;
    BALL(a);
    BALL(mass);
    density_at(drift, time, density);
    integrals_at(drift, time, density, a, change);
    discounted_mass(drift, 0, time, density, mass); /* 1 - Q */
    arb_add(change, change, a, precision);
    arb_submul(change, a, mass, precision);
    arb_div(change, change, drift->level, precision);
    arb_add(a, a, time, precision);
    arb_submul(change, a, density, precision);
}
