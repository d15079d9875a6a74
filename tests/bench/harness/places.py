"""Where programs, data and peers are."""

import functools
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .report import note

ROOT = Path(__file__).resolve().parents[3]
BIN = ROOT / "build" / "bin"
CACHE = Path(os.environ.get("COALPIPE_BENCH_CACHE", ROOT / "build" / "bench")).resolve()

os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
sys.path.insert(0, str(ROOT / "common" / "python"))


class Skipped(Exception):
    """Something that a benchmark needs is absent."""


def public_data(name: str) -> Path:
    path = Path(os.environ.get("COALPIPE_DATA", ROOT.parent / "shared" / "data"), name)
    if not path.exists():
        raise Skipped(f"COALPIPE_DATA has no {name}")
    return path.resolve()


@functools.cache
def peer(variable: str) -> str | None:
    """The value of an environment variable that names a peer; says once if there is none."""
    if not os.environ.get(variable):
        note(f"{variable} is not set, so that peer is skipped.")
    return os.environ.get(variable) or None


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="coalpipe-bench-") as name:
        yield Path(name)
