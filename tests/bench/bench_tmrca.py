"""Accuracy of the gamma filters' TMRCAs, on 256 pairs at every site, beside gamma_smc's."""

from argparse import Namespace
from collections.abc import Iterator

import numpy as np
from harness import (
    SCENARIOS,
    Dataset,
    Tmrcas,
    dataset,
    peers,
    print_table,
    read_tmrcas,
    score_tmrcas,
    true_tmrcas,
    verdict,
)

Figures = dict[str, float]
HUMAN_LIKE = ["uniform", "constant", "ceu"]  # held to tighter targets
COLUMNS = {"r²": "r2", "log r²": "log_r2", "MAE": "mae", "Mean / true": "mean_ratio"}
COLUMNS["Coverage"] = "coverage"
WRONG_NE = 15_000


def decode(data: Dataset, *options: object, model: str = "") -> Tmrcas:
    source = ["vcf2pairs", "--pairs", data.pairs, *options, data.vcf]
    return read_tmrcas(source, f"gsmc-forward {model}", "gsmc-backward")


def peers_rates(data: Dataset, ne: float | None = None) -> list[object]:
    """What gamma_smc is told: one size, and no map."""
    ne = ne or peers.diversity(data) / (4 * data.mu)
    return ["--mu", data.mu, "--rec", data.rec, "--ne", ne]


def beats(ours: Figures, peer: Figures | None, margin: float = 0) -> str | None:
    return peer and verdict(
        ours["r2"] >= peer["r2"]
        and ours["log_r2"] >= peer["log_r2"]
        and ours["mae"] <= (1 - margin) * peer["mae"]
    )


def matches(ours: Figures, peer: Figures | None) -> str | None:
    return peer and verdict(all(ours[key] >= peer[key] - 0.01 for key in ("r2", "log_r2")))


def is_calibrated(ours: Figures, tight: bool) -> bool:
    bias, low, high = (0.05, 0.92, 0.97) if tight else (0.1, 0.9, 0.98)
    return abs(ours["mean_ratio"] - 1) <= bias and low <= ours["coverage"] <= high


def row(method: str, figures: Figures, target: str | None, calibrated: str | None = None) -> list:
    return [method, *(figures[key] for key in COLUMNS.values()), target, calibrated]


def methods(scenario: str, seed: int) -> Iterator[list]:
    data = dataset(scenario, seed)
    truth, peer, tight = true_tmrcas(data), peers.gamma_smc_accuracy(data), scenario in HUMAN_LIKE
    if peer:
        yield row("gamma_smc", peer, None)
    ours = score_tmrcas(decode(data, *data.options), truth)
    yield row("default", ours, beats(ours, peer, 0.1 * tight), verdict(is_calibrated(ours, tight)))
    folded = dataset(scenario, seed, unknown_ancestral=1)
    ours = score_tmrcas(decode(folded, *folded.options), truth)
    yield row("default, no ancestral alleles", ours, beats(ours, peer))
    ours = score_tmrcas(decode(data, *peers_rates(data), model="--model flow"), truth)
    yield row("flow, no map", ours, matches(ours, peer))
    if scenario == "inbred":
        if peer := peers.gamma_smc_accuracy(data, WRONG_NE):
            yield row(f"gamma_smc, Ne {WRONG_NE:,}", peer, None)
        ours = score_tmrcas(decode(data, *peers_rates(data, WRONG_NE)), truth)
        yield row(f"default, Ne {WRONG_NE:,}", ours, beats(ours, peer))


def grid_effect(scenario: str, seed: int) -> list:
    """How far TMRCAs at sites move when a grid, about as dense as they are, is added."""
    data = dataset(scenario, seed)
    stride = data.length // data.sites
    plain = decode(data, *data.options)
    gridded = decode(data, *data.options, "--stride", stride, "--at-sites")
    moved = np.abs(gridded.mean[np.isin(gridded.positions, plain.positions)] / plain.mean - 1)
    most = float(np.quantile(moved, 0.99))
    return [scenario, stride, 100 * most, 100 * float(moved.max()), verdict(most < 0.02)]


def run(options: Namespace) -> None:
    scenarios = ["insect", "inbred"] if options.quick else list(SCENARIOS)
    for seed in options.seeds:
        print_table(
            f"Seed {seed}; errors in generations",
            ["Scenario", "Method", *COLUMNS, "Against gamma_smc", "Calibrated"],
            [[scenario, *line] for scenario in scenarios for line in methods(scenario, seed)],
        )
    print_table(
        "Change at sites when a grid is added",
        ["Scenario", "Stride", "99th percentile, %", "Most, %", "Under 2%"],
        [grid_effect(scenario, options.seeds[0]) for scenario in scenarios if scenario != "paper"],
    )
