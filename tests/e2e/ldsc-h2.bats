#!/usr/bin/env bats
# shellcheck disable=SC2016 # awk programs

load common
load ldsc

WEIGHTS=(--w-ld-chr plain.)
OVERLAP=("${WEIGHTS[@]}" --overlap-annot --frqfile-chr plain. --print-coefficients)

setup() {
    need_tool ldsc-h2
    copy_shared_files
}

setup_file() {
    if left_out ldsc-h2; then return; fi
    make_panels
    ldsc-annot --bfile panel.@ ages.?.tsv -o age.@.annot.gz
    for c in 1 2; do
        ldsc-score --bfile panel.$c --ld-wind-cm 1 --write-frq --out plain.$c
        ldsc-score --bfile panel.$c --ld-wind-cm 1 --annot model.$c.annot --out model.$c
        ldsc-score --bfile panel.$c --ld-wind-cm 1 --annot age.$c.annot.gz --out age.$c
    done
    make_trait 11 model.?.l2.ldscore.gz >a.sumstats
    make_trait 7654321 model.?.l2.ldscore.gz | gzip >b.sumstats.gz
}

# summary: h2 and the intercept with their errors, and mean chi-square, to ldsc's four decimals.
summary() {
    awk 'NR == 2 { printf "%.4f %.4f %.4f %.4f %.4f", $3, $4, $5, $6, $7 }'
}

# cell FILE WORD COLUMN: from the rows that hold WORD.
cell() {
    awk -v word="$2" 'NR == 1 || index($0, word)' "$1" | column "$3"
}

@test "overlapping and continuous annotations give what ldsc 1.0.1 gave" {
    ldsc-h2 --h2 a.sumstats --ref-ld-chr model. "${OVERLAP[@]}" --out a >printed
    cmp printed a.h2
    [ "$(summary <a.h2)" = "0.2368 0.1041 1.3832 0.2562 2.1221" ]
    agree a.results /dev/stdin <<'END'
Category Prop._SNPs Prop._h2 Prop._h2_std_error Enrichment Enrichment_std_error Enrichment_p Coefficient Coefficient_std_error Coefficient_z-score
baseL2_0 1 1 0 1 0 NA -6.16745e-06 0.000406633 -0.0151671
geneL2_0 0.373256 0.698907 0.166491 1.87246 0.446051 0.00304814 0.00028402 0.000158627 1.79049
enhancerL2_0 0.444186 0.137588 0.150152 0.309753 0.338039 0.000853801 -0.000154091 0.000120901 -1.27452
scoreL2_0 5.01209 6.38814 2.45427 1.27454 0.489669 0.481481 4.86637e-05 6.61313e-05 0.735864
END
}

@test "one score gives what ldsc 1.0.1 gave, in two steps or with a fixed intercept" {
    ldsc-h2 --ref-ld-chr plain. "${WEIGHTS[@]}" <a.sumstats >free
    [ "$(summary <free)" = "0.2973 0.1005 1.3153 0.2016 2.2226" ]
    ldsc-h2 --ref-ld-chr plain. "${WEIGHTS[@]}" --no-intercept a.sumstats >fixed
    holds "($(column h2 fixed) - 0.4292) ^ 2 + ($(column h2_se fixed) - 0.0702) ^ 2 < 5e-9"
}

@test "a real trait gives ldsc's figures" {
    need_real_data
    scores=$REAL_DATA/ldsc/eur_w_ld/
    ldsc-h2 --h2 "$REAL_DATA/ldsc/trait.sumstats.gz" --ref-ld-chr "$scores" --w-ld-chr "$scores" >h2
    [ "$(summary <h2)" = "0.0615 0.0059 1.0884 0.0328 2.1394" ]
}

@test "ldsc reads our annotations, scores and frequencies, and agrees" {
    need_ldsc
    job=(--h2 a.sumstats --ref-ld-chr "model.,age." "${OVERLAP[@]}" --print-delete-vals)
    ldsc-h2 "${job[@]}" --all-enrichments --out ours
    run_ldsc "${job[@]}" --out theirs
    agree ours.results theirs.results
    agree ours.delete theirs.delete
    for c in 1 2; do
        run_ldsc --l2 --bfile panel.$c --annot age.$c.annot.gz --ld-wind-cm 1 --out age.$c
    done
    run_ldsc "${job[@]}" --out theirs
    agree ours.results theirs.results
}

