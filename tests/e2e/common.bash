# shellcheck shell=bash
# Loaded by every end-to-end test. The programs under test are first on PATH.

bats_require_minimum_version 1.5.0
set -o pipefail

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export EXAMPLES=$ROOT/examples
export REAL_DATA=${COALPIPE_DATA:-$ROOT/../shared/data}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

need_real_data() {
    [ -d "$REAL_DATA" ] || skip "no public data in COALPIPE_DATA"
}

# left_out TOOL: whether make left it out, for want of a library.
left_out() {
    [[ " ${COALPIPE_LEFT_OUT:-} " == *" $1 "* ]]
}

# need_tool TOOL: skip the test if so. Not for setup_file, where bats before 1.9 cannot skip.
need_tool() {
    if left_out "$1"; then skip "$1 was not built"; fi
}

# refused STATUS WORDS COMMAND...: the command exits with STATUS and says WORDS on stderr.
refused() {
    local wanted=$1 words=$2 got=0
    shift 2
    "$@" >refused.out 2>refused.err || got=$?
    cat refused.err
    [ "$got" -eq "$wanted" ] && grep -qF -- "$words" refused.err
}

# column NAME [FILE]: the values of one column of a table.
column() {
    awk -F'\t' -v name="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; if (!at) exit 1; next }
        { print $at }' "${2:--}"
}

# holds EXPRESSION: an awk condition on numbers, such as "$age > 100".
holds() {
    echo "checking: $1"
    awk "BEGIN { exit !($1) }"
}

# make_here ARGUMENT...: run make in the source, on the build that is under test.
make_here() {
    make --silent --no-print-directory -C "$ROOT" "$@"
}

is_sanitized() {
    grep -qa '__[at]san_init' "$(command -v vcf2pairs)"
}

# For slow tests of scripts, whose programs other tests take through the sanitizers.
skip_if_sanitized() {
    ! is_sanitized || skip "run once, without the sanitizers"
}

# For tests that run no C program, and so would do just the same a second time.
only_python() {
    ! is_sanitized || skip "it runs nothing that is sanitized"
}

# has_python MODULE...: whether there is a Python with these.
has_python() {
    python3 -c 'import sys, importlib.util as u; exit(not all(map(u.find_spec, sys.argv[1:])))' \
        "$@" 2>/dev/null
}

# need_python MODULE...: skip the test unless Python has them.
need_python() {
    has_python "$@" || skip "no Python with $*"
}
