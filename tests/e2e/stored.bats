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
