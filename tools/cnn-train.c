/* cnn-train: fit a network to streams with true TMRCAs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cnn/shipped.h"
#include "cnn/trainer.h"
#include "filter/model.h"

#define UNSET (-1)

struct job {
    struct training training;
    const char *output, *architecture, *init, *device;
    struct strings validation;
    int64_t keep, dilation;
    int loss;
    bool resume, list_devices;

    struct model model;
    struct kernels kernels;
    struct corpus lessons, held_out;
};

static int start_afresh(struct job *job, size_t dilation)
{
    struct model *model = &job->model;
    const char *name = job->architecture ? job->architecture : "sequence";
    if (shipped_architecture(&model->network, name, dilation) < 0) return -1;
    if (job->loss != UNSET) model->network.loss = (enum loss_kind)job->loss;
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
    if (job->resume && access(checkpoint, F_OK) == 0) {
        if (model_load(model, checkpoint) < 0) return -1;
        return model->progress.state ? 0 : fail("%s is a finished model: use --init", checkpoint);
    }
    if (job->resume) report_note("%s does not exist yet: starting from the beginning", checkpoint);
    if ((job->init ? start_from(model, job->init) : start_afresh(job, 1)) < 0) return -1;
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
    if (training->rate == UNSET) training->rate = paper || job->init ? 1e-3 : 6e-3;
    if (training->clip == UNSET) training->clip = paper ? 1e30 : 1;
    if (training->steps == UNSET) training->steps = training->minutes > 0 ? INT32_MAX : 10000;
    if (training->pairs == UNSET) training->pairs = shared ? 6 : 1;
    if (training->sites == UNSET) training->sites = MAX(640, context);
}

static int load_data(struct job *job, const struct cli_args *args)
{
    int sampling = job->training.sampling;
    size_t keep = (size_t)job->keep;
    struct corpus_options options = {
        job->model.network.inputs,
        &job->model.filter,
        {sampling == SAMPLE_RELATED ? 0 : keep, sampling == SAMPLE_UNIFORM ? 0 : keep},
        (uint64_t)job->training.seed,
        args->threads,
    };
    if (corpus_load(&job->lessons, args->operands, args->count, &options) < 0) return -1;
    if (!job->validation.count) return corpus_hold_out(&job->lessons, &job->held_out);
    options.seed = 0;
    return corpus_load(&job->held_out, (const char *const *)job->validation.items,
                       job->validation.count, &options);
}

/* The published network's first layer spans 5 cM, and so depends on the data. */
static int fit_dilation(struct job *job, struct training given)
{
    if (job->init || job->model.progress.state) return 0;
    double dilation = ceil(corpus_sites_in_window(&job->lessons) / 1402);
    if (start_afresh(job, (size_t)(job->dilation ? (double)job->dilation : fmin(dilation, 500))) <
        0)
        return -1;
    job->training = given;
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

/* The model's file is opened first, so that a bad path does not cost a whole run. */
static int run(struct job *job, const struct cli_args *args, struct output *out)
{
    struct training given = job->training;
    if (choose_model(job) < 0 || kernels_open(&job->kernels, job->device, args->threads) < 0)
        return -1;
    choose_defaults(job);
    if (load_data(job, args) < 0 || fit_dilation(job, given) < 0) return -1;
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

static struct cli_args parse(struct job *job, int argc, char **argv)
{
    struct training *to = &job->training;
    const struct cli_option options[] = {
        CLI_TEXT('o', "output", "MODEL", &job->output, "write the model here (required)"),
        CLI_TEXT(0, "init", "MODEL", &job->init, "start from sequence, array, imputed or a file"),
        CLI_TEXT(0, "architecture", "NAME", &job->architecture,
                 "sequence (default), array, published, published-haplotypes, or a file"),
        CLI_INT(0, "dilation", "N", &job->dilation, 1, 500, "of the published first layer"),
        CLI_CHOICE(0, "loss", "gamma|paper", &job->loss, "default: the architecture's"),
        CLI_CHOICE(0, "sampling", SAMPLING_NAMES, &to->sampling, "which pairs to learn from"),
        CLI_INT(0, "keep", "PAIRS", &job->keep, 1, 1e6, "of each chunk, in memory (default 128)"),
        CLI_LIST(0, "validation", "STREAM", &job->validation, "default: one chunk in twenty"),
        CLI_INT(0, "steps", "N", &to->steps, 1, INT32_MAX, "default 10000, without --minutes"),
        CLI_REAL(0, "minutes", "M", &to->minutes, 1e-3, 1e6, "train for this long"),
        CLI_INT(0, "epoch", "STEPS", &to->epoch, 1, 1e9, "between validations (default 1000)"),
        CLI_INT(0, "patience", "EPOCHS", &to->patience, 1, 1e9, "stop after so many without gain"),
        CLI_REAL(0, "rate", "X", &to->rate, 0, 1,
                 "learning rate (default 0.006, or 0.001 with --init)"),
        CLI_CHOICE(0, "optimiser", OPTIMISER_NAMES, &to->optimiser, "default muon"),
        CLI_CHOICE(0, "schedule", SCHEDULE_NAMES, &to->schedule, "of the rate"),
        CLI_REAL(0, "clip", "X", &to->clip, 1e-6, 1e30, "the gradient's greatest length"),
        CLI_INT(0, "windows", "N", &to->windows, 1, 1024, "in a batch (default 8)"),
        CLI_INT(0, "pairs", "N", &to->pairs, 1, 60, "in a window (default 6)"),
        CLI_INT(0, "sites", "N", &to->sites, 16, 1e6, "in a window (default 640)"),
        CLI_INT(0, "seed", "N", &to->seed, 0, 1e15, "default 1"),
        CLI_TEXT(0, "checkpoint", "FILE", &to->checkpoint, "save the run here at each validation"),
        CLI_FLAG(0, "resume", &job->resume, "go on from the checkpoint, if there is one"),
        CLI_DEVICE(&job->device, &job->list_devices),
        CLI_END};
    const struct cli_tool tool = {"cnn-train", "-o MODEL [STREAM]...",
                                  "Train a model for cnn-tmrca on streams from true-tmrca.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    to->threads = args.threads;
    if (job->list_devices) return args;
    if (!job->output || strcmp(job->output, "-") == 0) cli_misuse("name the model's file with -o");
    if (job->resume && !to->checkpoint) cli_misuse("--resume needs --checkpoint");
    if (job->init && (job->architecture || job->dilation || job->loss != UNSET))
        cli_misuse("--init brings its own architecture, dilation and loss");
    return args;
}

int main(int argc, char **argv)
{
    struct job job = {
        .training = {.steps = UNSET,
                     .epoch = 1000,
                     .rate = UNSET,
                     .clip = UNSET,
                     .optimiser = UNSET,
                     .schedule = UNSET,
                     .sampling = UNSET,
                     .windows = 8,
                     .pairs = UNSET,
                     .sites = UNSET,
                     .seed = 1},
        .keep = 128,
        .loss = UNSET,
    };
    struct cli_args args = parse(&job, argc, argv);
    if (job.list_devices) return cli_status(device_list());
    struct output *out = output_open(job.output, OUTPUT_BINARY);
    int result = out ? output_close(out, run(&job, &args, out)) : -1;
    corpus_free(&job.lessons);
    corpus_free(&job.held_out);
    kernels_close(&job.kernels);
    model_free(&job.model);
    strings_free(&job.validation);
    return cli_status(result);
}
