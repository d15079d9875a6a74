"""Selection scans: power on simulated sweeps, and the cost of a scan of real data."""

import gzip
import os
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd
from harness import (
    FILTER,
    Cost,
    Dataset,
    measure,
    note,
    peer,
    peers,
    print_table,
    public_data,
    read_table,
    scratch,
    simulated,
    verdict,
)
from numpy.typing import NDArray

# The default threshold of tmrca-scan was chosen on these sweeps, with --seeds 101.
POPULATION = {"haplotypes": 100, "length": 2_000_000, "ne": 10_000, "mu": 1.25e-8, "rec": 1e-8}
SELECTION, FREQUENCIES = (0.01, 0.005), (0.55, 0.7, 0.9)
WINDOW, SWEEP = 100_000, 1_050_000  # the sweep is in the middle of a window
OURS = {
    "tmrca-scan": [],
    "--probabilities": ["--probabilities"],
    "--recent 500": ["--recent", "500"],
    "--recent 2000": ["--recent", "2000"],
}
FREQUENCY_BINS = 20
SCANS = ("--window 100000", "--window 100000 --probabilities", "--recent 150,500,2000")

Values = NDArray[np.float64]


def scan_scores(data: Dataset) -> dict[str, Values]:
    """Each statistic in every window."""
    with scratch() as work:
        measure(data.vcf2pairs("--stride", 1000), *FILTER, output=work / "stream")
        scan = ["tmrca-scan", "--window", WINDOW, work / "stream"]
        return {
            name: read_table([*scan, *more])["recent"].to_numpy() for name, more in OURS.items()
        }


def site_statistics(data: Dataset) -> pd.DataFrame:
    """scikit-allel's unstandardised iHS and nSL, and the Tajima's D of each site's window."""
    import allel

    kept = data.directory / f"allel.{allel.__version__}.tsv"
    if not kept.exists():
        sites = list(peers.records(data))
        positions = np.array([int(fixed[1]) for fixed, _ in sites])
        haplotypes = allel.HaplotypeArray(np.array([calls == ord("1") for _, calls in sites], "i1"))
        counts, windows = haplotypes.count_alleles(), (positions - 1) // WINDOW
        tajima = {window: allel.tajima_d(counts[windows == window]) for window in set(windows)}
        table = pd.DataFrame({"window": windows, "frequency": counts[:, 1] / data.haplotypes})
        table["tajima"] = table["window"].map(tajima)
        common = table["frequency"].between(0.05, 0.95).to_numpy()
        chosen = haplotypes.compress(common, axis=0)
        with np.errstate(all="ignore"):
            table.loc[common, "iHS"] = allel.ihs(
                chosen, positions[common], include_edges=True, use_threads=False
            )
            table.loc[common, "nSL"] = allel.nsl(chosen, use_threads=False)
        table.to_csv(kept, sep="\t", index=False)
    table = pd.read_csv(kept, sep="\t").replace([np.inf, -np.inf], np.nan)
    return table.assign(bin=(table["frequency"] * FREQUENCY_BINS + 1e-9).astype(int))


def allel_scores(sites: pd.DataFrame, neutral: pd.DataFrame) -> dict[str, Values]:
    """iHS and nSL are standardised by frequency on neutral data, and summed up in two ways."""
    scores = {"Tajima's D": -sites.groupby("window")["tajima"].first().to_numpy()}
    for name in ("iHS", "nSL"):
        centre, spread = (sites["bin"].map(neutral[name][part]) for part in ("mean", "std"))
        size = ((sites[name] - centre) / spread).abs()
        extreme = (size > 2).astype(float).where(size.notna())
        for label, values in ((f"{name} mean", size), (f"{name} over 2", extreme)):
            scores[label] = values.groupby(sites["window"]).mean().fillna(0).to_numpy()
    return scores


def auc(swept: Values, neutral: Values) -> float:
    return float(np.mean((swept[:, None] > neutral) + (swept[:, None] == neutral) / 2))


