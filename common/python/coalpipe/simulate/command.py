"""From the options of coalpipe-simulate to its directories."""

import sys
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from . import SimulationError, dataset
from .ancestry import Process
from .array import Array
from .assay import Assay
from .impute import beagle_command
from .inputs import read_history, read_map
from .mixture import random_population
from .population import GeneticMap, History, Population
from .sweep import Sweep
from .truth import load_trees


def given_map(options: Namespace, length: int) -> GeneticMap:
    if not options.map:
        return GeneticMap.uniform(1e-8 if options.rec is None else options.rec, length)
    whole = read_map(options.map)
    start = int(whole.knots[0]) if options.map_start is None else options.map_start
    if start + length > whole.knots[-1]:
        raise SimulationError(
            f"{options.map} ends at {whole.knots[-1]}, short of {start + length}; "
            "lower --length or --map-start"
        )
    part = whole.region(start, length)
    if part.centimorgans[-1] == 0:
        raise SimulationError(f"{options.map} is flat from {start} to {start + length}")
    return part


def population_of(options: Namespace, seed: int) -> Population:
    if options.random_population:
        return random_population(seed, options.species or "any", options.haplotypes, options.length)
    if options.demography:
        hints = {"mu": options.mu, "population": options.population}
        history = read_history(
            options.demography, hints | {"generation-time": options.generation_time}
        )
    else:
        history = History.constant(options.ne or 10_000)
    genetic_map = given_map(options, options.length or 1_000_000)
    return Population(history, genetic_map, options.mu or 1.25e-8, options.haplotypes or 100)


def process_of(options: Namespace) -> Process:
    sweep = options.sweep and Sweep(
        options.sweep,
        options.selection or 0.01,
        options.sweep_frequency or 0.9,
        options.sweep_ended or 0,
        options.sweep_standing or 0,
    )
    return Process(options.gene_conversion, options.tract_length or 300, options.beta, sweep)


def assay_of(options: Namespace) -> Assay:
    array = options.array and Array(
        options.array, options.array_weight, bool(options.array_even), options.array_min_maf or 0
    )
    return Assay(
        array=array,
        panel_haplotypes=options.impute or 0,
        beagle=options.beagle or "beagle",
        genotype_error=options.genotype_error or 0,
        switch_error=options.switch_error or 0,
        missing=options.missing or 0,
        unknown_ancestral=options.unknown_ancestral or 0,
        wrong_ancestral=options.wrong_ancestral or 0,
        min_count=options.min_count or 0,
        min_maf=options.min_maf or 0,
        lose_singletons=options.lose_singletons or 0,
    )


def directory_of(options: Namespace, seed: int) -> Path:
    return Path(options.directory, str(seed) if options.replicates else "")


def make_one(options: Namespace, seed: int) -> None:
    if options.from_trees:
        made = dataset.observe(load_trees(options.from_trees), None, assay_of(options), seed)
    else:
        population = population_of(options, seed)
        made = dataset.simulate(population, process_of(options), assay_of(options), seed)
    directory = directory_of(options, seed)
    dataset.write(directory, made, options.contig)
    sites, haplotypes = made.calls.derived.shape
    print(
        f"coalpipe-simulate: {directory}: {haplotypes} haplotypes, {sites} sites", file=sys.stderr
    )


def run(options: Namespace) -> None:
    seeds = range(options.seed, options.seed + (options.replicates or 1))
    for seed in seeds:
        dataset.require_unused(directory_of(options, seed))
    if options.impute:
        beagle_command(assay_of(options).beagle)
    if options.threads == 1:
        for seed in seeds:
            make_one(options, seed)
    else:
        with ProcessPoolExecutor(min(options.threads, len(seeds))) as pool:
            list(pool.map(partial(make_one, options), seeds))
