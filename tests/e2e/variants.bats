#!/usr/bin/env bats
# Users' variant files, as vcf2pairs reads them. tests/unit/sites.c checks single records.
# shellcheck disable=SC2016 # awk programs

load common
load input

@test "every container, version and line ending gives the same result" {
    few "$DATA" >expected
    gzip -dc "$DATA" >plain.vcf
    gzip <plain.vcf >gzip.vcf.gz
    sed 's/$/\r/' plain.vcf >crlf.vcf
    sed '1s/4.2/4.1/; /^##contig/d' plain.vcf >old.vcf
    sed '1s/4.2/4.3/; s/$/ /' plain.vcf >new.vcf
    { printf '\xEF\xBB\xBF' && head -c -1 plain.vcf; } >edited.vcf
    edited '{ $9 = "GT:DP"; for (i = 10; i <= NF; i++) $i = $i ":7" } 1' >depth.vcf
    for file in *.vcf gzip.vcf.gz; do few "$file" | cmp - expected; done
    few <"$DATA" | cmp - expected
    few -t 2 - < <(cat "$DATA") | cmp - expected
    few -r chr1:300k-400k plain.vcf | cmp - <(few -r chr1:300k-400k < <(cat old.vcf))
}

@test "BCF gives the same result as VCF" {
    command -v bcftools || skip "no bcftools"
    bcftools view -Ob -o data.bcf "$DATA"
    few data.bcf | cmp - <(few "$DATA")
    bcftools view -Ou "$DATA" | few | cmp - <(few "$DATA")
    bcftools index data.bcf
    few -r chr1:300k-400k data.bcf | cmp - <(few -r chr1:300k-400k "$DATA")
}

@test "newer spellings, simulators' alleles and a named index give the same result" {
    few --ne 1e4 "$DATA" >expected
    edited '{ for (i = 10; i <= NF; i++) $i = "|" $i } 1' | sed '1s/4.2/4.4/' | few --ne 1e4 | cmp - expected
    edited '{ $8 = "AA=" ($8 == "AA=" $4 ? 0 : 1); $4 = 0; $5 = 1 } 1' | few --ne 1e4 | cmp - expected
    edited '{ $9 = "HDS"; for (i = 10; i <= NF; i++) { sub(/\|/, ",", $i); gsub(/1/, "0.9", $i) } } 1' |
        sed '1a ##FORMAT=<ID=HDS,Number=2,Type=Float,Description="">' | few --ne 1e4 | cmp - expected
    cp "$DATA" data.vcf.gz
    tabix data.vcf.gz
    mv data.vcf.gz.tbi elsewhere
    few -r chr1:300k-400k 'data.vcf.gz##idx##elsewhere' | cmp - <(few -r chr1:300k-400k "$DATA")
    printf 'l\x1b\x10\x03' >data.pgen
    refused 1 "plink2 --export vcf" vcf2pairs data.pgen
}

@test "contigs with braces or commas in their names can be regions" {
    for name in '{a}' 'a,b'; do
        edited "{ \$1 = \"$name\" } 1" | sed "s/<ID=chr1,/<ID=$name,/" >odd.vcf
        few -r "{$name}:300k-400k" odd.vcf | cut -f2- | cmp - <(few -r chr1:300k-400k "$DATA" | cut -f2-)
        few -r "$(vcf2pairs --print-regions 1 odd.vcf)" odd.vcf | cmp - <(few odd.vcf)
    done
}

@test "the regions of many contigs are short, and cover each once" {
    awk 'BEGIN { for (c = 0; c < 1500; c++) for (p = 1; p < 4; p++) print "s" c * 7 % 1500, 900 * p, "A C . . 0|1" }' |
        vcf A | bgzip >many.vcf.gz
    vcf2pairs --print-regions 2 many.vcf.gz >regions
    holds "$(wc -c <regions) < 200"
    tmrcas --ne 1e4 many.vcf.gz | tail -n +2 >expected
    for _ in plain indexed; do
        while read -r region; do tmrcas --ne 1e4 -r "$region" many.vcf.gz | tail -n +2; done <regions | cmp - expected
        tabix -f many.vcf.gz
    done
}

@test "sequence before the first site enters neither theta nor the filter" {
    edited '{ $2 += 134217728 } 1' >far.vcf
    [ "$(brief theta far.vcf)" = "$(brief theta "$DATA")" ]
    [ "$(brief callable_bp far.vcf)" = "$(brief callable_bp "$DATA")" ]
    start() { few "$1" | awk 'NR > 1 && NR < 20 { sum += $5 } END { print sum }'; }
    holds "($(start far.vcf) / $(start "$DATA") - 1)^2 < 0.01"
}

@test "each contig starts afresh, however many there are" {
    { edited '{ $1 = "first" } 1' && edited 1 | grep -v '^#'; } >two.vcf
    few --ne 1e4 two.vcf | grep -v ^first | cmp - <(few --ne 1e4 "$DATA")
    awk 'BEGIN { for (c = 0; c < 3000; c++) for (p = 1; p < 3; p++) print "s" c, 900 * p, "A C . . 0|1" }' |
        vcf A >many.vcf
    [ "$(tmrcas many.vcf | column chrom | uniq | wc -l)" = 3000 ]
}

