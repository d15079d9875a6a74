#include "tmrca/gamma/rare_events.h"

#include <stdlib.h>
#include <string.h>

void rare_events_list(struct rare_events *events, const struct rare_alleles *rare,
                      const uint32_t *site_steps, uint32_t steps, uint32_t first_site,
                      uint32_t end_site, const struct pair *pairs, uint32_t count)
{
    size_t most = 0, buckets = steps / BUCKET_STEPS + 1;
    for (const struct pair *p = pairs; p < pairs + count; p++)
        most += rare->starts[p->a + 1] - rare->starts[p->a] + rare->starts[p->b + 1] -
                rare->starts[p->b];
    RESERVE(events->at, events->capacity, 2 * most + 1);
    events->unsorted = events->at + most;
    uint32_t *first = events->first = xrealloc(events->first, buckets + 2, sizeof *first);
    memset(first, 0, (buckets + 2) * sizeof *first);

    struct rare_event *end = events->unsorted;
    for (uint32_t i = 0; i < count; i++) {
        struct rare_cursor at = rare_cursor_of(rare, pairs[i].a, pairs[i].b);
        at.a = rare_allele_from(at.a, at.a_end, first_site),
        at.a_end = rare_allele_from(at.a, at.a_end, end_site);
        at.b = rare_allele_from(at.b, at.b_end, first_site),
        at.b_end = rare_allele_from(at.b, at.b_end, end_site);
        while (rare_cursor_next(&at))
            *end++ =
                (struct rare_event){.site = at.allele, .pair = (uint16_t)i, .shared = at.shared};
    }
    for (struct rare_event *event = events->unsorted; event < end; event++)
        first[(event->step = site_steps[event->site]) / BUCKET_STEPS + 2]++;
    for (size_t b = 2; b < buckets + 2; b++) first[b] += first[b - 1];
    for (const struct rare_event *event = events->unsorted; event < end; event++)
        events->at[first[event->step / BUCKET_STEPS + 1]++] = *event;
}

void rare_events_free(struct rare_events *events)
{
    FREE_ALL(events->at, events->first);
    *events = (struct rare_events){0};
}
