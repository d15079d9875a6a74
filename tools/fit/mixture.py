"""Write the training mixture: simulated genealogies, each published and decoded in several ways.

    mixture.py FOLDER FIRST_SEED COUNT [KIND]

FOLDER/SEED.N is one case. Run `vcf2pairs $(cat options) data.vcf.gz` in it, with any choice of
pairs. genealogy.tsv.gz is for true-tmrca, where there is one; truth.tsv has each variant's ID, its
derived allele and the ends of its branch; and case.tsv says what was done. Finished seeds are
skipped. The kinds are:

    sequence, array     three cases to a seed, with the truth
    large, immigrant    at most one, of many people; the second has migrants among its ancestors
    clean, declining    one, with no truth and nothing to refuse; the second has shrunk
    neutral, swept      one, with no truth; see uneven.py
"""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from ancestries import Ancestry, draw, draw_declining, draw_large
from coalpipe.simulate import dataset, truth
from coalpipe.simulate.array import Array
from coalpipe.simulate.assay import Assay
from coalpipe.simulate.calls import MISSING, Calls, write_vcf
from coalpipe.simulate.mixture import log_uniform
from coalpipe.simulate.population import Integers
from uneven import draw_uneven

Random = np.random.Generator
Writer = Callable[[Path], None]
MOST_WITH_GENEALOGY = 2500  # haplotypes
ARRAY_LENGTH = 8_000_000
WITH_TRUTH, UNEVEN = ("sequence", "array"), ("neutral", "swept")


@dataclass
class Case:
    """A data set, and what a user tells vcf2pairs of it."""

    origin: Ancestry
    folder: Path
    options: list[str] = field(default_factory=list)
    facts: dict[str, object] = field(default_factory=dict)

    def give(self, option: str, name: str, rows: list[str]) -> None:
        (self.folder / name).write_text("".join(f"{row}\n" for row in rows))
        self.options += [option, name]

    @property
    def theta(self) -> float:
        population = self.origin.population
        return 2 * population.history.mean_tmrca() * population.mu


def chance(rng: Random, share: float) -> bool:
    return bool(rng.uniform() < share)


