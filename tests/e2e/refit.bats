#!/usr/bin/env bats

load common

@test "a tiny refit makes every shipped weight, and a second run has nothing left to do" {
    skip_if_sanitized
    need_python msprime
    need_tool cnn-train
    build=$(dirname "$(command -v vcf2pairs)")/..
    [ -x "$build/fit/filter-fit" ] || skip "not built: make fit"
    mkdir made
    export FIT_SIZE=tiny FIT_OUTPUT=$PWD/made FIT_BUILD=$build THREADS=1
    "$ROOT/tools/fit/refit.sh" work >log 2>&1 || { cat log work/log && false; }
    while read -r file; do
        [ "$(wc -c <"made/${file##*/}")" = "$(wc -c <"$file")" ]
    done < <(find "$ROOT/common" -path '*/weights/*')
    [[ -s made/limits.h && -s made/sequence.model && -s made/array.model ]]
    [ -z "$("$ROOT/tools/fit/refit.sh" work 2>&1)" ]
}
