#!/usr/bin/env bats
# The main pipe as a whole, and what every tool owes its users.

load common

pairs() {
    vcf2pairs --map "$EXAMPLES/data/genetic.map" --demography "$EXAMPLES/data/demography.tsv" \
        "$@" "$EXAMPLES/data/data.vcf.gz" 2>>messages
}

decode() {
    pairs "$@" | gsmc-forward | gsmc-backward
}

# beside A B: the TMRCAs of two of pairs-view's tables, side by side, where both have one.
beside() {
    awk -F'\t' 'FNR > 1 { key = $2 FS $3 FS $4 }
        NR == FNR { first[key] = $5; next }
        FNR > 1 && key in first { print first[key], $5, $6, $7 }' "$1" "$2"
}

@test "every tool has --help, --version and a manual, and exits 2 on misuse" {
    for source in "$ROOT"/tools/*.c; do
        tool=$(basename "$source" .c)
        "$tool" --help | grep "^Usage: $tool"
        "$tool" --version | grep "^$tool (coalpipe) "
        [ -s "$ROOT/man/$tool.1" ]
        refused 2 "unknown" "$tool" --no-such-option
        refused 2 "--threads must lie between" "$tool" -t 0
    done
}

@test "the manual names every option" {
    for source in "$ROOT"/tools/*.c; do
        tool=$(basename "$source" .c)
        "$tool" --help | sed -nE 's/^  (-., |    )-(-[a-z0-9A-Z-]+).*/\2/p' >options
        run -1 grep -vxF -e -help -e -version -e -threads -e -output \
            -f <(grep -oE -- '-[a-zA-Z0-9-]+' "$ROOT/man/$tool.1") options
    done
}

@test "posteriors follow the true TMRCAs, and their intervals cover them" {
    pairs --random-pairs 64 | true-tmrca -g "$EXAMPLES/data/genealogy.tsv.gz" | pairs-view >truth
    decode --random-pairs 64 | pairs-view >estimates
    beside truth estimates | awk '
        { x = log($1); y = log($2); sx += x; sy += y; xx += x * x; yy += y * y; xy += x * y
          truth += $1; mean += $2; covered += $3 <= $1 && $1 <= $4 }
        END { print (NR * xy - sx * sy)^2 / (NR * xx - sx^2) / (NR * yy - sy^2), mean / truth, covered / NR }' >figures
    read -r log_r2 ratio coverage <figures
    holds "$log_r2 > 0.83 && $ratio > 0.93 && $ratio < 1.07 && $coverage > 0.93 && $coverage < 0.98"
}

@test "threads and instruction sets change no TMRCA" {
    decode --random-pairs 150 | pairs-view | cksum >expected
    pairs --random-pairs 150 -t 2 | gsmc-forward -t 3 | gsmc-backward -t 3 | pairs-view | cksum | cmp - expected
    for isa in base avx2; do
        COALPIPE_ISA=$isa decode --random-pairs 150 | pairs-view | cksum | cmp - expected
    done
}

@test "threads and pair shards, in any order, change no byte of the ages" {
    decode | datevar >expected
    decode | datevar -t 3 | cmp - expected
    for i in 1 2 3; do pairs --shard "$i/3" | gsmc-forward | gsmc-backward -o "$i.zst"; done
    datevar 3.zst 1.zst 2.zst | cmp - expected
    refused 1 "shard 2/3 of chr1 is missing" datevar 1.zst 3.zst
    refused 1 "repeats" datevar 1.zst 2.zst 3.zst 2.zst
}

@test "chunk boundaries do not show" {
    decode --random-pairs 40 | pairs-view >whole
    decode --random-pairs 40 --chunk-sites 300 >stream
    holds "$(pairs-view --header stream | awk '$1 == "chunks" { print $2 }') > 4"
    pairs-view stream >chunked
    [ "$(wc -l <chunked)" -eq "$(wc -l <whole)" ]
    beside whole chunked | awk '$1 / $2 > 1.01 || $2 / $1 > 1.01 { off++ } END { exit off > NR / 1000 }'
}

