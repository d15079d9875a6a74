"""Every tool and main option, alone, on a small and a large input that nothing was tuned to.

Each job reads stored input and throws its output away. The small input shows the cost of starting,
and the large one the cost of a unit of work.
"""

import gzip
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from bench_input import records, write_bed, write_sample_masks
from bench_ldsc import ONE_CORE, regression_inputs, repeat_panel, write_annotations
from harness import FILTER, ROOT, Cost, Dataset, dataset, measure, print_table, scratch

SEED_OFFSET = 6  # the other topics report seed 1
WORTH_REPEATING = 0.8  # CPU seconds, below which a job is timed several times
ARRAY_SPACING = 10  # sites to each one kept
READ_IN_PYTHON = (
    f"import sys; sys.path.insert(0, {str(ROOT / 'common' / 'python')!r}); "
    "from coalpipe.stream import Stream; all(Stream(sys.argv[1]).tiles())"
)


@dataclass(frozen=True)
class Job:
    name: str
    command: str  # run in the folder of stored inputs
    units: float
    unit: str


@dataclass(frozen=True)
class Size:
    haplotypes: int
    length: int
    many: int  # pairs for the filter and what reads its TMRCAs
    some: int  # pairs for text and the networks
    copies: int  # of the LD panel, and chromosomes in the regression
    steps: int  # of training, and means in a flow field

    def __str__(self) -> str:
        return (
            f"{self.haplotypes} haplotypes, {self.length / 1e6:g} Mb, {self.many:,} pairs "
            f"({self.some} for networks, the flow model, true-tmrca, text and .npy)"
        )


SMALL = Size(haplotypes=16, length=300_000, many=120, some=16, copies=1, steps=2)
LARGE = Size(haplotypes=400, length=6_000_000, many=6400, some=128, copies=4, steps=30)
QUICK = Size(haplotypes=40, length=600_000, many=640, some=64, copies=1, steps=4)


def store(command: str, work: Path) -> None:
    measure(*command.split(" | "), cwd=work)


def cost_of(job: Job, work: Path, repeats: int) -> Cost:
    cost = measure(job.command, cwd=work)
    return measure(job.command, cwd=work, repeats=repeats) if cost.cpu < WORTH_REPEATING else cost


def write_with_dosages(data: Dataset, path: Path) -> None:
    with gzip.open(data.vcf, "rt") as source, path.open("w") as sink:
        for line in source:
            if line.startswith("#CHROM"):
                sink.write('##FORMAT=<ID=HDS,Number=2,Type=Float,Description="Dosages">\n')
            line = line.replace("\tGT\t", "\tGT:HDS\t")
            for call, dosage in [("0|0", "0,0.01"), ("0|1", "0,0.98"), ("1|0", "1,0.1")]:
                line = line.replace(call, f"{call}:{dosage}")
            sink.write(line.replace("1|1", "1|1:0.9,1"))


