"""Tests of selection: false positives, power, selection coefficients, real data and cost.

RELATE names Relate, beside which its other programs lie. For CLUES2, see harness/selection.py.
A seed stands for the simulations of every third seed from it, so seeds 1 to 3 share none.
"""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import (
    FILTER,
    Dataset,
    dataset,
    measure,
    note,
    print_table,
    public_data,
    read_table,
    scratch,
    simulated,
    verdict,
)
from harness.selection import clues, haplotype_statistics, relate_test

POPULATION = {"haplotypes": 100, "length": 2_000_000, "ne": 10_000, "mu": 1.25e-8, "rec": 1e-8}
WINDOW, SWEEP = 100_000, 1_050_000  # the sweep is in the middle of a window
# The advantage, the frequency reached, and that at which selection began.
SWEEPS = [(s, frequency, None) for s in (0.01, 0.005) for frequency in (0.55, 0.7, 0.9)]
SWEEPS += [(0.02, 0.7, 0.05), (0.01, 0.7, 0.02)]
ADVANTAGES, FREQUENCIES = (0.005, 0.01, 0.02, 0.05), (0.55, 0.7, 0.9)
FREQUENCY_BINS, CLUES_VARIANTS = 10, 50
LCT = 136_608_646


def replicates(seed: int, count: int) -> range:
    return range(seed, seed + 3 * count, 3)


def swept(seed: int, s: float, frequency: float, standing: float | None = None) -> Dataset:
    sweep = {"selection": s, "sweep_frequency": frequency, "sweep_standing": standing}
    return simulated("sweep", seed, **POPULATION, sweep=SWEEP, **sweep)


