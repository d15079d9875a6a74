#!/usr/bin/env bash
# Train the built-in models of cnn-tmrca, and write them to common/tmrca/cnn/models/.
# Usage: tools/fit/cnn.sh WORK_DIRECTORY   (after `make`; needs msprime, bgzip and Beagle 5)
#
# It takes about ten minutes with THREADS=16 and an H100, and would take hours on one core.
# Another device gives equally good models, but not the same bits.
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "$0")/../.." && pwd)
models=$root/common/tmrca/cnn/models
PATH=$root/build/bin:$PATH
mkdir -p "${1:?usage: cnn.sh WORK_DIRECTORY}"
cd "$1"

# simulate KIND FIRST_SEED COUNT
simulate() {
    PYTHONPATH=$root/common/python python3 "$root/tools/fit/cnn_streams.py" "$@" "$1" \
        --threads "${THREADS:-1}"
}
simulate sequence 10000 2000
simulate unphased 16000 200
simulate array 20000 1480
simulate designs 25000 1000
simulate imputed 30000 120

# train NAME OPTION...
train() {
    cnn-train -t "${THREADS:-1}" --windows 40 --pairs 6 -o "$models/$1.model" "${@:2}"
}
train sequence --architecture sequence --seed 101 --steps 24000 --epoch 3000 --sites 900 \
    --rate 0.004 sequence/*.zst unphased/*.zst
train array --architecture array --seed 103 --steps 6000 --sites 644 --rate 0.004 array/*.zst
cnn-train -t "${THREADS:-1}" --init "$models/array.model" --seed 105 --steps 2500 --epoch 2500 \
    --windows 32 --pairs 4 --sites 644 --rate 0.002 -o "$models/array.model" \
    array/20[0-4]??.zst designs/*.zst
train imputed --init "$models/sequence.model" --seed 104 --steps 1000 --epoch 100 --sites 900 \
    --rate 0.001 imputed/*.zst
