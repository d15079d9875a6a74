#!/usr/bin/env bash
# Scan a genome by region, in jobs run by GNU parallel. After a crash, run it again to resume.
#
#     examples/genome-parallel.sh FOLDER VCF [VCF2PAIRS_OPTION...]
#     REGIONS=64 examples/genome-parallel.sh CEU genome.bcf -S CEU.txt --map genome.map --stride 1000
#
# The result is FOLDER/scan.tsv, and FOLDER/jobs.log has each job's host, time and exit status.
# Index the VCF first, or each job reads it from the start.
set -euo pipefail

# For several hosts that see the same files, and whose login shell is bash, change this line to:
#     where=(--sshlogin host1,host2 --workdir "$PWD" --env PATH)
where=(--jobs "${JOBS:-100%}")

usage="usage: genome-parallel.sh FOLDER VCF [VCF2PAIRS_OPTION...]"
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
    xargs -a "$folder/options" vcf2pairs -r "$2" "$vcf" | gsmc-forward | gsmc-backward |
        tmrca-scan --window 100kb --partial -o "$folder/part$1.zst"
}
export -f job
export folder vcf

parallel "${where[@]}" --env job,folder,vcf --joblog "+$folder/jobs.log" \
    job '{#}' '{}' <"$folder/regions"
tmrca-scan --rank -o "$folder/scan.tsv" "$folder"/part*.zst
