/* What the network's three outputs mean, and the losses that train them.
 *
 *   gamma loss   0: ln mean, less the baseline   1: ln shape, squashed   2: a breakpoint's logit
 *   paper loss   0: ln TMRCA                     1, 2: logits of no breakpoint and of one
 *
 * A row here is one of the `slots` sets of outputs of a pair. The baseline is a channel of the
 * pair's input, or nothing if `baseline` is negative. A row has one line of labels; see layout.h. A
 * loss kernel runs on a grid of 1, 1, rows, and writes the outputs' gradient and the row's part of
 * three sums: the gradients of the two task weights, and the loss. `scale` is one over the total
 * weight. */

#define SHAPE_CENTRE 2.0f /* ln shape stays within SHAPE_RANGE of this */
#define SHAPE_RANGE 3.0f
#define LONGEST_RATIO 4.0f /* past this ln (truth / mean), the likelihood continues as a line */

struct labels {
    lanes log_time, broken, weight;
};

INLINE struct labels load_labels(global const int *line, int s, int length, float scale)
{
    ints word = load(line + s);
    return (struct labels){to_lanes(word << 16 >> 16) * (M_LN2_F / LABEL_PER_OCTAVE),
                           one_if(word < 0),
                           within(scale * as_lanes(word & 0x7FFF0000), s, length)};
}

INLINE lanes logistic(lanes x)
{
    return 1 / (1 + exp(-clamp(x, -30.0f, 30.0f)));
}

/* The cross-entropy of a label of 0 or 1. */
INLINE lanes surprise(lanes logit, lanes label)
{
    return max(logit, 0.0f) - logit * label + log(1 + exp(-fabs(logit)));
}

/* In (-1, 1). */
INLINE lanes squash(lanes x)
{
    return x / sqrt(1 + x * x);
}

/* Stirling's series at a + 3, brought back by the recurrence. */
INLINE lanes log_gamma(lanes a)
{
    lanes z = a + 3, r = 1 / z;
    return (z - 0.5f) * log(z) - z + 0.91893853f + r * (1.0f / 12 - r * r / 360) -
           log(a * (a + 1) * (a + 2));
}

INLINE lanes digamma(lanes a)
{
    lanes z = a + 3, r = 1 / z;
    return log(z) - r * (0.5f + r * (1.0f / 12 - r * r / 120)) - 1 / a - 1 / (a + 1) - 1 / (a + 2);
}

/* Turn the outputs into results; see layout.h. `results` is a plain table, with a line for each
 * row, of which this pass fills the part from `first`. Grid: 1, spans, rows. */
KERNEL predict(global const float *y, global int *results, int first, int results_pitch,
               float log_time_unit, global const float *input, int inputs, int slots, int baseline,
               int margin, int paper, float paper_log_shape, int length, int pitch)
{
    int row = GROUP(2);
    y = LINE(y, row * OUTPUTS);
    results += (long)row * results_pitch + first;
    FOR_SPAN (s, length) {
        lanes mean = load(y + s), second = load(y + pitch + s), logit = load(y + 2 * pitch + s);
        if (baseline >= 0) mean += load(LINE(input, row / slots * inputs + baseline) + margin + s);
        lanes shape = paper ? (lanes)paper_log_shape
                            : SHAPE_CENTRE + SHAPE_RANGE * squash(second / SHAPE_RANGE);
        ints chance =
            to_ints(round_within(SURE * logistic(paper ? logit - second : logit), 0, SURE));
        ints codes = pack_codes(encode(M_LOG2E_F * mean, log_time_unit, M_LOG2E_F * shape));
        store(mean == mean ? codes | chance : (ints)0, results + s);
    }
}

/* The negative log density of ln TMRCA under a gamma, plus the breakpoints' cross-entropy. */
KERNEL gamma_loss(global const float *y, global float *dy, global const int *labels,
                  global float *partial, float scale, int length, int pitch,
                  global const float *input, int inputs, int slots, int baseline, int margin)
{
    local float scratch[GROUP_SIZE];
    int row = GROUP(2);
    lanes total = 0;
    y = LINE(y, row * OUTPUTS);
    dy = LINE(dy, row * OUTPUTS);
    labels = LINE(labels, row);
    FOR_LINE (s, length) {
        struct labels label = load_labels(labels, s, length, scale);
        lanes weight = label.weight;
        lanes error = label.log_time - load(y + s);
        if (baseline >= 0) error -= load(LINE(input, row / slots * inputs + baseline) + margin + s);
        lanes ratio = exp(min(error, LONGEST_RATIO));
        lanes deviance = ratio * (1 + max(error - LONGEST_RATIO, 0.0f)) - error;
        lanes squashed = squash(load(y + pitch + s) / SHAPE_RANGE), room = 1 - squashed * squashed;
        lanes log_shape = SHAPE_CENTRE + SHAPE_RANGE * squashed, shape = exp(log_shape);
        lanes logit = load(y + 2 * pitch + s), broken = label.broken;
        lanes of_shape = shape * (deviance - log_shape - 1 + digamma(shape)) * room * sqrt(room);

        total += weight * (shape * (deviance - log_shape) + log_gamma(shape));
        total += weight * surprise(logit, broken);
        store(weight * shape * (1 - ratio), dy + s);
        store(weight * of_shape, dy + pitch + s);
        store(weight * (logistic(logit) - broken), dy + 2 * pitch + s);
    }
    float loss = group_sum(lane_sum(total), scratch);
    if (ITEM == 0) vstore3((float3)(0, 0, loss), row, partial);
}

/* Nait Saada et al. (2023): exp(-s1) Huber / 2 + exp(-s2) cross-entropy + (s1 + s2) / 2, where
 * each class of site is weighted by the other's share. s1 and s2 are parameters from `tasks` on. */
KERNEL paper_loss(global const float *y, global float *dy, global const int *labels,
                  global float *partial, float scale, int length, int pitch,
                  global const float *parameters, int tasks, float broken_share)
{
    local float scratch[GROUP_SIZE];
    int row = GROUP(2), one_class = broken_share <= 0 || broken_share >= 1;
    float s1 = parameters[tasks], s2 = parameters[tasks + 1];
    float for_times = exp(-s1) / 2, for_breaks = exp(-s2);
    lanes huber = 0, entropy = 0;
    y = LINE(y, row * OUTPUTS);
    dy = LINE(dy, row * OUTPUTS);
    labels = LINE(labels, row);
    FOR_LINE (s, length) {
        struct labels label = load_labels(labels, s, length, scale);
        lanes weight = label.weight;
        lanes error = load(y + s) - label.log_time, derivative = clamp(error, -1.0f, 1.0f);
        lanes logit = load(y + 2 * pitch + s) - load(y + pitch + s);
        lanes broken = label.broken;
        lanes balanced = one_class ? weight : weight * fabs(broken - broken_share);
        lanes of_logit = for_breaks * balanced * (logistic(logit) - broken);

        huber += weight * derivative * (error - derivative / 2);
        entropy += balanced * surprise(logit, broken);
        store(for_times * weight * derivative, dy + s);
        store(-of_logit, dy + pitch + s);
        store(of_logit, dy + 2 * pitch + s);
    }
    float times = for_times * group_sum(lane_sum(huber), scratch);
    float breaks = for_breaks * group_sum(lane_sum(entropy), scratch),
          half_share = 0.5f / GROUPS(2);
    float loss = times + breaks + half_share * (s1 + s2);
    if (ITEM == 0) vstore3((float3)(half_share - times, half_share - breaks, loss), row, partial);
}
