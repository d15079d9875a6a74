#!/usr/bin/env bats
# Stages of a user's own, built by pkg-config on the installed library.
# shellcheck disable=SC2016 # awk programs

load common
load truth

# build COMPILER SOURCE PROGRAM FLAG...
build() {
    { echo "${CFLAGS:-}" && pkg-config --cflags --libs coalpipe; } |
        xargs "$1" -Wall -Wextra -Wshadow -Wconversion -Werror "${@:4}" "$2" -o "$3"
}

pairs() {
    pairs_of -s S0,S1,S2,S3,S4,S5,S6 -r chr1:1-60000 --chunk-sites 64 "$@"
}

tmrcas() {
    pairs "$@" | gsmc-forward | gsmc-backward
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export INSTALLED="$PWD/a lab's tools" STREAM=$PWD/stream PATH=$PWD:$PATH
    export PKG_CONFIG_PATH=$INSTALLED/lib/pkgconfig
    make_here install PREFIX="$INSTALLED" DESTDIR= LIBDIR=
    build cc "$EXAMPLES/cap-tmrca.c" cap-tmrca -std=c99 -pedantic
    build cc "$EXAMPLES/carrier-tmrca.c" carrier-tmrca -std=c99 -pedantic
    build cc "$BATS_TEST_DIRNAME/own_stage.c" own
    tmrcas >"$STREAM"
}

# agree TABLE TABLE: the same words, and numbers within rounding, in any order of rows.
agree() {
    paste <(sort "$1") <(sort "$2") | awk -F'\t' '
        { for (i = 1; i <= NF / 2; i++) {
              a = $i; b = $(i + NF / 2)
              if (a != b && !(a + 0 > 0 && (b / a - 1) ^ 2 < 1e-6)) { print; bad = 1; exit } } }
        END { exit bad || NR < 20 }'
}

@test "the library defines the header's functions and no other name, and the manual has each" {
    nm -g --defined-only "$INSTALLED/lib/libcoalpipe.a" | awk 'NF == 3 { print $3 }' | sort >defined
    grep -oE 'coalpipe_[a-z_]+\(' "$INSTALLED/include/coalpipe.h" | tr -d '(' | sort | diff - defined
    awk '/^.Sh DESCRIPTION/ { exit } /^.F[no] / { print $2 }' "$ROOT/man/libcoalpipe.3" | sort |
        diff - defined
}

@test "the header tells the stream's facts" {
    [ "$(own header "$STREAM")" = "$(pkg-config --modversion coalpipe) gamma 27 1.25e-08 10000 all 14" ]
    pairs --within | own header | grep ' 0 1.25e-08 10000 within 14$'
}

@test "a consumer sees the TMRCAs and intervals that pairs-view prints" {
    tmrcas --stride 1000 --at-sites -r chr1:1-60000 >stream
    agree <(own tmrcas stream) <(pairs-view stream | tail -n +2)
}

@test "a consumer sees sites, missing calls, haploids and masks" {
    tr ' ' '\t' >calls.vcf <<'END'
##fileformat=VCFv4.2
##contig=<ID=1,length=1000>
##INFO=<ID=AA,Number=1,Type=String,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT A B C
1 100 rs1 A G . . AA=A GT 0|1 1|0 0
1 200 rs2 C T . . AA=T GT 0|0 .|. 1
1 300 . G A . . . GT 0|0 0|1 0
END
    printf '1\t0\t150\n1\t180\t1000\n' >callable.bed
    vcf2pairs --ne 1e4 --include callable.bed calls.vcf | own sites | diff - <(
        printf '%s\n' '100 rs1 A>G 1 2/5 01100.' '200 rs2 T>C 1 2/3 11..0.' \
            '300 . G>A 0 1/5 00010.' '210 bp' # from 10 to 250, less the mask
    )
}

@test "the example consumer matches the tables, and needs every shard" {
    own sites "$STREAM" >calls
    pairs-view "$STREAM" | awk -v OFS='\t' '
        function carries(name) { return substr(calls[$2], 2 * substr(name, 2, 1) + substr(name, 4) + 1, 1) == 1 }
        NR == FNR { if (NF == 6) { calls[$1] = $6; allele[$1] = substr($3, 3) }; next }
        FNR > 1 && carries($3) && carries($4) { sum[$2] += $5; n[$2]++ }
        END { for (p in n) print "chr1", p, allele[p], n[p], sum[p] / n[p] }' calls - >wanted
    agree wanted <(carrier-tmrca <"$STREAM" | tail -n +2)

    tmrcas --shard 1/2 >one
    tmrcas --shard 2/2 >two
    agree wanted <(carrier-tmrca two one | tail -n +2)
    refused 1 "shard 2/2" carrier-tmrca one
}

