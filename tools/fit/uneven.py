"""The genealogies on which the tests of selection are fitted. As in real data, the local size and
the local rates are not what the user says.

A size that background selection has multiplied by B is simulated as both rates multiplied by B,
which gives the same data.
"""

from dataclasses import replace

import msprime
import numpy as np
from ancestries import Ancestry, neutral_process
from coalpipe.simulate import ancestry
from coalpipe.simulate.ancestry import Process
from coalpipe.simulate.hotspots import correlated_noise
from coalpipe.simulate.mixture import log_uniform, random_population
from coalpipe.simulate.population import Floats, GeneticMap, History, Population
from coalpipe.simulate.sweep import Sweep

Random = np.random.Generator
KINDS = {"plain": 0.68, "structured": 0.22, "ancient": 0.05, "converting": 0.05}
CELLS = 200  # along a contig, each with its own factors
MOST_HAPLOTYPES, FEWEST_SWEPT = 4000, 10
SWEPT_LENGTH = 0.6  # of a neutral contig's, as only one site is wanted


def factors(rng: Random, share: float, most_spread: float, shortest: float) -> Floats:
    """For each cell; all 1, but in this share of the draws."""
    spread = rng.uniform(0, most_spread) * (rng.uniform() < share)
    return np.exp(spread * correlated_noise(rng, CELLS, log_uniform(rng, shortest, 60)))


def stretched(genetic_map: GeneticMap, edges: Floats, by: Floats) -> GeneticMap:
    knots = np.union1d(genetic_map.knots, edges.astype(np.int64))
    cells = np.searchsorted(edges, knots[:-1], "right") - 1
    return GeneticMap(knots, np.append(0, np.cumsum(np.diff(genetic_map.at(knots)) * by[cells])))


def misjudged(rng: Random, history: History) -> History:
    """As another sample, or a neighbouring population, would have it: most wrong when recent."""
    times = history.mean_tmrca() * np.geomspace(1e-3, 1, 16)
    starts = np.union1d(history.generations, times)
    errors = correlated_noise(rng, len(times), 3) * np.linspace(1, 0.2, len(times))
    sizes = history.sizes[np.searchsorted(history.generations, starts, "right") - 1]
    return History(starts, sizes * np.exp(rng.uniform(0, 0.7) * np.interp(starts, times, errors)))


def draw_sweep(rng: Random, population: Population) -> Sweep:
    copies, frequency = population.history.mean_tmrca(), rng.uniform(0.02, 1)
    if rng.uniform() < 0.15:
        frequency = max(log_uniform(rng, 2, 10) / population.haplotypes / 1.01, 3 / copies)
    return Sweep(
        1 + int(population.length * rng.uniform(0.2, 0.8)),
        log_uniform(rng, min(20 / copies, 0.1), min(8000 / copies, 0.6)),
        frequency,
        copies * log_uniform(rng, 0.002, 0.05) * (rng.uniform() < 0.06),
        min(log_uniform(rng, 0.005, 0.2), frequency / 3) * (rng.uniform() < 0.22),
    )


def draw_uneven(seed: int, swept: bool) -> Ancestry:
    rng, told = np.random.default_rng([seed, 5]), random_population(seed)
    haplotypes = min(max(told.haplotypes, FEWEST_SWEPT * swept), MOST_HAPLOTYPES)
    length = round(told.length * (SWEPT_LENGTH if swept else 1))
    told = replace(told, haplotypes=haplotypes, genetic_map=told.genetic_map.region(0, length))
    edges = np.linspace(0, told.length, CELLS + 1).round()
    size = rng.lognormal(-0.15, 0.4) * factors(rng, 0.4, 0.35, 5)
    true = replace(
        told, genetic_map=stretched(told.genetic_map, edges, size * factors(rng, 0.3, 0.6, 0.5))
    )
    mutability = msprime.RateMap(position=edges, rate=told.mu * size * factors(rng, 0.4, 0.3, 0.5))
    kind = "swept" if swept else str(rng.choice(list(KINDS), p=list(KINDS.values())))
    process = Process(sweep=draw_sweep(rng, true)) if swept else neutral_process(rng, kind, true)
    trees = ancestry.mutated(ancestry.genealogy(true, process, seed), mutability, seed)
    local = size[np.searchsorted(edges, process.sweep.position) - 1] if process.sweep else 1
    sweep = process.sweep and replace(process.sweep, selection=process.sweep.selection / local)
    if rng.uniform() < 0.6:
        told = replace(told, history=misjudged(rng, told.history))
    ages = trees.nodes_time[trees.samples()][::2] * size.mean()
    return Ancestry(kind, told, trees, ages, None, sweep)
