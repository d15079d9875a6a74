"""Accuracy, coverage and cost of variant ages, beside Relate, Threads and the paper's rule."""

import gzip
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd
from harness import (
    FILTER,
    Dataset,
    builders,
    dataset,
    figures,
    measure,
    peers,
    print_table,
    public_data,
    read_table,
    score_ages,
    scratch,
    true_ages,
    verdict,
)

NEAR = ["--near", 8]
FIGURES = ["r2", "log_r2", "mae", "rmse", "mad", "mean_ratio", "coverage"]
TITLES = ["r²", "log r²", "MAE", "RMSE", "MAD", "Mean / true", "Coverage"]
COALNN = {"r2": 0.582, "mae": 11_689, "rmse": 23_325, "mad": 4001}  # its paper's table 2, CEU
FREQUENCIES = [0, 0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 1]
LACTASE = 136_608_646  # rs4988235


def ages(data: Dataset, *pairs: object) -> pd.DataFrame:
    """With a further column, paper, for the midpoint of the paper's bounds."""
    table = read_table(data.vcf2pairs(*pairs), *FILTER, "datevar")
    return table.assign(paper=table[["t_concordant", "t_discordant"]].mean(axis=1))


def paper_rule(table: pd.DataFrame) -> pd.DataFrame:
    return table[["pos", "paper"]].rename(columns={"paper": "age"})


def cells(scores: dict[str, float]) -> list[object]:
    return [scores.get(name) for name in FIGURES]


def coverage_by_frequency(data: Dataset, table: pd.DataFrame) -> list[float]:
    truth = true_ages(data).loc[table["pos"]].reset_index()
    covered = truth["age"].between(table["lower"], table["upper"])
    shared = truth["count"] > 1
    bins = pd.cut(truth["count"] / truth["haplotypes"], FREQUENCIES)
    by_bin = covered[shared].groupby(bins[shared], observed=False).mean()
    return [covered.mean(), covered[~shared].mean(), *by_bin]


def against_relate(scenarios: list[str], seed: int, size: dict[str, int]) -> None:
    accuracy, coverage, costs = [], [], []
    for name in scenarios:
        data = dataset(name, seed, **size)
        table, near = ages(data), ages(data, *NEAR)
        branches = true_ages(data)[["branch_lower", "branch_upper"]].mean(axis=1)
        tables = {"all pairs": table, "--near 8": near, "the paper's rule": paper_rule(table)}
        relate = peers.run_relate(data)
        tables |= {"Relate": relate[1]} if relate else {}
        tables |= {"Threads": threads.ages} if (threads := builders.threads(data)) else {}
        tables["midpoint of the true branch"] = branches.rename("age").reset_index()
        accuracy += [[name, k, *cells(score_ages(data, v))] for k, v in tables.items()]
        coverage.append([name, *coverage_by_frequency(data, table)])
        for label, pairs, floor in [("all pairs", [], 15), ("--near 8", NEAR, 50)]:
            cost = measure(data.vcf2pairs(*pairs), *FILTER, "datevar")
            ratio = relate and relate[0].cpu / cost.cpu
            target = ratio and name == "ceu" and f"{floor}×: {verdict(ratio >= floor)}"
            own = cost.stages[-1]
            costs.append([name, label, cost.cpu, own.cpu, own.memory, ratio, target or None])
    print_table("Ages of variants with two or more carriers", ["Data", "Ages", *TITLES], accuracy)
    bins = [f"to {high:.0%}" for high in FREQUENCIES[1:]]
    print_table("Coverage by frequency", ["Data", "All", "Singletons", *bins], coverage)
    header = ["Data", "Pairs", "CPU s", "datevar's", "Its MB", "Times less than Relate", "Target"]
    print_table("From VCF to ages", header, costs)


