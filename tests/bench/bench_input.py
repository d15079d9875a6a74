"""Reading users' files: what masks, missing calls, gaps and regions do to results and to cost."""

import gzip
import io
import shutil
import subprocess
from argparse import Namespace
from pathlib import Path

import numpy as np
from harness import (
    FILTER,
    SCENARIOS,
    Dataset,
    dataset,
    measure,
    note,
    output_of,
    print_table,
    public_data,
    scratch,
    verdict,
)

PAIRS = ["--random-pairs", 128]


def tmrcas(source: list[object]) -> tuple[np.ndarray, np.ndarray]:
    """Positions, and TMRCAs by pair and position."""
    with scratch() as work:
        view = ["pairs-view", "--npy", "--position-labels", work / "positions"]
        times = np.load(io.BytesIO(output_of(source, *FILTER, view)))
        return np.loadtxt(work / "positions", int, skiprows=1, usecols=1), times


def write_bed(path: Path, length: int, seed: int, share: float) -> Path:
    """Intervals of 2 kb on average that cover this share of the contig."""
    random = np.random.default_rng(seed)
    means = np.tile([2000 * (1 - share) / share, 2000], length // 1000)
    edges = np.cumsum(1 + random.exponential(means).astype(int)).reshape(-1, 2)
    path.write_text("".join(f"chr1\t{a}\t{b}\n" for a, b in edges if a < length))
    return path


def write_sample_masks(work: Path, data: Dataset, share: float) -> Path:
    beds = (
        write_bed(work / f"{s}.bed", data.length, s, share) for s in range(data.haplotypes // 2)
    )
    (work / "masks").write_text("".join(f"S{s}\t{bed}\n" for s, bed in enumerate(beds)))
    return work / "masks"


def records(data: Dataset) -> tuple[list[str], list[str]]:
    with gzip.open(data.vcf, "rt") as file:
        lines = file.readlines()
    return [x for x in lines if x[0] == "#"], [x for x in lines if x[0] != "#"]


def degraded(data: Dataset, missing: Dataset, work: Path, *more: object) -> dict[str, list[object]]:
    third = write_bed(work / "third.bed", data.length, 1, 1 / 3)
    masks = write_sample_masks(work, data, 0.9)
    return {
        "5% of calls missing": missing.vcf2pairs(*more),
        "a third masked": data.vcf2pairs("--exclude", third, *more),
        "a tenth of each sample masked": data.vcf2pairs("--sample-masks", masks, *more),
    }


def bias(data: Dataset, missing: Dataset, work: Path) -> None:
    positions, clean = tmrcas(data.vcf2pairs(*PAIRS))
    rows = []
    for name, source in degraded(data, missing, work, *PAIRS).items():
        kept, times = tmrcas(source)
        change = float(times.mean() / clean[:, np.isin(positions, kept)].mean() - 1)
        rows.append([name, 100 * change, verdict(abs(change) < 0.05)])
    print_table("Mean TMRCA at the remaining sites", ["Data", "Change, %", "Under 5%"], rows)


def gap(data: Dataset, work: Path) -> None:
    start = data.length // 2 - 250_000
    header, body = records(data)
    kept = [x for x in body if not 0 <= int(x.split("\t", 2)[1]) - start < 500_000]
    (work / "gap.vcf").write_text("".join(header + kept))
    grid = ["vcf2pairs", *data.options, *PAIRS, "--stride", 1000]
    sources = {
        "whole": [*grid, data.vcf],
        "500 kb deleted": [*grid, work / "gap.vcf"],
        "the same, --keep-gaps": [*grid, "--keep-gaps", work / "gap.vcf"],
    }
    rows = []
    for name, source in sources.items():
        positions, times = tmrcas(source)
        away = np.abs(positions - (start + 250_000)) - 250_000
        parts = [away < 0, (away >= 0) & (away < 50_000)]
        rows.append([name, *(100 * float((times[:, part] < 1000).mean()) for part in parts)])
    print_table("TMRCAs under 1,000 generations, %", ["Data", "In the gap", "50 kb around"], rows)


def untouched(source: list[object]) -> bool:
    """Does gsmc-forward accept the data, and is no gap found in them?"""
    said = subprocess.run(list(map(str, source)), capture_output=True, check=True)
    accepted = subprocess.run(["gsmc-forward"], input=said.stdout, capture_output=True, check=False)
    return accepted.returncode == 0 and b"taken as unobserved" not in said.stderr


def agreement(data: Dataset, *more: object) -> float:
    """The percentage of TMRCAs that are within 1% of the whole contig's."""
    positions, whole = tmrcas(data.vcf2pairs(*PAIRS))
    inside, part = tmrcas(data.vcf2pairs(*PAIRS, *more))
    return 100 * float((np.abs(part / whole[:, np.isin(positions, inside)] - 1) < 0.01).mean())


def guards(seed: int, names: list[str]) -> None:
    rows = []
    for name in names:
        data = dataset(name, seed)
        choices = [
            ["--within"],
            ["--within", "--ne", 15000],
            ["-s", "S0"],
            ["-s", "S0,S1,S2,S3,S4"],
        ]
        quiet = all(untouched(["vcf2pairs", *choice, data.vcf]) for choice in choices)
        close = agreement(data, "-r", f"chr1:{data.length * 12 // 25}-{data.length * 13 // 25}")
        rows.append([name, verdict(quiet), f"{close:.3f}", verdict(close >= 99.9)])
    header = ["Scenario", "Guards stay quiet", "In -r, within 1%, %", "At least 99.9"]
    print_table("Guards and regions", header, rows)


def map_layouts() -> None:
    vcf = public_data("1kg/EUR_chr20_1-4Mb.vcf.gz")
    names = ["hapmap_chr20.txt", "plink_chr20.map", "shapeit_chr20.gmap", "impute_chr20.txt"]
    maps = [public_data(f"maps/{name}.gz") for name in names]
    times = [tmrcas(["vcf2pairs", *PAIRS, "--map", path, vcf])[1] for path in maps]
    rows = [
        [path.name, 100 * float((each == times[0]).mean()), float(each.mean() / times[0].mean())]
        for path, each in zip(maps, times, strict=True)
    ]
    print_table("Four layouts of one map", ["Map", "Same as the first, %", "Ratio of means"], rows)


def cost_of_masks(data: Dataset, missing: Dataset, work: Path, repeats: int) -> None:
    clean = measure(data.vcf2pairs(), *FILTER, repeats=repeats).cpu
    rows: list[list[object]] = [["clean", clean, None, None]]
    sources = degraded(data, missing, work).items()
    for (name, source), limit in zip(sources, [1.3, 1.3, 2], strict=True):
        cpu = measure(source, *FILTER, repeats=repeats).cpu
        rows.append([name, cpu, cpu / clean, f"{limit}: {verdict(cpu <= limit * clean)}"])
    print_table("The pipe on imperfect data", ["Data", "CPU s", "Times clean", "Target"], rows)


def against_bcftools(data: Dataset, missing: Dataset, work: Path, repeats: int) -> None:
    if not shutil.which("bcftools"):
        note("bcftools is not installed, so it is skipped.")
        return
    measure(["bcftools", "view", "-Ob", data.vcf], output=work / "data.bcf")
    files = {"VCF": data.vcf, "VCF, 5% missing": missing.vcf, "BCF": work / "data.bcf"}
    files["1000 Genomes VCF"] = public_data("1kg/EUR_chr2_LCT.vcf.gz")
    rows = []
    for name, path in files.items():
        ours = measure(["vcf2pairs", path], repeats=repeats).cpu
        theirs = measure(["bcftools", "view", "-Ou", path], repeats=repeats).cpu
        rows.append([name, ours, theirs, ours / theirs, verdict(ours <= 1.2 * theirs)])
    header = ["File", "vcf2pairs", "bcftools view -Ou", "Ratio", "At most 1.2"]
    print_table("Reading, CPU s", header, rows)


def small_jobs(small: Dataset, work: Path, repeats: int) -> None:
    header, body = records(small)
    header = [x for x in header if not x.startswith("##contig")]
    columns = [x.split("\t", 2)[2] for x in body]
    rows = []
    for contigs in (1, 5000):
        each = 500_000 // contigs
        with (work / "contigs.vcf").open("w") as file:
            file.writelines(header)
            for i in range(500_000):
                file.write(f"c{i // each}\t{400 * (i % each) + 1}\t{columns[i % len(columns)]}")
        cost = measure(["vcf2pairs", work / "contigs.vcf"], *FILTER, repeats=repeats)
        rows.append([f"500,000 sites, contigs: {contigs:,}", cost.stages[0].cpu, cost.cpu])
    (work / "chr2.vcf").write_text("".join(header + [f"2{x[4:]}" for x in body]))
    source = ["vcf2pairs", "--map", public_data("maps/hapmap_chr2.txt.gz"), work / "chr2.vcf"]
    cost = measure(source, *FILTER, repeats=repeats)
    rows.append(["5 Mb with the whole HapMap map of chr2", cost.stages[0].cpu, cost.cpu])
    print_table("Ten samples, CPU s", ["Data", "vcf2pairs", "The pipe"], rows)


def run(options: Namespace) -> None:
    seed = options.seeds[0]
    size = {"haplotypes": 60} if options.quick else {}
    data, missing = dataset("ceu", seed, **size), dataset("ceu", seed, missing=0.05, **size)
    with scratch() as work:
        bias(data, missing, work)
        gap(data, work)
        guards(seed, ["inbred"] if options.quick else list(SCENARIOS))
        map_layouts()
        cost_of_masks(data, missing, work, options.repeats)
        against_bcftools(data, missing, work, options.repeats)
        small_jobs(dataset("ceu", seed, haplotypes=20), work, options.repeats)
