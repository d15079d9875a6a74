/* Muon (Jordan et al., 2024): a layer's weights move along their momentum with its singular values
 * brought near 1, by Newton-Schulz iteration. Networks this small learn much faster for it.
 *
 * One group takes one layer. Its matrices lie in `scratch`, with lines padded by zeros. */

#define MUON_ITERATIONS 5
#define MUON_SCALE 0.2f /* a step is then as long as Adam's */
#define PADDED(count) (((count) + 15) / 16 * 16)

INLINE void group_sync(void)
{
#if GROUP_SIZE > 1
    barrier(CLK_GLOBAL_MEM_FENCE);
#endif
}

/* to = keep right + gain left right, where `left` is square. */
INLINE void multiply_add(global float *to, float keep, float gain, global const float *left,
                         global const float *right, int rows, int pitch)
{
    FOR_LINE (at, rows * pitch) {
        int row = at / pitch, column = at % pitch;
        lanes sum = 0;
        for (int k = 0; k < rows; k++)
            sum += left[row * PADDED(rows) + k] * load(right + k * pitch + column);
        store(keep * load(right + at) + gain * sum, to + at);
    }
    group_sync();
}

/* Each row's product with each. */
INLINE void gram(global float *to, global const float *x, int rows, int pitch)
{
    for (int at = ITEM; at < rows * rows; at += GROUP_SIZE) {
        int i = at / rows, j = at % rows;
        lanes sum = 0;
        if (j > i) continue;
        for (int k = 0; k < pitch; k += VEC)
            sum += load(x + i * pitch + k) * load(x + j * pitch + k);
        to[i * PADDED(rows) + j] = to[j * PADDED(rows) + i] = lane_sum(sum);
    }
    group_sync();
}

/* A layer is its first parameter, outputs, taps, and place in `scratch`. The matrix is turned, if
 * need be, to have no more rows than columns. `moments` has had this step's gradient added. */
KERNEL muon(global float *parameters, global const float *moments, global const int4 *layers,
            global float *scratch, float rate)
{
    local float sums[GROUP_SIZE];
    int4 layer = layers[GROUP(0)];
    int taps = layer.z, count = layer.y * taps, turned = layer.y > taps;
    int rows = turned ? taps : layer.y, columns = turned ? layer.y : taps, pitch = PADDED(columns);
    int output_step = turned ? 1 : pitch, tap_step = turned ? pitch : 1;
    global float *x = scratch + layer.w, *next = x + rows * pitch;
    global float *square = next + rows * pitch, *polynomial = square + rows * PADDED(rows);

    float squares = 0;
    for (int i = ITEM; i < count; i += GROUP_SIZE)
        squares += moments[layer.x + i] * moments[layer.x + i];
    float scale = 1 / (sqrt(group_sum(squares, sums)) + 1e-12f);
    for (int i = ITEM; i < count; i += GROUP_SIZE)
        x[i / taps * output_step + i % taps * tap_step] = scale * moments[layer.x + i];
    group_sync();
    for (int iteration = 0; iteration < MUON_ITERATIONS; iteration++) {
        global float *last = x;
        gram(square, x, rows, pitch);
        multiply_add(polynomial, -4.775f, 2.0315f, square, square, rows, PADDED(rows));
        multiply_add(next, 3.4445f, 1, polynomial, x, rows, pitch);
        x = next;
        next = last;
    }
    rate *= MUON_SCALE * sqrt((float)columns);
    for (int i = ITEM; i < count; i += GROUP_SIZE)
        parameters[layer.x + i] -= rate * x[i / taps * output_step + i % taps * tap_step];
}
