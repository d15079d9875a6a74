"""Genomes of many contigs under a known history, made once and kept, and how to score a history."""

import itertools
import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import msprime
import numpy as np
import pandas as pd

from . import places

# isort: split
from coalpipe.simulate import ancestry, assay, calls, mixture
from coalpipe.simulate.hotspots import hotspot_map
from coalpipe.simulate.population import GeneticMap

from .history_peers import Genomes

TRUTH_TIMES = np.append(0, np.geomspace(0.1, 1e8, 400))
MOST_RHO = 2000  # of a contig; the coalescent's cost is quadratic in it
Spoiler = Callable[[calls.Calls, np.random.Generator], calls.Calls]


@dataclass(frozen=True)
class Design:
    demography: msprime.Demography
    samples: dict[str, int]  # diploids of each population
    mu: float
    maps: list[GeneticMap]  # one for each contig


@dataclass(frozen=True)
class Cohort:
    directory: Path

    @property
    def genomes(self) -> Genomes:
        rates = json.loads((self.directory / "rates.json").read_text())
        return Genomes(self.directory / "data.vcf.gz", self.directory / "genetic.map", **rates)

    @property
    def populations(self) -> Path:
        return self.directory / "populations.tsv"

    @property
    def truth(self) -> pd.DataFrame:
        return pd.read_csv(self.directory / "history.tsv", sep="\t")

    def vcf2pairs(self, *more: object, with_map: bool = True) -> list[object]:
        data = self.genomes
        genetic_map = ["--map", data.genetic_map, "--map-unit", "cM"] if with_map else []
        return ["vcf2pairs", "--mu", data.mu, *genetic_map, *more, data.vcf]


def true_curves(design: Design) -> pd.DataFrame:
    """Half the inverse of each kind of pair's rate of coalescence."""
    curves, debugger = [], design.demography.debug()
    for a, b in itertools.combinations_with_replacement(design.samples, 2):
        rates, apart = debugger.coalescence_rate_trajectory(
            TRUTH_TIMES, {a: 2} if a == b else {a: 1, b: 1}, double_step_validation=False
        )
        columns = {"generation": TRUTH_TIMES, "diploid_size": 0.5 / np.maximum(rates, 1e-15)}
        curves.append(pd.DataFrame({"pop_a": a, "pop_b": b, **columns})[apart > 1e-6])
    return pd.concat(curves)


def write_variants(path: Path, design: Design, seed: int, spoil: Spoiler | None) -> None:
    rng = np.random.default_rng(seed)
    with (
        path.open("wb") as file,
        subprocess.Popen(["bgzip", "-l", "1"], stdin=subprocess.PIPE, stdout=file) as bgzip,
    ):
        for number, genetic_map in enumerate(design.maps, 1):
            rates = msprime.RateMap(position=genetic_map.knots, rate=genetic_map.rates())
            draw = 1000 * seed + number
            trees = msprime.sim_ancestry(
                design.samples,
                demography=design.demography,
                recombination_rate=rates,
                random_seed=draw,
            )
            trees = ancestry.single_hits(msprime.sim_mutations(trees, design.mu, random_seed=draw))
            made = calls.Calls.from_trees(trees)
            made = spoil(made, rng) if spoil else made
            if number == 1:
                header = calls.vcf_header(made, "chr1", int(genetic_map.knots[-1]), "S", 0)
                bgzip.stdin.write(header.encode())
            bgzip.stdin.writelines(calls.vcf_records(made, f"chr{number}", 0))


def cohort(
    label: str, seed: int, design: Callable[[], Design], spoil: Spoiler | None = None
) -> Cohort:
    made = Cohort(places.CACHE / f"cohort.{label}.{seed}")
    if (made.directory / "rates.json").exists():
        return made
    made.directory.mkdir(parents=True, exist_ok=True)
    plan = design()
    write_variants(made.directory / "data.vcf.gz", plan, seed, spoil)
    knots = (
        pd.DataFrame({"pos": each.knots + 1, "chr": f"chr{number}", "cM": each.centimorgans})
        for number, each in enumerate(plan.maps, 1)
    )
    pd.concat(knots).to_csv(made.directory / "genetic.map", sep="\t", index=False)
    true_curves(plan).to_csv(made.directory / "history.tsv", sep="\t", index=False)
    members = [name for name, count in plan.samples.items() for _ in range(count)]
    made.populations.write_text("".join(f"S{i}\t{name}\n" for i, name in enumerate(members)))
    morgans = sum(each.centimorgans[-1] for each in plan.maps) / 100
    rates = {"mu": plan.mu, "rec": morgans / sum(int(each.knots[-1]) for each in plan.maps)}
    (made.directory / "rates.json").write_text(json.dumps(rates))
    return made


