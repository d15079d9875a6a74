#!/bin/sh
# Infer a tree sequence from the simulated data beside this script, and go on in tskit.
# Writes example.trees and tree.svg in the current directory, and prints diversity along the contig.
set -eu
here=$(dirname "$0")
data=$here/data

vcf2pairs --near 8 --mu 1.25e-8 --map "$data/genetic.map" --demography "$data/demography.tsv" \
    "$data/data.vcf.gz" | gsmc-forward | gsmc-backward | tmrca-arg -o example.trees
"${COALPIPE_PYTHON:-python3}" "$here/branch_statistics.py" example.trees tree.svg
