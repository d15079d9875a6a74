#include "analysis/ldsc/counted.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"

static bool always_counts(const char *chromosome)
{
    enum { HUMAN_AUTOSOMES = 22 };
    int64_t number;
    if (!strncasecmp(chromosome, "chr", 3)) chromosome += 3;
    if (parse_integer(chromosome, &number)) return number <= HUMAN_AUTOSOMES;
    return !*chromosome || chromosome[strspn(chromosome, "XYZWMT")];
}

static struct strings counted_for(const struct reference *reference, const struct sumstats *trait,
                                  bool report)
{
    const struct strings *all = &reference->chromosomes;
    struct strings counted = {0};
    bool *covered = NEW(bool, all->count);
    for (size_t i = 0; i < trait->count; i++)
        covered[reference->snp_chromosomes[trait->rows[i].snp]] = true;
    for (size_t c = 0; c < all->count; c++) {
        bool counts = covered[c] || always_counts(all->items[c]);
        if (counts) strings_add(&counted, all->items[c]);
        if (report && !covered[c])
            report_note("chromosome %s has none of the regression's SNPs, and h2 %s", all->items[c],
                        counts ? "covers it all the same, as in ldsc" : "leaves it out");
    }
    free(covered);
    return counted;
}

void count_chromosomes(struct reference *reference, const struct sumstats *trait)
{
    reference->counted = counted_for(reference, trait, true);
}

int check_counted(const struct reference *reference, const struct sumstats *trait,
                  const char *first)
{
    struct strings counted = counted_for(reference, trait, false);
    bool same = strings_equal(&counted, &reference->counted);
    strings_free(&counted);
    if (same) return 0;
    return fail("%s and %s differ in which chromosomes beyond 22 they cover, and so in the SNPs "
                "that h2 is summed over: fit them in separate runs",
                first, trait->path);
}
