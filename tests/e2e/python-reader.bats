#!/usr/bin/env bats

load common
load truth

setup() {
    need_python numpy zstandard
    export PYTHONPATH=$ROOT/common/python
    cd "$BATS_TEST_TMPDIR" || return
}

@test "the reader agrees with pairs-view, on raw and compressed streams" {
    pairs_of -s S0,S1,S2 --stride 700 --at-sites | gsmc-forward | gsmc-backward -o stream.zst
    pairs-view --shape-rate stream.zst >table.tsv
    python3 "$ROOT/tests/support/check_reader.py" stream.zst table.tsv
    truth -s S0,S1 >stream
    pairs-view stream >table.tsv
    python3 "$ROOT/tests/support/check_reader.py" - table.tsv <stream
}

@test "a stream cut anywhere raises an error" {
    truth -s S0 -r chr1:1-20000 >stream
    pairs_of -s S0 -r chr1:1-20000 -o stream.zst
    python3 - <<'PYTHON'
import io
from coalpipe.stream import Stream, StreamError

for path in ("stream", "stream.zst"):
    whole = open(path, "rb").read()
    assert list(Stream(io.BytesIO(whole)).tiles())
    for size in {*range(0, len(whole), 61), *range(len(whole) - 30, len(whole))}:
        try:
            list(Stream(io.BytesIO(whole[:size])).tiles())
        except StreamError:
            continue
        raise SystemExit(f"{path} cut to {size} of {len(whole)} bytes passed for whole")
PYTHON
}

@test "NumPy loads the array of pairs-view, and pairs-import takes NumPy's" {
    labels=(--pair-labels rows.tsv --position-labels columns.tsv)
    truth -s S0,S1 >stream
    pairs-view -o tmrca.npy "${labels[@]}" stream
    python3 -c '
import numpy as np
from coalpipe.stream import Stream

array = np.load("tmrca.npy")
np.testing.assert_array_equal(array, np.hstack([tile.mean for tile in Stream("stream").tiles()]))
np.save("other.npy", np.asfortranarray(array, float))'
    pairs_of -s S0,S1 | pairs-import --npy other.npy "${labels[@]}" | pairs-view | cmp - <(pairs-view stream)
}
