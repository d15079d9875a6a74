/* The CSV of `smc++ plot -c`: the points of each curve that it drew.
 *
 * A "path" starts at time 0, and each later point has the size of the piece that ends there. A
 * "step" curve has the pieces' starts instead. In a split model, the second population's path
 * follows the first's, and stops with a point at the split that repeats its last size. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/history_formats.h"

struct curve {
    char *label, *number;
    bool is_path;
    struct history points;
};

struct plot {
    int label, x, y, type, number; /* columns, or -1 */
    struct curve previous, current;
};

static void curve_free(struct curve *curve)
{
    FREE_ALL(curve->label, curve->number, curve->points.epochs);
    *curve = (struct curve){0};
}

static double end_of(const struct history *points)
{
    return points->epochs[points->count - 1].generation;
}

/* The times of a whole path grow by one factor. */
static bool ends_off_grid(const struct history *points)
{
    if (points->count < 5) return false;
    const struct epoch *last = &points->epochs[points->count - 1];
    double steps[3];
    for (int i = 0; i < 3; i++) steps[i] = log(last[-i].generation / last[-i - 1].generation);
    return fabs(steps[1] / steps[2] - 1) < 1e-3 && steps[0] / steps[1] < 0.99;
}

static bool ends_at_split(const struct plot *plot)
{
    const struct history *own = &plot->current.points, *before = &plot->previous.points;
    if (!plot->current.is_path || own->count < 2 ||
        own->epochs[own->count - 1].size != own->epochs[own->count - 2].size)
        return false;
    return ends_off_grid(own) || (own->count < before->count && end_of(own) < end_of(before));
}

/* Add the part of a curve that is older than `from`. */
static int add_curve(struct history_file *file, const struct curve *curve, double from)
{
    const struct epoch *points = curve->points.epochs;
    for (uint32_t i = 0; i < curve->points.count; i++) {
        double start = !curve->is_path ? points[i].generation : i ? points[i - 1].generation : 0;
        struct epoch epoch = {fmax(start, from), points[i].size};
        if (history_append(file->history, &file->table, epoch) < 0) return -1;
    }
    return 0;
}

static int take_curve(struct history_file *file, const struct plot *plot)
{
    const struct curve *curve = &plot->current;
    const char *name = file->table.name;
    if (file->history->count)
        return fail("%s has several curves called \"%s\": plot one model, or keep the rows of one",
                    name, curve->label);
    if (add_curve(file, curve, 0) < 0) return -1;
    if (!ends_at_split(plot)) return 0;
    double split = end_of(&curve->points);
    if (!plot->previous.label)
        return fail(
            "%s: %s ends at a split, in generation %.0f: keep the rows of the model's first "
            "population too, and choose with --population",
            name, curve->label, split);
    report_note("%s: %s ends at a split, in generation %.0f, and goes on as %s", name, curve->label,
                split, plot->previous.label);
    return add_curve(file, &plot->previous, split);
}

static int finish_curve(struct history_file *file, struct plot *plot)
{
    if (!plot->current.label) return 0;
    int result = history_wants(file, plot->current.label) ? take_curve(file, plot) : 0;
    curve_free(&plot->previous);
    plot->previous = plot->current;
    plot->current = (struct curve){0};
    return result;
}

static const char *cell(const struct table *table, int column, const char *otherwise)
{
    return column < 0 ? otherwise : table->fields[column];
}

static int read_point(struct history_file *file, struct plot *plot)
{
    const struct table *table = &file->table;
    struct curve *curve = &plot->current;
    const char *label = cell(table, plot->label, ""), *number = cell(table, plot->number, "");
    const char *type = cell(table, plot->type, "path");
    bool is_path = !strcasecmp(type, "path");
    if (!strcasecmp(type, "scatter")) return 0;
    if (!is_path && strcasecmp(type, "step") != 0)
        return table_fail(table, "plot_type \"%.40s\" is neither path nor step", type);
    if (!curve->label || strcmp(label, curve->label) != 0 || strcmp(number, curve->number) != 0) {
        if (finish_curve(file, plot) < 0) return -1;
        *curve = (struct curve){xstrdup(label), xstrdup(number), .is_path = is_path};
    }
    struct epoch point;
    if (table_real(table, (size_t)plot->x, "time", &point.generation) < 0 ||
        table_real(table, (size_t)plot->y, "size", &point.size) < 0)
        return -1;
    point.generation /= file->hints->generation_time;
    return history_append(&curve->points, table, point);
}

int read_smcpp(struct history_file *file)
{
    struct table *table = &file->table;
    int got = table_seek_columns(table, COLUMNS_NAMED("x", "y"));
    if (got <= 0) return got;
    struct plot plot = {table_find(table, "label"), table_find(table, "x"), table_find(table, "y"),
                        table_find(table, "plot_type"), .number = table_find(table, "plot_num")};
    size_t width = table->count;
    file->units = file->hints->generation_time == 1 ? "SMC++'s generations and diploid sizes"
                                                    : "SMC++'s years and diploid sizes";
    got = history_need_generation_time(file,
                                       "is from SMC++, which writes either years or generations");
    while (got >= 0 && (got = table_next(table)) > 0)
        got = table_expect_width(table, width) < 0 ? -1 : read_point(file, &plot);
    if (got == 0) got = finish_curve(file, &plot);
    curve_free(&plot.previous);
    curve_free(&plot.current);
    return got < 0 ? -1 : 1;
}
