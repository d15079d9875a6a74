#include "tmrca/flow/skip.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Level k is for a rho of 2^(LOWEST_OCTAVE + k / PER_OCTAVE). The first octave's levels come from
 * Euler steps WARM_UP octaves lower still; every other is the one an octave below, done twice. */
enum { LOWEST_OCTAVE = -8, OCTAVES = 22, PER_OCTAVE = 4, WARM_UP = 6 };
enum { LEVELS = OCTAVES * PER_OCTAVE };

/* Over a longer stretch than this, change is far from proportional to length. */
static const double LONGEST_SCALED = 0.25;

/* In log2 shape, for each unit of rho and of the mean's excess over 1; see do_twice. */
static const double CLOSING_RATE = 0.5;

/* A density, or a change in one, as log2 mean and log2 shape. */
struct place {
    double mean, shape;
};

static struct place node_place(const struct skip_tables *tables, size_t node)
{
    size_t row = node / tables->columns, column = node % tables->columns;
    return (struct place){((double)row - tables->mean.origin) / tables->mean.scale,
                          ((double)column - tables->shape.origin) / tables->shape.scale};
}

static double on_axis(const struct skip_axis *axis, double value)
{
    return fmin(fmax(axis->origin + axis->scale * value, 0), axis->last);
}

/* The log2 shape under which a density of this log2 mean has more entropy than the prior. */
static double least_shape(double mean)
{
    if (mean <= 0) return 0;
    double w = sqrt(1 - exp2(-2 * mean));
    return 2 * mean + log2(1 + w * (ENTROPY_P1 + w * (ENTROPY_P2 + w * ENTROPY_P3)));
}

/* To the grid, and then at the same mean to the least shape, less `slack`. */
static struct place clip(const struct skip_tables *tables, struct place place, double slack)
{
    place.mean = (on_axis(&tables->mean, place.mean) - tables->mean.origin) / tables->mean.scale;
    double least = fmax(least_shape(place.mean) - slack, 0);
    place.shape = fmin(fmax(place.shape, least), -tables->shape.origin / tables->shape.scale);
    return place;
}

static struct place between(struct place a, struct place b, double share)
{
    return (struct place){a.mean + share * (b.mean - a.mean),
                          a.shape + share * (b.shape - a.shape)};
}

static struct place moved(const struct skip_tables *tables, const struct place *changes,
                          struct place from, double scale)
{
    double x = on_axis(&tables->mean, from.mean), y = on_axis(&tables->shape, from.shape);
    const struct place *low = &changes[(size_t)x * tables->columns + (size_t)y];
    const struct place *high = low + tables->columns;
    struct place change = between(between(low[0], low[1], y - floor(y)),
                                  between(high[0], high[1], y - floor(y)), x - floor(x));
    return (struct place){from.mean + scale * change.mean, from.shape + scale * change.shape};
}

/* The changes over 2 `rho` that come of making `changes`, times `scale`, twice.
 *
 * Nodes past the limit on entropy serve only for interpolation at the limit. Clipped at once, they
 * would push densities from it at every step, however short. Never clipped, they would stay too
 * wide over long steps. So they close on it gradually, as nodes on the other side do. */
static void do_twice(const struct skip_tables *tables, const struct place *changes, double scale,
                     double rho, struct place *twice)
{
    for (size_t node = 0; node < tables->nodes; node++) {
        struct place from = node_place(tables, node), to = from;
        double slack = least_shape(from.mean) - from.shape;
        double closing = slack > 0 ? CLOSING_RATE * (exp2(from.mean) - 1) * rho : 0;
        for (int half = 1; half <= 2; half++)
            to = clip(tables, moved(tables, changes, to, scale), fmax(slack - half * closing, 0));
        twice[node] = (struct place){to.mean - from.mean, to.shape - from.shape};
    }
}