def store_variants(data: Dataset, work: Path) -> None:
    (work / "data.vcf.gz").symlink_to(data.vcf)
    (work / "samples").write_text("".join(f"S{s}\n" for s in range(0, data.haplotypes // 2, 2)))
    write_bed(work / "mask.bed", data.length, data.seed, 0.75)
    write_sample_masks(work, data, 0.9)
    write_with_dosages(data, work / "dosages.vcf")
    header, body = records(data)
    (work / "array.vcf").write_text("".join(header + body[::ARRAY_SPACING]))
    for command in [
        "bgzip -l 1 dosages.vcf",
        "bcftools view -o data.bcf data.vcf.gz",
        "bcftools index data.bcf",
    ]:
        store(command, work)


def store_streams(data: Dataset, size: Size, work: Path) -> None:
    first = f"vcf2pairs {shlex.join(data.options)} data.bcf"
    middle = f"chr1:{data.length // 2}"
    rest = " | ".join(FILTER)
    for command in [
        f"{first} --random-pairs {size.many} -o many.pairs",
        f"{first} --random-pairs {size.some} -o some.pairs",
        f"{first} --random-pairs 4 -o four.pairs",
        f"{first.replace('data.bcf', 'array.vcf')} --random-pairs {size.some} -o array.pairs",
        f"{first} -s S0,S1,S2,S3 --within | {rest} | pairs-view --pair S0 -o pair.tsv",
        "gsmc-forward many.pairs -o many.forward",
        "gsmc-forward --model flow some.pairs -o some.flow",
        "gsmc-backward many.forward -o many",
        "gsmc-backward many.forward -o many.zst",
        f"cat some.pairs | {rest} -o some",
        f"cat four.pairs | {rest} -o four",
        f"{first} --near 8 | {rest} -o near",
        f"{first} -r {middle}-{data.length // 2 + 5000} --stride 1000 | {rest} -o point",
        f"true-tmrca -g {data.genealogy} some.pairs -o some.truth",
        f"true-tmrca -g {data.genealogy} four.pairs -o four.truth",
        "pairs-view four -o four.tsv",
        "pairs-view some -o some.npy --pair-labels pairs.tsv --position-labels positions.tsv",
        "datevar --partial many -o ages.part",
        "datevar ages.part -o ages.tsv",
        "tmrca-scan --partial many -o scan.part",
        "tmrca-scan scan.part -o scan.tsv",
        f"tmrca-tree -p {middle} point --matrix matrix.tsv",
    ]:
        store(command, work)


def input_jobs(data: Dataset) -> Iterator[Job]:
    calls = data.sites * data.haplotypes // 2
    tenth = f"chr1:{data.length // 2}-{data.length * 3 // 5}"
    yield Job("bcftools view -Ou, VCF", "bcftools view -Ou data.vcf.gz", calls, "call")
    yield Job("bcftools view -Ou, BCF", "bcftools view -Ou data.bcf", calls, "call")
    for name, arguments in {
        ", VCF": "data.vcf.gz",
        ", BCF": "data.bcf",
        " -r, a tenth": f"-r {tenth} data.bcf",
        " -S, half": "-S samples data.bcf",
        " --near 8": "--near 8 data.bcf",
        " --stride 1000": "--stride 1000 data.bcf",
        " --dosages, VCF": "--dosages dosages.vcf.gz",
        " --include": "--include mask.bed data.bcf",
        " --sample-masks": "--sample-masks masks data.bcf",
        " --estimate": "--estimate data.bcf",
        " --print-regions": "--print-regions 16 data.bcf",
    }.items():
        command = f"vcf2pairs {shlex.join(data.options)} {arguments}"
        yield Job(f"vcf2pairs{name}", command, calls, "call")


def pair_jobs(data: Dataset, size: Size) -> Iterator[Job]:
    many, some, four = size.many, size.some, 4
    labels = "--pair-labels pairs.tsv --position-labels positions.tsv"
    python = f"{sys.executable} -c {shlex.quote(READ_IN_PYTHON)}"
    for name, command, pairs in [
        ("gsmc-forward", "gsmc-forward many.pairs", many),
        ("gsmc-forward --densities", "gsmc-forward --densities many.pairs", many),
        ("gsmc-forward --model flow", "gsmc-forward --model flow some.pairs", some),
        ("gsmc-backward", "gsmc-backward many.forward", many),
        ("gsmc-backward, flow", "gsmc-backward some.flow", some),
        ("gsmc-backward -o .zst", "gsmc-backward many.forward -o out.zst", many),
        ("cnn-tmrca", "cnn-tmrca some", some),
        ("cnn-tmrca, 4 pairs", "cnn-tmrca four", four),
        ("cnn-tmrca --piecewise", "cnn-tmrca --piecewise some", some),
        ("cnn-tmrca -m array", "cnn-tmrca -m array array.pairs", some / ARRAY_SPACING),
        ("cnn-explain, 4 pairs", "cnn-explain four.pairs", four),
        ("true-tmrca", f"true-tmrca -g {data.genealogy} some.pairs", some),
        ("pairs-view --header", "pairs-view --header many", many),
        ("pairs-view --header, .zst", "pairs-view --header many.zst", many),
        ("pairs-view", "pairs-view some", some),
        ("pairs-view -o .gz, 4 pairs", "pairs-view four -o out.gz", four),
        ("pairs-view --npy", "pairs-view --npy some", some),
        ("pairs-import --table, 4 pairs", "pairs-import --table four.tsv four.pairs", four),
        ("pairs-import --npy", f"pairs-import --npy some.npy {labels} some.pairs", some),
        ("coalpipe.stream", f"{python} many", many),
        ("datevar", "datevar many", many),
        ("datevar --rule paper", "datevar --rule paper many", many),
        ("datevar --partial", "datevar --partial many", many),
        ("selectvar", "selectvar many", many),
        ("tmrca-segments", "tmrca-segments many", many),
        ("tmrca-scan", "tmrca-scan many", many),
        ("tmrca-scan --window", "tmrca-scan --window 100k many", many),
        ("tmrca-scan --probabilities", "tmrca-scan --window 100k --probabilities many", many),
    ]:
        yield Job(name, command, pairs * data.sites, "pair-site")


def site_jobs(data: Dataset) -> Iterator[Job]:
    for name, command in {
        "datevar, --near 8": "datevar near",
        "selectvar, --near 8": "selectvar near",
        "tmrca-arg, --near 8": "tmrca-arg near -o out.trees",
        "tmrca-history": "tmrca-history many.pairs",
        "datevar --rule genotypes": "datevar --rule genotypes four",
        "datevar, a summary": "datevar ages.part",
        "datevar -O bcf, a summary": "datevar -O bcf ages.part",
        "datevar-pool, 5 tables": "datevar-pool" + 5 * " ages.tsv",
        "tmrca-scan --rank, a summary": "tmrca-scan --rank scan.part",
        "coalpipe-plot pair": "coalpipe-plot pair pair.tsv",
        "coalpipe-plot scan": "coalpipe-plot scan scan.tsv",
        "coalpipe-plot ages": "coalpipe-plot ages ages.tsv",
    }.items():
        yield Job(name, command, data.sites, "site")


def other_jobs(data: Dataset, size: Size) -> Iterator[Job]:
    pairs = data.haplotypes * (data.haplotypes - 1) // 2
    yield Job("coalpipe-plot matrix", "coalpipe-plot matrix matrix.tsv", pairs, "pair")
    yield Job("tmrca-tree", f"tmrca-tree -p chr1:{data.length // 2} point", pairs, "pair")
    simulate = f"coalpipe-simulate --haplotypes {data.haplotypes} --length {data.length}"
    yield Job("coalpipe-simulate", f"sh -c 'rm -rf new; {simulate} new'", data.length, "bp")
    train = f"cnn-train --init sequence --steps {size.steps} --validation four.truth -o out.model"
    yield Job("cnn-train", f"{train} some.truth", size.steps, "step")
    flow = f"gsmc-flow --mean-steps {size.steps} --cv-steps 4"
    yield Job("gsmc-flow", flow, 4 * size.steps, "vector")


def ldsc_jobs(size: Size, seed: int, work: Path) -> Iterator[Job]:
    """These store their own inputs."""
    snps = repeat_panel(work / "panel", size.copies)
    write_annotations(work / "wide.annot.gz", snps, seed)
    bim = pd.read_csv(work / "panel.bim", sep="\t", header=None)
    ages = np.random.default_rng(seed).lognormal(9, 1, snps).round(1)
    table = pd.DataFrame({"chrom": bim[0], "pos": bim[3], "age": ages}).drop_duplicates("pos")
    table.to_csv(work / "panel.tsv", sep="\t", index=False)
    yield Job("ldsc-annot", "ldsc-annot --bfile panel --maf-bins panel.tsv", snps, "SNP")
    score = "ldsc-score --bfile panel --ld-wind-cm 1 --annot wide.annot.gz -o out"
    yield Job("ldsc-score, 97 annotations", score, snps, "SNP")
    kept = regression_inputs(size.copies, 1, seed)
    model = f"--ref-ld-chr {kept}/model.@ --w-ld-chr {kept}/weights.@ --overlap-annot"
    h2 = f"ldsc-h2 {model} --frqfile-chr {kept}/model.@ {kept}/trait00.sumstats.gz -o out"
    yield Job("ldsc-h2, 97 annotations", f"{shlex.join(ONE_CORE)} {h2}", 2 * snps, "SNP")


def prepare(size: Size, seed: int, work: Path) -> list[Job]:
    data = dataset("yri", seed, haplotypes=size.haplotypes, length=size.length)
    store_variants(data, work)
    store_streams(data, size, work)
    return [
        *input_jobs(data),
        *pair_jobs(data, size),
        *site_jobs(data),
        *other_jobs(data, size),
        *ldsc_jobs(size, seed, work),
    ]


def each_alone(large: Size, seed: int, repeats: int) -> None:
    with scratch() as small_work, scratch() as work:
        rows = []
        small_jobs = prepare(SMALL, seed, small_work)
        for small_job, job in zip(small_jobs, prepare(large, seed, work), strict=True):
            least = measure(small_job.command, cwd=small_work, repeats=repeats)
            cost = cost_of(job, work, repeats)
            each = 1e9 * cost.cpu / job.units
            rows.append([job.name, least.cpu, least.memory, cost.cpu, cost.memory, each, job.unit])
    print_table(
        f"Small: {SMALL}. Large: {large}",
        ["Job", "Small: CPU s", "MB", "Large: CPU s", "MB", "ns", "for each"],
        rows,
    )


def write_in_contigs(data: Dataset, path: Path, sites: int) -> None:
    header, body = records(data)
    with path.open("w") as file:
        file.writelines(line for line in header if not line.startswith("##contig"))
        file.writelines(line.replace("chr1", f"c{i // sites}", 1) for i, line in enumerate(body))


def shapes(seed: int, quick: bool) -> None:
    """The main pipe, stage by stage, where one dimension is far larger than the others."""
    shrink = 20 if quick else 1
    long = dataset("yri", seed, haplotypes=8, length=60_000_000 // shrink)
    wide = dataset("yri", seed, haplotypes=6000 // shrink, length=1_000_000)
    square = dataset("yri", seed, haplotypes=1200 // shrink, length=300_000)
    rows = []
    with scratch() as work:
        write_in_contigs(long, work / "contigs.vcf", 50)
        jobs = [
            (long, "all pairs", long.vcf2pairs()),
            (long, "contigs of 50 sites", ["vcf2pairs", work / "contigs.vcf"]),
            (wide, "--near 8", wide.vcf2pairs("--near", 8)),
            (square, "all pairs", square.vcf2pairs()),
        ]
        for data, name, source in jobs:
            ages = measure(source, *FILTER, "datevar")
            scan = measure(source, *FILTER, "tmrca-scan --window 100k")
            costs = [f"{s.cpu:.2f}, {s.memory:.0f}" for s in [*ages.stages, scan.stages[-1]]]
            rows.append([data.haplotypes, data.sites, name, *costs])
    header = ["Haplotypes", "Sites", "Job", "vcf2pairs", *FILTER, "datevar", "tmrca-scan"]
    print_table("The stages of a pipe: CPU s, peak MB", header, rows)


def run(options: Namespace) -> None:
    seed = options.seeds[0] + SEED_OFFSET
    each_alone(QUICK if options.quick else LARGE, seed, options.repeats)
    shapes(seed, options.quick)
