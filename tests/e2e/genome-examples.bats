#!/usr/bin/env bats
# The examples that fan out, on files and contigs with awkward names, against a single run.
# shellcheck disable=SC2016 # the dollars are part of those names

load common
load fanout

ODD="it's {} \$HOME; & \"so\" on"

setup() {
    cd "$BATS_TEST_TMPDIR" && mkdir "$ODD" shim
    seq -f S%g 0 3 >"$ODD/north.txt"
    seq -f S%g 4 7 >"$ODD/south.txt"
    # This vcf2pairs notes each job, and is killed partway through the second while `crash` exists.
    cat >shim/vcf2pairs <<'SHIM'
#!/usr/bin/env bash
PATH=${PATH#*/shim:} here=$(dirname "$0")/..
[[ "$*" != *,@* ]] || echo "$*" | grep -o ',@[0-9]*' >>"$here/started"
[[ -e $here/crash && "$*" == *,@2of* ]] || exec vcf2pairs "$@"
vcf2pairs "$@" | head -c 3000
kill -KILL $$
SHIM
    chmod +x shim/vcf2pairs
    PATH=$PWD/shim:$PATH
    export HOME=$PWD # for what parallel and Snakemake keep there
}

# resumes SCRIPT RESULT OPTION...: it fails when a job is killed, and then runs only that job,
# or one whose part has been lost.
resumes() {
    genome 'a;b:0.5' '$(c)|d:0.1' 'e*:f:0.4' >"$ODD/genome.vcf"
    local command=(env JOBS=2 REGIONS=3 "$EXAMPLES/$1" "$ODD/out" "$ODD/genome.vcf" "${@:3}")
    touch crash
    run ! "${command[@]}"
    [ ! -e "$ODD/out/$2" ]
    rm crash started
    "${command[@]}"
    [ "$(cat started)" = ,@2 ]
    rm started "$ODD/out/part3.zst" "$ODD/out/$2"
    "${command[@]}"
    [ "$(cat started)" = ,@3 ]
    refused 1 "other options" "${command[@]}" --mu 2e-8
    touch -d yesterday "$ODD/north.txt"
    refused 1 "files that have changed" "${command[@]}"
}

@test "xargs dates a genome as one run does, and resumes" {
    resumes genome-xargs.sh ages.tsv.gz -S "$ODD/north.txt" --near 2
    decode -S "$ODD/north.txt" --near 2 "$ODD/genome.vcf" | datevar >expected
    gzip -dc "$ODD/out/ages.tsv.gz" | cmp - expected
}

@test "GNU parallel scans a genome as one run does, and resumes" {
    parallel --version 2>/dev/null | grep -q GNU || skip "no GNU parallel"
    resumes genome-parallel.sh scan.tsv -S "$ODD/north.txt" --stride 1000
    decode -S "$ODD/north.txt" --stride 1000 "$ODD/genome.vcf" |
        tmrca-scan --window 100kb --rank | cmp - "$ODD/out/scan.tsv"
}

@test "Snakemake makes what single runs do, and resumes" {
    skip_if_sanitized
    command -v snakemake >/dev/null || skip "no Snakemake"
    genome 2:0.6 >"$ODD/2.vcf"
    genome 10:0.4 >"$ODD/10.vcf"
    printf '10\t100000\t150000\n' >"$ODD/10.bed"
    cat >config.yaml <<YAML
chromosomes:
  2: { vcf: '${ODD//\'/\'\'}/2.vcf' }
  10: { vcf: '${ODD//\'/\'\'}/10.vcf', exclude: '${ODD//\'/\'\'}/10.bed' }
populations:
  north: { samples: '${ODD//\'/\'\'}/north.txt' }
  the south: { samples: '${ODD//\'/\'\'}/south.txt', options: [--ne, 9000] }
scan: --window 100kb
regions: 2
YAML
    command=(snakemake -s "$EXAMPLES/workflow/Snakefile" --configfile config.yaml --cores 4)
    touch crash
    run ! "${command[@]}"
    [ ! -e results/pooled ] || [ -z "$(ls results/pooled)" ]
    rm crash
    "${command[@]}"

    north=(-S "$ODD/north.txt" --ne "$(vcf2pairs --estimate -S "$ODD/north.txt" "$ODD/2.vcf" | cut -d ' ' -f 4)")
    for c in 2 10; do
        data=("$ODD/$c.vcf")
        [ $c = 2 ] || data+=(--exclude "$ODD/10.bed")
        decode "${north[@]}" --near 8 "${data[@]}" | datevar >north.tsv
        decode -S "$ODD/south.txt" --ne 9000 --near 8 "${data[@]}" | datevar >south.tsv
        datevar-pool north.tsv south.tsv >"pooled.$c.tsv"
        gzip -dc "results/pooled/$c.tsv.gz" | cmp - "pooled.$c.tsv"
        decode "${north[@]}" --stride 1000 --random-pairs 5000 "${data[@]}" >"tmrcas.$c"
    done
    tmrca-scan --window 100kb --rank tmrcas.2 tmrcas.10 | cmp - results/scans/north.tsv
    ldsc-annot --vcf "$ODD/@.vcf" --base --maf-bins --no-singletons -o expected.@ pooled.*.tsv
    for c in 2 10; do gzip -dc "results/annotations/age.$c.annot.gz" | cmp - "expected.$c"; done
}

@test "the workflow's own configuration names files that exist" {
    skip_if_sanitized
    command -v snakemake >/dev/null || skip "no Snakemake"
    cp -r "$EXAMPLES/data" "$EXAMPLES/workflow" .
    cd workflow
    snakemake --configfile config.yaml --dry-run
}