def against_coalnn(seeds: list[int], size: dict[str, int]) -> None:
    tables = [(data, ages(data)) for data in (dataset("paper", seed, **size) for seed in seeds)]
    rows = []
    for column in ("age", "median"):
        scores = pd.DataFrame([score_ages(data, table, column) for data, table in tables])
        rows.append([column, *cells(scores.mean().to_dict())])
    rows.append(["CoalNN, as published", *cells(COALNN)])
    print_table(f"The CoalNN paper's setting, mean of seeds {seeds}", ["Ages", *TITLES], rows)


def other_populations(seed: int, size: dict[str, int]) -> None:
    cases = {name: dataset(name, seed) for name in ("insect", "selfer", "inbred")}
    if not size:
        cases["yri"] = dataset("yri", seed)
        cases["ceu, 2,000 haplotypes, --near 8"] = dataset("ceu", seed, haplotypes=2000)
    cases["ceu, 20 haplotypes"] = dataset("ceu", seed, **size | {"haplotypes": 20})
    cases["ceu, errors"] = dataset("ceu", seed, **size, switch_error=0.005, genotype_error=1e-4)
    rows = []
    for name, data in cases.items():
        table = ages(data, *(NEAR if "--near" in name else []))
        rows.append([name, "calibrated", *cells(score_ages(data, table))])
        rows.append([name, "the paper's", *cells(score_ages(data, paper_rule(table)))])
    print_table("Other populations and samples", ["Data", "Rule", *TITLES], rows)


def polarity(scenarios: list[str], seed: int, size: dict[str, int]) -> None:
    rows = []
    for name in scenarios:
        data = dataset(name, seed, **size, unknown_ancestral=1)
        table = ages(data, *NEAR)
        count = true_ages(data)["count"][table["pos"]].to_numpy()
        unequal = 2 * count != data.haplotypes  # where a count tells the alleles apart
        right = (table["count"] == count)[unequal].mean()
        by_frequency = (2 * count < data.haplotypes)[unequal].mean()
        said = table["confidence"][unequal].mean()
        rows.append([name, right, said, by_frequency, *cells(score_ages(data, table))])
    header = ["Data", "Right", "Mean confidence", "Major allele right", *TITLES]
    print_table("With ancestral alleles withheld, --near 8", header, rows)


