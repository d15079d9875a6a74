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