def power(first_seed: int, replicates: int) -> None:
    seeds = range(first_seed, first_seed + replicates)
    neutral_sets = [simulated("neutral", seed, **POPULATION) for seed in seeds[: replicates // 2]]
    neutral_sites = pd.concat(map(site_statistics, neutral_sets))
    standard = neutral_sites.groupby("bin")[["iHS", "nSL"]].agg(["mean", "std"])

    def scores(data: Dataset) -> pd.DataFrame:
        return pd.DataFrame(scan_scores(data) | allel_scores(site_statistics(data), standard))

    neutral = pd.concat(scores(data).iloc[5:-5] for data in neutral_sets)
    rows = []
    for selection in SELECTION:
        for frequency in FREQUENCIES:
            sweep = {"sweep": SWEEP, "selection": selection, "sweep_frequency": frequency}
            sets = (simulated("sweep", seed, **POPULATION, **sweep) for seed in seeds)
            swept = pd.concat(scores(data).iloc[[SWEEP // WINDOW]] for data in sets)
            areas = {name: auc(swept[name].to_numpy(), neutral[name].to_numpy()) for name in swept}
            best = max(area for name, area in areas.items() if name not in OURS)
            slack = 0 if frequency == 0.9 else 0.02
            rows.append(
                [
                    f"{selection}",
                    f"{frequency}",
                    *areas.values(),
                    verdict(areas["tmrca-scan"] >= best - slack),
                ]
            )
    print_table(
        "AUC of the window that holds a sweep", ["s", "Frequency", *neutral, "Target"], rows
    )
    note(
        f"{replicates} sweeps a row against {len(neutral)} windows of {len(neutral_sets)} neutral "
        f"simulations: {POPULATION}, windows of {WINDOW:,} bp. The target, for the defaults, is "
        "the best peer's AUC at frequency 0.9, and 0.02 less at the others."
    )


def gamma_smc_cost(program: str, vcf: Path, samples: list[str], work: Path) -> Cost:
    (work / "samples").write_text("".join(f"{name}\n" for name in samples))
    files = ["-i", vcf, "-o", work / "out", "--samples", work / "samples"]
    return measure(
        [program, *files, "-m", 0.0007, "-r", 0.00056, "-s", 1000, "--output_at_hets=false"]
    )


def gamma_smc_cpu(program: str, vcf: Path, samples: list[str], quick: bool) -> float:
    """On all the samples if GAMMA_SMC_WHOLE is set, which takes ten minutes or more."""
    with scratch() as work:
        (work / "out").symlink_to("/dev/null")
        if os.environ.get("GAMMA_SMC_WHOLE"):
            return gamma_smc_cost(program, vcf, samples, work).cpu
        sizes = (10, 40) if quick else (30, 150)
        few, many = (gamma_smc_cost(program, vcf, samples[:size], work).cpu for size in sizes)
    pairs = [size * (2 * size - 1) for size in (*sizes, len(samples))]
    note(
        f"gamma_smc's time is a projection along the line through {few:.1f} s for {pairs[0]:,} "
        f"pairs and {many:.1f} s for {pairs[1]:,}. Fewer samples have fewer sites, so it errs low. "
        f"Set GAMMA_SMC_WHOLE=1 to time all {pairs[2]:,} pairs."
    )
    return few + (many - few) * (pairs[2] - pairs[0]) / (pairs[1] - pairs[0])


def scan_cost(options: Namespace) -> None:
    vcf = public_data("1kg/EUR_chr20_1-4Mb.vcf.gz")
    with gzip.open(vcf, "rt") as file:
        samples = next(line for line in file if line.startswith("#CHROM")).split()[9:]
    samples = samples[:100] if options.quick else samples
    source = [
        "vcf2pairs",
        "--map",
        public_data("maps/hapmap_chr20.txt.gz"),
        "-s",
        ",".join(samples),
    ]
    program = peer("GAMMA_SMC")
    peer_cpu = program and gamma_smc_cpu(program, vcf, samples, options.quick)

    decode = [*source, "--stride", 1000, vcf], *FILTER
    bare = measure(*decode, repeats=options.repeats)
    rows: list[list[object]] = [["none, into /dev/null", bare.cpu, *[None] * 5]]
    for scan in SCANS:
        judged = scan == SCANS[0]
        cost = measure(*decode, f"tmrca-scan {scan}", repeats=options.repeats if judged else 1)
        own, ratio = cost.stages[-1].cpu, peer_cpu and peer_cpu / cost.cpu
        share = own / (cost.cpu - own)
        targets = f"{verdict(share <= 0.25)}, {verdict(ratio >= 30) if ratio else 'no peer'}"
        added = cost.cpu / bare.cpu - 1
        rows.append([scan, cost.cpu, share, added, cost.memory, ratio, targets if judged else None])
    header = ["tmrca-scan", "Pipe's CPU s", "Scan over other stages", "Added to none", "Peak MB"]
    title = f"All {len(samples) * (2 * len(samples) - 1):,} pairs on 3 Mb of chr20, every 1,000 bp"
    print_table(title, [*header, "Times less than gamma_smc", "At most 0.25; 30×"], rows)
    note("What is added to none includes gsmc-backward's cost of writing into a pipe.")
    if peer_cpu:
        note(f"gamma_smc: {peer_cpu:,.0f} CPU s.")


def tree_cost(repeats: int) -> None:
    vcf = public_data("1kg/EUR_chr2_LCT.vcf.gz")
    with scratch() as work:
        source = ["vcf2pairs", "--ne", 14_000, "-r", "2:136608646", vcf]
        measure(source, *FILTER, output=work / "stream")
        tree = ["tmrca-tree", "-p", "2:136608646", work / "stream"]
        jobs = {"tree": tree, "tree and matrix": [*tree, "--matrix", work / "matrix"]}
        costs = {name: measure(job, repeats=repeats) for name, job in jobs.items()}
    rows = [[name, cost.wall, cost.memory, verdict(cost.wall < 1)] for name, cost in costs.items()]
    print_table(
        "1,006 haplotypes, from stored TMRCAs", ["Job", "Wall s", "Peak MB", "Under 1 s"], rows
    )


def run(options: Namespace) -> None:
    power(options.seeds[0], 4 if options.quick else 50)
    scan_cost(options)
    tree_cost(options.repeats)
