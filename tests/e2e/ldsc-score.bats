#!/usr/bin/env bats

load common
load ldsc

setup_file() {
    make_panels
    ldsc-score --bfile panel.1 --ld-wind-cm 1 >plain.tsv
}

# edit_bim PROGRAM: the panel "edited" is the first with its .bim passed through awk.
edit_bim() {
    cp panel.1.bed edited.bed
    cp panel.1.fam edited.fam
    awk -v OFS='\t' "$1" panel.1.bim >edited.bim
}

@test "scores and sums are those that ldsc 1.0.1 gave" {
    ldsc-score --l2 --bfile panel.1 --annot model.1.annot --thin-annot --ld-wind-cm 1 --out model
    [ "$(gzip -dc model.l2.ldscore.gz | cksum)" = "664501484 23290" ]
    agree model.l2.M <(echo 548 188 263 2707.4)
    agree model.l2.M_5_50 <(echo 437 171 177 2183.5)
}

@test "the public panel's scores are ldsc's, to the last digit" {
    need_real_data
    ldsc-score --bfile "$REAL_DATA/ldsc/chr20" --annot "$REAL_DATA/ldsc/chr20.annot.gz" \
        --ld-wind-cm 1 --out chr20 -t 2
    cmp <(gzip -dc chr20.l2.ldscore.gz) <(gzip -dc "$REAL_DATA/ldsc/chr20.l2.ldscore.gz")
    agree chr20.l2.M "$REAL_DATA/ldsc/chr20.l2.M"
    agree chr20.l2.M_5_50 "$REAL_DATA/ldsc/chr20.l2.M_5_50"
}

@test "filters and windows agree with ldsc" {
    need_ldsc
    awk 'NR % 4 { print $2 }' panel.1.fam >people
    awk 'NR % 3 == 0 { print $2 }' panel.1.bim >snps
    for options in "--ld-wind-kb 30 --keep people --maf 0.1" "--ld-wind-snps 70 --print-snps snps" \
        "--ld-wind-cm 0.5 --extract snps --chunk-size 7"; do
        read -ra words <<<"$options"
        ldsc-score --bfile panel.1 "${words[@]}" --out ours
        run_ldsc --l2 --bfile panel.1 "${words[@]}" --out theirs
        agree <(gzip -dc ours.l2.ldscore.gz) <(gzip -dc theirs.l2.ldscore.gz)
        agree ours.l2.M_5_50 theirs.l2.M_5_50
    done
}

@test "a VCF gives the scores of its PLINK files, and each chromosome starts afresh" {
    ldsc-score --bfile panel.1 --ld-wind-kb 50 >expected
    ldsc-score --bfile panel.2 --ld-wind-kb 50 | tail -n +2 >>expected
    { cat panel.1.vcf && grep -v '^#' panel.2.vcf; } | ldsc-score --ld-wind-kb 50 -t 3 | cmp - expected
}

@test "full annotations may lack the SNPs that do not vary" {
    ldsc-annot --bfile panel.1 ages.1.tsv -o full.annot
    awk 'NR == FNR { used[$2]; next } $3 in used' plain.tsv full.annot >short.annot
    ldsc-score --bfile panel.1 --ld-wind-cm 1 --annot full.annot --out full
    ldsc-score --bfile panel.1 --ld-wind-cm 1 --annot short.annot --out short --write-frq
    cmp full.l2.ldscore.gz short.l2.ldscore.gz
    cmp <(column SNP short.frq) <(column SNP plain.tsv)
}

@test "joined and split alleles agree; indels and failed records are skipped" {
    cat >joined.vcf <<'END'
##fileformat=VCFv4.2
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c d
1 10 . A C,G . PASS . GT 0|1 1/2 2|2 0
1 15 x A AT . PASS . GT 0|1 0|0 1|1 0
1 17 y A T . LowQual . GT 0|1 0|0 1|1 0
1 20 z TA GA,T . . . GT 0|1 0|. 0|2 1
END
    cat >split.vcf <<'END'
##fileformat=VCFv4.2
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c d
1 10 . A C . PASS . GT 0|1 1/0 0|0 0|0
1 10 . A G . PASS . GT 0|0 0/1 1|1 0|0
1 20 z T G . . . GT 0|1 ./. 0|0 1|1
END
    tr ' ' '\t' <split.vcf | ldsc-score --ld-wind-kb 1 --yes-really >expected
    tr ' ' '\t' <joined.vcf | ldsc-score --ld-wind-kb 1 --yes-really | cmp - expected
    [ "$(column SNP expected | xargs)" = "1:10:A:C 1:10:A:G z" ]
}

@test "--print-snps only selects rows, and an ID may hold a semicolon" {
    # shellcheck disable=SC2016 # awk's
    edit_bim '{ print $1 " " $2 (NR == 2 ? ";rs9" : "") " " $3 " " $4 " " $5 " " $6 }'
    printf '\xEF\xBB\xBFrs1_300\r\n\r\nrs1_1;rs9\r\nabsent\r\n' >snps
    ldsc-score --bfile edited --ld-wind-cm 1 --print-snps snps >printed
    sed 's/;rs9//' printed | cmp - <(grep -wE 'SNP|rs1_1|rs1_300' plain.tsv)
    echo absent >snps
    refused 1 "lists none of the SNPs" ldsc-score --bfile panel.1 --ld-wind-cm 1 --print-snps snps
}

