"""Panels as they are published, decoded with only --mu and --map: ages, scans and real data."""

from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd
from harness import (
    FILTER,
    Dataset,
    dataset,
    measure,
    print_table,
    public_data,
    read_table,
    score_ages,
    scratch,
    true_ages,
)

TREATMENTS: dict[str, dict[str, object]] = {
    "clean": {},
    "no singletons": {"min_count": 2},
    "counts from 4": {"min_count": 4},
    "MAF from 1%": {"min_maf": 0.01},
    "MAF from 5%": {"min_maf": 0.05},
    "half of the singletons lost": {"lose_singletons": 0.5},
    "3% of ancestors wrong": {"wrong_ancestral": 0.03},
}
NEAR, LCT = ["--near", 8], 136_608_646


def worst_bin(data: Dataset, table: pd.DataFrame) -> list[float]:
    """Over bins of the true count: the median of median over truth, and the coverage."""
    rows = table.dropna(subset="median").join(true_ages(data), on="pos", rsuffix="_true")
    edges = sorted({0, 1, 3, max(data.haplotypes // 20, 3), data.haplotypes // 4, data.haplotypes})
    bins = [part for _, part in rows.groupby(np.digitize(rows["count_true"], edges, right=True))]
    bins = [part for part in bins if len(part) >= min(200, len(rows) / 10)]
    ratios = [(part["median"] / part["age_true"]).median() for part in bins]
    covered = [part["age_true"].between(part["lower"], part["upper"]).mean() for part in bins]
    return [max(ratios, key=lambda ratio: abs(np.log(ratio))), min(covered)]


def recent_share(source: list[object], *stages: object) -> float:
    return read_table(source, *stages, "tmrca-scan --recent 500")["recent"].mean()


def simulations(seeds: list[int], size: dict[str, int]) -> None:
    rows = []
    for seed, (name, how) in ((seed, each) for seed in seeds for each in TREATMENTS.items()):
        data = dataset("ceu", seed, **{"haplotypes": 400} | size, **how)
        table = read_table(data.as_users_do(), *FILTER, "datevar")
        grid = data.as_users_do("--stride", 1000, "--random-pairs", 2000)
        share = recent_share(grid, *FILTER)
        share /= recent_share(grid, ["true-tmrca", "-g", data.genealogy])
        rows.append([name, seed, *worst_bin(data, table), score_ages(data, table)["log_r2"], share])
    header = ["Data", "Seed", "Median / truth", "Coverage", "log r²", "Recent share / truth"]
    print_table("Ages, in the worst bin of frequency", header, rows)


def real_ages(vcf: Path, contig: int, *more: object) -> pd.DataFrame:
    source = ["vcf2pairs", "--map", public_data(f"maps/hapmap_chr{contig}.txt.gz"), *more, vcf]
    return read_table(source, *FILTER, "datevar").set_index("pos")


def rare_variants(quick: bool) -> None:
    with scratch() as work:
        whole, part = public_data("1kg/EUR_chr20_1-4Mb.vcf.gz"), work / "part.bcf"
        measure(["bcftools", "view", "-c", "2:minor", "-Ob", "-o", part, whole])
        tables = {
            "--near 8": real_ages(whole, 20, *NEAR),
            "all pairs": real_ages(whole, 20, *(["--random-pairs", 20_000] if quick else [])),
            "--near 8, no singletons": real_ages(part, 20, *NEAR),
        }
    rows = [
        [name, *(table["median"][table["count"] == count].median() for count in range(1, 6))]
        for name, table in tables.items()
    ]
    print_table("Typical ages by count, in Europeans on chr20:1-4 Mb", ["", *range(1, 6)], rows)


def lactase() -> None:
    whole = public_data("1kg/EUR_chr2_LCT.vcf.gz")
    with scratch() as work:
        files = {"whole": whole, "no INFO/AA": work / "bare.bcf", "40 kb": work / "part.bcf"}
        measure(["bcftools", "annotate", "-x", "INFO", "-Ob", "-o", files["no INFO/AA"], whole])
        near = f"2:{LCT - 20_000}-{LCT + 20_000}"
        measure(["bcftools", "view", "-t", near, "-Ob", "-o", files["40 kb"], whole])
        ceu = ["-S", public_data("1kg/samples/CEU.txt")]
        rows = [
            [name, *real_ages(vcf, 2, *ceu).loc[LCT, ["median", "lower", "upper"]].astype(float)]
            for name, vcf in files.items()
        ]
    print_table("rs4988235 in CEU", ["File", "Median", "Lower", "Upper"], rows)


def run(options: Namespace) -> None:
    simulations(options.seeds, {"haplotypes": 100, "length": 1_000_000} if options.quick else {})
    rare_variants(options.quick)
    lactase()
