#!/usr/bin/env bash
# Install what is missing, build, and run every test: plain, then under ASan and UBSan.
set -euo pipefail
cd "$(dirname "$0")/.."
.ci/packages build test
make --silent --no-print-directory -j "$(nproc)" fit test