def tests_of(source: list[object]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scan's windows, and selectvar's variants by position."""
    with scratch() as work:
        measure([*source, "--stride", 1000], *FILTER, output=work / "grid")
        windows = read_table(["tmrca-scan", "--window", WINDOW, work / "grid"])
    return windows, read_table(source, *FILTER, "selectvar").set_index("pos")


def halved(data: Dataset, path: Path) -> Path:
    """The history under background selection that halves every size, and so every time."""
    history = pd.read_csv(data.directory / "demography.tsv", sep="\t")
    (history / 2).to_csv(path, sep="\t", index=False)
    return path


def neutral_sources(seed: int, count: int) -> Iterator[tuple[str, list[object]]]:
    errors = {"switch_error": 0.005, "genotype_error": 1e-4, "unknown_ancestral": 1}
    for index, each in enumerate(replicates(seed, count)):
        place = {"haplotypes": 200, "map_start": (15 + 20 * index + 5 * (seed % 3)) * 10**6}
        data = dataset("ceu", each, **place)
        yield "ceu", data.as_users_do()
        yield "ceu, --near 8", data.as_users_do("--near", 8)
        yield "ceu, with errors", dataset("ceu", each, **place, **errors).as_users_do()
        history = halved(data, data.directory / "halved.tsv")
        small = dataset("ceu", each, **place, demography=history)
        told = ["--demography", data.directory / "demography.tsv"]
        yield "ceu, Ne halved", small.as_users_do(*told)
        yield "insect", dataset("insect", each).as_users_do()


def false_positives(seeds: list[int], count: int) -> None:
    found: dict[tuple[str, int], list[tuple[pd.DataFrame, pd.DataFrame]]] = {}
    for seed in seeds:
        for name, source in neutral_sources(seed, count):
            found.setdefault((name, seed), []).append(tests_of(source))
    rows = []
    for (name, seed), tables in sorted(found.items()):
        tests = [pd.concat(parts)["p"].dropna() for parts in zip(*tables, strict=True)]
        cells = [[len(p), 100 * np.mean(p < 0.01), 100 * np.mean(p < 0.001)] for p in tests]
        rows.append([name, seed, *cells[0], *cells[1]])
    shares = ["% under 0.01", "% under 0.001"]
    print_table("Neutral data", ["Data", "Seed", "Windows", *shares, "Variants", *shares], rows)
    note(f"{count} contigs a row, each decoded alone, with only --mu and --map.")


def site_scores(data: Dataset) -> tuple[pd.DataFrame, "pd.Series[float]"]:
    """Every statistic at each site, and the scan's in each window. High ones mean selection."""
    windows, variants = tests_of(data.vcf2pairs())
    sites = haplotype_statistics(data).assign(Relate=relate_test(data))
    sites["selectvar"] = -np.log10(variants["p"])
    sites["bin"] = (sites["frequency"] * FREQUENCY_BINS + 1e-9).astype(int)
    return sites.astype(float), -np.log10(windows["p"])


class Standard:
    """The statistics of neutral data, against which those of sweeps are judged."""

    SITES = ["selectvar", "Relate", "iHS", "nSL"]

    def __init__(self, neutral: list[Dataset]) -> None:
        scores = [site_scores(data) for data in neutral]
        margin = 2 * WINDOW
        inner = [sites.loc[margin : POPULATION["length"] - margin] for sites, _ in scores]
        by_bin = pd.concat(inner).groupby("bin")[self.SITES]
        self.mean, self.sd, self.site_limits = by_bin.mean(), by_bin.std(), by_bin.quantile(0.99)
        windows = pd.concat(self.by_window(*each).iloc[2:-2] for each in scores)
        self.window_limits, self.windows = windows.quantile(0.99), len(windows)

    def by_window(self, sites: pd.DataFrame, scan: "pd.Series[float]") -> pd.DataFrame:
        """A peer's sites are summed up in two ways, of which the better will count."""
        window, table = (sites.index - 1) // WINDOW, pd.DataFrame({"tmrca-scan": scan})
        for name in ("iHS", "nSL"):
            mean, sd = (sites["bin"].map(part[name]) for part in (self.mean, self.sd))
            size = ((sites[name] - mean) / sd).abs()
            table[f"{name} mean"] = size.groupby(window).mean()
            table[f"{name} over 2"] = (size > 2).where(size.notna()).groupby(window).mean()
        table["Relate mean"] = sites["Relate"].groupby(window).mean()
        table["Relate best"] = sites["Relate"].groupby(window).max()
        return table.astype(float)

    def calls(self, data: Dataset) -> "pd.Series[bool]":
        sites, scan = site_scores(data)
        site, window = sites.loc[SWEEP], self.by_window(sites, scan).loc[SWEEP // WINDOW]
        nominal = {"variant p": site["selectvar"] > 2, "window p": window["tmrca-scan"] > 2}
        by_site = site[self.SITES] > self.site_limits.loc[site["bin"]]
        return pd.concat([by_site, window > self.window_limits, pd.Series(nominal)])


def has_allele(data: Dataset) -> bool:
    """Whether the selected allele is common enough, and rare enough, for every method."""
    frequency = haplotype_statistics(data)["frequency"]
    return SWEEP in frequency and bool(0.05 <= frequency[SWEEP] <= 0.95)


def power(seeds: list[int], count: int) -> None:
    neutral = [each for seed in seeds for each in replicates(seed, count)]
    standard = Standard([simulated("neutral", each, **POPULATION) for each in neutral])
    peers, rows = ["Relate", "iHS", "nSL"], []
    for seed in seeds:
        for sweep in SWEEPS:
            sets = filter(has_allele, (swept(each, *sweep) for each in replicates(seed, count)))
            found = 100 * pd.DataFrame(map(standard.calls, sets)).mean()
            windows = [found[found.index.str.startswith(f"{name} ")].max() for name in peers]
            cells = [found["selectvar"], found["variant p"], *found[peers]]
            cells += [found["tmrca-scan"], found["window p"], *windows]
            met = verdict(cells[0] >= max(found[peers])), verdict(cells[5] >= max(windows))
            labels = [f"{part or ''}" for part in sweep]
            rows.append([seed, *labels, *map(round, cells), ", ".join(met)])
    header = ["Seed", "s", "Frequency", "From", "selectvar", "at p < 0.01", *peers]
    header += ["tmrca-scan", "at p < 0.01", *peers, "At least the best"]
    print_table("Power in % at 1% of false positives: the variant, then its window", header, rows)
    note(
        f"Up to {count} sweeps a row: {POPULATION}. Every method's limit comes from {len(neutral)} "
        f"neutral simulations: by tenths of frequency, or over {standard.windows} windows."
    )


def estimate(source: list[object]) -> "pd.Series[float] | None":
    variants = read_table(source, *FILTER, "selectvar").set_index("pos")
    return variants.loc[SWEEP] if SWEEP in variants.dropna(subset="s").index else None


def accuracy(estimates: pd.DataFrame) -> list[float]:
    """Shares within a factor of two and covered, the median ratio, and the mean relative error."""
    truth, ratio = estimates["truth"], estimates["s"] / estimates["truth"]
    covered = (estimates["lower"] <= truth) & (truth <= estimates["upper"])
    return [ratio.between(0.5, 2).mean(), covered.mean(), ratio.median(), (ratio - 1).abs().mean()]


ACCURACY = ["Within twofold", "Covered", "Median over truth", "Mean relative error"]


def coefficients(seeds: list[int], count: int) -> None:
    ceu = {"haplotypes": 200, "length": POPULATION["length"], "sweep": SWEEP}
    rows = []
    for name in ("constant", "ceu"):
        found = []
        for seed, s in ((seed, s) for seed in seeds for s in ADVANTAGES):
            for index, each in enumerate(replicates(seed, count)):
                frequency = FREQUENCIES[index % len(FREQUENCIES)]
                if name == "ceu":
                    place = {"map_start": (5 + 2 * (each % 100)) * 10**6}
                    data = dataset(
                        name, each, **ceu, **place, selection=s, sweep_frequency=frequency
                    )
                else:
                    data = swept(each, s, frequency)
                if (row := estimate(data.vcf2pairs())) is not None:
                    found.append({"seed": seed, "truth": s, **row})
        for by in ("truth", "seed"):
            for value, part in pd.DataFrame(found).groupby(by):
                label = f"{'s' if by == 'truth' else by} {value}"
                rows.append([name, label, len(part), *accuracy(part)])
    print_table("Selection coefficients", ["History", "Of", "Variants", *ACCURACY], rows)


def beside_clues(seeds: list[int], count: int) -> None:
    ours, theirs = [], []
    for index in range(count):
        s, frequency = ADVANTAGES[index % 4], FREQUENCIES[index % 3]
        data = swept(seeds[0] + 3 * index, s, frequency)
        if not has_allele(data) or (row := estimate(data.vcf2pairs())) is None:
            continue
        if not (found := clues(data, SWEEP, round(min(20 / s, 2000)))):
            return
        cpu = measure(data.vcf2pairs(), *FILTER, "selectvar").cpu
        tested = read_table(data.vcf2pairs(), *FILTER, "selectvar")["p"].count()
        ours.append({"truth": s, **row, "cpu": cpu / tested})
        theirs.append({"truth": s, **found})
    tables = {"selectvar": pd.DataFrame(ours), "CLUES2": pd.DataFrame(theirs)}
    rows = [
        [name, *accuracy(table), (table["s"] - table["truth"]).abs().mean(), table["cpu"].mean()]
        for name, table in tables.items()
    ]
    header = ["Method", *ACCURACY, "Mean error", "CPU s a variant"]
    print_table(f"{len(ours)} variants, beside CLUES2", header, rows)
    note("selectvar's CPU is the whole pipe's, and CLUES2's is without Relate's.")


def real_source(vcf: str, chromosome: int) -> list[object]:
    options = ["-S", public_data("1kg/samples/CEU.txt"), "--force-samples"]
    options += ["--map", public_data(f"maps/hapmap_chr{chromosome}.txt.gz")]
    options += ["--demography", public_data("demography/CEU.demo")]
    return ["vcf2pairs", *options, public_data(f"1kg/{vcf}.vcf.gz")]


def real_data() -> None:
    lct, chr20 = real_source("EUR_chr2_LCT", 2), real_source("EUR_chr20_1-4Mb", 20)
    windows, variants = tests_of(lct)
    allele, window = variants.loc[LCT], windows[windows["end"] >= LCT].iloc[0]
    rows: list[list[object]] = [
        ["rs4988235: p", allele["p"], verdict(allele["p"] < 1e-4)],
        ["Its s", f"{allele['s']:.3f} ({allele['lower']:.3f} to {allele['upper']:.3f})", None],
        ["Its window: p", window["p"], verdict(window["p"] < 1e-3)],
    ]
    for name, scan in (("positions", []), ("windows", ["--window", WINDOW])):
        here, there = (
            read_table([*source, "--stride", 1000], *FILTER, ["tmrca-scan", "--peaks", *scan])
            for source in (lct, chr20)
        )
        away = abs(here["summit"][here["p"].idxmin()] - LCT) / 1000
        rows.append([f"The summit's distance in kb, by {name}", away, verdict(away <= 150)])
        rows.append([f"Peaks on chr20, by {name}", len(there), verdict(len(there) <= 1)])
    print_table("CEU, with its history", ["Figure", "Value", "Target"], rows)


def cost(options: Namespace) -> None:
    data, rows = dataset("ceu" if options.quick else "paper", options.seeds[0]), []
    for name, pairs in (("all pairs", []), ("--near 8", ["--near", 8])):
        ours, ages = (
            measure(data.vcf2pairs(*pairs), *FILTER, tool, repeats=options.repeats).stages[-1].cpu
            for tool in ("selectvar", "datevar")
        )
        rows.append([f"selectvar over datevar, {name}", ours / ages, verdict(ours <= 1.5 * ages)])
    for name, scan in (("windows", ["--window", WINDOW]), ("positions", [])):
        pipe = data.vcf2pairs("--stride", 1000), *FILTER, ["tmrca-scan", *scan]
        _, forward, backward, ours = (s.cpu for s in measure(*pipe, repeats=options.repeats).stages)
        share = ours / (forward + backward)
        rows.append([f"All of tmrca-scan over the filter, {name}", share, verdict(share <= 0.5)])
    print_table("CPU", ["Stage", "Ratio", "Target"], rows)


def run(options: Namespace) -> None:
    false_positives(options.seeds, 1 if options.quick else 10)
    power(options.seeds, 3 if options.quick else 20)
    coefficients(options.seeds, 3 if options.quick else 18)
    beside_clues(options.seeds, 2 if options.quick else CLUES_VARIANTS)
    real_data()
    cost(options)
