#!/usr/bin/env bash
# From a real VCF to a history, ages, a scan and figures. examples/tutorial.md explains the output.
# The VCF is 1000 Genomes phase 3 around LCT, and the map is HapMap II's, both on GRCh37. The second
# VCF and map are of any other sequence, and give the history. The list names one population.
# Writes its tables and pictures in the current directory.
set -euo pipefail
if [ $# -ne 5 ]; then
    echo "usage: tutorial.sh LCT_VCF CHR2_MAP OTHER_VCF OTHER_MAP SAMPLE_LIST" >&2
    exit 2
fi
samples=(--mu 1.25e-8 -S "$5" --force-samples)
allele=2:136608646 # rs4988235

vcf2pairs "${samples[@]}" --map "$4" "$3" | tmrca-history -o history.tsv

vcf2pairs "${samples[@]}" --map "$2" --demography history.tsv --stride 1000 --at-sites "$1" |
    gsmc-forward | gsmc-backward -o tmrcas.zst

datevar -o ages.tsv tmrcas.zst
selectvar -o selection.tsv tmrcas.zst
tmrca-scan --window 100kb --step 20kb -o scan.tsv tmrcas.zst
tmrca-scan --window 100kb --step 20kb --peaks -o peaks.tsv tmrcas.zst
tmrca-tree -p $allele --leaves leaves.tsv -o tree.tsv tmrcas.zst

printf '2\t136545409\t136594750\tLCT\n2\t136597195\t136633996\tMCM6\n' >genes.bed
coalpipe-plot history history.tsv -o history.png
coalpipe-plot scan scan.tsv --genes genes.bed --mark rs4988235=$allele -o scan.png
coalpipe-plot tree tree.tsv --leaves leaves.tsv -o tree.png
