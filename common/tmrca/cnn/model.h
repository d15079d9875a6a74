/* A network with its parameters, and its file; see coalpipe-model(5). */
#ifndef COALPIPE_TMRCA_CNN_MODEL_H
#define COALPIPE_TMRCA_CNN_MODEL_H

#include "base/output.h"
#include "tmrca/cnn/network.h"
#include "tmrca/cnn/scope.h"

/* Where an unfinished training run stands. */
struct progress {
    int64_t step, stale; /* steps taken, and validations since the best */
    double best, seconds;
    float *state; /* the latest parameters, then Adam's two moments; NULL in a finished model */
};

/* Owns all that it points to. */
struct model {
    struct network network;
    float *parameters;
    struct bytes filter; /* the constants of the filter that it refines, if it does */
    double shape;        /* of the intervals, under the paper's loss */
    struct scope scope;
    struct strings notes; /* how it was made */
    struct progress progress;
};

static inline size_t model_state_count(const struct model *model)
{
    return model->network.total + 2 * model->network.trained;
}

/* `name` is that of a built-in model, or a path. Free the model even if loading fails. */
int model_load(struct model *model, const char *name);
int model_decode(struct model *model, const char *bytes, size_t size, const char *name);
void model_free(struct model *model);

void model_encode(const struct model *model, kstring_t *bytes);
void model_write(const struct model *model, struct output *out);
int model_save(const struct model *model, const char *path);

/* The lines that start its file. */
void model_describe(const struct model *model, kstring_t *text);
/* Of its file, to tell one model's results from another's. */
uint32_t model_digest(const struct model *model);

#endif
