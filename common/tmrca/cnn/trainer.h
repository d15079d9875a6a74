/* The training loop: steps on random batches, with validation, early stopping and checkpoints. */
#ifndef COALPIPE_TMRCA_CNN_TRAINER_H
#define COALPIPE_TMRCA_CNN_TRAINER_H

#include "base/output.h"
#include "tmrca/cnn/model.h"
#include "tmrca/cnn/sampler.h"

#define SAMPLING_NAMES "uniform|related|alternate"
enum sampling { SAMPLE_UNIFORM, SAMPLE_RELATED, SAMPLE_ALTERNATELY /* epoch by epoch */ };
#define SCHEDULE_NAMES "decay|constant"
enum schedule { SCHEDULE_DECAY, SCHEDULE_CONSTANT };

#define OPTIMISER_NAMES "muon|adam"
enum optimiser { OPTIMISER_MUON, OPTIMISER_ADAM };

struct training {
    int64_t steps, epoch; /* in all, and from one validation to the next */
    int64_t patience;     /* epochs without gain; 0 for any number */
    double minutes;       /* 0 for no limit */
    double rate, clip;
    int optimiser, schedule, sampling;
    int64_t windows, pairs, sites; /* a batch's windows, and the pairs and sites of each */
    int64_t seed;
    const char *checkpoint; /* or NULL */
    int threads;
};

/* Go on from the model's parameters, or from its progress if it has any, and leave it finished,
 * with the parameters that validated best. Writes a row to `log` for each validation. */
int train(struct model *model, const struct kernels *kernels, struct corpus *learnt,
          struct corpus *held_out, const struct training *training, struct output *log);

#endif
