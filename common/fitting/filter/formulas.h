/* The filter's cell, and the loss, as graphs that can be differentiated. Members of type `value`
 * are nodes: rows of the graph's values and derivatives. */
#ifndef COALPIPE_FITTING_FILTER_FORMULAS_H
#define COALPIPE_FITTING_FILTER_FORMULAS_H

#include "fitting/graph.h"

typedef uint16_t value;
value v_node(enum operation operation, value a, value b, value c);
value v_constant(float x);
#define v_add(a, b) v_node(OP_ADD, a, b, 0)
#define v_sub(a, b) v_node(OP_SUB, a, b, 0)
#define v_mul(a, b) v_node(OP_MUL, a, b, 0)
#define v_div(a, b) v_node(OP_DIV, a, b, 0)
#define v_fma(a, b, c) v_node(OP_FMA, a, b, c)
#define v_max(a, b) v_node(OP_MAX, a, b, 0)
#define v_min(a, b) v_node(OP_MIN, a, b, 0)
#define v_log_ratio(a, b) v_node(OP_LOG_RATIO, a, b, 0)
#include "tmrca/gamma/cell.h"

/* One step of a pass. */
struct pass_formula {
    struct graph graph;
    struct belief before, entering, after;
    struct evidence evidence;
    value jump[JUMP_TERMS];
};

/* The loss of one step's posterior. */
struct loss_formula {
    struct graph graph;
    struct belief entering[DIRECTIONS];
    struct evidence evidence;
    value bias[HEAD_BIASES], weights[HEAD_WEIGHTS];
    value true_mean, true_mean_log2, inverse_scale;
    struct posterior posterior;
    value loss;
};

/* Call from one thread, on zeroed structs. */
void record_pass(struct pass_formula *formula);
void record_loss(struct loss_formula *formula);

#endif
