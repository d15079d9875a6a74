/* Dilated convolution without padding, with ReLU on its input and a residual connection:
 *
 *   y[o][s] = bias[o] + sum over i, k of w[o][i][k] relu(x[i][s + k d])  (+ x[o][s + centre])
 *
 * A tap is one (i, k). A work-item keeps CONV_OUTS channels by CONV_STEPS vectors in registers.
 * Weights are packed by block of channels: the biases, then CONV_OUTS weights for each tap. */

#define CONV_SITES (CONV_STEPS * STRIDE)
#define SLAB 128 /* taps whose weights a GPU's group holds in local memory at a time */

#if GROUP_SIZE > 1
#define WEIGHT_SPACE local
#else
#define WEIGHT_SPACE global
#endif

INLINE WEIGHT_SPACE const float *stage_weights(global const float *weights, int taps,
                                               local float *slab)
{
#if GROUP_SIZE > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = ITEM; i < taps * CONV_OUTS; i += GROUP_SIZE) slab[i] = weights[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    return slab;
#else
    return weights;
#endif
}

INLINE void convolve_block(lanes sums[CONV_OUTS][CONV_STEPS], global const float *x,
                           global const float *weights, int taps, int width, int dilation,
                           int pitch, int least, local float *slab)
{
    FOR_UNROLLED (int o = 0; o < CONV_OUTS; o++)
        FOR_UNROLLED (int j = 0; j < CONV_STEPS; j++) sums[o][j] = weights[o];
    int k = 0, to_next_line = pitch - (width - 1) * dilation;
    for (int first = 0; first < taps; first += SLAB) {
        int count = taps - first < SLAB ? taps - first : SLAB;
        WEIGHT_SPACE const float *w = stage_weights(weights + (first + 1) * CONV_OUTS, count, slab);
#if GROUP_SIZE > 1
#pragma unroll 4
#endif
        for (int tap = 0; tap < count; tap++, w += CONV_OUTS) {
            lanes in[CONV_STEPS];
            FOR_UNROLLED (int j = 0; j < CONV_STEPS; j++)
                in[j] = rectify(load(x + j * STRIDE), least);
            FOR_UNROLLED (int o = 0; o < CONV_OUTS; o++)
                FOR_UNROLLED (int j = 0; j < CONV_STEPS; j++) sums[o][j] += w[o] * in[j];
            k = k + 1 == width ? 0 : k + 1;
            x += k ? dilation : to_next_line;
        }
    }
}

/* The backward pass is this kernel too, on transposed and reversed weights: `shift` is then minus
 * the filter's reach, and with `masked` the result counts only where `mask`, the forward pass's
 * input, was positive. Grid: blocks of channels, spans, rows. */
KERNEL convolve(global const float *x, global float *y, global const float *packed, int first,
                int inputs, int outputs, int width, int dilation, int shift, int least,
                int residual, global const float *mask, int masked, int length, int pitch)
{
    local float slab[SLAB * CONV_OUTS] __attribute__((aligned(16)));
    int taps = inputs * width, row = GROUP(2), out = GROUP(0) * CONV_OUTS;
    int centre = shift + (width - 1) / 2 * dilation, end = min((GROUP(1) + 1) * SPAN, length);
    global const float *weights = packed + first + out * (taps + 1);
    for (int start = GROUP(1) * SPAN; start < end; start += CONV_SITES) {
        int s = start + ITEM * VEC;
        lanes sums[CONV_OUTS][CONV_STEPS];
        convolve_block(sums, LINE(x, row * inputs) + s + shift, weights, taps, width, dilation,
                       pitch, least, slab);
        /* Every load comes before the stores, so that a GPU waits for them together. */
        long first_at = ((long)row * outputs + out + 1) * pitch + s;
#define FOR_BLOCK                                                                                  \
    FOR_UNROLLED (int o = 0; o < CONV_OUTS; o++)                                                   \
        FOR_UNROLLED (int j = 0; j < CONV_STEPS; j++)
#define AT (first_at + o * pitch + j * STRIDE)
        if (masked) FOR_BLOCK sums[o][j] = load(mask + AT) > 0 ? sums[o][j] : (lanes)0;
        if (residual) FOR_BLOCK sums[o][j] += load(x + AT + centre);
        FOR_BLOCK if (out + o < outputs && s + j * STRIDE < length) store(sums[o][j], y + AT);
    }
}

/* A row's part of the gradient of GRAD_OUTS channels by GRAD_TAPS taps, and of their biases, in
 * the order of the parameters. Grid: blocks of channels, blocks of taps, rows. */
KERNEL convolve_gradient(global const float *x, global const float *dy, global float *partial,
                         int inputs, int outputs, int width, int dilation, int least, int length,
                         int pitch)
{
    enum { COLUMNS = GRAD_TAPS + 1, SUMS = GRAD_OUTS * COLUMNS };
    local float shares[SUMS][GROUP_SIZE + 1]; /* the spare column keeps rows in different banks */
    int taps = inputs * width, row = GROUP(2);
    int out = GROUP(0) * GRAD_OUTS, tap = GROUP(1) * GRAD_TAPS;
    int x_at[GRAD_TAPS], dy_at[GRAD_OUTS];
    lanes sums[GRAD_OUTS][COLUMNS];
    FOR_UNROLLED (int t = 0; t < GRAD_TAPS; t++) {
        int real = min(tap + t, taps - 1);
        x_at[t] = real / width * pitch + real % width * dilation;
    }
    FOR_UNROLLED (int o = 0; o < GRAD_OUTS; o++) {
        dy_at[o] = min(out + o, outputs - 1) * pitch;
        FOR_UNROLLED (int t = 0; t < COLUMNS; t++) sums[o][t] = 0;
    }
    x = LINE(x, row * inputs);
    dy = LINE(dy, row * outputs);
    FOR_LINE (s, length) {
        lanes in[GRAD_TAPS];
        FOR_UNROLLED (int t = 0; t < GRAD_TAPS; t++) in[t] = rectify(load(x + x_at[t] + s), least);
        FOR_UNROLLED (int o = 0; o < GRAD_OUTS; o++) {
            lanes derivative = load(dy + dy_at[o] + s);
            FOR_UNROLLED (int t = 0; t < GRAD_TAPS; t++) sums[o][t] += derivative * in[t];
            sums[o][GRAD_TAPS] += derivative;
        }
    }
    FOR_UNROLLED (int o = 0; o < GRAD_OUTS; o++)
        FOR_UNROLLED (int t = 0; t < COLUMNS; t++)
            shares[o * COLUMNS + t][ITEM] = lane_sum(sums[o][t]);
#if GROUP_SIZE > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    partial += (long)row * outputs * (taps + 1);
    for (int i = ITEM; i < SUMS; i += GROUP_SIZE) {
        int o = out + i / COLUMNS, t = i % COLUMNS;
        float sum = 0;
        for (int item = 0; item < GROUP_SIZE; item++) sum += shares[i][item];
        if (o >= outputs) continue;
        if (t < GRAD_TAPS && tap + t < taps) partial[o * taps + tap + t] = sum;
        if (t == GRAD_TAPS && tap == 0) partial[outputs * taps + o] = sum;
    }
}

/* Lay the parameters out for `convolve`. A negative source is a zero. */
KERNEL pack_weights(global const float *parameters, global const int *sources, global float *packed,
                    int count)
{
    int i = (int)get_global_id(0);
    if (i < count) packed[i] = sources[i] < 0 ? 0 : parameters[sources[i]];
}
