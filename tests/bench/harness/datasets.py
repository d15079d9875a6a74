"""Simulated data sets, made once and kept."""

import hashlib
import shlex
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from .measure import measure
from .places import CACHE, public_data

SCORED_PAIRS = 256
LAST_REPORTING_SEED = 100  # later seeds are for tuning, on another stretch of the map
HAPMAP = {"map": "maps/hapmap_chr2.txt.gz", "map_start": 5_000_000}
PYRHO = {"map": "maps/pyrho_CEU_chr2_0-31Mb.txt.gz", "map_start": 0}
CEU = {"mu": 1.65e-8, "demography": "demography/CEU.demo"}
YRI = {"mu": 1.65e-8, "demography": "demography/YRI.demo"}
SCENARIOS: dict[str, dict[str, object]] = {
    "uniform": {"haplotypes": 100, "length": 5_000_000, "mu": 1.25e-8, "ne": 15_000, "rec": 1e-8},
    "constant": {"haplotypes": 300, "length": 5_000_000, "mu": 1.65e-8, "ne": 10_000, **HAPMAP},
    "ceu": {"haplotypes": 300, "length": 5_000_000, **CEU, **HAPMAP},
    "yri": {"haplotypes": 200, "length": 5_000_000, **YRI, **HAPMAP},
    "paper": {"haplotypes": 300, "length": 30_000_000, **CEU, **PYRHO},
    "insect": {"haplotypes": 60, "length": 200_000, "mu": 5e-9, "ne": 500_000, "rec": 2e-8},
    "selfer": {"haplotypes": 60, "length": 2_000_000, "mu": 7e-9, "ne": 200_000, "rec": 7e-10},
    "inbred": {"haplotypes": 60, "length": 100_000_000, "mu": 1.25e-8, "ne": 150, "rec": 1e-8},
}


@dataclass(frozen=True)
class Dataset:
    directory: Path
    seed: int
    haplotypes: int
    length: int
    sites: int
    mu: float
    rec: float  # the map's mean
    ne: float  # half the expected TMRCA

    @property
    def vcf(self) -> Path:
        return self.directory / "data.vcf.gz"

    @property
    def genetic_map(self) -> Path:
        return self.directory / "genetic.map"

    @property
    def genealogy(self) -> Path:
        return self.directory / "genealogy.tsv.gz"

    @property
    def options(self) -> list[str]:
        """The true mutation rate, map and history, as options of vcf2pairs."""
        return shlex.split((self.directory / "options").read_text())

    @property
    def scored_pairs(self) -> list[tuple[int, int]]:
        first, second = np.triu_indices(self.haplotypes, 1)
        chosen = np.sort(np.random.default_rng(self.seed).permutation(len(first))[:SCORED_PAIRS])
        return list(zip(first[chosen].tolist(), second[chosen].tolist(), strict=True))

    @property
    def pairs(self) -> Path:
        """The scored pairs, for vcf2pairs --pairs."""
        path = self.directory / "pairs.tsv"
        if not path.exists():
            names = ([f"S{index // 2}.{index % 2}" for index in pair] for pair in self.scored_pairs)
            path.write_text("".join(f"{a}\t{b}\n" for a, b in names))
        return path

    def vcf2pairs(self, *more: object) -> list[object]:
        """The first stage of a pipe, told the truth about the population."""
        return ["vcf2pairs", *self.options, *more, self.vcf]

    def as_users_do(self, *more: object) -> list[object]:
        """The same, told only the mutation rate and the map."""
        return ["vcf2pairs", "--mu", self.mu, "--map", self.genetic_map, *more, self.vcf]


def simulated(label: str, seed: int = 1, **options: object) -> Dataset:
    """What coalpipe-simulate makes of the options: switch_error=0.001 is --switch-error 0.001,
    True is a flag, and None leaves an option out."""
    arguments = ["--seed", str(seed)]
    for name, value in sorted(options.items()):
        if value is not None:
            arguments += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    directory = CACHE / f"{label}.{seed}.{hashlib.sha256(repr(arguments).encode()).hexdigest()[:8]}"
    if not directory.exists():
        measure(["coalpipe-simulate", *arguments, directory])
    (row,) = pd.read_csv(directory / "population.tsv", sep="\t").itertuples()
    return Dataset(directory, seed, row.haplotypes, row.length, row.sites, row.mu, row.rec, row.ne)


def dataset(scenario: str, seed: int = 1, **changes: object) -> Dataset:
    """One of SCENARIOS, with options changed or added as for simulated()."""
    options = dict(SCENARIOS[scenario])
    if seed > LAST_REPORTING_SEED and options.get("map") == HAPMAP["map"]:
        options["map_start"] = 60_000_000
    for name in options.keys() & {"map", "demography"} - changes.keys():
        options[name] = public_data(str(options[name]))
    return simulated(scenario, seed, **options | changes)
