#!/usr/bin/env bash
# For make deb: deb.sh coalpipe-VERSION.tar.gz. Leaves the packages beside the tarball.
set -euo pipefail
name=$(basename "$1" .tar.gz)
if ! command -v dpkg-buildpackage >/dev/null; then
    echo "deb.sh: no dpkg-buildpackage; on Debian or Ubuntu, run: .ci/packages build deb" >&2
    exit 1
fi

cd "$(dirname "$1")"
rm -rf deb coalpipe_*.deb libcoalpipe-dev_*.deb
mkdir deb
tar -xf "$name.tar.gz" -C deb
cd "deb/$name"
cp -R tools/package/debian .
{ echo "Copyright and licence of coalpipe:" && echo && cat LICENSE; } >debian/copyright
cat >debian/changelog <<END
coalpipe (${name#coalpipe-}-1) unstable; urgency=medium

  * Release ${name#coalpipe-}.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R -u -r LICENSE)
END

# The calling make's settings are not the package's.
env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u LIBDIR dpkg-buildpackage --build=binary --no-sign
mv ../*.deb ../..
