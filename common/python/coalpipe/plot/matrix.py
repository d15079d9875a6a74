"""One position's pairwise TMRCAs as a heat map, in the order of its tree."""

from argparse import Namespace

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from . import PlotError, style
from .tables import one_position, read_table, with_numbers

MOST_NAMES = 50


def draw(options: Namespace) -> Figure:
    whole = read_table(options.table, ["pos", "order"], ["chrom", "haplotype"])
    table = one_position(whole, options.position, "pos").sort_values("order", kind="stable")
    names = table["haplotype"].tolist()
    if len(names) < 2 or sorted(names) != sorted(table.columns[4:]):
        raise PlotError("the matrix needs a row and a column for each haplotype")
    times = style.time_scale(options) * with_numbers(table, names)[names].to_numpy(float)
    if not np.any(times > 0):
        raise PlotError("the matrix has no TMRCAs")
    np.fill_diagonal(times, times[times > 0].min())

    figure = style.new_figure(options, 6.2, 5)
    axes = figure.subplots()
    edges = 0.5, len(names) + 0.5
    image = axes.imshow(times, norm=LogNorm(), cmap="magma_r", extent=(*edges, *edges[::-1]))
    bar = figure.colorbar(image, label=style.time_label(options, "TMRCA"), shrink=0.8)
    style.plain_log_ticks(bar.ax.yaxis)
    if len(names) <= MOST_NAMES:
        axes.set_xticks(range(1, len(names) + 1), names, rotation=90, size=6)
        axes.set_yticks(range(1, len(names) + 1), names, size=6)
    axes.set(xlabel="Haplotypes, in tree order", ylabel="Haplotypes, in tree order")
    axes.spines[:].set_visible(True)
    figure.suptitle(f"{table['chrom'].iloc[0]}:{table['pos'].iloc[0]:,.0f}")
    return figure
