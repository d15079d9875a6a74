# shellcheck shell=bash
# For the tests of vcf2pairs.

export DATA=$EXAMPLES/data/data.vcf.gz
export MAP=$EXAMPLES/data/genetic.map

# vcf SAMPLES: a VCF of these samples, from rows "CHROM POS REF ALT FILTER INFO CALL..." on stdin.
vcf() {
    echo '##fileformat=VCFv4.2'
    echo '##INFO=<ID=AA,Number=1,Type=String,Description="">'
    echo '##FORMAT=<ID=GT,Number=1,Type=String,Description="">'
    echo "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT $1" | tr ' ' '\t'
    awk '{ $2 = $2 " ."; $4 = $4 " ."; $6 = $6 " GT"; print }' | tr ' ' '\t'
}

# edited PROGRAM: the example, with its records passed through an awk program.
edited() {
    gzip -dc "$DATA" | awk -F'\t' -v OFS='\t' "/^#/ { print; next } $1"
}

# long_vcf SITES [CONTIG]: the example's records over and over, 500 bp apart, for three samples.
long_vcf() {
    gzip -dc "$DATA" | cut -f1-12 | awk -F'\t' -v OFS='\t' -v sites="$1" -v contig="${2:-chr1}" '
        /^##contig/ { next }
        /^#/ { print; next }
        /0\|1|1\|0/ { rows[n++] = $0 }
        END { for (i = 0; i < sites; i++) { $0 = rows[i % n]; $1 = contig; $2 = 500 * (i + 1); print } }'
}

# tmrcas OPTION...: the table of TMRCAs.
tmrcas() {
    vcf2pairs "$@" 2>said | gsmc-forward | gsmc-backward | pairs-view
}

# few OPTION...: the same for three pairs.
few() {
    tmrcas --random-pairs 3 "$@"
}

# brief FIELD OPTION...: one field of the stream's description.
brief() {
    vcf2pairs "${@:2}" 2>said | pairs-view --header | awk -F'\t' -v field="$1" '$1 == field { print $2 }'
}

# pairs OPTION...: the pairs that are decoded, sorted.
pairs() {
    tmrcas --stride 500000 "$@" | awk '$2 == 500000 { print $3, $4 }' | sort
}

# said WORDS: the last run said this on stderr.
said() {
    cat said
    grep -qF -- "$1" said
}

# share_within TOLERANCE A B: the share of B's TMRCAs that are this close to A's, relatively.
share_within() {
    awk -v tolerance="$1" '
        FNR == 1 { next }
        NR == FNR { time[$1, $2, $3, $4] = $5; next }
        { rows++; ratio = $5 / time[$1, $2, $3, $4] - 1; near += ratio * ratio <= tolerance^2 }
        END { print near / rows }' "$2" "$3"
}
