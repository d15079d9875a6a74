"""What the published network learns from scratch in an hour on one core, by the paper's recipe."""

from argparse import Namespace
from pathlib import Path

from bench_cnn import HEADER, cells, scores
from harness import FILTER, dataset, measure, print_table, scratch

STEPS = 3000  # an hour's worth, and unlike --minutes the same on every machine
STRETCHES, LENGTH, FIRST_BASE = 16, 8_000_000, 100_000_000


def training_stream(index: int, work: Path) -> Path:
    data = dataset("ceu", 101 + index, length=LENGTH, map_start=FIRST_BASE + index * LENGTH)
    path = work / f"{index}.zst"
    measure(
        data.vcf2pairs("--random-pairs", 1024), ["true-tmrca", "-g", data.genealogy, "-o", path]
    )
    return path


def run(options: Namespace) -> None:
    steps, stretches = (10, 2) if options.quick else (STEPS, STRETCHES)
    rows = []
    with scratch() as work:
        validation, *streams = (training_stream(index, work) for index in range(stretches))
        model = work / "published.model"
        recipe = ["--architecture", "published", "--seed", 101, "--steps", steps, "--epoch", 250]
        cost = measure(
            [
                "cnn-train",
                "--device=cpu",
                *recipe,
                "--validation",
                validation,
                "-o",
                model,
                *streams,
            ]
        )
        for name in ["ceu", "paper"]:
            data = dataset(name, options.seeds[0])
            rows.append([name, "published", *cells(scores(data, ["cnn-tmrca", "-m", model]))])
            rows.append([name, "the filter", *cells(scores(data, *FILTER))])
    title = f"The published network after {steps:,} steps, {cost.cpu / 60:.0f} CPU minutes"
    print_table(title, ["Scenario", "Method", *HEADER], rows)
