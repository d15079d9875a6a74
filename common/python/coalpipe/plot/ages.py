"""Age distributions: by the derived allele's frequency, and cumulative."""

from argparse import Namespace

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import PlotError, style
from .tables import contig_key, read_series, read_table, split_series, with_numbers

EDGES = np.array(
    [0, 0.5, 1, 2.5, 5, 10, 25, 50, 75, 100]
)  # in per cent; a bin holds its upper edge
MOST_SERIES = 32
CURVE_POINTS = 500


def with_classes(table: pd.DataFrame, classes: pd.DataFrame) -> pd.DataFrame:
    """The variants that have a class. One that has several counts in each."""
    keys = ["chrom", "pos"] if "chrom" in classes and "pos" in classes else ["id"]
    if not all(key in table and key in classes for key in keys):
        raise PlotError("ages and classes must share the columns chrom and pos, or id")
    if "chrom" in keys:
        table, classes = (
            with_numbers(part.assign(chrom=part["chrom"].map(contig_key)), ["pos"])
            for part in (table, classes)
        )
    known = classes.loc[classes[keys[0]] != ".", [*keys, "class"]].drop_duplicates()
    return known.merge(table.drop(columns="class", errors="ignore"), on=keys)


def settle_unit(options: Namespace, series: dict[str, pd.DataFrame]) -> None:
    """Tables that say their unit need no --years."""
    units = {unit for table in series.values() for unit in table.get("unit", [])}
    if len(units) > 1:
        raise PlotError("some ages are in years and some in generations: give all in one unit")
    if "years" in units and options.generation_time:
        raise PlotError("the ages are in years already: leave out --generation-time")
    if "generations" in units and options.years:
        raise PlotError("the ages are in generations: give --generation-time, not --years")
    options.years |= "years" in units


def read_ages(options: Namespace) -> dict[str, pd.DataFrame]:
    texts = [options.by] if options.by else []
    series = read_series(options.tables, [options.column, "count", "haplotypes"], texts)
    settle_unit(options, series)
    if options.classes:
        classes = read_table(options.classes, [], ["class"])
        series = {name: with_classes(table, classes) for name, table in series.items()}
    if options.classes or options.by:
        series = split_series(series, options.by or "class")
    dated = {name: table[table[options.column] > 0] for name, table in series.items()}
    dated = {name: table for name, table in dated.items() if len(table)}
    if not dated:
        raise PlotError(f"no variant has an age{' and a class' if options.classes else ''}")
    if len(dated) > MOST_SERIES:
        raise PlotError(f"{len(dated)} colours would be needed, and the limit is {MOST_SERIES}")
    return dated


def draw_boxes(axes: Axes, ages: pd.Series, places: pd.Series, width: float, colour: str) -> None:
    """The median, the quartiles, and the 5th and 95th centiles, at each place."""
    centiles = ages.groupby(places).quantile(np.array([0.05, 0.25, 0.5, 0.75, 0.95])).unstack()
    at, (least, low, median, high, most) = centiles.index, centiles.to_numpy().T
    axes.vlines(at, least, most, color=colour, lw=0.8)
    axes.bar(at, high - low, width, low, color=colour, edgecolor=colour, lw=0.5)
    axes.plot(at, median, "o", ms=min(4, 20 * width), mfc="white", mec=colour, mew=0.6)


def draw(options: Namespace) -> Figure:
    series = read_ages(options)
    bins = {
        name: pd.cut(100 * table["count"] / table["haplotypes"], EDGES, labels=False)
        for name, table in series.items()
    }
    used = sorted(int(number) for number in pd.concat(bins.values()).dropna().unique())
    if not used:
        raise PlotError("no dated variant has carriers")

    figure = style.new_figure(options, 9.5, 3.8)
    boxes, curves = figure.subplots(1, 2, width_ratios=[3, 2])
    width, shares = 0.8 / max(len(series), 2), np.linspace(0.002, 0.998, CURVE_POINTS)
    entries: list[tuple[Artist, str]] = []
    for index, (name, table) in enumerate(series.items()):
        ages, colour = style.time_scale(options) * table[options.column], style.colour(index)
        places = bins[name].map({number: place for place, number in enumerate(used)})
        if places.notna().any():
            shift = width * (index - (len(series) - 1) / 2)
            draw_boxes(boxes, ages, places + shift, 0.8 * width, colour)
        (line,) = curves.plot(
            ages.quantile(shares), shares, color=colour, ls=style.line_style(index)
        )
        entries.append((line, f"{'Variants' if name == '-' else name} ({len(table):,})"))

    label = style.time_label(options, "Age" if options.column == "age" else options.column)
    boxes.set(yscale="log", ylabel=label, xlabel="Derived allele frequency (%)")
    boxes.set_xticks(range(len(used)), [f"{EDGES[i]:g}–{EDGES[i + 1]:g}" for i in used])
    curves.set(xscale="log", xlabel=label, ylabel="Share of variants that are younger", ylim=(0, 1))
    style.plain_log_ticks(boxes.yaxis)
    style.plain_log_ticks(curves.xaxis)
    curves.tick_params("x", labelrotation=30)
    style.add_legend(boxes, entries)
    return figure