@test "--keep takes names, or families and names" {
    head -n 20 panel.1.fam >people
    cut -f 1-29 panel.1.vcf | ldsc-score --ld-wind-kb 50 >expected
    ldsc-score --bfile panel.1 --ld-wind-kb 50 --keep people | cmp - expected
    ldsc-score panel.1.vcf --ld-wind-kb 50 --keep <(cut -f 2 people) | cmp - expected
    refused 1 "such as nobody" ldsc-score --bfile panel.1 --ld-wind-kb 50 --keep <(echo nobody)
}

@test "an all-zero cM column is an error, or is filled from --map" {
    # shellcheck disable=SC2016 # awk's
    edit_bim '{ $3 = 0; print }'
    refused 1 "is all 0 on chromosome 1" ldsc-score --bfile edited --ld-wind-cm 1 --out zero
    [ -z "$(find . -name '*zero*')" ]
    printf 'pos chr cM\n1 chr1 0\n1000001 chr1 10\n' >map
    ldsc-score --bfile panel.1 --ld-wind-cm 1.015 >expected
    ldsc-score --bfile edited --ld-wind-cm 1.015 --map map | cmp - expected
    ldsc-score panel.1.vcf --ld-wind-cm 1.015 --map map | cmp - expected
    refused 1 "no map of chromosome 2" ldsc-score --bfile panel.2 --ld-wind-cm 1 --map map
    refused 2 "give --map" ldsc-score panel.1.vcf --ld-wind-cm 1
}

# shellcheck disable=SC2016 # awk's
@test "Morgans, disorder and a window without end are refused" {
    edit_bim '{ $4 *= 400; $3 = $4 / 1e8; print }'
    refused 1 "Morgans" ldsc-score --bfile edited --ld-wind-cm 1
    edit_bim 'NR == 300 || NR == 301 { $4 = 5 } 1'
    refused 1 "not sorted by position" ldsc-score --bfile edited --ld-wind-kb 1
    edit_bim 'NR == 300 || NR == 301 { $3 = 0 } 1'
    refused 1 "falls from" ldsc-score --bfile edited --ld-wind-cm 1
    refused 1 "covers the whole chromosome" ldsc-score --bfile panel.1 --ld-wind-cm 7
    ldsc-score --bfile panel.1 --ld-wind-cm 7 --yes-really >/dev/null
}

@test "files that do not fit one another are refused, and leave no output" {
    score=(ldsc-score --ld-wind-cm 1 --write-frq --out bad)
    refused 1 "ends after 499 rows" "${score[@]}" --bfile panel.1 --annot <(head -500 model.1.annot)
    refused 1 "more rows than" "${score[@]}" --bfile panel.1 --annot <(sed '$p' model.1.annot)
    ldsc-annot --bfile panel.2 ages.2.tsv -o other.annot
    refused 1 ", where panel.1.bim has rs1_0" "${score[@]}" --bfile panel.1 --annot other.annot
    edit_bim 'NR > 1'
    refused 1 "edited.bed is too long" "${score[@]}" --bfile edited
    edit_bim '1; END { print }'
    refused 1 "edited.bed is too short" "${score[@]}" --bfile edited
    cp edited.bim edited.bed
    refused 1 "not a PLINK 1 .bed" "${score[@]}" --bfile edited
    [ -z "$(find . -name '*bad*')" ]
}

@test "a header in the .fam is no person, and a title is refused" {
    edit_bim 1
    { echo "FID IID PAT MAT SEX PHENOTYPE" && cat panel.1.fam; } >edited.fam
    ldsc-score --bfile edited --ld-wind-cm 1 | cmp - plain.tsv
    { echo "The people of our reference panel" && cat panel.1.fam; } >edited.fam
    refused 1 "edited.fam, line 1" ldsc-score --bfile edited --ld-wind-cm 1
}

@test "--keep tells apart people of one name in different families" {
    edit_bim 1
    awk '{ $2 = "child"; print }' panel.1.fam >edited.fam
    ldsc-score --bfile panel.1 --keep <(head -n 20 panel.1.fam) --ld-wind-cm 1 >wanted
    ldsc-score --bfile edited --keep <(head -n 20 edited.fam) --ld-wind-cm 1 | cmp - wanted
}

@test "an annotation file without SNP has no scores for BP and CM" {
    ldsc-score --bfile panel.1 --ld-wind-cm 1 --annot model.1.annot >expected
    { echo "Our model" && paste <(echo CHR BP CM && cut -f 1,3,4 panel.1.bim) model.1.annot; } >full.annot
    ldsc-score --bfile panel.1 --ld-wind-cm 1 --annot full.annot | cmp - expected
}
