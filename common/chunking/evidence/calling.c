#include "chunking/evidence/calling.h"

#include <stdio.h>

void calling_free(struct calling *calling)
{
    names_free(&calling->filters);
}

void calling_add(struct calling *calling, const struct record *record)
{
    if (record->filter) {
        int number = (calling->filters.list.count < MOST_FILTERS
                          ? names_add(&calling->filters, record->filter)
                          : names_find(&calling->filters, record->filter));
        if (number >= 0) calling->failures[number]++;
    } else if (record->panel.carriers) {
        calling->variants++;
        calling->without_alt += record->panel.without_alt;
        calling->without_call += record->panel.without_call;
    }
}

/* In a joint call, most samples at most variants have the reference, however many calls are
 * missing. Two merged samples lack a call at half of the variants each, or a quarter if related. */
int calling_check(const struct calling *calling, const char *name)
{
    enum { TELLING_COUNT = 50 };
    if (calling->without_call < MAX(TELLING_COUNT, calling->variants / 4) ||
        calling->without_alt > calling->without_call / 100)
        return 0;
    return fail("%s looks merged from single samples' files: next to no call is 0/0, so ./. may be "
                "the reference or may be unobserved. Call the samples jointly; or merge them with "
                "bcftools merge -0, and give what is callable in each by --sample-masks",
                name);
}

void calling_report(const struct calling *calling)
{
    enum { SHOWN = 3 };
    char line[SHOWN * 80] = "", *end = line;
    uint64_t shown = 0;
    for (size_t rank = 0; rank < MIN(SHOWN, calling->filters.list.count); rank++) {
        size_t best = MOST_FILTERS;
        for (size_t i = 0; i < calling->filters.list.count; i++)
            if (!(shown >> i & 1) &&
                (best == MOST_FILTERS || calling->failures[i] > calling->failures[best]))
                best = i;
        shown |= (uint64_t)1 << best % MOST_FILTERS;
        end += sprintf(end, "%s%.40s (%llu)", rank ? ", " : "", calling->filters.list.items[best],
                       (unsigned long long)calling->failures[best]);
    }
    if (shown) report_note("the commonest failing filters, with their records: %s", line);
}
