/* The projection's two inner products are integrals over log time, which adaptive Gauss-Legendre
 * quadrature takes in ball arithmetic. The precision is doubled until the balls are narrow. */
#include "tmrca/flow/project.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "tmrca/flow/drift.h"

enum { ORDER = 12, DEEPEST = 30, FIRST_PRECISION = 128, LAST_PRECISION = 1 << 15 };
enum { MEAN, CV, PARTS };

/* As shares of the mean: the widest ball that a panel may yield, and the most that halving it may
 * change. The error that remains after halving is far smaller than that change. */
static const double WIDEST_BALL = 1e-12, LARGEST_CHANGE = 1e-7;

/* Times at which the density is under exp(-TAIL) of its peak are left out. */
static const double TAIL = 30;

struct projection {
    struct drift drift;
    double mean;
    arb_ptr nodes, weights; /* ORDER of each, on [-1, 1] */
    /* A part of the flow is the integral of D(t) f(t) (c0 + c1 log t + c2 t); these are its c. */
    arb_ptr duals[PARTS];
};

struct parts {
    double of[PARTS];
};

/* The derivatives of f by log alpha and log beta are f p and f q, with
 * p = alpha (log(beta t) - digamma(alpha)) and q = alpha - beta t. As f^2 is `norm` times the gamma
 * density of shape k = 2 alpha - 1 and rate 2 beta, their inner products are `norm` times the
 * moments of p and q under that density. */
static void gram_matrix(const struct drift *drift, arb_t pp, arb_t pq, arb_t qq)
{
    slong precision = drift->precision;
    BALL(k);
    BALL(mean_p);
    BALL(norm);
    BALL(term);
    arb_mul_2exp_si(k, drift->alpha, 1);
    arb_sub_ui(k, k, 1, precision);

    arb_digamma(mean_p, k, precision);
    arb_digamma(term, drift->alpha, precision);
    arb_sub(mean_p, mean_p, term, precision);
    arb_const_log2(term, precision);
    arb_sub(mean_p, mean_p, term, precision);
    arb_mul(mean_p, mean_p, drift->alpha, precision);

    arb_set_ui(term, 2);
    arb_hurwitz_zeta(pp, term, k, precision); /* trigamma */
    arb_sqr(term, drift->alpha, precision);
    arb_mul(pp, pp, term, precision);
    arb_addmul(pp, mean_p, mean_p, precision);
    arb_sub(pq, mean_p, drift->alpha, precision);
    arb_mul_2exp_si(pq, pq, -1);
    arb_mul_2exp_si(qq, drift->alpha, -1);

    arb_lgamma(norm, k, precision);
    arb_addmul_ui(norm, drift->log_scale, 2, precision);
    arb_mul_2exp_si(term, drift->beta, 1);
    arb_log(term, term, precision);
    arb_submul(norm, k, term, precision);
    arb_exp(norm, norm, precision);
    arb_mul(pp, pp, norm, precision);
    arb_mul(pq, pq, norm, precision);
    arb_mul(qq, qq, norm, precision);
}

/* Write (of_p p + of_q q) / divisor as c0 + c1 log t + c2 t. */
static void set_dual(const struct drift *drift, const arb_t of_p, const arb_t of_q,
                     const arb_t divisor, arb_ptr c)
{
    slong precision = drift->precision;
    BALL(digamma);
    arb_digamma(digamma, drift->alpha, precision);
    arb_mul(c + 1, of_p, drift->alpha, precision);
    arb_log(c, drift->beta, precision);
    arb_sub(c, c, digamma, precision);
    arb_mul(c, c, c + 1, precision);
    arb_addmul(c, of_q, drift->alpha, precision);
    arb_mul(c + 2, of_q, drift->beta, precision);
    arb_neg(c + 2, c + 2);
    _arb_vec_scalar_div(c, c, 3, divisor, precision);
}

/* Solve the normal equations; log mean is log alpha - log beta, and log CV is -log alpha / 2. */
static void set_duals(struct projection *projection)
{
    const struct drift *drift = &projection->drift;
    slong precision = drift->precision;
    BALL(pp);
    BALL(pq);
    BALL(qq);
    BALL(divisor);
    BALL(of_p);
    BALL(of_q);
    gram_matrix(drift, pp, pq, qq);
    arb_mul(divisor, pp, qq, precision);
    arb_submul(divisor, pq, pq, precision);
    arb_const_log10(of_p, precision);
    arb_mul(divisor, divisor, of_p, precision);

    arb_add(of_p, qq, pq, precision);
    arb_add(of_q, pp, pq, precision);
    arb_neg(of_q, of_q);
    set_dual(drift, of_p, of_q, divisor, projection->duals[MEAN]);

    arb_neg(of_p, qq);
    arb_mul_2exp_si(divisor, divisor, 1);
    set_dual(drift, of_p, pq, divisor, projection->duals[CV]);
}

static void add_node(const struct projection *projection, const arb_t log_time, const arb_t weight,
                     arb_ptr sums)
{
    slong precision = projection->drift.precision;
    BALL(time);
    BALL(change);
    BALL(density);
    BALL(dual);
    arb_exp(time, log_time, precision);
    drift_at(&projection->drift, time, change, density);
    arb_mul(change, change, density, precision);
    arb_mul(change, change, time, precision);
    arb_mul(change, change, weight, precision);
    for (int part = 0; part < PARTS; part++) {
        arb_srcptr c = projection->duals[part];
        arb_set(dual, c);
        arb_addmul(dual, c + 1, log_time, precision);
        arb_addmul(dual, c + 2, time, precision);
        arb_addmul(sums + part, dual, change, precision);
    }
}

