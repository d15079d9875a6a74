#!/usr/bin/env bats
# The options of vcf2pairs.

load common
load input

@test "rates have stated defaults, and Ne comes from the diversity" {
    vcf A <<<$'1 1001 A C . . 0|1\n1 2001 A C . . 0|1\n1 3001 A C . . 1|0' >a.vcf
    [ "$(brief theta a.vcf)" = 0.001 ]
    said "mu 1.25e-08 (assumed), Ne 20000 (from the data's diversity)"
    said "uniform, 1e-08 (assumed)"
    [ "$(brief ne --mu 1e-8 a.vcf)" = 25000 ]
}

@test "scaled rates are the plain ones" {
    few --mu 1e-8 --ne 10000 --rec 2e-8 "$DATA" >plain
    few --mu 1e-8 --theta 4e-4 --rho 8e-4 "$DATA" >scaled
    few --ne 10000 --theta 4e-4 --rho-over-theta 2 "$DATA" >ratio
    holds "$(share_within 0.006 plain scaled) == 1 && $(share_within 0.006 plain ratio) == 1"
    few --mu 1e-8 --ne 10000 --rec 2e-9 "$DATA" >other
    holds "$(share_within 0.006 plain other) < 0.5"
}

@test "options that contradict each other are misuse" {
    refused 2 "only one of --ne" vcf2pairs --ne 1 --demography x "$DATA"
    refused 2 "only one of --map" vcf2pairs --map x --rec 1e-8 "$DATA"
    refused 2 "only two" vcf2pairs --mu 1e-8 --ne 1 --theta 1e-3 "$DATA"
    refused 2 "only one of --within" vcf2pairs --within --near 2 "$DATA"
    refused 2 "I/N" vcf2pairs --shard 0/2 "$DATA"
    refused 2 "I/N" vcf2pairs --shard 3/2 "$DATA"
}

@test "--estimate prints options that give the same results" {
    cp "$MAP" "it's a map"
    options=$(vcf2pairs --estimate --map "it's a map" -s ^S0 --random-pairs 3 --stride 999 "$DATA")
    [[ $options == "--mu 1.25e-08 --ne "* ]]
    eval "tmrcas $options '$DATA'" >again
    few --map "it's a map" -s ^S0 --stride 999 "$DATA" | cmp - again
    [ "$(vcf2pairs --estimate --theta 5e-4 --rho 1e-3 --wrong-ancestral 0.01 "$DATA")" = \
        "--mu 1.25e-08 --ne 10000 --rec 2.5e-08 --design sequence --kept all --wrong-ancestral 0.01,0.01" ]
}

@test "each way of choosing pairs gives those pairs" {
    [ "$(pairs -s S0,S1 "$DATA" | paste -sd,)" = "S0.0 S0.1,S0.0 S1.0,S0.0 S1.1,S0.1 S1.0,S0.1 S1.1,S1.0 S1.1" ]
    [ "$(pairs -s S0,S1 --within "$DATA" | paste -sd,)" = "S0.0 S0.1,S1.0 S1.1" ]
    echo S2 >other
    [ "$(pairs -s S0 --against other "$DATA" | paste -sd,)" = "S0.0 S2.0,S0.0 S2.1,S0.1 S2.0,S0.1 S2.1" ]
    printf 'hap_a hap_b\nS3.1 S0.0\nS0.0 S3.1\nS4 S4\nS5.0,S6\n' >list
    [ "$(pairs --pairs list "$DATA" | paste -sd,)" = "S3.1 S0.0,S4.0 S4.1,S5.0 S6.0,S5.0 S6.1" ]
}

@test "bad lists of pairs are refused by line" {
    echo 'S0.0 S0.2' >list
    refused 1 'list, line 1: the VCF has no haplotype "S0.2"' vcf2pairs --pairs list "$DATA"
    echo 'S0.0 S0.0' >list
    refused 1 "paired with itself" vcf2pairs --pairs list "$DATA"
    echo 'S0.0 S1.0' >list
    refused 1 "not among the chosen" vcf2pairs -s S0 --pairs list "$DATA"
}

@test "random pairs are distinct, and follow the seed" {
    pairs --random-pairs 100 "$DATA" >one
    [ "$(uniq one | wc -l)" = 100 ]
    pairs --random-pairs 100 "$DATA" | cmp - one
    [ "$(pairs --random-pairs 100 --seed 2 "$DATA" | comm -12 - one | wc -l)" -lt 40 ]
    pairs --random-pairs 1000 "$DATA" | cmp - <(pairs "$DATA")
}