@test "a centred annotation has a tau* and no enrichment" {
    ldsc-h2 a.sumstats --ref-ld-chr model.,age. "${OVERLAP[@]}" --out a
    [ "$(cell a.results L2_1 Enrichment) $(cell a.results L2_1 Enrichment_p)" = "NA NA" ]
    factor=$(paste <(cat plain.?.frq) <(gzip -dc age.?.annot.gz) |
        awk '$5 > 0.05 && $5 < 0.95 { n++; s += $11; q += $11 * $11 }
            END { print n * sqrt((q - s * s / n) / (n - 1)) }')
    expected="$(cell a.tau L2_1 tau) * $factor / $(column h2 a.h2)"
    holds "($(cell a.tau L2_1 tau_star) / ($expected) - 1) ^ 2 < 1e-7"
    [ "$(cell a.tau baseL2_0 tau_star)" = NA ]
}

@test "an annotation that sums to zero never gives ldsc a zero to divide by" {
    holds "$(gzip -dc age.?.annot.gz | awk '{ s += sprintf("%.0f", 1e6 * $5) } END { print s }') != 0"
    awk 'NR == 1 { print "base signed" }
        NR > 1 { print 1, ($5 > 0.1 && $5 < 0.9 && n < 200 ? (n++ < 100 ? 1 : -1) : 0) }' \
        plain.1.frq >zero.annot
    ldsc-score --bfile panel.1 --ld-wind-cm 1 --annot zero.annot --out zero
    [ "$(cut -f 2 zero.l2.M_5_50)" = 1e-09 ]
    job=(--h2 a.sumstats --ref-ld zero --w-ld plain.1 --overlap-annot --frqfile plain.1)
    printf '437 0\n' >exact && mv zero.l2.M_5_50 nudged && cp exact zero.l2.M_5_50
    ldsc-h2 "${job[@]}" --out exact
    cp nudged zero.l2.M_5_50
    ldsc-h2 "${job[@]}" --all-enrichments --out ours
    agree ours.tau exact.tau
    [ -z "${LDSC:-}" ] || run_ldsc "${job[@]}" --out theirs
    [ -z "${LDSC:-}" ] || agree ours.results theirs.results
}

@test "many traits give what each gives alone, and a meta-analysis" {
    ldsc-h2 a.sumstats b.sumstats.gz --ref-ld-chr model. "${OVERLAP[@]}" --out both -t 2
    ldsc-h2 b.sumstats.gz --ref-ld-chr model. "${OVERLAP[@]}" --out b
    cmp both.b.results b.results
    [ "$(column trait both.h2 | xargs) $(cell both.meta gene traits)" = "a b 2" ]
    mean=$(awk -v spread="$(cell both.meta gene between_traits_sd)" '/gene/ {
        w = 1 / ($6 * $6 + spread * spread); s += w * $5; t += w } END { print s / t }' both.tau)
    holds "($(cell both.meta gene tau_star) / $mean - 1) ^ 2 < 1e-7"
    refused 1 "the same name" ldsc-h2 a.sumstats ./a.sumstats --ref-ld-chr model. "${WEIGHTS[@]}"
}

@test "any chromosomes will do, and their neighbours are not taken for more" {
    ldsc-h2 a.sumstats --ref-ld-chr model. "${OVERLAP[@]}" --out expected
    for names in "7 38" "2L X" "scaffold_9 scaffold_10"; do
        read -r first second <<<"$names"
        mkdir "$first"
        for file in {model,plain}.1.*; do cp "$file" "$first/${file/.1./.$first.}"; done
        for file in {model,plain}.2.*; do cp "$file" "$first/${file/.2./.$second.}"; done
        for file in model.2.*; do cp "$file" "$first/${file/.2./.2_old.}"; done
        (cd "$first" && ldsc-h2 ../a.sumstats --ref-ld-chr model.@ "${OVERLAP[@]}" --out found)
        agree "$first/found.results" expected.results
    done
    mkdir many
    gzip -dc plain.?.l2.ldscore.gz | awk -v OFS='\t' '$1 == "CHR" { header = $0; next }
        { $1 = 1 + int(n / 37); $3 = ++n; file = "many/" $1 ".l2." }
        !seen[$1]++ { print header > (file "ldscore"); print ($1 == 30 ? 860 : 0) > (file "M_5_50") }
        { print > (file "ldscore") }'
    ldsc-h2 a.sumstats --ref-ld-chr many/ --w-ld-chr many/ |
        cmp - <(ldsc-h2 a.sumstats --ref-ld-chr plain. "${WEIGHTS[@]}")
}

@test "order, missing values, repeats and strangers among the statistics change nothing" {
    ldsc-h2 --ref-ld-chr model. "${WEIGHTS[@]}" <a.sumstats >expected
    {
        printf 'SNP\tA1\tA2\tZ\tN\nrs1_1\t\t\t\t\nrs1_2\tA\tC\tNA\t9\nrs0\tA\tC\t1\t9\n'
        tail -n +2 a.sumstats | sort -r
        printf 'rs1_1\tA\tC\t5\t9\n'
    } | ldsc-h2 --ref-ld-chr model. "${WEIGHTS[@]}" 2>messages | cmp - expected
    grep -q "2 SNPs with a missing value, 1 without LD scores and 1 repeated" messages
}

@test "a constant score is left out; collinear or mismatched ones are refused" {
    for c in 1 2; do
        awk '{ print (NR == 1 ? "none" : 0) "\t" $0 }' model.$c.annot >padded.$c.annot
        awk '{ print (NR == 1 ? "rest" : 1 - $2) }' model.$c.annot >rest.$c.annot
        ldsc-score --bfile panel.$c --ld-wind-cm 1 --annot padded.$c.annot --out padded.$c
        ldsc-score --bfile panel.$c --ld-wind-cm 1 --annot rest.$c.annot --out rest.$c
        ldsc-score --bfile panel.$c --ld-wind-cm 1 --maf 0.1 --out fewer.$c
    done
    ldsc-h2 a.sumstats --ref-ld-chr model. "${OVERLAP[@]}" --out expected
    ldsc-h2 a.sumstats --ref-ld-chr padded. "${OVERLAP[@]}" --out padded
    agree padded.results expected.results
    job=(ldsc-h2 a.sumstats "${OVERLAP[@]}" --out bad --ref-ld-chr)
    refused 1 "is a combination of the other" "${job[@]}" model.,rest.
    refused 1 "must list the same SNPs" "${job[@]}" model.,fewer.
    refused 1 "cannot find absent.@.l2.ldscore" "${job[@]}" absent.
    refused 1 "no SNP ID in common" "${job[@]}" model. <(sed 's/^rs/ss/' a.sumstats)
    refused 1 "must name SNP, Z and N" "${job[@]}" model. <(cut -f 1-4 a.sumstats)
    cp plain.1.frq plain.2.frq
    refused 1 "must match one for one" "${job[@]}" model.,age. --h2 b.sumstats.gz
    rm model.2.l2.ldscore.gz
    refused 1 "cannot find model.2.l2.ldscore" "${job[@]}" model.,age.
    [ -z "$(find . -name 'bad*')" ]
}

@test "a chromosome whose scores are missing is an error, not a smaller h2" {
    rm model.2.l2.*
    refused 1 "chromosome 2 has weights but no LD scores" \
        ldsc-h2 --ref-ld-chr model. "${WEIGHTS[@]}" a.sumstats
}

@test "a chromosome beyond 22 counts only if the trait has SNPs on it" {
    gzip -dc plain.2.l2.ldscore.gz | sed 's/^2\trs2/23\trs23/' >plain.23.l2.ldscore
    cp plain.2.l2.M_5_50 plain.23.l2.M_5_50
    job=(ldsc-h2 --ref-ld-chr plain. "${WEIGHTS[@]}")
    [ "$("${job[@]}" a.sumstats | summary)" = "0.2973 0.1005 1.3153 0.2016 2.2226" ]
    sed 's/^rs2_/rs23_/' a.sumstats >x.sumstats
    holds "$("${job[@]}" x.sumstats | column h2) > 0.44"
    refused 1 "separate runs" "${job[@]}" a.sumstats x.sumstats
}

@test "what is not a Z score is refused" {
    job=(ldsc-h2 --ref-ld-chr plain. "${WEIGHTS[@]}")
    refused 1 "betas" "${job[@]}" <(awk 'NR > 1 { $4 /= 100 } 1' a.sumstats)
    refused 1 "odds ratios" "${job[@]}" <(awk 'NR > 1 { $4 = exp($4 / 100) } 1' a.sumstats)
}

@test "ldsc's other spellings work, or are refused by name" {
    job=(ldsc-h2 a.sumstats "${WEIGHTS[@]}" --ref-ld-chr)
    "${job[@]}" model.,age. >expected
    HOME=$PWD "${job[@]}" model.,~/age. | cmp - expected
    refused 1 "--two-step works with one" "${job[@]}" model. --two-step 30
    refused 2 "--two-step" "${job[@]}" plain. --two-step 30 --no-intercept
    size=$(cat plain.?.l2.M_5_50 | awk '{ sum += $1 } END { print 2 * sum }')
    holds "($("${job[@]}" plain. --M "$size" | column h2) - 2 * 0.2973) ^ 2 < 1e-7"
    refused 1 "each of the 4" "${job[@]}" model. --M 1,2
    echo '9 9 9 9' >model.1.l2.M_5_50
    refused 1 "in the M files" "${job[@]}" model. "${OVERLAP[@]:2}" --out bad
    rm age.1.l2.ldscore.gz
    printf 'BZh91AY&SY%032d' 0 >age.1.l2.ldscore.bz2
    refused 1 "bzip2" "${job[@]}" age.
}
