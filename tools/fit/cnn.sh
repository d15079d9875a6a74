#!/usr/bin/env bash
# Train the built-in models of cnn-tmrca.
# Usage: tools/fit/cnn.sh FOLDER [sequence|array|imputed]...
#
# The default is all three. `sequence` refines the filter as it is built, and `imputed` starts from
# `sequence` and needs Beagle 5. `array` starts from the model of 0.2.0, which that release's
# tools/fit/cnn.sh made. Another device gives equally good models, but not the same bits.
# shellcheck source=tools/fit/cases.sh
. "$(dirname "$0")/cases.sh"
simulator=cnn_cases.py
models=common/tmrca/cnn/models

# with_truth OPTION...
with_truth() {
    local pairs=(--random-pairs 48 --seed "$key")
    if grep -q -e --within options; then pairs=(); fi
    [ -e genealogy.tsv.gz ] && decode "${pairs[@]}" "$@" | true-tmrca -g genealogy.tsv.gz
}

sequence_streams() {
    with_truth --design sequence
}

# Cases with a wrong history would undo what the earlier model knows.
array_streams() {
    grep -q -e --demography options && with_truth --design array
}

imputed_streams() {
    with_truth --design sequence
}

# train NAME STEPS OPTION...
train() {
    local streams steps
    mapfile -t streams < <(results "$1_streams")
    steps=$(sized "$2" 2)
    [ -e "$work/$1.model" ] ||
        cnn-train -t "$jobs" --steps "$steps" --epoch $(((steps + 9) / 10)) --keep 48 --pairs 12 \
            --windows "$(sized 12 1)" --checkpoint "$work/$1.checkpoint" --resume "${@:3}" \
            -o "$work/$1.model" "${streams[@]}"
    cp "$work/$1.model" "$(shipped "$models/$1.model")"
}

shift
[ $# -gt 0 ] || set -- sequence array imputed
for model; do
    case $model in
    sequence)
        each_case cnn-sequence 10000 "$(sized 600 1)" sequence_streams
        train sequence 48000 --architecture sequence --seed 101 --sites 288 --rate 0.003
        ;;
    array)
        each_case cnn-array 20000 "$(sized 640 1)" array_streams
        train array 12000 --init "$root/tools/fit/earlier/array-0.2.0.model" --seed 102 --sites 388 \
            --rate 0.0007
        ;;
    imputed)
        if [ "${FIT_SIZE-}" = tiny ] && ! command -v beagle >/dev/null; then continue; fi
        each_case cnn-imputed 30000 "$(sized 140 1)" imputed_streams
        train imputed 2000 --init "$(shipped "$models/sequence.model")" --seed 103 --sites 288 \
            --rate 0.002
        ;;
    *) echo "usage: $0 FOLDER [sequence|array|imputed]..." >&2 && exit 2 ;;
    esac
done
