#include "tmrca/cnn/trainer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/random.h"

enum { WARM_UP_STEPS = 100, VALIDATION_BINS = 1 << 21, VALIDATION_SEED = 1 };

struct trainer {
    struct model *model;
    const struct training *training;
    struct engine engine;
    struct sampler learnt, held_out;
    struct output *log;
    double started;
};

/* Sums over the validation sites, and then means. */
struct scores {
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

static void score_row(struct scores *scores, const float *log_means, const uint32_t *labels,
                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct label label = label_unpack(labels[i]);
        float weight = label.weight;
        if (weight == 0) continue;
        float log_truth = label.log2_time * (float)M_LN2, truth = expf(log_truth);
        float log_mean = log_means[i], mean = expf(log_mean);
        scores->log_error += weight * fabsf(log_truth - log_mean);
        scores->deviance += weight * (truth / mean - 1 - (log_truth - log_mean));
        scores->error += weight * fabsf(truth - mean);
        scores->truth += weight * truth;
    }
}

static int score_batch(struct sampler *sampler, struct scores *scores)
{
    struct engine *engine = sampler->engine;
    float loss;
    if (sampler_run(sampler) < 0 || learn_last_loss(engine, &loss) < 0) return -1;
    scores->loss += sampler->sums.weight * loss;
    scores->weight += sampler->sums.weight;
    float *log_means = engine_read_log_means(engine);
    if (!log_means) return -1;
    for (size_t row = 0, count = engine->size.outputs; row < output_rows(engine); row++)
        score_row(scores, log_means + row * count, sampler->labels + row * engine->pair.pitch,
                  count);
    free(log_means);
    return 0;
}

/* On the same windows every time, but not so many that it outlasts an epoch. */
static int score_batches(struct trainer *trainer, struct scores *scores)
{
    const struct training *training = trainer->training;
    size_t size = (size_t)(training->windows * training->pairs * training->sites);
    size_t batches = MIN(divide_up(VALIDATION_BINS, size), (size_t)training->epoch);
    *scores = (struct scores){0};
    trainer->engine.batch_statistics = false;
    for (size_t batch = 0; batch < batches; batch++) {
        sampler_draw(&trainer->held_out, kind_in_epoch(training, (int64_t)batch),
                     VALIDATION_SEED + batch);
        if (score_batch(&trainer->held_out, scores) < 0) return -1;
    }
    scores->loss /= scores->weight;
    scores->log_error /= scores->weight;
    scores->deviance /= scores->weight;
    return 0;
}

/* The gamma shape that fits a mean deviance best, to 1.5% (Minka 2002). */
static double shape_for(double deviance)
{
    double s = fmin(fmax(deviance, 1e-3), 10);
    return (3 - s + sqrt((s - 3) * (s - 3) + 24 * s)) / (12 * s);
}

static int write_row(struct trainer *trainer, double loss, const struct scores *scores)
{
    const struct progress *progress = &trainer->model->progress;
    double figures[] = {progress->seconds, loss, scores->loss, scores->log_error,
                        scores->error / scores->truth};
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
    struct scores scores;
    if (score_batches(trainer, &scores) < 0 ||
        queue_read(engine->queue, engine->parameters, 0, total, progress->state) < 0 ||
        queue_read(engine->queue, engine->moments, 0, 2 * model->network.trained,
                   progress->state + total) < 0)
        return -1;
    double score = model->network.loss == LOSS_PAPER ? scores.log_error : scores.loss;
    if (!isfinite(score)) return fail("the loss is no longer finite; try a lower --rate");
    progress->seconds = seconds_now() - trainer->started;
    progress->stale++;
    if (progress->step == 0 || score < progress->best) {
        memcpy(model->parameters, progress->state, total * sizeof(float));
        model->shape = shape_for(scores.deviance);
        progress->best = score;
        progress->stale = 0;
    }
    const char *checkpoint = trainer->training->checkpoint;
    if (checkpoint && model_save(model, checkpoint) < 0) return -1;
    return write_row(trainer, loss, &scores);
}

