#!/usr/bin/env bats
# Nothing overflows at 2^31: positions give the same results wherever they lie, and sums are whole.

load common
load input

# The first 100 kb of the example, moved so as to straddle 2^31 or 2^32, or to lie just under 2^40.
# Each is a multiple of the windows below, and of the 3 kb by which the filter lays out its steps.
HOME_START=990000
FAR_STARTS=(2147430000 4294920000 1099511400000)

# moved BY FIELD...: a table, with this added to those of the fields that are whole numbers.
moved() {
    awk -F'\t' -v OFS='\t' -v by="$1" -v fields="${*:2}" '
        BEGIN { count = split(fields, at, " ") }
        { for (i = 1; i <= count; i++) if ($at[i] ~ /^[0-9]+$/) $at[i] = sprintf("%.0f", $at[i] + by) }
        1'
}

# make_inputs START
make_inputs() {
    # shellcheck disable=SC2016 # an awk program
    edited '$2 < 100000' | grep -v '^##contig' | cut -f 1-15 | moved "$1" 2 >data.vcf
    awk 'NR == 1 || $1 < 100000' "$MAP" | moved "$1" 1 >map
    printf 'chr1\t0\t30000\nchr1\t32000\t100000\n' | moved "$1" 2 3 >callable.bed
    printf 'chr1\t45000\t50000\n' | moved "$1" 2 3 >excluded.bed
    printf 'chr1\t0\t60000\nchr1\t70000\t100000\n' | moved "$1" 2 3 >S1.bed
    echo "S1 S1.bed" >masks
    vcf2pairs --ne 10000 --map map --include callable.bed --exclude excluded.bed --sample-masks masks \
        --stride 1000 --at-sites -r "chr1:$(($1 + 10001))-$(($1 + 90000))" \
        -o pairs data.vcf
    gsmc-forward pairs | gsmc-backward -o tmrcas
}

# everywhere RESULTS: the function, given a start, prints the same wherever the data lie.
everywhere() {
    for start in "$HOME_START" "${FAR_STARTS[@]}"; do
        cd "$BATS_FILE_TMPDIR/$start" || return
        "$1" "$start" >"$BATS_TEST_TMPDIR/$start"
        cd "$BATS_TEST_TMPDIR" || return
        [ "$(wc -l <"$start")" -gt 5 ]
        diff "$HOME_START" "$start"
    done
}

setup_file() {
    for start in "$HOME_START" "${FAR_STARTS[@]}"; do
        mkdir "$BATS_FILE_TMPDIR/$start"
        (cd "$BATS_FILE_TMPDIR/$start" && make_inputs "$start")
    done
}

viewed() {
    pairs-view -s S1,S2 tmrcas | moved "-$1" 2
    pairs-view --pair S1 -r "chr1:$(($1 + 40000))-$(($1 + 60000))" tmrcas | moved "-$1" 2
    gsmc-forward --model flow pairs | gsmc-backward | pairs-view --pair S1 | moved "-$1" 2
    pairs-view --npy --pair-labels rows --position-labels columns -o array.npy tmrcas
    cksum <array.npy
    moved "-$1" 2 <columns
    pairs-import --npy array.npy --pair-labels rows --position-labels columns pairs |
        pairs-view --pair S1 | moved "-$1" 2
    pairs-view tmrcas | pairs-import --table - pairs | pairs-view --pair S1 | moved "-$1" 2
    tmrca-tree -p "chr1:$(($1 + 55000))" --matrix matrix tmrcas | moved "-$1" 2 3
    pairs-view --header tmrcas | grep -qF "chr1:$(($1 + 10001))-$(($1 + 90000))"
}

@test "TMRCAs as text, arrays and trees are the same past 2^31 and 2^32" {
    everywhere viewed
}

dated() {
    datevar -o ages tmrcas
    moved "-$1" 2 <ages
    datevar --partial tmrcas | datevar | cmp - ages
    datevar -O vcf tmrcas | moved "-$1" 2
    cut -f 1,2 ages | tail -n 20 | datevar --sites - tmrcas | moved "-$1" 2
    datevar-pool ages <(cat ages) | moved "-$1" 2
}

@test "ages are the same past 2^31 and 2^32" {
    everywhere dated
}