@test "shards divide the pairs evenly" {
    for choice in --seed=1 --within --random-pairs=100 --near=2; do
        for part in 1 2 3; do pairs $choice --shard $part/3 "$DATA" >"part$part"; done
        pairs $choice "$DATA" | cmp - <(sort part?)
        holds "($(wc -l <part1) - $(wc -l <part3))^2 <= 1"
    done
}

@test "--near takes pairs in proportion to the sample, and a very large job names it" {
    count=$(brief pairs --near 2 "$DATA")
    holds "$count >= 40 && $count <= 120"
    calls=$(yes '0|1' | head -1100 | paste -sd' ' || true)
    vcf "$(seq -s' ' 1100)" <<<"1 10 A C . . $calls"$'\n'"1 900 A C . . $calls" >wide.vcf
    vcf2pairs wide.vcf 2>said >/dev/null
    said "2418900 pairs, whose ages take about"
    said "With --near 8 they take about"
}

@test "a grid lies at multiples of the stride, inside the span of the sites" {
    vcf A <<<$'1 50 A C . . 0|0\n1 200 A C . . 0|1\n1 450 A C . . 0|1\n1 900 A C . . 0|0' >a.vcf
    [ "$(tmrcas --stride 100 a.vcf | column pos | paste -sd' ')" = "200 300 400" ]
    [ "$(tmrcas --stride 100 --at-sites a.vcf | column pos | paste -sd' ')" = "200 300 400 450" ]
}

@test "chunks and threads do not show" {
    few "$DATA" >whole
    few --chunk-sites 300 -t 2 "$DATA" >pieces
    [ "$(wc -l <whole)" = "$(wc -l <pieces)" ]
    holds "$(share_within 0.01 whole pieces) >= 0.999"
    [ "$(brief chunks --chunk-sites 300 "$DATA")" -gt 5 ]
}

@test "a region of a long contig is the same with any index or none, and matches the whole" {
    long_vcf 80000 | bgzip >long.vcf.gz
    options=(--random-pairs 1 --ne 20000)
    tmrcas "${options[@]}" long.vcf.gz >whole
    [ "$(wc -l <whole)" = 80001 ]
    tmrcas "${options[@]}" -r chr1:20,000,001-20,100,000 long.vcf.gz >part
    [ "$(wc -l <part)" = 201 ]
    holds "$(share_within 0.01 whole part) == 1"
    ne=$(brief ne -r chr1:20M-21M long.vcf.gz)
    tabix long.vcf.gz
    tmrcas "${options[@]}" -r 1:20000001-20100000 long.vcf.gz | cmp - part
    [ "$(brief sites "${options[@]}" -r 1:20M-21M long.vcf.gz)" = 2001 ]
    [ "$(brief ne -r chr1:20M-21M long.vcf.gz)" = "$ne" ]
}

@test "printed regions are balanced, and cover every site once" {
    { long_vcf 900 a && long_vcf 100 b | grep -v '^#' && long_vcf 500 c | grep -v '^#'; } >three.vcf
    vcf2pairs --print-regions 3 three.vcf >regions
    [ "$(sed 's/,@.*//' regions | paste -sd' ')" = "a:1-250499 a:250500-,b c" ]
    while read -r region; do
        [ "$(brief sites -r "$region" three.vcf)" = 500 ]
    done <regions
}

@test "a failure leaves no file" {
    edited 'NR == 1000 { NF-- } 1' >short.vcf
    refused 1 "19 genotypes for 20 samples" vcf2pairs short.vcf -o out
    [ ! -e out ]
}

@test "times that a stream cannot hold are refused" {
    refused 1 "a stream holds none above" vcf2pairs --mu 1e-12 "$DATA"
    refused 1 "under one generation" vcf2pairs --mu 1e-3 "$DATA"
}

@test "a recombination rate of 0 is taken, and restated" {
    read -ra options < <(vcf2pairs --estimate --rec 0 -s S0 "$DATA")
    tmrcas --rec 0 "${options[@]}" "$DATA" | column tmrca | sort -n >without
    tmrcas -s S0 "$DATA" | column tmrca | sort -n >with
    holds "$(head -1 without) > $(head -1 with) && $(tail -1 without) < $(tail -1 with)"
}
