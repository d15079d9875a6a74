#!/usr/bin/env bats
# The fuzz targets of tests/fuzz, on their seeds alone. tests/fuzz/run.sh does the fuzzing.
# Then the kinds of input that the parsers once got wrong.

load common

setup() {
    need_tool ldsc-h2
    need_tool cnn-tmrca
    cd "$BATS_TEST_TMPDIR" || return
}

@test "every seed of the fuzz targets is accepted" {
    "$ROOT/tests/fuzz/seeds.sh" seeds
    replay=$(dirname "$(command -v vcf2pairs)")/../fuzz-replay
    for target in stream summary model flow map history plink ldsc vcf; do
        "$replay" --target=$target seeds/$target/* 2>>said || { cat said && false; }
    done
    run -1 grep error said
}

# with_nan FILE OFFSET: the file, with eight bytes there that are no number, as floats or a double.
with_nan() {
    head -c "$2" "$1" && printf '\377%.0s' 1 2 3 4 5 6 7 8 && tail -c +$(($2 + 9)) "$1"
}

@test "constants, checkpoints and thresholds that are not numbers are refused" {
    zstd -dc "$ROOT/tests/stored/1/gamma-checkpoints.zst" >gamma
    zstd -dc "$ROOT/tests/stored/1/flow-checkpoints.zst" >flow
    refused 1 "constants are damaged" gsmc-backward <(with_nan gamma 101)
    for name in gamma flow; do
        refused 1 "not all of its checkpoints are finite" gsmc-backward \
            <(with_nan $name $(($(wc -c <$name) - 24)))
    done
    tmrca-scan --partial "$ROOT/tests/stored/1/tmrcas.zst" >summary
    refused 1 "bad settings" tmrca-scan <(with_nan summary 80)
}

@test "layers are read as they are typed or pasted" {
    truth=$ROOT/tests/stored/1/truth.zst
    printf 'inputs\302\240array\r\n\tpair  conv 3 relu # the outputs, three\r\n' >layers
    cnn-train --architecture layers --validation "$truth" --steps 1 --epoch 1 --sites 20 \
        -o model "$truth"
    cnn-tmrca --describe -m model | grep -x "pair conv 3 relu"
    refused 1 "is empty" cnn-train --architecture /dev/null -o model "$truth"
}
