#!/usr/bin/env bats
# Users' maps, masks, histories and lists, as vcf2pairs reads them.
# shellcheck disable=SC2016 # awk programs

load common
load input

# layout HEADER FIELDS: the example's map, with these awk expressions as its columns.
layout() {
    [ -z "$1" ] || echo "$1"
    awk -v OFS='\t' "NR > 1 { print $2 }" "$MAP"
}

@test "five layouts of a map give the same result, and are named" {
    few --map "$MAP" "$DATA" >expected
    said "in SHAPEIT layout"
    holds "$(share_within 0.01 expected <(few "$DATA")) < 0.5"
    layout 'Chromosome Position(bp) Rate(cM/Mb) Map(cM)' '$2, $1, 1, $3' >HapMap
    layout 'chr position COMBINED_rate(cM/Mb) Genetic_Map(cM)' '1, $1, 1, $3' >Eagle
    layout 'position COMBINED_rate(cM/Mb) Genetic_Map(cM)' '$1, 1, $3' | gzip >IMPUTE
    layout '' '1, "rs1;rs2", $3, $1' | tr '\t' ' ' >PLINK
    for name in HapMap Eagle IMPUTE PLINK; do
        few --map $name "$DATA" | cmp - expected
        said "in $name layout"
    done
}

@test "a map may hold many contigs, in any order, as a spreadsheet saves it" {
    few --map "$MAP" "$DATA" >expected
    { layout 'pos chr cM' '$1, 2, 3 * $3' | gzip && layout 'pos chr cM' '$1, "Chr1", $3' | gzip; } >joined
    few --map joined "$DATA" | cmp - expected
    { printf '\xEF\xBB\xBFOur map\r\n"pos","chr","cM"\r\n' && layout '' '$1 "," $2 "," $3 "\r"' | tac; } >csv
    few --map csv "$DATA" | cmp - expected
}

@test "a map without overlap is refused, and contigs that it lacks are reported" {
    layout 'pos chr cM' '$1, 7, $3' >other
    refused 1 "other (7) has no overlap with the variants, which start on chr1" vcf2pairs --map other "$DATA"
    layout 'pos chr cM' '$1 + 5000000, 1, $3' >later
    refused 1 "covers only 500" vcf2pairs --map later "$DATA"
    { edited 1 && edited '{ $1 = "scaffold" } 1' | grep -v '^#'; } >two.vcf
    few --map "$MAP" two.vcf >/dev/null
    said "given its mean rate: scaffold"
    layout 'position rate cM' '$1, 1, $3' >nameless
    refused 1 "cannot serve both chr1 and scaffold" vcf2pairs --map nameless two.vcf
}

@test "beyond a map, its mean rate holds" {
    printf 'pos chr cM\n400001 1 0.8\n600001 1 1.2\n' >short
    few --map short "$DATA" >extended
    said "sites beyond the map"
    holds "$(share_within 0.01 <(few --rec 2e-8 "$DATA") extended) > 0.99"
}

@test "a map that decreases, is all zero or is ambiguous is refused, and Morgans are noticed" {
    printf 'pos chr cM\n1 1 0\n500 1 0.4\n900 1 0.3\n' >bad
    refused 1 "decreases from 0.4 at 500 to 0.3 at 1:900" vcf2pairs --map bad "$DATA"
    layout '' '1, ".", 0, $1' >bad
    refused 1 "no genetic distances" vcf2pairs --map bad "$DATA"
    layout '' '$1, 1, $3' >bad
    refused 1 "no header says" vcf2pairs --map bad "$DATA"
    layout '' '1, ".", sprintf("%.12f", $3 / 100), $1' >morgans
    few --map morgans "$DATA" >guessed
    said "is read as Morgans"
    holds "$(share_within 0.01 <(few --map "$MAP" "$DATA") guessed) > 0.99"
    few --map morgans --map-unit cM "$DATA" >literal
    holds "$(share_within 0.01 guessed literal) < 0.5"
}

@test "BED is 0-based and half-open, however it is dressed" {
    printf '1 %d A C . . 0|1\n' 100 200 201 300 301 400 | vcf A >a.vcf
    printf '1\t200\t300\n' >plain.bed
    printf 'browser x\r\ntrack name="a 1"\r\nchr1 250 300 b 0\r\n#\r\nchr1 200 260 a\r\nchr2 0 9\r\n' | gzip >mask.txt
    for mask in plain.bed mask.txt; do
        [ "$(tmrcas --include $mask a.vcf | column pos | paste -sd' ')" = "201 300" ]
        [ "$(tmrcas --exclude $mask a.vcf | column pos | paste -sd' ')" = "100 200 301 400" ]
        [ "$(brief callable_bp --exclude $mask a.vcf)" = 201 ]
    done
}

