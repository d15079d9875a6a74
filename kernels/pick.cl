/* Where the two towers meet. The site tower gives each site three embeddings, and a pair adds those
 * for its genotypes at the sites of a bin, weighted by the gates of image.cl.
 *
 * The site tower's output has rows of `site_length` sites, and `embedded` channels, of which this
 * layer's start at `first`. `embeddings` is the same, site by site. Bin 0 of a pair's line is bin
 * `margin` of its window. */

#define PICK_PARAMETERS                                                                            \
    global const int *images, global const struct window *windows, int per_window, int channels,   \
        int margin, int embedded, int first, int site_length, int site_pitch, int length,          \
        int pitch

#define SITES_AHEAD 96
#define EMBEDDING_PITCH ((embedded + PLACE_WORDS - 1) / PLACE_WORDS * PLACE_WORDS)
#define SITE_NUMBER(window, s) ((window)->site_row * site_length + ((s) - (window)->first_site))
#define EMBEDDING(window, s) (embeddings + (long)SITE_NUMBER(window, s) * EMBEDDING_PITCH + first)

/* Grid: 1, spans, rows. */
KERNEL embed_by_site(global const float *x, global float *embeddings, int first_row, int embedded,
                     int length, int pitch)
{
    x = LINE(x, GROUP(2) * embedded);
    FOR_SPAN (s, length)
        for (int c = 0; c < embedded; c += BLOCK) {
            lanes block[BLOCK];
            FOR_UNROLLED (int i = 0; i < BLOCK; i++)
                block[i] = load(x + min(c + i, embedded - 1) * pitch + s);
            write_block(block,
                        embeddings + ((long)(first_row + GROUP(2)) * length + s) * EMBEDDING_PITCH +
                            c,
                        EMBEDDING_PITCH, length - s, REPLACING);
        }
}

INLINE void pick_bin(struct pairs *pairs, struct bin bin, global const float *embedding, int apart,
                     lanes block[CONV_OUTS][BLOCK], int i)
{
    lanes sums[CONV_OUTS], gates[GATES];
    FOR_UNROLLED (int o = 0; o < CONV_OUTS; o++) sums[o] = 0;
    for (int s = bin.first; s < bin.end; s++, embedding += apart) {
        gates_at(pairs, bin, s, gates);
#if VEC > 1 && defined(POCL_DEVICE_ADDRESS_BITS)
        /* A processor does not foresee these reads, and OpenCL's own prefetch does nothing on PoCL.
         */
        FOR_UNROLLED (int at = 0; at < CONV_OUTS * GATES; at += PLACE_WORDS)
            __builtin_prefetch((const void *)(size_t)(embedding + SITES_AHEAD * apart + at));
#endif
        FOR_UNROLLED (int o = 0; o < CONV_OUTS; o++)
            FOR_UNROLLED (int g = 0; g < GATES; g++) sums[o] += gates[g] * embedding[o * GATES + g];
    }
    FOR_UNROLLED (int o = 0; o < CONV_OUTS; o++) block[o][i] = sums[o];
}

KERNEL pick(global float *y, global const float *embeddings, PICK_PARAMETERS)
{
    global const struct window *window = windows + GROUP(2);
    int pair = PAIR_IN(GROUP(0));
    if (pair >= per_window) return;
    struct pairs pairs = pairs_from(images, window, pair);
    struct lines to = lines_from(y, channels, per_window, pair, pitch);
    FOR_BINS (start, length, BLOCK)
        for (int out = 0; out < channels; out += CONV_OUTS) {
            lanes block[CONV_OUTS][BLOCK];
#pragma nounroll
            for (int i = 0; i < BLOCK; i++) {
                struct bin bin = bin_at(
                    &pairs, start + i < length ? window->first_bin + margin + start + i : -1);
                pick_bin(&pairs, bin, EMBEDDING(window, bin.first) + out * GATES, EMBEDDING_PITCH,
                         block, i);
            }
#pragma nounroll
            for (int o = 0; o < min(CONV_OUTS, channels - out); o++)
                write_channel(block[o], to, out + o, start, ADDING);
        }
}

/* The gradient of the site tower's output, where it is not zero. A work-item takes one bin.
 * Grid: bins, blocks of channels, windows. */
KERNEL pick_backward(global const float *dy, global float *d_embeddings, PICK_PARAMETERS)
{
    global const struct window *window = windows + GROUP(2);
    int i = (int)get_global_id(0), out = GROUP(1) * CONV_OUTS;
    if (i >= length) return;
    struct pairs chunk = pairs_from(images, window, 0);
    struct bin bin = bin_at(&chunk, window->first_bin + margin + i);
    dy = LINE(dy, GROUP(2) * per_window * channels + out) + i;
    for (int s = bin.first; s < bin.end; s++) {
        lanes sums[CONV_OUTS][GATES], gates[GATES];
        FOR_UNROLLED (int o = 0; o < CONV_OUTS; o++)
            FOR_UNROLLED (int g = 0; g < GATES; g++) sums[o][g] = 0;
        for (int pair = 0; pair < per_window; pair += VEC) {
            struct pairs pairs = pairs_from(images, window, pair);
            ints rows = min(pair + to_ints(load(lane_numbers)), per_window - 1) * channels * pitch;
            gates_at(&pairs, bin, s, gates);
            FOR_UNROLLED (int o = 0; o < CONV_OUTS; o++) {
                lanes derivative = within(gather_floats(dy + o * pitch, rows), pair, per_window);
                FOR_UNROLLED (int g = 0; g < GATES; g++) sums[o][g] += derivative * gates[g];
            }
        }
        int number = SITE_NUMBER(window, s);
        long line = (long)(number / site_length) * embedded + first + out * GATES + 1;
        global float *to = d_embeddings + line * site_pitch + number % site_length;
        FOR_UNROLLED (int o = 0; o < CONV_OUTS; o++)
            FOR_UNROLLED (int g = 0; g < GATES; g++, to += site_pitch)
                if (out + o < channels) *to = lane_sum(sums[o][g]);
    }
}

/* Add to the gradient of a bin's gates, which only saliency needs. A change in one is taken to be
 * spread evenly over the bin's sites. Grid: bins, gates, rows. */
KERNEL pick_gate_gradient(global const float *dy, global const float *embeddings, PICK_PARAMETERS,
                          global float *d_input, int inputs)
{
    int i = (int)get_global_id(0), g = GROUP(1), row = GROUP(2);
    global const struct window *window = windows + row / per_window;
    if (i >= length) return;
    struct pairs chunk = pairs_from(images, window, 0);
    struct bin bin = bin_at(&chunk, window->first_bin + margin + i);
    float sum = 0;
    for (int s = bin.first; s < bin.end; s++)
        for (int c = 0; c < channels; c++)
            sum += LINE(dy, row * channels + c)[i] * EMBEDDING(window, s)[c * GATES + g];
    LINE(d_input, row * inputs + g)[margin + i] += sum / max(bin.end - bin.first, 1);
}
