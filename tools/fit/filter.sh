#!/usr/bin/env bash
# Fit the default filter's constants.
# Usage: tools/fit/filter.sh FOLDER
# shellcheck source=tools/fit/cases.sh
. "$(dirname "$0")/cases.sh"

true_tmrcas() {
    local pairs=(--random-pairs 64 --seed "$key")
    [ -e genealogy.tsv.gz ] &&
        decode --design sequence --stride $(($(fact length) / 500)) --at-sites "${pairs[@]}" |
        true-tmrca -g genealogy.tsv.gz
}

each_case sequence 1000 "$(sized 900 3)" true_tmrcas
mapfile -t streams < <(results true_tmrcas)
filter-fit --seed 101 --updates "$(sized 24000 2)" -t "$jobs" \
    -o "$(shipped common/tmrca/gamma/weights/filter.bin)" "${streams[@]}"
