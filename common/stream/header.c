#include "stream/header.h"

#include <stdlib.h>
#include <string.h>

void header_free(struct header *header)
{
    free(header->method);
    free(header->model.data);
    free(header->history);
    strings_free(&header->samples);
    populations_free(&header->populations);
    FREE_ALL(header->sample_ages, header->kept, header->held);
    free(header->region);
    strings_free(&header->commands);
    free(header->extra.data);
    *header = (struct header){0};
}

bool kept_knots_are_sound(const struct kept_knot *knots, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!(knots[i].share >= 0 && knots[i].share <= 1) ||
            !(knots[i].count > (i ? knots[i - 1].count : 0)) || knots[i].count > 2 * MOST_SAMPLES)
            return false;
    return count <= MOST_KEPT_KNOTS;
}

void populations_free(struct populations *populations)
{
    strings_free(&populations->names);
    free(populations->of_sample);
    populations->of_sample = NULL;
}

uint32_t population_number(const struct populations *populations, const char *name)
{
    for (uint32_t i = 0; i < populations->names.count; i++)
        if (!strcmp(populations->names.items[i], name)) return i;
    return NO_INDEX;
}

int header_expect(const struct header *header, enum content wanted, const char *stream_name)
{
    static const char *const makers[CONTENTS] = {"vcf2pairs", "gsmc-forward",
                                                 "gsmc-forward | gsmc-backward", "a consumer"};
    if (header->content == wanted) return 0;
    return fail("%s holds %s, not %s: those come from %s", stream_name,
                content_name(header->content), content_name(wanted), makers[wanted]);
}

int header_expect_sites(const struct header *header, const char *stream_name)
{
    if (header->at_sites) return 0;
    return fail("%s has TMRCAs on a grid alone: give vcf2pairs --at-sites, or no --stride",
                stream_name);
}

double mean_sample_age(const struct header *header)
{
    double mean = 0;
    for (size_t s = 0; header->sample_ages && s < header->samples.count; s++)
        mean += header->sample_ages[s] / (double)header->samples.count;
    return mean;
}

struct strings header_haplotype_names(const struct header *header)
{
    struct strings names = {0};
    for (uint32_t h = 0; h < header_haplotypes(header); h++)
        strings_take(&names, xformat("%s.%u", header->samples.items[h / 2], h % 2));
    return names;
}

const char *content_name(enum content content)
{
    static const char *const names[CONTENTS] = {"pairs", "checkpoints", "TMRCAs", "summaries"};
    return names[content];
}

const char *pair_choice_name(enum pair_choice choice)
{
    static const char *const names[PAIR_CHOICES] = {"all",    "within", "against",
                                                    "listed", "random", "near"};
    return names[choice];
}