@test "a grid changes no TMRCA at the sites" {
    decode --within | pairs-view >sites
    decode --within --stride 500 --at-sites | pairs-view >both
    holds "$(wc -l <both) > $(wc -l <sites) + 20 * 1900"
    run -1 grep -vxFf both sites
}

@test "forward densities are wider than posteriors" {
    width() { pairs-view | awk 'NR > 1 { sum += log($7 / $6) } END { print sum / (NR - 1) }'; }
    forward=$(pairs --within | gsmc-forward --densities | width)
    holds "$forward > 1.1 * $(decode --within | width)"
}

@test "a stage out of order names the stage that is wanted" {
    pairs --within >stream
    refused 1 "come from gsmc-forward" gsmc-backward stream
    refused 1 "gsmc-forward | gsmc-backward" datevar stream
    refused 1 "vcf2pairs makes one" gsmc-forward "$EXAMPLES/data/data.vcf.gz"
    refused 1 "is empty" gsmc-forward /dev/null
}

@test "a cut stream is an error, and leaves no file" {
    decode --chunk-sites 600 >stream
    size=$(wc -c <stream)
    for cut in 5 100 $((size / 2)) $((size - 1)); do
        head -c "$cut" stream >part
        refused 1 "truncated" datevar -o ages.tsv part
        [ -z "$(find . -name 'ages*')" ]
    done
    refused 1 "truncated" datevar part
    [ "$(tail -n 1 refused.out)" = "INCOMPLETE: datevar failed" ]
}

@test "a killed producer is an error" {
    pairs | gsmc-forward >checkpoints
    mkfifo pipe
    gsmc-backward checkpoints >pipe 3>&- &
    producer=$!
    {
        head -c 1000 >start # it has begun, and has more to write than a pipe holds
        kill -KILL "$producer"
        cat start - >part
    } <pipe
    refused 1 "did not finish" datevar part
}

@test "a full disk is an error in every stage" {
    pairs --within | tee first | gsmc-forward | tee second | gsmc-backward >third
    full() { "$@" >/dev/full; }
    refused 1 "No space left" full vcf2pairs "$EXAMPLES/data/data.vcf.gz"
    refused 1 "No space left" full gsmc-forward first
    refused 1 "No space left" full gsmc-backward second
    refused 1 "No space left" full pairs-view third
    refused 1 "No space left" full datevar <(decode)
}

@test "a write that fails keeps the file that was there" {
    pairs | gsmc-forward >checkpoints
    echo before >out.zst
    limited() (ulimit -f 8 && gsmc-backward -o out.zst checkpoints)
    refused 1 "cannot write out.zst" limited
    [ "$(cat out.zst*)" = before ]
}

@test "head ends the pipe quietly" {
    pairs >stream
    { gsmc-forward stream | gsmc-backward | pairs-view | head -n 2 >top; } 2>errors || true
    [ "$(wc -l <top)" -eq 2 ]
    [ ! -s errors ]
}

@test "binary data are not written to a terminal" {
    command -v script >/dev/null || skip "no script(1)"
    pairs --within >stream
    run -1 script -qec "gsmc-forward stream" /dev/null
    [[ $output == *"will not write binary data to a terminal"* ]]
}

@test "the lactase persistence allele is young in the 1000 Genomes CEU sample" {
    need_real_data
    vcf2pairs -S "$REAL_DATA/1kg/samples/CEU.txt" --map "$REAL_DATA/maps/hapmap_chr2.txt.gz" \
        "$REAL_DATA/1kg/EUR_chr2_LCT.vcf.gz" >stream
    theta=$(pairs-view --header stream | awk '$1 == "theta" { print $2 }')
    holds "$theta > 0.00035 && $theta < 0.0014"
    gsmc-forward stream | gsmc-backward | datevar | awk 'NR == 1 || $2 == 136608646' >row
    [ "$(column derived row)" = A ]
    holds "$(column age row) > 100 && $(column age row) < 2000"
}
