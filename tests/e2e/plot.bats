#!/usr/bin/env bats

load common
load truth

setup() {
    skip_if_sanitized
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

# shellcheck disable=SC2016 # likewise
@test "p is drawn with its line, its thresholds, its significant peaks and their genes" {
    awk -v OFS='\t' 'BEGIN { print "chrom", "start", "end", "recent", "p", "q", "best_age"
        for (i = 0; i < 100; i++) print "chr2", i * 1e5 + 1, (i + 1) * 1e5, 0.1,
            (i == 20 ? "1e-9\t1e-7\t500" : i == 21 ? "1e-4\t0.005\t250" : i == 70 ? "0.01\t0.3\t1000" : "0.5\t1\t4000") }' >scan.tsv
    printf '2\t.\t%s\t%s\t%s\t.\t+\t.\t%s\n' gene 2040000 2060000 'ID=g1;Name=$a%3Cb$' \
        exon 2040000 2041000 Name=exon gene 7000000 7100000 'gene_id "g2"; gene_name "FAR";' \
        gene 2049000 2051000 'Name=pseudo;biotype=pseudogene' | gzip >genes.gff.gz
    coalpipe-plot scan scan.tsv --genes genes.gff.gz -o scan.svg
    says scan.svg "5% false discovery rate" "250 to 4,000 generations" "500 generations" '$a&lt;b$' '$a&lt;b$ →' "FAR →"
    run -1 grep -E '>(FAR|exon.*|pseudo.*|250 generations)<' scan.svg

    printf '%s\t%s\t%s\t%s\t%s\n' chrom pos id p q 1 100 rs1 0.2 0.4 1 5000 rs2 NA NA 2 300 rs3 0 0 2 9e5 . 0.9 0.9 >variants.tsv
    printf 'track name=genes\r\nchr2 0 1000 LCT\r\n' >genes.bed
    coalpipe-plot scan variants.tsv --genes genes.bed -o variants.svg
    says variants.svg "−log₁₀ p" "rs3 (LCT)" Chromosome
    refused 1 "no genes on the contigs" coalpipe-plot scan variants.tsv -r 1 --genes genes.bed -o none.svg
}

@test "the significance line parts the rows as q does" {
    PYTHONPATH=$ROOT/common/python python3 - <<'END'
from argparse import Namespace
import numpy as np, pandas as pd
from coalpipe.plot.peaks import significance_line
for seed in range(50):
    p = np.sort(np.random.default_rng(seed).uniform(size=200) ** (1 + seed / 25))
    q = np.minimum.accumulate((p * 200 / np.arange(1, 201))[::-1])[::-1]
    line = significance_line(pd.DataFrame({"p": p, "q": q}), Namespace(line=None, significance=0.05))
    assert ((-np.log10(p) > line.height) == (q <= 0.05)).all(), seed
END
}

# shellcheck disable=SC2016 # likewise
@test "a tree is drawn with its carriers and populations" {
    printf '%s\n' 'S0 $north$' 'S1 $north$' 'S2 south' >populations
    pos=$(awk '$4 == 20 { print $2; exit }' "$EXAMPLES/data/ages.tsv")
    truth --populations populations | tmrca-tree -p "chr1:$pos" -p chr1:900000 --leaves leaves.tsv >trees.tsv
    coalpipe-plot tree trees.tsv -p "chr1:$pos" --leaves leaves.tsv -o tree.svg
    says tree.svg "Others (20)" '$north$ (4)' "south (2)" "Time (generations)"
    grep -o '>S[0-9]*\.[01]<' tree.svg | tr -d '<>' | cmp - <(sed -n 2p trees.tsv | grep -o 'S[0-9]*\.[01]')
    echo "(('a''s,(1).0':1,S2.1:1):2,S0.0:3);" | coalpipe-plot tree --populations populations --format svg >bare.svg
    says bare.svg "a's,(1).0" "south (1)"
    echo "((a:1,b:1):2,c:3" | refused 1 "not whole Newick" coalpipe-plot tree -o none.png
}

@test "a matrix is drawn in tree order" {
    truth -s S0,S1,S2,S3 | tmrca-tree -p chr1:500000 --newick --matrix matrix.tsv >tree.nwk
    coalpipe-plot matrix matrix.tsv -o matrix.svg
    grep -o '>S[0-9]\.[01]<' matrix.svg | head -8 | tr -d '<>' | cmp - <(grep -o 'S[0-9]\.[01]' tree.nwk)
}

@test "ages are drawn by class, as PNG and PDF too" {
    only_python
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
    only_python
    {
        printf 'class\ttower\tinput\toffset\tsaliency\n'
        printf '%s\t0.25\n' {recent,deep}$'\tpair\t'{xor,and}$'\t'{-4,0,4}
    } | coalpipe-plot saliency -o saliency.svg
    says saliency.svg "Recent TMRCAs" "Deep TMRCAs" "xor (pair)" "and (pair)" -4
}
