#!/usr/bin/env bash
# run.sh SECONDS [TARGET...]: fuzz each target, or all, for this much processor time, under ASan and
# UBSan. Needs clang and its runtime (Debian's clang and libclang-rt-dev). The inputs that reach new
# code gather in build/fuzz/corpus; those that show a fault, and the logs, go to build/fuzz/found.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:?how many seconds for each target?}
targets=("${@:2}")
[ $# -gt 1 ] || targets=(stream summary model flow map history plink ldsc vcf)
build=build/fuzz

make -s all
# The check of pointers would object to the end of an empty array, NULL + 0.
checks='-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=pointer-overflow'
make -s $build/fuzzer BUILD=$build CC="${CLANG:-clang}" \
    CFLAGS="-O1 -g -DHTS_ALLOW_UNALIGNED=0 $checks -fno-sanitize-recover=all"
[ -d $build/corpus ] || PATH=$PWD/build/bin:$PATH tests/fuzz/seeds.sh $build/corpus
mkdir -p $build/found
export OPENBLAS_NUM_THREADS=1 UBSAN_OPTIONS=print_stacktrace=1

# libFuzzer's own limit is on the wall clock; mutator.c has it stop at the one set here.
fuzz() {
    local log=$build/found/$1.log status=0 TIMEFORMAT='%U s user, %S s system'
    time (
        ulimit -St "$seconds"
        exec $build/fuzzer --target="$1" -artifact_prefix="$PWD/$build/found/$1-" \
            -close_fd_mask=2 -timeout=20 -malloc_limit_mb=512 -rss_limit_mb=2048 \
            -print_final_stats=1 "$build/corpus/$1"
    ) 2>"$log" || status=$?
    echo "$1: $(grep '^#[0-9].* cov: ' "$log" | tail -n 1 | grep -o 'cov: [0-9]* ft: [0-9]*')" \
        "$(sed -n 's/^stat::number_of_executed_units: */runs: /p' "$log")"
    [ $status -eq 0 ] || { tail -n 60 "$log" && return 1; }
}

status=0
for target in "${targets[@]}"; do fuzz "$target" || status=1; done
exit $status
