/* What a file's records show of how its variants were called and filtered. Zeroed is empty. */
#ifndef COALPIPE_CHUNKING_EVIDENCE_CALLING_H
#define COALPIPE_CHUNKING_EVIDENCE_CALLING_H

#include "base/names.h"
#include "formats/vcf/record.h"

enum { MOST_FILTERS = 64 };

struct calling {
    uint64_t variants, without_alt, without_call; /* passing records, and their samples */
    struct names filters;
    uint64_t failures[MOST_FILTERS];
};

void calling_free(struct calling *calling);
void calling_add(struct calling *calling, const struct record *record);

/* Refuse a file that was merged from single samples' variants, in which a missing call may stand
 * for the reference. `name` is the file's. */
int calling_check(const struct calling *calling, const char *name);

/* Say on stderr which filters failed the most records. */
void calling_report(const struct calling *calling);

#endif
