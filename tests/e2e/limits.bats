#!/usr/bin/env bats
# What is past a stated limit is refused soon, in little memory, and with its cause. So is a job
# for which there is no memory. far-positions.bats has the large numbers that are within the limits.

load common
load input
load ldsc

STORED=$ROOT/tests/stored/1

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ! is_sanitized || skip "the sanitizers reserve more addresses than ulimit -v allows"
}

# within MB COMMAND...: with this much memory. The limits on time only end a failure.
within() (
    ulimit -v $(($1 * 1024)) -t 30
    exec timeout 120 "${@:2}"
)

# stopped WORDS COMMAND...
stopped() {
    refused 1 "$1" within 500 "${@:2}"
}

# endless [CHARACTER]: a line that never ends.
endless() {
    yes "${1:-x}" | tr -d '\n'
}

# inflating COMPRESSOR: a small file of 16 GB without a newline.
inflating() {
    head -c 16M /dev/zero | tr '\0' x | "$@" >piece
    for _ in 1 2 3 4 5 6 7 8 9 10; do cat piece piece >twice && mv twice piece; done
    cat piece
}

vcf_start() {
    gzip -dc "$DATA" | grep '^#'
}

@test "every kind of table is refused at a line of 256 MB" {
    make_chromosome 1 54321
    ln -s /dev/zero zero.bim
    ln -s /dev/zero panel.1.frq
    ln -s panel.1.bim people.bim
    ln -s /dev/zero people.fam
    score=(ldsc-score --ld-wind-kb 10 -o scores)
    long() { stopped "has a line of over 256 MB" "$@"; }
    long vcf2pairs "$DATA" --map /dev/zero
    long vcf2pairs "$DATA" --demography /dev/zero
    long vcf2pairs "$DATA" --include /dev/zero
    long vcf2pairs "$DATA" --pairs /dev/zero
    long vcf2pairs "$DATA" -S /dev/zero
    long gsmc-forward --model flow --flow-field /dev/zero "$STORED/pairs.zst"
    long pairs-import --table /dev/zero "$STORED/pairs.zst"
    long true-tmrca -g /dev/zero "$STORED/pairs.zst"
    long datevar --sites /dev/zero "$STORED/tmrcas.zst"
    long datevar-pool /dev/zero "$STORED/ages.tsv"
    long tmrca-scan --populations /dev/zero "$STORED/tmrcas.zst"
    long tmrca-tree -P /dev/zero "$STORED/tmrcas.zst"
    long "${score[@]}" --bfile people
    long "${score[@]}" --bfile panel.1 --annot /dev/zero
    long ldsc-annot --bim panel.1.bim --frq panel.1.frq ages.1.tsv
}

@test "tables that inflate hugely are refused as soon" {
    inflating gzip >table.gz
    inflating bgzip >blocks.gz
    inflating zstd >table.zst
    for name in table.gz blocks.gz table.zst; do
        stopped "$name has a line of over 256 MB" vcf2pairs --map $name "$DATA"
    done
    { echo "coalpipe-model 1" | zstd && cat table.zst; } >model
    need_tool cnn-tmrca
    refused 1 "over 512 MB" within 800 cnn-tmrca --describe -m model
    stopped "line of over 256 MB" cnn-train --architecture table.zst -o trained "$STORED/truth.zst"
}

@test "a VCF's header and its lines are limited, inflated or not" {
    inflating gzip >rest.gz
    echo '##fileformat=VCFv4.2' | gzip | cat - rest.gz >header.vcf.gz
    vcf_start | gzip | cat - rest.gz >body.vcf.gz
    stopped "a header of over 256 MB" vcf2pairs header.vcf.gz
    stopped "longer than the limit of 256 MB" vcf2pairs body.vcf.gz
    stopped "longer than the limit of 256 MB" vcf2pairs < <(vcf_start && cat /dev/zero)
    comment="##note=$(printf '%01000d' 0)"
    stopped "a header of over 256 MB" vcf2pairs < <(echo '##fileformat=VCFv4.2' && yes "$comment")
    stopped "must be a file" vcf2pairs --ancestral <(printf '>' && endless) "$DATA"
}

@test "too many samples, alleles, fields or epochs are refused, and positions from 2^40" {
    stopped "over 1,048,576 samples" vcf2pairs < <(vcf "$(seq -s ' ' 1048577)" </dev/null)
    stopped "over 65,535 alleles" vcf2pairs < <(
        echo "1 5 A $(seq -s , 65535) . . 0|1" | vcf A)
    stopped "under 2^40" vcf2pairs < <(echo "1 1099511627776 A C . . 0|1" | vcf A)
    stopped "over 1,048,576 fields" vcf2pairs -S <(endless 'a ' | head -c 100M) "$DATA"
    stopped "over 65536 epochs" vcf2pairs "$DATA" --demography <(
        echo generation diploid_size && seq -f '%.0f 1000' 0 1e9)
    stopped "out of range" vcf2pairs --map <(echo 1 a 0 1099511627776) "$DATA"
    stopped "not an interval" vcf2pairs --include <(echo 1 0 1099511627777) "$DATA"
    stopped "not a region" vcf2pairs -r chr1:1-1099511627777 "$DATA"
}

