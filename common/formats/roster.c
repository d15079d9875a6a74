#include "formats/roster.h"

int roster_init(struct roster *roster, const struct header *header)
{
    struct strings names = header_haplotype_names(header);
    *roster = (struct roster){.count = header_haplotypes(header)};
    for (size_t s = 0; s < header->samples.count; s++)
        names_add(&roster->samples.all, header->samples.items[s]);
    for (size_t h = 0; h < names.count; h++) names_add(&roster->haplotypes, names.items[h]);
    strings_free(&names);
    roster->names = roster->haplotypes.list.items;
    if (roster->haplotypes.list.count == roster->count) return 0;
    return fail("the stream is damaged: two samples have one name");
}

void roster_free(struct roster *roster)
{
    samples_free(&roster->samples);
    names_free(&roster->haplotypes);
    *roster = (struct roster){0};
}

bool *roster_choose(struct roster *roster, const char *list, const char *file)
{
    if ((list && file ? fail("give -s or -S, not both")
                      : samples_choose(&roster->samples, list, file)) < 0)
        return NULL;
    bool *chosen = NEW(bool, roster->count);
    for (size_t h = 0; h < roster->count; h++)
        chosen[h] = names_find(&roster->samples.chosen, roster->samples.all.list.items[h / 2]) >= 0;
    return chosen;
}
