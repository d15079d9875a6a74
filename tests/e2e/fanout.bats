#!/usr/bin/env bats
# Regions and shards: that they merge to the single run, and what a merge refuses.

load common
load fanout

SCAN=(tmrca-scan --window 300kb --step 100kb)

# The four printed regions of a small genome, whose third has the end of one contig, all of another
# and the start of a third.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    genome 2:1 10:0.1 1:0.5 >small.vcf
    vcf2pairs --print-regions 4 small.vcf >regions
    decode --ne 10000 small.vcf >whole
    datevar whole >ages.tsv
    "${SCAN[@]}" whole >scan.tsv
    for n in 1 2 3 4; do
        decode --ne 10000 -r "$(region $n)" small.vcf >"tmrcas$n"
        datevar --partial "tmrcas$n" -o "ages$n.zst"
        "${SCAN[@]}" --partial "tmrcas$n" -o "scan$n.zst"
    done
}

setup() {
    cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR"/* .
}

region() {
    sed -n "$1p" regions
}

# same_as_whole REGIONS VCF OPTION...: the regions listed in a file give the single run's bytes.
same_as_whole() {
    local region parts=()
    while read -r region; do
        parts=("part${#parts[@]}" "${parts[@]}")
        decode "${@:3}" -r "$region" "$2" >"${parts[0]}"
    done <"$1"
    decode "${@:3}" "$2" >single
    datevar "${parts[@]}" | cmp - <(datevar single)
    "${SCAN[@]}" "${parts[@]}" | cmp - <("${SCAN[@]}" single)
}

# second_refused WORDS OPTION... VCF: neither consumer takes the second region, made in this way.
second_refused() {
    decode -r "$(region 2)" "${@:2}" >other
    datevar --partial other -o other-ages.zst
    "${SCAN[@]}" --partial other -o other-scan.zst
    refused 1 "$1" datevar ages1.zst other-ages.zst ages3.zst ages4.zst
    refused 1 "$1" tmrca-scan scan1.zst other-scan.zst scan3.zst scan4.zst
}

@test "printed regions merge to the single run's bytes, in any order and in steps" {
    [[ "$(region 3)" == 2:*-,10,1:1-*,@3of4.* ]]
    datevar ages{4,2,3,1}.zst | cmp - ages.tsv
    tmrca-scan scan{3,4,1,2}.zst | cmp - scan.tsv
    datevar tmrcas{4,3,2,1} | cmp - ages.tsv
    datevar --partial ages{4,1}.zst -o outer.zst
    datevar --partial ages{3,2}.zst -o inner.zst
    datevar outer.zst inner.zst | cmp - ages.tsv
    refused 1 "region 2 of 4 is missing" datevar outer.zst
}

@test "one job may take several printed regions" {
    decode --ne 10000 -r "$(region 1),$(region 2)" small.vcf >joined
    datevar tmrcas3 joined tmrcas4 | cmp - ages.tsv
    datevar joined | cmp - <(datevar --allow-gaps ages{1,2}.zst)
    refused 1 "region 3 of 4 is missing" datevar joined tmrcas4
    pairs-view --pair S0 -r "$(paste -sd , regions)" whole | cmp - <(pairs-view --pair S0 whole)
}

@test "regions of long contigs have the single run's chunks, near neighbours and bytes" {
    genome 2:9 1:2 | bcftools view -Ob -o long.bcf
    options=(--ne 10000 --rec 2e-7 --chunk-sites 400 --near 2)
    vcf2pairs --print-regions 5 long.bcf >printed
    printf '%s\n' 2:1-4300000,2:7000001-7002000 2:4300001-7000000 2:7002001-,1 >by-hand
    same_as_whole printed long.bcf "${options[@]}"
    bcftools index long.bcf
    same_as_whole printed long.bcf "${options[@]}"
    same_as_whole by-hand long.bcf "${options[@]}"
    same_as_whole by-hand long.bcf "${options[@]:0:6}" --random-pairs 40 --stride 5000 --at-sites
}

@test "whole contigs come in the file's order, whatever its header and the arguments say" {
    printf '%s\n' 2 10 1 >contigs
    printf '%s\n' 2,1 10 >interleaved
    bgzip <small.vcf >small.vcf.gz
    tabix small.vcf.gz
    bcftools view -Ob -o small.bcf small.vcf
    bcftools index small.bcf
    for vcf in small.vcf small.vcf.gz small.bcf; do
        same_as_whole contigs $vcf --ne 10000
        same_as_whole interleaved $vcf --ne 10000
    done
}

@test "printed regions name odd contigs, and suit bcftools" {
    # shellcheck disable=SC2016
    genome 'HLA-A*01:01:0.2' '$(a);b|c:0.2' 'd,e:0.1' 'f_g:0.1' | grep -v '^##contig' |
        tr _ ' ' >odd.vcf
    vcf2pairs --print-regions 3 odd.vcf >printed
    same_as_whole printed odd.vcf --ne 10000
    bcftools view -H -t "$(region 2)" small.vcf | cut -f 2 | cmp - <(datevar tmrcas2 | column pos)
}

