#include "tmrca/cnn/train_run.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/overwrite.h"
#include "tmrca/cnn/shipped.h"
#include "tmrca/gamma/constants.h"

struct train_run {
    const struct train_options *options;
    struct training training; /* with the defaults filled in */
    struct model model;
    float *filter; /* the model's constants for it */
    struct kernels kernels;
    struct corpus learnt, held_out;
};

static int start_afresh(struct train_run *state, size_t dilation)
{
    struct model *model = &state->model;
    const char *name = state->options->architecture ? state->options->architecture : "sequence";
    if (shipped_architecture(&model->network, name, dilation) < 0) return -1;
    if (state->options->loss != UNSET) model->network.loss = (enum loss_kind)state->options->loss;
    model->parameters = xrealloc(model->parameters, model->network.total, sizeof(float));
    network_initialise(&model->network, (uint64_t)state->training.seed, model->parameters);
    return 0;
}

/* Transfer learning keeps the layers and the filter that they refine, and starts the optimiser and
 * the task weights anew. */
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

static int choose_model(struct train_run *state)
{
    struct model *model = &state->model;
    const char *checkpoint = state->training.checkpoint;
    if (state->options->resume && access(checkpoint, F_OK) == 0) {
        reading_own_output(true);
        int result = model_load(model, checkpoint);
        reading_own_output(false);
        if (result < 0) return -1;
        return model->progress.state ? 0 : fail("%s is a finished model: use --init", checkpoint);
    }
    if (state->options->resume)
        report_note("%s does not exist yet: starting from the beginning", checkpoint);
    if (state->options->init) return start_from(model, state->options->init);
    if (start_afresh(state, 1) < 0) return -1;
    if (inputs_use_filter(&model->network.inputs)) gamma_constants_shipped(&model->filter);
    return 0;
}

/* The paper's loss comes with the paper's optimiser and sampling. */
static void choose_defaults(struct train_run *state)
{
    struct training *training = &state->training;
    bool paper = state->model.network.loss == LOSS_PAPER;
    bool shared = state->model.network.site.count > 0;
    int64_t context = 2 * (int64_t)state->model.network.pair.margin;
    if (training->sampling == UNSET)
        training->sampling = paper ? SAMPLE_ALTERNATELY : SAMPLE_UNIFORM;
    if (training->schedule == UNSET)
        training->schedule = paper ? SCHEDULE_CONSTANT : SCHEDULE_DECAY;
    if (training->optimiser == UNSET) training->optimiser = paper ? OPTIMISER_ADAM : OPTIMISER_MUON;
    if (training->rate == UNSET) training->rate = paper || state->options->init ? 1e-3 : 6e-3;
    if (training->clip == UNSET) training->clip = paper ? 1e30 : 1;
    if (training->steps == UNSET) training->steps = training->minutes > 0 ? INT32_MAX : 10000;
    if (training->pairs == UNSET) training->pairs = shared ? 6 : 1;
    if (training->sites == UNSET) training->sites = MAX(640, context);
}

static int load_data(struct train_run *state, const struct cli_args *args)
{
    int sampling = state->training.sampling;
    size_t keep = (size_t)state->options->keep;
    struct corpus_options options = {
        &state->model.network,
        state->filter,
        {sampling == SAMPLE_RELATED ? 0 : keep, sampling == SAMPLE_UNIFORM ? 0 : keep},
        (uint64_t)state->training.seed,
        args->threads,
    };
    if (corpus_load(&state->learnt, args->operands, args->count, &options) < 0) return -1;
    if (!state->options->validation.count) return corpus_hold_out(&state->learnt, &state->held_out);
    options.seed = 0;
    return corpus_load(&state->held_out, (const char *const *)state->options->validation.items,
                       state->options->validation.count, &options);
}

/* The published network's first layer spans 5 cM, and so depends on the data. */
static int fit_dilation(struct train_run *state)
{
    if (state->options->init || state->model.progress.state) return 0;
    double dilation = ceil(corpus_sites_in_window(&state->learnt) / 1402);
    if (start_afresh(state, (size_t)(state->options->dilation ? (double)state->options->dilation
                                                              : fmin(dilation, 500))) < 0)
        return -1;
    state->training = state->options->training;
    choose_defaults(state);
    return 0;
}

static void record_training(struct train_run *state, size_t streams)
{
    const struct training *training = &state->training;
    char *note = xformat("cnn-train " COALPIPE_VERSION ": %zu streams, seed %lld, %lld steps of "
                         "%lld x %lld x %lld, rate %g, on %s",
                         streams, (long long)training->seed, (long long)state->model.progress.step,
                         (long long)training->windows, (long long)training->pairs,
                         (long long)training->sites, training->rate, state->kernels.device.name);
    strings_add(&state->model.notes, note);
    free(note);
}

static int run(struct train_run *state, const struct cli_args *args, struct output *out)
{
    if (choose_model(state) < 0 ||
        kernels_open(&state->kernels, state->options->device, args->threads) < 0)
        return -1;
    if (state->model.filter.size && !(state->filter = gamma_constants_load(&state->model.filter)))
        return -1;
    choose_defaults(state);
    if (load_data(state, args) < 0 || fit_dilation(state) < 0) return -1;
    for (size_t i = 0; i < state->learnt.count; i++)
        scope_widen(&state->model.scope, &state->learnt.chunks[i]->scope);
    struct output *log = output_open(NULL, OUTPUT_TEXT);
    if (!log) return -1;
    int result = train(&state->model, &state->kernels, &state->learnt, &state->held_out,
                       &state->training, log);
    if (output_close(log, result) < 0) return -1;
    record_training(state, args->count);
    model_write(&state->model, out);
    return 0;
}

/* The model's file is opened first, so that a bad path does not cost a whole run. */
int train_model(const struct train_options *options, const struct cli_args *args)
{
    struct train_run state = {.options = options, .training = options->training};
    struct output *out = output_open(options->output, OUTPUT_BINARY);
    int result = out ? output_close(out, run(&state, args, out)) : -1;
    corpus_free(&state.learnt);
    corpus_free(&state.held_out);
    free(state.filter);
    kernels_close(&state.kernels);
    model_free(&state.model);
    return result;
}
