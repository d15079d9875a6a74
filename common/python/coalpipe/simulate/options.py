"""The command line of coalpipe-simulate. It loads no msprime, so --help works without it."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from .. import __version__

UNITS = {"": 1, "bp": 1, "k": 1e3, "kb": 1e3, "m": 1e6, "mb": 1e6, "g": 1e9, "gb": 1e9}
POPULATION = ["mu", "ne", "demography", "rec", "map", "map_start"]
PROCESS = ["gene_conversion", "beta", "sweep"]
CONFLICTS = {
    "random_population": POPULATION,
    "from_trees": [*POPULATION, *PROCESS, "random_population", "haplotypes", "length", "impute"],
    "ne": ["demography"],
    "rec": ["map"],
    "sweep": ["beta", "gene_conversion"],
    "impute": ["missing"],  # Beagle would phase afresh, and the truth could not follow
}
NEEDS = {
    "population": "demography",
    "generation_time": "demography",
    "species": "random_population",
    "map_start": "map",
    "tract_length": "gene_conversion",
    "selection": "sweep",
    "sweep_frequency": "sweep",
    "sweep_ended": "sweep",
    "sweep_standing": "sweep",
    "array_weight": "array",
    "array_even": "array_weight",
    "array_min_maf": "array",
    "impute": "array",
    "beagle": "impute",
}


def real(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        digits, unit = re.findall(r"(?is)^(.*?)([kmg]b?|bp|)$", text)[0]
        value = float(digits) * UNITS[unit.lower()]
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:g} and {high:g}")
        return value

    return number


def whole(low: float, high: float, even: bool = False) -> Callable[[str], int]:
    def number(text: str) -> int:
        value = round(real(low, high)(text), 3)
        if value % (2 if even else 1):
            raise argparse.ArgumentTypeError(f"{text} is not {'even' if even else 'whole'}")
        return int(value)

    return number


def contig_name(text: str) -> str:
    if not re.fullmatch(r"\w[\w.|:+-]*", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text!r} cannot name a contig")
    return text


SHARE = real(0, 1)
RATE = real(0, 1e-3)
BASES = whole(1, 2e9)
Option = tuple[str, str, Callable[[str], object], str]
GROUPS: dict[str, list[Option]] = {
    "population": [
        ("--haplotypes", "N", whole(2, 1e6, even=True), "two for each sample (default 100)"),
        ("--length", "BP", BASES, "of the contig (default 1Mb)"),
        ("--mu", "RATE", real(1e-14, 1e-3), "mutations per bp per generation (default 1.25e-8)"),
        ("--ne", "N", real(1, 1e10), "constant diploid size (default 10000)"),
        ("--demography", "FILE", Path, "size history, in any layout that vcf2pairs reads"),
        ("--population", "LABEL", str, "which of that file's histories"),
        ("--generation-time", "YEARS", real(1e-6, 1e4), "for a history in years"),
        ("--rec", "RATE", RATE, "crossovers per bp per generation (default 1e-8)"),
        ("--map", "FILE", Path, "genetic map of one chromosome"),
        ("--map-start", "BP", whole(0, 1e11), "where on the map to begin (default: its start)"),
        ("--from-trees", "FILE", Path, "take the genealogy and mutations from a .trees file"),
    ],
    "ancestry": [
        ("--gene-conversion", "RATE", real(1e-14, 1e-3), "tracts begun per bp per generation"),
        ("--tract-length", "BP", real(1, 1e6), "their mean length (default 300)"),
        ("--beta", "ALPHA", real(1.001, 1.99), "the Beta-coalescent"),
        ("--sweep", "POS", BASES, "a selected allele at this position"),
        ("--selection", "S", real(1e-9, 10), "the homozygote's advantage (default 0.01)"),
        ("--sweep-frequency", "F", real(0.001, 1), "the frequency that it reached (default 0.9)"),
        ("--sweep-ended", "GENERATIONS", real(0, 1e9), "how long ago (default 0)"),
        ("--sweep-standing", "F", real(0, 1), "the frequency at which selection began"),
    ],
    "genotyping": [
        ("--array", "SNPS", whole(1, 1e9), "keep this many sites, as an array would"),
        ("--array-weight", "POWER", real(0, 4), "draw them by this power of their heterozygosity"),
        ("--array-even", "", bool, "draw one from each of SNPS equal windows"),
        ("--array-min-maf", "F", real(0, 0.5), "draw none with a rarer minor allele"),
        ("--impute", "HAPLOTYPES", whole(2, 1e6, even=True), "impute from a panel of this size"),
        ("--beagle", "PROGRAM", str, "Beagle 5, or its .jar (default beagle)"),
        ("--genotype-error", "RATE", SHARE, "share of each haplotype's alleles to flip"),
        ("--switch-error", "RATE", SHARE, "share of heterozygous sites at which phase flips"),
        ("--missing", "RATE", SHARE, "share of genotypes to leave uncalled"),
        ("--unknown-ancestral", "SHARE", SHARE, "share of sites without INFO/AA"),
        ("--wrong-ancestral", "SHARE", SHARE, "share of sites at which INFO/AA is wrong"),
        ("--min-count", "N", whole(1, 1e6), "drop sites whose minor allele has fewer copies"),
        ("--min-maf", "F", real(0, 0.5), "drop sites whose minor allele is rarer"),
        ("--lose-singletons", "SHARE", SHARE, "and doubletons at the square of this, and so on"),
    ],
}


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="coalpipe-simulate",
        usage="%(prog)s [OPTION]... DIRECTORY",
        description="Simulate a phased VCF whose true genealogy and variant ages are known.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("directory", metavar="DIRECTORY", type=Path, help="new or empty")
    add("--version", action="version", version=f"%(prog)s {__version__}")
    add("-t", "--threads", metavar="N", type=whole(1, 1024), default=1, help="replicates at once")
    add("--seed", metavar="N", type=whole(1, 2e9), default=1, help="(default 1)")
    add("--replicates", metavar="N", type=whole(1, 1e6), help="N seeds, into DIRECTORY/SEED")
    add("--contig", metavar="NAME", type=contig_name, default="chr1", help="(default chr1)")
    add("--random-population", action="store_const", const=True, help="as for the shipped models")
    add("--species", choices=["any", "human", "other"], help="of that population (default any)")
    for title, options in GROUPS.items():
        group = parser.add_argument_group(title)
        for name, metavar, convert, text in options:
            if convert is bool:
                group.add_argument(name, action="store_const", const=True, help=text)
            else:
                group.add_argument(name, metavar=metavar, type=convert, help=text)
    return parser


def parse(arguments: list[str] | None = None) -> argparse.Namespace:
    """Options that were not given are None."""
    parser = make_parser()
    options = parser.parse_args(arguments)
    given = {name for name, value in vars(options).items() if value is not None}
    for name in sorted(given):
        for other in given.intersection(CONFLICTS.get(name, [])):
            parser.error(f"--{name} cannot be used with --{other}".replace("_", "-"))
        if NEEDS.get(name, name) not in given:
            parser.error(f"--{name} needs --{NEEDS[name]}".replace("_", "-"))
    return options
