/* The loss, the backward pass and the optimisers, on an engine that learns. Each follows a forward
 * pass. */
#ifndef COALPIPE_TMRCA_CNN_LEARN_H
#define COALPIPE_TMRCA_CNN_LEARN_H

#include <string.h>

#include "tmrca/cnn/engine.h"

struct label {
    float log2_time, weight;
    bool broken;
};

/* As in layout.h. A weight loses all but its first eight binary digits. */
static inline uint32_t label_pack(struct label label)
{
    uint32_t weight;
    float time = MIN(MAX(label.log2_time * LABEL_PER_OCTAVE, INT16_MIN), INT16_MAX);
    memcpy(&weight, &label.weight, sizeof weight);
    return (uint32_t)label.broken << 31 | (weight & 0x7FFF0000) |
           (((uint32_t)(time + 0x8000 + 0.5F) ^ 0x8000) & 0xFFFF);
}

static inline struct label label_unpack(uint32_t word)
{
    struct label label = {(float)(int16_t)word / LABEL_PER_OCTAVE, 0, word >> 31};
    word &= 0x7FFF0000;
    memcpy(&label.weight, &word, sizeof word);
    return label;
}

/* Work out the loss and the outputs' gradient. `labels` has a line for each of output_rows(), at
 * the pair tower's pitch. `weight` is the sum of the weights, and `broken` of those at breakpoints.
 */
void learn_loss(struct engine *engine, const uint32_t *labels, double weight, double broken);
/* Waits for all that has been launched. */
int learn_last_loss(struct engine *engine, float *loss);

/* From the outputs' gradient to the parameters'. With `to_inputs`, to both towers' inputs too. */
void learn_backward(struct engine *engine, bool to_inputs);

/* From now on, move the weights of all but the last layer by Muon instead of Adam. */
void learn_use_muon(struct engine *engine);

/* `step` counts from 1. The gradient is cut to a length of `clip`. */
void learn_step(struct engine *engine, int64_t step, double rate, double clip);

#endif
