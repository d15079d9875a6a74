"""The command line of coalpipe-plot."""

import argparse
import sys
from pathlib import Path

from coalpipe import __version__

FORMATS = ("png", "svg", "pdf")


def positive(text: str) -> float:
    if not 0 < (value := float(text)) < float("inf"):
        raise ValueError(text)
    return value


def count(text: str) -> int:
    positive(text)
    return int(text)


def natural(text: str) -> int:
    return 0 if text == "0" else count(text)


def share(text: str) -> float:
    if (value := positive(text)) > 1:
        raise ValueError(text)
    return value


def shared_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    add("-o", "--output", default="-", metavar="FILE", help="a .png, .svg or .pdf")
    add("--format", choices=FORMATS, help="(default: the output's suffix, or png)")
    add("--title", metavar="TEXT")
    add("--size", nargs=2, type=positive, metavar=("WIDTH", "HEIGHT"), help="in inches")
    add("--dpi", type=positive, default=150, metavar="N", help="(default 150)")
    add("-t", "--threads", type=int, metavar="N", help="as on every tool; plots use one")
    unit = parser.add_mutually_exclusive_group().add_argument
    unit("--generation-time", type=positive, metavar="YEARS", help="show generations as years")
    unit("--years", action="store_true", help="the table is already in years")
    return parser


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "coalpipe-plot",
        description="Draw the tables that the other tools print.",
        epilog="The manual is coalpipe-plot(1); coalpipe(7) is the tour.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s (coalpipe) {__version__}")
    kinds = parser.add_subparsers(dest="kind", required=True, metavar="KIND")

    def kind(name: str, summary: str, several: bool = False) -> argparse.ArgumentParser:
        made = kinds.add_parser(name, help=summary, description=summary, parents=[shared_options()])
        if several:
            made.add_argument("tables", nargs="*", default=["-"], metavar="[NAME=]TABLE")
        else:
            made.add_argument("table", nargs="?", default="-", metavar="TABLE")
        return made

    pair = kind("pair", "one pair's TMRCA and its interval, from pairs-view").add_argument
    pair("--pair", metavar="A,B", help="if the table has several")
    pair("--truth", metavar="TABLE", help="from true-tmrca | pairs-view")
    pair("-r", "--region", help="CHROM or CHROM:FROM-TO")

    scan = kind("scan", "a scan, from tmrca-scan or selectvar", True).add_argument
    scan("--column", help="what to draw (default p, or recent if there is none)")
    scan("-r", "--region", help="CHROM or CHROM:FROM-TO")
    scan("--mark", action="append", default=[], metavar="[NAME=]CHROM:POS", help="may repeat")
    scan("--significance", type=share, default=0.05, metavar="RATE", help="(default 0.05)")
    scan("--line", type=share, metavar="P", help="draw the significance line at this p instead")
    scan("--peaks", type=natural, metavar="N", help="label this many (default 5 with p, else 0)")
    scan("--genes", metavar="FILE", help="BED, GFF or GTF")
    scan("--recent", type=positive, metavar="GENERATIONS", help="the scan's, for the axis label")

    tree = kind("tree", "a local tree, from tmrca-tree").add_argument
    tree("-p", "--position", metavar="CHROM:POS", help="if the table has several")
    tree("--leaves", metavar="TABLE", help="carriers and populations, from tmrca-tree --leaves")
    tree("--populations", metavar="TABLE", help="samples and their populations")

    matrix = kind("matrix", "TMRCAs in tree order, from tmrca-tree --matrix").add_argument
    matrix("-p", "--position", metavar="CHROM:POS", help="if the table has several")

    ages = kind("ages", "age distributions, from datevar or datevar-pool", True)
    ages.add_argument("--column", default="age", help="what to draw (default age)")
    split = ages.add_mutually_exclusive_group().add_argument
    split("--by", metavar="COLUMN", help="a colour for each value of this column")
    split("--classes", metavar="TABLE", help="or for each class: columns id, or chrom pos; class")

    kind("history", "sizes and cross-coalescence, from tmrca-history", True)

    saliency = kind("saliency", "what a network attends to, from cnn-explain").add_argument
    saliency("--column", default="saliency", help="what to draw (default saliency)")
    saliency("--inputs", type=count, default=20, metavar="N", help="the strongest (default 20)")
    return parser


def parse() -> argparse.Namespace:
    parser = build_parser()
    options = parser.parse_args()
    suffix = "png" if options.output == "-" else Path(options.output).suffix[1:].lower()
    options.format = options.format or suffix
    if options.format not in FORMATS:
        parser.error("the output's name must end in .png, .svg or .pdf; or give --format")
    if options.output == "-" and sys.stdout.isatty():
        parser.error("will not write a picture to a terminal: use -o FILE")
    return options
