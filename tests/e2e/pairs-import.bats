#!/usr/bin/env bats

load common
load truth

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    pairs_of -s S0,S1,S2 >pairs
    truth -s S0,S1,S2 >stream
    pairs-view stream >table.tsv
}

@test "a table comes back as it was, in any order, spelling and line ending" {
    pairs-import --table table.tsv pairs | pairs-view | cmp - table.tsv
    {
        echo '#TMRCA,hap_a,hap_b,pos,chrom'
        awk -v OFS=, 'NR > 1 { print $5, $4, $3, $2, 1 }' table.tsv | sort
    } | sed 's/$/\r/' | gzip >other.csv.gz
    pairs-import --table other.csv.gz -t 2 pairs | pairs-view | cmp - table.tsv
    pairs-view --generation-time 25 stream | pairs-import --table - --generation-time 25 pairs |
        pairs-view | cmp - table.tsv
}

@test "an array comes back as it was" {
    labels=(--pair-labels rows.tsv --position-labels columns.tsv)
    pairs-view -o tmrca.npy "${labels[@]}" stream
    pairs-import --npy tmrca.npy "${labels[@]}" pairs | pairs-view | cmp - table.tsv
    head -c -1 tmrca.npy >cut.npy
    refused 1 truncated pairs-import --npy cut.npy "${labels[@]}" pairs
    sed -i '$d' columns.tsv
    refused 1 "its labels are for" pairs-import --npy tmrca.npy "${labels[@]}" pairs
}

@test "an interval becomes the gamma distribution that has it" {
    awk -v OFS='\t' 'NR > 1 { $6 = 0.02532 * $5; $7 = 3.6889 * $5 } 1' table.tsv >bounds.tsv
    [ "$(pairs-import --table bounds.tsv pairs | pairs-view --shape-rate | column shape | sort -u)" = 1 ]
    tail -1 table.tsv >>bounds.tsv
    refused 1 "some do not" pairs-import --table bounds.tsv pairs
}

@test "positions counted from 0 are refused, unless the nearest will do" {
    awk -v OFS='\t' 'NR > 1 { $2-- } 1' table.tsv >shifted.tsv
    refused 1 "count from 1" pairs-import --table shifted.tsv -o out pairs
    [ ! -e out ]
    pairs-import --table shifted.tsv --nearest 1 pairs | pairs-view | paste - table.tsv |
        awk '{ wrong += $5 != $12 } END { exit !(wrong < NR / 500) }'
}

@test "a missing row is NA, and a missing pair is an error" {
    sed 5d table.tsv >holed.tsv
    pairs-import --table holed.tsv pairs 2>said | pairs-view | column tmrca | grep -n NA >found
    [ "$(cat found)" = 4:NA ]
    grep -q "1 of" said
    grep -v 'S1.0.S2.1' table.tsv >fewer.tsv
    refused 1 S1.0,S2.1 pairs-import --table fewer.tsv pairs
}

@test "bad tables are refused by cause" {
    try() {
        refused 1 "$1" pairs-import --table <(awk -v OFS='\t' "$2 1" table.tsv) pairs
    }
    # shellcheck disable=SC2016 # awk's variables
    {
        try "no column called tmrca" 'NR == 1 { $5 = "time" }'
        try "line 9: a TMRCA must be above 0" 'NR == 9 { $5 = -1 }'
        try "decimal points" 'NR == 9 { $5 = "1,5" }'
        try "two TMRCAs" 'NR == 9 { print; $5 *= 2 }'
        try "names like S0.0" 'NR > 1 { $3 = NR }'
        try "no TMRCAs on chr1" 'NR > 1 { $1 = 7 }'
        try "line 9" 'NR == 9 { $0 = "INCOMPLETE: pairs-view failed" }'
    }
}

@test "datevar dates imported TMRCAs as it does the stream that they came from" {
    datevar --rule paper stream | awk '!/fixed/' >direct.tsv
    pairs-import --table table.tsv pairs | datevar --rule paper | awk '!/fixed/' | cmp - direct.tsv
    holds "$(column status direct.tsv | grep -c ok) > 100"
}

@test "what -o compresses can be read back, or is refused" {
    pairs_of -s S0,S1 >pairs
    truth -s S0,S1 | pairs-view -o table.tsv.zst
    pairs-import --table table.tsv.zst pairs | pairs-view | cmp - <(truth -s S0,S1 | pairs-view)
    head -c 2000 table.tsv.zst >cut.zst
    refused 1 truncated pairs-import --table cut.zst pairs
    refused 1 "end the name in .zst" pairs-import --table table.tsv.zst -o stream.gz pairs
    [ ! -e stream.gz ]
}
