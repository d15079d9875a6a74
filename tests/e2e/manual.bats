#!/usr/bin/env bats
# Every example in the README and the man pages, as it is written. One that names a new file needs
# a stand-in for it in manual.bash.

load common
load fanout
load ldsc
load manual

setup_file() {
    ! is_sanitized || return 0
    cd "$BATS_FILE_TMPDIR" || return
    ln -s "$EXAMPLES" examples
    stock_variants
    stock_results
    stock_heritability
}

setup() {
    skip_if_sanitized
    cd "$BATS_TEST_TMPDIR" && mkdir found
}

# run_examples PAGE...: run each in a fresh copy of the stand-ins, and fail after the last if any did.
run_examples() {
    local example missing run failed=()
    extract_examples "$PWD/found" "$@"
    for example in "$PWD"/found/*; do
        missing=$(lacks "$example" | xargs)
        [ -z "$missing" ] || { echo "# skipped ${example##*/}: no $missing" >&3 && continue; }
        run=(bash -e -o pipefail)
        ! is_python "$example" || run=(env PYTHONPATH="$ROOT/common/python" python3)
        rm -rf work
        cp -a "$BATS_FILE_TMPDIR" work
        (cd work && "${run[@]}" "$example" </dev/null >/dev/null 2>../said) && continue
        failed+=("${example##*/}")
        cat "$example" said
    done
    echo "failed: ${failed[*]}"
    [ ${#failed[@]} -eq 0 ]
}

@test "the README's examples run" {
    run_examples "$ROOT/README.md"
    grep -q datevar found/*
}

@test "the man pages' examples run, and every tool has one" {
    run_examples "$ROOT"/man/*
    for page in "$ROOT"/man/*.1; do compgen -G "found/${page##*/}:*"; done
}

@test "the files of the source that the manuals name exist" {
    grep -ohE '\b(examples|tools|common|tests)/[A-Za-z0-9_./-]*[A-Za-z0-9]' "$ROOT/README.md" \
        "$ROOT"/man/* | sort -u >named
    (cd "$ROOT" && xargs ls -d) <named
}

@test "an example that fails in any line or stage is noticed" {
    printf '%s\n' '.Sh EXAMPLES' '.Dl datevar-pool CEU.tsv' '.Bd -literal' 'vcf2pairs --bad \e' \
        '    data.vcf.gz | cat' 'true' '.Ed' >new.1
    run ! run_examples new.1
    [ "${lines[-1]}" = "failed: new.1:3" ]
}
