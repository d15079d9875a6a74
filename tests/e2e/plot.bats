#!/usr/bin/env bats

load common
load truth

setup() {
    need_python matplotlib pandas
    cd "$BATS_TEST_TMPDIR" || return
}

# says PICTURE WORDS...: each is a piece of text in the SVG.
says() {
    local words
    for words in "${@:2}"; do
        grep -qF -- ">$words<" "$1" || { echo "$1 lacks $words" && return 1; }
    done
}

@test "a pair is drawn with its interval and the truth" {
    pairs_of -s S0,S1 | gsmc-forward | gsmc-backward | pairs-view -o tmrca.tsv.gz
    truth -s S0,S1 | pairs-view >truth.tsv
    coalpipe-plot pair tmrca.tsv.gz --pair S1.0,S0.1 --truth truth.tsv --generation-time 29 -o pair.svg
    says pair.svg "S0.1 and S1.0" "95% interval" Truth "TMRCA (years)" "Position on chr1 (Mb)"
    refused 1 "choose one pair" coalpipe-plot pair truth.tsv -o none.png
    [ ! -e none.png ]
}

# shellcheck disable=SC2016 # the dollar signs are the point
@test "scans are drawn at a locus and genome-wide, and names stay text" {
    truth | tmrca-scan --recent 3000 -w 50kb >one.tsv
    coalpipe-plot scan one.tsv '_$x^$<b>=one.tsv' --mark 'a $gene$=1:500000' -o locus.svg
    says locus.svg one '_$x^$&lt;b&gt;' 'a $gene$'
    sed '1d; s/^chr1/NA/' one.tsv | cat one.tsv - | coalpipe-plot scan --format svg >genome.svg
    says genome.svg Chromosome NA
    echo "INCOMPLETE: tmrca-scan failed" >>one.tsv
    refused 1 incomplete coalpipe-plot scan one.tsv -o none.png
}

@test "a matrix is drawn in tree order" {
    truth -s S0,S1,S2,S3 | tmrca-tree -p chr1:500000 --newick --matrix matrix.tsv >tree.nwk
    coalpipe-plot matrix matrix.tsv -o matrix.svg
    grep -o '>S[0-9]\.[01]<' matrix.svg | head -8 | tr -d '<>' | cmp - <(grep -o 'S[0-9]\.[01]' tree.nwk)
}

@test "ages are drawn by class, as PNG and PDF too" {
    ages=$EXAMPLES/data/ages.tsv
    awk -v OFS='\t' 'NR == 1 { print "chrom", "pos", "class" }
        NR > 1 && NR < 302 { print 1, $2, NR % 3 ? "silent" : "harmful" }' "$ages" >classes.tsv
    coalpipe-plot ages "$ages" --classes classes.tsv -o ages.svg
    says ages.svg "silent (200)" "harmful (100)" "Age (generations)"
    coalpipe-plot ages "$ages" -o ages.pdf
    [ "$(head -c 4 ages.pdf)" = %PDF ]
    coalpipe-plot ages --dpi 40 <"$ages" >ages.png
    [ "$(head -c 4 ages.png | tail -c 3)" = PNG ]
    refused 2 ".png, .svg or .pdf" coalpipe-plot ages "$ages" -o ages.gif
}

@test "saliency has a panel for each class and a row for each input" {
    {
        printf 'class\ttower\tinput\toffset\tsaliency\n'
        printf '%s\t0.25\n' {recent,deep}$'\tpair\t'{xor,and}$'\t'{-4,0,4}
    } | coalpipe-plot saliency -o saliency.svg
    says saliency.svg "Recent TMRCAs" "Deep TMRCAs" "xor (pair)" "and (pair)" -4
}
