"""The genealogies of the training mixture: coalpipe-simulate's random populations, some of them
with structure, ancient samples, selection or regional mutation rates."""

from dataclasses import dataclass, replace
from itertools import count

import msprime
import numpy as np
import tskit
from coalpipe.simulate import ancestry
from coalpipe.simulate.ancestry import Process
from coalpipe.simulate.hotspots import correlated_noise
from coalpipe.simulate.mixture import log_uniform, random_population
from coalpipe.simulate.population import Floats, GeneticMap, History, Population
from coalpipe.simulate.sweep import Sweep

KINDS = {"plain": 0.56, "structured": 0.14, "ancient": 0.09, "selected": 0.15, "converting": 0.06}
REGIONAL_RATES = 0.2  # the share of the genealogies that have them


@dataclass(frozen=True)
class Ancestry:
    kind: str
    population: Population
    trees: tskit.TreeSequence
    sample_ages: Floats
    mutability: msprime.RateMap | None
    sweep: Sweep | None = None


def structured(rng: np.random.Generator, population: Population) -> Process:
    """Demes that split from the first, with migration and a pulse of admixture; one or all are
    sampled. Times are relative to the mean TMRCA."""
    history, demes = population.history, int(rng.integers(2, 5))
    unit = history.mean_tmrca()
    sizes = [max(unit / 2 * log_uniform(rng, 0.1, 3), 20) for _ in range(demes - 1)]
    demography = msprime.Demography.isolated_model([history.sizes[0], *sizes])
    ancestry.add_sizes(demography, history)
    splits = [unit * log_uniform(rng, 0.02, 0.6) for _ in sizes]
    for deme, split in enumerate(splits, 1):
        if rng.uniform() < 0.5:
            demography.set_symmetric_migration_rate([0, deme], log_uniform(rng, 0.1, 5) / unit)
            demography.add_symmetric_migration_rate_change(split, [0, deme], 0)
        if rng.uniform() < 0.5:
            when = split * log_uniform(rng, 0.003, 0.3)
            demography.add_mass_migration(when, source=0, dest=deme, proportion=rng.uniform(0, 0.5))
        demography.add_mass_migration(split, source=deme, dest=0, proportion=1)
    demography.sort_events()
    shares = rng.dirichlet(np.full(demes, 3)) if rng.uniform() < 0.55 else np.eye(demes)[0]
    counts = rng.multinomial(population.haplotypes // 2, shares)
    samples = [msprime.SampleSet(int(n), deme) for deme, n in enumerate(counts) if n]
    return Process(demography=demography, samples=samples)


def immigrant(rng: np.random.Generator, population: Population) -> Process:
    """A trickle from a deme that is not sampled brings alleles that are rare here, but old."""
    history, unit = population.history, population.history.mean_tmrca()
    sizes = [history.sizes[0], unit / 2 * log_uniform(rng, 0.7, 3)]
    demography = msprime.Demography.isolated_model(sizes)
    ancestry.add_sizes(demography, history)
    split = unit * log_uniform(rng, 0.08, 0.6)
    demography.set_migration_rate(source=0, dest=1, rate=log_uniform(rng, 0.005, 0.3) / split)
    demography.add_migration_rate_change(split, rate=0)
    demography.add_mass_migration(split, source=1, dest=0, proportion=1)
    demography.sort_events()
    samples = [msprime.SampleSet(population.haplotypes // 2, 0)]
    return Process(demography=demography, samples=samples)


def ancient(rng: np.random.Generator, population: Population) -> Process:
    """Some of the samples, or all, are old: of one age, or of many up to that."""
    samples = population.haplotypes // 2
    old = max(round(samples * min(log_uniform(rng, 0.04, 1.3), 1)), 1)
    oldest = population.history.mean_tmrca() * log_uniform(rng, 0.003, 0.25)
    ages = oldest * (np.ones(old) if rng.uniform() < 0.5 else rng.integers(1, 13, old) / 12)
    times, counts = np.unique(np.append(np.zeros(samples - old), ages), return_counts=True)
    return Process(
        samples=[msprime.SampleSet(int(n), 0, t) for t, n in zip(times, counts, strict=True)]
    )


def selected_part(
    rng: np.random.Generator, population: Population, swept: bool, seed: int
) -> tskit.TreeSequence:
    """A hard sweep, or a size that background selection has changed."""
    if not swept:
        history = population.history.scaled(log_uniform(rng, 0.4, 1.4))
        return ancestry.genealogy(replace(population, history=history), Process(), seed)
    size = population.history.mean_tmrca() / 2
    ended = 0 if rng.uniform() < 0.6 else size * log_uniform(rng, 0.002, 0.2)
    strength = min(log_uniform(rng, 100, 6000) / (2 * size), 0.5)
    place = 1 + int(population.length * rng.uniform(0.3, 0.7))
    sweep = Sweep(place, strength, min(rng.uniform(0.15, 1.15), 1), ended)
    constant = replace(population, history=History.constant(size))
    return ancestry.genealogy(constant, Process(sweep=sweep), seed)


def selected(
    rng: np.random.Generator, population: Population, seed: int
) -> tuple[Population, tskit.TreeSequence]:
    """Three parts, simulated apart and joined by hotspots. The middle one is often swept."""
    old = population.genetic_map
    cuts = (
        np.array([0, rng.uniform(0.1, 0.3), rng.uniform(0.7, 0.9), 1]) * population.length
    ).astype(np.int64)
    parts = [
        selected_part(
            rng,
            replace(population, genetic_map=old.region(int(start), int(end - start))),
            index == 1 and rng.uniform() < 0.7,
            3 * seed + index,
        )
        for index, (start, end) in enumerate(zip(cuts, cuts[1:], strict=False))
    ]
    knots = np.unique(np.concatenate([old.knots, cuts[1:3] - 1, cuts[1:3]]))
    jump = 100 * 500 / (2 * population.history.mean_tmrca())
    centimorgans = old.at(knots) + jump * np.searchsorted(cuts[1:3], knots, "right")
    joined = replace(population, genetic_map=GeneticMap(knots, centimorgans))
    return joined, parts[0].concatenate(*parts[1:], add_populations=False).simplify()


def regional_rates(rng: np.random.Generator, population: Population) -> msprime.RateMap:
    cells = 200
    logs = rng.uniform(0.1, 0.5) * correlated_noise(rng, cells, log_uniform(rng, 0.5, 40))
    rates = population.mu * np.exp(logs) / np.exp(logs).mean()
    return msprime.RateMap(
        position=np.linspace(0, population.length, cells + 1).round(), rate=rates
    )


def neutral_process(rng: np.random.Generator, kind: str, population: Population) -> Process:
    if kind != "converting":
        draws = {"structured": structured, "immigrant": immigrant, "ancient": ancient}
        return draws[kind](rng, population) if kind in draws else Process()
    theta = 2 * population.history.mean_tmrca() * population.mu
    tract = float(np.clip(0.25 / theta, 20, 2000))
    return Process(min(population.rec, population.mu) * rng.uniform(0.5, 3), tract)


def draw(
    seed: int, species: str = "any", length: int | None = None, neutral: bool = False
) -> Ancestry:
    return draw_in(random_population(seed, species, length=length), seed, bool(length), neutral)


def draw_large(seed: int, immigrants: bool) -> Ancestry | None:
    """Thousands of samples are nearly always of people, whose numbers have exploded. Most seeds
    that give another history are passed over."""
    rng = np.random.default_rng([seed, 6])
    samples = round(log_uniform(rng, 100 if immigrants else 600, 7000))
    population = random_population(seed, "human", 2 * samples)
    if population.kind != "human-exploding" and rng.uniform() >= 0.4:
        return None
    return draw_in(population, seed, kind="immigrant" if immigrants else None)


def draw_declining(seed: int) -> Ancestry:
    """A domesticated population, which has few singletons by nature."""
    seeds = count(1000 * seed)
    own = next(s for s in seeds if random_population(s, "other").kind == "other-domesticated")
    return draw(own, "other")


def draw_in(
    population: Population,
    seed: int,
    modest: bool = False,
    neutral: bool = False,
    kind: str | None = None,
) -> Ancestry:
    rng = np.random.default_rng([seed, 2])
    kind = kind or str(rng.choice(list(KINDS), p=list(KINDS.values())))
    if neutral and kind == "selected":
        kind = "plain"
    if modest and population.haplotypes > 1000:
        population = replace(population, haplotypes=2 * int(rng.integers(100, 500)))
    if kind == "selected":
        population, trees = selected(rng, population, seed)
    else:
        trees = ancestry.genealogy(population, neutral_process(rng, kind, population), seed)
    mutability = regional_rates(rng, population) if rng.uniform() < REGIONAL_RATES else None
    trees = ancestry.mutated(trees, population.mu if mutability is None else mutability, seed)
    return Ancestry(kind, population, trees, trees.nodes_time[trees.samples()][::2], mutability)
