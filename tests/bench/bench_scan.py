"""The cost of a scan of real data, and of a local tree."""

import gzip
import os
from argparse import Namespace
from pathlib import Path

from harness import (
    FILTER,
    Cost,
    measure,
    note,
    peer,
    print_table,
    public_data,
    scratch,
    verdict,
)

SCANS = ("--window 100000", "--window 100000 --probabilities", "--recent 150,500,2000")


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
    scan_cost(options)
    tree_cost(options.repeats)
