"""What is simulated: a size history, a genetic map, a mutation rate and a sample size."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class History:
    """Diploid sizes, each holding from its generation back to the next one's. The first is 0."""

    generations: Floats
    sizes: Floats

    @staticmethod
    def constant(size: float) -> "History":
        return History(np.zeros(1), np.array([size], dtype=float))

    def mean_tmrca(self) -> float:
        """The expected TMRCA of a pair, in generations."""
        hazard = np.diff(self.generations, append=np.inf) / (2 * self.sizes)
        survival = np.exp(-np.concatenate([[0], np.cumsum(hazard)]))
        return float(np.sum(2 * self.sizes * -np.diff(survival)))

    def scaled(self, factor: float) -> "History":
        return History(self.generations * factor, self.sizes * factor)


@dataclass(frozen=True)
class GeneticMap:
    """Centimorgans at increasing knots, in bp; linear between them."""

    knots: Integers
    centimorgans: Floats

    @staticmethod
    def uniform(rate: float, length: int) -> "GeneticMap":
        return GeneticMap(np.array([0, length]), np.array([0, 100 * rate * length]))

    def at(self, positions: Integers) -> Floats:
        return np.asarray(np.interp(positions, self.knots, self.centimorgans))

    def region(self, start: int, length: int) -> "GeneticMap":
        """The part from `start` on, moved so that it begins at 0 bp and 0 cM."""
        end = start + length
        knots = np.unique(np.clip(np.append(self.knots, [start, end]), start, end))
        centimorgans = self.at(knots)
        return GeneticMap(knots - start, centimorgans - centimorgans[0])

    def rates(self) -> Floats:
        """Crossovers per bp per generation, between successive knots."""
        return np.diff(self.centimorgans) / 100 / np.diff(self.knots)


@dataclass(frozen=True)
class Population:
    history: History
    genetic_map: GeneticMap  # from 0 to the length of the contig
    mu: float
    haplotypes: int
    kind: str = "given"  # which part of the training mixture it was drawn from

    @property
    def length(self) -> int:
        return int(self.genetic_map.knots[-1])

    @property
    def rec(self) -> float:
        return float(self.genetic_map.centimorgans[-1]) / 100 / self.length