static void store_level(struct skip_tables *tables, const struct place *changes, size_t level)
{
    size_t columns = tables->columns;
    for (size_t node = 0; node + columns + 1 < tables->nodes; node++) {
        struct skip_cell *cell = &tables->cells[level * tables->nodes + node];
        for (size_t part = 0; part < 2; part++) {
            double corner[4];
            for (size_t i = 0; i < 4; i++) {
                struct place change = changes[node + i / 2 * columns + i % 2];
                corner[i] = part ? change.shape - change.mean : change.shape;
            }
            cell->base[part] = (float)corner[0];
            cell->slope[part] = (float)(corner[1] - corner[0]);
            cell->base[2 + part] = (float)(corner[2] - corner[0]);
            cell->slope[2 + part] = (float)(corner[3] - corner[2] - corner[1] + corner[0]);
        }
    }
}

static double rho_of(int level)
{
    static const double within_octave[PER_OCTAVE] = {1, 1.189207115, M_SQRT2, 1.681792831};
    return within_octave[level % PER_OCTAVE] * (1 << level / PER_OCTAVE) / (1 << -LOWEST_OCTAVE);
}

static void fill_levels(struct skip_tables *tables, const struct flow_field *field)
{
    size_t nodes = tables->nodes;
    struct place *rates = NEW(struct place, 3 * nodes);
    struct place *turns[2] = {rates + nodes, rates + 2 * nodes};
    for (size_t node = 0; node < nodes; node++) {
        rates[node] = (struct place){field->vectors[node].mean * M_LN10 / M_LN2,
                                     field->vectors[node].cv * -2 * M_LN10 / M_LN2};
    }
    for (int first = 0; first < PER_OCTAVE; first++) {
        double rho = ldexp(rho_of(first), -WARM_UP - 1);
        do_twice(tables, rates, rho, rho, turns[0]);
        for (int turn = 1; turn < WARM_UP + OCTAVES; turn++) {
            do_twice(tables, turns[(turn - 1) % 2], 1, ldexp(rho, turn), turns[turn % 2]);
            int level = (turn - WARM_UP) * PER_OCTAVE + first;
            if (turn >= WARM_UP) store_level(tables, turns[turn % 2], (size_t)level);
        }
    }
    free(rates);
}

/* The last place is just short of the last node, so that it is in the last cell. */
static struct skip_axis axis_between(double first, double last, size_t steps)
{
    double cells = (double)(steps - 1), scale = cells / log2(last / first);
    return (struct skip_axis){(float)(-scale * log2(first)), (float)scale,
                              nextafterf((float)cells, 0)};
}

void skip_tables_init(struct skip_tables *tables, const struct flow_field *field)
{
    double most_shape = 1 / (field->cv.min * field->cv.min);
    size_t nodes = field->mean.steps * field->cv.steps;
    *tables = (struct skip_tables){
        .mean = axis_between(field->mean.min, field->mean.max, field->mean.steps),
        .shape = axis_between(most_shape, 1, field->cv.steps),
        .least_mean = (float)field->mean.min,
        .most_mean = (float)field->mean.max,
        .most_shape = (float)most_shape,
        .columns = field->cv.steps,
        .nodes = nodes,
        .cells = xaligned(LEVELS * nodes, sizeof(struct skip_cell)),
    };
    fill_levels(tables, field);
}

void skip_tables_free(struct skip_tables *tables)
{
    free(tables->cells);
    tables->cells = NULL;
}

struct skip skip_over(const struct skip_tables *tables, float rho)
{
    /* A float's bits are nearly its log2, a quarter of a level low. Round to the nearest level. */
    int32_t bits = 0, per_level = (1 << 23) / PER_OCTAVE, lowest = (127 + LOWEST_OCTAVE) << 23;
    float within = rho > 0 ? rho : 0;
    memcpy(&bits, &within, sizeof bits);
    int level = MIN(MAX(bits - lowest + 3 * per_level / 4, 0) / per_level, LEVELS - 1);
    return (struct skip){&tables->cells[(size_t)level * tables->nodes],
                         within < LONGEST_SCALED ? (float)(within / rho_of(level)) : 1};
}
