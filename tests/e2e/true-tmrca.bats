#!/usr/bin/env bats

load common
load truth

edges() {
    gzip -dc "$EXAMPLES/data/genealogy.tsv.gz"
}

@test "both ends of each variant's branch are TMRCAs at its position" {
    pairs_of -r chr1:1-50000 |
        true-tmrca -t 2 -g "$EXAMPLES/data/genealogy.tsv.gz" | pairs-view >times.tsv
    awk -F'\t' '
        function near(a, b) { return a > 0.999 * b && a < 1.001 * b }
        NR == FNR { if (FNR > 1 && $2 <= 50000) { lower[$2] = $7; upper[$2] = $8 } next }
        $2 in upper { if (near($5, upper[$2])) top[$2]; if (near($5, lower[$2])) bottom[$2] }
        END {
            for (at in upper) if (!(at in top) || lower[at] > 0 && !(at in bottom)) exit 1; else n++
            exit n < 50
        }' "$EXAMPLES/data/ages.tsv" times.tsv
}

@test "the order of edges and their line endings do not matter" {
    pairs_of -s S0,S1,S2 >stream
    { edges | sed -n 1p; edges | sed 1d | tac; } | sed 's/$/\r/' >reversed.tsv
    true-tmrca -g "$EXAMPLES/data/genealogy.tsv.gz" stream | pairs-view >plain.tsv
    true-tmrca -g reversed.tsv stream | pairs-view | cmp plain.tsv
}

@test "a genealogy that does not fit is refused" {
    pairs_of -s S0,S1,S2 >stream
    edges | sed 's/^chr1/chr2/' >other.tsv
    refused 1 "no contig called chr1" true-tmrca -g other.tsv stream
    edges | grep -v 'S1\.0' >lacking.tsv
    refused 1 "S1.0" true-tmrca -g lacking.tsv stream
    edges | sed 2p >doubled.tsv
    refused 1 "second parent" true-tmrca -g doubled.tsv <(vcf2pairs "$EXAMPLES/data/data.vcf.gz")
    refused 1 "no column is called start" true-tmrca -g "$EXAMPLES/data/ages.tsv" stream
    refused 2 "--genealogy" true-tmrca stream
}
