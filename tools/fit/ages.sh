#!/usr/bin/env bash
# Fit the weights in common/analysis/ages/weights to seeded simulations.
#
#     tools/fit/ages.sh FOLDER [STEP]...
#
# FOLDER keeps the simulations and examples, about 6 GB. The steps are those of ALL_STEPS, and each
# builds on the ones before it. Fit a method again whenever its constants change.
set -euo pipefail

ALL_STEPS=(simulate polarity gamma flow)
[ $# -gt 0 ] || { echo "usage: $0 FOLDER [STEP]..." >&2 && exit 2; }
mkdir -p "$1"
work=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/../.."
PATH=$PWD/build/bin:$PWD/build/fit:$PATH
weights=common/analysis/ages/weights

# Statistical phasing puts a singleton on either haplotype.
scramble_singletons() {
    gzip -dc "$1/data.vcf.gz" | awk '
        !/^#/ && NR % 2 && !(/0\|0/ && /1\|1/) && gsub(/0\|1|1\|0/, "&") == 1 {
            if (!sub(/0\|1/, "1|0")) sub(/1\|0/, "0|1")
        }
        { print }' | gzip -1n >"$1/scrambled.vcf.gz"
    mv "$1/scrambled.vcf.gz" "$1/data.vcf.gz"
}

# group NAME FIRST_SEED COUNT OPTION...
group() {
    local folder=$work/$1.$2 seed=$2 count=$3
    shift 3
    [ ! -e "$folder/done" ] || return 0
    rm -rf "$folder"
    coalpipe-simulate --seed "$seed" --replicates "$count" "$@" "$folder" 2>"$work/log"
    for population in "$folder"/*; do
        rm "$population/truth.trees" "$population/genealogy.tsv.gz"
        if [[ $folder == */rough.* ]] || ((${population##*/} % 3 == 0)); then
            scramble_singletons "$population"
        fi
    done
    touch "$folder/done"
}

simulate() {
    local any=(--random-population) human=(--random-population --species human)
    local unknown=(--unknown-ancestral 1) seed=5001
    group clean 1001 360 "${any[@]}"
    group clean 1401 220 "${human[@]}"
    group clean 1701 10 "${any[@]}" --haplotypes 2000
    group clean 1801 4 "${human[@]}" --haplotypes 8000 --length 1Mb
    group unknown 2001 120 "${any[@]}" "${unknown[@]}"
    group rough 3001 40 "${human[@]}" --switch-error 0.005 --genotype-error 5e-5 \
        --unknown-ancestral 0.05
    group rough 3101 30 "${any[@]}" --switch-error 0.01 --genotype-error 3e-4 --missing 0.02 \
        --unknown-ancestral 0.2
    group rough 3201 30 "${human[@]}" --switch-error 0.005 --genotype-error 1e-4 \
        --gene-conversion 2e-8 "${unknown[@]}"
    group rough 3301 20 "${human[@]}" --switch-error 0.002 --gene-conversion 2e-8 \
        --unknown-ancestral 0.05
    group array 4001 20 "${human[@]}" --array 600 "${unknown[@]}"
    for selection in 0.02 0.06 0.2; do
        for frequency in 0.3 0.6 0.85; do
            group sweep "$seed" 8 --haplotypes $((seed % 7 * 30 + 40)) --length 1Mb --sweep 500kb \
                --selection "$selection" --sweep-frequency "$frequency" --rec 5e-9
            seed=$((seed + 10))
        done
    done
}

# The options that a user might give vcf2pairs: not all know the history, or have a map.
population_options() {
    local seed=${1##*/} mu rec
    read -r mu rec < <(awk 'NR == 2 { print $5, $6 }' "$1/population.tsv")
    if [[ $1 == */rough.* ]] && ((seed % 4 == 0)); then
        options=(--mu "$mu" --rec "$rec")
    elif [[ $1 == */rough.* ]] && ((seed % 4 < 3)) || ((seed % 23 == 0)); then
        options=(--mu "$mu" --map "$1/genetic.map")
    else
        options=(--mu "$mu" --map "$1/genetic.map" --demography "$1/demography.tsv")
    fi
}

pair_options() {
    local seed=${1##*/} haplotypes near=(1 2 4 8 8 16 32)
    haplotypes=$(awk 'NR == 2 { print $2 }' "$1/population.tsv")
    if ((haplotypes > 12 && seed % 11 == 0)); then
        options+=(--random-pairs $((haplotypes * (seed % 5 + 1))) --seed "$seed")
    elif ((haplotypes > 600 && seed % 2 == 0)); then
        options+=(--near 8 --seed "$seed")
    elif ((haplotypes > 600 || seed % 5 < 2)); then
        options+=(--near "${near[seed % (haplotypes > 600 ? 4 : 7)]}" --seed "$seed")
    fi
}

polarity() {
    for population in "$work"/{unknown,rough,array}.*/[0-9]*; do
        population_options "$population"
        vcf2pairs "${options[@]}" --random-pairs 1 "$population/data.vcf.gz" 2>"$work/log" |
            ages-examples --lesson polarity --truth "$population/ages.tsv" --keep 2
    done >"$work/polarity.examples"
    ages-train --lesson polarity --steps 8000 -o "$weights/polarity.f32" "$work/polarity.examples"
}

# examples METHOD EVERY: from one in EVERY of the populations, through the function METHOD_tmrcas.
examples() {
    for population in "$work"/{clean,unknown,rough,sweep}.*/[0-9]*; do
        ((${population##*/} % $2 == 0)) || continue
        population_options "$population"
        pair_options "$population"
        { vcf2pairs "${options[@]}" "$population/data.vcf.gz" | "$1_tmrcas"; } 2>"$work/log" |
            ages-examples --truth "$population/ages.tsv" --keep 0.7 --seed "${population##*/}"
    done >"$work/$1.examples"
}

gamma_tmrcas() {
    gsmc-forward --allow-thinned | gsmc-backward
}

gamma() {
    examples gamma 1
    ages-train --steps 30000 -o "$weights/gamma.f32" "$work/gamma.examples"
}

flow_tmrcas() {
    gsmc-forward --model flow --allow-thinned | gsmc-backward
}

flow() {
    examples flow 13
    ages-train --start "$weights/gamma.f32" --steps 2500 --rate 5e-4 -o "$weights/flow.f32" \
        "$work/flow.examples"
}

[ $# -gt 0 ] || set -- "${ALL_STEPS[@]}"
for step; do
    [[ " ${ALL_STEPS[*]} " == *" $step "* ]] || { echo "$0: no step $step" >&2 && exit 2; }
    [ "$step" = simulate ] || make -s build/bin/{vcf2pairs,gsmc-forward,gsmc-backward} build/fit/ages-{examples,train}
    "$step"
done
