#!/usr/bin/env bats
# shellcheck disable=SC2016 # awk programs

load common
load fanout
load input

RATES=(--mu 1.25e-8 --rec 1e-8 --ne 10000)

# tables STEM OPTION... VCF: write the text tables STEM.*.txt.
tables() {
    decode "${RATES[@]}" "${@:2}" | tmrca-arg --text -o "$1.trees"
}

same_tables() {
    for table in nodes edges sites mutations; do cmp "$1.$table.txt" "$2.$table.txt"; done
}

# An awk program that reads the nodes and edges of tables, and has parent(node, position).
GRAPH='
    FNR == 1 { file++; next }
    file == 1 { time[FNR - 2] = $2; samples += $1 }
    file == 2 { k = edges[$4]++; left[$4, k] = $1; right[$4, k] = $2; up[$4, k] = $3 }
    file == 2 && time[$3] <= time[$4] { exit 1 }
    function parent(node, at,    k) {
        for (k = passed[node] + 0; k < edges[node] && right[node, k] <= at; k++) passed[node] = k + 1
        return k < edges[node] && left[node, k] <= at ? up[node, k] : -1
    }'

# letters STEM: for each site, its position and the samples' letters; "." for one without a parent.
letters() {
    awk "$GRAPH"'
        file == 3 { to[$1, $2] = $3 }
        file == 4 {
            printf "%d ", $1 + 1
            for (sample = 0; sample < samples; sample++) {
                for (node = sample; node >= 0 && !((FNR - 2, node) in to);) node = parent(node, $1)
                printf "%s", parent(sample, $1) < 0 ? "." : node < 0 ? $2 : to[FNR - 2, node]
            }
            print ""
        }' "$1".{nodes,edges,mutations,sites}.txt
}

called_letters() {
    bcftools query -f '%POS [%TGT]\n' "$@" | tr -d '|/'
}

# agrees CALLED: the letters on standard input are these, wherever they were called.
agrees() {
    paste -d ' ' - "$1" | awk '$1 != $3 || $2 !~ "^" $4 "$" { print; wrong++ } END { exit wrong || !NR }'
}

# scores STEM: at every 20th site of the example, the share of the true clades that the trees have,
# and the squared correlation of the logs of some pairs' TMRCAs with the truth.
scores() {
    gzip -dc "$EXAMPLES/data/genealogy.tsv.gz" | sort -k2,2n | awk '
        function number(name, parts) { return split(substr(name, 2), parts, ".") == 2 ? 2 * parts[1] + parts[2] : 1e6 + name }
        $2 ~ /^[0-9]/ { print $2 - 1, $3, number($5), number($4), $6 }' >true.edges
    awk "$GRAPH"'
        function walk(sample, offset, at, truth,    node, below) {
            for (node = sample + offset; (node = parent(node, at)) >= 0; below = node) {
                if (node in leaves && !((truth, sample) in meets)) meets[truth, sample] = time[node]
                leaves[node] = leaves[node] " " sample
            }
        }
        file == 3 { c = $4 + 2e6; k = edges[c]++; left[c, k] = $1; right[c, k] = $2; up[c, k] = $3 + 2e6; time[$3 + 2e6] = $5 }
        file == 4 && FNR % 20 == 0 {
            split("", leaves); split("", meets); split("", seen)
            for (sample = 0; sample < samples; sample++) { walk(sample, 0, $1, 0); walk(sample, 2e6, $1, 1) }
            for (node in leaves) found += seen[leaves[node]]++
            clades += samples - 2; found--
            for (sample = 1; sample < samples; sample++) {
                x = log(meets[0, sample]); y = log(meets[1, sample])
                n++; sx += x; sy += y; xx += x * x; yy += y * y; xy += x * y
            }
        }
        END { print found / clades, (n * xy - sx * sy) ^ 2 / (n * xx - sx ^ 2) / (n * yy - sy ^ 2) }' \
        "$1".{nodes,edges}.txt <(echo && cat true.edges) "$1.sites.txt"
}

@test "the trees give the VCF's calls, and are near the true ones" {
    tables out --near 8 "$DATA"
    letters out | cmp - <(called_letters "$DATA")
    holds "$(wc -l <out.mutations.txt) < 1.03 * $(wc -l <out.sites.txt)"
    read -r clades log_r2 < <(scores out)
    holds "$clades > 0.55 && $log_r2 > 0.75 && $(wc -l <out.edges.txt) < 2 * $(wc -l <true.edges)"
}

@test "errors, missing calls and no ancestral alleles cost little" {
    edited 'BEGIN { srand(1) } {
        $8 = "."
        for (i = 10; i <= NF; i++) if (rand() < 0.02) $i = ".|."; else if (rand() < 0.002) $i = 1 - substr($i, 1, 1) substr($i, 2)
        print }' >rough.vcf
    tables out --near 8 rough.vcf
    letters out | agrees <(called_letters rough.vcf)
    read -r clades log_r2 < <(scores out)
    holds "$clades > 0.5 && $log_r2 > 0.7 && $(wc -l <out.edges.txt) < 2 * $(wc -l <true.edges)"
}