/* One panel of log time. False if the precision is too low. */
static bool panel(const struct projection *projection, double from, double to, struct parts *value)
{
    double half = (to - from) / 2;
    BALL(radius);
    BALL(log_time);
    arb_ptr sums = _arb_vec_init(PARTS);
    arb_set_d(radius, half);
    for (int i = 0; i < ORDER; i++) {
        arb_set_d(log_time, from + half);
        arb_addmul(log_time, radius, projection->nodes + i, projection->drift.precision);
        add_node(projection, log_time, projection->weights + i, sums);
    }
    bool narrow = true;
    for (int part = 0; part < PARTS; part++) {
        value->of[part] = half * ball_middle(sums + part);
        narrow &= half * ball_radius(sums + part) <= WIDEST_BALL * projection->mean;
    }
    _arb_vec_clear(sums, PARTS);
    return narrow;
}

/* Add to `total` the integral over a panel whose estimate is `whole`. */
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST deep
static bool refine(const struct projection *projection, double from, double to, struct parts whole,
                   int depth, struct parts *total)
{
    double middle = (from + to) / 2, change = 0;
    struct parts left, right;
    if (depth == DEEPEST || !panel(projection, from, middle, &left) ||
        !panel(projection, middle, to, &right))
        return false;
    for (int part = 0; part < PARTS; part++)
        change += fabs(left.of[part] + right.of[part] - whole.of[part]);
    if (change > LARGEST_CHANGE * projection->mean)
        return refine(projection, from, middle, left, depth + 1, total) &&
               refine(projection, middle, to, right, depth + 1, total);
    for (int part = 0; part < PARTS; part++) total->of[part] += left.of[part] + right.of[part];
    return true;
}

/* How far from its peak, in log time and in the direction of `sign`, the density reaches. */
static double reach(double alpha, double sign)
{
    double distance = sign / sqrt(alpha);
    while (alpha * (expm1(distance) - distance) < TAIL) distance *= 1.05;
    return distance;
}

static bool integrate(struct projection *projection, const struct flow_history *history,
                      struct parts *total)
{
    double alpha = ball_middle(projection->drift.alpha), peak = log(projection->mean);
    double first = peak + reach(alpha, -1), last = peak + reach(alpha, 1);
    *total = (struct parts){0};
    for (size_t i = 0; i < history->count; i++) {
        const struct flow_epoch *epoch = &history->epochs[i];
        double from = i ? fmax(first, log(epoch->start)) : first;
        double to = i + 1 < history->count ? fmin(last, log(epoch[1].start)) : last;
        if (from >= last) break;
        if (i) drift_enter(&projection->drift, epoch);
        struct parts whole;
        if (from < to &&
            !(panel(projection, from, to, &whole) && refine(projection, from, to, whole, 0, total)))
            return false;
    }
    return true;
}

static bool project_at(const struct flow_history *history, double mean, double alpha,
                       slong precision, struct parts *total)
{
    enum { BALLS = 2 * ORDER + 3 * PARTS };
    arb_ptr balls = _arb_vec_init(BALLS), duals = balls + ORDER + ORDER;
    struct projection projection = {
        .mean = mean, .nodes = balls, .weights = balls + ORDER, .duals = {duals, duals + 3}};
    for (ulong i = 0; i < ORDER; i++)
        arb_hypgeom_legendre_p_ui_root(projection.nodes + i, projection.weights + i, ORDER, i,
                                       precision);
    drift_init(&projection.drift, alpha, alpha / mean, history->epochs, precision);
    set_duals(&projection);
    bool certain = integrate(&projection, history, total);
    drift_clear(&projection.drift);
    _arb_vec_clear(balls, BALLS);
    return certain;
}

int flow_project(const struct flow_history *history, double mean, double cv,
                 struct flow_vector *flow)
{
    struct parts total;
    slong precision = FIRST_PRECISION;
    while (precision <= LAST_PRECISION &&
           !project_at(history, mean, 1 / (cv * cv), precision, &total))
        precision *= 2;
    flint_cleanup(); /* this thread's caches */
    if (precision > LAST_PRECISION)
        return fail("the flow at mean %g and CV %g is still uncertain at %d bits", mean, cv,
                    LAST_PRECISION);
    for (int part = 0; part < PARTS; part++)
        if (fabs(total.of[part]) <= WIDEST_BALL * mean) total.of[part] = 0;
    *flow = (struct flow_vector){(float)total.of[MEAN], (float)total.of[CV]};
    return 0;
}

struct field_projection {
    struct flow_field *field;
    const struct flow_history *history;
    size_t next, nodes, *node_of_worker;
};

static int take_node(void *context, int worker)
{
    struct field_projection *run = context;
    report_progress("flow field", (double)run->next / (double)run->nodes);
    run->node_of_worker[worker] = run->next;
    return run->next++ < run->nodes;
}

static int project_node(void *context, int worker)
{
    const struct field_projection *run = context;
    struct flow_field *field = run->field;
    size_t node = run->node_of_worker[worker];
    return flow_project(run->history, flow_axis_value(&field->mean, node / field->cv.steps),
                        flow_axis_value(&field->cv, node % field->cv.steps), &field->vectors[node]);
}

int flow_field_compute(struct flow_field *field, const struct flow_history *history, int threads)
{
    static const struct pipeline steps = {take_node, project_node, NULL};
    struct field_projection run = {field, history, 0, field->mean.steps * field->cv.steps,
                                   NEW(size_t, (size_t)threads)};
    field->vectors = NEW(struct flow_vector, run.nodes);
    int result = parallel_pipeline(threads, &steps, &run);
    free(run.node_of_worker);
    return result;
}
