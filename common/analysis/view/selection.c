#include "analysis/view/selection.h"

#include <stdlib.h>
#include <string.h>

#include "formats/pair_list.h"
#include "formats/regions.h"

static int add_pair(struct selection *selection, const char *a, const char *b)
{
    const struct roster *roster = &selection->roster;
    struct pair pair = {roster_haplotype(roster, a), roster_haplotype(roster, b ? b : "")};
    uint32_t sample = b ? NO_INDEX : roster_sample(roster, a);
    if (!b && sample == NO_INDEX) return fail("the stream has no sample \"%s\"", a);
    if (!b) pair = (struct pair){2 * sample, 2 * sample + 1};
    if (pair.a == NO_INDEX || pair.b == NO_INDEX)
        return fail("the stream has no haplotype \"%s\"; its first is %s",
                    pair.a == NO_INDEX ? a : b, roster->names[0]);
    pair_index_add(&selection->pairs, pair);
    return 0;
}

static int add_typed_pair(struct selection *selection, const char *text)
{
    char *first = xstrdup(text), *second = first;
    strsep(&second, ",");
    int result = add_pair(selection, first, second);
    free(first);
    return result;
}

static int add_listed_pairs(struct selection *selection, const char *path)
{
    struct pair_list list = {0};
    int result = pair_list_read(&list, path, &selection->roster.samples);
    for (size_t i = 0; i < list.count; i++) pair_index_add(&selection->pairs, list.pairs[i]);
    free(list.pairs);
    return result;
}

int selection_init(struct selection *selection, const struct selection_options *options,
                   const struct header *header)
{
    *selection = (struct selection){.region = options->region};
    if (roster_init(&selection->roster, header) < 0) return -1;
    selection->wanted = roster_choose(&selection->roster, options->samples, options->samples_file);
    if (!selection->wanted) return -1;
    if (options->pairs_file && add_listed_pairs(selection, options->pairs_file) < 0) return -1;
    for (size_t i = 0; i < options->pairs.count; i++)
        if (add_typed_pair(selection, options->pairs.items[i]) < 0) return -1;
    selection->seen = NEW(bool, selection->pairs.count);
    return options->region
               ? regions_parse(&selection->regions, NULL, options->region, &(struct names){0})
               : 0;
}

void selection_free(struct selection *selection)
{
    roster_free(&selection->roster);
    pair_index_free(&selection->pairs);
    free(selection->wanted);
    free(selection->seen);
    bed_free(&selection->regions);
    *selection = (struct selection){0};
}

bool selection_takes(struct selection *selection, struct pair pair)
{
    if (selection->pairs.count) {
        uint32_t index = pair_index_find(&selection->pairs, pair);
        if (index == NO_INDEX) return false;
        selection->seen[index] = true;
    }
    return selection->wanted[pair.a] && selection->wanted[pair.b];
}

bool selection_holds(const struct selection *selection, const char *contig, int64_t position)
{
    if (!selection->region) return true;
    const struct intervals *wanted = bed_find(&selection->regions, contig);
    return wanted && intervals_hold(wanted, position);
}

int selection_expect_seen(const struct selection *selection)
{
    char **names = selection->roster.names;
    for (size_t i = 0; i < selection->pairs.count; i++)
        if (!selection->seen[i])
            return fail("the stream has no TMRCAs for the pair %s,%s: vcf2pairs chooses the pairs",
                        names[selection->pairs.pairs[i].a], names[selection->pairs.pairs[i].b]);
    return 0;
}
