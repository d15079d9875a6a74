#!/usr/bin/env bash
# Fit the default filter's constants.
# Usage: tools/fit/filter.sh FOLDER
# shellcheck source=tools/fit/cases.sh
. "$(dirname "$0")/cases.sh"

# Half of the cases with errors are left out, or the filter hedges too much on good data.
true_tmrcas() {
    local pairs=(--random-pairs 64 --seed "$key")
    [ "$(fact recurrent)" = 0.0 ] || ((key / 10 % 2)) || return
    [ -e genealogy.tsv.gz ] &&
        decode --design sequence --stride $(($(fact length) / 500)) --at-sites "${pairs[@]}" |
        true-tmrca -g genealogy.tsv.gz
}

each_case sequence 1000 "$(sized 1200 3)" true_tmrcas
mapfile -t streams < <(results true_tmrcas)
filter-fit --seed 101 --updates "$(sized 48000 2)" -t "$jobs" \
    -o "$(shipped common/tmrca/gamma/weights/filter.bin)" "${streams[@]}"
