#!/usr/bin/env bats
# shellcheck disable=SC2016 # awk programs

load common
load ldsc

setup_file() {
    make_panels
    ldsc-annot --bfile panel.1 ages.1.tsv >first.annot
}

# Six SNPs of one frequency, and a rare one.
make_small_panel() {
    printf '1 %s 0 %s\n' a '10 C A' b '20 C A' b '20 G A' . '20 AT A' . '30 T G' c '40 T C' \
        d '50 T C' >small.bim
    awk 'BEGIN { print " CHR SNP A1 A2 MAF NCHROBS" }
        { print "  ", $1, $2, $5, $6, (NR == 7 ? 0.049 : NR % 2 ? 0.3 : 0.7), 100 }' \
        small.bim >small.frq
}

@test "duplicate positions and IDs get one row each, in order, with their own allele's age" {
    make_small_panel
    printf '%s\n' 'chrom pos ancestral derived age' '1 50 T C 1' '1 40 C T NA' '1 20 A G 9' \
        '1 20 C A 2' '1 10 T G 5' '1 30 NA G 5' >ages
    ldsc-annot --bim small.bim --frq small.frq ages >small.annot
    [ "$(column SNP small.annot | xargs)" = "a b b . . c d" ]
    # Ranks 1, 2.5, 2.5 and 4, of 4; the last digit keeps the sum from 0.
    [ "$(column age small.annot | xargs)" = "0 -0.841621 0.841622 0 0 0 0" ]
}

@test "windows give their value to the SNPs in them" {
    make_small_panel
    printf 'chrom\tstart\tend\tmean_tmrca\n1\t1\t10\t7\n1\t11\t29\tNA\n1\t30\t30\t3\n1\t31\t60\t9\n' |
        ldsc-annot --bim small.bim --frq small.frq -c mean_tmrca=depth --thin-annot >thin.annot
    [ "$(xargs <thin.annot)" = "depth 0 0 0 0 -0.67449 0.674491 0" ]
}

@test "each decile is standard normal, over all chromosomes together" {
    awk -v OFS='\t' 'NR > 1 { $6 += 1e6 } 1' ages.2.tsv >older.tsv
    ldsc-annot --bfile panel.@ --base --maf-bins -c age -c tmrca ages.1.tsv older.tsv -o all.annot
    for bin in {1..10}; do
        read -r count mean square < <(paste <(column "MAFbin$bin" all.annot) <(column age all.annot) |
            awk '$1 { n++; s += $2; q += $2 * $2 } END { print n, s / n, q / n }')
        holds "$count > 65 && $count < 110 && ($mean) ^ 2 < 1e-6 && $square > 0.85 && $square < 1"
    done
    ldsc-annot --bfile panel.@ --base --maf-bins -c age -c tmrca <(cat ages.1.tsv older.tsv) -t 2 \
        -o part.@.annot.gz
    gzip -dc part.1.annot.gz part.2.annot.gz | awk 'NR == 1 || $1 != "CHR"' | cmp - all.annot
    holds "$(gzip -dc part.2.annot.gz | column age | awk '{ s += $1 } END { print s }') > 250"
}

@test "frequencies from genotypes, a .frq and a VCF agree" {
    ldsc-score --bfile panel.1 --ld-wind-cm 1 --write-frq --out panel.1
    ldsc-annot --bim panel.1.bim --frq panel.1.frq <ages.1.tsv | cmp - first.annot
    ldsc-annot --vcf panel.1.vcf ages.1.tsv | cut -f 1-3,5 | cmp - <(cut -f 1-3,5 first.annot)
    refused 1 "a .bim has no frequencies" ldsc-annot --bim panel.1.bim ages.1.tsv
    refused 1 "must match one for one" ldsc-annot --bim panel.2.bim --frq panel.1.frq ages.2.tsv
}

@test "contig names are matched, overlap is reported, and almost none is an error" {
    sed '2,$s/^/chr/' ages.1.tsv | ldsc-annot --bfile panel.1 2>messages | cmp - first.annot
    grep -q "600 of 600 rows match" messages
    awk -v OFS='\t' 'NR > 10 { $2 += 137 } 1' ages.1.tsv >lifted.tsv
    refused 1 "on the same build" ldsc-annot --bfile panel.1 lifted.tsv -o bad.annot
    refused 1 "share no contig" ldsc-annot --bfile panel.1 ages.2.tsv -o bad.annot
    [ ! -e bad.annot ]
    ldsc-annot --bfile panel.1 <(head -n 30 ages.1.tsv) >/dev/null
}

@test "singletons and doubtful ancestral alleles can be left out" {
    awk -v OFS='\t' 'NR % 3 == 0 { $5 = 1 } 1' ages.1.tsv >ages
    awk 'NR == 1 || ($5 != 1 && $8 == "high")' ages | ldsc-annot --bfile panel.1 >expected
    ldsc-annot --bfile panel.1 --no-singletons --confident-ancestral ages | cmp - expected
    run ! cmp -s expected first.annot
    refused 1 "called polarity" ldsc-annot --bfile panel.1 --confident-ancestral <(cut -f 1-7 ages)
}

@test "a baseline gives the bins, and correlations with its columns" {
    awk -v OFS='\t' 'NR > 1 { $6 = -$6 } 1' ages.1.tsv |
        ldsc-annot --bfile panel.1 --base --maf-bins -c age=youth -c tmrca -o baseline.annot.gz
    ldsc-annot --bim panel.1.bim --baseline baseline.annot.gz --correlations r.tsv ages.1.tsv |
        cmp - first.annot
    [ "$(awk '$2 == "youth" || $2 == "base" { print $3 }' r.tsv | xargs)" = "NA -1" ]
    holds "($(awk '$2 == "tmrca" { print $3 }' r.tsv)) ^ 2 < 0.03"
    refused 1 "must match" ldsc-annot --bim panel.2.bim --baseline baseline.annot.gz ages.2.tsv
}

@test "bad tables are refused by name and line" {
    refused 1 "no column is called height" ldsc-annot --bfile panel.1 -c height ages.1.tsv
    refused 1 "no table has a column called x" ldsc-annot --bfile panel.1 -c age -c x ages.1.tsv
    refused 1 "line 602" ldsc-annot --bfile panel.1 <(cat ages.1.tsv && echo INCOMPLETE: failed)
    refused 1 "datevar-pool" ldsc-annot --bfile panel.1 ages.1.tsv <(sed '2,$s/^2/1/' ages.2.tsv)
    refused 1 "different values" ldsc-annot --bfile panel.1 <(awk 'NR > 1 { $6 = 5 } 1' ages.1.tsv)
    refused 2 "cannot name an annotation" ldsc-annot --bfile panel.1 -c "age=my age" ages.1.tsv
}

@test "datevar's row for an absent ID is passed over" {
    { cat ages.1.tsv && printf 'NA\tNA\tNA\tNA\tNA\tNA\tNA\tunknown\n'; } >asked.tsv
    ldsc-annot --bfile panel.1 asked.tsv | cmp - <(ldsc-annot --bfile panel.1 ages.1.tsv)
}
