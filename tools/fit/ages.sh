#!/usr/bin/env bash
# Fit datevar's networks.
# Usage: tools/fit/ages.sh FOLDER polarity|gamma|flow|array
#
# The last three use the polarity network and the method that they are for, as those are built.
# shellcheck source=tools/fit/cases.sh
. "$(dirname "$0")/cases.sh"
weights=common/analysis/ages/weights
filters=("$root"/common/tmrca/gamma/weights/filter.bin "$root"/tools/fit/earlier/*.bin)

# The pairs that a user might choose, as options in `pairs`.
choose_pairs() {
    local haplotypes near=(8 8 4 8 2 8 16 1 32)
    haplotypes=$(fact haplotypes)
    pairs=(--seed "$key")
    if ((haplotypes > 12 && key % 13 == 0)); then
        pairs+=(--random-pairs $((haplotypes * (key % 5 + 1))))
    elif ((haplotypes > 2200 || (haplotypes > 450 && key % 7 > 2))); then
        pairs+=(--near "${near[key % 5]}")
    elif ((haplotypes <= 450 && key % 7 < 3)); then
        pairs+=(--near "${near[key % 9]}")
    fi
}

# examples COUNT OPTION...
examples() {
    ages-examples --truth truth.tsv --seed "$key" --wanted "$@"
}

polarity_examples() {
    decode --random-pairs 1 | examples 400 --lesson polarity
}

# Stored streams keep their calibration, so the constants of earlier releases get a share.
gamma_examples() {
    choose_pairs
    if ((key % 9 == 0)) && [ "$(fact min_count) $(fact min_maf) $(fact lose_singletons)" = "0 0 0" ]; then
        decode "${pairs[@]}" --design sequence --kept all --wrong-ancestral 0 |
            gsmc-forward --constants "${filters[1 + key % (${#filters[@]} - 1)]}" |
            gsmc-backward | examples 900 --all-pairs
    else # a large sample has more to learn from
        decode "${pairs[@]}" --design sequence | gsmc-forward | gsmc-backward |
            examples $(($(fact haplotypes) > 1000 ? 3000 : 900))
    fi
}

flow_examples() {
    choose_pairs
    (($(fact haplotypes) <= 150 || ${#pairs[@]} > 2)) &&
        decode "${pairs[@]}" --design sequence | gsmc-forward --model flow | gsmc-backward |
        examples 900
}

array_examples() {
    choose_pairs
    (($(fact haplotypes) <= 80 || ${#pairs[@]} > 2)) || pairs+=(--near 8)
    decode "${pairs[@]}" --design array | cnn-tmrca --model array | examples 2000
}

# Published panels are mostly of people, whose numbers have grown. Once the rare variants are gone,
# the data hardly show that, so such cases count more.
weighted() {
    local file kind times
    while read -r file; do
        for kind in sequence large immigrant; do cd "$work/$kind/${file##*/}" 2>/dev/null && break; done
        times=1
        if [ "$(fact min_count) $(fact min_maf)" != "0 0" ] &&
            grep -q 'human-exploding' population.tsv; then times=6; fi
        for ((; times; times--)); do echo "$file"; done
    done
}

# train NAME OPTION...
train() {
    results "$1_examples" | if [ "$1" = gamma ]; then weighted; else cat; fi | xargs cat >"$work/examples"
    mlp-train "${@:2}" -o "$(shipped "$weights/$1.f32")" "$work/examples"
    rm "$work/examples"
}

case ${2-} in
polarity)
    each_case sequence 1000 "$(sized 1200 3)" polarity_examples
    each_case array 3000 "$(sized 80 1)" polarity_examples
    train polarity --lesson polarity --steps "$(sized 20000 2)"
    ;;
gamma)
    each_case sequence 1000 "$(sized 1200 3)" gamma_examples
    each_case large 7000 "$(sized 400 0)" gamma_examples
    each_case immigrant 9000 "$(sized 360 0)" gamma_examples
    train gamma --steps "$(sized 160000 2)"
    python3 -c 'import sys, zlib
for path in sys.argv[1:]: print("%08x" % zlib.crc32(open(path, "rb").read()))' "${filters[@]}" \
        >"$(shipped "$weights/gamma.txt")"
    ;;
flow)
    each_case sequence 1000 "$(sized 100 1)" flow_examples
    train flow --start "$root/$weights/gamma.f32" --steps "$(sized 2500 2)" --rate 5e-4
    ;;
array)
    each_case array 3000 "$(sized 80 1)" array_examples
    train array --start "$root/$weights/gamma.f32" --steps "$(sized 4000 2)" --rate 1e-3
    ;;
*) echo "usage: $0 FOLDER polarity|gamma|flow|array" >&2 && exit 2 ;;
esac
