#!/usr/bin/env bash
# Install what is missing, build, and run every test: plain, and under ASan and UBSan.
set -euo pipefail
cd "$(dirname "$0")/.."
.ci/packages build test
# One job more than there are cores, since many tests wait for their files and pipes.
options=(--silent --no-print-directory --output-sync --keep-going -j $(($(nproc) + 1)))
make "${options[@]}" all fit
make "${options[@]}" test
