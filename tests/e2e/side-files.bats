#!/usr/bin/env bats
# Users' maps, masks and lists, as vcf2pairs reads them.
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

# rate OPTION...: the map's mean rate in cM/Mb, as stderr has it.
rate() {
    vcf2pairs -s S0 "$@" "$DATA" 2>said >/dev/null
    sed -n 's/.*; \(.*\) cM.Mb on average/\1/p' said
}

@test "maps of rates give what their genetic positions do" {
    printf 'pos chr cM\n1 1 0\n400001 1 0.4\n600001 1 1.4\n1000001 1 1.6\n' >points
    few --map points "$DATA" >expected
    printf '0\t400000\t1e-08\n400000\t600000\t5e-08\n600000\t1000000\t5e-09\n' >pyrho
    printf 'track type=bedGraph name="a 1"\nchr1 400000 600000 5\nchr1 0 400000 1\nchr1 600000 1000000 .5\n' >bedGraph
    printf '# In cM, at each End\nChr Begin End cMperMb cM\nchr1 0 400000 1 .4\nchr1 400000 600000 5 1.4\nchr1 600000 1000000 .5 1.6\n' >deCODE
    awk 'NR == 1 { print "chrom start end nSites recombRate" } { print "b\0471\047", $1, $2, 99, $3 }' pyrho >ReLERNN
    printf 'Chromosome\tPosition (bp)\tRate (cM/Mb)\n1\t1\t1\n1\t400001\t5\n1\t600001\t.5\n1\t1000001\t0\n' >HapMap
    for name in pyrho bedGraph deCODE ReLERNN HapMap; do
        few --map $name "$DATA" >got
        said "in $name layout"
        holds "$(share_within 0.001 expected got) == 1"
    done
    printf '0 100000 1e-8\n100000 200000 nan\n900000 1000000 3e-8\n' >holes
    [ "$(rate --map holes)" = 2 ]
    printf '0 600000 1e-8\n400000 1000000 3e-8\n' >sliding
    refused 1 "intervals overlap at 400000" vcf2pairs --map sliding "$DATA"
    printf '0 500000 4e-4\n500000 1000000 4e-4\n' >rho
    refused 1 "If it is rho" vcf2pairs --map rho "$DATA"
    [ "$(rate --map rho --map-unit cM)" = 0.0004 ]
}

@test "Morgans are noticed under a header too, and cold or hot maps are not taken for them" {
    printf 'pos chr cM\n1 1 0\n1000001 1 0.02\n' >map
    [ "$(rate --map map)" = 2 ]
    said "is read as Morgans"
    printf 'chr pos Rate(cM/Mb) Map(cM)\n1 1 20 0\n1 1000001 20 0.2\n' >map
    [ "$(rate --map map)" = 20 ]
    printf 'chr pos Rate(cM/Mb) Map(cM)\n1 1 0.02 0\n1 1000001 0.02 0.02\n' >map
    [ "$(rate --map map)" = 0.02 ]
    printf 'pos chr cM\n500001 1 0.6\n1000001 1 0.61\n' >map
    [ "$(rate --map map)" = 0.02 ]
    printf 'pos chr centiMorgans\n1 1 0\n1000001 1 600\n' >map
    [ "$(rate --map map)" = 600 ]
    printf 'pos chr Morgans\n1 1 0\n1000001 1 600\n' >map
    refused 1 "more than any species has" vcf2pairs --map map "$DATA"
}

@test "a recombination rate in another unit is refused" {
    refused 1 "for 1 cM/Mb give --rec 1e-08" vcf2pairs --rec 1 "$DATA"
    refused 1 "give --rho" vcf2pairs --rec 4e-4 "$DATA"
    refused 1 "not per kb" vcf2pairs --rho 4 "$DATA"
    refused 1 "give --rec" vcf2pairs --rho 1e-8 "$DATA"
    vcf2pairs --mu 2e-10 --rec 7e-6 "$DATA" >/dev/null
    vcf2pairs --mu 2e-5 --rec 1e-4 "$DATA" >/dev/null
}

@test "a mask's header places its columns, and no row is dropped" {
    printf '1 %d A C . . 0|1\n' 100 200 300 400 | vcf A >a.vcf
    rows=',chrom,start,end\n0,1,150,250\n1,1,350,450\n'
    printf %b "$rows" >pandas.csv
    printf %b "$rows" | tr , '\t' >pandas.tsv
    printf 'Our mask, build 37\n"chrom" "start" "end"\n"1" 1 150 250\n"2" 1 350 450\n' >from-r
    printf '#bin\tchrom\tchromStart\tchromEnd\n585\tchr1\t150\t250\n9\tchr1\t350\t450\n' >ucsc
    for mask in pandas.csv pandas.tsv from-r ucsc; do
        [ "$(tmrcas --exclude $mask a.vcf | column pos | xargs)" = "100 300" ]
    done
    refused 1 "row numbers" vcf2pairs --exclude <(tail -n +2 pandas.csv) a.vcf
    refused 1 "line 1" vcf2pairs --exclude <(printf 'chr1:150-250\nchr1 350 450\n') a.vcf
    refused 1 "line 1" vcf2pairs --exclude <(printf 'chrX NA NA\nchr1 350 450\n') a.vcf
    refused 1 "has no intervals" vcf2pairs --exclude /dev/null a.vcf
    refused 1 "has no intervals" vcf2pairs --exclude <(echo 1 200 200) a.vcf
}

