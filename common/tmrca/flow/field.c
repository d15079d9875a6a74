#include "tmrca/flow/field.h"

#include <math.h>
#include <stdlib.h>

#include "base/embed.h"
#include "base/memory.h"
#include "base/table.h"

/* Made by: gsmc-flow -o common/tmrca/flow/default_field.txt */
EMBED(default_field, "common/tmrca/flow/default_field.txt");

enum { GRID_NUMBERS = 6, MOST_NUMBERS = GRID_NUMBERS + 2 * FLOW_MOST_STEPS * FLOW_MOST_STEPS };
static const double FASTEST_FLOW = 1e6;

double flow_axis_value(const struct flow_axis *axis, size_t step)
{
    return axis->min * pow(axis->max / axis->min, (double)step / (double)(axis->steps - 1));
}

const char *flow_grid_fault(const struct flow_field *field)
{
    const struct flow_axis *mean = &field->mean, *cv = &field->cv;
    if (MIN(mean->steps, cv->steps) < 2 || MAX(mean->steps, cv->steps) > FLOW_MOST_STEPS)
        return "each axis must have from 2 to 128 steps";
    if (!(mean->min >= 1e-8 && mean->min < 1 && mean->max > 1 && mean->max <= 1e3))
        return "the means must run from under 1 to over 1, within 1e-8 to 1000";
    if (!(cv->min >= 0.005 && cv->min <= 0.9 && cv->max == 1))
        return "the CVs must run from between 0.005 and 0.9 up to 1";
    return NULL;
}

static struct flow_axis axis_from(const double *numbers)
{
    double steps = numbers[2];
    bool whole = steps >= 0 && steps <= FLOW_MOST_STEPS && steps == floor(steps);
    return (struct flow_axis){numbers[0], numbers[1], whole ? (size_t)steps : 0};
}

int flow_field_from_numbers(struct flow_field *field, const double *numbers, size_t count,
                            const char *name)
{
    *field = (struct flow_field){0};
    if (count < GRID_NUMBERS) return fail("%s is too short to be a flow field", name);
    field->mean = axis_from(numbers);
    field->cv = axis_from(numbers + GRID_NUMBERS / 2);
    const char *fault = flow_grid_fault(field);
    if (fault) return fail("%s is not a usable flow field: %s", name, fault);

    size_t nodes = field->mean.steps * field->cv.steps;
    const double *rates = numbers + GRID_NUMBERS;
    if (count - GRID_NUMBERS != 2 * nodes)
        return fail("%s has %zu rates, but its grid needs %zu", name, count - GRID_NUMBERS,
                    2 * nodes);
    for (size_t i = 0; i < 2 * nodes; i++)
        if (!(fabs(rates[i]) <= FASTEST_FLOW))
            return fail("%s has a rate of %g, which no flow field reaches", name, rates[i]);
    field->vectors = NEW(struct flow_vector, nodes);
    for (size_t i = 0; i < nodes; i++)
        field->vectors[i] = (struct flow_vector){(float)rates[i], (float)rates[nodes + i]};
    return 0;
}

static int read_file(const char *path, double *numbers, size_t *count)
{
    struct table table;
    int got = table_open(&table, path);
    while (got >= 0 && (got = table_next(&table)) > 0) {
        if (table.count > MOST_NUMBERS - *count)
            got = table_fail(&table, "this is too long to be a flow field");
        for (size_t i = 0; got >= 0 && i < table.count; i++)
            got = table_real(&table, i, "a flow field's entry", &numbers[(*count)++]);
    }
    table_close(&table);
    return got;
}

int flow_field_read_numbers(const char *path, double **numbers, size_t *count)
{
    *numbers = NEW(double, MOST_NUMBERS);
    *count = 0;
    if (path) return read_file(path, *numbers, count);
    char *end = NULL;
    for (const char *text = default_field;; text = end) {
        double number = strtod(text, &end);
        if (end == text) return 0;
        (*numbers)[(*count)++] = number;
    }
}

int flow_field_read(struct flow_field *field, const char *path)
{
    double *numbers = NULL;
    size_t count = 0;
    *field = (struct flow_field){0};
    int result = flow_field_read_numbers(path, &numbers, &count);
    if (result == 0)
        result = flow_field_from_numbers(field, numbers, count, path ? path : "the built-in field");
    free(numbers);
    return result;
}

void flow_field_write(const struct flow_field *field, struct output *out)
{
    output_printf(out, "%.15g %.15g %zu\n", field->mean.min, field->mean.max, field->mean.steps);
    output_printf(out, "%.15g %.15g %zu\n", field->cv.min, field->cv.max, field->cv.steps);
    size_t nodes = field->mean.steps * field->cv.steps;
    for (size_t i = 0; i < 2 * nodes; i++) {
        float rate = i < nodes ? field->vectors[i].mean : field->vectors[i - nodes].cv;
        output_printf(out, "%.6g%c", rate, (i + 1) % field->cv.steps ? ' ' : '\n');
    }
}

void flow_field_free(struct flow_field *field)
{
    free(field->vectors);
    field->vectors = NULL;
}
