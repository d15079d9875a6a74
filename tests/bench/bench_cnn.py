"""Accuracy and speed of cnn-tmrca, beside the filter, published figures and PyTorch.

TORCH_PYTHON names a Python with PyTorch, and PREVIOUS_RELEASE the folder of 0.2.0's programs.
"""

from argparse import Namespace
from pathlib import Path

import numpy as np
from bench_published import TREATMENTS
from harness import (
    FILTER,
    ROOT,
    SCENARIOS,
    dataset,
    measure,
    output_of,
    peer,
    peers,
    print_table,
    public_data,
    read_table,
    read_tmrcas,
    score_tmrcas,
    scratch,
    true_tmrcas,
    verdict,
)

FIGURES = ["r2", "log_r2", "mae", "rmse", "coverage"]
HEADER = ["r²", "log r²", "MAE", "RMSE", "Coverage"]
# ASMC 35eeea7 with 70 states on seed 1: the better of its two modes, figure by figure.
ASMC = {
    "uniform": {"r2": 0.641, "log_r2": 0.819, "mae": 13_047},
    "constant": {"r2": 0.697, "log_r2": 0.829, "mae": 7_444},
    "ceu": {"r2": 0.686, "log_r2": 0.831, "mae": 9_553},
}
# MAE and RMSE in table 1 of Nait Saada et al. (2023).
COALNN = {"sequence": (8_393, 17_697), "array": (15_936, 29_679)}
DESIGNS = {
    "5,000 at random": {"array": 5000, "array_weight": 0},
    "2,000 by heterozygosity": {"array": 2000, "array_weight": 1},
    "7,000 with MAF over 8%": {"array": 7000, "array_weight": 0, "array_min_maf": 0.08},
    "2,500 evenly spaced": {
        "array": 2500,
        "array_weight": 0.5,
        "array_even": True,
        "array_min_maf": 0.05,
    },
}
RECENT = 500  # generations
LCT = range(136_500_000, 136_750_001)


def scores(data, *stages, options=()):
    source = data.vcf2pairs("--pairs", data.pairs, *options)
    return score_tmrcas(read_tmrcas(source, *stages), true_tmrcas(data, *options))


def cells(score):
    return [score[name] for name in FIGURES]


def scenarios(names, seed):
    rows = []
    for name in names:
        data = dataset(name, seed)
        ours, filtered = scores(data, "cnn-tmrca"), scores(data, *FILTER)
        row = [name, *cells(ours), 100 * (1 - ours["mae"] / filtered["mae"]), None, None]
        if seed == 1 and (asmc := ASMC.get(name)):
            gain = 100 * (1 - ours["mae"] / asmc["mae"])
            better = ours["r2"] > asmc["r2"] and ours["log_r2"] > asmc["log_r2"]
            row[-2:] = gain, verdict(gain >= 6 and better and 0.93 <= ours["coverage"] <= 0.97)
        rows.append(row)
    header = ["Scenario", *HEADER, "% below the filter's MAE", "% below ASMC's", "6%"]
    print_table(f"The sequence model, seed {seed}", header, rows)


def against_the_paper(seeds):
    rows = []
    for model, changes, slack in [("sequence", {}, 1), ("array", {"array": 6749}, 1.03)]:
        each = [
            scores(dataset("paper", seed, **changes), f"cnn-tmrca -m {model}") for seed in seeds
        ]
        mean = {name: float(np.mean([score[name] for score in each])) for name in FIGURES}
        mae, rmse = COALNN[model]
        holds = mean["mae"] < slack * mae and mean["rmse"] < slack * rmse
        rows.append([model, *cells(mean), mae, rmse, verdict(holds)])
    header = ["Model", *HEADER, "CoalNN's MAE", "CoalNN's RMSE", "Target"]
    print_table(f"The paper's set-up, mean of seeds {seeds}", header, rows)


