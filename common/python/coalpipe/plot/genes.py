"""Genes from a BED, GFF3 or GTF file, and their track under a scan."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
from matplotlib.axes import Axes

from . import PlotError
from .tables import contig_key

NAME_KEYS = ("gene_name", "Name", "gene", "gene_id", "ID")
BIOTYPE_KEYS = ("gene_biotype", "gene_type", "biotype")
ATTRIBUTE = re.compile(r'(\w+)(?:=([^;]*)| +"([^"]*)")')
MOST_NAMED = 60
LETTER_INCHES = 0.06

Row = tuple[str, int, int, str, str, bool]


def gff_row(fields: list[str]) -> Row:
    attributes = {key: unquote(gff) or gtf for key, gff, gtf in ATTRIBUTE.findall(fields[8])}
    name = next((attributes[key] for key in NAME_KEYS if key in attributes), "")
    coding = all(attributes.get(key, "protein_coding") == "protein_coding" for key in BIOTYPE_KEYS)
    return fields[0], int(fields[3]), int(fields[4]), name, fields[6], coding


def bed_row(fields: list[str]) -> Row:
    name, _, strand = [*fields[3:], "", "", ""][:3]
    return fields[0], int(fields[1]) + 1, int(fields[2]), name, strand, True


def rows_of(path: str) -> Iterator[Row]:
    opener = gzip.open if Path(path).suffix in (".gz", ".bgz") else open
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        begun = False
        for number, line in enumerate(file, 1):
            if line.startswith("##FASTA"):
                return
            if not line.strip() or re.match(r"#|track\s|browser\s", line):
                continue
            fields = line.strip().split("\t" if "\t" in line else None)
            try:
                if len(fields) < 9 or fields[2].isdigit():
                    yield bed_row(fields)
                elif fields[2] == "gene":
                    yield gff_row(fields)
            except (ValueError, IndexError) as error:
                if begun:  # else it is a header
                    raise PlotError(f"line {number} of {path} is not BED, GFF or GTF") from error
            begun = True


def read_genes(path: str, contigs: set[str]) -> pd.DataFrame:
    """key, start and end (in Mb), name and strand. Transcripts of one name that overlap are one
    gene. Where a file says which genes code for proteins, only those are taken."""
    try:
        rows = pd.DataFrame(
            rows_of(path), columns=["key", "start", "end", "name", "strand", "coding"]
        )
    except EOFError as error:
        raise PlotError(f"{path} is cut short") from error
    if rows.empty:
        raise PlotError(f"{path} has no genes: no rows of BED, nor GFF features of the type gene")
    rows["key"] = rows["key"].map(contig_key)
    rows = rows[rows["key"].isin(contigs) & (rows["coding"] | ~rows["coding"].any())]
    if rows.empty:
        raise PlotError(f"{path} has no genes on the contigs in the picture")
    rows = rows.sort_values(["key", "name", "start"])
    same = [rows["key"], rows["name"]]
    reached = rows["end"].groupby(same).cummax().groupby(same).shift()
    genes = rows.groupby((~(rows["start"] <= reached)).cumsum()).agg(
        {"key": "first", "start": "min", "end": "max", "name": "first", "strand": "first"}
    )
    return genes.assign(start=genes["start"] / 1e6, end=genes["end"] / 1e6).sort_values("start")


def nearest_gene(genes: pd.DataFrame, key: str, place: float, reach: float) -> str:
    """The name of one within `reach` Mb, or nothing."""
    near = genes[(genes["key"] == key) & (genes["name"] != "")]
    distance = pd.concat([near["start"] - place, place - near["end"]], axis=1).max(axis=1)
    return str(near["name"][distance.idxmin()]) if distance.min() <= reach else ""


def in_lanes(genes: pd.DataFrame, limits: tuple[float, float], inches: float) -> pd.DataFrame:
    """The genes within the limits, each with a `label`, its `middle`, and a `lane` with room."""
    low, high = limits
    shown = genes[(genes["end"] > low) & (genes["start"] < high)]
    letter = LETTER_INCHES * (high - low) / inches
    ends: list[float] = []
    placed = []
    for gene in shown.itertuples():
        label = {"+": f"{gene.name} →", "-": f"← {gene.name}"}.get(gene.strand, gene.name)
        label = label if len(shown) <= MOST_NAMED else ""
        half = letter * len(label) / 2
        middle = (max(gene.start, low) + min(gene.end, high)) / 2
        middle = min(max(middle, low + half), high - half)
        left = min(gene.start, middle - half)
        lane = next((i for i, end in enumerate(ends) if end < left), len(ends))
        ends[lane : lane + 1] = [max(gene.end, middle + half) + (letter if label else 0)]
        placed.append((gene.start, gene.end, label, middle, lane))
    return pd.DataFrame(placed, columns=["start", "end", "label", "middle", "lane"])


def draw_genes(axes: Axes, placed: pd.DataFrame) -> None:
    axes.hlines(
        placed["lane"], placed["start"], placed["end"], color="0.3", lw=3, capstyle="projecting"
    )
    for gene in placed.itertuples():
        axes.text(
            gene.middle, gene.lane + 0.2, gene.label, size=7, style="italic", ha="center", va="top"
        )
    axes.set_ylim(max(placed["lane"], default=0) + 1, -0.4)
    axes.set(yticks=[], ylabel="Genes")
    axes.spines["left"].set_visible(False)
