/* The examples from which mlp-train fits a small network. */
#ifndef COALPIPE_FIT_LESSON_H
#define COALPIPE_FIT_LESSON_H

enum lesson {
    LESSON_AGE,
    LESSON_POLARITY,
    LESSON_LOSS,
    LESSON_SWEEP,
    LESSON_VARIANT_NULL,
    LESSON_WINDOW_NULL
};
#define LESSONS "age|polarity|loss|sweep|variant-null|window-null"

/* In a file, each is followed by as many features as the lesson's network has inputs. */
struct example {
    float prior_log_mean, prior_mean_log;
    float branch[2]; /* the ends of the branch on which the mutation fell; see AGE_NETWORK */
    float prior_log_odds;
    /* By lesson: 1 if the allele is derived, else 0; the share of singletons that were lost; the
     * strength of selection; or the statistic whose null distribution is wanted. */
    float truth;
    float weight;
    float features[];
};

#endif
