#!/usr/bin/env bats

load common
load fanout
load truth

# planted [NAME=VALUE]...: the example, taken as 10 cM, where S3.1 is a copy of S0.0 from 0.2 to
# 0.8 Mb, and S5's haplotypes are alike from 0.4 Mb. `error` and `missing` spoil every so many calls
# of S3.1. From `flip`, S3's haplotypes change places. Each sample is there `copies` times.
# shellcheck disable=SC2016 # an awk program
planted() {
    gzip -dc "$EXAMPLES/data/data.vcf.gz" | awk -F'\t' -v OFS='\t' '
        !/^#/ {
            own = substr($13, 1, 1); copy = substr($13, 3)
            if ($2 > 2e5 && $2 <= 8e5) copy = substr($10, 1, 1)
            if (error && NR % error == 0) copy = 1 - copy
            if (missing && NR % missing == 0) copy = "."
            $13 = flip && $2 > flip ? copy "|" own : own "|" copy
            if ($2 > 4e5) $15 = substr($15, 1, 2) substr($15, 1, 1)
        }
        !/^##/ { for (c = 1; c < copies; c++) for (i = 10; i < 30; i++) $0 = $0 OFS (/^#/ ? c : "") $i }
        1' "$@" -
}

pairs() {
    vcf2pairs --mu 1.25e-7 --rec 1e-7 --ne 1000 "$@" 2>/dev/null
}

long_ones() {
    tmrca-segments --younger 50 --min-cm 4 "$@" 2>/dev/null
}

# has_row TABLE A B START END: the pair's only row has about these ends.
has_row() {
    awk -v a="$2" -v b="$3" -v start="$4" -v end="$5" '$4 == a && $5 == b {
            print; rows++; near = ($2 - start) ^ 2 + ($3 - end) ^ 2 < 30000 ^ 2 }
        END { exit !(rows == 1 && near) }' "$1"
}

@test "a shared segment and a run of homozygosity are found and dated, with or without the filter" {
    planted | pairs >stream
    long_ones stream >table
    [ "$(head -n 1 table | xargs)" = "chrom start end hap_a hap_b cm tmrca lower upper" ]
    has_row table S0.0 S3.1 200000 800000
    has_row table S5.0 S5.1 400000 1000000
    awk 'NR > 1 && !(($6 * 1e5 - ($3 - $2 + 1)) ^ 2 < 100 && $6 >= 4 && $8 < $7 && $7 < $9 && $7 < 50) { exit 1 }' table
    gsmc-forward stream | gsmc-backward | long_ones | cmp - table
    planted | sed '/^#/!s/1|0/0|1/g; /^#/!s/|/\//g' | pairs --within | long_ones >own
    has_row own S5.0 S5.1 400000 1000000
    [ -z "$(awk 'NR > 1 && int(substr($4, 2)) != int(substr($5, 2))' own)" ]

    long_ones --hap-ibd stream | grep -Fx "$(awk -v OFS='\t' '$5 == "S3.1" { print "S0", 1, "S3", 2, $1, $2, $3, $6 }' table)"
    paste <(column tmrca table) <(long_ones --generation-time 10 stream | column tmrca) |
        awk '{ if ((10 * $1 / $2 - 1) ^ 2 > 1e-7) exit 1 }'
}

@test "errors, missing calls and a mask do not end a segment" {
    printf 'chr1\t450000\t520000\n' >mask.bed
    planted error=150 missing=7 | pairs --exclude mask.bed | long_ones >table
    has_row table S0.0 S3.1 200000 800000
}

@test "a segment goes on across a switch error" {
    planted flip=500000 | pairs >stream
    long_ones stream >pieces
    has_row pieces S0.0 S3.1 200000 500000
    has_row pieces S0.0 S3.0 500000 800000
    [ "$(grep 'S0.0.S3' pieces | cut -f 7 | uniq | wc -l)" -eq 1 ]
    long_ones --join-switches stream | sed 's/S3\.0/S3.1/' >whole
    has_row whole S0.0 S3.1 200000 800000
}

@test "an ancestor is older than its samples" {
    planted >data.vcf
    printf 'S0 12\nS3 8\nS5 60\n' >ages
    pairs --sample-ages ages data.vcf | long_ones >table
    has_row table S0.0 S3.1 200000 800000
    [ -z "$(awk '$4 == "S5.0" || $4 == "S0.0" && $8 < 12' table)" ]
}

