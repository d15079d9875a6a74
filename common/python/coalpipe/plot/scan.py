"""A scan: one contig over its genes, or a panel of points for each series along several."""

import re
from argparse import Namespace
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import PlotError, style
from .genes import draw_genes, in_lanes, read_genes
from .peaks import Line, label_peaks, significance_line, summits
from .tables import Region, contig_key, read_series, rows_in, split_series, with_numbers

MOST_CONTIG_LABELS = 40
DEFAULT_PEAKS = 5
HEADROOM = 0.2  # for the labels of peaks
LANE_INCHES = 0.24


@dataclass
class Scan:
    options: Namespace
    series: dict[str, pd.DataFrame]  # with key, middle and value
    lines: dict[str, Line]  # of significance, if p is drawn
    genes: pd.DataFrame | None


def value_label(scan: Scan) -> str:
    options = scan.options
    tables = [table for table in scan.series.values() if "best_age" in table]
    ages = sorted({age for table in tables for age in table["best_age"].dropna().unique()})
    threshold = options.recent
    if options.column == "p":
        tried = ages[:1] + ages[1:][-1:] or [threshold] * bool(threshold)
        label = "−log₁₀ p"
        return f"{label} for TMRCA under\n{style.time_text(options, *tried)}" if tried else label
    if found := re.fullmatch(r"recent_(\d+\.?\d*(e\+?\d+)?)", options.column):
        threshold = float(found[1])
    if threshold and (found or options.column == "recent"):
        return f"Share of pairs with TMRCA\nunder {style.time_text(options, threshold)}"
    known = {
        "mean_tmrca": style.time_label(options, "Mean TMRCA"),
        "recent": "Share of pairs that\ncoalesce recently",
        "callable": "Callable share",
        "s": "Selection coefficient",
        "rate": "Breakpoints per pair and bp",
        "cm_per_mb": "Recombination rate (cM/Mb)",
    }
    return known.get(options.column, options.column)


def add_marks(axes: Axes, marks: list[str], offsets: dict[str, float]) -> None:
    """`offsets` is where each contig's position 0 lies on the axis, in Mb."""
    for mark in marks:
        name, _, place = mark.rpartition("=")
        region = Region.parse(place)
        if contig_key(region.contig) not in offsets or region.end == float("inf"):
            raise PlotError(f"--mark {mark} is not a position on a contig in the picture")
        at = offsets[contig_key(region.contig)] + (region.start + region.end) / 2e6
        axes.axvline(at, color="0.4", lw=0.7, ls=":", zorder=0)
        axes.text(at, 1.01, name, transform=axes.get_xaxis_transform(), ha="center", va="bottom")


def add_line(axes: Axes, line: Line, colour: str) -> tuple[Artist, str]:
    return axes.axhline(line.height, color=colour, lw=0.8, ls="--", zorder=3), line.label


def finish_panel(axes: Axes, scan: Scan, names: list[str], offsets: dict[str, float]) -> None:
    """Add the marks, and label the peaks of these series."""
    options = scan.options
    axes.set_ylabel(value_label(scan))
    axes.margins(x=0.01)
    add_marks(axes, options.mark, offsets)
    most = options.peaks if options.peaks is not None else DEFAULT_PEAKS * bool(scan.lines)
    if not most:
        return
    tables = [scan.series[name] for name in names]
    if scan.lines:
        heights = [scan.lines[name].height for name in names]
        tables = [
            table[table["value"] > height] for table, height in zip(tables, heights, strict=True)
        ]
    rows = pd.concat(tables)
    rows["x"] = rows["middle"] + rows["key"].map(offsets).astype(float)
    peaks = summits(rows, float(np.ptp(axes.get_xlim())), most, join=bool(scan.lines))
    label_peaks(axes, peaks, scan.genes, options)
    axes.set_ymargin(HEADROOM if len(peaks) else axes.get_ymargin())


def set_bottom(axes: Axes, scan: Scan) -> None:
    axes.set_ylim(bottom=min(0, *(table["value"].min() for table in scan.series.values())))


def plot_locus(axes: Axes, table: pd.DataFrame, index: int) -> Artist:
    """Variants are points, and windows a line."""
    points = "pos" in table
    (line,) = axes.plot(
        table["middle"],
        table["value"],
        color=style.colour(index),
        ls="" if points else style.line_style(index),
        lw=1.3,
        marker="." if points or len(table) < 100 else "",
        ms=3.5 if points else 6,
        rasterized=len(table) > style.MOST_VECTOR_POINTS,
    )
    return line


