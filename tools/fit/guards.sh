#!/usr/bin/env bash
# Set the limits of vcf2pairs' guards beyond all that they see in good data, and the factor of its Ne
# for arrays.
# Usage: tools/fit/guards.sh FOLDER
# shellcheck source=tools/fit/cases.sh
. "$(dirname "$0")/cases.sh"

# With the true rates. The true Ne goes last.
guard_values() {
    local mu ne values
    read -r _ _ _ _ mu _ ne _ < <(tail -n 1 population.tsv)
    values=$(guard-values --mu "$mu" --map genetic.map data.vcf.gz) && echo "$values $ne"
}

# Sequence that has lost its rare variants is no exome. It can look like a dense array, though, so
# it has no say in that limit.
filtered_values() {
    [ "$(fact shape) $(fact missing)" = "whole 0.0" ] && guard_values
}

array_values() {
    guard_values
}

# extreme COLUMN SIGN FUNCTION...: the greatest value, or with -1 the least.
extreme() {
    for name in "${@:3}"; do results "$name"; done | xargs cat |
        awk -v c="$1" -v sign="$2" 'sign * $c > most { most = sign * $c } END { print sign * most }'
}

each_case clean 5000 "$(sized 1000 2)" guard_values
each_case sequence 1000 "$(sized 600 3)" filtered_values
each_case array 3000 "$(sized 80 1)" array_values
awk -v doubled="$(extreme 1 -1 guard_values filtered_values)" -v filtered="$(extreme 2 -1 guard_values)" \
    -v excess="$(extreme 3 1 guard_values)" \
    -v clustering="$(extreme 4 1 guard_values filtered_values)" '
    $5 > 0 { sum += log($6 / $5); count++ }
    END {
        print "/* Made by tools/fit/guards.sh. */"
        printf "#define DOUBLED_LOG_CHANCE (%.1f)\n", doubled - 2
        printf "#define FILTERED_LOG_CHANCE (%.1f)\n", filtered - 1
        printf "#define THINNED_EXCESS (%.2f)\n", 1.15 * excess
        printf "#define CLUSTERED_RATIO (%.1f)\n", 1.3 * clustering
        printf "#define LINKAGE_NE_FACTOR (%.2f)\n", exp(sum / (count + !count))
    }' <(results array_values | xargs cat) >"$(shipped common/popgen/limits.h)"
