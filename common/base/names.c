#include "base/names.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "base/text.h"

void names_free(struct names *names)
{
    khash_str2int_destroy_free(names->numbers);
    strings_free(&names->list);
    names->numbers = NULL;
}

int names_find(const struct names *names, const char *name)
{
    int number;
    return khash_str2int_get(names->numbers, name, &number) == 0 ? number : -1;
}

static int add_under_key(struct names *names, const char *name, const char *key)
{
    int number = names_find(names, key);
    if (number >= 0) return number;
    if (!names->numbers) names->numbers = khash_str2int_init();
    number = (int)names->list.count;
    khash_str2int_set(names->numbers, xstrdup(key), number);
    strings_add(&names->list, name);
    return number;
}

int names_add(struct names *names, const char *name)
{
    return add_under_key(names, name, name);
}

static const char *contig_key(const char *contig)
{
    if (!strncasecmp(contig, "chr", 3) && contig[3]) contig += 3;
    return strcmp(contig, "M") ? contig : "MT";
}

int compare_contigs(const char *a, const char *b)
{
    return compare_numbered(contig_key(a), contig_key(b));
}

int contigs_add(struct names *names, const char *contig)
{
    return add_under_key(names, contig, contig_key(contig));
}

int contigs_find(const struct names *names, const char *contig)
{
    const char *key = contig_key(contig);
    int number = names_find(names, key);
    if (number < 0 && !strcmp(key, "X") && names_find(names, "24") < 0)
        return names_find(names, "23");
    return number;
}

size_t contigs_shared(const struct names *names, const struct names *contigs)
{
    size_t shared = 0;
    for (size_t i = 0; i < contigs->list.count; i++)
        shared += contigs_find(names, contigs->list.items[i]) >= 0;
    return shared;
}

struct names_in_brief names_in_brief(const struct names *names)
{
    enum { SHOWN = 3 };
    struct names_in_brief brief = {"none"};
    char *end = brief.text;
    for (size_t i = 0; i < MIN(SHOWN, names->list.count); i++)
        end += sprintf(end, "%s%.40s", i ? ", " : "", names->list.items[i]);
    if (names->list.count > SHOWN) sprintf(end, " and %zu more", names->list.count - SHOWN);
    return brief;
}
