"""The built-in flow field beside the published one (GAMMA_SMC_FIELD), and the cost of a field.

The published program fits each flow on 1,001 even steps up to the density's 99.9th percentile, and
then on steps of 0.0069, each time weighted by the step that follows it. For a density narrower
than that step, the one time at the percentile outweighs all the others; and near a CV of 1 the
first time, 1e-10, stands for a whole step of a logarithm's singularity. Fitting on those times
here shows how much of the difference between the fields this explains.
"""

import math
from argparse import Namespace
from pathlib import Path

import numpy as np
from harness import ROOT, measure, peer, print_table
from numpy.typing import NDArray

Values = NDArray[np.float64]
MEANS, CVS = np.geomspace(1e-5, 100, 51), np.geomspace(0.01, 1, 50)
BANDS = [1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 100.1]


def read_field(path: Path) -> Values:
    numbers = np.array(path.read_text().split(), float)
    return numbers[6:].reshape(2, len(MEANS), len(CVS)).transpose(1, 2, 0)


def fit_on_published_times(mean: float, cv: float) -> Values:
    alpha, beta = cv**-2, cv**-2 / mean

    def density(t: Values) -> Values:
        return np.exp(alpha * np.log(beta * t) - math.lgamma(alpha) - beta * t) / t

    edges = np.linspace(max(0, mean * (1 - 10 * cv)), mean * (1 + 20 * cv), 40_001)
    middles = (edges[1:] + edges[:-1]) / 2
    masses = density(middles) * np.diff(edges)
    below = np.append(0, np.cumsum(masses / masses.sum()))
    escaped = np.append(0, np.cumsum(masses * 2 * np.sinh(np.minimum(middles, 700))))
    digamma = (math.lgamma(alpha * 1.0001) - math.lgamma(alpha * 0.9999)) / (0.0002 * alpha)

    early = np.linspace(1e-10, np.interp(0.999, below, edges), 1001)
    t = np.append(early, early[-1] + early[1] + np.arange(1, 1001) * math.log(1000) / 999)
    f, cut = density(t), -np.expm1(-2 * t)
    change = np.exp(-t) * np.interp(t, edges, escaped) + cut * (1 - np.interp(t, edges, below))
    change -= (t + cut / 2) * f
    weights = np.sqrt(np.diff(t, append=t[-1]))
    basis = np.array([alpha * (np.log(beta * t) - digamma), alpha - beta * t]) * f * math.log(10)
    shape, rate = np.linalg.lstsq((basis * weights).T, change * weights)[0]
    return np.array([shape - rate, -shape / 2])


def percent_apart(field: Values, reference: Values) -> list[float]:
    apart = 100 * np.linalg.norm(field - reference, axis=-1) / np.linalg.norm(reference, axis=-1)
    return [float(np.median(apart)), float(apart.max())]


def compare(ours: Values, published: Values) -> None:
    rows = []
    for low, high in zip(BANDS, BANDS[1:], strict=False):
        band = np.flatnonzero((low <= MEANS * 1.001) & (high > MEANS * 1.001))
        refit = np.array([[fit_on_published_times(MEANS[i], cv) for cv in CVS[::7]] for i in band])
        apart = percent_apart(published[band], ours[band])
        rows.append([f"{low:g} to {high:.3g}", *apart, *percent_apart(published[band, ::7], refit)])
    print_table(
        "How far the published field's vectors are, in percent",
        ["Means", "From ours: median", "most", "From a fit on its own times: median", "most"],
        rows,
    )


def run(options: Namespace) -> None:
    if published := peer("GAMMA_SMC_FIELD"):
        compare(
            read_field(ROOT / "common/tmrca/flow/default_field.txt"), read_field(Path(published))
        )
    steps = 4 if options.quick else 16
    cost = measure(["gsmc-flow", "--mean-steps", steps, "--cv-steps", steps])
    each = cost.cpu / steps**2
    header = ["Nodes", "CPU s", "ms a node", "Peak MB"]
    print_table(
        "gsmc-flow, constant size", header, [[steps**2, cost.cpu, 1000 * each, cost.memory]]
    )
