#!/usr/bin/env bash
# Fit the networks of selectvar and of tmrca-scan's test.
# Usage: tools/fit/selection.sh FOLDER
#
# FOLDER/neutral, declining and swept hold the simulations. Everything else there depends on the
# filter and on the polarity network as they are built, and is to be removed when those change.
# shellcheck source=tools/fit/cases.sh
. "$(dirname "$0")/cases.sh"
neutral_cases=$(sized 1600 3) swept_cases=$(sized 4000 3)

# The pairs that a user might choose, as options in `pairs`.
choose_pairs() {
    local near=(8 8 4 8 16)
    pairs=(--seed "$key")
    if (($1 > 20 && key % 13 == 0)); then
        pairs+=(--random-pairs $(($1 * (key / 10 % 8 + 2))))
    elif (($1 > 420 || ($1 > 200 && key % 7 < 4) || ($1 > 30 && key % 7 < 1))); then
        pairs+=(--near "${near[key / 10 % 5]}")
    fi
}

# Sets `stride`, `window` and `ages` to suit the population, each spread widely over the cases.
choose_scan() {
    read -r stride window ages < <(awk -v key="$key" -F '\t' '
        function spread(salt) { return key * salt % 1009 / 1009 }
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        NR == 2 {
            unit = 1 / ($at["theta"] + $at["rho"] / 4)
            printf "%d %d ", 1 + 2 * unit, 2 * int(1 + unit * 2 * 100 ^ spread(389))
            for (age = 2 * $at["ne"] * 3 ^ -spread(211); age >= 1 && n++ < 8; age /= 3)
                printf "%s%.4g", (n > 1 ? "," : ""), age
            print ""
        }' population.tsv)
}

# tmrcas OPTION...
tmrcas() {
    decode --design sequence --stride "$stride" "$@" | gsmc-forward | gsmc-backward
}

# keep_scan NAME OPTION...
keep_scan() {
    tmrca-scan --recent "$ages" "${@:2}" --partial -o "$work/scans/${PWD##*/}.$1.zst"
}

# One decoding serves the variants and two scans, whose summaries are kept.
neutral_variants() {
    local windows
    choose_pairs "$(fact haplotypes)"
    choose_scan
    windows=(--window "$window" --step $((window / (key / 10 % 2 + 1))))
    ((key % 11)) || tmrcas --within | keep_scan within "${windows[@]}"
    ((key % 17)) || tmrcas --within | keep_scan within-positions
    { tmrcas "${pairs[@]}" --at-sites | tee /dev/fd/4 | keep_scan positions; } 4>&1 |
        { tee /dev/fd/5 | keep_scan windows "${windows[@]}"; } 5>&1 |
        sweep-examples --wanted 100 --seed "$key"
}

# Where a population has shrunk, the default history is furthest from the truth, so the scan needs
# more such cases. They have no swept counterparts, which would mislead the variants' network.
declining_scans() {
    [ "$(fact kind)" = selected ] || neutral_variants >/dev/null
}

# A sweep is costly to simulate, so it is seen twice: in all its samples, and in a part of them.
swept_variants() {
    local haplotypes part allele
    haplotypes=$(fact haplotypes) part=$((haplotypes / (key / 10 % 3 + 2) / 2))
    allele=(--position "$(fact position)" --selection "$(fact selection)")
    choose_pairs "$haplotypes"
    choose_scan
    tmrcas "${pairs[@]}" --at-sites | sweep-examples "${allele[@]}"
    ((part >= 5 && haplotypes == $(fact panel))) || return 0
    key=$((key + 1))
    choose_pairs $((2 * part))
    tmrcas "${pairs[@]}" --at-sites -s "$(seq -s , -f 'S%g' "$part")" | sweep-examples "${allele[@]}"
}

neutral_windows() {
    local summary
    for summary in "$work/scans/${PWD##*/}".*.zst; do
        scan-examples --wanted 250 --seed "$key" "$summary"
    done
}

mkdir -p "$work/scans" "$work/weights"
each_case neutral 5000 "$neutral_cases" neutral_variants
each_case neutral 5000 "$neutral_cases" neutral_windows
each_case declining 8000 "$(sized 600 0)" declining_scans
each_case declining 8000 "$(sized 600 0)" neutral_windows
each_case swept 10000 "$swept_cases" swept_variants

results neutral_windows | xargs cat >"$work/examples"
mlp-train --lesson window-null --steps "$(sized 20000 2)" -o "$work/weights/scan" "$work/examples"

# Selected alleles are repeated until they are about half of the examples.
results swept_variants | xargs cat >"$work/swept.examples"
for _ in $(seq 25); do cat "$work/swept.examples"; done >"$work/examples"
results neutral_variants | xargs cat >>"$work/examples"
mlp-train --lesson sweep --steps "$(sized 12000 2)" --decay 0.7 -o "$work/weights/sweep" "$work/examples"

results neutral_variants | xargs cat | sweep-examples --weights "$work/weights/sweep" >"$work/examples"
mlp-train --lesson variant-null --steps "$(sized 6000 2)" -o "$work/weights/null" "$work/examples"
rm "$work/examples" "$work/swept.examples"

cp "$work/weights/scan" "$(shipped common/analysis/scan/weights/scan.f32)"
cp "$work/weights/sweep" "$(shipped common/analysis/selection/weights/sweep.f32)"
cp "$work/weights/null" "$(shipped common/analysis/selection/weights/null.f32)"
