#!/usr/bin/env bash
# Date a genome's variants by region, in jobs run by xargs. After a crash, run it again to resume.
#
#     examples/genome-xargs.sh FOLDER VCF [VCF2PAIRS_OPTION...]
#     JOBS=16 REGIONS=64 examples/genome-xargs.sh CEU genome.bcf -S CEU.txt --map genome.map --near 8
#
# The result is FOLDER/ages.tsv.gz. Index the VCF first, or each job reads it from the start.
set -euo pipefail
usage="usage: genome-xargs.sh FOLDER VCF [VCF2PAIRS_OPTION...]"
folder=$(realpath -m -- "${1:?$usage}")
vcf=$(realpath -se -- "${2:?$usage}")
shift 2
PATH=$PATH:$(dirname "$0")/../build/bin

# Finished jobs are kept, so a folder serves one analysis of one version of its files.
mkdir -p "$folder"
analysis=$(
    printf '%q\n' "$@"
    for file in "$vcf" "${@#--*=}"; do [ ! -f "$file" ] || stat -Lc '%n %s %Y' -- "$file"; done
)
[ -e "$folder/regions" ] || echo "$analysis" >"$folder/analysis"
if [ "$(<"$folder/analysis")" != "$analysis" ]; then
    echo "$0: $folder was begun with other options, or files that have changed: choose a new folder" >&2
    exit 1
fi
if [ ! -e "$folder/regions" ]; then
    vcf2pairs --estimate "$@" -o "$folder/options" "$vcf"
    vcf2pairs --print-regions "${REGIONS:-$(nproc)}" "$@" -o "$folder/regions" "$vcf"
fi

# job NUMBER REGION. Its summary appears only when it is whole.
job() {
    [ ! -e "$folder/part$1.zst" ] || return 0
    xargs -a "$folder/options" vcf2pairs -r "$2" "$vcf" |
        gsmc-forward | gsmc-backward | datevar --partial -o "$folder/part$1.zst"
}
export -f job
export folder vcf

awk '{ print NR; print }' "$folder/regions" |
    xargs -d '\n' -n 2 -P "${JOBS:-$(nproc)}" bash -o pipefail -c 'job "$@"' job
datevar -o "$folder/ages.tsv.gz" "$folder"/part*.zst
