#!/usr/bin/env bats

load common

setup() {
    need_python msprime
    only_python
    cd "$BATS_TEST_TMPDIR" || return
}

small() {
    coalpipe-simulate --haplotypes 20 --length 200kb "$@"
}

# Sets `wrong` and `missing`, the shares of alleles that are not the truth's.
check() {
    python3 "$ROOT/tests/support/check_simulation.py" "$@" >shares
    read -r wrong missing <shares
}

records() {
    gzip -dc "$1/data.vcf.gz" | grep -v '^#'
}

@test "the truth follows switch errors, and REF and ALT may be swapped" {
    small clean
    small --switch-error 0.05 --unknown-ancestral 0.5 --missing 0.1 "with errors"
    check "with errors"
    holds "$wrong == 0 && $missing > 0.08 && $missing < 0.12"
    run ! cmp clean/genealogy.tsv.gz "with errors/genealogy.tsv.gz"
    cmp clean/ages.tsv "with errors/ages.tsv"
    sites=$(records clean | wc -l)
    polarised=$(records "with errors" | grep -c AA=)
    swapped=$(paste <(records clean | cut -f4) <(records "with errors" | cut -f4) | awk '$1 != $2' | wc -l)
    holds "$polarised > 0.4 * $sites && $polarised < 0.6 * $sites"
    holds "$swapped > 0.17 * $sites && $swapped < 0.33 * $sites"
    xargs printf '%s\n' <"with errors/options" | grep -x "with errors/genetic.map"
}

@test "arrays keep few sites, and genotype errors flip the share asked for" {
    small --array 100 --genotype-error 0.1 array
    check array
    sites=$(records array | wc -l)
    holds "$sites > 70 && $sites <= 101 && $wrong > 0.085 && $wrong <= 0.1"
}

@test "an array's design sets its frequencies and its spacing" {
    minor() { records "$1" | awk '{ n = gsub(/1\||\|1/, "&") + gsub(/1\|1/, "&"); f = n / (2 * (NF - 9)); print (f < 0.5 ? f : 1 - f) }'; }
    mean() { awk '{ sum += $1 } END { print sum / NR }'; }
    small --array 60 --array-weight 0 random
    small --array 60 --array-weight 2 common
    holds "$(records common | wc -l) == 60 && $(minor common | mean) > 1.4 * $(minor random | mean)"
    small --length 200kb --array 40 --array-weight 0 --array-even --array-min-maf 0.2 even
    holds "$(minor even | sort -g | head -n 1) >= 0.2 && $(records even | wc -l) > 20"
    [ -z "$(records even | awk '{ print int(($2 - 1) / 5000) }' | uniq -d)" ]
}

@test "imputation adds sites with allele probabilities" {
    command -v beagle || skip "no Beagle"
    small --array 150 --impute 200 imputed
    check imputed --no-ages
    holds "$wrong < 0.05 && $(records imputed | grep -c 'IMP.*AP1:AP2') > 300"
    records imputed | grep -c ':0\.[1-8]'
}

@test "a replicate is the run with its seed, on any number of threads" {
    coalpipe-simulate --random-population --haplotypes 4 --length 50kb --seed 7 --replicates 3 -t 2 many
    coalpipe-simulate --random-population --haplotypes 4 --length 50kb --seed 8 one
    diff -x options -x truth.trees many/8 one
    run ! cmp many/7/population.tsv one/population.tsv
}

@test "an existing tree sequence gives the same tables" {
    small --gene-conversion 4e-8 --beta 1.5 --ne 1e6 made
    coalpipe-simulate --from-trees made/truth.trees converted
    for file in data.vcf.gz genealogy.tsv.gz ages.tsv; do cmp made/$file converted/$file; done
    holds "$(column ne made/population.tsv) < 1e5"
}

@test "a sweep makes the genealogy around it young" {
    small --sweep 100kb --selection 0.1 --sweep-frequency 1 swept
    oldest=$(gzip -dc swept/genealogy.tsv.gz | awk '$2 <= 1e5 && 1e5 <= $3 { print $6 }' | sort -g | tail -n 1)
    holds "$oldest < 1500"
}

@test "a selected allele is as old as its advantage implies, or older if it stood" {
    # allele FOLDER: its frequency and age.
    allele() { awk '$2 == 1e5 { print $4 / $5, $6 }' "$1/ages.tsv"; }
    printf 'generation\tdiploid_size\n0\t50000\n100\t10000\n' >history.tsv
    sweep=(--demography history.tsv --sweep 100kb --selection 0.1 --sweep-frequency 0.6)
    small "${sweep[@]}" hard
    small "${sweep[@]}" --sweep-standing 0.2 soft
    read -r frequency age < <(allele hard)
    holds "$frequency > 0.3 && $frequency < 0.9 && $age > 110 && $age < 260"
    read -r _ age < <(allele soft)
    holds "$age > 600"
}

@test "a map is read from where it is told, and a .demo file counts haploids" {
    printf '\357\273\277Chromosome,Position(bp),Rate(cM/Mb),Map(cM)\r\n2,0,1,0\r\n2,1000000,5,1\r\n2,2000000,0,6\r\n' >map.csv
    printf '0\t4000\n100\t4000\n' >history.demo
    small --map map.csv --map-start 900kb --demography history.demo out
    [ "$(column rec out/population.tsv) $(column ne out/population.tsv)" = "3e-08 2000" ]
    refused 1 "short of" small --map map.csv --map-start 1.9Mb past
    [ ! -e past ]
}

@test "misuse is refused, and nothing is overwritten" {
    refused 2 "not even" small --impute 7 out
    refused 2 "cannot be used with" small --random-population --ne 100 out
    refused 2 "needs --sweep" small --selection 0.1 out
    mkdir used
    echo mine >used/genetic.map
    refused 1 "new or empty" small used
    refused 1 "not a tree sequence" coalpipe-simulate --from-trees used/genetic.map out
    [ "$(cat used/genetic.map)" = mine ]
}
