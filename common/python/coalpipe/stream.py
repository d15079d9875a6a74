"""Read a coalpipe stream into NumPy arrays, tile by tile. The format is in coalpipe-stream(5).

    from coalpipe.stream import Stream

    with Stream("posteriors.zst") as stream:  # "-" is standard input
        for tile in stream.tiles():
            print(tile.chunk.contig, tile.chunk.positions[0], tile.mean.mean())

A damaged or unfinished stream raises StreamError. Compressed ones need the zstandard package.
"""

import os
import re
import struct
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

MAGIC = b"\x89COAL\r\n\x1a"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ZSTD_SKIPPABLE = re.compile(rb"[\x50-\x5f]\x2a\x4d\x18")
ZSTD_WINDOW = 1 << 31  # that of zstd --long=31
VERSION = 2
TRUNCATED = "the stream is truncated: the stage that wrote it did not finish"
READ_STEP, PACKED_STEP = 1 << 24, 1 << 14
CONTENTS = ("pairs", "checkpoints", "TMRCAs", "summaries")
PAIR_CHOICES = ("all", "within", "against", "listed", "random", "near")
PLANE_SHAPE, PLANE_BREAKPOINT = 1, 2
LISTED_KINDS = 3  # sites and grid points
SITE = np.dtype([("position", "<i8"), ("rest", "<u4", 4)])
POINT = np.dtype([("position", "<i8"), ("kinds", "<u4"), ("site", "<u4")])
KNOT_SIZE, GAP_SIZE, VARIANT_SIZE = 16, 24, 48

MEANS = np.exp2(np.arange(1 << 16) / 2048 - 4).astype(np.float32)
MEANS[0] = np.nan
SHAPES = np.exp2(np.arange(1 << 8) / 16 - 3).astype(np.float32)

Floats = NDArray[np.float32]


class StreamError(Exception):
    """The stream cannot be read; the message says why."""


@dataclass(frozen=True)
class Header:
    content: str
    planes: int
    method: str
    mu: float
    ne: float
    history: NDArray[np.float64]  # rows of generation and diploid size
    samples: list[str]
    pair_choice: str
    stride: int
    shards: int
    held: list[int]  # the shards in this stream, from 1
    region: str
    commands: list[str]

    @property
    def haplotypes(self) -> list[str]:
        return [f"{sample}.{copy}" for sample in self.samples for copy in (0, 1)]


@dataclass(frozen=True)
class Chunk:
    """Positions count from 1, as in a VCF, and intervals include both ends."""

    contig: str
    start: int
    end: int
    positions: NDArray[np.int64]  # where TMRCAs are given: those that pairs-view lists
    callable: NDArray[np.int64]  # rows of start and end; this and the sites include the flanks
    site_positions: NDArray[np.int64]
    genotypes: Callable[[], NDArray[np.int8]]
    """Haplotypes by sites: 1 for the derived (or minor) allele, 0 for others, -1 if missing."""


@dataclass(frozen=True)
class Tile:
    """Up to 64 pairs. The planes are pairs by chunk.positions, or None if the stream lacks them."""

    chunk: Chunk
    pairs: NDArray[np.uint32]  # rows of two indices into header.haplotypes
    near: bool  # chosen for being alike, so no fair sample of the pairs
    mean: Floats | None  # in generations; NaN for none
    shape: Floats | None  # of the gamma posterior, whose rate is shape / mean
    breakpoint: Floats | None  # the chance that the TMRCA changed since the position before


