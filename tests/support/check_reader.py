"""check_reader.py STREAM TABLE: the Python reader agrees with pairs-view --shape-rate."""

import csv
import sys

import numpy as np
from coalpipe.stream import Stream

with open(sys.argv[2]) as file:
    rows = list(csv.DictReader(file, delimiter="\t"))
labels, values = [], {"tmrca": [], "shape": [], "breakpoint": []}
with Stream(sys.argv[1]) as stream:
    names = stream.header.haplotypes
    for tile in stream.tiles():
        chunk = tile.chunk
        labels += [
            (chunk.contig, str(p), names[a], names[b])
            for a, b in tile.pairs
            for p in chunk.positions
        ]
        for name, plane in zip(values, (tile.mean, tile.shape, tile.breakpoint), strict=True):
            values[name] += [np.nan] * tile.mean.size if plane is None else [*plane.ravel()]
        carriers = chunk.genotypes().sum(0)
        assert carriers.min() > 0 and carriers.max() < len(names)

assert labels == [(row["chrom"], row["pos"], row["hap_a"], row["hap_b"]) for row in rows]
for name, got in values.items():
    printed = [float(row.get(name, "NA").replace("NA", "nan")) for row in rows]
    np.testing.assert_allclose(got, printed, 1e-4, 0.006 if name == "breakpoint" else 0)
