/* A network on a device, for one thread: its tensors, and the passes over them.
 *
 * A pass takes `groups` windows of sites, and `per_group` rows (pairs) in each. A window with `n`
 * outputs takes n + 2 * pair.margin sites of pair inputs, and 2 * site.margin more of site inputs.
 * There are two slots of inputs and results, so that the host can fill one while the device works
 * on the other. Errors stick, as in opencl/queue.h, and surface in the functions that wait. */
#ifndef COALPIPE_TMRCA_CNN_ENGINE_H
#define COALPIPE_TMRCA_CNN_ENGINE_H

#include "opencl/queue.h"
#include "tmrca/cnn/kernels.h"
#include "tmrca/cnn/network.h"

enum { SLOTS = 2 };

struct engine_size {
    size_t groups, per_group, outputs; /* the most; only inference may run smaller passes */
    bool learns;                       /* keep every tensor, and its gradient */
};

/* A tower's state. Tensor i is layer i's input, and tensor `count` the tower's output. */
struct stack {
    const struct tower *tower;
    size_t pitch;
    size_t rows, sites; /* of the current pass's input */
    struct mirror input[SLOTS];
    cl_mem values[MOST_LAYERS + 1], derivatives[MOST_LAYERS + 1], statistics[MOST_LAYERS];
    size_t forward_weights[MOST_LAYERS], backward_weights[MOST_LAYERS]; /* offsets in `packed` */
};

struct engine {
    const struct network *network;
    const struct kernel_shape *shape;
    struct queue *queue;
    struct engine_size size;
    struct stack site, pair;
    cl_mem parameters, packed, sources, partial;
    size_t packed_count;
    bool batch_statistics; /* norms use the batch's moments, and update their running ones */
    struct mirror results[SLOTS];
    cl_event done[SLOTS];

    /* For learning. The loss follows the gradient in its buffer. */
    struct mirror labels[SLOTS], gradient;
    cl_mem moments, gradient_length;
    cl_mem by_muon, muon_layers, muon_scratch;
    size_t muon_count;
};

/* Borrows the kernels and the network. Close the engine even if opening fails. */
int engine_open(struct engine *engine, const struct kernels *kernels, const struct network *network,
                const float *parameters, struct engine_size size);
void engine_close(struct engine *engine);

void engine_set_parameters(struct engine *engine, const float *parameters);
/* After the parameters have changed on the device. */
void engine_repack(struct engine *engine);

/* Where the host writes a group's site inputs or a row's pair inputs, and reads a row's results. */
struct sheet engine_input(const struct stack *stack, int slot, size_t row);
struct sheet engine_results(const struct engine *engine, int slot, size_t row);

/* Upload a slot's inputs and run a tower on them; the site tower comes first. */
void engine_run_sites(struct engine *engine, int slot, size_t outputs);
void engine_run_pairs(struct engine *engine, int slot, size_t rows, size_t outputs);

/* The site tower writes, and the pair tower reads, this buffer. To keep several windows' offers,
 * point it at one of several from engine_new_offers. */
static inline cl_mem *engine_offers(struct engine *engine)
{
    return &engine->site.values[engine->site.tower->count];
}
cl_mem engine_new_offers(struct engine *engine);

/* After engine_run_pairs, fetch ln mean, ln shape and the chance of a breakpoint. A network with
 * the paper's loss has no shape of its own, and is given one. */
void engine_predict(struct engine *engine, int slot, float paper_log_shape);
/* Wait for the slot's results, or its loss. Its inputs may then be overwritten. */
int engine_await(struct engine *engine, int slot);

/* Copy the first `channels` lines of a tensor, `pitch` apart. */
int engine_read(struct engine *engine, const struct stack *stack, cl_mem tensor, size_t channels,
                float *to);

/* For backward.c and learn.c. */

/* Sites in the stack's tensor `index`. */
static inline size_t stack_length(const struct stack *stack, size_t index)
{
    return stack->sites - (index ? 2 * stack->tower->layers[index - 1].margin : 0);
}

static inline size_t divide_up(size_t count, size_t by)
{
    return (count + by - 1) / by;
}

static inline struct grid span_grid(const struct engine *engine, size_t across, size_t length,
                                    size_t rows)
{
    return (struct grid){across, divide_up(length, engine->shape->span), rows};
}

/* One work-item for each of `count` things. */
static inline struct grid flat_grid(const struct engine *engine, size_t count)
{
    return (struct grid){divide_up(count, engine->shape->team), 1, 1};
}

/* The arguments that the pick kernels share after their first two. */
#define PICK_ARGUMENTS(engine, layer, offers, length)                                              \
    ARG_INT((engine)->pair.tower->inputs), ARG_INT((layer)->margin), ARG_BUFFER(offers),           \
        ARG_INT((engine)->site.tower->outputs), ARG_INT((layer)->first),                           \
        ARG_INT((engine)->site.pitch), ARG_INT((engine)->size.per_group), ARG_INT(length),         \
        ARG_INT((engine)->pair.pitch)

#endif
