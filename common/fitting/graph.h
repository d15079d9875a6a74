/* A formula recorded once, then evaluated and differentiated on rows of MLP_BLOCK examples.
 * Every node has a row of values and a row of derivatives: the derivative of the loss by that node.
 */
#ifndef COALPIPE_FITTING_GRAPH_H
#define COALPIPE_FITTING_GRAPH_H

#include <stdint.h>

#include "learn/mlp.h"

enum operation {
    OP_INPUT, /* the caller writes its values, and reads and clears its derivatives */
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_FMA,
    OP_MAX,
    OP_MIN,
    OP_EXP2,     /* to four digits */
    OP_LOG_RATIO /* the difference of two floats' bits, in octaves: roughly log2(a / b) */
};

enum { GRAPH_NODES = 512 };

struct graph {
    _Alignas(64) mlp_row values[GRAPH_NODES];
    mlp_row derivatives[GRAPH_NODES];
    struct {
        uint16_t operation, a, b, c;
    } nodes[GRAPH_NODES];
    uint16_t count;
};

struct graph_kernels {
    void (*forward)(struct graph *graph);
    /* Push the derivatives that the caller has set back to the inputs, clearing all others. */
    void (*backward)(struct graph *graph);
};
ISA_DECLARE(const struct graph_kernels, graph_kernels);

#endif