def array_designs(seed):
    rows = []
    for name, haplotypes in [("ceu", 300), ("constant", 40)]:
        for design, options in DESIGNS.items():
            data = dataset(name, seed, haplotypes=haplotypes, length=10_000_000, **options)
            score = scores(data, "cnn-tmrca -m array")
            rows.append([f"{name}, {haplotypes}", design, *cells(score), score["mean_ratio"]])
    header = ["Scenario, haplotypes", "Design", *HEADER, "Mean / true"]
    print_table(f"Arrays on 10 Mb, seed {seed}", header, rows)


def imperfect_data(seed):
    rows = []
    for name in ASMC:
        noisy = dataset(name, seed, genotype_error=1e-3, switch_error=1e-3)
        rows.append([f"{name}, 0.1% errors", *cells(scores(noisy, "cnn-tmrca"))])
        if clean := peers.gamma_smc_accuracy(dataset(name, seed)):
            rows.append([f"{name}, clean, by gamma_smc", *cells(clean)])
    imputed = dataset("ceu", seed, array=1125, impute=1000)
    for name, options in [("dosages", ["--dosages"]), ("rounded", [])]:
        score = scores(imputed, "cnn-tmrca -m imputed", options=options)
        rows.append([f"ceu, imputed, {name}", *cells(score)])
    print_table(f"Imperfect data, seed {seed}", ["Data", *HEADER], rows)


def recent_share(*stages, probabilities=False, where=range(1 << 40)):
    scan = ["tmrca-scan", "--recent", RECENT, *["--probabilities"] * probabilities]
    table = read_table(*stages, scan)
    return table[table["start"].between(where.start, where.stop - 1)]["recent"].mean()


def published_panels(seed):
    """With only the mutation rate and the map given."""
    rows = []
    for name, changes in TREATMENTS.items():
        data = dataset("ceu", seed, **changes)
        source = ["vcf2pairs", "--mu", data.mu, "--map", data.genetic_map, "--pairs", data.pairs]
        truth = ["true-tmrca", "-g", data.genealogy]
        sites, grid = [*source, data.vcf], [*source, "--stride", 1000, data.vcf]
        ours, filtered = (
            score_tmrcas(read_tmrcas(sites, *method), read_tmrcas(sites, truth))
            for method in (["cnn-tmrca"], FILTER)
        )
        recent = recent_share(grid, "cnn-tmrca", probabilities=True) / recent_share(grid, truth)
        gain = 100 * (1 - ours["mae"] / filtered["mae"])
        rows.append([name, *cells(ours), ours["mean_ratio"], gain, recent])
    header = ["Panel", *HEADER, "Mean / true", "% below the filter's MAE", "Recent share / true"]
    print_table(f"Panels of ceu as they are published, seed {seed}", header, rows)


def lactase():
    """The CEU at LCT, as sequence and thinned to every other SNP over 5%."""
    source = ["vcf2pairs", "--map", public_data("maps/hapmap_chr2.txt.gz"), "--random-pairs", 2000]
    source += ["--demography", public_data("demography/CEU.demo")]
    rows = []
    for name, span in [("2.5 Mb", "2"), ("250 kb", f"2:{LCT.start}-{LCT.stop - 1}")]:
        with scratch() as work:
            whole, thinned = work / "whole.vcf", work / "thinned.vcf"
            ceu = ["-S", public_data("1kg/samples/CEU.txt"), public_data("1kg/EUR_chr2_LCT.vcf.gz")]
            measure(["bcftools", "view", "-t", span, *ceu], output=whole)
            common = ["bcftools", "view", "-v", "snps", "-M", 2, "-q", "0.05:minor", whole]
            measure(common, ["awk", "/^#/ || n++ % 2 == 0"], output=thinned)
            sequence, array = (
                recent_share([*source, vcf], f"cnn-tmrca -m {model}", probabilities=True, where=LCT)
                for vcf, model in [(whole, "sequence"), (thinned, "array")]
            )
        rows.append([name, sequence, array, verdict(array >= sequence / 3)])
    header = ["File", "Sequence", "Array", "A third"]
    print_table(f"Share of pairs under {RECENT} generations at LCT", header, rows)


