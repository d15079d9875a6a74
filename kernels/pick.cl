/* Where the two towers meet. For each site, the site tower offers three vectors, and a pair adds
 * the one for its genotype there. Its first three input channels are the gates that choose: no
 * copy of the derived allele, one, or two; fractions for dosages, and all zero for a missing call.
 *
 * Consecutive runs of `per_group` rows share one row of `offers`, which has `offered` channels;
 * this layer's start at `first`. Site 0 of a pair's line is site `margin` of its gates and offers.
 */

#define GATES 3

/* Grid: channels, spans, rows. */
KERNEL pick(global float *y, global const float *input, int inputs, int margin,
            global const float *offers, int offered, int first, int site_pitch, int per_group,
            int length, int pitch)
{
    int c = GROUP(0), channels = GROUPS(0), row = GROUP(2);
    global const float *gates = LINE(input, row * inputs) + margin;
    offers += ((long)(row / per_group) * offered + first + c * GATES + 1) * site_pitch + margin;
    y = LINE(y, row * channels + c);
    FOR_SPAN (s, length) {
        lanes value = load(y + s);
        UNROLLED (int g = 0; g < GATES; g++)
            value += load(gates + g * pitch + s) * load(offers + g * site_pitch + s);
        store(value, y + s);
    }
}

/* The gradient of the offers. Grid: channels, spans, groups of rows. */
KERNEL pick_backward(global const float *dy, global const float *input, int inputs, int margin,
                     global float *d_offers, int offered, int first, int site_pitch, int per_group,
                     int length, int pitch)
{
    int c = GROUP(0), channels = GROUPS(0), group = GROUP(2);
    d_offers += ((long)group * offered + first + c * GATES + 1) * site_pitch + margin;
    FOR_SPAN (s, length) {
        lanes sums[GATES] = {0, 0, 0};
        for (int row = group * per_group; row < (group + 1) * per_group; row++) {
            lanes derivative = load(LINE(dy, row * channels + c) + s);
            UNROLLED (int g = 0; g < GATES; g++)
                sums[g] += derivative * load(LINE(input, row * inputs + g) + margin + s);
        }
        UNROLLED (int g = 0; g < GATES; g++) store(sums[g], d_offers + g * site_pitch + s);
    }
}

/* Add to the gradient of the gates, which only saliency needs. Grid: gates, spans, rows. */
KERNEL pick_gate_gradient(global const float *dy, global float *d_input, int inputs, int margin,
                          global const float *offers, int offered, int first, int site_pitch,
                          int per_group, int length, int pitch, int channels)
{
    int g = GROUP(0), row = GROUP(2);
    offers += ((long)(row / per_group) * offered + first + g + 1) * site_pitch + margin;
    d_input = LINE(d_input, row * inputs + g) + margin;
    FOR_SPAN (s, length) {
        lanes sum = load(d_input + s);
        for (int c = 0; c < channels; c++)
            sum += load(LINE(dy, row * channels + c) + s) *
                   load(offers + (long)c * GATES * site_pitch + s);
        store(sum, d_input + s);
    }
}
