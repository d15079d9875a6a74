#!/usr/bin/env bats
# Panels as they are published: filtered, with wrong ancestors, ancient samples and indels.
# shellcheck disable=SC2016 # awk programs

load common
load input

# ages OPTION... VCF
ages() {
    vcf2pairs --mu "${MU:-1.25e-8}" --map "$MAP" "$@" 2>said | gsmc-forward | gsmc-backward | datevar
}

# typical TABLE FEWEST MOST: the geometric mean of the median age, for those counts.
typical() {
    awk -v fewest="$2" -v most="$3" 'NR > 1 && $6 >= fewest && $6 <= most && $9 + 0 > 0 {
        sum += log($9); n++ } END { print exp(sum / n) }' "$1"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export WHOLE=$PWD/whole.tsv
    ages "$DATA" >"$WHOLE"
}

@test "dropped singletons are found and allowed for, also when a few samples are chosen" {
    edited '{ copies = 0; for (i = 10; i <= NF; i++) copies += gsub(/1/, "1", $i) }
        copies > 1 && copies < 39' >filtered.vcf
    ages filtered.vcf >filtered.tsv
    said "none with a minor count under 2"
    ages --kept all filtered.vcf >unaware.tsv
    truth=$(typical "$WHOLE" 2 3)
    holds "log($(typical filtered.tsv 2 3) / $truth) ^ 2 < 0.25 ^ 2"
    holds "$(typical unaware.tsv 2 3) < 0.9 * $(typical filtered.tsv 2 3)"
    vcf2pairs --estimate -s S0,S1,S2,S3 filtered.vcf 2>said | grep -e '--kept 1:0\.[5-9]'
    vcf2pairs --estimate "$DATA" | grep -e '--kept all'
    refused 1 "--kept takes" vcf2pairs --kept 0.7 "$DATA"
}

# A singleton has no other carrier to bear it out, so it mostly stays in doubt.
@test "wrong ancestors of rare alleles are overruled, and right ones stand" {
    edited '{ copies = 0; for (i = 10; i <= NF; i++) copies += gsub(/1/, "1", $i) }
        NR % 12 == 0 { $8 = "AA=" ($8 == "AA=" $4 ? $5 : $4); print $2, copies >"spoilt" } 1' >wrong.vcf
    ages --wrong-ancestral 0.08 wrong.vcf >wrong.tsv
    paste <(column pos wrong.tsv) <(column polarity wrong.tsv) | awk '
        NR == FNR { copies[$1] = $2; next }
        !($1 in copies) { right++; doubted += $2 == "overruled" }
        $1 in copies && (copies[$1] == 2 || copies[$1] == 3) { rare++; found += $2 == "overruled" }
        END { print found / rare, doubted / right }' spoilt - >shares
    read -r found doubted <shares
    holds "$found > 0.5 && $doubted < 0.03"
    ages --wrong-ancestral 0 wrong.vcf | column polarity | awk '$1 == "overruled" { exit 1 }'
}

@test "no variant is younger than its oldest carrier" {
    printf 'S0\t3000\n' >sample-ages
    ages --sample-ages sample-ages "$DATA" >ancient.tsv
    bcftools query -s S0 -f '[%TGT]\n' "$DATA" | paste - <(sed 1d ancient.tsv) |
        awk '$1 ~ $6 && $11 + 0 > 0 { n++; if ($11 < 3000) exit 1 } END { exit n < 100 }'
}

@test "a map of the mutation rate scales the ages where it says" {
    printf 'chr1\t0\t500000\t1.5\nchr1\t500000\t1000000\t0.5\n' >factors.bedgraph
    awk -v OFS='\t' '{ $4 *= 1.25e-8 } 1' factors.bedgraph >rates.bedgraph
    ages --mu-map factors.bedgraph "$DATA" >mapped.tsv
    ages --mu-map rates.bedgraph "$DATA" | cut -f 1-7 | cmp - <(cut -f 1-7 mapped.tsv)
    read -r left right < <(paste <(cut -f 2,9 "$WHOLE") <(cut -f 9 mapped.tsv) | awk 'NR > 1 {
        side = $1 > 5e5; sum[side] += log($3 / $2); n[side]++ } END { print sum[0] / n[0], sum[1] / n[1] }')
    holds "$left < -0.1 && $right > 0.2"
}

@test "an indel is dated as a SNP with its carriers is, and is no part of the clock" {
    edited '{ print } NR % 10 == 0 { $3 = "indel"; $5 = $4 "TT"; $8 = "."; print }' >indels.vcf
    ages indels.vcf >both.tsv
    grep -v indel both.tsv | cut -f 1-7,12,13 | cmp - <(cut -f 1-7,12,13 "$WHOLE")
    # A SNP on the same branch would rightly make it older, so here the indels take the SNPs' places.
    edited 'NR % 10 == 0 { $3 = "indel"; $5 = $4 "TT" } 1' >instead.vcf
    MU=1.125e-8 ages instead.vcf >instead.tsv
    awk 'NR == FNR { age[$2] = $9; count[$2] = $6; next }
        $3 == "indel" && $6 == count[$2] { sum += log($9 / age[$2]); n++ }
        END { exit n < 100 || (sum / n) ^ 2 > 0.1 ^ 2 }' "$WHOLE" instead.tsv
    cp both.tsv again.tsv
    [ "$(datevar-pool both.tsv again.tsv | grep -c indel)" = "$(grep -c indel both.tsv)" ]
}

@test "an exome is refused without its targets, and with them has the genome's diversity" {
    gzip -dc "$DATA" | awk -v OFS='\t' '/^##contig/ { next } /^#/ { print; next }
        { $2 = $2 % 2000 + 100000 * int($2 / 2000) + 1; print }' >exome.vcf
    refused 1 "--include" vcf2pairs exome.vcf
    seq 0 499 | awk -v OFS='\t' '{ print "chr1", 100000 * $1, 100000 * $1 + 2000 }' >targets.bed
    holds "($(brief ne --include targets.bed --rec 2e-10 exome.vcf) / $(brief ne "$DATA") - 1) ^ 2 < 0.1 ^ 2"
}
