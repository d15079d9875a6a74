"""From the options of coalpipe-plot to its file."""

import io
import os
import sys
from argparse import Namespace
from pathlib import Path

import matplotlib

from . import PlotError, ages, matrix, pair, saliency, scan, style

KINDS = {"pair": pair, "scan": scan, "matrix": matrix, "ages": ages, "saliency": saliency}
NO_DATE: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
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


def run(options: Namespace) -> None:
    picture = render(options)
    try:
        if options.output == "-":
            with open(sys.stdout.fileno(), "wb", closefd=False) as output:
                output.write(picture)
        else:
            write_whole(Path(options.output), picture)
    except OSError as error:
        raise PlotError(f"cannot write {options.output}: {error.strerror}") from error
