#!/usr/bin/env bats
# What -o may replace, and what it writes.
# shellcheck disable=SC2016,SC2094 # inner shells, and reading and writing one file on purpose

load common
load ldsc

SMALL=(-s "S0,S1,S2" -r chr1:1-100000 --ne 10000)

decode() {
    vcf2pairs "$@" | gsmc-forward | gsmc-backward
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp "$EXAMPLES"/data/{data.vcf.gz,genetic.map} .
    make_chromosome 1 1234567
    decode "${SMALL[@]}" data.vcf.gz >tmrcas
    for i in 1 2 3; do
        decode "${SMALL[@]}" --shard $i/3 data.vcf.gz | zstd -q >t$i.zst
        datevar --partial -o p$i.zst t$i.zst
    done
}

# spares FILE WORDS SCRIPT: the script fails with these words, and leaves the file as it was.
spares() {
    cp "$1" before
    refused 1 "$2" bash -c "$3"
    cmp before "$1"
}

@test "an input is never overwritten, under any name" {
    ln -s tmrcas symbolic
    ln tmrcas hard
    printf 'chr1\t0\t900000\n' >mask.bed
    echo "S0 mask.bed" >masks
    for script in 'datevar -o ./tmrcas tmrcas' 'tmrca-scan -o symbolic tmrcas' \
        'pairs-view -o hard tmrcas' 'datevar -o tmrcas <tmrcas' \
        'tmrca-tree -p chr1:50000 --matrix tmrcas symbolic' \
        'pairs-view --npy --pair-labels tmrcas -o array tmrcas'; do
        spares tmrcas "it is an input" "$script"
    done
    spares tmrcas "standard output goes to tmrcas" 'datevar tmrcas >>tmrcas'
    spares genetic.map "it is an input" 'vcf2pairs --map genetic.map -o genetic.map data.vcf.gz'
    spares mask.bed "it is an input" 'vcf2pairs --sample-masks masks -o mask.bed data.vcf.gz'
    echo index >data.vcf.gz.tbi
    spares data.vcf.gz.tbi "it is an input" 'vcf2pairs -o data.vcf.gz.tbi data.vcf.gz'
    cp model.1.annot out.frq
    spares out.frq "it is an input" \
        'ldsc-score --bfile panel.1 --ld-wind-cm 1 --annot out.frq --write-frq -o out'
    spares panel.1.bed "it is an input" 'ldsc-annot --bfile panel.@ -o panel.@.bed ages.1.tsv'
    echo kept >locked
    chmod a-w locked
    spares locked "read-only" 'datevar -o locked tmrcas'
}

@test "nor is an input of an earlier stage, and a stored stream does not say which those were" {
    local pipe='gsmc-forward | gsmc-backward | datevar'
    spares genetic.map "earlier stage" "vcf2pairs --map genetic.map data.vcf.gz | $pipe -o genetic.map"
    spares genetic.map "earlier stage" "vcf2pairs --map - data.vcf.gz <genetic.map | $pipe >>genetic.map"
    spares data.vcf.gz "genotypes" "gzip -dc data.vcf.gz | vcf2pairs | $pipe -o data.vcf.gz"
    spares t1.zst "earlier stage" 'zstd -dc t1.zst | datevar --partial -o t1.zst'
    touch data.vcf.gz
    decode "${SMALL[@]}" data.vcf.gz >again
    cmp tmrcas again
}

@test "a forgotten name after -o costs no part" {
    for i in 1 2 3; do tmrca-scan --partial -o s$i.zst t$i.zst; done
    spares p1.zst "name after -o" 'datevar --partial -o p?.zst'
    spares p1.zst "name after -o" 'datevar -o p?.zst'
    spares s1.zst "name after -o" 'tmrca-scan --partial -o s?.zst'
    spares t1.zst "name after -o" 'datevar --partial -o t?.zst'
    spares p1.zst "name after -o" 'pairs-view --header -o p?.zst'
    datevar --partial -o p0.zst p1.zst
    spares p0.zst "name after -o" 'datevar --partial -o p0.zst p2.zst p3.zst'
    datevar tmrcas | tee a1.tsv >a2.tsv
    spares a1.tsv "name after -o" 'datevar-pool -o a?.tsv'
    spares a1.tsv "name after -o" 'ldsc-annot --bfile panel.1 -o a?.tsv'
}

