"""Size histories with their bands, and below them the relative cross-coalescence rate."""

from argparse import Namespace

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from . import PlotError, style
from .tables import read_series, with_numbers

Floats = NDArray[np.float64]
Curves = dict[tuple[str, str], pd.DataFrame]


def curves_of(name: str, table: pd.DataFrame, options: Namespace) -> Curves:
    """Each with a column `time`, in the unit of the axis."""
    table = with_numbers(table, ["generation", "years", "lower", "upper"])
    if "generation" in table:
        table["time"] = style.time_scale(options) * table["generation"]
    elif "years" in table:
        table["time"] = table["years"]
    else:
        raise PlotError(f"{name} has no column called generation or years")
    if not ((table["time"] >= 0) & (table["diploid_size"] > 0)).all():
        raise PlotError(f"{name} has a time or a size that is missing or out of range")
    if not {"pop_a", "pop_b"} <= set(table):
        return {("", ""): table.sort_values("time")}
    groups = table.groupby(["pop_a", "pop_b"], sort=False)
    return {(str(a), str(b)): curve.sort_values("time") for (a, b), curve in groups}


def edges_of(curve: pd.DataFrame, limits: tuple[float, float]) -> Floats:
    """The last epoch never ends; it is drawn as wide as the one before."""
    times = curve["time"].to_numpy(float).clip(limits[0])
    end = times[-1] ** 2 / times[-2] if len(times) > 2 else limits[1]
    return np.append(times, min(end, limits[1]))


def held_at(curve: pd.DataFrame, times: Floats) -> Floats:
    rows = np.searchsorted(curve["time"], times, "right") - 1
    return np.asarray(curve["diploid_size"].to_numpy(float)[rows.clip(0)])


def draw_curve(axes: Axes, curve: pd.DataFrame, limits: tuple[float, float], index: int) -> Artist:
    edges, colour = edges_of(curve, limits), style.colour(index)
    if {"lower", "upper"} <= set(curve):
        lower, upper = curve["lower"].to_numpy(float), curve["upper"].to_numpy(float)
        axes.stairs(upper, edges, baseline=lower, fill=True, color=colour, alpha=0.2, lw=0)
    sizes = curve["diploid_size"].to_numpy(float)
    steps = np.append(sizes, sizes[-1])
    (line,) = axes.step(
        edges, steps, where="post", color=colour, ls=style.line_style(index), lw=1.3
    )
    return line


def relative_rates(curves: Curves, a: str, b: str) -> pd.DataFrame:
    """The rate across two populations over the mean of their own, in the columns of a curve."""
    across = curves[a, b]
    times = across["time"].to_numpy(float)
    own = 2 / (1 / held_at(curves[a, a], times) + 1 / held_at(curves[b, b], times))
    turned = {"diploid_size": "diploid_size", "lower": "upper", "upper": "lower"}
    return across.assign(**{to: own / across[of] for to, of in turned.items() if of in across})


def read_curves(options: Namespace) -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    """Sizes and relative rates, by their labels."""
    tables = read_series(options.tables, ["diploid_size"])
    in_years = ["generation" not in table for table in tables.values()]
    if any(in_years) and not all(in_years) and not options.generation_time:
        raise PlotError("some tables are in years and some in generations: give --generation-time")
    options.years = any(in_years)
    sizes, rates = {}, {}
    for name, table in tables.items():
        curves = curves_of(name, table, options)
        prefix = f"{name}, " if len(tables) > 1 else ""
        for (a, b), curve in curves.items():
            if a == b:
                sizes[prefix + a if len(curves) > 1 else name] = curve
            elif (a, a) in curves and (b, b) in curves:
                rates[f"{prefix}{a} and {b}"] = relative_rates(curves, a, b)
    if not sizes:
        raise PlotError("there are no rows in which pop_a and pop_b are the same")
    return sizes, rates


def draw(options: Namespace) -> Figure:
    sizes, rates = read_curves(options)
    times = np.concatenate([curve["time"] for curve in [*sizes.values(), *rates.values()]])
    times = times[times > 0]
    limits = (times.min() / 1.5, times.max() * 1.5) if len(times) else (1.0, 1e5)

    figure = style.new_figure(options, 7, 6 if rates else 3.8)
    panels = figure.subplots(1 + bool(rates), sharex=True, squeeze=False)[:, 0]
    entries: list[tuple[Artist, str]] = []
    for axes, series in zip(panels, (sizes, rates), strict=False):
        axes.use_sticky_edges = False
        for label, curve in series.items():
            entries.append((draw_curve(axes, curve, limits, len(entries)), label))
    panels[0].set(xscale="log", yscale="log", xlim=limits, ylabel="Diploid size")
    style.plain_log_ticks(panels[0].yaxis)
    if rates:
        panels[1].set(ylim=(0, 1.3), ylabel="Relative cross-coalescence rate")
        panels[1].axhline(0.5, color="0.4", lw=0.7, ls=":", zorder=0)
    panels[-1].set_xlabel(style.time_label(options, "Time before the present"))
    style.plain_log_ticks(panels[-1].xaxis)
    if len(entries) > 1:
        style.add_legend(panels[0], entries)
    return figure
