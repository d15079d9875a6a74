"""Genealogies and mutations, from msprime."""

from dataclasses import dataclass

import msprime
import numpy as np
import tskit

from . import SimulationError
from .population import History, Population


@dataclass(frozen=True)
class Sweep:
    position: int  # 1-based
    selection: float  # the homozygote's advantage; the heterozygote has half
    frequency: float  # when selection stopped
    ended: float  # generations ago


@dataclass(frozen=True)
class Process:
    """Departures from the neutral coalescent with crossovers."""

    conversion_rate: float | None = None
    tract_length: float = 300
    beta_alpha: float | None = None
    sweep: Sweep | None = None
    demography: msprime.Demography | None = None  # in place of the population's history
    samples: list[msprime.SampleSet] | None = None  # in place of contemporaries from its first deme


def sweep_models(sweep: Sweep, population: Population) -> list[msprime.AncestryModel]:
    history = population.history
    size = history.sizes[np.searchsorted(history.generations, sweep.ended, "right") - 1]
    if sweep.position > population.length:
        raise SimulationError("the sweep lies past the end of the contig")
    if np.any(history.generations > sweep.ended):
        raise SimulationError("msprime needs a constant size during a sweep and before it")
    selected = msprime.SweepGenicSelection(
        position=sweep.position - 1,
        start_frequency=1 / (2 * size),
        end_frequency=min(sweep.frequency, 1 - 1 / (2 * size)),
        s=sweep.selection,
        dt=1 / (40 * size),
    )
    since = [msprime.StandardCoalescent(duration=sweep.ended)] if sweep.ended else []
    return [*since, selected, msprime.StandardCoalescent()]


def models(process: Process, population: Population) -> list[msprime.AncestryModel]:
    if process.sweep:
        return sweep_models(process.sweep, population)
    if process.beta_alpha:
        return [msprime.BetaCoalescent(alpha=process.beta_alpha)]
    return [msprime.StandardCoalescent()]


def add_sizes(demography: msprime.Demography, history: History, deme: int = 0) -> None:
    for generation, size in zip(history.generations[1:], history.sizes[1:], strict=True):
        demography.add_population_parameters_change(generation, initial_size=size, population=deme)


def genealogy(population: Population, process: Process, seed: int) -> tskit.TreeSequence:
    genetic_map, demography = population.genetic_map, process.demography
    if demography is None:
        demography = msprime.Demography.isolated_model([population.history.sizes[0]])
        add_sizes(demography, population.history)
    try:
        return msprime.sim_ancestry(
            process.samples or population.haplotypes // 2,
            demography=demography,
            recombination_rate=msprime.RateMap(
                position=genetic_map.knots, rate=genetic_map.rates()
            ),
            gene_conversion_rate=process.conversion_rate,
            gene_conversion_tract_length=process.tract_length if process.conversion_rate else None,
            model=models(process, population),
            random_seed=seed,
        )
    except (ValueError, msprime._msprime.InputError, msprime._msprime.LibraryError) as error:
        raise SimulationError(f"msprime: {error}") from error


def mutated(
    trees: tskit.TreeSequence, rate: float | msprime.RateMap, seed: int
) -> tskit.TreeSequence:
    return single_hits(msprime.sim_mutations(trees, rate=rate, random_seed=seed))


def simulate(population: Population, process: Process, seed: int) -> tskit.TreeSequence:
    return mutated(genealogy(population, process, seed), population.mu, seed)


def single_hits(trees: tskit.TreeSequence) -> tskit.TreeSequence:
    """Without the sites that have no one age: those with several mutations, or none."""
    hits = np.bincount(trees.mutations_site, minlength=trees.num_sites)
    return trees.delete_sites(np.flatnonzero(hits != 1))
