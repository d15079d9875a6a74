#!/usr/bin/env bats
# Streams that earlier releases stored, in tests/stored/VERSION beside what they must give. They
# hold the first 25 kb of three samples of examples/data. Add a folder for a new format version,
# and never remake an old one.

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
    datevar --rule paper "$STORED/ages-summary.zst" | cmp - "$STORED/ages.tsv"
    tmrca-scan "$STORED/scan-summary.zst" | cmp - "$STORED/scan.tsv"
}
