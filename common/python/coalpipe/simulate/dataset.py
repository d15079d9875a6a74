"""Making a data set, and writing its directory."""

import shlex
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import tskit

from . import SimulationError, ancestry, assay, truth
from .array import array_sites
from .calls import Calls, write_vcf
from .impute import impute
from .population import History, Population


@dataclass(frozen=True)
class Dataset:
    trees: tskit.TreeSequence  # of the haplotypes and sites in `calls`
    calls: Calls
    population: Population | None  # unknown for another program's trees


def only_sites_of(trees: tskit.TreeSequence, calls: Calls) -> tskit.TreeSequence:
    kept = np.isin(trees.sites_position.astype(np.int64) + 1, calls.positions)
    return trees.delete_sites(np.flatnonzero(~kept))


def observe(
    trees: tskit.TreeSequence, population: Population | None, how: assay.Assay, seed: int
) -> Dataset:
    """Genotype the samples of `trees`, of which the last may be a panel to impute from."""
    rng = np.random.default_rng(seed)
    studied = trees.num_samples - how.panel_haplotypes
    everyone = Calls.from_trees(trees)
    calls = everyone.of(slice(studied))
    if how.recurrent:
        calls = assay.with_recurrent(calls, how.recurrent, rng)
    if how.array:
        calls = calls.at(array_sites(calls, how.array, trees.sequence_length, rng))
    if how.genotype_error:
        calls = assay.with_genotype_errors(calls, how.genotype_error, rng)
    if how.switch_error:
        switches = assay.draw_switches(calls, how.switch_error, rng)
        calls, trees = assay.switch_calls(calls, switches), assay.switch_trees(trees, switches)
    if how.misphase_rare:
        calls = assay.with_rare_misphased(calls, rng)
    if how.missing:
        calls = assay.with_missing_calls(calls, how.missing, rng)
    if how.panel_haplotypes and population:
        panel = everyone.of(slice(studied, None))
        varies = panel.derived.min(axis=1) != panel.derived.max(axis=1)
        panel = panel.at(np.flatnonzero(varies | np.isin(panel.positions, calls.positions)))
        calls = impute(calls, panel, population.genetic_map, how.beagle, seed)
        trees = trees.simplify(np.arange(studied), filter_sites=False)
    if how.min_count or how.min_maf or how.lose_singletons:
        calls = calls.at(assay.kept_sites(calls, how, rng))
    if how.wrong_ancestral:
        calls = assay.with_wrong_ancestral(calls, how.wrong_ancestral, rng)
    if how.unknown_ancestral:
        calls = assay.with_unknown_ancestral(calls, how.unknown_ancestral, rng)
    return Dataset(only_sites_of(trees, calls), calls, population)


def simulate(
    population: Population, process: ancestry.Process, how: assay.Assay, seed: int
) -> Dataset:
    with_panel = replace(population, haplotypes=population.haplotypes + how.panel_haplotypes)
    trees = ancestry.simulate(with_panel, process, seed)
    if process.beta_alpha:
        # Its time scale is not 2N, so record the size that gives pairs the same mean TMRCA.
        size = float(trees.diversity(mode="branch")) / 4
        population = replace(population, history=History.constant(size))
    return observe(trees, population, how, seed)


def write_population(directory: Path, population: Population, contig: str, sites: int) -> None:
    history, genetic_map = population.history, population.genetic_map
    knots = zip(genetic_map.knots.tolist(), genetic_map.centimorgans.tolist(), strict=True)
    (directory / "genetic.map").write_text(
        "pos\tchr\tcM\n" + "".join(f"{bp + 1}\t{contig}\t{cm:.10f}\n" for bp, cm in knots)
    )
    epochs = zip(history.generations, history.sizes, strict=True)
    (directory / "demography.tsv").write_text(
        "generation\tdiploid_size\n" + "".join(f"{start:.9g}\t{n:.9g}\n" for start, n in epochs)
    )
    ne = history.mean_tmrca() / 2
    rates = {"mu": population.mu, "rec": population.rec, "ne": ne}
    rates |= {"theta": 4 * ne * population.mu, "rho": 4 * ne * population.rec}
    names = ["kind", "haplotypes", "length", "sites", *rates]
    values = [population.kind, population.haplotypes, population.length, sites]
    values += [f"{rate:.6g}" for rate in rates.values()]
    (directory / "population.tsv").write_text(
        "\t".join(names) + "\n" + "\t".join(map(str, values)) + "\n"
    )


def vcf2pairs_options(directory: Path, population: Population) -> str:
    # vcf2pairs takes a flat map, or a rate of 0, for a mistake.
    rate = ["--map", str(directory / "genetic.map")] if population.rec else ["--rec", "1e-18"]
    history = ["--demography", str(directory / "demography.tsv")]
    return shlex.join(["--mu", f"{population.mu:.9g}", *rate, *history]) + "\n"


def require_unused(directory: Path) -> None:
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise SimulationError(f"{directory} exists; name a new or empty directory")


def write(directory: Path, dataset: Dataset, contig: str) -> None:
    """The directory, which must be new or empty, gets its files only once they are all whole."""
    trees, population = dataset.trees, dataset.population
    target = directory.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    beside = target if target.exists() else target.parent
    with tempfile.TemporaryDirectory(prefix=".incomplete-", dir=beside) as name:
        staged = Path(name) / "dataset"
        staged.mkdir()
        length = int(np.ceil(trees.sequence_length))
        write_vcf(staged / "data.vcf.gz", dataset.calls, contig, length)
        trees.dump(staged / "truth.trees")
        truth.write_genealogy(staged / "genealogy.tsv.gz", trees, contig)
        truth.write_ages(staged / "ages.tsv", trees, contig)
        if population:
            write_population(staged, population, contig, trees.num_sites)
            (staged / "options").write_text(vcf2pairs_options(directory, population))
        if target.exists():
            for file in sorted(staged.iterdir()):
                file.rename(target / file.name)
        else:
            staged.rename(target)
