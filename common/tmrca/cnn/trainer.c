#include "tmrca/cnn/trainer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/random.h"

enum { WARM_UP_STEPS = 100, VALIDATION_SITES = 1 << 21, VALIDATION_SEED = 1 };

struct trainer {
    struct model *model;
    const struct training *training;
    struct engine engine;
    struct sampler lessons, held_out;
    struct output *log;
    double started;
};

/* Sums over the validation sites, and then means. */
struct marks {
    double loss, weight;
    double log_error, deviance;
    double error, truth; /* in the network's unit of time */
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double share_done(const struct trainer *trainer)
{
    const struct training *training = trainer->training;
    double share = (double)trainer->model->progress.step / (double)training->steps;
    if (!(training->minutes > 0)) return share;
    return fmax(share, (seconds_now() - trainer->started) / (60 * training->minutes));
}

static enum pair_kind kind_in_epoch(const struct training *training, int64_t epoch)
{
    bool related = training->sampling == SAMPLE_ALTERNATELY ? epoch % 2 : training->sampling;
    return related ? PAIRS_RELATED : PAIRS_UNIFORM;
}

static struct label_sums run_forward(struct engine *engine, const struct sampler *sampler, int slot,
                                     enum pair_kind kind, uint64_t seed)
{
    struct label_sums sums = sampler_fill(sampler, engine, slot, kind, seed);
    engine_run_sites(engine, slot, engine->size.outputs);
    engine_run_pairs(engine, slot, engine->pair.rows, engine->size.outputs);
    learn_loss(engine, slot, sums.weight, sums.broken);
    return sums;
}

static void mark_row(struct marks *marks, struct sheet results, struct sheet labels, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (line_of(labels, LABEL_WEIGHT)[i] == 0) continue;
        float log_truth = line_of(labels, LABEL_TIME)[i], truth = expf(log_truth);
        float log_mean = line_of(results, 0)[i], mean = expf(log_mean);
        marks->log_error += fabsf(log_truth - log_mean);
        marks->deviance += truth / mean - 1 - (log_truth - log_mean);
        marks->error += fabsf(truth - mean);
        marks->truth += truth;
    }
}

/* On the same windows every time, but not so many that it outlasts an epoch. */
static int mark(struct trainer *trainer, struct marks *marks)
{
    struct engine *engine = &trainer->engine;
    size_t batches = divide_up(VALIDATION_SITES, engine->pair.rows * engine->size.outputs);
    *marks = (struct marks){0};
    engine->batch_statistics = false;
    for (size_t batch = 0; batch < MIN(batches, (size_t)trainer->training->epoch); batch++) {
        enum pair_kind kind = kind_in_epoch(trainer->training, (int64_t)batch);
        double weight =
            run_forward(engine, &trainer->held_out, 0, kind, VALIDATION_SEED + batch).weight;
        if (engine_await(engine, 0) < 0) return -1;
        marks->loss += weight * learn_last_loss(engine, 0);
        marks->weight += weight;
        engine_predict(engine, 0, 0);
        if (engine_await(engine, 0) < 0) return -1;
        for (size_t row = 0; row < engine->pair.rows; row++)
            mark_row(marks, engine_results(engine, 0, row), learn_labels(engine, 0, row),
                     engine->size.outputs);
    }
    marks->loss /= marks->weight;
    marks->log_error /= marks->weight;
    marks->deviance /= marks->weight;
    return 0;
}

/* The gamma shape that fits a mean deviance best, to 1.5% (Minka 2002). */
static double shape_for(double deviance)
{
    double s = fmin(fmax(deviance, 1e-3), 10);
    return (3 - s + sqrt((s - 3) * (s - 3) + 24 * s)) / (12 * s);
}

static int write_row(struct trainer *trainer, double loss, const struct marks *marks)
{
    const struct progress *progress = &trainer->model->progress;
    double figures[] = {progress->seconds, loss, marks->loss, marks->log_error,
                        marks->error / marks->truth};
    output_integer(trainer->log, progress->step);
    for (size_t i = 0; i < COUNT_OF(figures); i++) output_real(trainer->log, figures[i]);
    output_text(trainer->log, progress->stale ? "no" : "yes");
    output_end_row(trainer->log);
    return output_flush(trainer->log);
}

