#!/usr/bin/env bash
# Date the variants of several populations, pool the ages, and plot them by frequency and by class.
#
#     examples/population-ages.sh FOLDER VCF SAMPLES... [-- VCF2PAIRS_OPTION...]
#
# Each SAMPLES file lists one population, which is named after it. CLASSES may name a table with
# the columns chrom, pos (or id) and class, such as each variant's consequence; without one,
# transitions are set against transversions. PLOT=no leaves out the plots, which need Python.
#
# The 1000 Genomes Project publishes its phase 3 haplotypes, with ancestral alleles, at
# https://ftp.1000genomes.ebi.ac.uk/vol1/ftp/release/20130502/ (ALL.chr*.genotypes.vcf.gz). The
# file integrated_call_samples_v3.20130502.ALL.panel there gives each sample's population:
#
#     awk '$3 == "EUR" { print $1 > ($2 ".txt") }' integrated_call_samples_v3.20130502.ALL.panel
#     examples/population-ages.sh ages ALL.chr2.*.vcf.gz {CEU,FIN,GBR,IBS,TSI}.txt -- --map chr2.map
set -euo pipefail

if [ $# -lt 3 ] || [ "$3" = -- ]; then
    echo "usage: $0 FOLDER VCF SAMPLES... [-- VCF2PAIRS_OPTION...]" >&2
    exit 2
fi
PATH=$PATH:$(dirname "$0")/../build/bin
folder=$1 vcf=$2 lists=() tables=()
shift 2
while [ $# -gt 0 ] && [ "$1" != -- ]; do
    lists+=("$1")
    shift
done
[ $# -eq 0 ] || shift

mkdir -p "$folder"
for list in "${lists[@]}"; do
    table=$folder/$(basename "${list%.txt}").tsv
    if [[ " ${tables[*]} $folder/pooled.tsv " == *" $table "* ]]; then
        echo "$0: rename $list, as another table is called $table" >&2
        exit 2
    fi
    tables+=("$table")
    vcf2pairs -S "$list" --near 8 "$@" "$vcf" | gsmc-forward | gsmc-backward | datevar -o "$table"
done
datevar-pool -o "$folder/pooled.tsv" "${tables[@]}"

[ "${PLOT:-yes}" != no ] || exit 0
if [ -z "${CLASSES:-}" ]; then
    CLASSES=$folder/substitutions.classes
    awk -F'\t' -v OFS='\t' '
        NR == 1 { print "chrom", "pos", "class"; next }
        $NF > 0 && $2 != last {
            print $1, (last = $2), ($4 $5 ~ /^(AG|GA|CT|TC)$/ ? "transition" : "transversion")
        }' "$folder/pooled.tsv" >"$CLASSES"
fi
coalpipe-plot ages "${tables[@]}" -o "$folder/by-population.png"
coalpipe-plot ages "$folder/pooled.tsv" --classes "$CLASSES" -o "$folder/by-class.png"
