#!/usr/bin/env bats
# Which bases were observed, in which samples, by what a variant file shows.
# shellcheck disable=SC2016 # awk programs

load common
load input

# mean FROM TO: the mean TMRCA between two positions, from a table on stdin.
mean() {
    awk -v from="$1" -v to="$2" '$2 > from && $2 < to { sum += $5; n++ } END { print sum / n }'
}

# near A B TOLERANCE
near() {
    holds "($1 / $2 - 1)^2 < $3^2"
}

# declared LINE: a VCF on stdin, with one more line in its header.
declared() {
    sed "1a $1"
}

# blocks ALT FORMAT GOOD BAD: S1 as a gVCF, whose block from 300 to 600 kb has the call BAD, or is
# left out if that is empty. In each, @ stands for the block's length.
blocks() {
    edited '{ print $2, $4, $5, $11 }' | awk -v alt="$1" -v format="$2" -v good="$3" -v bad="$4" '
        function block(last, call) {
            sub(/@/, last - done, call)
            if (last > done && call != "")
                print "chr1", done + 1, ".", "A", alt, ".", ".", format ~ /LEN/ ? "." : "END=" last, format, call
            done = last
        }
        BEGIN { OFS = "\t" }
        /^##/ { print; next }
        /^#/ { NF = 10; print; next }
        $4 == "0|0" || ($1 > 3e5 && $1 <= 6e5) { next }
        $1 > 6e5 && done < 6e5 { block(3e5, good); block(6e5, bad) }
        { block($1 - 1, good); print "chr1", done = $1, ".", $2, $3 "," alt, ".", ".", ".", "GT", $4 }
        END { block(1e6, good) }' |
        declared '##INFO=<ID=END,Number=1,Type=Integer,Description="">' |
        declared '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">' |
        declared '##FORMAT=<ID=LEN,Number=1,Type=Integer,Description="">'
}

# loci: the first 150 bp of every kb as a contig of its own, with no lengths.
loci() {
    edited '{ $1 = "locus" int(($2 - 1) / 1000); $2 = ($2 - 1) % 1000 + 1 } $2 <= 150' | grep -v '^##contig'
}

@test "a gVCF's uncalled sequence is unobserved, however it is spelt" {
    blocks '<NON_REF>' GT 0/0 ./. >first.vcf
    [ "$(brief callable_bp first.vcf)" = 700000 ]
    tmrcas --stride 1000 first.vcf >expected
    holds "$(mean 350000 550000 <expected) > 10000"
    blocks '<*>' GT 0/0 '' >hole.vcf
    blocks '<NON_REF>' GT:DP 0/0:20 0/0:0 >depth.vcf
    blocks '<*>' GT:LEN 0/0:@ ./.:@ >length.vcf
    bcftools view -Ob -o depth.bcf depth.vcf
    bcftools view -Ob -o length.bcf length.vcf
    for file in hole.vcf depth.?cf length.?cf; do tmrcas --stride 1000 "$file" | cmp - expected; done
    vcf2pairs first.vcf | gsmc-forward | gsmc-backward | datevar >ages
    [ "$(grep -c '<' ages)" = 0 ]
}

@test "an all-sites file's holes, failures and missing calls are unobserved, in the samples concerned" {
    edited '$2 <= 30000' | cut -f1-12 | awk -v OFS='\t' '
        function fill(last) {
            while (++at <= last)
                if (at <= 8000 || at > 9000)
                    print "chr1", at, ".", "A", ".", ".", (at > 12000 && at <= 12500 ? "LowQual" : "."), ".", "GT",
                        "0/0", (at > 20000 && at <= 28000 ? "./." : "0/0"), "0/0"
        }
        /^#/ { print; next }
        $2 > 8000 && $2 <= 12500 || $2 > 20000 && $2 <= 28000 { next }
        { fill($2 - 1); print }
        END { fill(30000) }' >all.vcf
    [ "$(brief callable_bp all.vcf)" = 28500 ]
    printf 'chr1\t0\t20000\nchr1\t28000\t30000\n' >own.bed
    printf 'chr1\t0\t8000\nchr1\t9000\t12000\nchr1\t12500\t30000\n' >all.bed
    echo "S1 own.bed" >masks
    awk '$5 != "."' all.vcf | sed 's/length=[0-9]*/length=30000/' >variants.vcf
    tmrcas --stride 500 all.vcf | cmp - <(tmrcas --stride 500 --include all.bed --sample-masks masks variants.vcf)
}

