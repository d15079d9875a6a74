#!/usr/bin/env bash
# Fit the default filter, and write common/tmrca/gamma/constants.inc.
# Usage: tools/fit/filter.sh WORK_DIRECTORY   (after `make all fit`; needs msprime)
#
# The populations are coalpipe-simulate's random mixture. Each is decoded as users would decode it:
# with or without its history, map and ancestral alleles, with masks, missing calls and errors, and
# now and then with an Ne that is far from the truth.
set -euo pipefail
export LC_ALL=C # the order of the streams is part of the seed
root=$(cd "$(dirname "$0")/../.." && pwd)
work=${1:?usage: filter.sh WORK_DIRECTORY}
PATH=$root/build/bin:$root/build/fit:$PATH
mkdir -p "$work/streams"

# simulate FIRST_SEED COUNT OPTION...
simulate() {
    [ -d "$work/from-$1" ] ||
        coalpipe-simulate --random-population --seed "$1" --replicates "$2" "${@:3}" "$work/from-$1"
}
simulate 1000 300
simulate 2000 150 --unknown-ancestral 1
simulate 3000 50 --unknown-ancestral 0.2 --genotype-error 0.0005 --switch-error 0.001
simulate 4000 30 --unknown-ancestral 0.1 --missing 0.05
simulate 5000 10 --missing 0.2

# A value in [0, 1) that depends on its arguments alone.
draw() {
    echo "$*" | sha256sum | { read -r -n 6 hex && awk "BEGIN { print $((16#$hex)) / 2^24 }"; }
}
chance() { awk "BEGIN { exit !($(draw "${@:2}") < $1) }"; }

# mask KEY LENGTH: a BED of a third of the contig, in pieces of a size that depends on the key.
mask() {
    awk -v size="$(draw "$1" size)" -v state="$(draw "$1" start)" -v end="$2" '
        function gap(mean) {
            state = (state * 48271) % 2147483647
            return 1 + int(-mean * log(state / 2147483647))
        }
        BEGIN {
            state = 1 + int(state * 2e9)
            piece = end / 20 / 1000^size
            for (at = gap(2 * piece); at < end; at += gap(2 * piece)) {
                start = at
                printf "chr1\t%d\t%d\n", start, at += gap(piece)
            }
        }'
}

# decode DIRECTORY VARIANT
decode() {
    local key haplotypes length mu rec ne
    key=$(basename "$1")-$2
    [ -e "$work/streams/$key" ] && return
    read -r _ haplotypes length _ mu rec ne _ < <(tail -n 1 "$1/population.tsv")
    local options=(--mu "$mu" --stride $((length / 500)) --at-sites --seed "${key/-/}")
    [ "$haplotypes" -le 11 ] || options+=(--random-pairs 64)
    if chance 0.85 "$key" map; then options+=(--map "$1/genetic.map"); else options+=(--rec "$rec"); fi
    if chance 0.58 "$key" history; then
        options+=(--demography "$1/demography.tsv")
    elif chance 0.25 "$key" wrong; then
        options+=(--ne "$(awk "BEGIN { print $ne * 0.15 * 1500^$(draw "$key" factor) }")")
    fi
    if chance 0.12 "$key" mask; then
        mask "$key" "$length" >"$work/mask.bed"
        options+=(--exclude "$work/mask.bed")
    fi
    vcf2pairs "${options[@]}" "$1/data.vcf.gz" 2>>"$work/log" |
        true-tmrca -g "$1/genealogy.tsv.gz" -o "$work/streams/$key"
}
for population in "$work"/from-*/*; do
    decode "$population" 1
    decode "$population" 2
done

filter-fit --seed 101 --updates 12000 -o "$root/common/tmrca/gamma/constants.inc" "$work"/streams/*
