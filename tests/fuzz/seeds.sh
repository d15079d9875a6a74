#!/usr/bin/env bash
# seeds.sh FOLDER: make each target's first inputs, in FOLDER/TARGET, with the tools on PATH.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
stored=$root/tests/stored/1
mkdir -p "$1/work"
cd "$1/work"
# shellcheck source=tests/e2e/ldsc.bash
. "$root/tests/e2e/ldsc.bash"

# seed TARGET "WAY..." FILE...: an input for each way, of the files end to end.
seed() {
    local target=$1 ways=$2 first=$3 way file
    shift 3
    mkdir -p "../$target"
    for way in $ways; do
        {
            printf '%b' "\\0$(printf %o "$way")"
            cat "$first"
            for file in "$@"; do printf '\n-- next file --\n' && cat "$file"; done
        } >"../$target/seed-$way-${first##*/}"
    done
}

# text TARGET WAYS NAME LINE...: the same, for a file of these lines.
text() {
    printf '%s\n' "${@:4}" >"$3"
    seed "$1" "$2" "$3"
}

pairs() {
    vcf2pairs -s S0,S1,S2 --ne 10000 "$@" small.vcf 2>/dev/null
}

decode() {
    gsmc-forward | gsmc-backward
}

stream_seeds() {
    local consumers="2 3 4 5 7 8 9 10 11 12 14 16"
    gzip -dc "$root/examples/data/data.vcf.gz" | awk '/^#/ || $2 < 12000' >small.vcf
    printf 'chr1\t0\t3000\nchr1\t3500\t9000\n' >mask.bed
    printf 'S1 mask.bed\n' >masks
    pairs -r chr1:1-6000 --stride 2000 --at-sites --sample-masks masks --include mask.bed >masked
    pairs -r chr1:1-5000,chr1:7000-9000 --near 1 --map "$root/examples/data/genetic.map" >near
    gsmc-forward masked >gamma
    gsmc-forward --model flow --flow-field "$stored/field.txt" masked >published
    gsmc-backward published >flow-tmrcas
    decode <near >near-tmrcas
    zstd -qdc "$stored/network-tmrcas.zst" >network
    zstd -qdc "$stored/truth.zst" >truth
    seed stream "0 2 13 15" masked
    seed stream 0 near
    seed stream 1 gamma
    seed stream 1 published
    seed stream "$consumers" flow-tmrcas
    seed stream "7 10" near-tmrcas
    seed stream "3 4 5 6 7 10" network
    seed stream "3 7 11" truth
    seed stream 0 "$stored/pairs.zst"
    for shard in 1 2; do pairs -r chr1:1-6000 --shard $shard/2 | decode >shard$shard; done
    seed stream "3 4 7 10 12" shard1 shard2
    vcf2pairs --print-regions 2 small.vcf 2>/dev/null >regions
    for part in 1 2; do pairs -r "$(sed -n ${part}p regions)" | decode >region$part; done
    seed stream "7 10 14" region1 region2
}

summary_seeds() {
    printf '%s\n' "S0 A" "S1 A" "S2 B" >populations
    for shard in 1 2; do
        datevar --partial shard$shard >ages$shard
        tmrca-segments --partial --younger 20000 --min-cm 0 shard$shard >young$shard
        tmrca-segments --partial --older 20000 --min-cm 0 shard$shard >old$shard
        tmrca-scan --partial --recent 500,20000 shard$shard >scan$shard
        tmrca-scan --partial --window 2000 --step 1000 --probabilities --populations populations \
            --between A,B shard$shard >windows$shard
    done
    for part in 1 2; do tmrca-scan --partial region$part >region-scan$part; done
    seed summary "3 5" region-scan1 region-scan2
    for part in 1 2; do tmrca-arg --partial region$part >region-arg$part; done
    seed summary 7 region-arg1 region-arg2
    datevar --partial near-tmrcas >near-ages
    datevar --partial network >network-ages
    seed summary "0 1 2" ages1 ages2
    seed summary "0 1" near-ages
    seed summary 0 network-ages
    seed summary 6 young1 young2
    seed summary 6 old1 old2
    seed summary "3 4 5" scan1 scan2
    seed summary "3 4 5" windows1 windows2
}

model_seeds() {
    for name in tiny.model tiny.checkpoint; do
        head -c -4 "$stored/$name" >"$name"
        seed model 0 "$name"
    done
    {
        printf '%s\n' "coalpipe-model 1" "inputs published" "loss paper" "pair conv 3" \
            "parameters 21" "shape 2" "trained ne 1 2" "progress 1 0 0.5 2" "note small" end
        head -c $((4 * 4 * 23)) /dev/zero
    } >paper
    seed model 0 paper
    seed model 1 "$stored/tiny.layers"
    seed model 1 "$root/common/tmrca/cnn/models/array.layers"
}