@test "with FORMAT/LEN, a blank call inside a sample's own block is the reference" {
    printf '%s\n' '1 1 A <*> . . 0/0:900 0/0:400' '1 401 A C,<*> . . .:. 0|1:.' '1 402 A <*> . . .:. 0/0:499' |
        vcf "A B" | sed 's/\tGT\t/\tGT:LEN\t/' >own.vcf
    vcf2pairs --ne 1e4 own.vcf 2>said | gsmc-forward | gsmc-backward | datevar >ages
    [ "$(column haplotypes ages)" = 4 ]
    said "1 site in 900 bp"
}

@test "short loci have the diversity of the whole, by a mask or by their lengths" {
    loci >bare.vcf
    seq 0 999 | awk '{ print "locus" $1 "\t0\t150" }' >loci.bed
    { head -1 bare.vcf && awk '{ print "##contig=<ID=" $1 ",length=150>" }' loci.bed && tail -n +2 bare.vcf; } >loci.vcf
    whole=$(brief theta "$DATA")
    near "$(brief theta --include loci.bed bare.vcf)" "$whole" 0.15
    [ "$(brief theta loci.vcf)" = "$(brief theta --include loci.bed bare.vcf)" ]
    [ "$(brief callable_bp loci.vcf)" = $((150 * $(grep -v '^#' loci.vcf | cut -f1 | uniq | wc -l))) ]
    refused 1 "--include" vcf2pairs bare.vcf
    # Contigs that are declared but were never in the file do not count.
    seq 30000 | awk '{ print "##contig=<ID=other" $1 ",length=150>" }' >others
    sed '500r others' loci.vcf >more.vcf
    near "$(brief theta more.vcf)" "$whole" 0.3
}

@test "a short extract does not borrow its contig's length" {
    edited '$2 > 500000 && $2 < 540000' >extract.vcf
    holds "$(brief callable_bp extract.vcf) <= 40000"
}

@test "a stretch in which most SNPs fail is unobserved, and scattered failures are not" {
    edited '$2 > 4e5 && $2 < 6e5 && NR % 20 { $7 = NR % 3 ? "LowMQ" : "LowQD;LowMQ" } 1' >failing.vcf
    near "$(brief callable_bp failing.vcf)" 810000 0.02
    grep -E 'commonest failing filters.*: LowMQ \([0-9]+\), LowQD' said
    holds "$(tmrcas --random-pairs 64 --stride 5000 failing.vcf | mean 420000 580000) > 12000"
    edited 'NR % 3 == 0 { $7 = "LowMQ" } 1' >scattered.vcf
    near "$(brief callable_bp scattered.vcf)" 998000 0.01
}

@test "a list of filters that holds PASS passes" {
    edited 'NR % 4 == 0 { $7 = NR % 8 ? "PASS;GENOTYPED" : "GENOTYPED;PASS" } 1' |
        declared '##FILTER=<ID=GENOTYPED,Description="">' >typed.vcf
    few typed.vcf | cmp - <(few "$DATA")
    bcftools view -Ou typed.vcf | few | cmp - <(few "$DATA")
}

@test "a call without reads is missing, unless it was imputed" {
    with_depth() {
        edited "{ \$9 = \"GT:DP$2\"; for (i = 10; i <= NF; i++)
            \$i = (\$2 > 4e5 && \$2 < 6e5 && i < 20 ? $1 : \$i \":9\") } 1" |
            declared '##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">'
    }
    with_depth '"./.:0"' | few >expected
    with_depth '"0/0:0"' | few | cmp - expected
    with_depth '"0|0:0"' | bcftools view -Ou | few | cmp - expected
    with_depth '$i ":0"' | few | cmp - <(few "$DATA")
    with_depth '"0|0:0:0.1"' :DS | few | cmp - <(with_depth '"0|0:9"' | few)
}

@test "files merged from single samples are refused, and sparse joint calls are not" {
    edited '{ gsub(/0\|0/, "./.") } 1' >merged.vcf
    refused 1 "bcftools merge -0" vcf2pairs merged.vcf
    grep -F jointly refused.err
    refused 1 "bcftools merge -0" vcf2pairs -s S3 merged.vcf
    edited '{ for (i = 10; i <= NF; i++) if ((NR + i) % 5) $i = "./." } 1' | vcf2pairs >/dev/null
}

@test "the other samples of a file show one sample's gap from its run of homozygosity" {
    edited '$2 < 3e5 || $2 > 6e5' >gap.vcf
    holds "$(brief callable_bp -s S1 gap.vcf) < 700000"
    edited '$2 > 3e5 && $2 < 6e5 { $11 = "0|0" } 1' >run.vcf
    holds "$(brief callable_bp -s S1 run.vcf) > 980000"
}

@test "ancestral alleles from another assembly are refused" {
    edited '{ $8 = "AA=" substr("ACGT", NR % 4 + 1, 1) } 1' >other.vcf
    refused 1 "same assembly" vcf2pairs other.vcf
}