def pooling(seed: int, size: dict[str, int]) -> None:
    data = dataset("ceu", seed, **size)
    with scratch() as work:
        for part in range(5):
            samples = ",".join(f"S{index}" for index in range(part, data.haplotypes // 2, 5))
            measure(data.vcf2pairs("-s", samples), *FILTER, "datevar", output=work / str(part))
        parts = sorted(work.iterdir())
        one, pooled = (read_table(["datevar-pool", *some]) for some in (parts[:1], parts))
    shared = pooled[one["age"].notna()]
    tables = {"one part": one, "pooled, the same variants": shared, "pooled, all": pooled}
    rows = [[name, *cells(score_ages(data, table))] for name, table in tables.items()]
    print_table("One population in five parts", ["Ages", *TITLES], rows)


def growth(seed: int, quick: bool) -> None:
    rows = []
    for haplotypes in (100, 1000) if quick else (1000, 10_000):
        data = dataset("ceu", seed, haplotypes=haplotypes, length=200_000 if quick else 5_000_000)
        cost = measure(data.vcf2pairs(*NEAR), *FILTER, "datevar")
        each = 1e6 * cost.cpu / data.sites
        factor = each / rows[0][3] if rows else None
        rows.append([haplotypes, data.sites, cost.cpu, each, factor, cost.memory])
    header = ["Haplotypes", "Variants", "CPU s", "µs a variant", "Growth (15 at most)", "Peak MB"]
    print_table("Ten times the sample, --near 8", header, rows)


def samples_of(name: str, population: str) -> dict[str, int]:
    """Those that the file has, and their columns."""
    wanted = set(public_data(f"1kg/samples/{population}.txt").read_text().split())
    with gzip.open(public_data(f"1kg/{name}"), "rt") as file:
        names = next(line for line in file if line.startswith("#CHROM")).split()
    return {sample: index for index, sample in enumerate(names) if sample in wanted}


def real_ages(name: str, contig: int, population: str, *more: object) -> pd.DataFrame:
    samples = ",".join(samples_of(name, population))
    genetic_map = public_data(f"maps/hapmap_chr{contig}.txt.gz")
    source = ["vcf2pairs", "-s", samples, "--map", genetic_map, *more, public_data(f"1kg/{name}")]
    table = read_table(source, *FILTER, "datevar").query("status == 'ok'")
    return table.drop_duplicates("pos", keep=False).set_index("pos")


def as_dataset(name: str, table: pd.DataFrame, work: Path) -> Dataset:
    """CEU's genotypes at the variants dated, polarised as datevar has them, for Relate."""
    columns, derived = samples_of(name, "CEU").values(), table["derived"].to_dict()
    with (
        gzip.open(public_data(f"1kg/{name}"), "rt") as source,
        gzip.open(work / "data.vcf.gz", "wt", compresslevel=1) as file,
    ):
        for row in (line.split() for line in source if not line.startswith("#")):
            if derived.get(int(row[1])) in row[3:5] and len(row[3] + row[4]) == 2:
                calls = "\t".join(row[index] for index in columns)
                if derived.pop(int(row[1])) == row[3]:
                    calls = calls.translate(str.maketrans("01", "10"))
                print(*row[:9], calls, sep="\t", file=file)
    knots = pd.read_csv(public_data("maps/hapmap_chr20.txt.gz"), sep=r"\s+").iloc[:, [-3, -1]]
    knots.set_axis(["pos", "cM"], axis=1).to_csv(work / "genetic.map", sep="\t", index=False)
    (work / "demography.tsv").write_text("generation\tdiploid_size\n0\t15000\n")
    return Dataset(work, 1, 2 * len(columns), 0, len(table), 1.25e-8, 1e-8, 15_000)


def real_data(quick: bool) -> None:
    chr20, pairs = "EUR_chr20_1-4Mb.vcf.gz", NEAR if quick else []
    ceu, gbr = (real_ages(chr20, 20, population, *pairs) for population in ("CEU", "GBR"))
    others = {"GBR": gbr}
    with scratch() as work:
        if not quick and (relate := peers.run_relate(as_dataset(chr20, ceu, work))):
            others["Relate on CEU"] = relate[1].set_index("pos")
    rows = []
    for name, other in others.items():
        both = ceu.join(other["age"], how="inner", rsuffix="_other")
        scores = figures(both["age"].to_numpy(), both["age_other"].to_numpy())
        rows.append([name, len(both), np.sqrt(scores["log_r2"]), scores["mean_ratio"]])
    header = ["Against", "Variants", "Correlation of logs", "Ratio of means"]
    print_table("1000 Genomes CEU, chr20:1-4 Mb", header, rows)

    lactase = real_ages("EUR_chr2_LCT.vcf.gz", 2, "CEU", *pairs).loc[LACTASE]
    frequency = lactase["count"] / lactase["haplotypes"]
    alike = ceu[(ceu["count"] / ceu["haplotypes"] - frequency).abs() < 0.05]
    row = [*lactase[["age", "lower", "upper"]], len(alike), (alike["age"] < lactase["age"]).mean()]
    header = ["Age", "Lower", "Upper", "chr20 variants of like frequency", "Share younger"]
    print_table("rs4988235 in CEU", header, [row])


def run(options: Namespace) -> None:
    size = {"haplotypes": 60, "length": 1_000_000} if options.quick else {}
    scenarios, seed = ["ceu"] if options.quick else ["uniform", "constant", "ceu"], options.seeds[0]
    against_relate(scenarios, seed, size)
    against_coalnn(options.seeds, size)
    other_populations(seed, size)
    polarity(scenarios, seed, size)
    pooling(seed, size)
    growth(seed, options.quick)
    real_data(options.quick)
