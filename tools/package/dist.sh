#!/usr/bin/env bash
# For make dist: dist.sh NAME.tar.gz. The same sources and date give the same bytes. The date is
# SOURCE_DATE_EPOCH, or the last commit's, or, in an unpacked tarball, that tarball's. It needs
# GNU tar, which TAR may name.
set -euo pipefail
tarball=$1

if [ -e .git ]; then
    date=$(git log -1 --format=%ct)
    sources() { git ls-files -z; }
else
    date=$(date -r LICENSE +%s)
    sources() {
        find .ci .clang-* .gitignore .ruff.toml [A-Z]*.md LICENSE Makefile pyproject.toml \
            common examples kernels man tests tools -name __pycache__ -prune -o ! -type d -print0
    }
fi

trap 'rm -f "$tarball.partial"' EXIT
sources | LC_ALL=C sort -z |
    "${TAR:-tar}" --create --null --files-from=- --format=gnu --mtime="@${SOURCE_DATE_EPOCH:-$date}" \
        --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX,a-st \
        --transform="s,^,$(basename "$tarball" .tar.gz)/,S" |
    gzip -9 -n >"$tarball.partial"
mv "$tarball.partial" "$tarball"
