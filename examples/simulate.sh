#!/bin/sh
# Make the files of examples/data in DIRECTORY: 20 people, 1 Mb, a history of bottleneck and growth,
# a map with hotspots, and 1.25e-8 mutations per bp per generation. They were made by msprime 1.4.2.
set -eu
directory=${1:?usage: simulate.sh DIRECTORY}
population=$(mktemp -d)
trap 'rm -r "$population"' EXIT

coalpipe-simulate --random-population --species human --seed 9 --haplotypes 2 --length 1000001 \
    "$population"
coalpipe-simulate --map "$population/genetic.map" --demography "$population/demography.tsv" \
    --mu 1.25e-8 --haplotypes 40 --length 1Mb --seed 1 "$directory"
rm "$directory/truth.trees" "$directory/options"
