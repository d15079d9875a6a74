#!/usr/bin/env bash
# From VCF to tau*, on simulated chromosomes of 1 Mb and simulated traits. Younger alleles have
# larger effects: tau* of the true ages is -0.4. Estimated ages are noisy, so theirs is smaller.
set -euo pipefail
directory=${1:?usage: heritability.sh DIRECTORY [CHROMOSOMES [TRAITS]]}
chromosomes=${2:-40}
traits=${3:-63}
examples=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$directory"
cd "$directory"

# Date the variants. Statistics are matched to SNPs by ID, and each simulation numbers its own from
# 0, so they are dropped: ldsc-annot and ldsc-score then name SNPs by position.
for c in $(seq "$chromosomes"); do
    coalpipe-simulate --seed "$c" --contig "$c" --haplotypes 100 --rec 2e-8 "simulation.$c"
    gzip -dc "simulation.$c/data.vcf.gz" | awk -v OFS='\t' '!/^#/ { $3 = "." } 1' |
        gzip -1 >"panel.$c.vcf.gz"
    vcf2pairs --mu 1.25e-8 --rec 2e-8 --ne 10000 "panel.$c.vcf.gz" |
        gsmc-forward | gsmc-backward | datevar -o "ages.$c.tsv"
done

# Normalise the ages within MAF bins, over all chromosomes together.
ldsc-annot --vcf panel.@.vcf.gz --base --maf-bins ages.*.tsv -o estimated.@.annot.gz
ldsc-annot --vcf panel.@.vcf.gz --base --maf-bins simulation.*/ages.tsv -o true.@.annot.gz

python3 "$examples/simulate_traits.py" --vcf panel.@.vcf.gz --annot true.@.annot.gz \
    --chromosomes "$chromosomes" --traits "$traits" --tau-star -0.4 trait

# LD scores. Those for the weights are summed over the regression's SNPs alone.
cut -f 1 trait.1.sumstats >regression.snps
for c in $(seq "$chromosomes"); do
    score=(ldsc-score "panel.$c.vcf.gz" --ld-wind-kb 500 --print-snps regression.snps)
    "${score[@]}" --extract regression.snps --write-frq --out "weights.$c"
    "${score[@]}" --annot "estimated.$c.annot.gz" --out "estimated.$c"
    "${score[@]}" --annot "true.$c.annot.gz" --out "true.$c"
done

# So small a genome has room for few independent blocks, and its large statistics are no outliers.
for ages in true estimated; do
    ldsc-h2 trait.*.sumstats --ref-ld-chr "$ages." --w-ld-chr weights. --overlap-annot \
        --frqfile-chr weights. --n-blocks "$chromosomes" --chisq-max 1e6 --out "$ages" >/dev/null
done
awk -v OFS='\t' 'NR == 1 { print "file", $0 } $1 == "ageL2_0" { print FILENAME, $0 }' \
    true.meta estimated.meta
