"""Which rows of a scan are significant, and which of those stand for a peak."""

from argparse import Namespace
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from . import style
from .genes import nearest_gene

# As shares of the axes: rows this close are one peak, and labels need this much room.
JOINED, LABEL_WIDTH, LABEL_HEIGHT = 0.03, 0.1, 0.2
GENE_REACH = 0.1  # Mb


@dataclass(frozen=True)
class Line:
    height: float  # -log10 p
    label: str


def significance_line(table: pd.DataFrame, options: Namespace) -> Line:
    """For the whole of a table. Its q is p times the tests over p's rank, so the line that
    Benjamini and Hochberg draw can be told from the last row that passes. If none does, or there
    is no q, the line is Bonferroni's."""
    if options.line is not None:
        return Line(-np.log10(options.line), f"p = {options.line:g}")
    level, tests = options.significance, table["p"].count()
    if "q" not in table:
        return Line(-np.log10(level / tests), f"{100 * level:g}% after Bonferroni's correction")
    passing = table[(table["q"] <= level) & (table["p"] > 0) & (table["q"] > 0)]
    p = level / tests
    if len(passing):
        last = passing.nlargest(1, "p").iloc[0]
        p = level * last["p"] / last["q"]
    failing = table["p"][table["q"] > level]
    p = min(p, failing.min()) if len(failing) else p
    return Line(-np.log10(p), f"{100 * level:g}% false discovery rate")


def summits(rows: pd.DataFrame, width: float, most: int, join: bool) -> pd.DataFrame:
    """The highest `rows`, which have `x` and `value`, with room for their labels on an axis of this
    width. With `join`, rows that touch or nearly do give only their highest."""
    rows = rows.dropna(subset="value").sort_values("x").reset_index(drop=True)
    if join and len(rows):
        gap = rows["x"].diff() - (rows["end"] - rows["start"] + 1) / 1e6
        peak = (~(gap <= JOINED * width) | (rows["key"] != rows["key"].shift())).cumsum()
        rows = rows.loc[rows.groupby(peak)["value"].idxmax()]
    chosen: list[int] = []
    left = rows
    while len(left) and len(chosen) < most:
        chosen.append(left["value"].idxmax())
        last = rows.loc[chosen[-1]]
        beside = (left["x"] - last["x"]).abs() > LABEL_WIDTH * width
        under = last["value"] - left["value"] > LABEL_HEIGHT * rows["value"].max()
        left = left[beside | (under & join)]
    return rows.loc[chosen]


def peak_label(row: pd.Series, genes: pd.DataFrame | None, options: Namespace) -> str:
    gene = "" if genes is None else nearest_gene(genes, row["key"], row["middle"], GENE_REACH)
    variant = row.get("id", "") if row.get("id") not in (".", "NA") else ""
    name = f"{variant} ({gene})" if variant and gene else variant or gene
    lines = [name or f"{row['chrom']}:{row['middle']:.2f} Mb"]
    if options.column == "p" and row.get("best_age", 0) > 0:
        lines.append(style.time_text(options, row["best_age"]))
    return "\n".join(lines)


def label_peaks(
    axes: Axes, peaks: pd.DataFrame, genes: pd.DataFrame | None, options: Namespace
) -> None:
    low, high = axes.get_xlim()
    for _, row in peaks.iterrows():
        share = (row["x"] - low) / (high - low)
        side = "left" if share < LABEL_WIDTH else "right" if share > 1 - LABEL_WIDTH else "center"
        axes.annotate(
            peak_label(row, genes, options),
            (row["x"], row["value"]),
            xytext=(0, 4),
            textcoords="offset points",
            ha=side,
            va="bottom",
            size=7.5,
        )