@test "segments and tracts agree with the true TMRCAs" {
    truth >true-tmrcas
    pairs_of | gsmc-forward | gsmc-backward >tmrcas
    for wanted in "--younger 2000 --min-cm 0.05" "--older 20000 --min-cm 0.02"; do
        read -ra options <<<"$wanted"
        tmrca-segments "${options[@]}" true-tmrcas >long
        tmrca-segments "${options[@]::2}" --min-cm 0 true-tmrcas >any
        tmrca-segments "${options[@]}" tmrcas | awk '
            FNR == 1 { file++; next }
            { for (x = int($2 / 5000) + 1; x * 5000 <= $3; x++) {
                key = $4 $5 x
                if (file == 1) any[key] = $7; else if (file == 2) { long[key]; wanted++ }
                else { called++; found += key in long
                       if (key in any) { right++; covered += $8 <= any[key] && any[key] <= $9 } } } }
            END { print right / called, found / wanted, covered / right }' any long - >figures
        read -r precision recall coverage <figures
        holds "$precision > 0.7 && $recall > 0.75 && $coverage > 0.9"
    done
}

@test "true TMRCAs give exactly their runs, across chunks but not across a long gap" {
    printf 'chr1\t300000\t400000\n' >mask.bed
    truth -s S0,S1 --chunk-sites 100 --exclude mask.bed >stream
    pairs-view stream | sed 1d | sort -s -k3,4 | awk -v OFS='\t' '
        function finish() { if (first) print first, last, pair; first = 0 }
        $3 OFS $4 != pair || $5 < 15000 || last < 350000 && $2 > 350000 { finish() }
        { pair = $3 OFS $4; last = $2; if (!first && $5 >= 15000) first = $2 }
        END { finish() }' | sort >expected
    holds "$(wc -l <expected) > 50"
    tmrca-segments --older 15000 --min-cm 0 stream | sed 1d | cut -f 2-5 | sort | cmp - expected
}

# same_in_parts VCF2PAIRS_OPTIONS SOURCE COMMAND...: the command's table, with threads, other instruction
# sets, shards and regions.
same_in_parts() {
    local options i=0 region shard
    read -ra options <<<"$1"
    "$2" "${options[@]}" >whole
    "${@:3}" whole >expected
    holds "$(wc -l <expected) > 50"
    COALPIPE_ISA=base "${@:3}" -t 3 whole | cmp - expected
    COALPIPE_ISA=avx2 "${@:3}" whole | cmp - expected
    for region in chr1:1-333333 chr1:333334-; do
        for shard in 1 2; do
            i=$((i + 1))
            "$2" -r $region --shard $shard/2 "${options[@]}" | "${@:3}" --partial -o part$i.zst
        done
    done
    tmrca-segments --partial part2.zst part1.zst -o left.zst
    tmrca-segments part4.zst left.zst part3.zst | cmp - expected
}

@test "parts of a job give a single run's young segments, past the bins that are held back" {
    planted copies=15 error=200 missing=11 flip=500000 | bgzip >data.vcf.gz
    same_in_parts "--mu 1.25e-6 --rec 1e-6 --ne 100 --random-pairs 150 --chunk-sites 300 data.vcf.gz" \
        vcf2pairs tmrca-segments --younger 30 --min-cm 1
    refused 1 "shard 2/2" tmrca-segments part1.zst
    refused 1 "another threshold" tmrca-segments --younger 40 left.zst
}

@test "parts of a job give a single run's old tracts" {
    cp "$EXAMPLES/data/data.vcf.gz" .
    same_in_parts "--ne 10000 --random-pairs 70 --chunk-sites 300 data.vcf.gz" \
        decode tmrca-segments --older 20000 --min-cm 0.02
}

@test "old tracts need TMRCAs, and options must agree" {
    pairs_of --within >stream
    refused 1 gsmc-backward tmrca-segments --older 20000 stream
    refused 2 "choose --younger or --older" tmrca-segments --younger 50 --older 20000 stream
    refused 2 "when merging" tmrca-segments --partial --hap-ibd stream
}
