#!/bin/sh
# The sweep at the lactase gene: scan 2.5 Mb of chromosome 2 in each population, and draw the scans.
# The VCF is 1000 Genomes phase 3, and the map is HapMap II's for chromosome 2, both on GRCh37.
# Each list names one population's samples, and is named after it: CEU.txt, TSI.txt.
# Writes a table for each, and lct-scan.png, in the current directory.
set -eu
if [ $# -lt 3 ]; then
    echo "usage: lct-scan.sh VCF MAP SAMPLE_LIST..." >&2
    exit 2
fi
vcf=$1 map=$2
shift 2

# Each turn replaces a list by its table. If a stage fails, so does the last.
for list; do
    table=./$(basename "$list" .txt).scan.tsv
    vcf2pairs --mu 1.25e-8 --map "$map" -S "$list" -r 2:134500001-137000000 --stride 1000 "$vcf" |
        gsmc-forward | gsmc-backward |
        tmrca-scan --recent 500 --window 100000 --step 10000 -o "$table"
    shift
    set -- "$@" "$table"
done

coalpipe-plot scan "$@" --column recent --recent 500 --mark "rs4988235 (LCT)=2:136608646" \
    --title "Pairs with a common ancestor in the last 500 generations" -o lct-scan.png
