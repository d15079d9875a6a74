#include "scan/plan.h"

#include <stdlib.h>
#include <string.h>

void plan_free(struct scan_plan *plan)
{
    strings_free(&plan->group_names);
    free(plan->populations);
    free(plan->groups);
    *plan = (struct scan_plan){0};
}

struct bytes plan_settings(const struct scan_plan *plan)
{
    struct bytes settings = {0};
    bytes_append(&settings, &plan->rules, sizeof plan->rules);
    for (size_t i = 0; i < plan->group_names.count; i++)
        bytes_append(&settings, plan->group_names.items[i], strlen(plan->group_names.items[i]) + 1);
    return settings;
}

bool plan_from_settings(struct scan_plan *plan, const struct bytes *settings)
{
    struct scan_rules *rules = &plan->rules;
    plan_free(plan);
    if (settings->size < sizeof *rules) return false;
    memcpy(rules, settings->data, sizeof *rules);
    const char *name = (const char *)settings->data + sizeof *rules;
    const char *end = (const char *)settings->data + settings->size;
    if (name < end && end[-1]) return false;
    for (; name < end; name += strlen(name) + 1) strings_add(&plan->group_names, name);
    for (uint32_t k = 0; k < MIN(rules->threshold_count, MOST_THRESHOLDS); k++)
        if (!(rules->thresholds[k] >= 1 && rules->thresholds[k] <= 1e8)) return false;
    return rules->step > 0 && rules->window > 0 && rules->window <= MOST_POSITION &&
           rules->window % rules->step == 0 && rules->window / rules->step <= MOST_STEPS_A_WINDOW &&
           rules->threshold_count > 0 && rules->threshold_count <= MOST_THRESHOLDS &&
           rules->group_count == MAX(plan->group_names.count, 1);
}
