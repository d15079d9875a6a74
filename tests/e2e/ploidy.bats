#!/usr/bin/env bats
# How many haplotypes a sample really has, and whether its phase can be trusted.
# shellcheck disable=SC2016 # awk programs

load common
load input

# doubled CONDITION MARK [EVERY]: where the condition on column i holds, the sample's first allele
# twice, or once if the mark is empty. One such call in EVERY is a heterozygote, or missing.
doubled() {
    edited "{ \$1 = \"${CONTIG:-chr1}\"; for (i = 10; i <= NF; i++) if ($1) {
        a = substr(\$i, 1, 1); stray = ${3:-0} && (NR * 31 + i * 17) % ${3:-1} == 0
        \$i = \"$2\" == \"\" ? (stray ? \".\" : a) : stray ? \"0$2\" 1 : a \"$2\" a } } 1"
}

ages() {
    vcf2pairs "$@" 2>said | gsmc-forward | gsmc-backward | datevar
}

@test "inbred lines give the ages of haploids, phased or not" {
    doubled 1 '' 499 | ages >expected
    for mark in / '|'; do
        doubled 1 "$mark" 499 | ages | cmp - expected
        said "up to 20 samples are written as diploids"
    done
    doubled 1 / | ages -s S0,S1,S2,S3 | cmp - <(doubled 1 '' | ages -s S0,S1,S2,S3)
    doubled 1 / 499 | ages --ploidy 1 | cmp - expected
    [ "$(doubled 1 '|' | brief pairs --ploidy 2)" = 780 ]
    doubled 1 / | vcf2pairs --estimate --ploidy 2 | grep -F -- '--ploidy 2'
}

@test "a line's heterozygous tract is unobserved" {
    doubled 'i > 10 || $2 < 5e5' / | sed '/^#/!s/|/\//' | ages >rows
    [ "$(awk '$2 < 3e5 { print $7 }' rows | sort -u)" = 20 ]
    [ "$(awk 'NR > 1 && $2 > 6e5 && $2 < 7e5 { print $7 }' rows | sort -u)" = 19 ]
}

@test "pseudo-haploid samples among diploids have one haplotype" {
    doubled 'i < 16' '|' | ages | cmp - <(doubled 'i < 16' '' | ages)
    doubled 'i == 12' / | ages | cmp - <(doubled 'i == 12' '' | ages)
}

@test "males are haploid on X, but not on an autosome or in a pseudoautosomal region" {
    { edited 1 && CONTIG=chrX doubled 'i % 2' '|' 499 | grep -v '^#'; } | ages >rows
    [ "$(awk 'NR > 1 && $7 > most[$1] { most[$1] = $7 } END { print most["chr1"], most["chrX"] }' rows)" = "40 30" ]
    CONTIG=X doubled 'i % 2 && $2 > 3e5' '|' | ages >rows
    [ "$(awk '$2 < 2.5e5 { print $7 }' rows | sort -u)" = 40 ]
    [ "$(awk 'NR > 1 && $2 > 5e5 { print $7 }' rows | sort -u)" = 30 ]
}

@test "a diploid in a run of homozygosity stays diploid" {
    for where in 'i == 12' 'i < 16 && $2 < 6e5' 'i < 20 && $2 > i * 6e4 - 7e5 && $2 < i * 6e4'; do
        [ "$(doubled "$where" '|' | ages | column haplotypes | sort -u)" = 40 ]
    done
}

@test "bars put for slashes are refused across samples, but a cross with the reference is not" {
    for order in 's/1|0/0|1/g' 's/0|1/1|0/g'; do
        edited 1 | sed "$order" >false.vcf
        refused 1 "is unphased, though written with |" vcf2pairs false.vcf
        vcf2pairs --within false.vcf >/dev/null
    done
    edited '{ $10 = "0|" substr($10, 3) } 1' | vcf2pairs >/dev/null
}

@test "one sample's ALTs may lie on one side for a while, but not throughout" {
    long_vcf 30000 | awk -F'\t' -v OFS='\t' '$10 == "1|0" { $10 = "0|1" } 1' >false.vcf
    awk '/^#/ || $2 < 2500000' false.vcf | vcf2pairs >/dev/null
    refused 1 "is unphased, though written with |" vcf2pairs false.vcf
}

@test "short phase sets are refused across samples, and long ones change nothing" {
    in_sets() {
        edited "{ \$9 = \"GT:PS\"; for (i = 10; i <= NF; i++) \$i = \$i \":\" int(\$2 / $1) } 1" |
            sed '1a ##FORMAT=<ID=PS,Number=1,Type=Integer,Description="">'
    }
    in_sets 20000 >short.vcf
    refused 1 "short phase sets" vcf2pairs short.vcf
    refused 1 "short phase sets" vcf2pairs < <(bcftools view -Ou short.vcf)
    tmrcas --within short.vcf | cmp - <(tmrcas --within "$DATA")
    in_sets 400000 | few | cmp - <(few "$DATA")
}

@test "a file with many unphased heterozygotes is refused" {
    edited 'NR % 4 == 0 { gsub(/\|/, "/") } 1' >partly.vcf
    refused 1 "over a tenth unphased" vcf2pairs partly.vcf
}
