#!/usr/bin/env bats

load common

setup_file() {
    export DATA=$EXAMPLES/data STREAM=$BATS_FILE_TMPDIR/tmrcas AGES=$BATS_FILE_TMPDIR/ages.tsv
    tmrcas "$DATA/data.vcf.gz" >"$STREAM"
    datevar "$STREAM" >"$AGES"
}

pairs() {
    vcf2pairs --mu 1.25e-8 --map "$DATA/genetic.map" --demography "$DATA/demography.tsv" "$@"
}

tmrcas() {
    pairs "$@" | gsmc-forward | gsmc-backward
}

# against_truth TABLE EXPRESSION: the mean over variants of an awk expression in the table's
# columns, $c["name"], and the true age, lowest and highest (its branch) and carriers.
against_truth() {
    awk -F'\t' '
        NR == FNR { row[$2] = $0; next }
        FNR == 1 { for (i = 1; i <= NF; i++) c[$i] = i; next }
        { split(row[$2], t); carriers = t[4]; truth = t[6]; lowest = t[7]; highest = t[8] }
        { sum += '"$2"'; n++ }
        END { print sum / n }' "$DATA/ages.tsv" "$1"
}

# shellcheck disable=SC2016 # for awk
COVERED='($c["lower"] <= truth && truth <= $c["upper"])'

@test "on true TMRCAs the paper's bounds are the ends of the branch" {
    pairs "$DATA/data.vcf.gz" | true-tmrca -g "$DATA/genealogy.tsv.gz" | datevar >ages.tsv 2>notes
    grep -q "paper's rule" notes
    # shellcheck disable=SC2016
    holds "$(against_truth ages.tsv '(($c["t_concordant"] - lowest) ^ 2 <= (0.004 * lowest) ^ 2 &&
        ($c["t_discordant"] - highest) ^ 2 <= (0.004 * highest) ^ 2)') > 0.99"
    [ "$(column lower ages.tsv | sort -u)" = NA ]
}

@test "calibrated ages beat the paper's rule, and their intervals cover" {
    [ "$(column status "$AGES" | sort -u)" = ok ]
    [ "$(wc -l <"$AGES")" -eq "$(wc -l <"$DATA/ages.tsv")" ]
    datevar --rule paper "$STREAM" >paper.tsv
    datevar --rule genotypes "$STREAM" >genotypes.tsv
    tmrcas --near 4 "$DATA/data.vcf.gz" | datevar >near.tsv
    # shellcheck disable=SC2016
    error='($c["age"] - truth) ^ 2'
    for table in "$AGES" genotypes.tsv near.tsv; do
        holds "$(against_truth "$table" "$error") < $(against_truth paper.tsv "$error")"
        holds "($(against_truth "$table" "$COVERED") - 0.94) ^ 2 < 0.04 ^ 2"
    done
    cmp <(cut -f12- paper.tsv) <(cut -f12- "$AGES")
}

@test "threads, shards, summaries and instruction sets change no byte" {
    datevar -t 3 "$STREAM" | cmp - "$AGES"
    COALPIPE_ISA=base datevar <"$STREAM" | cmp - "$AGES"
    for shard in 1 2 3; do tmrcas --shard $shard/3 "$DATA/data.vcf.gz" >$shard; done
    datevar 3 1 2 | cmp - "$AGES"
    datevar --partial 3 1 -o most.zst
    datevar --partial 2 >rest
    datevar rest most.zst | cmp - "$AGES"
    datevar --partial most.zst rest | datevar | cmp - "$AGES"
    refused 1 "shard 2/3" datevar most.zst
    refused 1 "shard 2/3" datevar 1 3
}

@test "a region's ages are those of the whole contig" {
    tmrcas -r chr1:400001-600000 "$DATA/data.vcf.gz" | datevar >region.tsv
    awk 'NR == 1 || ($2 > 400000 && $2 <= 600000)' "$AGES" >whole.tsv
    holds "$(paste <(column age region.tsv) <(column age whole.tsv) |
        awk '{ near += ($1 / $2 - 1) ^ 2 < 0.05 ^ 2 } END { print near / NR }') > 0.97"
}

@test "unknown ancestral alleles are inferred better than by frequency" {
    gzip -dc "$DATA/data.vcf.gz" | sed 's/\tAA=.\t/\t.\t/' | tmrcas | datevar >ages.tsv
    [ "$(column polarity ages.tsv | sort -u)" = inferred ]
    right=$(paste <(column derived ages.tsv) <(column derived "$AGES") |
        awk '{ right += $1 == $2 } END { print right / NR }')
    holds "$right > $(against_truth ages.tsv '(carriers < 20) + (carriers == 20) / 2')"
    # shellcheck disable=SC2016
    holds "($right - $(against_truth ages.tsv '$c["confidence"]')) ^ 2 < 0.04 ^ 2"
    holds "$(against_truth ages.tsv "$COVERED") > 0.9"
}

