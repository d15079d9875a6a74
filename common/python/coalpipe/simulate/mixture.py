"""The broad mixture of populations on which the shipped constants and models are trained."""

from collections.abc import Callable

import numpy as np

from .hotspots import hotspot_map
from .population import Floats, GeneticMap, History, Population

THETA_LENGTH = 1500  # the scaled mutation rate of a whole contig
MOST_RHO_LENGTH = 4000  # the coalescent's cost is quadratic in this
HUMAN_THETA = 8e-4
LEAST_SIZE = 20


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


def exploding(rng: np.random.Generator) -> History:
    """A bottleneck or none, and then ever faster growth, as very large samples show."""
    old = log_uniform(rng, 8000, 22_000)
    low = old * log_uniform(rng, 0.06, 1)
    onset = log_uniform(rng, 80, 500)
    trough = onset * log_uniform(rng, 2.5, 8)
    middle, present = low * log_uniform(rng, 1, 10), log_uniform(rng, 1e5, 5e6)
    times = np.linspace(onset / 20, onset, 8)
    sizes = np.geomspace(present, middle, 8)
    return through([*times, trough, trough * 2.5, 80_000], [*sizes, low, old, old * 0.7])


def random_curve(rng: np.random.Generator) -> History:
    """A smooth walk in log size, with a drift that may be a long decline or a long growth."""
    times = np.geomspace(1e-4, 4, 12)
    walk = np.cumsum(rng.normal(rng.normal(0, 0.3), rng.uniform(0.2, 1), len(times)))
    fine = np.geomspace(times[0], times[-1], 40)
    sizes = np.exp(np.interp(np.log(fine), np.log(times), np.clip(walk - walk[-2], -5, 5)))
    return History(np.append(0, np.cumsum(np.diff(fine, prepend=0) * sizes)[:-1]), sizes)


def domesticated(rng: np.random.Generator) -> History:
    """A decline that quickens, to a hundredth of the old size or less."""
    times = np.geomspace(log_uniform(rng, 2e-5, 1e-3), log_uniform(rng, 0.05, 1), 5)
    sizes = np.geomspace(log_uniform(rng, 1e-3, 0.05), 1, 5) * rng.lognormal(0, 0.3, 5)
    return through(list(times), sizes)


def random_epochs(rng: np.random.Generator) -> History:
    """A random walk in log size, in units of the present size; growth and decline are alike."""
    changes = rng.integers(1, 6)
    starts = np.sort(np.exp(rng.uniform(np.log(0.003), np.log(4), changes)))
    walk = np.clip(np.cumsum(rng.normal(0, 1.1, changes)), -3.5, 3.5)
    sizes = np.exp(np.append(0, walk))
    # Each epoch lasts in proportion to its size, so that every one of them sees coalescences.
    return History(np.append(0, np.cumsum(np.diff(starts, prepend=0) * sizes[:-1])), sizes)


HUMAN_HISTORIES: dict[str, Callable[[np.random.Generator], History]] = {
    "bottleneck": out_of_africa,
    "mild": mild_change,
    "constant": lambda rng: History.constant(log_uniform(rng, 7000, 25_000)),
    "exploding": exploding,
}
OTHER_HISTORIES: dict[str, Callable[[np.random.Generator], History]] = {
    "constant": lambda rng: History.constant(1),
    "epochs": random_epochs,
    "curve": random_curve,
    "domesticated": domesticated,
}


def sample_size(rng: np.random.Generator) -> int:
    low, high = [(40, 500), (2, 60), (500, 2500), (2500, 12_000)][
        rng.choice(4, p=[0.62, 0.25, 0.1, 0.03])
    ]
    return 2 * round(log_uniform(rng, low, high) / 2)


def affordable_length(history: History, mu: float, rec: float, haplotypes: int) -> int:
    scale: float = 2 * history.mean_tmrca() * max(haplotypes / 2000, 1) ** 0.5
    return round(min(THETA_LENGTH / mu, MOST_RHO_LENGTH / rec) / scale)


def human(rng: np.random.Generator, haplotypes: int, length: int | None) -> Population:
    kind = str(rng.choice(list(HUMAN_HISTORIES), p=[0.33, 0.2, 0.22, 0.25]))
    history = HUMAN_HISTORIES[kind](rng)
    mu = rng.uniform(1e-8, 2.5e-8)
    rec = 1.2e-8 * rng.lognormal(0, 0.35)
    length = length or affordable_length(history, mu, rec, haplotypes)
    uniform = rng.uniform() < 1 / 3
    genetic_map = GeneticMap.uniform(rec, length) if uniform else hotspot_map(rng, rec, length)
    return Population(history, genetic_map, mu, haplotypes, f"human-{kind}")


def other_species(rng: np.random.Generator, haplotypes: int, length: int | None) -> Population:
    theta = log_uniform(rng, 5e-6, 2e-2)
    mu = min(log_uniform(rng, 2e-9, 2e-8), theta / 400)  # Ne is at least 100
    rec = mu * log_uniform(rng, 0.03, 10)
    kind = str(rng.choice(list(OTHER_HISTORIES), p=[0.35, 0.25, 0.28, 0.12]))
    history = OTHER_HISTORIES[kind](rng)
    history = history.scaled(theta / (2 * mu * history.mean_tmrca()))
    history = History(history.generations, np.maximum(history.sizes, LEAST_SIZE))
    length = length or affordable_length(history, mu, rec, haplotypes)
    if rng.uniform() < 0.6:
        genetic_map = GeneticMap.uniform(rec, length)
    else:
        scale = HUMAN_THETA / theta * log_uniform(rng, 0.5, 5)
        genetic_map = hotspot_map(rng, rec, length, scale, rng.uniform(0.3, 1))
    return Population(history, genetic_map, mu, haplotypes, f"other-{kind}")


def random_population(
    seed: int, species: str = "any", haplotypes: int | None = None, length: int | None = None
) -> Population:
    """One draw. `species` is "human", "other", or "any" for either with equal chance."""
    rng = np.random.default_rng([seed, 1])
    is_human = rng.uniform() < {"any": 0.5, "human": 1, "other": 0}[species]
    drawn = sample_size(rng)
    return (human if is_human else other_species)(rng, haplotypes or drawn, length)