@test "samples' names may hold separators and quotes" {
    gzip -dc "$DATA" | sed '/^#CHROM/ { s/\tS1\t/\tS0,b\t/; s/\tS2\t/\tS0;c\t/; s/\tS3\t/\t"d e\t/; }' >odd.vcf
    few -s S1,S2,S3 "$DATA" | cut -f 5 >expected
    printf 'S0,b\nS0;c\n"d e\n' >list
    printf 'Our samples\npop,sample\nA,"S0,b"\nA,S0;c\nA,"""d e"\n' >csv
    for option in -Slist -Scsv '-sS0,b,S0;c,"d e'; do
        few "$option" odd.vcf | cut -f 5 | cmp - expected
    done
    [ "$(pairs --pairs <(echo 'S0,b.1 S0;c.0') odd.vcf)" = 'S0,b.1 S0;c.0' ]
    refused 1 "put one on each line" vcf2pairs -S <(echo S1,S2,S3) "$DATA"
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

@test "a list of samples may be untidy" {
    printf '\xEF\xBB\xBFsample\tpop\r\nS3\tCEU\r\n\r\n"S1" extra\r\nS3\r\n S7 ' >list
    few -S list "$DATA" | cmp - <(few -s S3,S1,S7 "$DATA")
    [ "$(brief samples -S ^list "$DATA")" = 17 ]
    printf 'S1\nS 2\n' >list
    refused 1 'list, line 2: the VCF has no sample "S"' vcf2pairs -S list "$DATA"
}

@test "rates at odds with the diversity draw a warning with both figures" {
    diversity=$(printf %.3g "$(brief theta --kept all "$DATA")")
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

# sample_table OPTION TEXT: a small stream, made with a table of this text. Standard input keeps the
# table's name and identity out of the stream.
sample_table() {
    printf '%b' "$2" | vcf2pairs --ne 1e4 -s S0,S1,S2 -r chr1:1-9000 "$1" - "$DATA" 2>said | cat
}

@test "ages of samples are found by their heading" {
    sample_table --sample-ages 'S0 40\nS1 1250.5\n' >expected
    run ! cmp -s expected <(sample_table --sample-ages 'S0 40\nS1 1250\n')
    for text in 'Our ages\r\nage,id\r\n40,S0\r\n1250.5,S1\r\n0,S2\r\n' \
        'sample age (generations)\nS0 40\nS1 1250.5\n' \
        '# generations of 29 years\nS0 40\nS1 1250.5\nS9 7\n' \
        'sample\tdepth\tDate BP\tAge (generations)\nS0\t3\t1160\t40\nS1\t9\t36265\t1250.5\n'; do
        sample_table --sample-ages "$text" | cmp - expected
        run ! grep warning said
    done
    run ! sample_table --sample-ages 'sample depth date\nS0 3 40\n'
    said "which column has the ages?"
}

@test "ages in years are refused" {
    for header in 'sample\tyears' 'sample\tAge (years)' 'sample age (years)' 'id,Date mean in BP' \
        'sample\tage_kya' 'sample\tageYears' '# ages in years' 'Years BP\nsample\tage' \
        'Genetic ID\tcalBP'; do
        run ! sample_table --sample-ages "$header\nS0\t1160\nS1\t36265\n"
        said "line 1: ages must be in generations"
    done
    run ! sample_table --sample-ages 'S0 1160 years\nS1 36265 years\n'
    said "must be in generations"
}

@test "a misspelt sample or population is pointed out, and sexes are not populations" {
    sample_table --sample-ages 'S0 40\ns1 50\n' >/dev/null
    said 'such as "s1", and lacks others, such as "S1", which are taken to be of the present'
    sample_table --populations 'S0 CEU\ns1 CEU\nS2 ceu\n' >/dev/null
    said 'such as "s1", and lacks others, such as "S1", which get no population'
    said "CEU and ceu are taken for two populations"

    sample_table --populations 'S0 CEU\nS1 CEU\nS2 YRI\nS9 YRI\n' >expected
    run ! grep warning said
    for rows in 'S0 M CEU\nS1 F CEU\nS2 U YRI\n' 'S0 S0 CEU\nS1 S1 CEU\nS2 S2 YRI\n'; do
        run ! sample_table --populations "$rows"
        said "has sexes or samples in its second column"
        sample_table --populations "sample other population\n$rows" | cmp - expected
    done
}
