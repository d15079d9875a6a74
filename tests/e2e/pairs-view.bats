#!/usr/bin/env bats

load common
load truth

@test "each pair is listed at each site, ascending" {
    truth -s S0,S1,S2 | pairs-view >all.tsv
    [ "$(head -1 all.tsv)" = "$(printf 'chrom\tpos\thap_a\thap_b\ttmrca\tlower\tupper')" ]
    sites=$(truth -s S0,S1,S2 | pairs-view --header | awk '$1 == "points" { print $2 }')
    [ "$(wc -l <all.tsv)" -eq $((15 * sites + 1)) ]
    awk 'NR > 1 { if ($2 <= last[$3, $4] || $5 <= 0 || $6 != "NA") exit 1; last[$3, $4] = $2 }' all.tsv
}

@test "selections are the matching rows of the whole listing" {
    truth -s S0,S1,S2 >stream
    pairs-view stream >all.tsv
    pairs-view -r 1:200,000-300000 --pair S2.0,S0.1 --pair S1 stream |
        cmp - <(awk 'NR == 1 || $2 >= 200000 && $2 <= 300000 &&
            ($3 $4 == "S0.1S2.0" || $3 $4 == "S1.0S1.1")' all.tsv)
    printf '\357\273\277hap_a\thap_b\r\nS2.0\tS0.1\r\n\r\n' >pairs
    pairs-view --pairs pairs stream | cmp - <(pairs-view --pair S0.1,S2.0 stream)
    pairs-view -s ^S1 -t 3 stream | cmp - <(grep -v S1 all.tsv)
}

@test "what the stream lacks is named" {
    truth --within >stream
    refused 1 nobody pairs-view -s nobody stream
    refused 1 S1.2 pairs-view --pair S0.0,S1.2 stream
    refused 1 S0.0,S1.0 pairs-view --pair S0.0,S1.0 -o out.tsv stream
    [ ! -e out.tsv ]
    refused 1 "no TMRCAs lie in" pairs-view -r chr2 stream
    refused 1 cnn-tmrca pairs-view --breakpoint-rate 10k stream
    refused 1 "without posterior" pairs-view --npy --value lower stream
    refused 2 "go with --npy" pairs-view --value lower stream
    pairs_of --within >pairs
    refused 1 gsmc-backward pairs-view pairs
    pairs-view --header pairs | grep -q '^pairs.20$'
}

@test "shards and regions, in any order, list the same rows" {
    truth -s S0,S1,S2 | pairs-view | sort >whole
    truth -s S0,S1,S2 --shard 1/2 >first
    truth -s S0,S1,S2 --shard 2/2 >second
    pairs-view second first | sort | cmp - whole
    truth -s S0,S1,S2 -r chr1:1-400000 >left
    truth -s S0,S1,S2 -r chr1:400001- >right
    pairs-view right left | sort | cmp - whole
}

@test "years are generations times the generation time" {
    truth -s S0 >stream
    paste <(pairs-view stream | column tmrca) <(pairs-view --generation-time 29 stream | column tmrca) |
        awk '{ if ((29 * $1 / $2 - 1) ^ 2 > 1e-8) exit 1 } END { exit !NR }'
}

@test "an array is the same in a pipe as in a file, and a cut stream leaves none" {
    truth -s S0,S1 >stream
    pairs-view -o whole.npy stream
    pairs-view --npy <stream | cmp - whole.npy
    head -c -20 stream >cut.stream
    refused 1 truncated pairs-view -o cut.npy --pair-labels rows.tsv cut.stream
    [ ! -e cut.npy ]
    [ ! -e rows.tsv ]
    TMPDIR=absent refused 1 TMPDIR pairs-view --npy stream
}

@test "head is quiet, and a full disk is not" {
    truth >stream
    (pairs-view stream 2>said || true) | head -1 >/dev/null
    [ ! -s said ]
    refused 1 "No space" pairs-view -o /dev/full stream
}

@test "a shard without pairs gives a table or an array without rows" {
    truth -s S0 --shard 1/3 >stream
    pairs-view stream >table
    [ "$(wc -l <table)" -eq 1 ]
    pairs-view -o array.npy stream
    grep -aq "'shape': (0, " array.npy
}
