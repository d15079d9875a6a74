"""A scan: lines along one contig, or a panel of points for each series along several."""

from argparse import Namespace

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import PlotError, style
from .tables import Region, contig_key, read_series, rows_in, split_series

Series = dict[str, pd.DataFrame]
MOST_CONTIG_LABELS = 40


def value_label(options: Namespace) -> str:
    if options.column == "mean_tmrca":
        return style.time_label(options, "Mean TMRCA")
    if options.column.startswith("recent_"):
        return f"Share of pairs with TMRCA\nunder {options.column[7:]} generations"
    known = {
        "recent": "Share of pairs that\ncoalesce recently",
        "callable": "Callable share",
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


def draw_locus(options: Namespace, series: Series) -> Figure:
    figure = style.new_figure(options, 8, 3.2)
    axes = figure.subplots()
    entries: list[tuple[Artist, str]] = []
    for index, (name, table) in enumerate(series.items()):
        (line,) = axes.plot(
            table["middle"],
            table["value"],
            color=style.colour(index),
            ls=style.line_style(index),
            lw=1.3,
            marker="." if len(table) < 100 else "",
            rasterized=len(table) > style.MOST_VECTOR_POINTS,
        )
        entries.append((line, name))
    contig = next(iter(series.values()))["chrom"].iloc[0]
    axes.set(xlabel=style.position_label(contig), ylabel=value_label(options))
    axes.margins(x=0.01)
    axes.set_ylim(bottom=min(0, *(table["value"].min() for table in series.values())))
    add_marks(axes, options.mark, {contig_key(contig): 0})
    if len(entries) > 1:
        style.add_legend(axes, entries)
    return figure


def draw_genome(options: Namespace, series: Series, spans: pd.DataFrame) -> Figure:
    widths = spans["max"] - spans["min"]
    widths += max(0.004 * widths.sum(), 1e-6)
    offsets = widths.cumsum() - widths - spans["min"]
    shades = pd.Series(np.arange(len(spans)) % 2, spans.index)

    figure = style.new_figure(options, 10, 1 + 2 * len(series))
    panels = figure.subplots(len(series), sharex=True, sharey=True, squeeze=False)[:, 0]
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
        axes.set_ylabel(value_label(options))
        axes.set_title(name if len(series) > 1 else "", loc="left")
        axes.margins(x=0.01)
        add_marks(axes, options.mark, offsets.to_dict())
    named = spans[spans.index.isin(widths.nlargest(MOST_CONTIG_LABELS).index)]
    centres = offsets[named.index] + (named["min"] + named["max"]) / 2
    upright = named.index.str.len().max() > 2
    panels[-1].set_xticks(centres, named.index, rotation=90 if upright else 0)
    panels[-1].set_xlabel("Chromosome")
    return figure


def draw(options: Namespace) -> Figure:
    scale = style.time_scale(options) if options.column == "mean_tmrca" else 1
    tables = read_series(options.tables, ["start", "end", options.column], ["chrom"])
    series = {}
    for name, whole in split_series(tables, "population").items():
        table = rows_in(whole, options.region, "start", "end")
        if table[options.column].notna().any():
            series[name] = table.assign(
                key=table["chrom"].map(
                    {name: contig_key(name) for name in table["chrom"].unique()}
                ),
                middle=(table["start"] + table["end"]) / 2e6,
                value=scale * table[options.column],
            )
    if not series:
        raise PlotError(f"there are no scores in {options.region or 'the table'}")
    places = pd.concat(table[["key", "middle"]] for table in series.values())
    spans = places.groupby("key", sort=False)["middle"].agg(["min", "max"])
    return draw_locus(options, series) if len(spans) == 1 else draw_genome(options, series, spans)
