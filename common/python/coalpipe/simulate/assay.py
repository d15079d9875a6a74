"""What separates observed genotypes from true ones: errors and missing information.

The errors of genotype and phase are those of Nait Saada et al. (2023), the CoalNN paper.
"""

from dataclasses import dataclass, replace

import numpy as np
import tskit

from .array import Array
from .calls import MISSING, Calls
from .population import Integers


@dataclass(frozen=True)
class Assay:
    array: Array | None = None
    panel_haplotypes: int = 0  # to impute from
    beagle: str = "beagle"
    genotype_error: float = 0
    switch_error: float = 0
    missing: float = 0
    unknown_ancestral: float = 0
    wrong_ancestral: float = 0
    min_count: int = 0
    min_maf: float = 0
    lose_singletons: float = 0
    misphase_rare: bool = False
    recurrent: float = 0


def with_genotype_errors(calls: Calls, rate: float, rng: np.random.Generator) -> Calls:
    derived = calls.derived.copy()
    for haplotype in derived.T:
        haplotype[rng.choice(len(haplotype), int(rate * len(haplotype)), replace=False)] ^= 1
    return replace(calls, derived=derived)


def draw_switches(calls: Calls, rate: float, rng: np.random.Generator) -> list[Integers]:
    """For each sample, an even number of heterozygous positions at which its phase flips."""
    switches = []
    for first, second in zip(calls.derived.T[0::2], calls.derived.T[1::2], strict=True):
        heterozygous = calls.positions[first != second]
        count = int(rate * len(heterozygous))
        count = min(count + count % 2, len(heterozygous) // 2 * 2)
        switches.append(np.sort(rng.choice(heterozygous, count, replace=False)))
    return switches


def is_switched(switches: Integers, positions: Integers) -> Integers:
    return np.searchsorted(switches, positions, "right") % 2


def switch_calls(calls: Calls, switches: list[Integers]) -> Calls:
    derived = calls.derived.copy()
    for sample, flips in enumerate(switches):
        rows = np.flatnonzero(is_switched(flips, calls.positions))
        copies = slice(2 * sample, 2 * sample + 2)
        derived[rows, copies] = derived[rows, copies][:, ::-1]
    return replace(calls, derived=derived)


def switch_trees(trees: tskit.TreeSequence, switches: list[Integers]) -> tskit.TreeSequence:
    """The genealogy of the switched haplotypes. Sample s must be nodes 2s and 2s + 1."""
    tables = trees.dump_tables()
    of_sample = trees.edges_child < 2 * len(switches)
    tables.edges.keep_rows(~of_sample)
    for edge in map(trees.edge, np.flatnonzero(of_sample)):
        flips = switches[edge.child // 2] - 1
        cuts = np.array([edge.left, *flips[(flips > edge.left) & (flips < edge.right)], edge.right])
        for left, right, flip in zip(cuts, cuts[1:], is_switched(flips, cuts), strict=False):
            tables.edges.add_row(left, right, edge.parent, edge.child ^ int(flip))
    nodes = trees.mutations_node.copy()
    positions = trees.sites_position[trees.mutations_site] + 1
    for mutation in np.flatnonzero(nodes < 2 * len(switches)):
        nodes[mutation] ^= is_switched(switches[nodes[mutation] // 2], positions[mutation])
    tables.mutations.node = nodes
    tables.edges.squash()
    tables.sort()
    return tables.tree_sequence()


def with_missing_calls(calls: Calls, rate: float, rng: np.random.Generator) -> Calls:
    derived = calls.derived.copy()
    for sample in range(derived.shape[1] // 2):
        derived[rng.uniform(size=len(derived)) < rate, 2 * sample : 2 * sample + 2] = MISSING
    return replace(calls, derived=derived)


def with_unknown_ancestral(calls: Calls, share: float, rng: np.random.Generator) -> Calls:
    """Without INFO/AA at a share of the sites, where REF is then either allele."""
    unknown, heads = rng.uniform(size=(2, len(calls.positions))) < [[share], [0.5]]
    return replace(calls, polarised=~unknown, swapped=unknown & heads)


def with_wrong_ancestral(calls: Calls, share: float, rng: np.random.Generator) -> Calls:
    return replace(calls, misled=rng.uniform(size=len(calls.positions)) < share)


def with_rare_misphased(calls: Calls, rng: np.random.Generator) -> Calls:
    """Statistical phasing puts a singleton on either haplotype, and errs with a few copies too."""
    derived, (minor, _) = calls.derived.copy(), calls.minor_counts()
    for site in np.flatnonzero((minor > 0) & (minor <= 4) & (derived.shape[1] > 2)):
        pairs = derived[site].reshape(-1, 2)
        samples = np.flatnonzero(pairs[:, 0] != pairs[:, 1])
        samples = samples[rng.uniform(size=len(samples)) < 0.5 / minor[site] ** 2]
        pairs[samples] = pairs[samples, ::-1]
    return replace(calls, derived=derived)


def with_recurrent(calls: Calls, share: float, rng: np.random.Generator) -> Calls:
    """At this share of the sites, the next site's mutation falls too, unless it is commoner."""
    derived, counts = calls.derived.copy(), calls.derived.sum(axis=1, dtype=np.int64)
    hit = 2 * np.flatnonzero(rng.uniform(size=len(counts) // 2) < 4 * share)
    hit = hit[counts[hit + 1] <= counts[hit]]
    derived[hit] |= derived[hit + 1]
    return replace(calls, derived=derived).at(np.delete(np.arange(len(counts)), hit + 1))


def kept_sites(calls: Calls, how: Assay, rng: np.random.Generator) -> Integers:
    """Low coverage loses a variant only if it misses every copy."""
    minor, called = calls.minor_counts()
    common = minor >= np.maximum(how.min_count, how.min_maf * called)
    return np.flatnonzero(common & (rng.uniform(size=len(minor)) >= how.lose_singletons**minor))
