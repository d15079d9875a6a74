/* PLINK's files and ldsc's tables, through the three tools that read them. */
#include "base/memory.h"
#include "fuzz/targets.h"

void fuzz_plink(struct input input)
{
    static const char *const names[] = {"p.bim", "p.fam", "p.bed", "keep", "ages"};
    static const char *const ways[] = {
        "ldsc-score --bfile p --ld-wind-cm 1 --yes-really --chunk-size 3 --write-frq -o scores",
        "ldsc-score --bfile p --ld-wind-kb 2 --keep keep --maf 0.1 -o scores",
        "ldsc-annot --bfile p --keep keep --maf-bins ages"};
    write_parts(input, names, COUNT_OF(names));
    tool_succeeds(ways[input.way % COUNT_OF(ways)]);
}

void fuzz_ldsc(struct input input)
{
    static const struct {
        const char *command, *names[6];
    } ways[] = {
        {"ldsc-h2 --ref-ld r --w-ld w --n-blocks 3 --overlap-annot --frqfile r -o h2 trait",
         {"trait", "r.l2.ldscore", "r.l2.M_5_50", "w.l2.ldscore", "r.annot", "r.frq"}},
        {"ldsc-h2 --ref-ld w --w-ld w --n-blocks 3 --not-M-5-50 trait",
         {"trait", "w.l2.ldscore", "w.l2.M"}},
        {"ldsc-annot --bim p.bim --frq r.frq --baseline r.annot --correlations table ages",
         {"p.bim", "r.frq", "r.annot", "ages"}},
        {"ldsc-score --bfile p --annot r.annot --ld-wind-snps 3 --print-snps list -o scores",
         {"p.bim", "p.fam", "p.bed", "r.annot", "list"}}};
    size_t way = input.way % COUNT_OF(ways), count = 0;
    while (count < COUNT_OF(ways[way].names) && ways[way].names[count]) count++;
    write_parts(input, ways[way].names, count);
    tool_succeeds(ways[way].command);
}
