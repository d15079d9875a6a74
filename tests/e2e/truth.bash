# shellcheck shell=bash
# Streams of the example data, for tests of the tools that read or replace TMRCAs.

# pairs_of [OPTION]...: the stream from vcf2pairs.
pairs_of() {
    vcf2pairs --mu 1.25e-8 --rec 1e-8 --ne 10000 "$@" "$EXAMPLES/data/data.vcf.gz"
}

# truth [OPTION]...: the same with its true TMRCAs.
truth() {
    pairs_of "$@" | true-tmrca -g "$EXAMPLES/data/genealogy.tsv.gz"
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