def draw_filter(rng: Random, haplotypes: int) -> Assay:
    kind = rng.choice(5, p=[0.61, 0.1, 0.06, 0.11, 0.12]) if haplotypes >= 20 else 0
    return [
        Assay(),
        Assay(min_count=2),
        Assay(min_count=int(rng.integers(3, max(min(haplotypes // 10, 8), 4)))),
        Assay(
            min_maf=log_uniform(rng, 0.003, 0.05) if chance(rng, 0.6) else rng.uniform(0.03, 0.08)
        ),
        Assay(lose_singletons=rng.uniform(0.25, 0.75)),
    ][kind]


def draw_assay(rng: Random, haplotypes: int) -> Assay:
    how = draw_filter(rng, haplotypes)
    ancestors = rng.choice(4, p=[0.46, 0.22, 0.22, 0.1])
    rough = chance(rng, 0.27)
    missing = chance(rng, 0.35 if haplotypes <= 12 else 0.08)
    return replace(
        how,
        wrong_ancestral=log_uniform(rng, 0.004, 0.08) if ancestors in (1, 3) else 0,
        unknown_ancestral=[0, 0, 1, rng.uniform(0.03, 0.4)][ancestors],
        switch_error=log_uniform(rng, 1e-3, 0.02) * rough * (2 < haplotypes <= MOST_WITH_GENEALOGY),
        genotype_error=log_uniform(rng, 1e-5, 5e-4) * rough * min(1, 300 / haplotypes),
        recurrent=log_uniform(rng, 0.002, 0.04) * rough,
        misphase_rare=rough or chance(rng, 0.12),
        missing=missing
        * (rng.uniform(0.03, 0.3) if chance(rng, 0.5) else log_uniform(rng, 0.003, 0.1)),
    )


def draw_array(rng: Random, length: int) -> Array:
    snps = round(length / log_uniform(rng, 1000, 8000))
    if chance(rng, 0.35):
        return Array(snps)
    return Array(
        snps, rng.uniform(0, 1.5), chance(rng, 0.3), rng.uniform(0, 0.08) * chance(rng, 0.6)
    )


def pieces(rng: Random, length: int, size: float, share: float) -> list[tuple[int, int]]:
    """Intervals of about this size that cover about this share of a contig."""
    count = int(length * share / size) * 2 + 4
    means = np.tile([size * (1 - share) / share, size], count)
    edges = np.cumsum(1 + rng.exponential(means)).astype(np.int64).reshape(-1, 2)
    return [(start, end) for start, end in edges.tolist() if start < length]


def bed(intervals: list[tuple[int, int]]) -> list[str]:
    return [f"chr1\t{start}\t{end}" for start, end in intervals]


def tell_rates(rng: Random, case: Case, mutable: float, has_map: bool) -> None:
    origin, population = case.origin, case.origin.population
    case.options += ["--mu", f"{population.mu * mutable:.6g}"]
    case.facts["map"] = int(has_map and chance(rng, 0.86))
    if case.facts["map"]:
        case.options += ["--map", "genetic.map"]
    else:
        error = rng.lognormal(0, 0.6) if chance(rng, 0.4) else 1
        case.options += ["--rec", f"{np.clip(population.rec * error, 6e-11, 5e-6):.6g}"]
    if origin.mutability is not None and has_map and chance(rng, 0.6):
        edges, rates = origin.mutability.position.astype(np.int64), origin.mutability.rate
        rows = zip(edges, edges[1:], rates / population.mu, strict=False)
        case.give("--mu-map", "mu.bedgraph", [f"chr1\t{a}\t{b}\t{r:.5g}" for a, b, r in rows])
    if origin.sample_ages.any():
        rows_of_ages = [f"S{s}\t{age:.6g}" for s, age in enumerate(origin.sample_ages)]
        case.give("--sample-ages", "sample-ages.tsv", rows_of_ages)


def tell_history(rng: Random, case: Case, estimated: float) -> None:
    ne = case.origin.population.history.mean_tmrca() / 2
    told = "estimated"
    if not chance(rng, estimated):
        told = str(rng.choice(["true", "constant", "wrong"], p=[0.84, 0.05, 0.11]))
    if told == "true" and case.origin.kind in ("structured", "immigrant"):
        told = "estimated"
    factor = log_uniform(rng, 0.15, 200 if chance(rng, 0.4) else 5) if told == "wrong" else 1
    case.options += {"estimated": [], "true": ["--demography", "demography.tsv"]}.get(
        told, ["--ne", f"{max(ne * factor, 1):.6g}"]
    )
    case.facts["history"] = told


def hide_sequence(rng: Random, case: Case, calls: Calls) -> Calls:
    """Masks, and long stretches of some samples that have a mask of their own or just no calls."""
    length, samples = case.origin.population.length, calls.derived.shape[1] // 2
    if chance(rng, 0.1):
        size = max(length / log_uniform(rng, 20, 20_000), 2)
        case.give("--exclude", "mask.bed", bed(pieces(rng, length, size, rng.uniform(0.1, 0.7))))
    if samples > 500 or not chance(rng, 0.08):
        return calls
    size, share = length / log_uniform(rng, 4, 400), rng.uniform(0.1, 0.4)
    derived, masked, listed = calls.derived.copy(), chance(rng, 0.5), []
    shared = pieces(rng, length, size, share) if chance(rng, 0.4) else None
    for sample in rng.permutation(samples)[: max(int(samples * rng.uniform(0.2, 0.9)), 1)]:
        gaps = shared or pieces(rng, length, size, share)
        for start, end in np.searchsorted(calls.positions, gaps, "right").reshape(-1, 2):
            derived[start:end, 2 * sample : 2 * sample + 2] = MISSING
        edges = [0, *np.ravel(gaps).tolist(), 2**39]
        rows = bed(list(zip(edges[::2], edges[1::2], strict=True)))
        if masked:
            (case.folder / f"S{sample}.bed").write_text("".join(f"{row}\n" for row in rows))
            listed.append(f"S{sample}\tS{sample}.bed")
    if masked:
        case.give("--sample-masks", "masks.tsv", listed)
    return replace(calls, derived=derived)


def with_indels(rng: Random, calls: Calls, share: float) -> Calls:
    """Some mutations become insertions, which have an age but are no clock."""
    alleles = calls.alleles.astype("U2")
    chosen = rng.uniform(size=len(alleles)) < share
    alleles[chosen, 1] = np.char.add(alleles[chosen, 0], alleles[chosen, 1])
    return replace(calls, alleles=alleles)


def extract(rng: Random, case: Case, calls: Calls) -> Integers:
    length = case.origin.population.length
    size = min(int(log_uniform(rng, 8, 250) / case.theta), length)
    start = int(rng.uniform(0.2, 0.8) * (length - size))
    return np.flatnonzero((calls.positions > start) & (calls.positions <= start + size))


def write_scaffolds(rng: Random, case: Case, calls: Calls) -> None:
    """The contig, cut into many short ones."""
    size = max(int(log_uniform(rng, 0.05, 30) / case.theta), 5)
    path, length = case.folder / "data.vcf.gz", case.origin.population.length
    write_vcf(path, calls, "chr1", length, scaffold=size, level=1)


def write_truth(case: Case, made: dataset.Dataset, calls: Calls) -> None:
    truth.write_ages(case.folder / "ages.tsv", made.trees, "chr1")
    rows = [row.split("\t") for row in (case.folder / "ages.tsv").read_text().splitlines()[1:]]
    branches = {int(row[1]): f"{row[6]}\t{row[7]}" for row in rows}
    (case.folder / "ages.tsv").unlink()
    sites = enumerate(zip(calls.positions.tolist(), calls.alleles[:, 1].tolist(), strict=True))
    (case.folder / "truth.tsv").write_text(
        "".join(f"v{index}\t{allele}\t{branches[at]}\n" for index, (at, allele) in sites)
    )


def write_case(origin: Ancestry, folder: Path, kind: str, seed: int) -> None:
    rng, case, population = (
        np.random.default_rng([seed, 3]),
        Case(origin, folder),
        origin.population,
    )
    haplotypes = population.haplotypes
    how = draw_assay(rng, haplotypes) if kind != "clean" else Assay()
    if kind == "array":
        how = replace(how, min_count=0, min_maf=0, lose_singletons=0, recurrent=0)
        how = replace(how, array=draw_array(rng, population.length))
    made = dataset.observe(origin.trees, population, how, seed)
    calls, plain = made.calls, kind in ("sequence", *UNEVEN)
    shape = (
        str(rng.choice(["whole", "extract", "scaffolds"], p=[0.89, 0.08, 0.03]))
        if plain and kind != "swept"
        else "whole"
    )
    if shape == "extract":
        calls = calls.at(extract(rng, case, calls))
    indels = rng.uniform(0.03, 0.15) if plain and chance(rng, 0.2) else 0
    calls = with_indels(rng, calls, indels)
    if plain and shape != "scaffolds":
        calls = hide_sequence(rng, case, calls)
    if plain and haplotypes >= 40 and chance(rng, 0.07):
        haplotypes = 2 * round(log_uniform(rng, 2, haplotypes / 3))
        chosen = np.sort(rng.permutation(population.haplotypes // 2)[: haplotypes // 2])
        case.give("-S", "samples.txt", [f"S{sample}" for sample in chosen])
    dataset.write_population(folder, population, "chr1", len(calls.positions))
    tell_rates(rng, case, 1 - indels, shape != "scaffolds")
    tell_history(rng, case, {"sequence": 0.56, "array": 0.35, "clean": 1}.get(kind, 0.45))
    if shape == "scaffolds":
        write_scaffolds(rng, case, calls)
    else:
        write_vcf(folder / "data.vcf.gz", calls, "chr1", population.length, level=1)
    if kind in WITH_TRUTH:
        write_truth(case, made, calls)
    if kind in WITH_TRUTH and shape != "scaffolds" and population.haplotypes <= MOST_WITH_GENEALOGY:
        truth.write_genealogy(folder / "genealogy.tsv.gz", made.trees, "chr1")
    facts = {"haplotypes": haplotypes, "length": population.length, "shape": shape}
    facts |= {"kind": origin.kind, "panel": population.haplotypes, **case.facts, **vars(how)}
    facts["array"] = int(kind == "array")
    facts |= vars(origin.sweep) if origin.sweep else {}
    rows = ["\t".join(facts), "\t".join(map(str, facts.values()))]
    (folder / "case.tsv").write_text("\n".join(rows) + "\n")
    (folder / "options").write_text(" ".join(case.options) + "\n")


def write_seeds(folder: Path, first: int, count: int, cases: Callable[[int], list[Writer]]) -> None:
    """A case takes its name only once it is whole. Finished seeds are skipped."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(first, first + count):
        done = folder / f".{seed}.done"
        if done.exists():
            continue
        for number, write in enumerate(cases(seed)):
            staged, name = folder / f".{seed}.{number}", folder / f"{seed}.{number}"
            for old in (staged, name):
                shutil.rmtree(old, ignore_errors=True)
            staged.mkdir(parents=True)
            write(staged)
            staged.rename(name)
        done.touch()


def cases_of(kind: str, seed: int) -> list[Writer]:
    if kind in ("large", "immigrant"):
        large = draw_large(seed, kind == "immigrant")
        return [partial(write_case, large, kind="sequence", seed=4 * seed)] if large else []
    if kind == "declining":
        return [partial(write_case, draw_declining(seed), kind="clean", seed=4 * seed)]
    if kind in UNEVEN:
        origin = draw_uneven(seed, kind == "swept")
    else:
        origin = draw(seed, "human", ARRAY_LENGTH) if kind == "array" else draw(seed)
    numbers = range(3 if kind in WITH_TRUTH else 1)
    return [partial(write_case, origin, kind=kind, seed=4 * seed + number) for number in numbers]


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    kind = sys.argv[4] if len(sys.argv) > 4 else "sequence"
    write_seeds(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), partial(cases_of, kind))


if __name__ == "__main__":
    main()
