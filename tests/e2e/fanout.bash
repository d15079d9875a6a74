# shellcheck shell=bash
# For the tests of fan-outs.

# genome CONTIG:MEGABASES...: eight of the example's samples, with its records over and over. The
# header lists the contigs in reverse. The fourth megabase of each has a tenth of its variants.
genome() {
    gzip -dc "$EXAMPLES/data/data.vcf.gz" | cut -f 1-17 | awk -F'\t' -v OFS='\t' -v plan="$*" '
        BEGIN { contigs = split(plan, words, " ") }
        function name(c) { return substr(words[c], 1, match(words[c], /:[0-9.]+$/) - 1) }
        /^##contig/ { for (c = contigs; c; c--) print "##contig=<ID=" name(c) ">"; next }
        /^#/ { print; next }
        { rows[n++] = $0 }
        END {
            for (c = 1; c <= contigs; c++)
                for (i = 0; i < n * substr(words[c], length(name(c)) + 2); i++) {
                    $0 = rows[i % n]; $1 = name(c); $2 += 1e6 * int(i / n); $3 = "."
                    if (int(i / n) != 3 || i % 10 == 0) print
                }
        }'
}

# decode OPTION... VCF: its TMRCAs.
decode() {
    vcf2pairs "$@" 2>/dev/null | gsmc-forward | gsmc-backward
}

# until_holds COMMAND...: wait for it, for up to a minute.
until_holds() {
    for _ in $(seq 3000); do
        "$@" && return
        sleep 0.02
    done
    return 1
}
