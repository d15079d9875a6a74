"""Write the networks' training cases: the mixture of mixture.py, and what only they need.

    cnn_cases.py FOLDER FIRST_SEED COUNT cnn-sequence|cnn-array|cnn-imputed

The cases are laid out as there. With FIT_SIZE=tiny in the environment, their contigs are short.
"""

import gzip
import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import mixture
import numpy as np
from ancestries import Ancestry, draw
from coalpipe.simulate import ancestry, dataset, truth
from coalpipe.simulate.ancestry import Process
from coalpipe.simulate.array import Array
from coalpipe.simulate.assay import Assay
from coalpipe.simulate.calls import write_vcf
from coalpipe.simulate.mixture import log_uniform, random_population
from coalpipe.simulate.population import Population
from coalpipe.simulate.sweep import Sweep
from mixture import Case, Random, Writer, chance

TINY_LENGTH = 200_000 if os.environ.get("FIT_SIZE") == "tiny" else None
ARRAY_LENGTH, SWEPT_LENGTH, IMPUTED_LENGTH = 4_000_000, 3_000_000, 2_000_000
ARRAYS_OF_A_GENEALOGY = 5


def strongly_swept(rng: Random, population: Population, seed: int) -> Ancestry:
    """A recent hard sweep, as at LCT."""
    place = int(population.length * rng.uniform(0.35, 0.65))
    sweep = Sweep(place, log_uniform(rng, 0.02, 0.25), rng.uniform(0.3, 0.98), 0)
    trees = ancestry.genealogy(population, Process(sweep=sweep), seed)
    ages = np.zeros(population.haplotypes // 2)
    return Ancestry("swept", population, ancestry.mutated(trees, population.mu, seed), ages, None)


def write_case(case: Case, made: dataset.Dataset, estimated: float, rng: Random) -> None:
    """The share `estimated` of the cases are told no history."""
    population = case.origin.population
    write_vcf(case.folder / "data.vcf.gz", made.calls, "chr1", population.length, level=1)
    truth.write_genealogy(case.folder / "genealogy.tsv.gz", made.trees, "chr1")
    dataset.write_population(case.folder, population, "chr1", len(made.calls.positions))
    mixture.tell_rates(rng, case, 1, True)
    mixture.tell_history(rng, case, estimated)
    (case.folder / "options").write_text(" ".join(case.options) + "\n")


def draw_errors(rng: Random, share: float) -> Assay:
    """Up to the rates of the CoalNN paper's trials, which are above the mixture's."""
    rough = chance(rng, share)
    return Assay(
        genotype_error=log_uniform(rng, 2e-4, 3e-3) * rough * chance(rng, 0.8),
        switch_error=log_uniform(rng, 3e-4, 2e-2) * rough * chance(rng, 0.8),
    )


def write_complete(origin: Ancestry, rng: Random, seed: int, folder: Path) -> None:
    """Sequence with every variant: as a simulator writes it, with errors, or without its phase."""
    unphased = chance(rng, 0.15)
    how = draw_errors(rng, 0 if unphased else 0.3)
    made = dataset.observe(origin.trees, origin.population, how, seed)
    write_case(Case(origin, folder, ["--within"] * unphased), made, 0.5 if unphased else 0.25, rng)
    if unphased:
        path = folder / "data.vcf.gz"
        text = gzip.decompress(path.read_bytes()).replace(b"|", b"/")
        path.write_bytes(gzip.compress(text.replace(b"\t1/0", b"\t0/1"), 1))


def sequence_cases(rng: Random, seed: int) -> list[Writer]:
    if chance(rng, 0.04):
        origin = strongly_swept(rng, random_population(seed, "human", length=TINY_LENGTH), seed)
    else:
        origin = draw(seed, "human", TINY_LENGTH) if TINY_LENGTH else draw(seed)
    mixed = partial(mixture.write_case, origin, kind="sequence")
    return [
        partial(mixed, seed=4 * seed),
        partial(mixed, seed=4 * seed + 1),
        partial(write_complete, origin, rng, seed),
    ]


def draw_array(rng: Random, scaled_length: float, dense: bool) -> Array:
    """For humans, θ is about 1 in 1.5 kb."""
    snps = round(scaled_length / log_uniform(rng, 0.4, 2.5 if dense else 9)) + 2
    if chance(rng, 0.15 if dense else 0.4):
        return Array(snps)
    least = rng.uniform(0.005, 0.12) * chance(rng, 0.65)
    return Array(snps, max(rng.uniform(-0.4, 1.5), 0), chance(rng, 0.3), least)


def write_array(origin: Ancestry, rng: Random, folder: Path) -> None:
    """A swept contig is often cut down to the sweep's surroundings, as users do."""
    case, population = Case(origin, folder), origin.population
    extract = chance(rng, 0.4 if origin.kind == "swept" else 0.1)
    told, errors = mixture.draw_assay(rng, population.haplotypes), draw_errors(rng, 0.25)
    how = replace(
        errors,
        array=draw_array(rng, case.theta * population.length, extract or chance(rng, 0.15)),
        wrong_ancestral=told.wrong_ancestral * chance(rng, 0.6),
        unknown_ancestral=told.unknown_ancestral,
        missing=min(told.missing, 0.1),
    )
    made = dataset.observe(origin.trees, population, how, int(rng.integers(1 << 31)))
    if extract:
        middle, reach = population.length * np.array(
            [rng.uniform(0.35, 0.65), log_uniform(rng, 0.03, 0.2)]
        )
        near = np.flatnonzero(np.abs(made.calls.positions - middle) < reach)
        made = replace(made, calls=made.calls.at(near))
    write_case(case, made, 0.1 if extract else 0.2, rng)


def array_cases(rng: Random, seed: int) -> list[Writer]:
    """An array hardly shows background selection, so a model that expected it would make all times
    too short."""
    if chance(rng, 0.22):
        haplotypes = 2 * round(log_uniform(rng, 20, 250))
        population = random_population(seed, "human", haplotypes, TINY_LENGTH or SWEPT_LENGTH)
        origin = strongly_swept(rng, population, seed)
    elif chance(rng, 0.15) and not TINY_LENGTH:
        origin = draw(seed, "other", neutral=True)
    else:
        origin = draw(seed, "human", TINY_LENGTH or ARRAY_LENGTH, neutral=True)
    return [partial(write_array, origin, rng)] * ARRAYS_OF_A_GENEALOGY


def imputed_cases(rng: Random, seed: int) -> list[Writer]:
    """Users bring both dosages and rounded calls."""
    haplotypes, length = 2 * round(log_uniform(rng, 15, 250)), TINY_LENGTH or IMPUTED_LENGTH
    population = random_population(seed, "human", haplotypes, length)
    told = mixture.draw_assay(rng, haplotypes)
    how = Assay(
        Array(round(length / 1e6 * np.clip(250 * rng.lognormal(0, 0.5), 80, 900))),
        panel_haplotypes=2 * round(log_uniform(rng, 150, 1000)),
        wrong_ancestral=told.wrong_ancestral,
        unknown_ancestral=told.unknown_ancestral,
        min_maf=log_uniform(rng, 0.003, 0.05) * chance(rng, 0.25),
    )
    made = dataset.simulate(population, Process(), how, seed)
    origin = Ancestry("plain", population, made.trees, np.zeros(haplotypes // 2), None)

    def write(options: list[str], folder: Path) -> None:
        write_case(Case(origin, folder, options), made, 0.35, rng)

    return [partial(write, ["--dosages"]), partial(write, [])]


KINDS = {"cnn-sequence": sequence_cases, "cnn-array": array_cases, "cnn-imputed": imputed_cases}


def cases_of(kind: str, seed: int) -> list[Writer]:
    return KINDS[kind](np.random.default_rng([seed, 5]), seed)


def main() -> None:
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    mixture.write_seeds(folder, first, count, partial(cases_of, sys.argv[4]))


if __name__ == "__main__":
    main()
