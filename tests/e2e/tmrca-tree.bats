#!/usr/bin/env bats

load common
load truth

# Each node of a Newick tree, as its sorted leaves and its height.
clades() {
    sed 's/[(),]/\n&/g' | awk '
        /^\(/ { leaves[++depth] = "" }
        /^[(,]./ { split(substr($0, 2), leaf, ":"); leaves[depth] = leaves[depth] " " leaf[1]; height[depth] = leaf[2] }
        /^\)/ {
            print height[depth] leaves[depth]
            height[depth - 1] = height[depth] + substr($0, 3)
            leaves[depth - 1] = leaves[depth - 1] leaves[depth]; depth--
        }' | tidy_clades
}

true_clades() {
    gzip -dc "$EXAMPLES/data/genealogy.tsv.gz" | awk -v at="$1" '
        NR > 1 && $2 <= at && at <= $3 { parent[$4] = $5; time[$5] = $6 }
        END {
            for (leaf in parent) if (leaf ~ /^S/)
                for (node = leaf; node in parent;) { node = parent[node]; leaves[node] = leaves[node] " " leaf }
            for (node in leaves) print time[node] leaves[node]
        }' | tidy_clades
}

tidy_clades() {
    while read -r height leaves; do
        echo "$(tr ' ' '\n' <<<"$leaves" | sort | tr '\n' +) $height"
    done | sort
}

@test "true TMRCAs give the true tree" {
    truth | tmrca-tree -p chr1:800000 -p 1:150,000 >trees.tsv
    [ "$(column asked trees.tsv | xargs)" = "150000 800000" ]
    while read -r _ pos _ tree; do
        paste <(clades <<<"$tree") <(true_clades "$pos") |
            awk '$1 != $3 || ($2 / $4 - 1) ^ 2 > 4e-8 { wrong++ } END { exit wrong || NR != 39 }'
    done < <(sed 1d trees.tsv)
}

@test "the matrix holds the rows of pairs-view, and the tree's order" {
    truth -s S0,S1,S2,S3 >stream
    tmrca-tree -p chr1:500000 -s ^S2 --newick --matrix matrix.tsv stream >tree.nwk
    tmrca-tree -p chr1:500000 -s ^S2 --matrix - stream | cmp - matrix.tsv
    pos=$(column pos matrix.tsv | uniq)
    awk -v OFS='\t' 'NR == 1 { split($0, name) } NR > 1 { for (i = NR + 4; i <= NF; i++) print $3, name[i], $i }' \
        matrix.tsv | sort | cmp - <(pairs-view -s ^S2 -r "chr1:$pos" stream | sed 1d | cut -f3-5 | sort)
    sed 1d matrix.tsv | sort -n -k4,4 | cut -f3 | cmp - <(grep -o 'S[0-9]*\.[01]' tree.nwk)
}

@test "the leaves have the VCF's alleles, and their populations" {
    gzip -dc "$EXAMPLES/data/data.vcf.gz" | awk '!/^#/ && gsub(/0\|1/, "&") > 5' | sed -n 100p >record
    pos=$(cut -f 2 record)
    echo "S1 north" >populations
    truth --populations populations | tmrca-tree -p "chr1:$pos" -p "chr1:$((pos + 1))" --leaves leaves.tsv 2>said >/dev/null
    head -n 41 leaves.tsv >first
    [ "$(column carrier first | xargs)" = "$(cut -f 10- record | tr '|' ' ' | xargs)" ]
    [ "$(sed 1d first | cut -f 6,7 | sort -u -k 2 | xargs)" = "$(cut -f 4 record) 0 $(cut -f 5 record) 1" ]
    [ "$(column population first | head -n 5 | xargs)" = "NA NA north north NA" ]
    [ "$(tail -n 40 leaves.tsv | cut -f 5- | uniq | xargs)" = "NA NA NA" ]
    grep -q "no SNP varies" said
}

@test "shards and a file of positions give the same trees" {
    truth | tmrca-tree -p chr1:300000 -p chr1:600000 >whole.tsv
    truth --shard 1/2 >first
    truth --shard 2/2 >second
    printf 'pos,chrom\r\n600000,1\r\n3e5,chr1\r\n' >positions.csv
    tmrca-tree -P positions.csv second first | cmp - whole.tsv
    refused 1 "shard 2/2" tmrca-tree -P positions.csv first
}

@test "missing pairs and positions outside the data are refused" {
    truth --within >within
    refused 1 "needs all 780 pairs" tmrca-tree -p chr1:500000 within
    refused 1 "lacks S0.0,S1.0" tmrca-tree -p chr1:500000 -s S0,S1 within
    refused 1 "does not cover chr1:5000000" tmrca-tree -p chr1:5000000 -o trees.tsv within
    [ ! -e trees.tsv ]
    refused 1 "one position" tmrca-tree -p chr1:1-9 within
    refused 2 --position tmrca-tree within
}

@test "a position deep in a mask draws a warning" {
    printf 'chr1\t300000\t700000\n' >mask.bed
    truth -s S0,S1 --exclude mask.bed >stream
    refused 0 "in a mask or a gap" tmrca-tree --newick -p chr1:500000 stream
    tmrca-tree -p chr1:200000 stream 2>&1 >/dev/null | cmp - /dev/null
}
