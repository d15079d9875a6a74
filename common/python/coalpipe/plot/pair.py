"""One pair's TMRCA along a contig."""

from argparse import Namespace

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from . import PlotError, style
from .tables import read_table, rows_in, with_numbers

MOST_BELOW = 20  # a few intervals reach almost to 0, and would squash the rest


def read_track(path: str, pair: list[str] | None, region: str | None) -> pd.DataFrame:
    table = read_table(path, ["pos", "tmrca"], ["chrom", "hap_a", "hap_b"])
    if pair:
        table = table[table["hap_a"].isin(pair) & table["hap_b"].isin(pair)]
    table = rows_in(table, region, "pos", "pos")
    if not table["tmrca"].notna().any():
        raise PlotError(f"{path} has no TMRCAs for that pair and region")
    if table["hap_a"].nunique() > 1 or table["hap_b"].nunique() > 1:
        first = table.iloc[0]
        raise PlotError(f"choose one pair, as in --pair {first['hap_a']},{first['hap_b']}")
    if table["chrom"].nunique() > 1:
        raise PlotError(f"choose one contig, as in -r {table['chrom'].iloc[0]}")
    return with_numbers(table.sort_values("pos"), ["lower", "upper", "breakpoint"])


def draw(options: Namespace) -> Figure:
    pair = options.pair and options.pair.split(",")
    if pair and len(pair) == 1:
        pair = [f"{pair[0]}.0", f"{pair[0]}.1"]
    track = read_track(options.table, pair, options.region)
    contig, *pair = track[["chrom", "hap_a", "hap_b"]].iloc[0]
    scale, megabases = style.time_scale(options), track["pos"] / 1e6
    many = len(track) > style.MOST_VECTOR_POINTS

    figure = style.new_figure(options, 8, 3.4)
    heights = [4, 1] if "breakpoint" in track else [1]
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    axes = panels[0]
    (mean,) = axes.step(
        megabases, scale * track["tmrca"], where="mid", color=style.colour(0), lw=1.2, zorder=3
    )
    entries: list[tuple[Artist, str]] = [(mean, "TMRCA")]
    if "lower" in track and "upper" in track and track["lower"].notna().any():
        bounds = scale * track["lower"], scale * track["upper"]
        band = axes.fill_between(
            megabases, *bounds, step="mid", color=style.colour(0), alpha=0.2, lw=0, rasterized=many
        )
        entries = [(mean, "Posterior mean"), (band, "95% interval")]
    if options.truth:
        span = f"{contig}:{track['pos'].min():.0f}-{track['pos'].max():.0f}"
        truth = read_track(options.truth, pair, span)
        (line,) = axes.step(
            truth["pos"] / 1e6, scale * truth["tmrca"], where="mid", color="black", lw=0.8
        )
        entries.append((line, "Truth"))
    if "breakpoint" in track:
        panels[1].vlines(
            megabases, 0, track["breakpoint"], style.colour(1), lw=0.8, rasterized=many
        )
        panels[1].set(ylim=(0, 1), ylabel="Chance of a\nbreakpoint")

    axes.set(yscale="log", ylabel=style.time_label(options, "TMRCA"))
    axes.margins(x=0)
    least = min(np.nanmin(np.asarray(line.get_ydata())) for line in axes.lines)
    axes.set_ylim(bottom=max(axes.get_ylim()[0], least / MOST_BELOW))
    style.plain_log_ticks(axes.yaxis)
    panels[-1].set_xlabel(style.position_label(contig))
    figure.suptitle(" and ".join(pair))
    style.add_legend(axes, entries)
    return figure