class _Fields:
    """A record's payload, read from left to right."""

    def __init__(self, payload: bytes) -> None:
        self.rest = memoryview(payload)

    def take(self, size: int) -> memoryview:
        if size > len(self.rest):
            raise StreamError("the stream is damaged: a record is too short for its contents")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def numbers(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def count(self) -> int:
        return int(self.numbers("I")[0])

    def array(self, dtype: DTypeLike, count: int | None = None) -> NDArray[Any]:
        size = np.dtype(dtype).itemsize * (self.count() if count is None else count)
        return np.frombuffer(self.take(size), dtype)

    def skip(self, item_size: int) -> None:
        self.take(item_size * self.count())

    def text(self) -> str:
        return str(self.take(self.count()), "utf-8", "surrogateescape")

    def texts(self) -> list[str]:
        return [self.text() for _ in range(self.count())]


def _read_bits(data: _Fields, rows: int, columns: int) -> Callable[[], NDArray[np.int8]]:
    """A matrix of carriers and one of missing calls, to be unpacked when they are wanted."""
    shape = rows, (columns + 63) // 64 * 8
    planes = [data.array("u1", shape[0] * shape[1]).reshape(shape)]
    if data.take(1)[0]:
        planes.append(data.array("u1", planes[0].size).reshape(shape))

    def unpack() -> NDArray[np.int8]:
        calls, *missing = (
            np.unpackbits(bits, 1, columns, "little").view(np.int8) for bits in planes
        )
        return calls - missing[0] if missing else calls

    return unpack


def _read_alleles(data: _Fields, haplotypes: int, sites: int) -> Callable[[], NDArray[np.int8]]:
    _expect(data.count() == sites, "genotypes")
    if not sites:
        return lambda: np.zeros((haplotypes, 0), np.int8)
    starts = data.array("(2,)<u4", sites + 1).astype(np.int64)
    listed = data.array("<u4", starts[-1, 1])
    rows, lengths = np.diff(starts, axis=0).T
    sound = not starts[0].any() and np.all(lengths >= 0) and np.all(rows == (lengths == 0))
    _expect(sound and np.all(listed < haplotypes), "genotypes")
    common = _read_bits(data, starts[-1, 0], haplotypes)

    def unpack() -> NDArray[np.int8]:
        calls = np.zeros((haplotypes, sites), np.int8)
        calls[:, rows > 0] = common().T
        calls[listed, np.repeat(np.arange(sites), lengths)] = 1
        return calls

    return unpack


class _Unpacked:
    """The contents of zstd frames. zstandard's own reader lets a frame lack its checksum."""

    def __init__(self, start: bytes, read_more: Callable[[int], bytes]) -> None:
        import zstandard

        self.zstd = zstandard.ZstdDecompressor(max_window_size=ZSTD_WINDOW)
        self.error = zstandard.ZstdError
        self.frame = self.zstd.decompressobj()
        self.packed, self.read_more, self.ready = start, read_more, memoryview(b"")

    def read(self, size: int) -> bytes:
        while not self.ready:
            if not (packed := self.packed or self.read_more(PACKED_STEP)):
                if not self.frame.eof:
                    raise StreamError(TRUNCATED)
                break
            if self.frame.eof:
                self.frame = self.zstd.decompressobj()
            try:
                self.ready = memoryview(self.frame.decompress(packed))
            except self.error as error:
                raise StreamError(f"the stream is damaged: {error}") from error
            self.packed = self.frame.unused_data
        taken, self.ready = self.ready[:size], self.ready[size:]
        return bytes(taken)


def _expect(sound: object, what: str) -> None:
    if not sound:
        raise StreamError(f"the stream is damaged: bad {what}")


def _breakpoints(codes: NDArray[np.uint8], rows: NDArray[np.int64]) -> Floats:
    """Each row's chance goes to the first position at or after it."""
    unchanged = np.ones((len(rows), codes.shape[1]), np.float32)
    used, first = np.unique(rows, return_index=True)
    if len(used):
        stays = 1 - codes[: used[-1] + 1].astype(np.float32) / 255
        unchanged[first] = np.multiply.reduceat(stays, np.append(0, used[:-1] + 1))
    return (1 - unchanged).T


class Stream:
    def __init__(self, source: str | os.PathLike[str] | BinaryIO = "-") -> None:
        """From a path, or from a binary file, which is left open."""
        with ExitStack() as stack:
            if isinstance(source, str | os.PathLike):
                source = (
                    sys.stdin.buffer if source == "-" else stack.enter_context(open(source, "rb"))
                )
            self._read_some: Callable[[int], bytes] = source.read
            self._crc, self._summing, self._stages = 0, True, -1
            self._seal, self._verified = b"", False
            self._open()
            self.header = self._read_header()
            self._stages = len(self.header.commands)
            self._summing = self._seal == struct.pack("<I", self._stages)
            self._owned = stack.pop_all()

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._owned.close()

    def tiles(self) -> Iterator[Tile]:
        """Every tile, chunk by chunk. The stream was whole only if this runs to its end."""
        chunks = 0
        while (record := self._record("CHNK", "DONE"))[0] == "CHNK":
            contig = record[1].text()
            start, end, pairs = record[1].numbers("qqQ")
            chunk, listed = self._read_data(contig, start + 1, end)
            row_count, rows = self._read_rows(listed)
            while pairs:
                tile = self._read_tile(chunk, row_count, rows)
                pairs -= len(tile.pairs)
                _expect(pairs >= 0, "batch")
                yield tile
            chunks += 1
        _expect(record[1].numbers("Q") == (chunks,) and not self._read(1), "end")
        _expect(self._verified or not self._summing, "checksum")

    def _open(self) -> None:
        start = self._read(len(ZSTD_MAGIC))
        if start == ZSTD_MAGIC or ZSTD_SKIPPABLE.match(start):
            self._crc = 0
            self._read_some, start = _Unpacked(start, self._read_some).read, b""
        if start + self._read(len(MAGIC) - len(start)) != MAGIC:
            raise StreamError("this is not a coalpipe stream")
        if (version := _Fields(self._read_exactly(4)).count()) not in range(1, VERSION + 1):
            raise StreamError(f"the stream has version {version}, and this reads up to {VERSION}")
        self._version = version

    def _read(self, size: int) -> bytes:
        """Memory grows only as bytes arrive, so a false length costs nothing."""
        parts = []
        while size and (part := self._read_some(min(size, READ_STEP))):
            parts.append(part)
            size -= len(part)
        data = b"".join(parts)
        if self._summing:
            self._crc = zlib.crc32(data, self._crc)
        return data

    def _read_exactly(self, size: int) -> bytes:
        if len(data := self._read(size)) < size:
            raise StreamError(TRUNCATED)
        return data

    def _record(self, *kinds: str) -> tuple[str, _Fields]:
        """The next required record, which must be of one of these kinds."""
        self._verified = False
        while True:
            crc = self._crc
            kind, size = struct.unpack("<4sI", self._read_exactly(8))
            optional = kind[:1].islower()
            _expect(optional or kind.decode("latin-1") in kinds, f"record in place of {kinds[0]}")
            payload = self._read_exactly(size)
            if not optional:
                return kind.decode(), _Fields(payload)
            if kind == b"seal":
                self._seal = payload
            elif kind == b"csum" and size == 8:
                stages, written = struct.unpack("<II", payload)
                if stages == self._stages:
                    _expect(self._summing and written == crc, "checksum")
                    self._verified = True

    def _read_header(self) -> Header:
        head, part = self._record("HEAD")[1], self._record("PART")[1]
        content, planes = head.numbers("II")
        method = head.text()
        head.skip(1)
        mu, ne = head.numbers("dd")
        history = head.array("(2,)<f8")
        samples = head.texts()
        choice, _, stride = head.numbers("IQI")
        _expect(content < len(CONTENTS) and choice < len(PAIR_CHOICES) and samples, "header")
        return Header(
            content=CONTENTS[content],
            planes=planes,
            method=method,
            mu=mu,
            ne=ne,
            history=history,
            samples=samples,
            pair_choice=PAIR_CHOICES[choice],
            stride=stride,
            shards=part.count(),
            held=(part.array("<u4") + 1).tolist(),
            region=part.text(),
            commands=part.texts(),
        )

    def _read_data(self, contig: str, start: int, end: int) -> tuple[Chunk, NDArray[np.bool_]]:
        """The chunk, and which of its points are listed."""
        data, haplotypes = self._record("DATA")[1], 2 * len(self.header.samples)
        data.skip(KNOT_SIZE)
        observed = data.array("(2,)<i8") + [1, 0]
        data.skip(GAP_SIZE)
        sites, points = data.array(SITE)["position"] + 1, data.array(POINT)
        data.skip(VARIANT_SIZE)
        data.skip(1)
        data.take(haplotypes)
        read = _read_bits if self._version == 1 else _read_alleles
        genotypes = read(data, haplotypes, len(sites))
        listed = points["kinds"] & LISTED_KINDS > 0
        positions = points["position"][listed] + 1
        return Chunk(contig, start, end, positions, observed, sites, genotypes), listed

    def _read_rows(self, listed: NDArray[np.bool_]) -> tuple[int, NDArray[np.int64]]:
        """How many rows a stored tile has, and the row of each listed point."""
        result = self._record("RSLT")[1]
        if self.header.content != "TMRCAs":
            return 0, np.empty(0, np.int64)
        count = result.count()
        rows = result.array("<u4", len(listed)).astype(np.int64)
        _expect(np.all(rows < count) and np.all(np.diff(rows) >= 0), "rows")
        return count, rows[listed]

    def _read_tile(self, chunk: Chunk, row_count: int, rows: NDArray[np.int64]) -> Tile:
        batch = self._record("BTCH")[1]
        count, role, checkpoint_size = batch.numbers("III")
        pairs = batch.array("(2,)<u4", count)
        _expect(count and pairs.max() < 2 * len(self.header.samples), "pair")
        batch.take(checkpoint_size)
        if self.header.content != "TMRCAs":
            return Tile(chunk, pairs, bool(role), None, None, None)

        def plane(dtype: str) -> NDArray[Any]:
            return batch.array(dtype, row_count * count).reshape(row_count, count)

        planes = self.header.planes
        mean = MEANS.take(plane("<u2")[rows]).T
        shape = SHAPES.take(plane("u1")[rows]).T if planes & PLANE_SHAPE else None
        changes = _breakpoints(plane("u1"), rows) if planes & PLANE_BREAKPOINT else None
        return Tile(chunk, pairs, bool(role), mean, shape, changes)
