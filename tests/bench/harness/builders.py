"""The genealogies of Relate, Threads and tsinfer with tsdate, made once and kept with the data.

Each function returns None if its peer is not named. Relate and Threads are told the true mutation
rate, map and history, and tsdate the rate. Converting the VCF for a peer is not timed.
"""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from .datasets import Dataset
from .measure import Cost, measure
from .peers import write_relate_inputs
from .places import ROOT, peer, scratch


@dataclass(frozen=True)
class Genealogy:
    folder: Path
    cpu: float  # seconds, for the tree sequence
    memory: float  # MB

    @property
    def trees(self) -> Path:
        """Its coordinates are positions less one, or for Relate the positions."""
        return self.folder / "out.trees"

    @property
    def ages(self) -> pd.DataFrame:
        """Of Threads' variants, for score_ages."""
        table = pd.read_csv(self.folder / "ages.tsv", sep="\t", names=["id", "pos", "age"])
        return table[table["age"] > 0]


Builder = Callable[[str, Dataset, Path, Path], list[Cost]]


def kept(data: Dataset, name: str, variable: str, build: Builder) -> Genealogy | None:
    """`build` gets the peer, the data, a folder to work in and one for its results."""
    if not (program := peer(variable)):
        return None
    folder = data.directory / name
    if not (folder / "cost.json").exists():
        folder.mkdir(exist_ok=True)
        with scratch() as work:
            costs = build(program, data, work, folder)
        total = [sum(cost.cpu for cost in costs), max(cost.memory for cost in costs)]
        (folder / "cost.json").write_text(json.dumps(total))
    return Genealogy(folder, *json.loads((folder / "cost.json").read_text()))


def build_relate(program: str, data: Dataset, work: Path, folder: Path) -> list[Cost]:
    write_relate_inputs(data, work)
    files = [f"--{kind}=in.{kind}" for kind in ("haps", "sample", "map", "coal")]
    settings = ["-m", data.mu, "-N", 2 * data.ne, "--seed", 1, "-o", "out"]
    cost = measure([program, "--mode", "All", *files, *settings], cwd=work)
    convert = [f"{program}FileFormats", "--mode", "ConvertToTreeSequence"]
    measure([*convert, "-i", "out", "-o", "out"], cwd=work)
    shutil.copy(work / "out.trees", folder)
    return [cost]


def build_threads(python: str, data: Dataset, work: Path, folder: Path) -> list[Cost]:
    helper = [python, ROOT / "tests" / "bench" / "peer_threads.py"]
    threads = [python, "-m", "threads_arg"]
    measure([*helper, "pgen", data.vcf, "in"], cwd=work)
    history = pd.read_csv(data.directory / "demography.tsv", sep="\t")
    history["diploid_size"] *= 2
    history.to_csv(work / "in.demo", sep="\t", header=False, index=False)
    inputs = ["--pgen=in.pgen", "--map", data.genetic_map, "--demography=in.demo"]
    settings = ["--mode=wgs", "--mutation_rate", data.mu, "--num_threads=1"]
    costs = [
        measure([*threads, "infer", *inputs, *settings, "--out=out"], cwd=work),
        measure([*threads, "convert", "--threads=out", "--argn=out.argn"], cwd=work),
    ]
    measure([*helper, "trees", "out.argn", "in", folder / "out.trees"], cwd=work)
    ages = ["--threads=out", "--num_threads=1", "--out", folder / "ages.tsv"]
    measure([*threads, "allele-ages", *ages], cwd=work)
    return costs


def build_tsinfer(python: str, data: Dataset, work: Path, folder: Path) -> list[Cost]:
    helper = [python, ROOT / "tests" / "bench" / "peer_tsinfer.py"]
    measure([*helper, "samples", data.vcf, data.length, work / "in.samples"])
    return [measure([*helper, "trees", work / "in.samples", data.mu, folder / "out.trees"])]


def relate(data: Dataset) -> Genealogy | None:
    return kept(data, "relate", "RELATE", build_relate)


def threads(data: Dataset) -> Genealogy | None:
    return kept(data, "threads", "THREADS_PYTHON", build_threads)


def tsinfer(data: Dataset) -> Genealogy | None:
    return kept(data, "tsinfer", "TSINFER_PYTHON", build_tsinfer)
