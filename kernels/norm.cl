/* Batch normalisation, with PyTorch's conventions. In the parameters, a layer's scales start at
 * `first` and are followed by its shifts; its running means start at `running` and are followed
 * by the variances. `statistics` gets each channel's mean and inverse deviation. */

#define NORM_EPSILON 1e-5f
#define NORM_MOMENTUM 0.1f

/* Each line's mean and variance. Grid: channels, 1, rows. */
KERNEL norm_moments(global const float *x, global float2 *moments, int length, int pitch)
{
    local float scratch[GROUP_SIZE];
    int line = GROUP(2) * GROUPS(0) + GROUP(0);
    lanes sum = 0, squares = 0;
    x = LINE(x, line);
    FOR_LINE (s, length) sum += within(load(x + s), s, length);
    float mean = group_sum(lane_sum(sum), scratch) / length;
    FOR_LINE (s, length) {
        lanes deviation = within(load(x + s) - mean, s, length);
        squares += deviation * deviation;
    }
    float variance = group_sum(lane_sum(squares), scratch) / length;
    if (ITEM == 0) moments[line] = (float2)(mean, variance);
}

/* Pool the rows' moments and update the running ones; with no rows, use the running ones. */
KERNEL norm_statistics(global const float2 *moments, int rows, int channels, int length,
                       global float *parameters, int running, global float2 *statistics)
{
    int c = (int)get_global_id(0);
    if (c >= channels) return;
    global float *kept_mean = parameters + running + c, *kept_variance = kept_mean + channels;
    float mean = rows ? 0 : *kept_mean, variance = rows ? 0 : *kept_variance;
    for (int row = 0; row < rows; row++) mean += moments[row * channels + c].x / rows;
    for (int row = 0; row < rows; row++) {
        float2 line = moments[row * channels + c];
        variance += (line.y + (line.x - mean) * (line.x - mean)) / rows;
    }
    statistics[c] = (float2)(mean, 1 / sqrt(variance + NORM_EPSILON));
    if (!rows) return;
    float count = (float)rows * length;
    *kept_mean += NORM_MOMENTUM * (mean - *kept_mean);
    *kept_variance += NORM_MOMENTUM * (variance * count / max(count - 1, 1.0f) - *kept_variance);
}

/* Grid: channels, spans, rows. */
KERNEL norm_forward(global const float *x, global float *y, global const float *parameters,
                    int first, global const float2 *statistics, int length, int pitch)
{
    int c = GROUP(0), line = GROUP(2) * GROUPS(0) + c;
    float mean = statistics[c].x, scale = statistics[c].y * parameters[first + c];
    float shift = parameters[first + GROUPS(0) + c];
    FOR_SPAN (s, length) store((load(LINE(x, line) + s) - mean) * scale + shift, LINE(y, line) + s);
}

/* A row's part of the gradients of the scales and shifts. Grid: channels, 1, rows. */
KERNEL norm_gradient(global const float *x, global const float *dy, global float *partial,
                     global const float2 *statistics, int length, int pitch)
{
    local float scratch[GROUP_SIZE];
    int c = GROUP(0), channels = GROUPS(0), line = GROUP(2) * channels + c;
    lanes scale = 0, shift = 0;
    FOR_LINE (s, length) {
        lanes derivative = load(LINE(dy, line) + s);
        scale += derivative * (load(LINE(x, line) + s) - statistics[c].x);
        shift += derivative;
    }
    float of_scale = group_sum(lane_sum(scale), scratch) * statistics[c].y;
    float of_shift = group_sum(lane_sum(shift), scratch);
    if (ITEM != 0) return;
    partial[GROUP(2) * 2 * channels + c] = of_scale;
    partial[GROUP(2) * 2 * channels + channels + c] = of_shift;
}

/* `share` is each value's weight in the statistics: 0 for running ones.
 * Grid: channels, spans, rows. */
KERNEL norm_backward(global const float *x, global const float *dy, global float *dx,
                     global const float *parameters, global const float *gradient, int first,
                     global const float2 *statistics, float share, int length, int pitch)
{
    int c = GROUP(0), line = GROUP(2) * GROUPS(0) + c;
    float mean = statistics[c].x, scale = statistics[c].y * parameters[first + c];
    float along = share * gradient[first + c] * statistics[c].y;
    float level = share * gradient[first + GROUPS(0) + c];
    FOR_SPAN (s, length) {
        lanes derivative =
            load(LINE(dy, line) + s) - level - (load(LINE(x, line) + s) - mean) * along;
        store(within(derivative * scale, s, length), LINE(dx, line) + s);
    }
}
