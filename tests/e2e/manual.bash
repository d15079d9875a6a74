# shellcheck shell=bash
# The examples of the README and the man pages, and stand-ins for the files that they name.
# shellcheck disable=SC2016 # awk programs

# extract_examples FOLDER PAGE...: write each example to FOLDER/PAGE:LINE. In a man page, they are
# the displays under EXAMPLES, and in sections 1 and 7 all displays. In Markdown, they are the sh
# and python blocks, less the commands that install or test.
extract_examples() {
    awk -v folder="$1" '
        function begin() { file = FILENAME; sub(/.*\//, "", file); file = folder "/" file ":" FNR }
        function unescaped(text) {
            gsub(/\\&/, "", text); gsub(/\\-/, "-", text)
            if (text ~ /\\[^e]/) { print FILENAME ":" FNR ": unknown escape"; exit 1 }
            gsub(/\\e/, "\\", text)
            return text
        }
        FILENAME ~ /\.md$/ {
            if (/^```(sh|bash|python)$/) begin()
            else if (/^```/) file = ""
            else if (file && !/^(sudo|apt|apt-get|dpkg|pip|make|git|tar|cd|man)( |$)/ &&
                     !/^(examples\/quickstart\.sh|tests\/|\.ci\/|tools\/)/) print > file
            next
        }
        /^\.Sh / { wanted = $2 == "EXAMPLES" || FILENAME ~ /\.[17]$/ }
        /^\.Ed/ { file = "" }
        file { print unescaped($0) > file }
        wanted && /^\.Bd -literal/ { begin() }
        wanted && /^\.Dl / { begin(); print unescaped(substr($0, 5)) > file; file = "" }' "${@:2}"
}

# lacks EXAMPLE: print what it needs that is not here, if anything.
lacks() {
    local tool modules=()
    for tool in ${COALPIPE_LEFT_OUT:-}; do ! grep -qw "$tool" "$1" || echo "$tool"; done
    for tool in parallel snakemake; do
        ! grep -qw $tool "$1" || command -v $tool >/dev/null || echo $tool
    done
    ! grep -q coalpipe-plot "$1" || modules+=(matplotlib pandas)
    ! grep -q coalpipe-simulate "$1" || modules+=(msprime)
    ! is_python "$1" || modules+=(numpy zstandard)
    [ ${#modules[@]} -eq 0 ] || has_python "${modules[@]}" || echo "Python with ${modules[*]}"
}

is_python() {
    grep -qE '^(from|import) ' "$1"
}

# Ten samples of the example data: whole as chr1, and a fifth of it, at LCT, as chromosome 2.
stock_variants() {
    local data=$EXAMPLES/data
    gzip -dc "$data/data.vcf.gz" | cut -f 1-19 | bgzip >data.vcf.gz
    cp "$data/genealogy.tsv.gz" .
    gzip -dc data.vcf.gz | awk -v OFS='\t' '
        /^##contig/ { $0 = "##contig=<ID=2>" }
        /^#/ { print; next }
        $2 < 2e5 { $1 = 2; $2 += 136.5e6; print }' | bgzip >chr2.vcf.gz
    awk -v OFS='\t' 'NR > 1 { $1 += 136.5e6; $2 = 2 } 1' "$data/genetic.map" >chr2.map
    cp chr2.map genome.map
    bcftools view -Ob -o chr2.bcf chr2.vcf.gz
    cp chr2.bcf genome.bcf
    for file in chr2.vcf.gz chr2.bcf genome.bcf; do bcftools index $file; done
    gzip -dc chr2.vcf.gz | awk '/^#/ || gsub(/1\||\|1/, "&") > 2 && NR % 3 == 0' | bgzip >array.vcf.gz
    printf '2\t136510000\t136690000\n' >callable.bed
    printf '2\t136545409\t136594750\tLCT\n' >genes.bed
    printf '0\t40000\n1000\t20000\n' >CEU.demo
    cp "$data/demography.tsv" mine.tsv
    printf 'S%s\n' {0..4}\ CEU {5..9}\ YRI >populations.tsv
}

stock_results() {
    local first=0 population
    for population in CEU FIN GBR IBS TSI; do
        seq -f S%g $first $((first + 5)) >$population.txt
        first=$((first + 1))
        decode -S $population.txt chr2.vcf.gz >tmrcas.zst
        datevar tmrcas.zst >$population.tsv
        tmrca-scan --window 20kb tmrcas.zst >$population.scan.tsv
    done
    cp CEU.tsv ages.tsv
    awk -v OFS='\t' '{ print $1, $2, NR == 1 ? "class" : NR % 2 ? "missense" : "synonymous" }' \
        ages.tsv >consequences.tsv
    decode --within data.vcf.gz >posteriors.zst
    pairs-view -o tmrca.npy --pair-labels pairs.tsv --position-labels positions.tsv posteriors.zst
    decode data.vcf.gz | pairs-view -o tmrca.tsv.gz
}

# Each chromosome is a copy of one, under its own names.
stock_heritability() {
    local c
    make_chromosome 1 1234567
    for c in {1..22}; do
        cp panel.1.bed "EUR.$c.bed"
        cp panel.1.fam "EUR.$c.fam"
        sed "s/^1\trs1_/$c\trs${c}_/" panel.1.bim >"EUR.$c.bim"
        sed "s/^1\t/$c\t/" ages.1.tsv >"pooled.$c.tsv"
    done
    ldsc-annot --bfile EUR.@ -c tmrca --base --maf-bins -o baselineLD.@.annot.gz pooled.*.tsv
    ldsc-annot --bfile EUR.@ -o age.@.annot.gz pooled.*.tsv
    cut -f 2 EUR.*.bim >hapmap3.txt
    for c in {1..22}; do
        local score=(ldsc-score --bfile "EUR.$c" --ld-wind-cm 1)
        "${score[@]}" --write-frq --out "weights.$c"
        "${score[@]}" --annot "baselineLD.$c.annot.gz" --out "baselineLD.$c"
        "${score[@]}" --annot "age.$c.annot.gz" --out "age.$c"
        mv "weights.$c.frq" "EUR.$c.frq"
    done
    mkdir traits
    for c in 11 12; do make_trait $c weights.*.l2.ldscore.gz | gzip >"traits/$c.sumstats.gz"; done
}
