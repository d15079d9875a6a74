#!/usr/bin/env bats
# make install, make uninstall and bash completion. .ci/installed checks the tarball and packages.

load common

setup_file() {
    export INSTALLED="$BATS_FILE_TMPDIR/a lab's tools"
    make_here install PREFIX="$INSTALLED" DESTDIR= LIBDIR=
}

# completions WORD...: what bash is offered for the last word. Nothing means file names.
completions() {
    local PATH=$INSTALLED/bin:$PATH COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY function
    # shellcheck disable=SC1090 # tools/package/completion.bash
    source "$INSTALLED/share/bash-completion/completions/$1"
    function=$(complete -p "$1" | grep -e '-o default' | awk '{ print $(NF - 1) }')
    "$function" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[COMP_CWORD - 1]}"
    echo "${COMPREPLY[*]}"
}

@test "every tool has its manual, the one version, and completes each option in its help" {
    version=$(sed -n 's/^Version: //p' "$INSTALLED/lib/pkgconfig/coalpipe.pc")
    for path in "$INSTALLED"/bin/*; do
        tool=${path##*/}
        [ -s "$INSTALLED/share/man/man1/$tool.1" ]
        [ ! -e "$ROOT/tools/$tool.py" ] || command -v python3 >/dev/null || continue
        [[ $("$path" --version) == "$tool "*"${version:?}" ]]
        listed=$("$path" --help | grep -E '^ {2,6}-' | sed -E 's/^[^,]*, --/--/; s/^ +//; s/ .*//')
        [ "$(completions "$tool" --)" = "$(xargs <<<"$listed")" ]
    done
}

@test "completion offers fixed choices, and otherwise files" {
    [ "$(completions vcf2pairs --ma)" = "--map --map-unit" ]
    [ "$(completions vcf2pairs --map-unit '')" = "auto cM M" ]
    [ "$(completions datevar -O '')" = "table annotate vcf bcf" ]
    [ "$(completions gsmc-forward --model = f)" = flow ]
    [ "$(completions vcf2pairs --within --see)" = --seed ]
    [ -z "$(completions vcf2pairs --map '')" ]
    [ -z "$(completions vcf2pairs --within '')" ]
}

@test "completion follows the Python tools' subcommands" {
    command -v python3 >/dev/null || skip "no Python"
    [ "$(completions coalpipe-plot s)" = "scan saliency" ]
    [ "$(completions coalpipe-plot pair --tru)" = --truth ]
    [ -z "$(completions coalpipe-plot pair '')" ]
    [ "$(completions coalpipe-simulate --species '')" = "any human other" ]
}

@test "a staged install names its final place, and uninstall removes just what it wrote" {
    places=(DESTDIR="$PWD/a stage" PREFIX=/opt/lab LIBDIR=/opt/lab/lib/multiarch)
    lab="a stage/opt/lab"
    mkdir -p "$lab"/{bin,share/coalpipe,share/man/man8}
    touch "$lab"/{bin/other,share/coalpipe/mine.model}
    find "a stage" -type f | sort >before
    (umask 077 && make_here install "${places[@]}")

    grep -x libdir=/opt/lab/lib/multiarch "$lab/lib/multiarch/pkgconfig/coalpipe.pc"
    run ! grep -rIF -e "$PWD" -e "$ROOT/" "$lab"
    [ -z "$(find "$lab" -newer before ! -perm -444)" ]
    if command -v python3 >/dev/null; then "$lab/bin/coalpipe-plot" --version; fi

    make_here uninstall "${places[@]}"
    find "a stage" ! -type d | sort | diff - before
    [ -d "$lab/share/man/man8" ]
    [ "$(find "$lab" -path '*/coalpipe/*')" = "$lab/share/coalpipe/mine.model" ]
}
