"""What the pictures have in common."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555", "#8C564B")
LINES = ("-", "--", ":", "-.")
SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # names may have dollar signs
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "agg.path.chunksize": 10_000,
    "svg.fonttype": "none",
    "svg.hashsalt": "coalpipe",
    "pdf.fonttype": 42,
}
MOST_VECTOR_POINTS = 20_000  # more are drawn as an image, even in SVG and PDF


def new_figure(options: Namespace, width: float, height: float) -> Figure:
    return Figure(figsize=options.size or (width, height), layout="constrained")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def distinct_colours(count: int) -> list[str]:
    if count <= len(COLOURS):
        return list(COLOURS[:count])
    return [to_hex(colormaps["turbo"](index / (count - 1))) for index in range(count)]


def line_style(index: int) -> str:
    return LINES[index // len(COLOURS) % len(LINES)]


def time_label(options: Namespace, what: str) -> str:
    return f"{what} ({'years' if options.years or options.generation_time else 'generations'})"


def time_scale(options: Namespace) -> float:
    return float(options.generation_time or 1)


def time_text(options: Namespace, *generations: float) -> str:
    """One time that a table or option gives in generations, or a range of two."""
    numbers = " to ".join(f"{time_scale(options) * time:,.0f}" for time in generations)
    return f"{numbers} {'years' if options.generation_time else 'generations'}"


def plain_log_ticks(axis: Axis) -> None:
    """Numbers written out, on an axis that is logarithmic and has its limits."""
    low, high = sorted(axis.get_view_interval())
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def position_label(contig: str) -> str:
    return f"Position on {'chromosome ' if contig.isdigit() else ''}{contig} (Mb)"


def add_legend(axes: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    figure = axes.get_figure(root=True)
    assert figure
    handles, labels = zip(*entries, strict=True)
    figure.legend(
        handles, labels, loc="outside lower center", ncols=min(len(labels), 6), frameon=False
    )
