#include "fitting/graph.h"
#include "simd/lanes.h"

#define EACH_VECTOR _Pragma("GCC unroll 16") for (size_t v = 0; v < MLP_BLOCK / LANES; v++)

static const float LN2 = 0.69314718F;

INLINE floats exp2_of(floats x)
{
    x = lanes_min(lanes_max(x, splat(-60)), splat(60)) + 127;
    ints whole = __builtin_convertvector(x, ints);
    floats f = x - __builtin_convertvector(whole, floats);
    return (floats)(whole << 23) * (1 + f * (0.695429F + f * (0.226942F + f * 0.077380F)));
}

static void forward(struct graph *graph)
{
    for (size_t n = 0; n < graph->count; n++) {
        floats *y = (floats *)graph->values[n];
        const floats *a = (floats *)graph->values[graph->nodes[n].a];
        const floats *b = (floats *)graph->values[graph->nodes[n].b];
        const floats *c = (floats *)graph->values[graph->nodes[n].c];
        switch (graph->nodes[n].operation) {
        case OP_ADD: EACH_VECTOR y[v] = a[v] + b[v]; break;
        case OP_SUB: EACH_VECTOR y[v] = a[v] - b[v]; break;
        case OP_MUL: EACH_VECTOR y[v] = a[v] * b[v]; break;
        case OP_DIV: EACH_VECTOR y[v] = a[v] / b[v]; break;
        case OP_FMA: EACH_VECTOR y[v] = lanes_fma(a[v], b[v], c[v]); break;
        case OP_MAX: EACH_VECTOR y[v] = lanes_max(a[v], b[v]); break;
        case OP_MIN: EACH_VECTOR y[v] = lanes_min(a[v], b[v]); break;
        case OP_EXP2: EACH_VECTOR y[v] = exp2_of(a[v]); break;
        case OP_LOG_RATIO:
            EACH_VECTOR y[v] = __builtin_convertvector((ints)a[v] - (ints)b[v], floats) * 0x1p-23F;
            break;
        default: break;
        }
    }
}

INLINE void push_back(struct graph *graph, size_t n)
{
    size_t i = graph->nodes[n].a, j = graph->nodes[n].b;
    const floats *y = (floats *)graph->values[n], *dy = (floats *)graph->derivatives[n];
    const floats *a = (floats *)graph->values[i], *b = (floats *)graph->values[j];
    floats *da = (floats *)graph->derivatives[i], *db = (floats *)graph->derivatives[j];
    floats *dc = (floats *)graph->derivatives[graph->nodes[n].c];
    switch (graph->nodes[n].operation) {
    case OP_ADD: EACH_VECTOR da[v] += dy[v], db[v] += dy[v]; break;
    case OP_SUB: EACH_VECTOR da[v] += dy[v], db[v] -= dy[v]; break;
    case OP_FMA: EACH_VECTOR dc[v] += dy[v]; __attribute__((fallthrough));
    case OP_MUL: EACH_VECTOR da[v] += dy[v] * b[v], db[v] += dy[v] * a[v]; break;
    case OP_DIV: EACH_VECTOR da[v] += dy[v] / b[v], db[v] -= dy[v] / b[v] * y[v]; break;
    case OP_EXP2: EACH_VECTOR da[v] += dy[v] * y[v] * LN2; break;
    case OP_LOG_RATIO:
        EACH_VECTOR da[v] += dy[v] / (a[v] * LN2), db[v] -= dy[v] / (b[v] * LN2);
        break;
    default: /* the larger or the smaller */
        EACH_VECTOR
        {
            ints first = y[v] == a[v];
            da[v] += (floats)((ints)dy[v] & first), db[v] += (floats)((ints)dy[v] & ~first);
        }
    }
}

static void backward(struct graph *graph)
{
    for (size_t n = graph->count; n-- > 0;) {
        if (graph->nodes[n].operation == OP_INPUT) continue;
        push_back(graph, n);
        EACH_VECTOR((floats *)graph->derivatives[n])[v] = splat(0);
    }
}

const struct graph_kernels ISA_NAME(graph_kernels) = {forward, backward};
