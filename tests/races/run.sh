#!/usr/bin/env bash
# run.sh FOLDER: run each threaded path of the tools there, which are built with ThreadSanitizer.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
tools=$(cd "$1" && pwd)
data=$root/examples/data
# shellcheck source=tests/e2e/ldsc.bash
. "$root/tests/e2e/ldsc.bash"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

export TSAN_OPTIONS=halt_on_error=1

# Older sanitizers cannot start where addresses are drawn from a wide range.
launcher=(setarch -R)
"${launcher[@]}" true 2>/dev/null || launcher=(env)

# threaded TOOL ARGUMENT...
threaded() {
    echo "$*"
    "${launcher[@]}" "$tools/$1" -t 3 "${@:2}" >out 2>said || { cat said && exit 1; }
}

pipe() {
    local input=(-r chr1:1-150000 --chunk-sites 150 --map "$data/genetic.map" "$data/data.vcf.gz")
    threaded vcf2pairs -o pairs "${input[@]}"
    threaded vcf2pairs -o near --near 4 "${input[@]}"
    threaded gsmc-forward -o checkpoints pairs
    threaded gsmc-backward -o tmrcas.zst checkpoints
    threaded gsmc-forward --densities pairs
    threaded vcf2pairs -o few -s S0,S1,S2 "${input[@]}"
    threaded tmrca-history few
    threaded gsmc-forward -o checkpoints near
    threaded gsmc-backward -o near-tmrcas checkpoints
    threaded gsmc-flow --mean-steps 4 --cv-steps 3 -o field
    threaded gsmc-forward --model flow --flow-field field -o checkpoints pairs
    threaded gsmc-backward checkpoints
    threaded true-tmrca -g "$data/genealogy.tsv.gz" -o truth pairs
}

consumers() {
    threaded datevar tmrcas.zst
    threaded datevar near-tmrcas
    # Twice the samples, and no ancestral alleles: datevar then has several pieces of every job.
    gzip -dc "$data/data.vcf.gz" | sed 's/AA=[ACGT]*/./' | awk -F'\t' -v OFS='\t' '
        !/^##/ { for (i = NF; i > 9; i--) $(NF + 1) = (/^#/ ? "copy" : "") $i } 1' >wide.vcf
    threaded vcf2pairs -o long --ne 10000 wide.vcf
    threaded gsmc-forward --allow-thinned -o checkpoints long
    threaded gsmc-backward -o long-tmrcas checkpoints
    threaded datevar long-tmrcas
    threaded selectvar long-tmrcas
    threaded datevar --rule paper -o ages.vcf.gz tmrcas.zst
    threaded datevar --partial -o summary tmrcas.zst
    threaded datevar -o ages summary
    cp ages more-ages
    threaded datevar-pool ages more-ages
    threaded tmrca-scan --recent 500,4000 tmrcas.zst
    printf 'S%s\n' {0..9}\ A {10..19}\ B >panel
    threaded tmrca-scan --probabilities -w 10k --populations panel --between A,B tmrcas.zst
    threaded tmrca-segments --younger 2000 tmrcas.zst
    threaded tmrca-segments --older 20000 --min-cm 0.01 tmrcas.zst
    threaded tmrca-tree -p chr1:50000 -p chr1:60000 -p chr1:140000 --matrix matrix tmrcas.zst
    threaded pairs-view --shape-rate -s S0,S1,S2,S3,S4,S5,S6 -o table.gz tmrcas.zst
    threaded pairs-view --pair-labels rows --position-labels columns -o array.npy tmrcas.zst
    threaded pairs-import --npy array.npy --pair-labels rows --position-labels columns pairs
    threaded vcf2pairs -s S0,S1,S2,S3,S4,S5,S6 -r chr1:1-150000 -o some "$data/data.vcf.gz"
    threaded pairs-import --table table.gz --nearest 5k some
}

networks() {
    local model=$root/tests/stored/1/tiny.model
    threaded cnn-tmrca -m "$model" -o refined pairs
    threaded cnn-tmrca -m "$model" --piecewise tmrcas.zst
    threaded pairs-view --breakpoint-rate 10k refined
    threaded cnn-train --init "$model" --validation truth --steps 4 --windows 3 --sites 100 \
        --epoch 2 --sampling alternate -o tuned truth truth truth
    for analysis in saliency perturbation probe; do
        threaded cnn-explain -m "$model" -a $analysis --deep 20000 --recent 5000 pairs
    done
}

heritability() {
    for chromosome in 1 2 3; do
        make_chromosome $chromosome 5432$chromosome
    done
    threaded ldsc-annot --bfile panel.@ --base -o r.@.annot ages.?.tsv
    for chromosome in 1 2 3; do
        threaded ldsc-score --bfile panel.$chromosome --annot r.$chromosome.annot --ld-wind-kb 100 \
            --write-frq -o r.$chromosome
        threaded ldsc-score --vcf panel.$chromosome.vcf --ld-wind-kb 100 -o w.$chromosome
        make_trait $chromosome r.1.l2.ldscore.gz >trait$chromosome
    done
    threaded ldsc-h2 --ref-ld-chr r. --w-ld-chr w. --overlap-annot --frqfile-chr r. -o h2 trait?
}

pipe
consumers
networks
heritability