side_file_seeds() {
    gsmc-flow --mean-steps 3 --cv-steps 2 -o small-field 2>/dev/null
    seed flow 0 small-field
    seed flow 0 "$stored/field.txt"

    text map "0 2" shapeit "pos chr cM" "1 chr1 0" "2000 chr1 0.002" "8000 chr1 0.03" "5 2 1" "9 2 2"
    text map 0 hapmap $'Chromosome\tPosition(bp)\tRate(cM/Mb)\tMap(cM)' $'1\t50\t1\t0' $'1\t9500\t1\t0.01'
    text map 0 impute "position,COMBINED_rate(cM/Mb),Genetic_Map(cM)" "50,1,0" '"9500",1,1e-2'
    text map "0 1" plink "1 rs1 0.0001 700" "1 rs2 0.00011 8000"
    gzip -cn shapeit >shapeit.gz
    bgzip -c plink >plink.gz
    seed map 0 shapeit.gz
    seed map 0 plink.gz

    text history 0 plain "# generation diploid_size" "0 20000" "900 3e3" "5000 14000"
    text history 1 asmc "0 40000" "100.5 9000"
    text history 2 years "years;haploid" "0;20000" "29000;5000"
    text history "2 3" smcpp label,x,y,plot_type,plot_num A,0,9000,path,0 A,3000,2000,path,0 \
        A,3000,2000,scatter,0
    text history 0 msmc $'time_index\tleft_time_boundary\tright_time_boundary\tlambda' \
        $'0\t0\t1e-5\t2000' $'1\t1e-5\tinf\t3000'
}

vcf_seeds() {
    tr ' ' '\t' >records <<END
1 100 rs1 A C . PASS AA=A GT:HDS 0|1:0.1,0.95 0|0:0,. 1|1:1,1
1 300 . G T,A . . AA=t GT:AP1:AP2 0|2:0,0:0,1 1|0:1,0:0,0 .|.
1 700 . T C . . . GT:AP1:AP2 0|1:.25:1e0 1|0:1:0 0|0:0:0
1 900 . TA T . low . GT 0|1 0/0 1|1
X 50 . C G . . . GT 0|1 1 1|0
END
    seed vcf "0 1" records
    printf %s "1:1,000-2k,{a:b}:5-,HLA:1,@3of16.9f3a02c1" >label
    seed vcf 2 label
}

# Twelve SNPs of the tests' made-up panel.
ldsc_seeds() {
    make_chromosome 1 54321
    head -n 12 panel.1.bim >p.bim
    head -c $((3 + 12 * 11)) panel.1.bed >p.bed
    cp panel.1.fam p.fam
    head -n 30 p.fam | cut -f 1,2 >keep
    head -n 13 ages.1.tsv >ages
    head -n 13 model.1.annot | cut -f 1,4 >thin
    cut -f 2 p.bim | head -n 9 >list
    ldsc-annot --bfile p --base -o r.annot ages
    ldsc-score --bfile p --annot r.annot --ld-wind-snps 3 --chunk-size 1 --write-frq -o r
    ldsc-score --bfile p --ld-wind-snps 3 --chunk-size 1 -o w
    gzip -dkf r.l2.ldscore.gz w.l2.ldscore.gz
    make_trait 7 r.l2.ldscore.gz >trait
    seed plink "0 1 2" p.bim p.fam p.bed keep ages
    seed ldsc 0 trait r.l2.ldscore r.l2.M_5_50 w.l2.ldscore r.annot r.frq
    seed ldsc 1 trait w.l2.ldscore w.l2.M
    seed ldsc 2 p.bim r.frq r.annot ages
    cp p.bim binned.bim
    awk '{ for (i = 1; i <= 10; i++) $0 = $0 "\t" (NR == 1 ? "MAFbin" i : NR % 3 + 1 == i) } 1' \
        r.annot >binned.annot
    seed ldsc 2 binned.bim r.frq binned.annot ages
    seed ldsc 3 p.bim p.fam p.bed r.annot list
    cp p.bim thin.bim
    seed ldsc 3 thin.bim p.fam p.bed thin list
}

stream_seeds
summary_seeds
model_seeds
side_file_seeds
vcf_seeds
ldsc_seeds
rm -r "$PWD"
