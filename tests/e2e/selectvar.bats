#!/usr/bin/env bats
# selectvar, and the test of tmrca-scan.
# shellcheck disable=SC2016 # awk programs

load common
load fanout
load input

RATES=(--mu 1.25e-8 --rec 1e-8 --ne 10000)

# swept: the example, where from 0.35 to 0.65 Mb the first 14 samples are all copies of S0.0, and
# alone carry the first variant after 0.5 Mb.
swept() {
    edited '$2 > 35e4 && $2 < 65e4 { for (i = 10; i < 24; i++) $i = substr($10, 1, 1) "|" substr($10, 1, 1) }
        $2 > 5e5 && !done++ { $3 = "allele"; $8 = "AA=" $4; for (i = 10; i <= NF; i++) $i = i < 24 ? "1|1" : "0|0" } 1'
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    swept >swept.vcf
    decode "${RATES[@]}" --stride 2000 --at-sites swept.vcf >swept
    decode "${RATES[@]}" --stride 2000 --at-sites "$DATA" >neutral
    selectvar swept >swept.tsv
    export KEPT=$PWD
}

@test "a sweep's allele is significant, with an interval above 0, and neutral variants are not" {
    [ "$(head -n 1 "$KEPT/swept.tsv" | xargs)" = "chrom pos id ancestral derived count haplotypes s lower upper p q status" ]
    read -r s lower upper p < <(awk '$3 == "allele" { print $8, $9, $10, $11 }' "$KEPT/swept.tsv")
    holds "$p < 0.002 && 0 < $lower && $lower < $s && $s < $upper && $s > 0.01"
    selectvar "$KEPT/neutral" | awk 'NR > 1 && $13 == "ok" { n++; low += $11 < 0.01; half += $11 < 0.5; if ($12 < $11 || $12 < 0.05) exit 1 }
        $6 == 1 && ($13 != "singleton" || $11 != "NA") { exit 1 }
        END { print low / n, half / n; exit low > 0.03 * n || half < 0.3 * n || half > 0.7 * n }'
}

@test "threads, shards, datevar's summaries and --sites change no row" {
    COALPIPE_ISA=base selectvar -t 3 "$KEPT/swept" | cmp - "$KEPT/swept.tsv"
    for i in 1 2; do decode "${RATES[@]}" --stride 2000 --at-sites --shard $i/2 "$KEPT/swept.vcf" >$i; done
    datevar --partial -o first.zst 1
    selectvar --partial -o second.zst 2
    selectvar second.zst first.zst | cmp - "$KEPT/swept.tsv"
    echo allele >wanted
    selectvar --sites wanted "$KEPT/swept" | cmp - <(sed -n '1p; /allele/p' "$KEPT/swept.tsv")
}

@test "the scan has a peak at the sweep, and none in neutral data" {
    tmrca-scan -w 50kb --peaks "$KEPT/swept" >peaks.tsv
    [ "$(wc -l <peaks.tsv)" = 2 ]
    holds "$(column start peaks.tsv) < 5e5 && $(column end peaks.tsv) > 5e5 && $(column best_age peaks.tsv) < 3000"
    [ "$(tmrca-scan -w 50kb --peaks "$KEPT/neutral" | wc -l)" = 1 ]
    [ "$(tmrca-scan -w 50kb --recent 700 "$KEPT/swept" | column best_age | grep -v NA | sort -u)" = 700 ]
}

@test "a contrast finds the population that was swept, among those of vcf2pairs" {
    printf 'S%s\n' {4..11}\ A {14..19}\ B >panel
    decode "${RATES[@]}" --stride 2000 --populations panel "$KEPT/swept.vcf" >stream
    tmrca-scan -w 100kb --contrast A,B --contrast B,A stream >scan.tsv
    p() { paste <(column start scan.tsv) <(column population scan.tsv) <(column p scan.tsv) | awk -v name="$1" '$1 == 400001 && $2 == name { print $3 }'; }
    holds "$(p A-B) < 0.02 && $(p B-A) > 0.1 && $(p A) < 0.01 && $(p B) > 0.01"
    refused 1 "two populations" tmrca-scan --contrast A,C stream
}

@test "pairs that are no fair sample are refused" {
    echo S0 >one
    decode "${RATES[@]}" --against one -r chr1:1-50000 "$DATA" >stream
    refused 1 "no fair sample" selectvar -o out.tsv stream
    [ ! -e out.tsv ]
    [ "$(tmrca-scan -w 10kb stream | column p | sort -u)" = NA ]
}

@test "the tutorial finds the sweep at LCT" {
    need_real_data
    need_python matplotlib pandas
    skip_if_sanitized
    "$EXAMPLES/tutorial.sh" "$REAL_DATA"/{1kg/EUR_chr2_LCT.vcf.gz,maps/hapmap_chr2.txt.gz} \
        "$REAL_DATA"/{1kg/EUR_chr20_1-4Mb.vcf.gz,maps/hapmap_chr20.txt.gz,1kg/samples/CEU.txt}
    holds "$(awk '$2 == 136608646 { print $11 }' selection.tsv) < 1e-3"
    awk '$2 < 136608646 && 136608646 < $3' peaks.tsv | grep .
    [[ -s history.png && -s scan.png && -s tree.png ]]
}
