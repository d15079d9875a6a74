#!/usr/bin/env bats

load common

@test "fitting lowers the filter's loss, whatever the threads" {
    fit=$(dirname "$(command -v vcf2pairs)")/../fit/filter-fit
    [ -x "$fit" ] || skip "not built: make fit"
    vcf2pairs --random-pairs 64 "$EXAMPLES/data/data.vcf.gz" |
        true-tmrca -g "$EXAMPLES/data/genealogy.tsv.gz" >truth
    "$fit" --updates 30 -o one.inc truth 2>losses
    "$fit" --updates 30 -o two.inc -t 2 truth
    cmp one.inc two.inc
    holds "$(awk 'END { print $NF }' losses) < $(awk 'NR == 1 { print $NF }' losses) - 0.2"
}
