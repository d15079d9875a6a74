#include "tmrca/cnn/predictor.h"

#include <math.h>

#include "stream/codes.h"

/* A processor's pass stays in its second cache; a GPU's must fill the device. */
enum { CPU_SITES = 1536, CPU_ROWS = 4, GPU_SITES = 8192, GPU_ROWS = 16 };

/* Some rows of one tile. */
struct pass {
    struct window window;
    size_t first_row, rows;
};

int predictor_open(struct predictor *predictor, const struct kernels *kernels,
                   const struct model *model, size_t tile)
{
    size_t context = 2 * model->network.pair.margin;
    size_t sites = kernels->device.type == DEVICE_CPU ? CPU_SITES : GPU_SITES;
    struct engine_size size = {1, kernels->device.type == DEVICE_CPU ? CPU_ROWS : GPU_ROWS, tile,
                               false};
    if (!tile) size.outputs = 4 * context < sites ? sites - context : GPU_SITES;
    *predictor = (struct predictor){.paper_log_shape = logf((float)MAX(model->shape, 1e-3))};
    return engine_open(&predictor->engine, kernels, &model->network, model->parameters, size);
}

void predictor_close(struct predictor *predictor)
{
    engine_close(&predictor->engine);
}

static int offer_tile(struct predictor *predictor, const struct panel *panel, size_t tile,
                      struct window window)
{
    struct engine *engine = &predictor->engine;
    const struct network *network = engine->network;
    if (!network->site.count) return 0;
    cl_mem *offers = &predictor->offers[MIN(tile, KEPT_TILES)];
    if (!*offers) *offers = engine_new_offers(engine);
    *engine_offers(engine) = *offers;
    if (tile < predictor->tiles_kept) return 0;
    if (queue_finish(engine->queue) < 0) return -1; /* the last tile's inputs may be in use */
    inputs_of_sites(panel, window_widen(window, network->pair.margin + network->site.margin),
                    engine_input(&engine->site, 0, 0));
    engine_run_sites(engine, 0, window.count);
    predictor->tiles_kept = MIN(tile + 1, KEPT_TILES);
    return 0;
}

static void submit(struct predictor *predictor, int slot, const struct panel *panel,
                   const struct track *tracks, struct pass pass)
{
    struct engine *engine = &predictor->engine;
    struct window wide = window_widen(pass.window, engine->network->pair.margin);
    for (size_t row = 0; row < pass.rows; row++)
        inputs_of_pair(panel, &tracks[pass.first_row + row], wide,
                       engine_input(&engine->pair, slot, row));
    engine_run_pairs(engine, slot, pass.rows, pass.window.count);
    engine_predict(engine, slot, predictor->paper_log_shape);
}

/* NaN gives `least`. */
static inline int32_t round_within(float value, float least, float most)
{
    value = value > least ? value : least;
    return (int32_t)((value < most ? value : most) + 0.5F);
}

static bool encode(struct sheet results, size_t count, double time_unit, struct estimate to)
{
    const float *means = line_of(results, 0), *shapes = line_of(results, 1);
    const float *chances = line_of(results, 2);
    float grains = (float)MEAN_PER_OCTAVE / MEAN_GRAIN, most = (float)MEAN_CODES / MEAN_GRAIN - 1;
    float origin = (float)(log2(time_unit) + MEAN_OFFSET) * grains;
    int broken = 0;
    for (size_t i = 0; i < count; i++) {
        float mean = means[i] * (grains * (float)M_LOG2E) + origin;
        to.mean[i] = (uint16_t)(round_within(mean, 1, most) * MEAN_GRAIN);
        broken |= mean != mean;
    }
    for (size_t i = 0; i < count; i++) {
        float shape = (shapes[i] * (float)M_LOG2E + SHAPE_OFFSET) * SHAPE_PER_OCTAVE;
        to.shape[i] = (uint8_t)round_within(shape, 0, SHAPE_CODES - 1);
    }
    for (size_t i = 0; i < count; i++)
        to.breakpoint[i] = (uint16_t)round_within(chances[i] * SURE, 0, SURE);
    return !broken;
}

static int collect(struct predictor *predictor, int slot, const struct panel *panel,
                   const struct estimate *estimates, struct pass pass)
{
    if (engine_await(&predictor->engine, slot) < 0) return -1;
    for (size_t row = 0; row < pass.rows; row++) {
        const struct estimate *whole = &estimates[pass.first_row + row];
        ptrdiff_t first = pass.window.first;
        struct estimate to = {whole->mean + first, whole->breakpoint + first, whole->shape + first};
        if (!encode(engine_results(&predictor->engine, slot, row), pass.window.count,
                    panel->time_unit, to))
            return fail("%s: the network's output is not a number", panel->chunk->contig);
    }
    return 0;
}

/* While the device works on one pass, the host reads the one before and prepares the next. */
int predictor_run(struct predictor *predictor, const struct panel *panel, struct span span,
                  const struct track *tracks, const struct estimate *estimates, size_t count)
{
    struct engine_size size = predictor->engine.size;
    struct pass last = {0};
    int slot = 0;
    for (size_t tile = 0, first = span.first; first < span.end; tile++, first += size.outputs) {
        struct window window = {(ptrdiff_t)first, MIN(size.outputs, span.end - first)};
        if (offer_tile(predictor, panel, tile, window) < 0) return -1;
        for (size_t row = 0; row < count; row += size.per_group) {
            struct pass pass = {window, row, MIN(size.per_group, count - row)};
            submit(predictor, slot, panel, tracks, pass);
            slot = !slot;
            if (collect(predictor, slot, panel, estimates, last) < 0) return -1;
            last = pass;
        }
    }
    return collect(predictor, !slot, panel, estimates, last);
}
