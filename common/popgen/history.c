#include "popgen/history.h"

#include <math.h>

/* In coalescent time. */
static double epoch_length(struct sizes sizes, uint32_t index)
{
    const struct epoch *epoch = &sizes.epochs[index];
    return index + 1 < sizes.count ? (epoch[1].generation - epoch->generation) / (2 * epoch->size)
                                   : INFINITY;
}

double clock_coalescent_time(struct clock *clock, double generations)
{
    const struct epoch *epochs = clock->sizes.epochs;
    while (clock->epoch + 1 < clock->sizes.count &&
           epochs[clock->epoch + 1].generation < generations)
        clock->start += epoch_length(clock->sizes, clock->epoch++);
    const struct epoch *epoch = &epochs[clock->epoch];
    return clock->start + (generations - epoch->generation) / (2 * epoch->size);
}

double clock_generations(struct clock *clock, double coalescent_time)
{
    for (double end;
         (end = clock->start + epoch_length(clock->sizes, clock->epoch)) <= coalescent_time &&
         clock->epoch + 1 < clock->sizes.count;
         clock->epoch++)
        clock->start = end;
    const struct epoch *epoch = &clock->sizes.epochs[clock->epoch];
    return epoch->generation + 2 * epoch->size * (coalescent_time - clock->start);
}

double history_ne(struct sizes sizes)
{
    double ne = 0, apart = 1; /* the chance that two lineages are still apart */
    for (uint32_t i = 0; i < sizes.count; i++) {
        double joining = -expm1(-epoch_length(sizes, i));
        ne += apart * joining * sizes.epochs[i].size;
        apart *= 1 - joining;
    }
    return ne;
}
