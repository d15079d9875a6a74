#include "view/place.h"

#include <string.h>
#include <strings.h>

#include <htslib/hts.h>

const char *contig_key(const char *name)
{
    return strncasecmp(name, "chr", 3) ? name : name + 3;
}

bool same_contig(const char *a, const char *b)
{
    return !strcmp(contig_key(a), contig_key(b));
}

int place_parse(struct place *place, const char *text)
{
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    int64_t from = 1, to = MOST_POSITION;
    if (colon && colon[1] >= '0' && colon[1] <= '9') {
        from = to = hts_parse_decimal(colon + 1, &end, HTS_PARSE_THOUSANDS_SEP);
        if (end[0] == '-' && !end[1]) to = MOST_POSITION;
        if (end[0] == '-' && *++end) to = hts_parse_decimal(end, &end, HTS_PARSE_THOUSANDS_SEP);
    }
    if ((end && *end) || from < 1 || to < from || !*text)
        return fail("\"%s\" is not CHROM:POS or CHROM:FROM-TO, counted from 1", text);
    *place = (struct place){xformat("%.*s", end ? (int)(colon - text) : (int)strlen(text), text),
                            {from - 1, to}};
    return 0;
}
