"""From the options of coalpipe-plot to its file."""

import io
import os
import stat
import sys
from argparse import Namespace
from pathlib import Path

import matplotlib

from . import PlotError, ages, history, matrix, pair, saliency, scan, style, tree
from .tables import split_name

KINDS = {
    "pair": pair,
    "scan": scan,
    "matrix": matrix,
    "tree": tree,
    "ages": ages,
    "history": history,
    "saliency": saliency,
}
NO_DATE: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
PICTURE_STARTS = (b"\x89PNG", b"<?xml", b"%PDF")
MOST_PIXELS = 100_000_000


def render(options: Namespace) -> bytes:
    picture = io.BytesIO()
    with matplotlib.rc_context(style.SETTINGS):
        figure = KINDS[options.kind].draw(options)
        if figure.get_size_inches().prod() * options.dpi**2 > MOST_PIXELS:
            raise PlotError(
                f"over {MOST_PIXELS:,} pixels: lower --size, which is in inches, or --dpi"
            )
        if options.title is not None:
            figure.suptitle(options.title)
        figure.savefig(
            picture, format=options.format, dpi=options.dpi, metadata=NO_DATE[options.format]
        )
    return picture.getvalue()


def write_whole(path: Path, data: bytes) -> None:
    """The file takes its name only once it is whole. A device or a pipe is written directly."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    path = path.resolve()
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        temporary.write_bytes(data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def input_paths(options: Namespace) -> list[str]:
    given = vars(options)
    paths = [split_name(source)[1] for source in given.get("tables", [])]
    others = ("table", "truth", "classes", "genes", "leaves", "populations")
    return paths + [given[name] for name in others if given.get(name)]


def regular_file(path: str, descriptor: int) -> os.stat_result | None:
    """`descriptor` is what a path of "-" stands for."""
    try:
        status = os.stat(descriptor if path == "-" else path)
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def check_output(options: Namespace) -> None:
    """Refuse to replace an input, a read-only file, or data where a picture's name was meant."""
    output, named = options.output, options.output != "-"
    if not (old := regular_file(output, 1)):
        return
    refusal = f"will not overwrite {output if named else 'the file on standard output'}"
    for path in input_paths(options):
        if (source := regular_file(path, 0)) and os.path.samestat(source, old):
            raise PlotError(f"{refusal}: it is an input")
    if named and not (old.st_mode & 0o222 and os.access(output, os.W_OK)):
        raise PlotError(f"{refusal}: it is read-only")
    if named and old.st_size and Path(output).suffix[1:].lower() not in NO_DATE:
        with open(output, "rb") as file:
            if not file.read(8).startswith(PICTURE_STARTS):
                raise PlotError(f"{refusal}: it is not a picture; remove it if it is not needed")


def run(options: Namespace) -> None:
    check_output(options)
    picture = render(options)
    try:
        if options.output == "-":
            with open(sys.stdout.fileno(), "wb", closefd=False) as output:
                output.write(picture)
        else:
            write_whole(Path(options.output), picture)
    except OSError as error:
        raise PlotError(f"cannot write {options.output}: {error.strerror}") from error
