#include "analysis/scan/settings.h"

#include <stdlib.h>
#include <string.h>

void settings_free(struct scan_settings *settings)
{
    strings_free(&settings->group_names);
    free(settings->populations);
    free(settings->groups);
    *settings = (struct scan_settings){0};
}

struct bytes settings_encode(const struct scan_settings *settings)
{
    struct bytes stored = {0};
    bytes_append(&stored, &settings->rules, sizeof settings->rules);
    for (size_t i = 0; i < settings->group_names.count; i++)
        bytes_append(&stored, settings->group_names.items[i],
                     strlen(settings->group_names.items[i]) + 1);
    return stored;
}

bool settings_decode(struct scan_settings *settings, const struct bytes *stored)
{
    struct scan_rules *rules = &settings->rules;
    settings_free(settings);
    if (stored->size < sizeof *rules) return false;
    memcpy(rules, stored->data, sizeof *rules);
    const char *name = (const char *)stored->data + sizeof *rules;
    const char *end = (const char *)stored->data + stored->size;
    if (name < end && end[-1]) return false;
    for (; name < end; name += strlen(name) + 1) strings_add(&settings->group_names, name);
    for (uint32_t k = 0; k < MIN(rules->threshold_count, MOST_THRESHOLDS); k++)
        if (!(rules->thresholds[k] >= 1 && rules->thresholds[k] <= 1e8)) return false;
    return rules->step > 0 && rules->window > 0 && rules->window <= MOST_POSITION &&
           rules->window % rules->step == 0 && rules->window / rules->step <= MOST_STEPS_A_WINDOW &&
           rules->threshold_count > 0 && rules->threshold_count <= MOST_THRESHOLDS &&
           rules->group_count == MAX(settings->group_names.count, 1);
}
