#!/usr/bin/env bats
# The fuzz targets of tests/fuzz, on their seeds alone. tests/fuzz/run.sh does the fuzzing.

load common

setup() {
    need_tool ldsc-h2
    need_tool cnn-tmrca
    cd "$BATS_TEST_TMPDIR" || return
}

@test "every seed of the fuzz targets is accepted" {
    "$ROOT/tests/fuzz/seeds.sh" seeds
    replay=$(dirname "$(command -v vcf2pairs)")/../fuzz-replay
    for target in stream summary model flow map history plink ldsc; do
        "$replay" --target=$target seeds/$target/* 2>>said || { cat said && false; }
    done
    run -1 grep error said
}