def random_design(seed: int, samples: int = 50, contigs: int = 20) -> Design:
    """A population of the training mixture. With every fourth seed, it exchanges migrants with a
    second one that it split from, so that no one size explains both its pairs and its spectrum."""
    rng = np.random.default_rng([seed, 2])
    usual = mixture.random_population(seed, haplotypes=2)
    typical_size = np.exp(np.mean(np.log(usual.history.sizes)))
    length = min(usual.length * rng.choice([0.5, 1, 2]), MOST_RHO / (4 * typical_size * usual.rec))
    population = mixture.random_population(seed, haplotypes=2, length=int(length))
    history = population.history
    demography = msprime.Demography.isolated_model([history.sizes[0]])
    ancestry.add_sizes(demography, history)
    if seed % 4 == 0:
        scale = history.mean_tmrca()
        demography.add_population(name="other", initial_size=scale * rng.uniform(0.2, 1))
        demography.set_symmetric_migration_rate([0, 1], mixture.log_uniform(rng, 0.3, 5) / scale)
        split = scale * mixture.log_uniform(rng, 0.05, 0.5)
        demography.add_mass_migration(split, source=1, dest=0, proportion=1)
        demography.add_migration_rate_change(split, rate=0)
        demography.sort_events()
    return Design(demography, {"pop_0": samples}, population.mu, [population.genetic_map] * contigs)


def split_design(seed: int, generation: float, migrants: float = 0, contigs: int = 20) -> Design:
    """Two human-like populations of random sizes. `migrants` is a share, for each generation."""
    rng = np.random.default_rng([seed, 3])
    demography = msprime.Demography()
    for name in ("A", "B", "ancestors"):
        demography.add_population(name=name, initial_size=mixture.log_uniform(rng, 3000, 20_000))
    demography.set_symmetric_migration_rate(["A", "B"], migrants)
    demography.add_population_split(generation, derived=["A", "B"], ancestral="ancestors")
    maps = [hotspot_map(rng, 1.1e-8, 5_000_000) for _ in range(contigs)]
    return Design(demography, {"A": 25, "B": 25}, 1.25e-8, maps)


def founder_design(seed: int, maps: list[GeneticMap], samples: dict[str, int]) -> Design:
    """Population B was founded from A by a few people, and has grown by fits and starts, with
    migration all along."""
    rng = np.random.default_rng([seed, 4])

    def draw(low: float, high: float) -> float:
        return mixture.log_uniform(rng, low, high)

    founded, size = draw(600, 4000), draw(8000, 20_000)
    demography, newest = msprime.Demography(), draw(2e4, 1e6)
    demography.add_population(name="A", initial_size=size)
    demography.add_population(name="B", initial_size=newest)
    times = founded * np.array([0, draw(0.03, 0.2), draw(0.3, 0.7)])
    sizes = [newest, draw(3000, 20_000), draw(500, 3000)]
    rates = [*-np.diff(np.log(sizes)) / np.diff(times), 0]
    change = demography.add_population_parameters_change
    for time, now, rate in zip(times, [*sizes[:2], draw(1000, 5000)], rates, strict=True):
        change(time, initial_size=now, growth_rate=rate, population="B")
    demography.set_symmetric_migration_rate(["A", "B"], draw(0.02, 0.4) / founded)
    demography.add_mass_migration(founded, source="B", dest="A", proportion=1)
    demography.add_migration_rate_change(founded, rate=0)
    change(founded * draw(2, 8), initial_size=size * draw(0.4, 2), population="A")
    return Design(demography, samples, draw(1.2e-8, 2.5e-8), maps)


def as_published(made: calls.Calls, rng: np.random.Generator) -> calls.Calls:
    """With errors of genotype and of phase, rare alleles phased by chance, and missing calls."""
    made = assay.with_rare_misphased(assay.with_genotype_errors(made, 2e-4, rng), rng)
    made = assay.switch_calls(made, assay.draw_switches(made, 2e-3, rng))
    return assay.with_missing_calls(made, 0.01, rng)


def without_rare(fewest: int) -> Spoiler:
    how = replace(assay.Assay(), min_count=fewest)
    return lambda made, rng: made.at(assay.kept_sites(made, how, rng))


def held_at(curve: pd.DataFrame, column: str, times: np.ndarray) -> np.ndarray:
    rows = np.searchsorted(curve["generation"], times, "right") - 1
    return curve[column].to_numpy(float)[rows.clip(0)]


def score_curve(curve: pd.DataFrame, truth: pd.DataFrame) -> dict[str, float]:
    """`error` is the root mean square of log(size / truth), at log-spaced times from the 0.2% to
    the 95% quantile of the true TMRCA, and `cover` the share of those times that the band holds the
    truth. `recent` is the error from generation 20 to the first of them, if that is past 40."""
    hazards = np.diff(truth["generation"]) / (2 * truth["diploid_size"].to_numpy()[:-1])
    quantiles = -np.log1p([-0.002, -0.95])
    first, last = np.interp(quantiles, np.append(0, hazards.cumsum()), truth["generation"])

    def misses(column: str, start: float, end: float) -> np.ndarray:
        times = np.geomspace(start, end, 200)
        return np.log(held_at(curve, column, times) / held_at(truth, "diploid_size", times))

    def error(start: float, end: float) -> float:
        return float(np.sqrt(np.mean(misses("diploid_size", start, end) ** 2)))

    scores = {"error": error(first, last), "recent": error(20, first) if first > 40 else np.nan}
    if "lower" in curve:
        inside = (misses("lower", first, last) <= 0) & (misses("upper", first, last) >= 0)
        scores["cover"] = float(inside.mean())
    return scores