@test "invariant, monomorphic, filtered and non-SNP records change no TMRCA" {
    edited '
        function record(alt, filter, call, i) {
            $5 = alt; $7 = filter; for (i = 10; i <= NF; i++) $i = call; print
        }
        { print; ref = $4; alt = $5; $8 = "." }
        NR % 5 == 0 { record(".", ".", "0/0") }
        NR % 5 == 1 { record(ref "T", ".", "0|1") }
        NR % 5 == 2 { record("<DEL>", ".", "1|0") }
        NR % 5 == 3 { record(alt, "LowQual", "1|0") }
        END { $2 += 50000; record(alt, ".", "0|0"); $2++; $8 = "AA=" ref; record(alt, ".", "1|1") }' >more.vcf
    few more.vcf | cmp - <(few "$DATA")
    few more.vcf >/dev/null
    said "skipped alleles: 1 monomorphic, 1 fixed derived, 734 not SNPs, 367 failing FILTER"
}

@test "missing calls are not the reference allele" {
    for call in . ./. '.|.' '0|0'; do
        edited "NR > 600 && NR < 1200 { \$10 = \"$call\" } 1" | tmrcas --ne 1e4 --within |
            awk '$3 == "S0.0" && $2 > 450000 && $2 < 550000 { sum += $5; n++ } END { print sum / n }'
    done >means
    [ "$(head -3 means | uniq | wc -l)" = 1 ]
    holds "$(head -1 means) > 5 * $(tail -1 means)"
}

@test "a haploid has no second haplotype, and its ploidy may change" {
    edited '$2 > 300000 && $2 < 700000 { $10 = substr($10, 1, 1) } 1' >x.vcf
    tmrcas -s S0,S1 x.vcf >rows
    said "haploid samples: up to 1"
    [ "$(awk '$2 > 320000 && $2 < 700000 { print $3, $4 }' rows | sort -u | paste -sd,)" = "S0.0 S1.0,S0.0 S1.1,S1.0 S1.1" ]
    [ "$(awk '$2 < 300000 { print $3, $4 }' rows | sort -u | wc -l)" = 6 ]
    [ "$(awk 'NR > 1 && $2 > 720000 { print $3, $4 }' rows | sort -u | wc -l)" = 6 ]
    vcf "A B" <<<$'Y 1 A C . . 0 1\nY 900 A C . . 1 0' >y.vcf
    refused 1 "haploid" vcf2pairs --within y.vcf
}

@test "unphased data serve --within, and are refused across samples" {
    edited '{ gsub(/1\|0/, "0|1"); gsub(/\|/, "/") } 1' >unphased.vcf
    [ "$(brief sites --within unphased.vcf)" = "$(brief sites "$DATA")" ]
    holds "$(share_within 0.5 <(tmrcas --within "$DATA") <(tmrcas --within unphased.vcf)) > 0.8"
    tmrcas -s S3 unphased.vcf | cmp - <(tmrcas -s S3 "$DATA")
    refused 1 "mostly unphased" vcf2pairs unphased.vcf
    grep -F -- --within refused.err
    edited '{ sub(/\|/, "/", $12) } 1' >one.vcf
    refused 1 "sample S2 is mostly unphased" vcf2pairs one.vcf
}

@test "homozygotes need no phase, and a few unphased heterozygotes are missing" {
    edited '{ gsub(/0\|0/, "0/0"); gsub(/1\|1/, "1/1") } 1' | few | cmp - <(few "$DATA")
    edited 'NR % 50 == 0 { gsub(/0\|1/, "0/1") } 1' | few >slashed
    said "unphased heterozygotes (taken as missing)"
    edited 'NR % 50 == 0 { gsub(/0\|1/, "./.") } 1' | few | cmp - slashed
}

@test "array data are refused as sequence, but sparse sequence is not" {
    edited '{ rows[n++] = $0 } END { for (i = 0; i < n; i++) { $0 = rows[i * 101 % n]; $2 = 5000 * i + 1; print } }' >array.vcf
    vcf2pairs --within --ne 1e4 array.vcf -o array 2>said
    said "design: a SNP array"
    refused 1 "cnn-tmrca --model array, or --allow-thinned" gsmc-forward array
    gsmc-forward --allow-thinned array >/dev/null
    vcf2pairs -s S0 --ne 1e4 array.vcf -o one
    refused 1 "thinned data" gsmc-forward one
    vcf2pairs --within --design sequence array.vcf | gsmc-forward >/dev/null
    edited '{ $2 *= 100 } 1' | vcf2pairs --within --ne 15000 | gsmc-forward >/dev/null
    vcf2pairs -s S0 "$DATA" | gsmc-forward >/dev/null
}

