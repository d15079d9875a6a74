"""Made-up genetic maps with the statistics of human ones.

A background whose log is a sum of autoregressive processes, plus hotspots. Between them, the
smooth and the rough end span what the pyrho and HapMap maps show on a grid of 1 kb: about 70% of
crossovers in 10% of the sequence, a median rate of 0.2 to 0.3 of the mean, a standard deviation of
1.3 to 2 in the log rate, and an autocorrelation of the log of 0.9 at 1 kb and 0.5 at 10 kb.
"""

import numpy as np

from .population import Floats, GeneticMap

CELL = 500  # bp with one rate, in a human map
MOST_CELLS = 20_000  # a longer map is stretched, to stay quick to simulate
HOTSPOT_SPACING = 60  # cells


def correlated_noise(rng: np.random.Generator, cells: int, scale: float) -> Floats:
    """A stationary process of unit variance whose correlation falls by e over `scale` cells."""
    keep = float(np.exp(-1 / scale))
    values = np.empty(cells)
    value = rng.normal()
    for cell, shock in enumerate(rng.normal(0, np.sqrt(1 - keep**2), cells).tolist()):
        values[cell] = value = keep * value + shock
    return values


def relative_rates(rng: np.random.Generator, cells: int) -> Floats:
    roughness = rng.uniform()
    regional = 0.5 * correlated_noise(rng, cells, 2000) + 0.5 * correlated_noise(rng, cells, 200)
    local = 0.85 * correlated_noise(rng, cells, 130) + 0.6 * correlated_noise(rng, cells, 16)
    # Recombination deserts are deeper than the background's peaks are high.
    local *= np.where(local < 0, 1 + 1.6 * roughness, 0.9)
    rates = np.exp(local)
    rates *= 0.4 / rates.mean()
    for centre in rng.uniform(0, cells, rng.poisson(cells / HOTSPOT_SPACING)):
        width = (1.2 + 1.2 * roughness) * rng.lognormal(0, 0.4)
        near = np.arange(max(0, int(centre - 4 * width)), min(cells, int(centre + 4 * width) + 1))
        shape = np.exp(-0.5 * ((near - centre) / width) ** 2) / (width * np.sqrt(2 * np.pi))
        rates[near] += 0.6 * HOTSPOT_SPACING * rng.gamma(0.5, 2) * shape
    rates *= np.exp(regional)
    return np.asarray(rates / rates.mean())


def hotspot_map(
    rng: np.random.Generator, rate: float, length: int, scale: float = 1, contrast: float = 1
) -> GeneticMap:
    """A map of mean `rate`, with features `scale` times as wide as a human map's. A `contrast`
    under 1 flattens it."""
    cells = int(np.clip(length / (CELL * scale), 1, min(MOST_CELLS, length)))
    knots = np.linspace(0, length, cells + 1).astype(np.int64)
    distance = np.cumsum(relative_rates(rng, cells) ** contrast * np.diff(knots))
    return GeneticMap(knots, np.append(0, distance) * (100 * rate * length / distance[-1]))
