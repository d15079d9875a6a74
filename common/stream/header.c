#include "stream/header.h"

#include <stdlib.h>

void header_free(struct header *header)
{
    free(header->method);
    free(header->model.data);
    free(header->history);
    strings_free(&header->samples);
    free(header->held);
    free(header->region);
    strings_free(&header->commands);
    free(header->extra.data);
    *header = (struct header){0};
}

int header_expect(const struct header *header, enum content wanted, const char *stream_name)
{
    static const char *const makers[CONTENTS] = {"vcf2pairs", "gsmc-forward",
                                                 "gsmc-forward | gsmc-backward", "a consumer"};
    if (header->content == wanted) return 0;
    return fail("%s holds %s, not %s: those come from %s", stream_name,
                content_name(header->content), content_name(wanted), makers[wanted]);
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
