"""A tree sequence as plain tables. Position 1 in them is coordinate 0 of the tree sequence."""

import gzip
import math
from pathlib import Path

import numpy as np
import tskit

from . import SimulationError
from .ancestry import single_hits


def write_genealogy(path: Path, trees: tskit.TreeSequence, contig: str) -> None:
    """One row for each edge, in order of its first base. The samples must be the first nodes."""
    names = [f"S{node // 2}.{node % 2}" for node in range(trees.num_samples)]
    names += map(str, range(trees.num_samples, trees.num_nodes))
    order = trees.indexes_edge_insertion_order
    first = trees.edges_left[order].astype(np.int64) + 1
    last = trees.edges_right[order].astype(np.int64)
    parents = trees.edges_parent[order]
    columns = first, last, trees.edges_child[order], parents, trees.nodes_time[parents]
    rows = (
        f"{contig}\t{start}\t{end}\t{names[child]}\t{parent}\t{time:.9g}\n"
        for start, end, child, parent, time in zip(*(c.tolist() for c in columns), strict=True)
        if start <= end
    )
    text = "chrom\tstart\tend\tchild\tparent\ttime\n" + "".join(rows)
    path.write_bytes(gzip.compress(text.encode(), compresslevel=6, mtime=0))


def write_ages(path: Path, trees: tskit.TreeSequence, contig: str) -> None:
    """One row for each site that has a mutation; none may have more."""
    rows = ["chrom\tpos\tid\tcount\thaplotypes\tage\tbranch_lower\tbranch_upper\n"]
    tree = tskit.Tree(trees)
    sites = trees.mutations_site
    columns = sites, trees.sites_position[sites], trees.mutations_node, trees.mutations_time
    for site, at, node, age in zip(*(column.tolist() for column in columns), strict=True):
        tree.seek(at)
        count = tree.num_samples(node)
        parent = tree.parent(node)
        times = [age, tree.time(node), math.nan if parent == tskit.NULL else tree.time(parent)]
        cells = "\t".join("NA" if math.isnan(time) else f"{time:.7g}" for time in times)
        rows.append(f"{contig}\t{int(at) + 1}\tv{site}\t{count}\t{trees.num_samples}\t{cells}\n")
    path.write_text("".join(rows))


def load_trees(path: Path) -> tskit.TreeSequence:
    """Another program's tree sequence, with its samples first and one mutation at each base."""
    try:
        trees = tskit.load(path)
    except (tskit.FileFormatError, tskit.LibraryError, EOFError) as error:
        raise SimulationError(f"{path} is not a tree sequence: {error}") from error
    if trees.time_units not in ("generations", "ticks", "unknown"):
        raise SimulationError(f"{path} counts time in {trees.time_units}, not in generations")
    if trees.num_samples < 2 or trees.num_samples % 2:
        raise SimulationError(f"{path} must have an even number of haplotypes")
    trees = single_hits(trees.simplify())
    if np.any(trees.edges_parent < trees.num_samples):
        raise SimulationError(f"{path} has samples that are ancestors of other samples")
    if any(tree.num_edges and tree.has_multiple_roots for tree in trees.trees()):
        raise SimulationError(f"{path} has trees that have not coalesced; recapitate it")
    repeated = np.diff(trees.sites_position.astype(np.int64), prepend=-1) == 0
    tables = trees.delete_sites(np.flatnonzero(repeated)).dump_tables()
    states = tables.sites.ancestral_state, tables.mutations.derived_state
    sites = tables.sites.num_rows
    bases = all(len(s) == sites and set(s.tobytes()) <= set(b"ACGT") for s in states)
    if not bases or np.any(states[0] == states[1]):
        tables.sites.packset_ancestral_state(["A"] * sites)
        tables.mutations.packset_derived_state(["T"] * sites)
    return tables.tree_sequence()
