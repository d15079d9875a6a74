"""A chromosome from BCF to ages and a scan on two cores, and what whole cohorts would cost."""

import gzip
import subprocess
from argparse import Namespace
from pathlib import Path
from statistics import fmean

from harness import CACHE, FILTER, dataset, measure, print_table, public_data, scratch, verdict
from harness.datasets import CEU, HAPMAP

HAPLOTYPES, PIECES, FIRST_BASE = 1006, 10, 100_000_000
AUTOSOMES_MB = 2881
POPULATIONS, SAMPLES_EACH = 26, 96  # 1000 Genomes phase 3: 2,504 samples
BIOBANK = {"haplotypes": 100_000, "length": 250_000}
SCAN = "tmrca-scan --window 100k"
JOBS = {
    "ages, --near 8": (["--near", 8], "datevar"),
    "ages, all pairs": ([], "datevar"),
    "scan, all pairs": (["--stride", 1000], SCAN),
}


def records(piece: int, length: int):
    """The lines of one simulation, moved to its place on the map; the first has the header."""
    start = FIRST_BASE + piece * length
    data = dataset("ceu", 1 + piece, haplotypes=HAPLOTYPES, length=length, map_start=start)
    with gzip.open(data.vcf) as lines:
        for line in lines:
            if not line.startswith(b"#"):
                _, position, rest = line.split(b"\t", 2)
                yield b"chr2\t%d\t%s" % (start + int(position), rest)
            elif piece == 0:
                yield b"##contig=<ID=chr2>\n" if line.startswith(b"##contig") else line


def chromosome(pieces: int, length: int) -> Path:
    """Simulations end to end, because msprime's time grows with the square of the length."""
    path = CACHE / f"chromosome.{pieces}x{length}.bcf"
    if not path.exists():
        unfinished = path.with_suffix(".part")
        with subprocess.Popen(
            ["bcftools", "view", "-Ob", "-o", unfinished], stdin=subprocess.PIPE
        ) as writer:
            for piece in range(pieces):
                writer.stdin.writelines(records(piece, length))
        if writer.returncode:
            raise RuntimeError(f"bcftools could not write {unfinished}")
        unfinished.rename(path)
    return path


def source(bcf: Path, *options: object) -> list[object]:
    history, genetic_map = public_data(CEU["demography"]), public_data(HAPMAP["map"])
    rates = ["--mu", CEU["mu"], "--demography", history, "--map", genetic_map]
    return ["vcf2pairs", *rates, *options, bcf]


def cost_of(first: list[object], last: str):
    """What the pipe costs, and the rows of its table."""
    with scratch() as work:
        stages = [f"{stage} -t 2" for stage in [*FILTER, last]]
        cost = measure(first, *stages, output=work / "table")
        with (work / "table").open("rb") as table:
            return cost, sum(1 for _ in table) - 1


def growth(short: Path, long: Path, megabases: float) -> None:
    rows = []
    for job, (options, last) in JOBS.items():
        # The tenth is timed on both sides of the whole, because a shared host's speed drifts.
        runs = [cost_of(source(bcf, *options), last) for bcf in [short, short, long, short, short]]
        whole, count = runs.pop(2)
        times = [
            whole.cpu / fmean(tenth.cpu for tenth, _ in runs),
            whole.wall / fmean(tenth.wall for tenth, _ in runs),
        ]
        met = verdict(whole.memory < 2000 and max(times) <= 12)
        rows.append([job, count, whole.cpu, whole.wall, whole.memory, *times, met])
    header = ["Job", "Rows", "CPU s", "Wall s", "Peak MB", "CPU, times a tenth's", "Wall, likewise"]
    title = f"{megabases:g} Mb and {HAPLOTYPES:,} haplotypes"
    print_table(title, [*header, "2 GB and 12 times"], rows)


def projections(bcf: Path, megabases: float, biobank: dict[str, int]) -> None:
    population = ["-s", ",".join(f"S{index}" for index in range(SAMPLES_EACH))]
    rows = []

    def project(cohort, job, first, last, megabases, populations):
        cost, _ = cost_of(first, last)
        hours = cost.cpu * populations * AUTOSOMES_MB / megabases / 3600
        rows.append([cohort, job, megabases, cost.cpu, cost.memory, hours])

    for job, (options, last) in JOBS.items():
        first = source(bcf, *population, *options)
        project("1000 Genomes", job, first, last, megabases, POPULATIONS)
    large = dataset("ceu", 1, **biobank)
    for job, options, last in [
        ("ages, --near 8", ["--near", 8], "datevar"),
        ("scan, a million random pairs", ["--random-pairs", "1e6", "--stride", 1000], SCAN),
    ]:
        cohort = f"{large.haplotypes:,} haplotypes"
        project(cohort, job, large.vcf2pairs(*options), last, large.length / 1e6, 1)
    header = ["Cohort", "Job", "Mb measured", "CPU s", "Peak MB", "Projected CPU hours"]
    print_table("Projections to all autosomes", header, rows)


def run(options: Namespace) -> None:
    length = 100_000 if options.quick else 10_000_000
    short, long = chromosome(1, length), chromosome(PIECES, length)
    megabases = PIECES * length / 1e6
    growth(short, long, megabases)
    projections(long, megabases, BIOBANK | ({"haplotypes": 2000} if options.quick else {}))