scanned() {
    tmrca-scan tmrcas | moved "-$1" 2 3
    tmrca-scan -w 10k --step 5k --partial tmrcas | tmrca-scan | moved "-$1" 2 3
    tmrca-scan -w 10k --bedgraph tmrcas | moved "-$1" 2 3
    tmrca-scan -w 10k --peaks --top 0.3 tmrcas | moved "-$1" 2 3 11
}

@test "scans are the same past 2^31 and 2^32" {
    everywhere scanned
}

refined() {
    cnn-tmrca -o network pairs
    pairs-view --pair S1 network | moved "-$1" 2
    tmrca-segments --older 20000 --min-cm 0.001 network | moved "-$1" 2 3
    pairs-view --breakpoint-rate 10k network | moved "-$1" 2 3
}

@test "a network's TMRCAs, tracts and rates are the same past 2^31 and 2^32" {
    need_tool cnn-tmrca
    everywhere refined
}

true_times() {
    gzip -dc "$EXAMPLES/data/genealogy.tsv.gz" | moved "$1" 2 3 | true-tmrca -g - pairs |
        pairs-view --pair S1 | moved "-$1" 2
}

@test "true TMRCAs are the same past 2^31 and 2^32" {
    everywhere true_times
}

scored() {
    datevar tmrcas | ldsc-annot --vcf data.vcf --base -o model.annot
    moved "-$1" 2 <model.annot
    ldsc-score --vcf data.vcf --annot model.annot --ld-wind-kb 10 -o kb
    ldsc-score --vcf data.vcf --map map --ld-wind-cm 0.01 -o cm
    gzip -dc kb.l2.ldscore.gz cm.l2.ldscore.gz | moved "-$1" 3
}

@test "annotations and LD scores are the same past 2^31 and 2^32" {
    everywhere scored
}

@test "regions past 2^32 are printed, and found by an index" {
    start=${FAR_STARTS[1]}
    sed '1a ##contig=<ID=chr1,length=5000000000>' "$BATS_FILE_TMPDIR/$start/data.vcf" | bgzip >data.vcf.gz
    tabix --csi -p vcf data.vcf.gz
    options=(--ne 10000 --within --keep-gaps)
    tmrcas "${options[@]}" data.vcf.gz >whole
    vcf2pairs --print-regions 3 data.vcf.gz >regions
    while read -r region; do
        tmrcas "${options[@]}" -r "$region" data.vcf.gz | tail -n +2
    done <regions | sort >parts
    [ "$(wc -l <regions)" -eq 3 ]
    tail -n +2 whole | sort | cmp - parts
}

@test "a position that BCF cannot hold is refused as such" {
    refused 1 "BCF cannot hold" datevar -o ages.bcf "$BATS_FILE_TMPDIR/${FAR_STARTS[0]}/tmrcas"
    [ ! -e ages.bcf ]
}

# 1,024 haplotypes make 523,776 pairs, and with 8,300 sites that is just over 2^32.
@test "over 2^32 pair-sites in one chunk are all counted" {
    ! is_sanitized || skip "too slow under the sanitizers"
    awk -v OFS='\t' 'BEGIN {
        printf "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"
        for (i = 0; i < 512; i++) printf "\tS%d", i
        for (i = 1; i < 512; i++) rest = rest "\t0|0"
        for (i = 1; i <= 8300; i++) {
            if (i == 8300) gsub(/0\|0/, "0|1", rest)
            printf "\n1\t%d\t.\tA\tC\t.\t.\tAA=A\tGT\t0|1%s", 5 * i, rest
        }
        print ""
    }' >data.vcf
    vcf2pairs --ne 10000 --kept all data.vcf | gsmc-forward --allow-thinned | gsmc-backward -o tmrcas
    tmrca-scan --recent 1e6 --min-callable 0 tmrcas >points
    tmrca-scan --recent 1e6 -w 1M --partial tmrcas | tmrca-scan --min-callable 0 >window
    [ "$(column points window) $(column pairs window)" = "8300 523776" ]
    for name in recent mean_tmrca; do
        mean=$(column $name points | awk '{ sum += $1 } END { print sum / NR }')
        holds "$mean > 0 && ($(column $name window) / $mean - 1) ^ 2 < 1e-8"
    done
    datevar --rule paper tmrcas | tail -n 1 | cut -f 6,14-17 >last
    [ "$(awk '{ print $1, $2 + $3, $4 + $5 }' last)" = "512 130816 262144" ]
}
