#!/usr/bin/env bash
# Make every shipped weight and limit anew, each from a build that has those before it.
# Usage: tools/fit/refit.sh FOLDER, or make refit
#
# By its steps' times, it takes two to three hours on two cores; it needs 16 GB of memory, and 30 GB in
# FOLDER. Simulations and examples are made on all cores. After an interruption it goes on where it
# was; remove FOLDER to start again.
# shellcheck source=tools/fit/cases.sh
. "$(dirname "$0")/cases.sh"

# step SCRIPT [ARGUMENT]...
step() {
    local finished="$work/finished $*"
    [ ! -e "$finished" ] || return 0
    [ -n "${FIT_OUTPUT-}" ] || make -s -C "$root" -j "$jobs" all fit
    echo "refit: $*" >&2
    "$root/tools/fit/$1.sh" "$work" "${@:2}"
    touch "$finished"
}

step guards
step loss
step arg links
step filter
step ages polarity
step ages gamma
step ages flow
step arg times
step selection
step cnn
step ages array
[ -n "${FIT_OUTPUT-}" ] || make -s -C "$root" -j "$jobs" all
