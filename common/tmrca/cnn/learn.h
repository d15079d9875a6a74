/* The loss, the backward pass and the optimisers, on an engine that learns. Each follows a forward
 * pass. */
#ifndef COALPIPE_TMRCA_CNN_LEARN_H
#define COALPIPE_TMRCA_CNN_LEARN_H

#include "tmrca/cnn/engine.h"

enum label_line { LABEL_TIME, LABEL_BREAK, LABEL_WEIGHT };

/* Where the host writes a row's labels, one for each output; see kernels/loss.cl. */
struct sheet learn_labels(const struct engine *engine, int slot, size_t row);

/* Upload the labels, and work out the loss and the outputs' gradient. `weight` is the sum of the
 * weights, and `broken` of those at breakpoints. After engine_await, learn_last_loss has it. */
void learn_loss(struct engine *engine, int slot, double weight, double broken);
float learn_last_loss(const struct engine *engine, int slot);

/* From the outputs' gradient to the parameters'. With `to_inputs`, to both towers' inputs too. */
void learn_backward(struct engine *engine, bool to_inputs);

/* From now on, move the weights of all but the last layer by Muon instead of Adam. */
void learn_use_muon(struct engine *engine);

/* `step` counts from 1. The gradient is cut to a length of `clip`. */
void learn_step(struct engine *engine, int64_t step, double rate, double clip);

#endif