@test "datevar refuses over 2^32 pairs before it reads them" {
    calls=$(seq -s ' ' 46400 | sed 's/[0-9]\+/0|1/g')
    printf '%s\n' "1 100 A C . . $calls" "1 900 A C . . $calls" | vcf "$(seq -s ' ' 46400)" >wide.vcf
    stopped "more than 4294967295 pairs" datevar < <(
        vcf2pairs --ne 10000 wide.vcf | gsmc-forward --allow-thinned | gsmc-backward)
}

# numbers N...: each as four bytes, lowest first.
numbers() {
    for number in "$@"; do
        printf '%b' "$(printf '\\x%02x' $((number & 255)) $((number >> 8 & 255)) \
            $((number >> 16 & 255)) $((number >> 24)))"
    done
}

# record TYPE: the payload on stdin, framed.
record() {
    cat >payload
    printf %s "$1" && numbers "$(wc -c <payload)" && cat payload
}

@test "a stream's records, samples and sites are limited, and a false length costs nothing" {
    vcf2pairs -s S0 --ne 10000 "$DATA" >whole
    view=(pairs-view --header)
    stopped "over 2 GiB" "${view[@]}" < <(head -c 16 whole && numbers $((1 << 31)) && cat /dev/zero)
    stopped "truncated" "${view[@]}" < <(head -c 16 whole && numbers $(((1 << 31) - 1)))
    stopped "over 256 MiB of optional" "${view[@]}" < <(
        head -c 12 whole && printf note && numbers $((1 << 29)) && cat /dev/zero)

    { numbers 0 0 0 0 0 0 0 0 0 25000000 && head -c 100M /dev/zero; } >header
    stopped "over 1,048,576 names" "${view[@]}" < <(head -c 12 whole && record HEAD <header)

    sites=$(((1 << 20) + 1))
    zstd -qdc "$ROOT/tests/stored/1/pairs.zst" >whole # of six haplotypes
    {
        head -c "$(grep -abo -m 1 CHNK whole | awk -F: 'NR == 1 { print $1 }')" whole
        numbers 0 0 0 9 0 0 0 | record CHNK
        { numbers 0 0 0 $sites && head -c $((24 * sites + 20 + 48 * (sites / 64 + 1))) /dev/zero; } |
            record DATA
        numbers 0 0 | record RSLT
    } >stream
    stopped "over 1,048,576 sites" "${view[@]}" stream
}

@test "running out of memory is said plainly, and leaves no file" {
    said="out of memory, under a limit of 40 MB"
    refused 1 "$said" within 40 vcf2pairs -o result --pairs <(yes S0 S1) "$DATA"
    refused 1 "$said" within 40 vcf2pairs -o result --include <(seq -f 'c%.0f 1 2' 1e9) "$DATA"
    refused 1 "$said" within 40 true-tmrca -o result "$STORED/pairs.zst" -g <(
        echo chrom start end child parent time && seq -f 'chr1 1 9 %.0f 0 5' 1e9)
    refused 1 "$said" within 40 pairs-view -o result < <(
        head -c 16 <(zstd -dc "$STORED/tmrcas.zst") && numbers $((1 << 30)) && cat /dev/zero)
    [ -z "$(find . -name 'result*')" ]
}

# copes MB COMMAND...: it prints the file `wanted`, or says that it is out of memory.
copes() {
    local status=0
    within "$@" >got 2>said || status=$?
    echo "$1 MB: status $status" && cat said
    if [ $status -eq 0 ]; then cmp got wanted; else [ $status -eq 1 ] && grep "out of memory" said; fi
}

@test "htslib's threads do not hang where there is no room for them" {
    vcf2pairs -t 4 "$DATA" >wanted
    for size in 20 25 30 35 40 45 50 55 60 65 70; do copes $size vcf2pairs -t 4 "$DATA"; done
}

@test "OpenBLAS does not hang where there is no room for its buffers" {
    need_tool ldsc-h2
    unset OPENBLAS_NUM_THREADS OMP_NUM_THREADS
    make_chromosome 1 54321
    ldsc-score --bfile panel.1 --annot model.1.annot --ld-wind-kb 30 -o r
    ldsc-score --bfile panel.1 --ld-wind-kb 30 -o w
    for seed in 1 2 3; do make_trait $seed r.l2.ldscore.gz >trait$seed; done
    command=(ldsc-h2 -t 3 --ref-ld r --w-ld w trait?)
    "${command[@]}" >wanted
    for size in 150 250 350 450 700; do copes $size "${command[@]}"; done
    cmp got wanted
    stopped "line of over 256 MB" ldsc-h2 --ref-ld r --w-ld w /dev/zero
}
