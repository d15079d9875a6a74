# shellcheck shell=bash
# Small made-up inputs for the S-LDSC tests. They are the same on every host.

RANDOM_AWK='
    function uniform() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
    function normal(  sum, i) { for (i = 0; i < 12; i++) sum += uniform(); return sum - 6 }'

# make_chromosome NAME SEED: 600 SNPs of 42 people, as panel.NAME.{vcf,bed,bim,fam}, with ages in
# ages.NAME.tsv and a thin model.NAME.annot. One cM is 100 kb.
make_chromosome() {
    awk -v chrom="$1" -v seed="$2" -v OFS='\t' "$RANDOM_AWK"'
    function genotypes(  h, copies, code, byte, kept) {
        kept = j % block ? 0.93 : 0
        if (!kept) { frequency = uniform() ^ 2; block = 2 + int(25 * uniform()) }
        for (h = 0; h < 84; h++) if (uniform() > kept) allele[h] = uniform() < frequency
        count = 0; calls = ""
        for (h = 0; h < 84; h += 2) {
            count += copies = allele[h] + allele[h + 1]
            code = uniform() < 0.01 ? 1 : copies == 2 ? 0 : 3 - copies
            calls = calls OFS (code == 1 ? "./." : allele[h] "/" allele[h + 1])
            byte += code * 4 ^ (h / 2 % 4)
            if (h % 8 == 6 || h == 82) { printf "\\0%o", byte; byte = 0 }
        }
    }
    BEGIN {
        panel = "panel." chrom; ages = "ages." chrom ".tsv"; model = "model." chrom ".annot"
        block = 1
        printf "\\0154\\033\\01"
        header = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"
        for (i = 0; i < 42; i++) {
            header = header OFS "S" i
            print "F" i, "S" i, 0, 0, 0, -9 > (panel ".fam")
        }
        print "##fileformat=VCFv4.2\n" header > (panel ".vcf")
        print "chrom\tpos\tancestral\tderived\tcount\tage\ttmrca\tpolarity" > ages
        print "base\tgene\tenhancer\tscore" > model
        for (j = 0; j < 600; j++) {
            genotypes()
            pos = 1000 * (j + 1); id = "rs" chrom "_" j
            print chrom, pos, id, "A", "C", ".", "PASS", ".", "GT" calls > (panel ".vcf")
            print chrom, id, pos / 1e5, pos, "C", "A" > (panel ".bim")
            print chrom, pos, "A", "C", count, int(1e6 * uniform()), int(1e6 * uniform()),
                (j % 5 ? "high" : "low") > ages
            print 1, int(j / 30) % 3 == 0, int(j / 45) % 2, int(99 * uniform()) / 10 > model
        }
    }' >bed.txt
    printf '%b' "$(cat bed.txt)" >"panel.$1.bed"
}

# make_panels: two chromosomes, for setup_file. It moves to the folder that the tests copy.
make_panels() {
    cd "$BATS_FILE_TMPDIR" || return
    make_chromosome 1 1234567
    make_chromosome 2 2469134
}

# make_trait SEED SCORES...: statistics whose variance grows with the first two LD scores.
make_trait() {
    local seed=$1
    shift
    gzip -dc "$@" | awk -v seed="$seed" -v OFS='\t' "$RANDOM_AWK"'
        NR == 1 { print "SNP", "A1", "A2", "Z", "N" }
        $1 != "CHR" {
            variance = 1 + ($4 + 2 * $5) / 10
            z = normal() * sqrt(variance > 1 ? variance : 1) * (NR % 199 ? 1 : 6)
            print $2, "C", "A", sprintf("%.3f", z), 300 + int(200 * uniform())
        }'
}

# Each test starts with a copy of what setup_file made.
copy_shared_files() {
    cd "$BATS_TEST_TMPDIR" && cp -R "$BATS_FILE_TMPDIR"/. .
}

setup() {
    copy_shared_files
}

need_ldsc() {
    [ -n "${LDSC:-}" ] || skip "LDSC is not the command that runs ldsc.py"
}

run_ldsc() {
    local command
    read -ra command <<<"$LDSC"
    "${command[@]}" "$@"
}

# agree FILE FILE: the same words, and numbers that agree to four digits or are both nearly 0.
agree() {
    awk 'NR == FNR { first[FNR] = $0; rows++; next }
        {
            if (split(first[FNR], cells) != NF) exit 1
            for (i = 1; i <= NF; i++) {
                if ($i == cells[i]) continue
                numbers = $i ~ /^-?[0-9]/ && cells[i] ~ /^-?[0-9]/
                if (numbers && ($i - cells[i]) ^ 2 <= (5e-5 * $i) ^ 2 + 1e-14) continue
                print "row " FNR ", column " i ": " cells[i] " and " $i
                exit 1
            }
            rows--
        }
        END { if (rows) exit 1 }' "$1" "$2"
}
