"""A local tree, over strips that show a variant's carriers and the populations."""

import io
import re
from argparse import Namespace

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from . import PlotError, style
from .newick import Node, parse_newick
from .tables import one_position, parse_table, read_table, read_text

MOST_NAMES = 80
PLAIN, OTHERS, UNCALLED = "0.35", "0.85", "white"
CARRIER_COLOURS = ("#C0142B", "#7B3294", "black")  # none is a population's

Strip = tuple[list[str], dict[str, str]]  # each leaf's group, and each group's colour


def read_tree(options: Namespace) -> tuple[list[Node], str | None]:
    """The tree, and the position that was asked for if the file says."""
    text = read_text(options.table)
    if text.lstrip().startswith("("):
        if re.search(r";\s*\n\s*[(;]", text):
            raise PlotError("there are several trees: leave out --newick, and choose one with -p")
        return parse_newick(text), options.position
    table = parse_table(io.StringIO(text), options.table, ["asked"], ["chrom", "tree"])
    row = one_position(table, options.position, "asked").iloc[0]
    place = f"{row['chrom']}:{row['asked']:,.0f}"
    if row["tree"] == "NA":
        raise PlotError(f"there is no tree at {place}")
    return parse_newick(row["tree"]), place


def read_leaves(path: str, place: str | None, names: list[str]) -> pd.DataFrame:
    """A row for each leaf, in their order."""
    table = read_table(path, [], ["haplotype"])
    if {"chrom", "asked"} <= set(table):
        table = one_position(table, place, "asked")
    table = table.drop_duplicates("haplotype").set_index("haplotype")
    if not table.index.isin(names).any():
        raise PlotError(f"{path} has none of the tree's haplotypes")
    return table.reindex(names).fillna("NA")


def read_populations(path: str, names: list[str]) -> list[str]:
    """From the second column, or the one that a header calls pop or population."""
    lines = [line for line in read_text(path).splitlines() if line.strip()]
    marks = next((mark for mark in "\t,;" if lines and mark in lines[0]), None)
    rows = [[cell.strip(' "') for cell in line.split(marks)] for line in lines]
    header = [cell.lower() for cell in rows[0]] if rows else []
    column = next((header.index(name) for name in ("pop", "population") if name in header), 1)
    known = {row[0]: row[column] for row in rows if len(row) > column}
    found = [known.get(name, known.get(name.rpartition(".")[0], "NA")) for name in names]
    if set(found) == {"NA"}:
        raise PlotError(f"{path} gives a population for none of the tree's samples")
    return found


def carrier_strip(leaves: pd.DataFrame) -> Strip:
    groups = [
        {
            "1": " ".join(["Carriers", *known(row, "of", "allele"), *known(row, "at", "id")]),
            "0": "Others",
        }.get(row["carrier"], "No call")
        for _, row in leaves.iterrows()
    ]
    carriers = sorted({group for group in groups if group.startswith("Carriers")})
    colours = {name: CARRIER_COLOURS[i % len(CARRIER_COLOURS)] for i, name in enumerate(carriers)}
    return groups, colours | {"Others": OTHERS, "No call": UNCALLED}


def known(row: pd.Series, word: str, column: str) -> list[str]:
    return [] if row.get(column, "NA") in ("NA", ".", "") else [word, row[column]]


def population_strip(populations: list[str]) -> Strip:
    names = sorted(set(populations) - {"NA"})
    return populations, dict(zip(names, style.distinct_colours(len(names)), strict=True))


def find_strips(options: Namespace, place: str | None, names: list[str]) -> dict[str, Strip]:
    strips = {}
    leaves = read_leaves(options.leaves, place, names) if options.leaves else pd.DataFrame()
    if "carrier" in leaves and leaves["carrier"].isin(["0", "1"]).any():
        strips["Allele"] = carrier_strip(leaves)
    if options.populations:
        strips["Population"] = population_strip(read_populations(options.populations, names))
    elif "population" in leaves and (leaves["population"] != "NA").any():
        strips["Population"] = population_strip(leaves["population"].tolist())
    return strips