@test "a job runs again over its own output" {
    datevar -o ages.tsv tmrcas
    for _ in 1 2; do
        vcf2pairs "${SMALL[@]}" data.vcf.gz | gsmc-forward | gsmc-backward -o again.zst
        datevar --partial -o two.zst p1.zst p2.zst
        datevar --partial -o all.zst p3.zst two.zst
        datevar --partial -o p1.zst t1.zst
        datevar -o ages.vcf.gz all.zst
        datevar-pool -o pooled.tsv ages.tsv
        ldsc-annot --bfile panel.@ -o age.@.annot ages.1.tsv
    done
    datevar --partial -o two.zst p3.zst p2.zst p1.zst
    datevar two.zst | cmp - ages.tsv
}

@test "a flipped bit in a stored stream or a piped summary is noticed" {
    datevar --partial tmrcas | cat >summary
    for file in tmrcas summary; do
        at=$(grep -abo gsmc-forward $file | cut -d: -f1)
        printf f | dd of=$file bs=1 seek="$at" conv=notrunc status=none
        refused 1 "checksum" datevar -o ages.tsv $file
        [ ! -e ages.tsv ]
    done
    need_python numpy
    PYTHONPATH=$ROOT/common/python refused 1 "bad checksum" \
        python3 -Bc 'from coalpipe.stream import Stream; list(Stream("tmrcas").tiles())'
}

@test "several files are replaced all together or not at all" {
    mkdir out
    ldsc-score --bfile panel.1 --ld-wind-cm 1 --write-frq -o out/x
    cp -r out old
    ln -sf /dev/full out/x.l2.M_5_50
    refused 1 "cannot write" ldsc-score --bfile panel.1 --maf 0.2 --ld-wind-cm 1 --write-frq -o out/x
    diff -r -x x.l2.M_5_50 out old
    refused 1 "cannot write" pairs-view --npy --pair-labels labels --position-labels /dev/full \
        -o array tmrcas
    refused 1 "cannot write" tmrca-tree -p chr1:50000 --matrix labels -o /dev/full tmrcas
    [ ! -e labels ] && [ ! -e array ]
    refused 1 "two outputs" pairs-view --npy --pair-labels ./array -o array tmrcas
}

@test "a merge takes more parts than it may open" {
    local options=(-s "S0,S1,S2,S3,S4,S5" --ne 10000 --chunk-sites 400 data.vcf.gz)
    for i in {1..16}; do
        vcf2pairs --shard "$i/16" "${options[@]}" | gsmc-forward | gsmc-backward -o "many$i.zst"
        datevar --partial -o "part$i" "many$i.zst"
    done 2>/dev/null
    decode "${options[@]}" | datevar >expected
    zstd -dc many1.zst | zstd -q >one-frame.zst
    mv one-frame.zst many1.zst
    bash -c 'ulimit -n 14; datevar many*.zst' 3>&- 4>&- | cmp - expected
    bash -c 'ulimit -n 14; datevar part*' 3>&- 4>&- | cmp - expected
}

@test "a name's suffix gives the format" {
    datevar -O vcf tmrcas >expected
    for name in x.vcf.bgz x.vcf.bgzf X.VCF.GZ; do
        datevar -o $name tmrcas
        gzip -dc <$name | cmp - expected
    done
    datevar -o x.vcf.zst tmrcas
    zstd -dc x.vcf.zst | cmp - expected
    datevar -o x.bcf.gz tmrcas
    datevar -O bcf tmrcas | cmp - x.bcf.gz
    refused 1 "use .gz or .zst" datevar -o x.tsv.xz tmrcas
    refused 1 "end the name in .zst" datevar --partial -o x.bgz tmrcas
    zstd -q --long=28 <tmrcas | datevar -O vcf | cmp - expected
}

@test "underscores in trees and quotes in tables are read back as they were" {
    gzip -dc data.vcf.gz | awk -v OFS='\t' '
        /^#CHROM/ { $10 = "a_b"; $11 = "c\"d" } !/^#/ { $3 = "\"rs" $2 } 1' >odd.vcf
    decode -r chr1:1-100000 --ne 10000 odd.vcf >odd
    tmrca-tree -p chr1:50000 --newick odd | grep -F "'a_b.0':" | grep -F "'c\"d.1':"
    pairs-view --pair 'c"d' odd | column hap_a | uniq | grep -Fx '"c""d.0"'
    datevar -o ages.tsv odd
    diff <(column id ages.tsv) <(column pos ages.tsv | sed 's/.*/"""rs&"/')
    datevar-pool ages.tsv | column id | cmp - <(column id ages.tsv)
    datevar -O vcf odd | grep -c $'\t"rs[0-9]*\t'
}

@test "a picture replaces no table" {
    need_python matplotlib pandas
    skip_if_sanitized
    datevar -o ages.tsv tmrcas
    ln -s ages.tsv ages.png
    spares ages.tsv "it is an input" 'coalpipe-plot ages -o ages.png all=ages.tsv'
}