def draw_locus(scan: Scan, span: tuple[float, float]) -> Figure:
    options, contig = scan.options, next(iter(scan.series.values()))["chrom"].iloc[0]
    inches = options.size[0] if options.size else 8
    placed = None if scan.genes is None else in_lanes(scan.genes, span, inches - 1)
    track = [] if placed is None else [LANE_INCHES * min(max(placed["lane"], default=0) + 1.4, 12)]
    figure = style.new_figure(options, inches, 3.2 + sum(track))
    panels = figure.subplots(
        1 + len(track), sharex=True, squeeze=False, height_ratios=[2.5, *track]
    )
    axes, several = panels[0, 0], len(scan.series) > 1
    entries = [
        (plot_locus(axes, table, index), name)
        for index, (name, table) in enumerate(scan.series.items())
    ][: None if several else 0]
    lines = [
        add_line(axes, line, style.colour(index) if several else "0.2")
        for index, line in enumerate(scan.lines.values())
    ]
    finish_panel(axes, scan, list(scan.series), {contig_key(contig): 0})
    set_bottom(axes, scan)
    if placed is not None:
        axes.set_xlim(axes.get_xlim())
        draw_genes(panels[1, 0], placed)
    panels[-1, 0].set_xlabel(style.position_label(contig))
    if entries or lines:
        style.add_legend(axes, entries + lines[:1])
    return figure


def draw_genome(scan: Scan, spans: pd.DataFrame) -> Figure:
    series = scan.series
    widths = spans["max"] - spans["min"]
    widths += max(0.004 * widths.sum(), 1e-6)
    offsets = widths.cumsum() - widths - spans["min"]
    shades = pd.Series(np.arange(len(spans)) % 2, spans.index)

    figure = style.new_figure(scan.options, 10, 1 + 2.4 * len(series))
    panels = figure.subplots(len(series), sharex=True, sharey=True, squeeze=False)[:, 0]
    lines = []
    for index, (axes, (name, table)) in enumerate(zip(panels, series.items(), strict=True)):
        for shade, part in table.groupby(table["key"].map(shades)):
            axes.plot(
                part["middle"] + part["key"].map(offsets),
                part["value"],
                ".",
                ms=3,
                color="0.6" if shade else style.colour(index),
                rasterized=len(table) > style.MOST_VECTOR_POINTS,
            )
        axes.set_title(name if len(series) > 1 else "", loc="left")
        lines += [add_line(axes, scan.lines[name], "0.2")] if scan.lines else []
    for axes, name in zip(panels, series, strict=True):
        finish_panel(axes, scan, [name], offsets.to_dict())
    set_bottom(panels[0], scan)
    named = spans[spans.index.isin(widths.nlargest(MOST_CONTIG_LABELS).index)]
    centres = offsets[named.index] + (named["min"] + named["max"]) / 2
    upright = named.index.str.len().max() > 2
    panels[-1].set_xticks(centres, named.index, rotation=90 if upright else 0)
    panels[-1].set_xlabel("Chromosome")
    if lines:
        style.add_legend(panels[-1], lines[:1])
    return figure


def read_scans(options: Namespace) -> dict[str, pd.DataFrame]:
    """A variant is a window of one base. Also settles the column to draw."""
    tables = read_series(options.tables, [], ["chrom"])
    has_p = all("p" in table and (table["p"] != "NA").any() for table in tables.values())
    options.column = options.column or ("p" if has_p else "recent")
    for name, table in tables.items():
        if "pos" in table:
            table["start"] = table["end"] = table["pos"]
        for column in ("start", "end", options.column):
            if column not in table:
                raise PlotError(
                    f"{'standard input' if name == '-' else name} has no column called {column}"
                )
        with_numbers(table, ["start", "end", options.column, "q", "best_age"])
    return split_series(tables, "population")


def values_of(column: pd.Series, options: Namespace) -> pd.Series:
    """A p of 0 is drawn above all others, and at 10 or more."""
    if options.column != "p":
        return column * (style.time_scale(options) if options.column == "mean_tmrca" else 1)
    if not column.dropna().between(0, 1).all():
        raise PlotError("column p has values outside 0 to 1")
    least = np.fmax(np.fmin(column[column > 0].min(), 1e-9) / 10, np.finfo(float).tiny)
    return -np.log10(column.where(column != 0, least))


def draw(options: Namespace) -> Figure:
    scan = Scan(options, {}, {}, None)
    for name, whole in read_scans(options).items():
        table = rows_in(whole, options.region, "start", "end")
        if table[options.column].isna().all():
            continue
        scan.series[name] = table.assign(
            key=table["chrom"].map({name: contig_key(name) for name in table["chrom"].unique()}),
            middle=(table["start"] + table["end"]) / 2e6,
            value=values_of(table[options.column], options),
        )
        if options.column == "p":
            scan.lines[name] = significance_line(whole, options)
    if not scan.series:
        raise PlotError(f"there are no scores in {options.region or 'the table'}")
    places = pd.concat(table[["key", "middle"]] for table in scan.series.values())
    spans = places.groupby("key", sort=False)["middle"].agg(["min", "max"])
    if options.genes:
        scan.genes = read_genes(options.genes, set(spans.index))
    return draw_locus(scan, tuple(spans.iloc[0])) if len(spans) == 1 else draw_genome(scan, spans)
