#include "fitting/filter/formulas.h"

#include <assert.h>
#include <math.h>

static const float SQUARED_WEIGHT = 0.75F;

static struct graph *recording;

value v_node(enum operation operation, value a, value b, value c)
{
    assert(recording->count < GRAPH_NODES);
    recording->nodes[recording->count] =
        (__typeof__(*recording->nodes)){(uint16_t)operation, a, b, c};
    return recording->count++;
}

value v_constant(float x)
{
    value node = v_node(OP_INPUT, 0, 0, 0);
    for (size_t i = 0; i < MLP_BLOCK; i++) recording->values[node][i] = x;
    return node;
}

/* Make inputs of an array of nodes, or of a struct that holds only nodes. */
#define INPUTS(nodes) make_inputs((value *)&(nodes), sizeof(nodes))
static void make_inputs(value *nodes, size_t size)
{
    for (size_t i = 0; i < size / sizeof *nodes; i++) nodes[i] = v_constant(1);
}

void record_pass(struct pass_formula *formula)
{
    recording = &formula->graph;
    INPUTS(formula->before), INPUTS(formula->evidence), INPUTS(formula->jump);
    formula->entering = cell_jump(formula->before, formula->evidence, formula->jump);
    formula->after = cell_observe(formula->entering, formula->evidence);
}

static value times(float weight, value x)
{
    return v_mul(v_constant(weight), x);
}

/* The negative log likelihood of a gamma with shape k and mean m is, up to terms in t alone,
 * k·(t/m − 1 − ln(t/m)) − ½·ln k + Stirling's remainder, here 1 / (12·k + 0.4). */
static value gamma_loss(const struct loss_formula *f, struct posterior posterior, value mean)
{
    const float ln2 = (float)M_LN2;
    value shape = v_node(OP_EXP2, posterior.log_shape, 0, 0);
    value log_ratio = times(ln2, v_sub(f->true_mean_log2, posterior.log_mean));
    value deviance = v_sub(v_div(f->true_mean, mean), v_add(log_ratio, v_constant(1)));
    value remainder = v_div(v_constant(1), v_add(times(12, shape), v_constant(0.4F)));
    return v_fma(shape, deviance, v_sub(remainder, times(ln2 / 2, posterior.log_shape)));
}

/* Equation 10 of coalpipe-methods(7). Both terms are least at the true posterior mean. The
 * likelihood weighs young times most, and the squared error old ones. */
void record_loss(struct loss_formula *f)
{
    recording = &f->graph;
    INPUTS(f->entering), INPUTS(f->evidence), INPUTS(f->bias), INPUTS(f->weights);
    INPUTS(f->true_mean), INPUTS(f->true_mean_log2), INPUTS(f->inverse_scale);
    struct posterior posterior = f->posterior =
        cell_combine(f->entering[FORWARD], f->entering[BACKWARD], f->evidence, f->bias, f->weights);
    value mean = v_node(OP_EXP2, posterior.log_mean, 0, 0);
    value error = v_mul(v_sub(mean, f->true_mean), f->inverse_scale);
    f->loss =
        v_fma(v_constant(SQUARED_WEIGHT), v_mul(error, error), gamma_loss(f, posterior, mean));
}
