"""How closely shards of the pairs, and regions, merge to the single run's ages and scans."""

import io
import shlex
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from harness import FILTER, dataset, measure, output_of, print_table, public_data, scratch, verdict

CONSUMERS = {"ages": ["datevar"], "scan": ["tmrca-scan", "--window", "100kb", "--step", "20kb"]}
VARIANT = ["chrom", "pos", "id", "count", "haplotypes", "status"]
WINDOW = ["chrom", "start", "end", "points"]
REGIONS, SHARDS = 6, 3


@dataclass(frozen=True)
class Case:
    name: str
    vcf: Path
    options: Sequence[object]


@dataclass(frozen=True)
class Outcome:
    tables: dict[str, bytes]
    cpu: float  # of the pipes that end in datevar, and of their merge


def fan_out(vcf: Path, options: Sequence[str], jobs: Sequence[Sequence[str]]) -> Outcome:
    """Each job adds its own options. The merge gets the summaries in reverse order."""
    tables, cpu = {}, {}
    with scratch() as work:
        for name, consumer in CONSUMERS.items():
            parts = [work / f"{name}{number}.zst" for number in range(len(jobs))]
            costs = [
                measure(
                    ["vcf2pairs", *options, *job, vcf],
                    *FILTER,
                    [*consumer, "--partial", "-o", part],
                )
                for job, part in zip(jobs, parts, strict=True)
            ]
            costs.append(measure([*consumer, *reversed(parts)], output=work / name))
            tables[name], cpu[name] = (work / name).read_bytes(), sum(cost.cpu for cost in costs)
    return Outcome(tables, cpu["ages"])


def single_run(vcf: Path, options: Sequence[str]) -> Outcome:
    tables, cpu = {}, {}
    with scratch() as work:
        for name, consumer in CONSUMERS.items():
            cost = measure(["vcf2pairs", *options, vcf], *FILTER, consumer, output=work / name)
            tables[name], cpu[name] = (work / name).read_bytes(), cost.cpu
    return Outcome(tables, cpu["ages"])


def agreement(whole: bytes, merged: bytes, keys: list[str], value: str) -> tuple[int, float]:
    """How many rows have the value, and the share within 1%: none unless the rows are the same."""
    a, b = (
        pd.read_csv(io.BytesIO(t), sep="\t", dtype={"chrom": str, "id": str})
        for t in (whole, merged)
    )
    known = a[value].notna()
    if not a[keys].equals(b[keys]) or not known.equals(b[value].notna()):
        return int(known.sum()), 0.0
    return int(known.sum()), float(np.isclose(b[value], a[value], rtol=0.01, atol=0)[known].mean())


def compare(case: Case, pairs: list[str], with_shards: bool) -> list[object]:
    given = [*case.options, *pairs, case.vcf]
    options = shlex.split(output_of(["vcf2pairs", "--estimate", *given]).decode())
    regions = output_of(["vcf2pairs", "--print-regions", REGIONS, *given]).decode().splitlines()
    whole = single_run(case.vcf, options)
    merged = fan_out(case.vcf, options, [["-r", region] for region in regions])
    dated, ages = agreement(whole.tables["ages"], merged.tables["ages"], VARIANT, "age")
    _, scan = agreement(whole.tables["scan"], merged.tables["scan"], WINDOW, "recent")
    shards = [["--shard", f"{number + 1}/{SHARDS}"] for number in range(SHARDS)]
    same = verdict(fan_out(case.vcf, options, shards).tables == whole.tables) if with_shards else ""
    return [
        case.name,
        " ".join(pairs) or "all",
        dated,
        f"{ages:.3%}: {verdict(ages >= 0.999)}",
        f"{scan:.3%}",
        "yes" if merged.tables == whole.tables else "no",
        merged.cpu / whole.cpu,
        same,
    ]


def indexed(work: Path, name: str, *vcfs: Path, samples: Path | None = None) -> Path:
    """The files end to end, as BCF."""
    chosen = ["-S", samples, "--force-samples"] if samples else []
    parts = [work / f"{name}{number}.bcf" for number in range(len(vcfs))]
    for vcf, part in zip(vcfs, parts, strict=True):
        measure(["bcftools", "view", *chosen, "-Ou", "-o", part, vcf])
    joined = work / f"{name}.bcf"
    measure(["bcftools", "concat", "-Ob", "-o", joined, *parts])
    measure(["bcftools", "index", joined])
    return joined


def cases(work: Path, seed: int, quick: bool) -> Iterator[Case]:
    small = {"haplotypes": 60, "length": 1_000_000}
    for scenario in ["ceu"] if quick else ["ceu", "paper", "insect", "selfer"]:
        data = dataset(scenario, seed, **small if quick else {})
        yield Case(scenario, indexed(work, scenario, data.vcf), data.options)
    if quick:
        return
    samples = work / "samples.txt"  # one sample is absent from the second file
    samples.write_text(public_data("1kg/samples/CEU.txt").read_text().replace("NA12878\n", ""))
    vcfs = [public_data(f"1kg/EUR_{name}.vcf.gz") for name in ("chr2_LCT", "chr20_1-4Mb")]
    maps = work / "maps.gz"
    texts = [pd.read_csv(public_data(f"maps/hapmap_chr{c}.txt.gz"), sep=r"\s+") for c in (2, 20)]
    pd.concat(texts).to_csv(maps, sep="\t", index=False, compression=None)
    joined = indexed(work, "real", *vcfs, samples=samples)
    yield Case("1000 Genomes CEU, two contigs", joined, ["--map", maps])


def run(options: Namespace) -> None:
    with scratch() as work:
        rows = [
            compare(case, pairs, with_shards=case.name != "paper" or bool(pairs))
            for case in cases(work, options.seeds[0], options.quick)
            for pairs in ([], ["--near", "8"])
        ]
    print_table(
        f"{REGIONS} regions and {SHARDS} shards of the pairs, against the single run",
        [
            "Data",
            "Pairs",
            "Variants dated",
            "Regions: ages within 1%",
            "windows within 1%",
            "same bytes",
            "times the CPU",
            "Shards: same bytes",
        ],
        rows,
    )
