/* A run of cnn-train: choose the model and the defaults that suit it, load the data, and train. */
#ifndef COALPIPE_TMRCA_CNN_TRAIN_RUN_H
#define COALPIPE_TMRCA_CNN_TRAIN_RUN_H

#include "base/cli.h"
#include "tmrca/cnn/trainer.h"

#define UNSET (-1)

/* The options of cnn-train(1). Those whose defaults depend on the model are UNSET unless given. */
struct train_options {
    struct training training;
    const char *output, *architecture, *init, *device;
    struct strings validation;
    int64_t keep, dilation;
    int loss;
    bool resume, list_devices;
};

/* The operands are the streams. Returns 0, or -1 after reporting. */
int train_model(const struct train_options *options, const struct cli_args *args);

#endif