@test "masks combine, and must share a contig with the data" {
    printf '1 %d A C . . 0|1\n' 100 200 300 400 500 | vcf A >a.vcf
    echo '1 0 450' >left
    echo '1 150 600' >right
    echo '2 0 9' >other
    echo '1 299 300' >hole
    [ "$(tmrcas --include left --include right --exclude hole a.vcf | column pos | paste -sd' ')" = "200 400" ]
    [ "$(tmrcas --include left --include other a.vcf | column pos | paste -sd' ')" = "100 200 300 400" ]
    refused 1 "other (2) shares no contig" vcf2pairs --include other a.vcf
    refused 1 "other (2) shares no contig" vcf2pairs --exclude other "$DATA"
    sed '1a ##contig=<ID=1>\n##contig=<ID=2>' a.vcf >declared.vcf
    refused 1 "other (2) shares no contig" vcf2pairs --exclude other declared.vcf
    echo '1 9 5' >bad
    refused 1 "bad, line 1" vcf2pairs --include bad a.vcf
}

@test "a sample's mask hides its calls from its own pairs" {
    mkdir masks
    printf 'chr1 0 300000\nchr1 700000 1000000\n' >masks/S0.bed
    echo 'S0 S0.bed' >masks/list
    tmrcas --within --sample-masks masks/list "$DATA" >masked
    edited '$2 > 300000 && $2 <= 700000 { $10 = "0|1" } 1' | tmrcas --within --sample-masks masks/list | cmp - masked
    holds "$(awk '$3 == "S0.0" && $2 > 490000 { print $5; exit }' masked) > 10000"
    echo 'S99 S0.bed' >masks/list
    refused 1 'no sample "S99"' vcf2pairs --sample-masks masks/list "$DATA"
}

@test "a gap is unobserved and reported, unless it could be a run of homozygosity" {
    edited '$2 < 300000 || $2 > 700000' >gap.vcf
    middle() { awk '$2 == 500000 { sum += $5; n++ } END { print sum / n }'; }
    holds "$(few --stride 1000 gap.vcf | middle) > 10000"
    said "1 gap without variants taken as unobserved"
    holds "$(few --stride 1000 --keep-gaps gap.vcf | middle) < 2000"
    holds "$(cut -f1-10 gap.vcf | grep -E '^#|0\|1|1\|0' | few --stride 1000 | middle) < 2000"
    edited '{ $2 *= 100 } 1' | few --ne 15000 >/dev/null
    run ! said "gap"
}

@test "four layouts of a history give the same Ne, and their units are echoed" {
    # A size of 1,000 for 2,000 generations, then 10,000: Ne is 1000 + 9000 / e.
    printf 'generation\tdiploid_size\n0\t1000\n2000\t10000\n' >table
    printf '0.0 2000\n2000 20000\n' >asmc.demo
    printf 'label,x,y,plot_type,plot_num\nA,0,5,path,0\nB,0,1000,path,1\nB,50000,10000,path,1\nB,1,1,scatter,1\n' >smc.csv
    printf 'time_index left_time_boundary right_time_boundary lambda\n0 -0 2.5e-5 40000\n1 2.5e-5 inf 4000\n' >msmc
    [ "$(brief ne --demography table "$DATA")" = 4310.91 ]
    said "generations and diploid sizes"
    [ "$(brief ne --demography asmc.demo "$DATA")" = 4310.91 ]
    said "haploid sizes"
    [ "$(brief ne --demography smc.csv --population B --generation-time 25 "$DATA")" = 4310.91 ]
    said "years"
    [ "$(brief ne --demography msmc "$DATA")" = 4310.91 ]
    said "MSMC2"
    refused 1 "give --generation-time" vcf2pairs --demography smc.csv "$DATA"
    refused 1 "(A, B): choose one with --population" vcf2pairs --demography smc.csv --generation-time 1 "$DATA"
    cp asmc.demo bare
    refused 1 "bare is ambiguous" vcf2pairs --demography bare "$DATA"
    echo '100 5' >>table
    refused 1 "table, line 4: times must" vcf2pairs --demography table "$DATA"
}

@test "a list of samples may be untidy" {
    printf '\xEF\xBB\xBFsample\tpop\r\nS3\tCEU\r\n\r\n"S1" extra\r\nS3\r\n S7 ' >list
    few -S list "$DATA" | cmp - <(few -s S3,S1,S7 "$DATA")
    [ "$(brief samples -S ^list "$DATA")" = 17 ]
    printf 'S1\nS 2\n' >list
    refused 1 'list, line 2: the VCF has no sample "S"' vcf2pairs -S list "$DATA"
}

@test "rates at odds with the diversity draw a warning with both figures" {
    diversity=$(printf %.3g "$(brief theta "$DATA")")
    vcf2pairs --ne 200 "$DATA" 2>said >/dev/null
    said "imply a diversity of 1e-05 per bp, but the data's is $diversity"
    vcf2pairs --ne 20000 "$DATA" 2>said >/dev/null
    run ! said warning
}

@test "an ancestral FASTA replaces INFO/AA" {
    printf '2 %d A C . AA=C 0|1\n' 1 2 3 4 5 99 | vcf A >a.vcf
    printf '>chr2\nAc\nNG\nA\n' >plain.fa
    printf '>ANCESTOR_for_chromosome:GRCh37:2:1:5:1\nAcNGA\n' | bgzip >ensembl.fa.gz
    for fasta in plain.fa ensembl.fa.gz; do
        vcf2pairs --ancestral $fasta a.vcf 2>said >/dev/null
        said "ancestral alleles: 2 known, 1 of low confidence, 3 unknown"
    done
    refused 1 "shares no contig" vcf2pairs --ancestral plain.fa "$DATA"
}
