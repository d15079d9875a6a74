"""Long chromosomes and large samples of a growing population, from BCF.

PREVIOUS_RELEASE names the folder of 0.2.0's programs, which are timed beside.
"""

from argparse import Namespace
from pathlib import Path

from bench_segments import GROWTH, history_file
from harness import FILTER, Cost, Dataset, dataset, measure, peer, print_table

NEAR = ["--near", 8]


def cohort(seed: int, haplotypes: int, length: int) -> Dataset:
    size = {"haplotypes": haplotypes, "length": length}
    return dataset("ceu", seed, **size, mu=2e-8, demography=history_file("growth", GROWTH))


def as_bcf(data: Dataset) -> Path:
    path = data.directory / "data.bcf"
    if not path.exists():
        measure(["bcftools", "view", "-Ob", "-o", path.with_suffix(".part"), data.vcf])
        path.with_suffix(".part").rename(path)
    return path


def pipe(folder: str, data: Dataset, pairs: list[object], last: str, repeats: int) -> Cost:
    first = [f"{folder}vcf2pairs", "--mu", data.mu, "--map", data.genetic_map, *pairs, as_bcf(data)]
    return measure(first, *([folder + stage] for stage in [*FILTER, last]), repeats=repeats)


def together(cost: Cost) -> float:
    return sum(stage.memory for stage in cost.stages)


def run(options: Namespace) -> None:
    seed, scale = options.seeds[0], 20 if options.quick else 1
    long, wide = cohort(seed, 300, 40_000_000 // scale), cohort(seed, 10_000 // scale, 2_000_000)
    jobs = {
        "scan, all pairs, --stride 1000": (long, ["--stride", 1000], "tmrca-scan"),
        "ages, all pairs": (long, [], "datevar"),
        "ages, --near 8": (long, NEAR, "datevar"),
        "ages, --near 8, many haplotypes": (wide, NEAR, "datevar"),
    }
    rows, previous = [], peer("PREVIOUS_RELEASE")
    for name, job in jobs.items():
        ours = pipe("", *job, options.repeats)
        rows.append([name, job[0].haplotypes, job[0].length // 10**6, ours.cpu, together(ours)])
        if previous:
            theirs = pipe(f"{previous}/", *job, options.repeats)
            rows[-1] += [theirs.cpu / ours.cpu, together(theirs)]
    header = ["Job", "Haplotypes", "Mb", "CPU s", "MB, all stages"]
    print_table(
        "Whole pipes", header + ["Times less CPU than 0.2.0", "Its MB"] * bool(previous), rows
    )

    rows = []
    for data in (wide, cohort(seed, 100_000 // scale, 2_000_000)):
        ours = pipe("", data, NEAR, "datevar", 1)
        inflating = measure(["bgzip", "-dc", as_bcf(data)]).cpu
        copying = measure(["bcftools", "view", "-Ou", as_bcf(data)]).cpu
        reading = measure(["vcf2pairs", "--mu", data.mu, "--random-pairs", 1, as_bcf(data)]).cpu
        rows.append([data.haplotypes, ours.cpu, inflating, together(ours), reading / copying])
    header = ["Haplotypes", "CPU s", "Of which inflating", "MB, all stages", "Reading / bcftools"]
    print_table("Ages on 2 Mb, with --near 8", header, rows)
