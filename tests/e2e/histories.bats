#!/usr/bin/env bats
# Histories of population size, as other programs write them. Most have a size of 1,000 for 2,000
# generations and then 10,000, so that Ne is 1000 + 9000 / e.

load common
load input

NE=4310.91

# ne FILE OPTION...
ne() {
    brief ne -s S0 --demography "$@" "$DATA"
}

# bad WORDS FILE OPTION...
bad() {
    refused 1 "$1" vcf2pairs --demography "${@:2}" "$DATA"
}

@test "a table's header states its units, which are echoed" {
    printf 'generation\tdiploid_size\n0\t1000\n2000\t10000\n' >table
    [ "$(ne table)" = $NE ]
    said "generations and diploid sizes"
    printf 'Ne by generation, run 2\nYears ago,Haploid size\n0,2000\n50000,20000\n' >years
    [ "$(ne years --generation-time 25)" = $NE ]
    said "Results are in generations"
    bad "give --generation-time" years
    tail -n +2 table >bare
    bad "bare is ambiguous" bare
    bad "line 4: times must" <(cat table && echo 100 5)
    bad "line 4: #DIV/0! is a spreadsheet's error" <(cat table && echo '#DIV/0! 5')
}

@test "a table may hold several populations, and rows between them" {
    printf '%s\n' 'pop_a pop_b generation diploid_size lower upper' 'A A 0 5 NA NA' 'A B 0 inf NA NA' \
        'B B 0 1000 1 2' 'B B 2000 10000 1 2' >table
    [ "$(ne table --population B)" = $NE ]
    bad "(A, B): choose one with --population" table
}

@test "an ASMC history brings its own mutation rate, unless one is given" {
    printf '0.0 2000\n2000 20000\n' >asmc.demo
    [ "$(ne asmc.demo)" = $NE ]
    said "mu 1.65e-08 (as the history assumes)"
    [ "$(ne asmc.demo --mu 1e-8)" = $NE ]
    said "scaled to mu 1.65e-8, not 1e-08"
}

@test "MSMC2, PSMC and Stairway Plot are scaled by mu" {
    printf 'time_index left_time_boundary right_time_boundary lambda\n0 -0 2.5e-5 40000\n1 2.5e-5 inf 4000\n' >msmc
    [ "$(ne msmc)" = $NE ]
    round() { printf 'RD\t%s\nLK\t-1\nTR\t0.005\t0.001\nRS\t0\t0\t1\t9\nRS\t1\t1\t%s\t9\nPA\t4+6 1\n//\n' "$@"; }
    { printf 'CC\nMM\tn_iterations:1, skip:1\n' && round 0 1 && round 1 10 && round 0 7; } >psmc
    [ "$(ne psmc)" = $NE ]
    bad "did PSMC finish" <(head -n 13 psmc)
    printf '%s\n' 'mutation_per_site n_estimation theta_per_site_median year Ne_median Ne_2.5%' \
        '4.9E-324 200 4e-5 1E-315 1000 1' '2e-5 200 4e-5 48000 1000 1' '2e-5 200 4e-4 48000 10000 1' >stairs
    [ "$(ne stairs)" = $NE ]
    said "mu 1e-08 (as the history assumes)"
    [ "$(ne stairs --mu 1e-9)" = 43109.1 ]
}

@test "Relate's epochs without an estimate take their neighbour's size" {
    for last in 0 nan -nan 5e-05; do
        printf 'pop \n0 10 2000 1e+05 \n0 0 0 0.0005 5e-05 %s \n' $last >one.coal
        [ "$(ne one.coal)" = $NE ]
    done
    printf 'A B\n0 2000\n0 0 1 1\n0 1 0 1\n1 0 0 1\n1 1 5e-4 5e-5\n' >two.coal
    [ "$(ne two.coal --population B)" = $NE ]
    bad "choose one with --population" two.coal
}

@test "GONE's recent sizes are not taken for a whole history" {
    printf 'Ne averages over 40 independent estimates\nGeneration\tGeometric_mean\n1\t500\n' >gone
    bad "is from GONE" gone
}

@test "an SMC++ path has each size at its end, and a step curve at its start" {
    printf '%s\n' label,x,y,plot_type,plot_num A,0,5,path,0 B,0,1000,path,1 B,50000,1000,path,1 \
        B,90000,10000,path,1 ,1,1,scatter,2 >path.csv
    [ "$(ne path.csv --population B --generation-time 25)" = $NE ]
    bad "give --generation-time" path.csv
    printf '%s\n' label,x,y,plot_type,plot_num ,0,1000,step,0 ,2000,10000,step,0 >step.csv
    [ "$(ne step.csv --generation-time 1)" = $NE ]
}

@test "the second population of an SMC++ split goes on as the first" {
    # curve LABEL SIZE NUMBER TIME...
    curve() { printf "$1,%s,$2,path,$3\n" "${@:4}"; }
    { echo label,x,y,plot_type,plot_num && curve A 10000 0 0 200 400 800 1600 3200 6400; } >first
    { cat first && curve B 1000 1 0 200 400 800 1600 2000; } >split.csv
    [ "$(ne split.csv --population B --generation-time 1)" = $NE ]
    bad "keep the rows of the model's first" <(grep -v ^A split.csv) --generation-time 1
    { cat first && curve B 1000 1 0 100 200 400 800 1600 3200; } >separate.csv
    [ "$(ne separate.csv --population B --generation-time 1)" = 1000 ]
}
