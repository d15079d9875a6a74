/* The rare alleles of a few pairs, in the order of the steps. They cost their carriers alone. */
#ifndef COALPIPE_TMRCA_GAMMA_RARE_EVENTS_H
#define COALPIPE_TMRCA_GAMMA_RARE_EVENTS_H

#include "stream/batch.h"

enum { BUCKET_STEPS = 16 };

struct rare_event {
    uint32_t site, step;
    uint16_t pair, shared;
};

/* Zeroed is empty. It keeps its memory from one listing to the next. */
struct rare_events {
    struct rare_event *at, *unsorted; /* each pair's ascend */
    uint32_t *first;                  /* of each BUCKET_STEPS steps, and the count at the end */
    size_t capacity;
};

/* Of the sites from `first_site` up to `end_site`. `site_steps` has the step of each site, which is
 * under `steps`. */
void rare_events_list(struct rare_events *events, const struct rare_alleles *rare,
                      const uint32_t *site_steps, uint32_t steps, uint32_t first_site,
                      uint32_t end_site, const struct pair *pairs, uint32_t count);
void rare_events_free(struct rare_events *events);

#endif
