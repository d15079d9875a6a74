#!/usr/bin/env bash
# For make install and make uninstall: install.sh install|remove TOOL...
# Both walk the same list of files, so that the second removes what the first wrote, and no more.
# It keeps to bash 3.2 and to the options that the tools of macOS and BusyBox have too.
set -euo pipefail
umask 022
action=$1
shift

# The shell may have left a ~ as it was, and make runs where the Makefile is.
absolute() {
    local path=${1/#\~\//$HOME/} clean='' part
    [[ $path == /* ]] || path=$PWD/$path
    while IFS= read -r -d / part; do
        case $part in
        '' | .) ;;
        ..) clean=${clean%/*} ;;
        *) clean+=/$part ;;
        esac
    done <<<"$path/"
    echo "$clean"
}
prefix=$(absolute "${PREFIX:-/}")
libdir=${LIBDIR:-lib}
[[ $libdir == [/~]* ]] || libdir=$prefix/$libdir
libdir=$(absolute "$libdir")
root=${DESTDIR:+$(absolute "$DESTDIR")}
share=$root$prefix/share

# put MODE SOURCE DESTINATION
put() {
    if [[ -e $3 || -L $3 ]]; then rm -f "$3"; fi
    [ "$action" = install ] || return 0
    [ -d "${3%/*}" ] || mkdir -p "${3%/*}"
    install -m "$1" "$2" "$3"
}

# write MODE DESTINATION COMMAND...: put what the command prints.
write() {
    "${@:3}" >"$scratch"
    put "$1" "$scratch" "$2"
}

# Python finds the package beside the script, wherever the prefix has been moved to.
launcher() {
    cat <<END
#!/bin/sh
exec $PYTHON "\$(dirname "\$(readlink -f "\$0")")/../share/coalpipe/python/$1.py" "\$@"
END
}

pkg_config() {
    local escape='s/[][ "'\''\\#$&;|<>()*?]/\\&/g'
    cat <<END
includedir=$(sed "$escape" <<<"$prefix/include")
libdir=$(sed "$escape" <<<"$libdir")

Name: coalpipe
Description: Read and write coalpipe's streams of pairwise coalescence times
Version: $VERSION
Cflags: -I\${includedir}
Libs: -L\${libdir} -lcoalpipe ${SEARCH_FLAGS:+$SEARCH_FLAGS }-lhts -lzstd -ldeflate -lm -pthread
END
}

programs() {
    for tool; do
        if [ -e "tools/$tool.py" ]; then
            put 644 "tools/$tool.py" "$share/coalpipe/python/$tool.py"
            write 755 "$root$prefix/bin/$tool" launcher "$tool"
        else
            put 755 "$BUILD/bin/$tool" "$root$prefix/bin/$tool"
        fi
        put 644 tools/package/completion.bash "$share/bash-completion/completions/$tool"
    done
}

libraries() {
    put 644 common/public/coalpipe.h "$root$prefix/include/coalpipe.h"
    put 644 "$BUILD/lib/libcoalpipe.a" "$root$libdir/libcoalpipe.a"
    write 644 "$root$libdir/pkgconfig/coalpipe.pc" pkg_config
    find common/python -name '*.py' | while IFS= read -r file; do
        put 644 "$file" "$share/coalpipe/${file#common/}"
    done
}

documents() {
    for page in man/*.[1-8]; do put 644 "$page" "$share/man/man${page##*.}/${page#man/}"; done
    find README.md CHANGELOG.md LICENSE examples -type f | while IFS= read -r file; do
        [[ $file != */quickstart.sh && $file != *.pyc ]] || continue
        put "$([ -x "$file" ] && echo 755 || echo 644)" "$file" "$share/doc/coalpipe/$file"
    done
}

# Folders that other software shares, such as bin, stay even if empty.
remove_folders() {
    for folder in "$share/coalpipe" "$share/doc/coalpipe"; do
        [ -d "$folder" ] || continue
        find "$folder" -path '*/__pycache__/*.pyc' -exec rm {} +
        find "$folder" -depth -type d -empty -exec rmdir {} \;
    done
}

scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT
programs "$@"
libraries
documents
[ "$action" = install ] || remove_folders
