#include "analysis/scan/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/order.h"
#include "popgen/history.h"

/* By the default ages, neutral pairs have had this much coalescent time, and then twice as much. */
static const double YOUNGEST = 0.005;
enum { DEFAULT_AGES = 7 };

void settings_set_ages(struct scan_settings *settings, bool given, const struct header *header)
{
    struct scan_rules *rules = &settings->rules;
    struct clock clock = {.sizes = header_sizes(header)};
    rules->tested = true;
    rules->age_count = 0;
    if (!is_fair_sample(header->pair_choice) && header->pair_choice != PAIRS_WITHIN) return;
    for (uint32_t k = 0; given && k < rules->threshold_count; k++)
        rules->ages[rules->age_count++] = rules->thresholds[k];
    for (int k = 0; !given && k < DEFAULT_AGES; k++) {
        double age = round_to_digits(clock_generations(&clock, ldexp(YOUNGEST, k)), 2);
        age = fmin(fmax(age, 1), MOST_THRESHOLD);
        if (!k || age > rules->ages[rules->age_count - 1]) rules->ages[rules->age_count++] = age;
    }
    qsort(rules->ages, rules->age_count, sizeof *rules->ages, compare_double);
}

void settings_free(struct scan_settings *settings)
{
    strings_free(&settings->group_names);
    FREE_ALL(settings->group_samples, settings->populations, settings->groups);
    *settings = (struct scan_settings){0};
}

static size_t rules_size(const struct scan_rules *rules)
{
    return rules->tested ? sizeof *rules : offsetof(struct scan_rules, age_count);
}

static size_t samples_size(const struct scan_rules *rules)
{
    return rules->tested ? rules->group_count * sizeof(uint32_t) : 0;
}

struct bytes settings_encode(const struct scan_settings *settings)
{
    struct bytes stored = {0};
    bytes_append(&stored, &settings->rules, rules_size(&settings->rules));
    bytes_append(&stored, settings->group_samples, samples_size(&settings->rules));
    for (size_t i = 0; i < settings->group_names.count; i++)
        bytes_append(&stored, settings->group_names.items[i],
                     strlen(settings->group_names.items[i]) + 1);
    return stored;
}

static bool are_times(const double *times, uint64_t count)
{
    if (count > MOST_THRESHOLDS) return false;
    for (size_t k = 0; k < count; k++)
        if (!(times[k] >= 1 && times[k] <= MOST_THRESHOLD)) return false;
    return true;
}

static bool rules_are_sound(const struct scan_rules *rules)
{
    if (!are_times(rules->thresholds, rules->threshold_count) ||
        !are_times(rules->ages, rules->age_count))
        return false;
    for (size_t k = 1; k < rules->age_count; k++)
        if (rules->ages[k] <= rules->ages[k - 1]) return false;
    return rules->step > 0 && rules->window > 0 && rules->window <= MOST_POSITION &&
           rules->window % rules->step == 0 && rules->window / rules->step <= MOST_STEPS_A_WINDOW &&
           rules->threshold_count > 0 && rules->tested <= 1;
}

bool settings_decode(struct scan_settings *settings, const struct bytes *stored)
{
    struct scan_rules *rules = &settings->rules;
    settings_free(settings);
    if (stored->size < rules_size(rules)) return false;
    memcpy(rules, stored->data, rules_size(rules));
    if (stored->size < rules_size(rules) + samples_size(rules)) return false;
    memcpy(rules, stored->data, rules_size(rules));
    const char *samples = (const char *)stored->data + rules_size(rules);
    settings->group_samples = memcpy(xcalloc(1, samples_size(rules)), samples, samples_size(rules));
    const char *name = samples + samples_size(rules);
    const char *end = (const char *)stored->data + stored->size;
    if (name < end && end[-1]) return false;
    for (; name < end; name += strlen(name) + 1) strings_add(&settings->group_names, name);
    return rules_are_sound(rules) && rules->group_count == MAX(settings->group_names.count, 1);
}
