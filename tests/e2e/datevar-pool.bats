#!/usr/bin/env bats

load common

# table FILE ROW...: a tab-separated file from rows with spaces.
table() {
    printf '%s\n' "${@:2}" | tr ' ' '\t' >"$1"
}

@test "bounds are weighted by the pairs kept" {
    header="chrom pos t_concordant t_discordant concordant_kept discordant_kept"
    table a "$header" "1 10 100 1000 3 10" "1 20 0 50 0 5" "3 5 10 30 1 1"
    table b "$header" "chr1 10 200 2000 1 30" "chr2 7 NA 80 0 2" "chr3 5 20 50 1 1"
    datevar-pool a b >pooled
    [ "$(column t_concordant pooled | xargs)" = "125 0 NA 15" ]
    [ "$(column t_discordant pooled | xargs)" = "1750 50 80 40" ]
    [ "$(column age pooled | xargs)" = "937.5 25 80 27.5" ]
    [ "$(column populations pooled | xargs)" = "2 1 1 2" ]
}

@test "calibrated ages are weighted by their precision" {
    header="chrom pos age lower upper t_concordant t_discordant"
    table a "$header" "1 10 100 10 1000 1 3"
    table b "$header" "1 10 600 100 1000 3 5"
    [ "$(datevar-pool a b | column age)" = 500 ]
    [ "$(datevar-pool a b | column upper)" = 1000 ]
    [ "$(datevar-pool --rule paper a b | column age)" = 3 ]
}

@test "alleles are matched, and the surer polarity wins" {
    header="chrom pos ancestral derived count haplotypes age polarity confidence status"
    table a "$header" "1 10 A C 4 10 100 inferred 0.6 ok" "1 10 A G 1 10 7 high NA ok" \
        "1 30 T G 10 10 NA high NA fixed"
    table b "$header" "1 10 A G 0 20 NA high NA monomorphic" "1 10 C A 5 20 900 inferred 0.99 ok"
    datevar-pool a b >pooled
    [ "$(column derived pooled | xargs)" = "A G G" ]
    [ "$(column count pooled | xargs)" = "11 1 10" ]
    [ "$(column age pooled | xargs)" = "900 7 NA" ]
    [ "$(column status pooled | xargs)" = "ok ok fixed" ]
}

@test "unsorted, cut and foreign tables are refused" {
    table unsorted "chrom pos age" "1 20 5" "1 10 5"
    refused 1 "must ascend" datevar-pool unsorted
    table scattered "chrom pos age" "1 20 5" "2 10 5" "1 30 5"
    refused 1 "sort -V" datevar-pool scattered
    table short "chrom pos age" "1 20 5" "1 30"
    refused 1 "cut short" datevar-pool -o pooled short
    [ ! -e pooled ]
    table foreign "chrom start end" "1 2 3"
    refused 1 "must name" datevar-pool foreign
}

@test "tables say their unit, and units are never mixed" {
    table old "chrom pos age" "1 10 100"
    datevar-pool old >generations
    datevar-pool --generation-time 29 old >years
    [ "$(column unit generations) $(column unit years)" = "generations years" ]
    datevar-pool years years >pooled
    [ "$(column age pooled) $(column unit pooled)" = "2900 years" ]
    refused 1 "times in generations, but years starts in years" datevar-pool years generations
    refused 1 "in years already" datevar-pool --generation-time 29 years
    seq 30 | awk 'NR == 1 { print "chrom pos age" } { print 1, $1, 100 }' >a
    sed 's/100$/2900/' a >b
    refused 1 "are 29 times those" datevar-pool a b
}

@test "titles, quotes and zstd under any name change nothing" {
    table plain "chrom pos id age status" '1 10 "rs1 100 ok' '1 20 rs2" 200 ok'
    datevar-pool plain -o pooled.zst
    mv pooled.zst packed
    datevar-pool packed >expected
    [ "$(column age expected | xargs)" = "100 200" ]
    printf 'Ages, run 2\n\nCHROM;POS;ID;AGE;STATUS\n1;10;"""rs1";100;ok\n1;20;"rs2""";200;ok\n' >saved
    datevar-pool saved | cmp - expected
}

@test "the example dates and pools populations" {
    seq -f S%g 0 9 >north.txt
    seq -f S%g 10 19 >south.txt
    PLOT=no "$EXAMPLES/population-ages.sh" out "$EXAMPLES/data/data.vcf.gz" north.txt south.txt \
        -- --map "$EXAMPLES/data/genetic.map"
    cmp <(column count out/pooled.tsv) <(column count "$EXAMPLES/data/ages.tsv")
    [ "$(column populations out/pooled.tsv | grep -c 2)" -gt 500 ]
    datevar-pool out/north.tsv | column age | cmp - <(column age out/north.tsv)
}
