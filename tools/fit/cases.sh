# shellcheck shell=bash
# What the scripts that fit constants share. Each takes a working folder, in which it finds what an
# earlier run finished. With FIT_SIZE=tiny they only show that they run, and with FIT_OUTPUT=FOLDER
# they write there and not into the source.
set -euo pipefail
export LC_ALL=C OPENBLAS_NUM_THREADS=1 # the order of the cases is part of the seed
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
mkdir -p "${1:?give a working folder}"
work=$(cd "$1" && pwd)
export key= # see each_case
jobs=${THREADS:-$(getconf _NPROCESSORS_ONLN)}
PATH=${FIT_BUILD:-$root/build}/bin:${FIT_BUILD:-$root/build}/fit:$PATH

# sized FULL TINY
sized() {
    if [ "${FIT_SIZE-}" = tiny ]; then echo "$2"; else echo "$1"; fi
}

# shipped PATH: where to write the file that has this path in the source.
shipped() {
    if [ -n "${FIT_OUTPUT-}" ]; then echo "$FIT_OUTPUT/${1##*/}"; else echo "$root/$1"; fi
}

# simulate KIND FIRST_SEED COUNT: cases of mixture.py, or of the script in `simulator`.
simulate() {
    seq "$2" 20 $(($2 + $3 - 1)) | while read -r seed; do
        echo "$seed" $(($2 + $3 - seed < 20 ? $2 + $3 - seed : 20)) "$1"
    done | PYTHONPATH=$root/common/python xargs -r -P "$jobs" -L 1 \
        python3 "$root/tools/fit/${simulator:-mixture.py}" "$work/$1"
}

# fact NAME: from case.tsv, in a case's folder.
fact() {
    awk -v name="$1" -F '\t' 'NR == 1 { while ($++i != name && i < NF); } NR == 2 { print $i }' case.tsv
}

# decode OPTION...: vcf2pairs, as the case's user runs it.
decode() {
    local given
    read -r -a given <options
    vcf2pairs "${given[@]}" "$@" data.vcf.gz
}

# each_case KIND FIRST_SEED COUNT FUNCTION: run the function in each case's folder, with `key` set to
# a number of its own, and keep what it prints under $work/FUNCTION. Some cases cannot be decoded,
# such as an extract without a variant; they leave nothing, and the log says why.
each_case() {
    local job seed folder out pids=()
    simulate "$1" "$2" "$3"
    mkdir -p "$work/$4"
    for ((job = 0; job < jobs; job++)); do
        for ((seed = $2 + job; seed < $2 + $3; seed += jobs)); do
            for folder in "$work/$1/$seed".*; do
                out=$work/$4/${folder##*/}
                if [ -e "$out" ] || [ ! -d "$folder" ]; then continue; fi
                (cd "$folder" && key=$seed${folder##*.} "$4") >"$work/$4/.$job" 2>>"$work/log" ||
                    : >"$work/$4/.$job"
                mv "$work/$4/.$job" "$out"
            done
        done &
        pids+=($!)
    done
    for job in "${pids[@]}"; do wait "$job"; done
}

# results FUNCTION: the files that it filled.
results() {
    find "$work/$1" -type f -size +0 ! -name '.*' | sort
}
