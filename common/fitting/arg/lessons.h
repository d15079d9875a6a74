/* Examples for the networks of tmrca-arg, from the trees that it builds of a simulation. */
#ifndef COALPIPE_FITTING_ARG_LESSONS_H
#define COALPIPE_FITTING_ARG_LESSONS_H

#include "analysis/arg/networks.h"
#include "base/random.h"

/* A link's labels are the outputs that its network should give. A join's are these. */
enum { JOIN_MEAN, JOIN_MEAN_LOG, JOIN_SHARE };

struct arg_example {
    float features[LINK_FEATURES], labels[LINK_OUTPUTS];
};

struct arg_examples {
    struct arg_example *at;
    size_t count, capacity;
    struct random random;
};

/* Each adds examples from the first chunk of FOLDER/stream, whose samples are all diploid, and
 * FOLDER/genealogy.tsv.gz. Trees are built with `weights`, or for joins with the shipped ones from
 * a stream of TMRCAs. Returns 0, or -1 after reporting. */
int take_links(struct arg_examples *examples, const char *folder, const float *weights);
int take_joins(struct arg_examples *examples, const char *folder);

#endif
