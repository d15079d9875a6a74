"""The genealogy since a selected allele arose: a coalescent that is structured by the allele's
frequency (Kaplan, Hudson and Langley 1989). msprime, whose own sweeps need a constant size and
have no allele, takes over from there."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import tskit

from .population import History, Population

Random = np.random.Generator
Intervals = list[tuple[int, int]]
STEP = 0.02  # of the time in which selection or drift changes a frequency wholly
ANCESTRAL, DERIVED = 0, 1
BLOCK = 4096  # random numbers are drawn so many at a time


@dataclass(frozen=True)
class Sweep:
    position: int  # 1-based
    selection: float  # the homozygote's advantage; the heterozygote has half
    frequency: float  # when selection stopped
    ended: float  # generations ago
    standing: float = 0  # the frequency up to which the allele was neutral


@dataclass(frozen=True)
class Step:
    generations: float
    frequency: float
    copies: float  # of the locus, in the population


def copies_at(history: History, time: float) -> tuple[float, float]:
    """Twice the size, and for how much further back it holds."""
    epoch = int(np.searchsorted(history.generations, time, "right"))
    left = history.generations[epoch] - time if epoch < len(history.sizes) else math.inf
    return 2 * float(history.sizes[epoch - 1]), float(left)


def drifted(rng: Random, step: Step, trend: float) -> float:
    variance = step.frequency * (1 - step.frequency) / step.copies * step.generations
    moved = step.frequency + trend * step.generations + math.sqrt(variance) * rng.normal()
    return min(moved, 1 - 0.5 / step.copies)


def steps_since(rng: Random, sweep: Sweep, history: History) -> list[Step]:
    """Drift since selection stopped, from the present back. The allele is not lost."""
    steps, frequency, count = [], sweep.frequency, 200 * bool(sweep.ended)
    for left in range(count, 0, -1):
        copies, _ = copies_at(history, sweep.ended * (left - 0.5) / count)
        steps.append(Step(sweep.ended / count, min(max(frequency, 1 / copies), 1), copies))
        frequency = 1 if frequency >= 1 - 1 / copies else drifted(rng, steps[-1], 0)
    return steps[::-1]


def trajectory(rng: Random, sweep: Sweep, history: History) -> list[Step]:
    """From the present back to a single copy. Backwards, the frequency diffuses as that of an
    allele which is bound to be lost (Coop and Griffiths 2004)."""
    steps, time, advantage = steps_since(rng, sweep, history), sweep.ended, sweep.selection / 2
    copies, left = copies_at(history, time)
    frequency = min(sweep.frequency, 1 - 0.5 / copies)
    while frequency > 1 / copies or not steps:
        advantage *= frequency > sweep.standing
        pull = max(advantage, 1e-6 / copies)
        pull /= math.tanh(copies * pull * (1 - frequency))
        span = STEP * min(1 / pull, copies * frequency)
        steps.append(Step(min(span, left * (1 + 1e-9)), frequency, copies))
        frequency = drifted(rng, steps[-1], -pull * frequency * (1 - frequency))
        time += steps[-1].generations
        copies, left = copies_at(history, time)
    return steps


def joined(intervals: Intervals) -> Intervals:
    union: Intervals = []
    for start, end in sorted(intervals):
        if union and start <= union[-1][1]:
            union[-1] = (union[-1][0], max(end, union[-1][1]))
        else:
            union.append((start, end))
    return union


class Lineages:
    """The ancestors of the sample, by the allele that they carry. Each is a node, and the
    intervals in which it is ancestral."""

    def __init__(self, rng: Random, population: Population, site: int, frequency: float) -> None:
        self.rng, self.map, self.site = rng, population.genetic_map, site
        self.time = 0.0
        self.times = [0.0] * population.haplotypes  # of the nodes
        self.edges: list[tuple[int, int, int, int]] = []
        self.by_allele: list[list[tuple[int, Intervals]]] = [[], []]
        self.uniform = self.uniforms().__next__
        self.crossover = self.crossovers().__next__
        for node in range(population.haplotypes):
            self.by_allele[self.uniform() < frequency].append((node, [(0, population.length)]))
        self.carriers = [node for node, _ in self.by_allele[DERIVED]]

    def uniforms(self) -> Iterator[float]:
        while True:
            yield from self.rng.random(BLOCK).tolist()

    def crossovers(self) -> Iterator[int]:
        while True:
            places = self.rng.uniform(0, self.map.centimorgans[-1], BLOCK)
            yield from np.interp(places, self.map.centimorgans, self.map.knots).astype(int).tolist()

    def take(self, allele: int) -> tuple[int, Intervals]:
        pool = self.by_allele[allele]
        index = int(self.uniform() * len(pool))
        pool[index], pool[-1] = pool[-1], pool[index]
        return pool.pop()

    def parent_of(self, children: list[tuple[int, Intervals]]) -> tuple[int, Intervals]:
        self.time = math.nextafter(self.time, math.inf)
        parent = len(self.times)
        self.times.append(self.time)
        self.edges += [(a, b, parent, child) for child, held in children for a, b in held]
        return parent, joined([interval for _, held in children for interval in held])

    def coalesce(self, allele: int) -> None:
        self.by_allele[allele].append(self.parent_of([self.take(allele), self.take(allele)]))

    def recombine(self, allele: int, frequency: float) -> None:
        """The side that holds the selected site keeps its allele, and the other draws one."""
        (node, held), cut = self.take(allele), self.crossover()
        index = bisect_right(held, (cut, 0))
        left, right = held[:index], held[index:]
        if left and left[-1][1] > cut:
            left, right = [*left[:-1], (left[-1][0], cut)], [(cut, left[-1][1]), *right]
        linked, loose = (left, right) if self.site < cut else (right, left)
        if linked:
            self.by_allele[allele].append((node, linked))
        if loose:
            self.by_allele[self.uniform() < frequency].append((node, loose))

    def go_back(self, step: Step) -> None:
        end, morgans = self.time + step.generations, float(self.map.centimorgans[-1]) / 100
        others = max(step.copies * (1 - step.frequency), 0.5)
        while True:
            a, d = len(self.by_allele[ANCESTRAL]), len(self.by_allele[DERIVED])
            ancestral = a * (a - 1) / 2 / others
            either = ancestral + d * (d - 1) / 2 / (step.copies * step.frequency)
            total = either + (a + d) * morgans
            self.time -= math.log(1 - self.uniform()) / total if total else -math.inf
            if self.time >= end:
                self.time = max(end, self.times[-1])
                return
            event = self.uniform() * total
            if event < either:
                self.coalesce(event >= ancestral)
            else:
                self.recombine(self.uniform() * (a + d) < d, step.frequency)

    def tables(self, samples: int) -> tskit.TableCollection:
        """Ends the history: the carriers descend from one mutant, and each lineage gets a root."""
        roots = [[lineage] for lineage in self.by_allele[ANCESTRAL]]
        if self.by_allele[DERIVED]:
            roots.append([self.parent_of(self.by_allele[DERIVED])])
        first_root, oldest = len(self.times), self.time * (1 + 1e-6)
        for children in roots:
            self.parent_of(children)
        self.times[first_root:] = [oldest] * len(roots)
        tables = tskit.TableCollection(self.map.knots[-1])
        tables.time_units = "generations"
        flags = (np.arange(len(self.times)) < samples).astype(np.uint32)
        tables.nodes.set_columns(flags, self.times, np.zeros(len(flags), np.int32))
        left, right, parent, child = np.array(self.edges).T
        tables.edges.set_columns(left, right, parent.astype(np.int32), child.astype(np.int32))
        return tables


def swept(sweep: Sweep, population: Population, seed: int) -> tskit.TableCollection:
    """The genealogy back to the allele's origin, with the allele if it varies in the sample. Its
    nodes are in population 0, which the caller defines."""
    rng, site = np.random.default_rng([seed, 4]), sweep.position - 1
    steps = trajectory(rng, sweep, population.history)
    lineages = Lineages(rng, population, site, steps[0].frequency)
    for step in steps:
        lineages.go_back(step)
    tables = lineages.tables(population.haplotypes)
    if 0 < len(lineages.carriers) < population.haplotypes:
        times = tables.nodes.time
        mutant = int(np.searchsorted(times, times[-1])) - 1
        origin = (times[mutant] + times[-1]) / 2
        tables.mutations.add_row(tables.sites.add_row(site, "A"), mutant, "G", time=origin)
    return tables