def draw_branches(axes: Axes, nodes: list[Node], leaf_colours: list[str], scale: float) -> None:
    """A branch has its leaves' colour if they all have one. Time is logarithmic, so leaves of the
    present hang from a little under the youngest node."""
    depth = np.zeros(len(nodes))
    for index, node in enumerate(nodes[1:], 1):
        depth[index] = depth[node.parent] + node.length
    time = scale * (depth.max() - depth)
    inner = time[[not node.is_leaf for node in nodes]]
    if not (np.isfinite(time).all() and time[0] > 0):
        raise PlotError("the tree needs branch lengths")
    floor = inner[inner > 1e-7 * time[0]].min() / 1.5
    time = np.maximum(time, floor)

    leaves = [index for index, node in enumerate(nodes) if node.is_leaf]
    left, right = np.full(len(nodes), np.inf), np.full(len(nodes), -np.inf)
    left[leaves] = right[leaves] = np.arange(len(leaves))
    colours = dict(zip(leaves, leaf_colours, strict=True))
    for index in range(len(nodes) - 1, 0, -1):
        parent, x = nodes[index].parent, (left[index] + right[index]) / 2
        left[parent], right[parent] = min(left[parent], x), max(right[parent], x)
        if colours.setdefault(parent, colours[index]) != colours[index]:
            colours[parent] = PLAIN
    middle = (left + right) / 2
    elbows = [
        [
            (middle[i], time[i]),
            (middle[i], time[node.parent]),
            (middle[node.parent], time[node.parent]),
        ]
        for i, node in enumerate(nodes[1:], 1)
    ]
    shades = [colours[index] for index in range(1, len(nodes))]
    width = float(np.clip(120 / len(leaves), 0.3, 1.2))
    axes.add_collection(
        LineCollection(elbows, colors=shades, linewidths=width, capstyle="projecting")
    )
    axes.set(yscale="log", ylim=(floor, 1.2 * time[0]), xlim=(-1, len(leaves)))
    style.plain_log_ticks(axes.yaxis)
    axes.spines["bottom"].set_visible(False)


def draw_strip(axes: Axes, title: str, strip: Strip) -> list[tuple[Artist, str]]:
    groups, colours = strip
    entries: list[tuple[Artist, str]] = []
    for group, colour in colours.items():
        cells = [(place - 0.5, 1) for place, name in enumerate(groups) if name == group]
        if cells:
            axes.broken_barh(cells, (0, 1), color=colour, lw=0, antialiased=False)
            entries.append((Patch(fc=colour, ec="0.5", lw=0.4), f"{group} ({len(cells):,})"))
    axes.set_ylim(0, 1)
    axes.set_yticks([0.5], [title])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return entries


def draw(options: Namespace) -> Figure:
    nodes, place = read_tree(options)
    names = [node.name for node in nodes if node.is_leaf]
    strips = find_strips(options, place, names)
    groups, colours = strips.get("Allele", ([""] * len(names), {}))
    marked = [colours[group] if group.startswith("Carriers") else PLAIN for group in groups]

    figure = style.new_figure(options, 8, 4.2)
    heights = [18] + [1] * len(strips)
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    draw_branches(panels[0], nodes, marked, style.time_scale(options))
    panels[0].set_ylabel(style.time_label(options, "Time"))
    panels[0].tick_params(axis="x", length=0)
    entries = []
    for axes, (title, strip) in zip(panels[1:], strips.items(), strict=True):
        entries += draw_strip(axes, title, strip)
    shown = names if len(names) <= MOST_NAMES else []
    panels[-1].set_xticks(range(len(shown)), shown, rotation=90, size=6)
    if entries:
        style.add_legend(panels[0], entries)
    figure.suptitle(place or "")
    return figure