@test "several alleles, fixed ones and haploids are placed, and indels are not" {
    vcf "A B C" >odd.vcf <<'ROWS'
1 100 A C,G . AA=A 0|1 2|2 1
1 200 A C . AA=A 0|1 0|0 1
1 200 A T . AA=A 0|0 1|0 0
1 300 A C . AA=A 1|1 1|1 1
1 400 A AT . . 0|1 0|0 1
1 500 G T . . 0|0 0|0 0
1 600 G T . AA=T 0|1 0|0 0
1 700 G T,C . AA=G 1|2 1|1 2
ROWS
    tables out odd.vcf
    [ "$(letters out | xargs)" = "100 ACGGC 200 ACTAC 300 CCCCC 500 GGGGG 600 GTGGG 700 TCTTC" ]
    [ "$(column ancestral_state out.sites.txt | head -5 | xargs)" = "A A A G T" ]
}

@test "masked sequence has no tree, unless it is bridged" {
    printf 'chr1\t100000\t100500\nchr1\t150000\t170000\n' >mask.bed
    printf 'chr1\t0\t50000\nchr1\t60000\t1000000\n' >S1.bed
    echo "S1 S1.bed" >masks
    decode "${RATES[@]}" --near 2 -r chr1:1-200000 --exclude mask.bed --sample-masks masks "$DATA" >stream
    tmrca-arg --text -o cut stream
    tmrca-arg --text -o bridged --bridge 500 stream
    across() { awk -v at="$2" 'NR > 1 && $1 <= at && at < $2 { n++ } END { print n + 0 }' "$1.edges.txt"; }
    [ "$(for at in 99999 100000 100499 100500 55000; do across cut $at; done | xargs)" = "78 0 0 78 76" ]
    [ "$(for at in 100000 160000 55000; do across bridged $at; done | xargs)" = "78 0 76" ]
    letters cut | awk '$1 > 50000 && $1 <= 60000 { n++; ok += $2 ~ /^[ACGT][ACGT]\.\.[ACGT]*$/ } END { exit !n || ok < n }'
}

@test "regions, shards and instruction sets change no table" {
    genome a:0.6 'b/c':0.3 | sed 's/AA=[AC]/./' | bgzip >genome.vcf.gz
    bcftools index genome.vcf.gz
    options=("${RATES[@]}" --near 2 --chunk-sites 400)
    decode "${options[@]}" genome.vcf.gz | tmrca-arg --text -o whole
    part=0
    while read -r region; do
        part=$((part + 1))
        decode "${options[@]}" -r "$region" genome.vcf.gz | tmrca-arg --partial -o "part$part.zst"
    done < <(vcf2pairs --print-regions 5 genome.vcf.gz)
    tmrca-arg --partial -o some.zst part{2,1}.zst
    tmrca-arg --text -o joined part{5,4,3}.zst some.zst
    for shard in 1 2; do decode "${options[@]}" --shard $shard/2 genome.vcf.gz >shard$shard; done
    COALPIPE_ISA=base tmrca-arg --text -o sharded shard2 shard1
    for contig in a b%2Fc; do
        same_tables "whole.$contig" "joined.$contig"
        same_tables "whole.$contig" "sharded.$contig"
    done

    refused 1 "missing" tmrca-arg --text -o gaps part{1,2,4,5}.zst
    run ! compgen -G 'gaps*'
    tmrca-arg --text -o gaps --allow-gaps part{1,2,4,5}.zst
    refused 1 "shard 2/2" tmrca-arg --partial -o lone.zst shard1
}

@test "without tskit there are text tables, and streams that cannot make trees are refused" {
    decode "${RATES[@]}" -s S0,S1 -r chr1:1-20000 "$DATA" >stream
    COALPIPE_PYTHON=./nothing refused 0 "out.*.txt" tmrca-arg -o out.trees stream
    [ -s out.edges.txt ] && [ ! -e out.trees ]
    COALPIPE_PYTHON=false refused 1 "cannot import tskit" tmrca-arg stream
    refused 1 "name them with -o" tmrca-arg --text stream
    head -c -20 stream | refused 1 "" tmrca-arg --text -o cut
    run ! compgen -G 'cut*'
    decode "${RATES[@]}" --within -r chr1:1-20000 "$DATA" >within
    refused 1 "within samples" tmrca-arg --text -o no within
    decode "${RATES[@]}" --stride 1000 -s S0,S1 -r chr1:1-20000 "$DATA" >grid
    refused 1 "grid alone" tmrca-arg --text -o no grid
}

@test "tskit reads the same from the file and the tables, with names, populations and ages" {
    need_python tskit
    skip_if_sanitized
    edited '{ $11 = substr($11, 1, 1); print }' | sed 's/\tS0\t/\tS"0\\é\t/' >named.vcf
    printf 'S1\tnorth\nS2\tsouth\n' >populations
    printf 'S2\t2000\n' >ages
    decode "${RATES[@]}" --near 4 --populations populations --sample-ages ages named.vcf >stream
    echo 'raise SystemExit("the folder was searched")' >numpy.py
    tmrca-arg stream >out.trees
    rm numpy.py
    tmrca-arg --text -o out stream
    python3 "$ROOT/tests/support/check_trees.py" out.trees out >found
    head -5 found | cmp - <(printf '%s\t%s\t%s\n' 'S"0\é' NA 0 'S"0\é' NA 0 S1 north 0 S2 south 2000 S2 south 2000)
    holds "$(tail -1 found) > 0.9 && $(tail -1 found) < 1.1"
}

@test "the example goes on in tskit" {
    need_python tskit
    skip_if_sanitized
    "$EXAMPLES/tree-sequence.sh" >diversity.tsv
    [ "$(wc -l <diversity.tsv)" -eq 11 ]
    grep -q 'S19.1' tree.svg
}
