/* cnn-train: fit a network to streams with true TMRCAs. */
#include <string.h>

#include "tmrca/cnn/train_run.h"

static struct cli_args parse(struct train_options *o, int argc, char **argv)
{
    struct training *to = &o->training;
    const struct cli_option options[] = {
        CLI_OUTPUT_FILE('o', "output", "MODEL", &o->output, "write the model here (required)"),
        CLI_TEXT(0, "init", "MODEL", &o->init, "start from sequence, array, imputed or a file"),
        CLI_TEXT(0, "architecture", "NAME", &o->architecture,
                 "sequence (default), array, published, published-haplotypes, or a file"),
        CLI_INT(0, "dilation", "N", &o->dilation, 1, 500, "of the published first layer"),
        CLI_CHOICE(0, "loss", "gamma|paper", &o->loss, "default: the architecture's"),
        CLI_CHOICE(0, "sampling", SAMPLING_NAMES, &to->sampling, "which pairs to learn from"),
        CLI_INT(0, "keep", "PAIRS", &o->keep, 1, 1e6, "of each chunk, in memory (default 128)"),
        CLI_LIST(0, "validation", "STREAM", &o->validation, "default: one chunk in twenty"),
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
        CLI_OUTPUT_FILE(0, "checkpoint", "FILE", &to->checkpoint,
                        "save the run here at each validation"),
        CLI_FLAG(0, "resume", &o->resume, "go on from the checkpoint, if there is one"),
        CLI_DEVICE(&o->device, &o->list_devices),
        CLI_END};
    const struct cli_tool tool = {"cnn-train", "-o MODEL [STREAM]...",
                                  "Train a model for cnn-tmrca on streams from true-tmrca.",
                                  CLI_ANY_NUMBER, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    to->threads = args.threads;
    if (o->list_devices) return args;
    if (!o->output || strcmp(o->output, "-") == 0) cli_misuse("name the model's file with -o");
    if (o->resume && !to->checkpoint) cli_misuse("--resume needs --checkpoint");
    if (o->init && (o->architecture || o->dilation || o->loss != UNSET))
        cli_misuse("--init brings its own architecture, dilation and loss");
    return args;
}

int main(int argc, char **argv)
{
    struct train_options o = {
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
    struct cli_args args = parse(&o, argc, argv);
    if (o.list_devices) return cli_status(device_list());
    int result = train_model(&o, &args);
    strings_free(&o.validation);
    return cli_status(result);
}
