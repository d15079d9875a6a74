#!/bin/sh
# Draw one pair's inferred TMRCA over the truth, from the simulated data beside this script.
# Writes pair-plot.png in the current directory.
set -eu
data=$(dirname "$0")/data
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

vcf2pairs --mu 1.25e-8 --map "$data/genetic.map" --demography "$data/demography.tsv" --within \
    -o "$work/pairs" "$data/data.vcf.gz"
true-tmrca -g "$data/genealogy.tsv.gz" "$work/pairs" | pairs-view --pair S0 -o "$work/truth.tsv"
gsmc-forward "$work/pairs" | gsmc-backward | pairs-view --pair S0 -o "$work/tmrca.tsv"
coalpipe-plot pair "$work/tmrca.tsv" --truth "$work/truth.tsv" -o pair-plot.png