@test "broken files are refused by cause" {
    edited 'NR == 100 { $2 = 5 } 1' >bad
    refused 1 "is not sorted: chr1:5 comes after" vcf2pairs bad
    edited 'NR == 100 { $1 = "other" } 1' >bad
    refused 1 "is not sorted" vcf2pairs bad
    : >bad
    refused 1 "is empty" vcf2pairs bad
    edited 0 >bad
    refused 1 "no records" vcf2pairs bad
    edited 1 | cut -f1-8 >bad
    refused 1 "no genotypes" vcf2pairs bad
    vcf A <<<$'1 1 A C . . 0\n1 9 A C . . 1' >bad
    refused 1 "only one haplotype" vcf2pairs bad
    vcf "A B" <<<'1 1 A C . . 1|1 1|1' >bad
    refused 1 "no heterozygous site" vcf2pairs bad
    vcf A <<<'1 7 A C . . 0|1|1' >bad
    refused 1 "1:7: A has more than two alleles" vcf2pairs bad
    vcf A <<<'1 7 A C . . 0|2' >bad
    refused 1 "1:7: A has an allele that the record does not list" vcf2pairs bad
    refused 1 "is not VCF or BCF" vcf2pairs "$MAP"
    refused 1 "cannot read nowhere" vcf2pairs nowhere
}

@test "a truncated file is refused, wherever it is cut" {
    edited 1 >plain
    gzip <plain >zipped
    for cut in 2 3 9 70 100; do
        head -c -$cut plain >bad
        refused 1 truncated vcf2pairs bad
    done
    for file in "$DATA" zipped; do
        for cut in 28 3000; do
            head -c -$cut "$file" >bad
            refused 1 truncated vcf2pairs bad
            refused 1 truncated vcf2pairs < <(cat bad)
            refused 1 truncated vcf2pairs -t 2 < <(cat bad)
        done
    done
}

@test "--force-samples leaves out a listed sample that the VCF lacks" {
    printf '%s\n' S0 S99 S1 >list
    refused 1 "--force-samples" vcf2pairs -S list "$DATA"
    vcf2pairs -S list --force-samples "$DATA" 2>messages | gsmc-forward --densities | pairs-view >forced
    grep -F 'no sample "S99", which is left out' messages
    vcf2pairs -s S0,S1 "$DATA" | gsmc-forward --densities | pairs-view | cmp - forced
}

@test "an unknown sample or an empty region is named" {
    refused 1 'no sample "S99"' vcf2pairs -s S0,S99 "$DATA"
    first=$(edited 'NR > 1 { print $2 }' | grep -v '^#' | sed -n 1p)
    cp "$DATA" indexed.vcf.gz
    tabix indexed.vcf.gz
    for file in "$DATA" indexed.vcf.gz; do
        refused 1 "region chr1:5000000-6000000; its data there run from $first to" \
            vcf2pairs -r chr1:5M-6M "$file"
        refused 1 "none on contig chr9, and its contigs are chr1" vcf2pairs -r chr9 "$file"
    done
    refused 1 "is not a region" vcf2pairs -r chr1:9-5 "$DATA"
}

@test "the public files are read, or refused with a remedy" {
    need_real_data
    cd "$REAL_DATA" || return
    theta=$(vcf2pairs -S 1kg/samples/CEU.txt --include masks/accessible_chr2.bed.gz --within \
        --map maps/hapmap_chr2.txt.gz 1kg/EUR_chr2_LCT.vcf.gz | pairs-view --header | awk '/^theta/ { print $2 }')
    cd "$BATS_TEST_TMPDIR" || return
    holds "$theta > 0.00035 && $theta < 0.0014"
    refused 1 --within vcf2pairs "$REAL_DATA/other/unphased_two_contigs.vcf.gz"
    vcf2pairs --within "$REAL_DATA/other/chrX_mixed_ploidy.vcf.gz" -o x 2>said
    said "haploid samples: up to 11"
    refused 1 --allow-thinned gsmc-forward x
    vcf2pairs --dosages "$REAL_DATA/other/imputed_AP.vcf.gz" >/dev/null
    vcf2pairs --dosages "$REAL_DATA/other/imputed_HDS.vcf" >/dev/null
}

@test "a lone sample's missing calls are no run of homozygosity" {
    middle() {
        tmrcas -s S0 --ne 1e4 --stride 1000 |
            awk '$2 > 350000 && $2 < 550000 { sum += $5; n++ } END { print sum / n }'
    }
    holds "$(edited '$2 > 300000 && $2 < 600000 { $10 = "0|0" } 1' | middle) < 1000"
    holds "$(edited '$2 > 300000 && $2 < 600000 { $10 = "./." } 1' | middle) > 10000"
    said "bp around records without calls"
    holds "$(edited '$2 > 300000 && $2 < 600000 {
        $5 = "."; for (i = 10; i <= NF; i++) $i = "./." } 1' | middle) > 10000"
    edited 'NR % 4 == 0 { $10 = "./." } 1' >sparse.vcf
    holds "($(brief theta -s S0 sparse.vcf) / $(brief theta -s S0 "$DATA") - 1)^2 < 0.01"
}
