"""Estimates against the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .datasets import Dataset
from .measure import Stage, measure, output_of
from .places import scratch

Values = NDArray[np.floating]


@dataclass(frozen=True)
class Tmrcas:
    """A row for each position and a column for each pair, in generations."""

    positions: NDArray[np.int64]
    mean: Values
    lower: Values | None = None
    upper: Values | None = None


def figures(
    estimate: Values, truth: Values, lower: Values | None = None, upper: Values | None = None
) -> dict[str, float]:
    """r2, log_r2, mae, rmse, mad (the median error), mean_ratio and coverage (or NaN)."""
    estimate, truth = np.ravel(estimate).astype(float), np.ravel(truth).astype(float)
    if not (len(estimate) and np.all(np.isfinite(estimate) & (estimate > 0))):
        raise ValueError("the estimates are not all finite and positive")
    error = np.abs(estimate - truth)
    coverage = np.nan
    if lower is not None and upper is not None and np.any(np.isfinite(lower)):
        coverage = np.mean((np.ravel(lower) <= truth) & (truth <= np.ravel(upper)))
    return {
        "r2": float(np.corrcoef(estimate, truth)[0, 1] ** 2),
        "log_r2": float(np.corrcoef(np.log(estimate), np.log(truth))[0, 1] ** 2),
        "mae": float(error.mean()),
        "rmse": float(np.sqrt(np.mean(error**2))),
        "mad": float(np.median(error)),
        "mean_ratio": float(estimate.mean() / truth.mean()),
        "coverage": float(coverage),
    }


def read_tmrcas(*stages: Stage) -> Tmrcas:
    """What a pipe that ends in a stream of TMRCAs, on one contig, holds."""
    with scratch() as work:
        measure(*stages, output=work / "stream")

        def plane(*options: object) -> Values:
            measure(["pairs-view", "-o", work / "plane.npy", *options, work / "stream"])
            return np.load(work / "plane.npy").T

        mean = plane("--position-labels", work / "positions")
        positions = pd.read_csv(work / "positions", sep="\t")["pos"].to_numpy()
        if b"mean,shape" not in output_of(["pairs-view", "--header", work / "stream"]):
            return Tmrcas(positions, mean)
        return Tmrcas(positions, mean, plane("--value", "lower"), plane("--value", "upper"))


def true_tmrcas(data: Dataset, *options: object) -> Tmrcas:
    """Of the scored pairs, at the points that these further options of vcf2pairs give."""
    source = data.vcf2pairs("--pairs", data.pairs, *options)
    return read_tmrcas(source, ["true-tmrca", "--genealogy", data.genealogy])


def score_tmrcas(estimates: Tmrcas, truth: Tmrcas) -> dict[str, float]:
    if not np.array_equal(estimates.positions, truth.positions):
        raise ValueError("the estimates are not at the truth's positions")
    return figures(estimates.mean, truth.mean, estimates.lower, estimates.upper)


def true_ages(data: Dataset) -> pd.DataFrame:
    """Columns count, haplotypes, age, branch_lower and branch_upper, indexed by position."""
    return pd.read_csv(data.directory / "ages.tsv", sep="\t", index_col="pos")


def score_ages(
    data: Dataset, table: pd.DataFrame, column: str = "age", counts: range = range(2, 1 << 30)
) -> dict[str, float]:
    """figures() for a table like datevar's, on variants with these numbers of carriers, and
    `dated`: the share of those that have an age."""
    truth = true_ages(data)
    truth = truth[truth["count"].between(counts.start, counts.stop - 1)]
    dated = table[table["pos"].isin(truth.index) & table[column].notna()]
    bounds = [dated[name].to_numpy(float) for name in ("lower", "upper") if name in dated]
    result = figures(dated[column].to_numpy(), truth["age"][dated["pos"]].to_numpy(), *bounds)
    return result | {"dated": dated["pos"].nunique() / len(truth)}