/* The paper's loss moves with its task weights, so there the log error picks the best. */
static int validate(struct trainer *trainer, double loss)
{
    struct model *model = trainer->model;
    struct progress *progress = &model->progress;
    struct engine *engine = &trainer->engine;
    size_t total = model->network.total;
    struct marks marks;
    if (mark(trainer, &marks) < 0 ||
        queue_read(engine->queue, engine->parameters, 0, total, progress->state) < 0 ||
        queue_read(engine->queue, engine->moments, 0, 2 * model->network.trained,
                   progress->state + total) < 0)
        return -1;
    double score = model->network.loss == LOSS_PAPER ? marks.log_error : marks.loss;
    if (!isfinite(score)) return fail("the loss is no longer finite; try a lower --rate");
    progress->seconds = seconds_now() - trainer->started;
    progress->stale++;
    if (progress->step == 0 || score < progress->best) {
        memcpy(model->parameters, progress->state, total * sizeof(float));
        model->shape = shape_for(marks.deviance);
        progress->best = score;
        progress->stale = 0;
    }
    const char *checkpoint = trainer->training->checkpoint;
    if (checkpoint && model_save(model, checkpoint) < 0) return -1;
    return write_row(trainer, loss, &marks);
}

static double rate_now(const struct trainer *trainer)
{
    double step = (double)trainer->model->progress.step, rate = trainer->training->rate;
    if (trainer->training->schedule == SCHEDULE_CONSTANT) return rate;
    double warm_up = fmin(WARM_UP_STEPS, (double)trainer->training->steps / 10);
    return rate * fmin(1, (step + 1) / warm_up) * fmax(1 - share_done(trainer), 0);
}

/* The host fills one slot while the device works on the other. */
static int run_epoch(struct trainer *trainer, double *mean_loss)
{
    const struct training *training = trainer->training;
    struct engine *engine = &trainer->engine;
    int64_t *step = &trainer->model->progress.step, first = *step;
    enum pair_kind kind = kind_in_epoch(training, first / training->epoch);
    double sum = 0;
    int slot = 0;
    engine->batch_statistics = true;
    do {
        run_forward(engine, &trainer->lessons, slot, kind,
                    random_mix((uint64_t)training->seed) + (uint64_t)*step);
        learn_backward(engine, false);
        learn_step(engine, *step + 1, rate_now(trainer), training->clip);
        queue_mark(engine->queue, &engine->done[slot]);
        slot = !slot;
        if (engine_await(engine, slot) < 0) return -1;
        if ((*step)++ > first) sum += learn_last_loss(engine, slot);
        report_progress("training", share_done(trainer));
    } while (*step % training->epoch && share_done(trainer) < 1);
    if (engine_await(engine, !slot) < 0) return -1;
    *mean_loss = (sum + learn_last_loss(engine, !slot)) / (double)(*step - first);
    return 0;
}

static int run_epochs(struct trainer *trainer, bool resumed)
{
    const struct progress *progress = &trainer->model->progress;
    int64_t patience = trainer->training->patience;
    output_printf(trainer->log,
                  "step\tseconds\tloss\tvalidation_loss\tlog_error\trelative_error\tbest\n");
    if (!resumed && validate(trainer, NAN) < 0) return -1;
    while (share_done(trainer) < 1 && !(patience && progress->stale >= patience)) {
        double loss;
        if (run_epoch(trainer, &loss) < 0 || validate(trainer, loss) < 0) return -1;
    }
    return 0;
}

int train(struct model *model, const struct kernels *kernels, const struct corpus *lessons,
          const struct corpus *held_out, const struct training *training, struct output *log)
{
    const struct network *network = &model->network;
    struct progress *progress = &model->progress;
    struct trainer trainer = {.model = model, .training = training, .log = log};
    struct engine_size size = {(size_t)training->windows, (size_t)training->pairs,
                               (size_t)training->sites, true};
    bool resumed = progress->state != NULL;
    trainer.lessons = sampler_new(lessons, training->threads);
    trainer.held_out = sampler_new(held_out, training->threads);
    trainer.started = seconds_now() - progress->seconds;
    if (!resumed) {
        progress->state = NEW(float, model_state_count(model));
        memcpy(progress->state, model->parameters, network->total * sizeof(float));
    }
    int result = engine_open(&trainer.engine, kernels, network, progress->state, size);
    if (result == 0)
        queue_write(trainer.engine.queue, trainer.engine.moments, 0, 2 * network->trained,
                    progress->state + network->total);
    if (result == 0 && training->optimiser == OPTIMISER_MUON) learn_use_muon(&trainer.engine);
    if (result == 0) result = run_epochs(&trainer, resumed);
    engine_close(&trainer.engine);
    free(trainer.lessons.tickets);
    free(trainer.held_out.tickets);
    free(progress->state);
    progress->state = NULL;
    return result;
}
