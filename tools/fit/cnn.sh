#!/usr/bin/env bash
# Train the built-in models of cnn-tmrca, and write them to common/cnn/models/.
# Usage: tools/fit/cnn.sh WORK_DIRECTORY   (after `make`; needs msprime and Beagle 5)
#
# The directory is that of tools/fit/filter.sh, whose streams are the bulk of the sequence model's
# data: run that first, and build again. It takes about 25 minutes on one core.
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "$0")/../.." && pwd)
models=$root/common/cnn/models
PATH=$root/build/bin:$PATH
cd "${1:?usage: cnn.sh WORK_DIRECTORY}"

# simulate KIND FIRST_SEED COUNT
simulate() {
    PYTHONPATH=$root/common/python python3 "$root/tools/fit/cnn_streams.py" "$@" "$1"
}
simulate noisy 15000 90
simulate unphased 16000 80
simulate array 20000 280
simulate imputed 30000 30

cnn-train --seed 101 --steps 15000 --epoch 1500 --sites 644 -o first.model streams/*-1 noisy/*.zst
cnn-train --init first.model --seed 102 --steps 3000 --windows 16 --pairs 5 --sites 644 \
    --rate 0.002 -o "$models/sequence.model" streams/*-2 noisy/*.zst unphased/*.zst
cnn-train --init "$models/sequence.model" --seed 104 --steps 1000 --epoch 250 --windows 12 \
    --pairs 4 --sites 644 --rate 0.001 -o "$models/imputed.model" imputed/*.zst
cnn-train --architecture array --seed 103 --steps 3000 --windows 12 --pairs 4 --sites 484 \
    -o "$models/array.model" array/*.zst
