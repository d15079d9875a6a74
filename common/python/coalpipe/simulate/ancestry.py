"""Genealogies and mutations, from msprime."""

from dataclasses import dataclass

import msprime
import numpy as np
import tskit

from . import SimulationError
from .population import History, Population
from .sweep import Sweep, swept


@dataclass(frozen=True)
class Process:
    """Departures from the neutral coalescent with crossovers."""

    conversion_rate: float | None = None
    tract_length: float = 300
    beta_alpha: float | None = None
    sweep: Sweep | None = None
    demography: msprime.Demography | None = None  # in place of the population's history
    samples: list[msprime.SampleSet] | None = None  # in place of contemporaries from its first deme


def since_origin(
    sweep: Sweep, population: Population, demography: msprime.Demography, seed: int
) -> tskit.TableCollection:
    if sweep.position > population.length:
        raise SimulationError("the sweep lies past the end of the contig")
    tables = swept(sweep, population, seed)
    demography.insert_populations(tables)
    tables.sort()
    tables.simplify(keep_input_roots=True)
    return tables


def add_sizes(demography: msprime.Demography, history: History, deme: int = 0) -> None:
    for generation, size in zip(history.generations[1:], history.sizes[1:], strict=True):
        demography.add_population_parameters_change(generation, initial_size=size, population=deme)


def genealogy(population: Population, process: Process, seed: int) -> tskit.TreeSequence:
    genetic_map, demography = population.genetic_map, process.demography
    if demography is None:
        demography = msprime.Demography.isolated_model([population.history.sizes[0]])
        add_sizes(demography, population.history)
    begun = since_origin(process.sweep, population, demography, seed) if process.sweep else None
    try:
        trees = msprime.sim_ancestry(
            None if begun else process.samples or population.haplotypes // 2,
            initial_state=begun,
            demography=demography,
            recombination_rate=msprime.RateMap(
                position=genetic_map.knots, rate=genetic_map.rates()
            ),
            gene_conversion_rate=process.conversion_rate,
            gene_conversion_tract_length=process.tract_length if process.conversion_rate else None,
            model=msprime.BetaCoalescent(alpha=process.beta_alpha) if process.beta_alpha else None,
            random_seed=seed,
        )
    except (ValueError, msprime._msprime.InputError, msprime._msprime.LibraryError) as error:
        raise SimulationError(f"msprime: {error}") from error
    return trees.simplify() if begun else trees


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
