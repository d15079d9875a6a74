#!/usr/bin/env bats

load common

coarse() {
    gsmc-flow --mean-min 0.01 --mean-max 10 --mean-steps 7 --cv-min 0.1 --cv-steps 4 "$@"
}

pairs() {
    vcf2pairs --random-pairs 30 --map "$EXAMPLES/data/genetic.map" --ne 1e4 "$@" "$EXAMPLES/data/data.vcf.gz"
}

decode() {
    gsmc-forward --model flow "$@" | gsmc-backward | pairs-view
}

# log_r2 TABLE TABLE: the squared correlation of the logs of their TMRCAs.
log_r2() {
    paste <(column tmrca "$1") <(column tmrca "$2") | awk '
        { x = log($1); y = log($2); sx += x; sy += y; xx += x * x; yy += y * y; xy += x * y }
        END { print (NR * xy - sx * sy) ^ 2 / ((NR * xx - sx * sx) * (NR * yy - sy * sy)) }'
}

@test "a field has the published layout, on any number of threads" {
    need_tool gsmc-flow
    coarse >one
    coarse -t 2 | cmp one
    [ "$(head -n 2 one)" = $'0.01 10 7\n0.1 1 4' ]
    [ "$(awk 'NR > 2 && NF == 4' one | wc -l)" -eq 14 ]
}

@test "a history changes the field through its shape, and not through its scale" {
    need_tool gsmc-flow
    printf 'generation\tdiploid_size\n0\t1000\n100\t8000\n' >small.tsv
    printf 'generation\tdiploid_size\n0\t4000\n400\t32000\n' >large.tsv
    coarse --demography small.tsv >small
    coarse --demography large.tsv | cmp small
    coarse >constant
    run ! cmp -s small constant
}

@test "the flow model follows the truth, with the built-in field or another" {
    pairs >stream
    true-tmrca -g "$EXAMPLES/data/genealogy.tsv.gz" stream | pairs-view >truth.tsv
    decode stream >built-in.tsv
    holds "$(log_r2 truth.tsv built-in.tsv) > 0.6"
    decode -t 2 --flow-field "$ROOT/common/tmrca/flow/default_field.txt" stream | cmp built-in.tsv

    need_tool gsmc-flow
    coarse -o field.gz
    gsmc-forward --model flow --flow-field field.gz stream >checkpoints
    rm field.gz
    gsmc-backward checkpoints | pairs-view >coarse.tsv
    run ! cmp -s built-in.tsv coarse.tsv
    holds "$(log_r2 built-in.tsv coarse.tsv) > 0.9"
}

@test "a grid of points hardly moves the flow model's TMRCAs at sites" {
    pairs | decode >sites.tsv
    pairs --stride 300 --at-sites | decode >both.tsv
    awk 'NR == FNR { site[$2]; next } $2 in site' sites.tsv both.tsv >shared.tsv
    holds "$(log_r2 sites.tsv shared.tsv) > 0.999"
}

@test "unusable fields and grids are refused" {
    pairs >stream
    head -n 40 "$ROOT/common/tmrca/flow/default_field.txt" >short
    refused 1 "its grid needs 5100" gsmc-forward --model flow --flow-field short stream
    refused 1 "line 1" gsmc-forward --model flow --flow-field "$EXAMPLES/data/ages.tsv" stream
    refused 2 "goes with --model flow" gsmc-forward --flow-field short stream
    need_tool gsmc-flow
    refused 2 "the CVs must run" gsmc-flow --cv-min 1
}