@test "a missing region is refused: the first, a middle one, the last, or all but one" {
    refused 1 "region 1 of 4 is missing" datevar ages{2,3,4}.zst -o merged.tsv
    refused 1 "region 2 of 4 is missing" datevar tmrcas{1,3,4}
    refused 1 "region 3 of 4 is missing" tmrca-scan scan{1,2,4}.zst
    refused 1 "region 4 of 4 is missing" tmrca-scan scan{1,2,3}.zst
    refused 1 "region 1 of 4 is missing" datevar ages2.zst
    [ ! -e merged.tsv ]
    [ ! -s refused.out ]
}

@test "a missing contig is refused, also among the regions of several files" {
    genome a:0.1 b:0.1 >second.vcf
    mapfile -t regions < <(vcf2pairs --print-regions 2 second.vcf)
    [[ "${regions[*]}" == a,@1of2.*\ b,@2of2.* ]]
    for n in 0 1; do decode --ne 10000 -r "${regions[n]}" second.vcf >"second$n"; done
    refused 1 "region 2 of 2 is missing" datevar tmrcas? second0
    [ "$(datevar tmrcas? second1 second0 | column chrom | uniq | xargs)" = "2 10 1 a b" ]
}

@test "one region has its own table, and some may be merged on purpose" {
    datevar tmrcas1 >expected
    datevar tmrcas4 | tail -n +2 >>expected
    datevar --allow-gaps ages4.zst ages1.zst | cmp - expected
    [ "$(tmrca-scan --allow-gaps scan4.zst | column chrom | uniq)" = 1 ]
    decode --ne 10000 -r 2:1-100000 small.vcf >left
    decode --ne 10000 -r 2:500001-600000 small.vcf >right
    refused 0 "no stream covers 2:100001-500000" datevar right left
    awk 'NR == 1 || ($1 == 2 && ($2 <= 1e5 || ($2 > 5e5 && $2 <= 6e5)))' ages.tsv | cmp - refused.out
}

@test "repeated and overlapping regions are refused" {
    refused 1 "repeats the pairs and region" datevar ages{1,2,3,4,4}.zst
    refused 1 "repeats the pairs and region" tmrca-scan --partial scan{2,2}.zst
    decode --ne 10000 -r 2:200001-300000 small.vcf >extra
    refused 1 "another stream has covered" datevar tmrcas? extra
    decode --ne 10000 -r "$(vcf2pairs --print-regions 5 small.vcf | tail -1)" small.vcf >stale
    refused 1 "region 1 of 5 is missing" datevar tmrcas? stale
}

@test "a region of other variants or samples is refused" {
    awk '$1 == 2 && $2 > 5e5 && !done { done = sub(/0\|1/, "1|0") } 1' small.vcf >edited.vcf
    second_refused "different variant files" --ne 10000 edited.vcf
    second_refused "samples" --ne 10000 -s ^S3 small.vcf
    decode --ne 10000 -r 2:1-400000 small.vcf >left
    decode --ne 10000 -r 2:400001- edited.vcf >right
    refused 1 "different variant files" datevar left right
}

@test "a region of a renamed file, or of a pipe, is not" {
    cp small.vcf renamed.vcf
    decode --ne 10000 -r "$(region 2)" renamed.vcf >renamed
    decode --ne 10000 -r "$(region 3)" <(cat small.vcf) >piped
    datevar tmrcas1 renamed piped tmrcas4 | cmp - ages.tsv
}

@test "a region with other rates, maps, masks or options is refused" {
    printf '2\t450000\t460000\n' >mask.bed
    printf '2 . 0 1\n2 . 2 1000000\n' >other.map
    { echo '>2' && head -c 1000000 /dev/zero | tr '\0' N && echo; } >ancestor.fa
    second_refused "rates differ" --ne 10000 --mu 2e-8 small.vcf
    second_refused "maps or recombination" --ne 10000 --rec 2e-8 small.vcf
    second_refused "maps or recombination" --ne 10000 --map other.map small.vcf
    second_refused "different masks" --ne 10000 --exclude mask.bed small.vcf
    second_refused "--ancestral" --ne 10000 --ancestral ancestor.fa small.vcf
    second_refused "--keep-gaps" --ne 10000 --keep-gaps small.vcf
    second_refused "pairs" --ne 10000 --near 2 small.vcf
    second_refused "grid" --ne 10000 --stride 1000 --at-sites small.vcf
}

@test "a region with another model, or other settings of the scan, is refused" {
    vcf2pairs --ne 10000 -r "$(region 2)" small.vcf | gsmc-forward --model flow | gsmc-backward |
        datevar --partial >published
    refused 1 "method differ" datevar ages{1,3,4}.zst published
    tmrca-scan --window 100kb --partial tmrcas2 >narrow
    refused 1 "settings" tmrca-scan scan{1,3,4}.zst narrow
}

