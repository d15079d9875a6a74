#!/usr/bin/env bats
# Files that earlier releases stored, in tests/stored/VERSION beside what they must give. The
# streams hold the first 25 kb of three samples of examples/data. Add a folder for a new format
# version, and never remake an old one.

load common

STORED=$ROOT/tests/stored/1

@test "stored pairs of version 1 are decoded" {
    gsmc-forward "$STORED/pairs.zst" | gsmc-backward | pairs-view --pair S0 | cut -f 1-4 >places
    cut -f 1-4 "$STORED/tmrcas.tsv" | cmp - places
}

@test "stored checkpoints of version 1 replay with their own constants" {
    gsmc-backward "$STORED/gamma-checkpoints.zst" | pairs-view --pair S0 | cmp - "$STORED/tmrcas.tsv"
    gsmc-backward "$STORED/flow-checkpoints.zst" | pairs-view --pair S0 | cmp - "$STORED/flow.tsv"
}

@test "stored TMRCAs and summaries of version 1 give what they gave" {
    pairs-view --pair S0 "$STORED/tmrcas.zst" | cmp - "$STORED/tmrcas.tsv"
    datevar --rule paper "$STORED/ages-summary.zst" | cut -f 1-20 | cmp - "$STORED/ages.tsv"
    tmrca-scan "$STORED/scan-summary.zst" | cmp - "$STORED/scan.tsv"
}

# Two of these are of 20 samples with no ancestral alleles, so the summary holds inferred ones.
@test "what 0.2.0 stored opens whole after every shipped weight has changed" {
    cc -D_GNU_SOURCE "$BATS_TEST_DIRNAME/perturb.c" -o perturb
    mkdir refitted
    mapfile -t weights < <(find "$ROOT/common" -path '*/weights/*' ! -name '*.txt')
    for tool in gsmc-forward gsmc-backward datevar selectvar tmrca-scan; do
        ./perturb "$(command -v $tool)" "${weights[@]}" >refitted/$tool
        chmod +x refitted/$tool
    done
    gsmc-forward "$STORED/pairs.zst" | gsmc-backward | pairs-view >own-tmrcas
    datevar "$STORED/unpolarised-summary.zst" >own-ages
    PATH=$PWD/refitted:$PATH
    gsmc-forward "$STORED/pairs.zst" | gsmc-backward | pairs-view >other-tmrcas
    datevar "$STORED/unpolarised-summary.zst" >other-ages
    run ! cmp own-tmrcas other-tmrcas
    run ! cmp own-ages other-ages

    gsmc-backward "$STORED/gamma-checkpoints.zst" | pairs-view --pair S0 | cmp - "$STORED/tmrcas.tsv"
    datevar --rule paper "$STORED/ages-summary.zst" | cut -f 1-17 | cmp - <(cut -f 1-17 "$STORED/ages.tsv")
    cut -f 1-7,12-17 other-ages | cmp - "$STORED/unpolarised.tsv"
    [ "$(column status other-ages | sort -u)" = ok ]
    [ "$(gsmc-backward "$STORED/unpolarised-checkpoints.zst" | datevar | wc -l)" = "$(wc -l <other-ages)" ]
    [ "$(selectvar "$STORED/unpolarised-summary.zst" | wc -l)" = "$(wc -l <other-ages)" ]
    tmrca-scan "$STORED/scan-summary.zst" | cmp - "$STORED/scan.tsv"
}

# These hold 20 samples in two populations, one of them ancient, with a map of the mutation rate,
# without singletons, and with some ancestral alleles unknown.
@test "stored streams and summaries of version 2 give what they gave" {
    local stored=$ROOT/tests/stored/2
    pairs-view --header "$stored/pairs.zst" | grep -Fxf "$stored/header.tsv" | cmp - "$stored/header.tsv"
    gsmc-backward "$stored/checkpoints.zst" | pairs-view --pair S0 | cmp - "$stored/tmrcas.tsv"
    datevar "$stored/ages-summary.zst" | cut -f 1-7,12-17 | cmp - "$stored/ages.tsv"
    tmrca-scan "$stored/scan-summary.zst" | cut -f 1-9 | cmp - "$stored/scan.tsv"
    tmrca-segments "$stored/segments-summary.zst" | cmp - "$stored/segments.tsv"
    tmrca-arg --text -o out "$stored/arg-summary.zst"
    cmp out.sites.txt "$stored/sites.txt"
    holds "($(wc -l <out.edges.txt) / 400 - 1) ^ 2 < 0.2 ^ 2"
}

@test "a stored network's TMRCAs of version 1 keep their breakpoints" {
    pairs-view --pair S0 "$STORED/network-tmrcas.zst" | cmp - "$STORED/network.tsv"
}

@test "a stored flow field gives what it gave" {
    gsmc-forward --model flow --flow-field "$STORED/field.txt" "$STORED/pairs.zst" | gsmc-backward |
        pairs-view --pair S0 | cmp - "$STORED/field.tsv"
}

# as_stored MODEL STREAM: the model gives the TMRCAs that the stream holds, but for a step of their
# rounding, in which devices may differ.
as_stored() {
    cnn-tmrca -m "$1" "$STORED/$2" | pairs-view | paste - <(pairs-view "$STORED/$2") |
        awk 'NR > 1 {
                if ($2 != $10 || ($5 / $13 - 1) ^ 2 > 0.01 ^ 2 || ($7 / $15 - 1) ^ 2 > 0.03 ^ 2 ||
                    ($8 - $16) ^ 2 > 0.01 ^ 2) wrong++
            }
            END { exit wrong || NR < 50 }'
}

@test "a stored model of version 1 gives what it gave" {
    need_tool cnn-tmrca
    as_stored "$STORED/tiny.model" network-tmrcas.zst
}

# These streams hold 20 samples, some with missing calls.
@test "the built-in models of 0.2.0 give what they gave" {
    need_tool cnn-tmrca
    as_stored "$STORED/sequence.model" sequence-sites.zst
    as_stored "$STORED/sequence.model" sequence-grid.zst
    as_stored "$STORED/array.model" array-grid.zst
}

# tiny.model is the end of this run, and tiny.checkpoint is from its 40th step.
@test "a stored checkpoint of version 1 resumes its run" {
    need_tool cnn-train
    cp "$STORED/tiny.checkpoint" saved
    cnn-train --architecture "$STORED/tiny.layers" --validation "$STORED/truth.zst" --windows 2 \
        --pairs 2 --sites 40 --epoch 20 --schedule constant --seed 101 --steps 60 \
        --checkpoint saved --resume -o resumed "$STORED/truth.zst" >log
    [ "$(column step log)" = 60 ]
    as_stored resumed network-tmrcas.zst
}
