"""The broad mixture of populations on which the shipped constants and models are trained."""

import numpy as np

from .hotspots import hotspot_map
from .population import Floats, GeneticMap, History, Population

THETA_LENGTH = 1500  # the scaled mutation rate of a whole contig
MOST_RHO_LENGTH = 4000  # the coalescent's cost is quadratic in this
HUMAN_THETA = 8e-4


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def through(generations: list[float], sizes: list[float] | Floats) -> History:
    """Steps along the curve that joins the given points on logarithmic axes."""
    starts = np.geomspace(generations[0], generations[-1], 40)
    curve = np.exp(np.interp(np.log(starts), np.log(generations), np.log(sizes)))
    return History(np.append(0, starts[1:]), curve)


def out_of_africa(rng: np.random.Generator) -> History:
    low = log_uniform(rng, 1200, 5000)
    when = log_uniform(rng, 1000, 2500)
    recovered = low * log_uniform(rng, 1.5, 5)
    present = low * log_uniform(rng, 3, 100)
    growth = log_uniform(rng, 200, 500)
    old = log_uniform(rng, 10_000, 22_000)
    return through(
        [growth / 4, growth, when, when * rng.uniform(1.8, 3), 12_000, 35_000, 80_000],
        [present, recovered, low, old * 0.6, old, *(old * rng.lognormal([-0.1, 0.1], 0.2))],
    )


def mild_change(rng: np.random.Generator) -> History:
    sizes = log_uniform(rng, 10_000, 22_000) * rng.lognormal(0, 0.25, 7)
    sizes[0] *= log_uniform(rng, 1, 20)
    return through([60, 350, 1000, 3000, 9000, 27_000, 80_000], sizes)


def random_epochs(rng: np.random.Generator) -> History:
    """A random walk in log size, in units of the present size; growth and decline are alike."""
    changes = rng.integers(1, 6)
    starts = np.sort(np.exp(rng.uniform(np.log(0.003), np.log(4), changes)))
    walk = np.clip(np.cumsum(rng.normal(0, 1.1, changes)), -3.5, 3.5)
    sizes = np.exp(np.append(0, walk))
    # Each epoch lasts in proportion to its size, so that every one of them sees coalescences.
    return History(np.append(0, np.cumsum(np.diff(starts, prepend=0) * sizes[:-1])), sizes)


def sample_size(rng: np.random.Generator) -> int:
    low, high = [(40, 300), (2, 600), (1000, 2000)][rng.choice(3, p=[0.6, 0.37, 0.03])]
    return 2 * round(log_uniform(rng, low, high) / 2)


def affordable_length(history: History, mu: float, rec: float) -> int:
    scale = 2 * history.mean_tmrca()
    return round(min(THETA_LENGTH / mu, MOST_RHO_LENGTH / rec) / scale)


def human(rng: np.random.Generator, haplotypes: int, length: int | None) -> Population:
    kind = str(rng.choice(["bottleneck", "mild", "constant"], p=[0.45, 0.25, 0.3]))
    if kind == "constant":
        history = History.constant(log_uniform(rng, 7000, 25_000))
    else:
        history = out_of_africa(rng) if kind == "bottleneck" else mild_change(rng)
    mu = rng.uniform(1e-8, 2e-8)
    rec = 1.2e-8 * rng.lognormal(0, 0.35)
    length = length or affordable_length(history, mu, rec)
    uniform = rng.uniform() < 1 / 3
    genetic_map = GeneticMap.uniform(rec, length) if uniform else hotspot_map(rng, rec, length)
    return Population(history, genetic_map, mu, haplotypes, f"human-{kind}")


def other_species(rng: np.random.Generator, haplotypes: int, length: int | None) -> Population:
    theta = log_uniform(rng, 5e-6, 2e-2)
    mu = min(log_uniform(rng, 2e-9, 2e-8), theta / 400)  # Ne is at least 100
    rec = mu * log_uniform(rng, 0.03, 10)
    kind = str(rng.choice(["constant", "epochs"], p=[0.45, 0.55]))
    history = History.constant(1) if kind == "constant" else random_epochs(rng)
    history = history.scaled(theta / (2 * mu * history.mean_tmrca()))
    length = length or affordable_length(history, mu, rec)
    if rng.uniform() < 0.6:
        genetic_map = GeneticMap.uniform(rec, length)
    else:
        stretch = HUMAN_THETA / theta * log_uniform(rng, 0.5, 5)
        genetic_map = hotspot_map(rng, rec, length, stretch, rng.uniform(0.3, 1))
    return Population(history, genetic_map, mu, haplotypes, f"other-{kind}")


def random_population(
    seed: int, species: str = "any", haplotypes: int | None = None, length: int | None = None
) -> Population:
    """One draw. `species` is "human", "other", or "any" for either with equal chance."""
    rng = np.random.default_rng([seed, 1])
    is_human = rng.uniform() < {"any": 0.5, "human": 1, "other": 0}[species]
    drawn = sample_size(rng)
    return (human if is_human else other_species)(rng, haplotypes or drawn, length)
