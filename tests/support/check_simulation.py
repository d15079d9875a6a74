"""Check that a directory from coalpipe-simulate is consistent with its own tree sequence.

Prints the share of alleles in the VCF that differ from the truth, and the share that is missing.
"""

import gzip
import sys
from pathlib import Path

import numpy as np
import tskit


def rows(path):
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        return [line.rstrip("\n").split("\t") for line in file if not line.startswith("##")][1:]


def check_ages(trees, path):
    ages = rows(path)
    assert len(ages) == trees.num_mutations
    for row, mutation in zip(ages, trees.mutations(), strict=True):
        age, lower, upper = map(float, row[5:])
        assert int(row[1]) == int(trees.site(mutation.site).position) + 1
        assert np.isclose(age, mutation.time) and lower <= age <= upper
        assert int(row[3]) == trees.at(int(row[1]) - 1).num_samples(mutation.node)


def check_genealogy(trees, path):
    edges = rows(path)
    for position in trees.sites_position[::50]:
        tree = trees.at(position)
        above = {row[3]: int(row[4]) for row in edges if int(row[1]) <= position + 1 <= int(row[2])}
        assert len(above) == tree.num_edges
        for node in trees.samples():
            assert above[f"S{node // 2}.{node % 2}"] == tree.parent(node)


def main():
    directory = Path(sys.argv[1])
    trees = tskit.load(directory / "truth.trees")
    check_genealogy(trees, directory / "genealogy.tsv.gz")
    if "--no-ages" not in sys.argv:
        check_ages(trees, directory / "ages.tsv")
    called, true = [], []
    for record, variant in zip(rows(directory / "data.vcf.gz"), trees.variants(), strict=True):
        assert int(record[1]) == variant.site.position + 1
        assert "AA=" not in record[7] or f"AA={variant.site.ancestral_state}" in record[7]
        bases = {"0": record[3], "1": record[4], ".": "."}
        called += [bases[code] for call in record[9:] for code in call[:3].split("|")]
        true += [variant.alleles[code] for code in variant.genotypes]
    missing = np.array(called) == "."
    print(np.mean((np.array(called) != true) & ~missing), np.mean(missing))


main()
