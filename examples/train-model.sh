#!/usr/bin/env bash
# From a size history to a model for cnn-tmrca: simulate, then fine-tune the general model.
#
# Usage: train-model.sh DEMOGRAPHY MODEL [OPTION]...
#
# The options go to coalpipe-simulate, and should describe your data: --haplotypes, --mu, --rec,
# --gene-conversion, --genotype-error and so on. Needs msprime. Set in the environment:
#   REPLICATES (100)   MINUTES of training (5)   THREADS (1)   INIT, the model to start from (sequence)
set -euo pipefail
usage="usage: train-model.sh DEMOGRAPHY MODEL [OPTION]..."
demography=${1:?$usage}
model=${2:?$usage}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

coalpipe-simulate --demography "$demography" --seed 101 --replicates "${REPLICATES:-100}" \
    -t "${THREADS:-1}" "${@:3}" "$work"

for replicate in "$work"/*; do
    xargs -a "$replicate/options" vcf2pairs --random-pairs 64 --seed "${replicate##*/}" \
        "$replicate/data.vcf.gz" |
        true-tmrca -g "$replicate/genealogy.tsv.gz" -o "$replicate/truth.zst"
done

cnn-train --init "${INIT:-sequence}" --rate 0.0004 --epoch 250 --minutes "${MINUTES:-5}" \
    -t "${THREADS:-1}" -o "$model" "$work"/*/truth.zst