static double rate_now(const struct trainer *trainer)
{
    double step = (double)trainer->model->progress.step, rate = trainer->training->rate;
    if (trainer->training->schedule == SCHEDULE_CONSTANT) return rate;
    double warm_up = fmin(WARM_UP_STEPS, (double)trainer->training->steps / 10);
    return rate * fmin(1, (step + 1) / warm_up) * fmax(1 - share_done(trainer), 0);
}

static void draw_step(struct trainer *trainer, enum pair_kind kind)
{
    uint64_t seed = random_mix((uint64_t)trainer->training->seed);
    sampler_draw(&trainer->learnt, kind, seed + (uint64_t)trainer->model->progress.step);
}

/* The host draws the next batch while the device works on this one. */
static int run_epoch(struct trainer *trainer, double *mean_loss)
{
    const struct training *training = trainer->training;
    struct engine *engine = &trainer->engine;
    int64_t *step = &trainer->model->progress.step, first = *step;
    enum pair_kind kind = kind_in_epoch(training, first / training->epoch);
    double sum = 0;
    engine->batch_statistics = true;
    draw_step(trainer, kind);
    do {
        float loss;
        if (sampler_run(&trainer->learnt) < 0) return -1;
        learn_backward(engine, false);
        learn_step(engine, *step + 1, rate_now(trainer), training->clip);
        ++*step;
        draw_step(trainer, kind);
        if (learn_last_loss(engine, &loss) < 0) return -1;
        sum += loss;
        report_progress("training", share_done(trainer));
    } while (*step % training->epoch && share_done(trainer) < 1);
    *mean_loss = sum / (double)(*step - first);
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

static int open_sampler(struct trainer *trainer, struct sampler *sampler, struct corpus *corpus)
{
    const struct training *training = trainer->training;
    if (engine_check_rows(&trainer->engine, (size_t)(training->windows * training->pairs)) < 0)
        return -1;
    *sampler = sampler_new(corpus, &trainer->engine, (size_t)training->windows,
                           (size_t)training->pairs, training->threads);
    return corpus_upload(corpus, &trainer->engine);
}

static int open_trainer(struct trainer *trainer, const struct kernels *kernels,
                        struct corpus *learnt, struct corpus *held_out)
{
    const struct network *network = &trainer->model->network;
    const float *state = trainer->model->progress.state;
    struct engine *engine = &trainer->engine;
    struct engine_size size = {(size_t)trainer->training->sites, true};
    if (engine_open(engine, kernels, network, state, size) < 0 ||
        open_sampler(trainer, &trainer->learnt, learnt) < 0 ||
        open_sampler(trainer, &trainer->held_out, held_out) < 0)
        return -1;
    queue_write(engine->queue, engine->moments, 0, 2 * network->trained, state + network->total);
    if (trainer->training->optimiser == OPTIMISER_MUON) learn_use_muon(engine);
    trainer->started = seconds_now() - trainer->model->progress.seconds;
    return 0;
}

int train(struct model *model, const struct kernels *kernels, struct corpus *learnt,
          struct corpus *held_out, const struct training *training, struct output *log)
{
    struct progress *progress = &model->progress;
    struct trainer trainer = {.model = model, .training = training, .log = log};
    bool resumed = progress->state != NULL;
    if (!resumed) {
        progress->state = NEW(float, model_state_count(model));
        memcpy(progress->state, model->parameters, model->network.total * sizeof(float));
    }
    int result = open_trainer(&trainer, kernels, learnt, held_out);
    if (result == 0) result = run_epochs(&trainer, resumed);
    sampler_free(&trainer.learnt);
    sampler_free(&trainer.held_out);
    engine_close(&trainer.engine);
    free(progress->state);
    progress->state = NULL;
    return result;
}
