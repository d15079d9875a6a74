"""What a network attends to: a heat map of inputs by distance, for each class of TMRCA."""

from argparse import Namespace

import numpy as np
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from . import PlotError, style
from .tables import read_table

MOST_TICKS = 9
SHOWN_RANGE = 10_000


def draw(options: Namespace) -> Figure:
    table = read_table(options.table, ["offset", options.column], ["class", "tower", "input"])
    values = table[options.column]
    if not (largest := values.abs().max()) > 0:
        raise PlotError(f"the table has no {options.column}")
    table["label"] = table["input"] + " (" + table["tower"] + ")"
    totals = values.abs().groupby(table["label"]).sum()
    labels, offsets = totals.nlargest(options.inputs).index, np.sort(table["offset"].unique())
    classes = table.groupby("class", sort=False)
    signed = values.min() < 0
    norm = (
        Normalize(-largest, largest)
        if signed
        else LogNorm(largest / SHOWN_RANGE, largest, clip=True)
    )

    figure = style.new_figure(options, 2.6 + 2.7 * len(classes), 2.2 + 0.13 * len(labels))
    panels = figure.subplots(1, len(classes), sharey=True, squeeze=False)[0]
    every, target = -(-len(offsets) // MOST_TICKS), int(np.abs(offsets).argmin())
    ticks = np.arange(target % every, len(offsets), every)
    for axes, (name, part) in zip(panels, classes, strict=True):
        grid = part.pivot_table(options.column, "label", "offset").reindex(
            index=labels, columns=offsets
        )
        image = axes.imshow(
            grid, "RdBu_r" if signed else "magma_r", norm, aspect="auto", interpolation="nearest"
        )
        axes.set_xticks(ticks, [f"{offset:g}" for offset in offsets[ticks]], size=7)
        axes.set(title=f"{str(name).capitalize()} TMRCAs", xlabel="Sites from the target")
    panels[0].set_yticks(range(len(labels)), labels, size=7)
    panels[0].set_ylabel(f"The {len(labels)} strongest of {len(totals)} inputs")
    known = {
        "saliency": "Saliency (|input × gradient| of log TMRCA)",
        "gradient": "Gradient of log TMRCA",
    }
    bar = figure.colorbar(
        image, ax=panels, label=known.get(options.column, options.column), shrink=0.8
    )
    if not signed:
        style.plain_log_ticks(bar.ax.yaxis)
    return figure