@test "the example filter changes the means, and keeps their intervals in proportion" {
    cap-tmrca 16384 <"$STREAM" >capped
    agree <(pairs-view capped) <(pairs-view "$STREAM" | awk -v OFS='\t' '
        NR > 1 && $5 > 16384 { $6 *= 16384 / $5; $7 *= 16384 / $5; $5 = 16384 } 1')
    pairs-view --header capped | grep 'cap-tmrca 16384$'
}

@test "shards that were filtered or inferred in other ways do not merge" {
    tmrcas --shard 1/2 | cap-tmrca 9000 >one
    tmrcas --shard 2/2 | cap-tmrca 9000 | datevar one - | cmp - <(cap-tmrca 9000 "$STREAM" | datevar)
    tmrcas --shard 2/2 | cap-tmrca 8000 >two
    refused 1 "not parts of one job" datevar one two
    pairs --shard 2/2 | gsmc-forward --densities | cap-tmrca 9000 >two
    refused 1 "not parts of one job" datevar one two
}

@test "filtered regions merge to the single run's result, and a missing one is refused" {
    vcf=$EXAMPLES/data/data.vcf.gz
    job() {
        vcf2pairs --ne 1e4 --random-pairs 20 --chunk-sites 64 "$@" "$vcf" | gsmc-forward |
            gsmc-backward | cap-tmrca 9000
    }
    mapfile -t regions < <(vcf2pairs --print-regions 3 --chunk-sites 64 "$vcf")
    for i in 0 1 2; do job -r "${regions[i]}" >part$i; done
    carrier-tmrca part2 part0 part1 | cmp - <(job | carrier-tmrca)
    refused 1 missing carrier-tmrca part0 part1
}

@test "a filter passes on all that it leaves alone, optional records too" {
    tmrcas | cat >unsealed
    { head -c 12 unsealed && printf 'note\5\0\0\0first' && tail -c +13 unsealed | head -c -16 &&
        printf 'note\4\0\0\0last' && tail -c 16 unsealed; } >noted
    OUTPUT=copy.zst own copy noted
    pairs-view copy.zst | cmp - <(pairs-view "$STREAM")
    datevar copy.zst | cmp - <(datevar "$STREAM")
    own copy copy.zst | cat >again
    [ "$(head -c 25 again | tail -c 5) $(tail -c 20 again | head -c 4)" = "first last" ]
}

@test "a filter does not overwrite its input" {
    cp "$STREAM" mine
    OUTPUT=mine refused 1 "it is an input" own copy mine
    cmp mine "$STREAM"
}

@test "a filter keeps a network's breakpoints" {
    stored=$ROOT/tests/stored/1
    own copy "$stored/network-tmrcas.zst" | pairs-view --pair S0 | cmp - "$stored/network.tsv"
}

@test "a filter makes TMRCAs from pairs, if it sets all that it promised" {
    pairs >stream
    own make stream >made
    pairs-view --pair S0 --shape-rate made >table
    [ "$(column tmrca table | head -n 2 | xargs) $(column shape table | sort -u)" = "1024 2048 4" ]
    [ "$(column breakpoint table | sort -n | head -n 1)" != 0 ]
    refused 1 "were not set" own forget stream
    refused 1 "those come from gsmc-forward" cap-tmrca 100 stream
}

@test "a dead producer is an error, and leaves nothing that looks finished" {
    head -c -16 "$STREAM" >short
    refused 1 "carrier-tmrca: error: short is truncated" carrier-tmrca short
    tail -n 1 refused.out | grep ^INCOMPLETE
    refused 1 truncated cap-tmrca 100 short
    mv refused.out passed
    refused 1 truncated datevar passed
    OUTPUT=result refused 1 truncated own copy short
    OUTPUT=result refused 1 truncated own tmrcas short
    refused 1 truncated own header short
    OUTPUT=result run -1 own give-up "$STREAM"
    run ! compgen -G 'result*'
}

@test "a stage's mistakes fail it, though it checks only coalpipe_close" {
    refused 1 "there is no site" own far-site "$STREAM"
    refused 1 "there is no current pair" own no-pair "$STREAM"
    refused 1 "-1 cannot be among the means" own negative "$STREAM"
    refused 1 "cannot both go to standard output" own mix "$STREAM"
    refused 1 "one stream, not several" own copy "$STREAM" "$STREAM"
    refused 1 "only datevar reads" own header "$ROOT/tests/stored/1/ages-summary.zst"
    OUTPUT=/dev/full refused 1 "No space left" own copy "$STREAM"
}

@test "the library serves C++" {
    command -v g++ >/dev/null || skip "no g++"
    cp "$EXAMPLES/cap-tmrca.c" cap.cpp
    build g++ cap.cpp cap -std=c++11 -pedantic
    ./cap 5000 "$STREAM" | pairs-view | cmp - <(cap-tmrca 5000 "$STREAM" | pairs-view)
}
