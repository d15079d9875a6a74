/* A network on a device, for one thread: its tensors, and the passes over them.
 *
 * A pass takes some windows, each with the same number of pairs; a row of the pair tower is one
 * pair of one window. For `n` outputs it has n + 2 * pair.margin bins of inputs. The sites of those
 * bins fill as many rows of the site tower as they need. Errors stick, as in opencl/queue.h, and
 * surface in the functions that wait. */
#ifndef COALPIPE_TMRCA_CNN_ENGINE_H
#define COALPIPE_TMRCA_CNN_ENGINE_H

#include "opencl/queue.h"
#include "tmrca/cnn/kernels.h"
#include "tmrca/cnn/network.h"

struct engine_size {
    size_t outputs; /* the most; a pass that is followed by a backward one has just so many */
    bool learns;    /* keep every tensor, and its gradient */
};

/* Tensor i is layer i's input, and tensor `count` the tower's output. */
struct tower_state {
    const struct tower *tower;
    size_t pitch, room;  /* the tensors have room for so many rows */
    size_t rows, length; /* of the current pass's input */
    cl_mem values[MOST_LAYERS + 1], derivatives[MOST_LAYERS + 1], statistics[MOST_LAYERS];
    cl_mem alternating[2];                                              /* in inference */
    size_t forward_weights[MOST_LAYERS], backward_weights[MOST_LAYERS]; /* offsets in `packed` */
};

struct engine {
    const struct network *network;
    const struct kernel_shape *shape;
    struct queue *queue;
    struct engine_size size;
    struct tower_state site, pair;
    cl_mem parameters, packed, sources, partial;
    size_t packed_count;
    bool batch_statistics; /* norms use the batch's moments, and update their running ones */

    /* What windows refer to. Set the first; the others may also be borrowed from another engine. */
    cl_mem images, posteriors, embeddings;
    cl_mem windows, filter_work, results;
    size_t window_count, pairs, results_pitch;

    /* For learning. The loss follows the gradient in its buffer. */
    cl_mem labels, gradient, moments, gradient_length;
    cl_mem by_muon, muon_layers, muon_scratch;
    size_t muon_count;
};

/* Borrows the kernels and the network. Close the engine even if opening fails. */
int engine_open(struct engine *engine, const struct kernels *kernels, const struct network *network,
                const float *parameters, struct engine_size size);
void engine_close(struct engine *engine);

/* After the parameters have changed on the device. */
void engine_repack(struct engine *engine);

/* 0 if a pass may have so many rows of pairs, or else -1 after reporting. */
int engine_check_rows(const struct engine *engine, size_t rows);
/* Start a pass, and give the windows their rows of the site tower. */
int engine_set_windows(struct engine *engine, struct window *windows, size_t count, size_t pairs);

/* Run the filter for the pairs of a pass of one window, whose chunk has this layout. */
void engine_run_filter(struct engine *engine, const struct image *layout);
/* The size of a chunk's table of posteriors: a multiple of PLACE_WORDS, if `columns` is. */
static inline size_t posteriors_words(const struct image *layout, size_t columns)
{
    return (size_t)(layout->end_step - layout->first_step) * columns;
}

/* Build a tower's inputs, and run it on them. The site tower comes first. */
void engine_load_sites(struct engine *engine);
void engine_run_sites(struct engine *engine);
void engine_load_pairs(struct engine *engine, size_t outputs);
void engine_run_pairs(struct engine *engine);
/* For inference: the first two, so many rows at a time. */
void engine_embed_sites(struct engine *engine, size_t most_rows);
/* All four. */
void engine_forward(struct engine *engine, size_t outputs);

/* Make `results` a table of the pass's rows, with lines for this many bins. */
void engine_reserve_results(struct engine *engine, size_t bins);
/* After engine_run_pairs, write its results there, from bin `first`. A network with the paper's
 * loss has no shape of its own, and is given one. */
void engine_predict(struct engine *engine, size_t first, float log_time_unit,
                    float paper_log_shape);
/* Or predict the logarithms of the means, in the unit of time, for each of output_rows() in turn.
 * The caller frees them. NULL after an error. */
float *engine_read_log_means(struct engine *engine);

/* A copy of a tensor with so many channels in each row, likewise. */
struct channels engine_read(struct engine *engine, const struct tower_state *state, cl_mem tensor,
                            size_t channels);
void engine_write(struct engine *engine, const struct tower_state *state, cl_mem tensor,
                  size_t channels, const float *lines);

/* For the files that launch kernels. */

/* Sites or bins in the tower's tensor `index`. */
static inline size_t tensor_length(const struct tower_state *state, size_t index)
{
    return state->length - (index ? 2 * state->tower->layers[index - 1].margin : 0);
}

/* The kernels of the outputs take each of a pair's sets of them as a row. */
static inline size_t output_rows(const struct engine *engine)
{
    return engine->pair.rows * bin_slots(&engine->network->inputs);
}

/* The sites that each row of the site tower has outputs for. */
static inline size_t site_row_outputs(const struct engine *engine)
{
    return tensor_length(&engine->site, engine->site.tower->count);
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
    return (struct grid){divide_up(count, engine->shape->group_size), 1, 1};
}

/* As in kernels/image.cl. */
static inline struct grid pairs_grid(const struct engine *engine, size_t length)
{
    const struct kernel_shape *shape = engine->shape;
    return (struct grid){divide_up(engine->pairs, shape->vector * shape->group_size),
                         divide_up(length, shape->bin_span), engine->window_count};
}

#define WINDOW_ARGUMENTS(engine)                                                                   \
    ARG_BUFFER((engine)->images), ARG_BUFFER((engine)->windows), ARG_INT((engine)->pairs)
#define PICK_ARGUMENTS(engine, layer, length)                                                      \
    WINDOW_ARGUMENTS(engine), ARG_INT((layer)->outputs), ARG_INT((layer)->margin),                 \
        ARG_INT((engine)->site.tower->outputs), ARG_INT((layer)->first),                           \
        ARG_INT(site_row_outputs(engine)), ARG_INT((engine)->site.pitch), ARG_INT(length),         \
        ARG_INT((engine)->pair.pitch)

#endif
