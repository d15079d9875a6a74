"""Which sites a SNP array holds."""

from dataclasses import dataclass

import numpy as np

from .calls import Calls
from .population import Floats, Integers

# The share of the UK Biobank array's SNPs at or under each minor allele frequency.
BIOBANK_SPECTRUM = {0: 0, 0.01: 0.148, 0.05: 0.507, 0.1: 0.639, 0.2: 0.767, 0.3: 0.856, 0.4: 0.931}


@dataclass(frozen=True)
class Array:
    snps: int  # at most about so many
    weight: float | None = None  # the power of a site's heterozygosity; None for the Biobank's
    even: bool = False
    min_maf: float = 0


def by_spectrum(minor: Floats, snps: int, rng: np.random.Generator) -> Integers:
    """A frequency bin with too few sites gives all that it has."""
    bins = np.searchsorted(list(BIOBANK_SPECTRUM), minor)
    quotas = np.diff([*BIOBANK_SPECTRUM.values(), 1]) * snps
    return np.concatenate(
        [
            rng.permutation(np.flatnonzero(bins == index))[: round(quota)]
            for index, quota in enumerate(quotas, 1)
        ]
    )


def by_weight(minor: Floats, power: float, rng: np.random.Generator) -> Integers:
    """Every site that varies, in the order of a weighted draw without replacement."""
    varying = np.flatnonzero(minor > 0)
    weights = (minor[varying] * (1 - minor[varying])) ** power
    return varying[np.argsort(rng.exponential(size=len(varying)) / weights)]


def array_sites(calls: Calls, array: Array, length: float, rng: np.random.Generator) -> Integers:
    haplotypes = calls.derived.shape[1]
    carriers = calls.derived.sum(axis=1, dtype=np.int64)
    minor = np.minimum(carriers, haplotypes - carriers) / haplotypes
    minor[minor < array.min_maf] = 0
    if array.weight is None:
        return np.sort(by_spectrum(minor, array.snps, rng))
    drawn = by_weight(minor, array.weight, rng)
    if array.even:
        windows = (calls.positions[drawn] - 1) * array.snps // length
        drawn = drawn[np.unique(windows, return_index=True)[1]]
    return np.sort(drawn[: array.snps])
