#!/usr/bin/env bats

load common

pairs() {
    vcf2pairs --mu 1.25e-8 --map "$EXAMPLES/data/genetic.map" "$@" "$EXAMPLES/data/data.vcf.gz" 2>/dev/null
}

# size_at GENERATION TABLE [COLUMN]
size_at() {
    awk -v time="$1" -v at="${3:-4}" 'NR == 2 || (NR > 1 && $3 <= time) { size = $at } END { print size }' "$2"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    pairs -r chr1:1-500000 -s S0,S1,S2,S3,S4,S5 >stream
    tmrca-history stream >history.tsv
}

@test "the table has ordered times and bands, whatever the threads and instruction set" {
    cd "$BATS_FILE_TMPDIR"
    [ "$(head -n 1 history.tsv | xargs)" = "pop_a pop_b generation diploid_size lower upper" ]
    awk 'NR > 1 && !($1 == "all" && $2 == "all" && (NR == 2 || $3 > last) && $5 < $4 && $4 < $6) { exit 1 }
        { last = $3 }' history.tsv
    holds "$(size_at 20000 history.tsv 5) < 14000 && $(size_at 20000 history.tsv 6) > 9000"
    COALPIPE_ISA=avx2 tmrca-history -t 3 stream | cmp - history.tsv
}

@test "vcf2pairs reads the table, and every layout converts back to the same sizes" {
    local table=$BATS_FILE_TMPDIR/history.tsv
    pairs --demography "$table" -s S0 >/dev/null
    tmrca-history --convert "$table" >plain.tsv
    sed 's/all/Han Chinese/g' "$table" | tmrca-history --convert - --population "Han Chinese" | cmp - plain.tsv
    tmrca-history --convert "$table" -O msmc2 >final.txt
    tmrca-history --convert "$table" -O relate >sizes.coal
    for file in final.txt sizes.coal; do
        tmrca-history --convert $file | head -n "$(wc -l <plain.tsv)" | paste - plain.tsv |
            awk 'NR > 2 && ($1 / $3 - 1) ^ 2 + ($2 / $4 - 1) ^ 2 > 1e-9 { exit 1 } END { exit NR < 10 }'
    done
    printf '0 500\n100 2000\n' >bare.txt
    refused 1 bare.txt tmrca-history --convert bare.txt
    [ "$(tmrca-history --convert bare.txt --headerless | xargs)" = "generation diploid_size 0 500 100 2000" ]
}

@test "one unphased genome has a history, and without a map its recombination rate is given" {
    gzip -dc "$EXAMPLES/data/data.vcf.gz" | sed '/^#/!s/1|0/0|1/g; /^#/!s/|/\//g' |
        vcf2pairs --within -s S0 2>/dev/null | tmrca-history >one.tsv 2>said
    grep -q "recombination rate was estimated" said
    holds "$(size_at 20000 one.tsv) > 4000 && $(size_at 20000 one.tsv) < 25000"
}

@test "a bottleneck and a split are found where they were simulated, and drawn" {
    skip_if_sanitized
    need_python msprime matplotlib pandas
    python3 - >split.vcf <<'END'
import sys, msprime
model = msprime.Demography()
for name, size in (("A", 5000), ("B", 1000), ("both", 5000)):
    model.add_population(name=name, initial_size=size)
model.add_population_split(1500, derived=["A", "B"], ancestral="both")
trees = msprime.sim_ancestry({"A": 6, "B": 6}, demography=model, sequence_length=1.5e7,
                             recombination_rate=1e-8, random_seed=101)
trees = msprime.sim_mutations(trees, 2e-8, random_seed=101)
trees.write_vcf(sys.stdout, position_transform=lambda x: [p + 1 for p in x])
END
    printf 'tsk_%s\n' {0..5}\ A {6..11}\ B >panel
    vcf2pairs --mu 2e-8 --rec 1e-8 --populations panel split.vcf 2>/dev/null |
        tmrca-history --splits splits.tsv >both.tsv
    holds "($(column generation splits.tsv) / 1500 - 1) ^ 2 < 0.3 ^ 2"
    for wanted in A:5000 B:1000; do
        awk -v name="${wanted%:*}" 'NR == 1 || ($1 == name && $2 == name)' both.tsv >own.tsv
        holds "log($(size_at 600 own.tsv) / ${wanted#*:}) ^ 2 < 0.35 ^ 2"
    done
    coalpipe-plot history both.tsv -o history.svg
    grep -q '>A and B<' history.svg
    coalpipe-simulate --demography both.tsv --population B --haplotypes 4 --length 10k again 2>/dev/null
    [ "$(tail -n 1 again/demography.tsv | cut -f 2 | xargs printf %.0f)" = "$(tail -n 1 own.tsv | cut -f 4 | xargs printf %.0f)" ]
}

@test "a panel without its rare variants shows neither errors nor a recent collapse" {
    skip_if_sanitized
    need_python msprime
    printf 'generation diploid_size\n0 200000\n200 10000\n800 2000\n2000 10000\n' >sizes
    coalpipe-simulate --demography sizes --haplotypes 100 --length 15M --mu 2e-8 --min-count 5 \
        --seed 101 panel 2>/dev/null
    vcf2pairs --mu 2e-8 --map panel/genetic.map panel/data.vcf.gz 2>/dev/null |
        tmrca-history >history.tsv 2>said
    [ "$(grep -c "allowing for" said)" = 0 ]
    holds "$(size_at 50 history.tsv) > 40000"
}

@test "streams and options that would mislead are refused, and leave no file" {
    pairs -s S0 | gsmc-forward >later
    refused 1 "vcf2pairs" tmrca-history later -o out.tsv
    echo "S0.0 S1.0" >list
    pairs --pairs list >listed
    refused 1 "chooses its own pairs" tmrca-history listed -o out.tsv --splits splits.tsv
    pairs --design array -s S0 >thinned
    refused 1 "needs sequence" tmrca-history thinned -o out.tsv
    head -c 3000 "$BATS_FILE_TMPDIR/stream" >cut-short
    refused 1 cut-short tmrca-history cut-short -o out.tsv
    refused 2 "describe a file for --convert" tmrca-history --mu 1e-8 listed
    [[ ! -e out.tsv && ! -e splits.tsv ]]
}
