#!/usr/bin/env bash
# Install what is missing, build, and date the variants of a small simulated sample.
set -euo pipefail
cd "$(dirname "$0")/.."
.ci/packages build
make --silent -j "$(getconf _NPROCESSORS_ONLN)"
PATH=$PWD/build/bin:$PATH

data=examples/data
vcf2pairs --mu 1.25e-8 --map $data/genetic.map --demography $data/demography.tsv $data/data.vcf.gz |
    gsmc-forward | gsmc-backward | datevar -o build/ages.tsv

head -n 6 build/ages.tsv | cut -f 1-11
echo "Every variant's age, in generations, is in build/ages.tsv. The programs are in build/bin." >&2