def whole_pipe(data, options):
    """From BCF, beside the previous release."""
    previous, rows = peer("PREVIOUS_RELEASE"), []
    with scratch() as work:
        bcf = work / "data.bcf"
        measure(["bcftools", "view", "-Ob", "-o", bcf, data.vcf])
        for pairs in (256, 4):
            source = ["--mu", data.mu, "--map", data.genetic_map, "--random-pairs", pairs, bcf]
            ours, *theirs = (
                measure(
                    [f"{folder}vcf2pairs", *source],
                    [f"{folder}cnn-tmrca", "--device=cpu"],
                    repeats=options.repeats,
                )
                for folder in ["", *([f"{previous}/"] if previous else [])]
            )
            ratio = theirs[0].cpu / ours.cpu if theirs else None
            each = 1e9 * ours.cpu / (pairs * data.sites)
            rows.append([pairs, ours.cpu, each, ours.memory, ratio, ratio and verdict(ratio >= 3)])
    header = ["Pairs", "CPU s", "ns a pair-site", "Peak MB", "Times less than before", "3×"]
    print_table(f"vcf2pairs | cnn-tmrca on PoCL, {data.sites:,} sites", header, rows)


def published_model(data, work: Path) -> Path:
    """Its speed does not depend on its weights, so a few steps will do."""
    truth, model = work / "truth", work / "published.model"
    measure(data.vcf2pairs("--random-pairs", 8), ["true-tmrca", "-g", data.genealogy], output=truth)
    short = ["--steps", 30, "--windows", 2, "--sites", 2000, "--dilation", 17]
    measure(["cnn-train", "--architecture", "published", *short, "-o", model, truth, truth])
    return model


def pytorch(model: Path, stream: Path):
    """Its greatest difference from our outputs, and its nanoseconds a pair-site."""
    if not (python := peer("TORCH_PYTHON")):
        return None, None
    measure(["make", "-C", ROOT, "build/bench/cnn-raw"])
    raw = model.with_suffix(".raw")
    measure([ROOT / "build/bench/cnn-raw", model, stream], output=raw)
    return map(float, output_of([python, ROOT / "tests/bench/cnn_torch.py", model, raw]).split())


def speed(data, small, options):
    rows = []
    with scratch() as work:
        published, stream = published_model(data, work), work / "pairs"
        measure(small.vcf2pairs("--random-pairs", 1), output=stream)
        start = measure(["cnn-tmrca", stream], repeats=3)
        measure(data.vcf2pairs("--random-pairs", 1), output=stream)
        difference, torch = pytorch(published, stream)
        for model, pairs, floor in [
            ("sequence", 256, 20),
            ("sequence", 2048, 20),
            (published, 128, 1.2),
        ]:
            pairs //= 8 if options.quick else 1
            measure(data.vcf2pairs("--random-pairs", pairs), output=stream)
            cost = measure(
                ["cnn-tmrca", "--device=cpu", "-m", model, stream], repeats=options.repeats
            )
            each = 1e9 * cost.cpu / (pairs * data.sites)
            target = torch and f"{floor}×: {verdict(torch / each >= floor)}"
            rows.append(
                [Path(model).stem, pairs, each, cost.memory, torch and torch / each, target]
            )
    rows.append(["published, in PyTorch", None, torch, None, None, None])
    header = ["Model", "Pairs", "ns a pair-site", "Peak MB", "Times less CPU", "Target"]
    print_table(f"cnn-tmrca on PoCL, {data.sites:,} sites", header, rows)
    checks = [
        ["Wall seconds for one pair, with cached kernels", start.wall, verdict(start.wall < 1)]
    ]
    if torch:
        checks.append(["Greatest difference from PyTorch", difference, verdict(difference < 1e-4)])
    print_table("Checks", ["Check", "Value", "Target"], checks)


def run(options: Namespace) -> None:
    seed = options.seeds[0]
    speed(dataset("ceu", seed), dataset("ceu", seed, haplotypes=20, length=100_000), options)
    scenarios(["uniform"] if options.quick else SCENARIOS, seed)
    if not options.quick:
        whole_pipe(dataset("ceu", seed, length=60_000_000), options)
        against_the_paper(options.seeds)
        array_designs(seed)
        imperfect_data(seed)
        published_panels(seed)
        lactase()
