#!/usr/bin/env bash
# Fit the networks of tmrca-arg.
# Usage: tools/fit/arg.sh FOLDER links|times
#
# `times` builds on `links`, and alone sees TMRCAs: run it again whenever the filter changes.
# shellcheck source=tools/fit/cases.sh
. "$(dirname "$0")/cases.sh"
work=$work/arg

# group FIRST_SEED COUNT OPTION...
group() {
    local folder=$work/$1 size=()
    [ ! -e "$folder/done" ] || return 0
    rm -rf "$folder"
    [ "$(sized full tiny)" = full ] || size=(--length 100k --haplotypes 20)
    coalpipe-simulate --seed "$1" --replicates "$(sized "$2" 2)" --random-population "${@:3}" \
        "${size[@]}" "$folder" 2>>"$work/log"
    rm "$folder"/*/{truth.trees,ages.tsv}
    touch "$folder/done"
}

populations() {
    local human=(--species human)
    mkdir -p "$work"
    group 7101 70 "${human[@]}"
    [ "$(sized full tiny)" = full ] || return 0
    group 7001 50
    group 7201 8 "${human[@]}" --switch-error 0.005 --genotype-error 1e-4 --unknown-ancestral 0.05
    group 7301 6 --switch-error 0.01 --genotype-error 5e-4 --missing 0.02 --unknown-ancestral 1
    group 7401 6 "${human[@]}" --switch-error 0.002 --gene-conversion 2e-8 --unknown-ancestral 1 \
        --lose-singletons 0.5
    group 7501 4 "${human[@]}" --haplotypes 400 --min-count 2
    group 7601 4 "${human[@]}" --haplotypes 400 --min-maf 0.01
}

# streams COMMAND...: for each population, the stream that the command makes of its pairs. One in
# three is not told its history. Larger samples get fewer pairs, since only so many are used.
streams() {
    local population options mu haplotypes
    for population in "$work"/[0-9]*/[0-9]*; do
        read -r haplotypes mu < <(awk 'NR == 2 { print $2, $5 }' "$population/population.tsv")
        options=(--mu "$mu" --map "$population/genetic.map")
        ((${population##*/} % 3 == 0)) || options+=(--demography "$population/demography.tsv")
        vcf2pairs "${options[@]}" --near $((haplotypes > 1000 ? 2 : 8)) "$population/data.vcf.gz" \
            2>>"$work/log" | "$@" >"$population/stream"
    done
}

filter() {
    gsmc-forward --allow-thinned 2>>"$work/log" | gsmc-backward
}

case ${2-} in
links) populations && streams cat ;;
times) populations && streams filter ;;
*) echo "usage: $0 FOLDER links|times" >&2 && exit 2 ;;
esac
arg-train --lesson "$2" --steps "$(sized 150000 2)" \
    -o "$(shipped "common/analysis/arg/weights/$2.f32")" "$work"/[0-9]*/[0-9]*
