#!/usr/bin/env bats

load common
load truth

# agree A B: two lists of numbers are the same to four digits.
agree() {
    paste "$1" "$2" | awk '{ if (NF != 2 || ($1 - $2) ^ 2 > 1e-8 * $1 ^ 2) exit 1 } END { exit !NR }'
}

@test "windows agree with the rows of pairs-view, within and between populations" {
    truth -s S0,S1,S2,S3,S4,S5 --stride 2000 >stream
    printf 'S0\nS2\nS4\n' >even.txt
    printf 'S1\r\nS3\r\nabsent\r\n' >list
    tmrca-scan --recent 3000 -w 250kb --population even.txt --population odd=list \
        --between even,odd stream >scan.tsv
    pairs-view -s ^S5 stream | awk 'NR > 1 {
        a = substr($3, 2, 1) % 2; b = substr($4, 2, 1) % 2
        row = 3 * int(($2 - 1) / 250000) + (a == b ? a : 2)
        cells[row]++; recent[row] += $5 < 3000; time[row] += $5
    } END { for (r = 0; r < 12; r++) print recent[r] / cells[r], time[r] / cells[r] }' >wanted
    agree <(column recent scan.tsv) <(cut -d' ' -f1 wanted)
    agree <(column mean_tmrca scan.tsv) <(cut -d' ' -f2 wanted)
    [ "$(column population scan.tsv | head -3 | xargs)" = "even odd even:odd" ]
    [ "$(column pairs scan.tsv | head -3 | xargs)" = "15 6 24" ]

    printf 'pop,sex,sample\neven,f,S0\neven,f,S2\neven,m,S4\nodd,m,S1\nodd,f,S3\n' >panel.csv
    tmrca-scan --recent 3000 -w 250kb --populations panel.csv --between even,odd stream | cmp - scan.tsv
    refused 1 "in both" tmrca-scan --population even.txt --population again=even.txt stream
    refused 1 even,none tmrca-scan --population even.txt --between even,none stream
}

@test "threads, shards, regions and partial summaries change no byte" {
    scan=(tmrca-scan --recent "2000,9000" --window 60kb --step 20kb)
    truth | "${scan[@]}" --rank >whole.tsv
    truth | COALPIPE_ISA=base "${scan[@]}" --rank -t 3 | cmp - whole.tsv
    for i in 1 2 3; do
        truth --shard $i/3 >$i
        "${scan[@]}" --partial -o $i.zst $i
    done
    "${scan[@]}" --rank 3 1 2 | cmp - whole.tsv
    "${scan[@]}" --rank 2.zst 3.zst 1.zst | cmp - whole.tsv
    tmrca-scan --partial 3.zst 1.zst | tmrca-scan --rank 2.zst - | cmp - whole.tsv

    truth -r chr1:1-410000 | "${scan[@]}" --partial >left
    truth -r chr1:410001- | "${scan[@]}" --partial >right
    tmrca-scan --partial right left | tmrca-scan --rank | cmp - whole.tsv
}

@test "summaries that are missing, repeated or unlike are refused" {
    for i in 1 2; do truth --shard $i/2 | tmrca-scan -w 100kb --partial >$i; done
    refused 1 "shard 2/2" tmrca-scan 1
    refused 1 repeats tmrca-scan 1 2 1
    refused 1 "repeat all its options" tmrca-scan --recent 900 -w 100kb 1 2
    truth --shard 2/2 | tmrca-scan -w 100kb --recent 900 --partial >other
    refused 1 "not parts of one job" tmrca-scan 1 other
    printf 'chr1\t500000\t500100\n' >mask.bed
    truth --shard 2/2 --exclude mask.bed | tmrca-scan -w 100kb --partial >masked
    refused 1 "different data" tmrca-scan 1 masked
    head -c -30 2 >cut.stream
    refused 1 truncated tmrca-scan -o scan.tsv 1 cut.stream
    [ ! -e scan.tsv ]
}

@test "a window with little callable sequence has no score, rank or bedGraph line" {
    printf 'chr1\t210000\t280000\nchr1\t500000\t520000\n' >mask.bed
    truth --exclude mask.bed --stride 1000 >stream
    tmrca-scan --recent 3000 -w 100kb --rank stream >scan.tsv
    [ "$(awk '$4 == "NA" { print $2, $3, $5, $6, $9 }' scan.tsv)" = "200001 300000 NA 0.3 NA" ]
    [ "$(awk '$2 == 500001 { print $6 }' scan.tsv)" = 0.8 ]
    [ "$(grep -v NA scan.tsv | sed 1d | sort -gr -k4,4 | cut -f9 | xargs)" = "$(seq 9 | xargs)" ]
    tmrca-scan --recent 3000 -w 100kb --bedgraph stream | cut -f1,2,4 |
        cmp - <(awk -v OFS='\t' 'NR > 1 && $4 != "NA" { print $1, $2 - 1, $4 }' scan.tsv)
    tmrca-scan -w 100kb --min-callable 0.2 stream | column recent | awk '/NA/ { exit 1 }'
}