@test "regions that each estimated their own Ne are refused, and --estimate mends that" {
    for n in 1 2 3 4; do decode -r "$(region $n)" small.vcf >"own$n"; done
    refused 1 "give every job the options from vcf2pairs --estimate" datevar own?
    read -ra options < <(vcf2pairs --estimate small.vcf)
    same_as_whole regions small.vcf "${options[@]}"
    datevar single | cmp - <(decode small.vcf | datevar)
}

@test "a truncated summary is refused" {
    zstd -d <ages4.zst >raw
    for cut in 1 16 1000; do
        head -c -$cut ages4.zst >cut.zst
        refused 1 "truncated" datevar ages{1,2,3}.zst cut.zst -o merged.tsv
        head -c -$cut raw >cut.raw
        refused 1 "truncated" datevar ages{1,2,3}.zst cut.raw -o merged.tsv
    done
    refused 1 "is empty" tmrca-scan scan{1,2,3}.zst /dev/null -o merged.tsv
    [ ! -e merged.tsv ]
}

@test "regions and shards of the pairs combine, and each must be there" {
    for job in {1,2,3,4}.{1,2}; do
        decode --ne 10000 -r "$(region "${job%.*}")" --shard "${job#*.}/2" small.vcf >shard
        datevar --partial shard >"a$job"
        "${SCAN[@]}" --partial shard >"s$job"
    done
    datevar a?.2 a?.1 | cmp - ages.tsv
    tmrca-scan s?.2 s?.1 | cmp - scan.tsv
    datevar --partial a?.1 >first-shard
    datevar first-shard a?.2 | cmp - ages.tsv
    refused 1 "shard 2/2 of 2 is missing" datevar a?.1 a[134].2
    refused 1 "shard 1/2 of 1 is missing" tmrca-scan --allow-gaps s[123].1 s?.2
    refused 1 "region 4 of 4 is missing" datevar a[123].?
    refused 1 "repeats the pairs and region" datevar first-shard a?.2 a3.1
}

@test "shards of the pairs from other variants or maps are refused" {
    decode --ne 10000 --shard 1/2 small.vcf | "${SCAN[@]}" --partial >first
    decode --ne 10000 --shard 2/2 --rec 2e-8 small.vcf | "${SCAN[@]}" --partial >second
    refused 1 "different data, maps, masks" tmrca-scan first second
    sed '$s/0|0/1|0/' small.vcf | decode --ne 10000 --shard 2/2 | "${SCAN[@]}" --partial >second
    refused 1 "different data, maps, masks" tmrca-scan first second
}

# start_midway COMMAND...: start a job that ends in this command, as the processes in `stages`. None
# can finish: its tiny chunks fill the pipes, and the last is held up until descriptor 8 is closed.
start_midway() {
    rm -f gate pipe?
    mkfifo gate pipe{0,1,2,3}
    stages=()
    vcf2pairs --ne 10000 --random-pairs 2 --chunk-sites 1 small.vcf >pipe0 2>/dev/null 3>&- &
    stages+=($!)
    gsmc-forward <pipe0 >pipe1 3>&- &
    stages+=($!)
    gsmc-backward <pipe1 >pipe2 3>&- &
    stages+=($!)
    "$@" <pipe3 >printed 3>&- &
    stages+=($!)
    { head -c 300000 && cat gate -; } <pipe2 >pipe3 3>&- &
    stages+=($!)
    exec 8>gate
}

# kill_stage SIGNAL NUMBER: the last stage then fails.
kill_stage() {
    local status=0
    kill "-$1" "${stages[$2]}"
    exec 8>&-
    wait "${stages[3]}" || status=$?
    wait "${stages[@]}" 2>/dev/null || true
    [ $status -ne 0 ]
}

has_begun() {
    [ -s "$(compgen -G "$1")" ]
}

@test "whichever stage is killed, by whichever signal, nothing passes for finished" {
    for stage in 0 1 2 3; do
        for signal in TERM KILL; do
            start_midway datevar --partial -o part
            until_holds has_begun 'part.partial-*'
            kill_stage $signal $stage
            if [ $signal$stage = KILL3 ]; then
                refused 1 "truncated" datevar part.partial-*
                rm part.partial-*
            fi
            run ! compgen -G 'part*'
        done
    done
    for victim in "KILL 1" "TERM 3" "HUP 3"; do
        start_midway datevar
        until_holds grep -q ok printed
        kill_stage "${victim% *}" "${victim#* }"
        tail -n 1 printed | grep -q '^INCOMPLETE'
        refused 1 "printed" datevar-pool printed
    done
}

@test "a table under way holds only its own text, for whoever follows it" {
    head -n 600 small.vcf >shorter.vcf
    mv shorter.vcf small.vcf
    start_midway datevar
    until_holds grep -q ok printed
    cp printed seen
    exec 8>&-
    wait "${stages[@]}"
    cmp -n "$(wc -c <seen)" seen printed
    run ! cmp -s seen printed
}

@test "a finished table has no such line, alone or among other output" {
    datevar whole | cat >expected
    cmp ages.tsv expected
    { datevar whole && echo more; } >both
    echo more | cat expected - | cmp - both
    datevar whole >>expected
    cat ages.tsv ages.tsv | cmp - expected
}
