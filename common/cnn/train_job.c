#include "cnn/train_job.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/overwrite.h"
#include "cnn/shipped.h"
#include "filter/model.h"

struct job {
    const struct train_options *options;
    struct training training; /* with the defaults filled in */
    struct model model;
    struct kernels kernels;
    struct corpus lessons, held_out;
};

static int start_afresh(struct job *job, size_t dilation)
{
    struct model *model = &job->model;
    const char *name = job->options->architecture ? job->options->architecture : "sequence";
    if (shipped_architecture(&model->network, name, dilation) < 0) return -1;
    if (job->options->loss != UNSET) model->network.loss = (enum loss_kind)job->options->loss;
    model->parameters = xrealloc(model->parameters, model->network.total, sizeof(float));
    network_initialise(&model->network, (uint64_t)job->training.seed, model->parameters);
    return 0;
}

/* Transfer learning keeps the layers, and starts the optimiser and the task weights anew. */
static int start_from(struct model *model, const char *name)
{
    if (model_load(model, name) < 0) return -1;
    free(model->progress.state);
    model->progress = (struct progress){0};
    model->scope = (struct scope){0};
    for (size_t i = model->network.weights; i < model->network.trained; i++)
        model->parameters[i] = 0;
    return 0;
}

static int choose_model(struct job *job)
{
    struct model *model = &job->model;
    const char *checkpoint = job->training.checkpoint;
    if (job->options->resume && access(checkpoint, F_OK) == 0) {
        reading_own_output(true);
        int result = model_load(model, checkpoint);
        reading_own_output(false);
        if (result < 0) return -1;
        return model->progress.state ? 0 : fail("%s is a finished model: use --init", checkpoint);
    }
    if (job->options->resume)
        report_note("%s does not exist yet: starting from the beginning", checkpoint);
    if ((job->options->init ? start_from(model, job->options->init) : start_afresh(job, 1)) < 0)
        return -1;
    model->filter.size = 0;
    if (model->network.inputs->baseline >= 0) filter_models[0]->default_constants(&model->filter);
    return 0;
}

/* The paper's loss comes with the paper's optimiser and sampling. */
static void choose_defaults(struct job *job)
{
    struct training *training = &job->training;
    bool paper = job->model.network.loss == LOSS_PAPER;
    bool shared = job->model.network.site.count > 0;
    int64_t context = 2 * (int64_t)job->model.network.pair.margin;
    if (training->sampling == UNSET)
        training->sampling = paper ? SAMPLE_ALTERNATELY : SAMPLE_UNIFORM;
    if (training->schedule == UNSET)
        training->schedule = paper ? SCHEDULE_CONSTANT : SCHEDULE_DECAY;
    if (training->optimiser == UNSET) training->optimiser = paper ? OPTIMISER_ADAM : OPTIMISER_MUON;
    if (training->rate == UNSET) training->rate = paper || job->options->init ? 1e-3 : 6e-3;
    if (training->clip == UNSET) training->clip = paper ? 1e30 : 1;
    if (training->steps == UNSET) training->steps = training->minutes > 0 ? INT32_MAX : 10000;
    if (training->pairs == UNSET) training->pairs = shared ? 6 : 1;
    if (training->sites == UNSET) training->sites = MAX(640, context);
}

static int load_data(struct job *job, const struct cli_args *args)
{
    int sampling = job->training.sampling;
    size_t keep = (size_t)job->options->keep;
    struct corpus_options options = {
        job->model.network.inputs,
        &job->model.filter,
        {sampling == SAMPLE_RELATED ? 0 : keep, sampling == SAMPLE_UNIFORM ? 0 : keep},
        (uint64_t)job->training.seed,
        args->threads,
    };
    if (corpus_load(&job->lessons, args->operands, args->count, &options) < 0) return -1;
    if (!job->options->validation.count) return corpus_hold_out(&job->lessons, &job->held_out);
    options.seed = 0;
    return corpus_load(&job->held_out, (const char *const *)job->options->validation.items,
                       job->options->validation.count, &options);
}

/* The published network's first layer spans 5 cM, and so depends on the data. */
static int fit_dilation(struct job *job)
{
    if (job->options->init || job->model.progress.state) return 0;
    double dilation = ceil(corpus_sites_in_window(&job->lessons) / 1402);
    if (start_afresh(job, (size_t)(job->options->dilation ? (double)job->options->dilation
                                                          : fmin(dilation, 500))) < 0)
        return -1;
    job->training = job->options->training;
    choose_defaults(job);
    return 0;
}

static void record_training(struct job *job, size_t streams)
{
    const struct training *training = &job->training;
    char *note = xformat("cnn-train " COALPIPE_VERSION ": %zu streams, seed %lld, %lld steps of "
                         "%lld x %lld x %lld, rate %g, on %s",
                         streams, (long long)training->seed, (long long)job->model.progress.step,
                         (long long)training->windows, (long long)training->pairs,
                         (long long)training->sites, training->rate, job->kernels.device.name);
    strings_add(&job->model.notes, note);
    free(note);
}

static int run(struct job *job, const struct cli_args *args, struct output *out)
{
    if (choose_model(job) < 0 ||
        kernels_open(&job->kernels, job->options->device, args->threads) < 0)
        return -1;
    choose_defaults(job);
    if (load_data(job, args) < 0 || fit_dilation(job) < 0) return -1;
    for (size_t i = 0; i < job->lessons.count; i++)
        scope_widen(&job->model.scope, &job->lessons.lessons[i]->scope);
    struct output *log = output_open(NULL, OUTPUT_TEXT);
    if (!log) return -1;
    int result =
        train(&job->model, &job->kernels, &job->lessons, &job->held_out, &job->training, log);
    if (output_close(log, result) < 0) return -1;
    record_training(job, args->count);
    model_write(&job->model, out);
    return 0;
}

/* The model's file is opened first, so that a bad path does not cost a whole run. */
int train_model(const struct train_options *options, const struct cli_args *args)
{
    struct job job = {.options = options, .training = options->training};
    struct output *out = output_open(options->output, OUTPUT_BINARY);
    int result = out ? output_close(out, run(&job, args, out)) : -1;
    corpus_free(&job.lessons);
    corpus_free(&job.held_out);
    kernels_close(&job.kernels);
    model_free(&job.model);
    return result;
}