@test "every variant has a row, with a status if it has no age" {
    gzip -dc "$DATA/data.vcf.gz" | awk -v OFS='\t' '
        /^#/ { print; next }
        ++n == 50 { $7 = "LowQual" }
        n == 60 { $5 = $4 "TT" }
        n == 70 { for (i = 10; i <= NF; i++) $i = "0|0" }
        n == 80 { for (i = 10; i <= NF; i++) $i = "1|1" }
        n == 90 { $10 = ".|." }
        { print }' | tmrcas | datevar >ages.tsv
    [ "$(column status ages.tsv | sed -n '50p;60p;70p;80p;90p' | xargs)" = \
        "filtered ok monomorphic fixed ok" ]
    [ "$(column age ages.tsv | grep -c NA)" -eq 3 ]
    holds "$(column t_concordant ages.tsv | sed -n 80p) > 1000"
    [ "$(column haplotypes ages.tsv | sed -n 90p)" -eq 38 ]
}

@test "--sites gives a row for each variant asked for" {
    first=$(column pos "$AGES" | sed -n 10p) second=$(column pos "$AGES" | sed -n 900p)
    printf '\xef\xbb\xbf1:%s\r\nv500\r\nchr1 %s\r\nchr1\t%s\r\nv500\r\nrs0\r\nchr9 5\r\n' \
        "$second" "$first" $((first + 1)) >asked
    datevar --sites asked "$STREAM" >ages.tsv
    [ "$(column status ages.tsv | xargs)" = "ok absent ok ok absent absent" ]
    grep -v absent ages.tsv | cmp - <(sed -n '1p;11p;502p;901p' "$AGES")
    datevar --sites "$DATA/data.vcf.gz" "$STREAM" | cmp - "$AGES"
    datevar --sites "$AGES" "$STREAM" | cmp - "$AGES"
    printf 'chr1\t99\t100\n' >sites.bed
    refused 1 BED datevar --sites sites.bed "$STREAM"
}

@test "VCF, BCF and the table for bcftools annotate hold the same ages" {
    command -v bcftools >/dev/null || skip "no bcftools"
    ages_in() { bcftools query -f '%AGE\n' "$1"; }
    column age "$AGES" >wanted
    datevar -O vcf "$STREAM" | ages_in - | cmp - wanted
    datevar -o ages.bcf "$STREAM"
    ages_in ages.bcf | cmp - wanted
    datevar -O annotate -o ages.tsv.gz "$STREAM"
    tabix -s1 -b2 -e2 ages.tsv.gz
    datevar --info-header >ages.hdr
    columns=$(gzip -dc ages.tsv.gz | sed -n '1{s/#//;y/\t/,/;p}')
    bcftools annotate -a ages.tsv.gz -h ages.hdr -c "$columns" "$DATA/data.vcf.gz" | ages_in - |
        cmp - wanted
}

@test "both alternates of a record are annotated" {
    command -v bcftools >/dev/null || skip "no bcftools"
    gzip -dc "$DATA/data.vcf.gz" | awk -v OFS='\t' '
        !/^#/ && ++n == 50 { $4 = "A"; $5 = "C,G"; $8 = "AA=A"; $10 = "1|1"; $11 = "2|2" }
        { print }' | bgzip >three.vcf.gz
    tmrcas three.vcf.gz >stream
    datevar -o ages.vcf.gz stream
    tabix three.vcf.gz
    tabix ages.vcf.gz
    [ "$(bcftools annotate -a ages.vcf.gz -c INFO three.vcf.gz | bcftools query -f '%AGE\n' |
        sed -n 50p)" = "$(datevar stream | column age | sed -n 50,51p | paste -sd,)" ]
}

@test "--generation-time prints years" {
    years=$(datevar --generation-time 29 "$STREAM" | column upper | tail -1)
    holds "($years / $(column upper "$AGES" | tail -1) - 29) ^ 2 < 1e-4"
}

@test "streams that cannot date a variant are refused" {
    tmrcas --within "$DATA/data.vcf.gz" >within
    refused 1 --within datevar within
    tmrcas --stride 10000 "$DATA/data.vcf.gz" >grid
    refused 1 --at-sites datevar grid
    pairs "$DATA/data.vcf.gz" >bare
    refused 1 gsmc-forward datevar bare
    true-tmrca -g "$DATA/genealogy.tsv.gz" bare >truth
    refused 1 "no estimator" datevar --rule calibrated truth
    refused 2 --partial datevar --partial --rule paper "$STREAM"
}

@test "a cut stream or a full disk leaves no result, and head is quiet" {
    head -c -5 "$STREAM" >short
    for name in ages.tsv ages.bcf; do
        refused 1 short datevar -o $name short
        [ ! -e $name ]
    done
    refused 1 "cannot write" datevar -o /dev/full "$STREAM"
    (datevar "$STREAM" 2>errors || true) | head -1 >/dev/null
    [ ! -s errors ]
}

@test "rs4988235 is young" {
    need_real_data
    echo 2:136608646 >asked
    vcf2pairs -S "$REAL_DATA/1kg/samples/CEU.txt" --map "$REAL_DATA/maps/hapmap_chr2.txt.gz" \
        --near 8 "$REAL_DATA/1kg/EUR_chr2_LCT.vcf.gz" | gsmc-forward | gsmc-backward |
        datevar --sites asked >ages.tsv
    [ "$(column derived ages.tsv)" = A ]
    holds "$(column age ages.tsv) > 100 && $(column age ages.tsv) < 2000"
}