@test "peaks are the merged runs of high windows" {
    truth --stride 1000 | tmrca-scan --recent 3000 -w 20kb --partial >summary
    tmrca-scan --rank summary | awk 'NR > 1 && $9 <= 15 && $4 != "NA" {
        if ($2 != end + 1 && end) { print start, end, best; end = 0 }
        if (!end) { start = $2; best = 0 }
        end = $3; if ($4 > best) best = $4
    } END { print start, end, best }' >wanted
    tmrca-scan --peaks --top 0.3 summary >peaks.tsv
    awk 'NR > 1 { print $2, $3, $4 }' peaks.tsv | cmp - wanted
    holds "$(wc -l <wanted) > 1 && $(wc -l <wanted) < 15"
    [ "$(tmrca-scan --peaks --top 0.3 --gap 1Mb summary | column windows)" = 15 ]
    [ "$(tmrca-scan --peaks --above 0.99 summary | wc -l)" = 1 ]
}

@test "misuse is refused" {
    refused 2 "not \"5oo\"" tmrca-scan --recent 5oo
    refused 2 multiple tmrca-scan -w 100 --step 30
    refused 2 "go with --peaks" tmrca-scan --top 0.1
    truth -s S0 >stream
    refused 1 "without posterior" tmrca-scan --probabilities stream
}

@test "the sweep at LCT stands out in CEU, against TSI and against chromosome 20" {
    need_real_data
    # highest SAMPLES VCF CHROMOSOME: the start, end and score of the top window.
    highest() {
        vcf2pairs -S "$1" --map "$REAL_DATA/maps/hapmap_chr$3.txt.gz" --stride 1000 \
            --random-pairs 3000 "$REAL_DATA/1kg/$2.vcf.gz" | gsmc-forward | gsmc-backward |
            tmrca-scan --recent 500 --window 100000 --rank | awk '$9 == 1 { print $2, $3, $4 }'
    }
    grep -v NA12878 "$REAL_DATA/1kg/samples/CEU.txt" >ceu # not in the second file
    read -r start end ceu < <(highest ceu EUR_chr2_LCT 2)
    read -r _ _ tsi < <(highest "$REAL_DATA/1kg/samples/TSI.txt" EUR_chr2_LCT 2)
    read -r _ _ elsewhere < <(highest ceu EUR_chr20_1-4Mb 20)
    holds "$start > 135.7e6 && $end <= 136.8e6 && $ceu > 5 * $tsi && $ceu > 5 * $elsewhere"
}

@test "near neighbours do not inflate the share" {
    all=$(truth | tmrca-scan -w 1Mb | column recent)
    near=$(truth --near 4 --chunk-sites 100 | tmrca-scan -w 1Mb | column recent)
    holds "$near > 0.8 * $all && $near < 1.2 * $all"
}

@test "regions that span contigs merge in any order" {
    gzip -dc "$EXAMPLES/data/data.vcf.gz" | awk -v OFS='\t' '/^##contig/ { next }
        !/^#/ { $1 = "c" int(++n / 700) } { print }' >three.vcf
    decode() { vcf2pairs --ne 10000 -s S0,S1 "$@" three.vcf | gsmc-forward | gsmc-backward; }
    part=0
    for region in $(vcf2pairs --print-regions 4 three.vcf); do
        part=$((part + 1))
        decode -r "$region" >"part$part"
    done
    tmrca-scan -w 100kb part1 part2 part3 part4 >in-order
    [ "$(column chrom in-order | uniq | xargs)" = "c0 c1 c2" ]
    tmrca-scan -w 100kb part4 part3 part2 part1 | cmp - in-order
    tmrca-scan -w 100kb part3 part1 part4 part2 | cmp - in-order
}

@test "windows far longer than the data draw a warning" {
    truth -s S0 >stream
    refused 0 "no window has enough" tmrca-scan -w 5Mb stream
    tmrca-scan -w 500kb stream 2>&1 >/dev/null | cmp - /dev/null
}

@test "lists may name samples that hold a blank or start with #" {
    gzip -dc "$EXAMPLES/data/data.vcf.gz" | sed '/^#CHROM/s/\tS0\tS1\t/\tmy sample\t#2\t/' >odd.vcf
    printf '# chosen\nmy sample\n#2\nS2\n' >all.txt
    printf 'my sample\nS2\n' >two.txt
    vcf2pairs -S all.txt odd.vcf | gsmc-forward | gsmc-backward >stream
    [ "$(tmrca-scan -w 1Mb stream | column pairs)" = 15 ]
    [ "$(tmrca-scan -w 1Mb --population two.txt stream | column pairs)" = 6 ]
}
