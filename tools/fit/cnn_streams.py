"""Simulate the training streams of a shipped model; tools/fit/cnn.sh runs this.

Each seed is one population of coalpipe-simulate's random mixture, genotyped and decoded as users
would: with or without its history, map and ancestral alleles, with errors, masks and missing calls.
"""

import argparse
import contextlib
import csv
import gzip
import io
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from coalpipe.simulate import command, options
from coalpipe.simulate.mixture import log_uniform

Words = list[object]
ARRAY_LENGTH = 4_000_000
IMPUTED_LENGTH = 2_000_000


def errors(rng: np.random.Generator, share: float) -> Words:
    words: Words = []
    if rng.uniform() < share:
        if rng.uniform() < 0.75:
            words += ["--genotype-error", log_uniform(rng, 1e-4, 3e-3)]
        if rng.uniform() < 0.75:
            words += ["--switch-error", log_uniform(rng, 3e-4, 2e-2)]
    return words


def array_of(rng: np.random.Generator, length: int) -> Words:
    snps = round(length / 1e6 * np.clip(250 * rng.lognormal(0, 0.5), 80, 900))
    haplotypes = 2 * round(log_uniform(rng, 30, 1200 if rng.uniform() < 0.2 else 400) / 2)
    return ["--species", "human", "--length", length, "--array", snps, "--haplotypes", haplotypes]


def other_design(rng: np.random.Generator) -> Words:
    """Options that override array_of's: arrays unlike the Biobank's, or filtered by frequency."""
    words: Words = ["--array", round(ARRAY_LENGTH / 1e6 * log_uniform(rng, 70, 1200))]
    weighted = rng.uniform() < 0.85
    if weighted:
        words += ["--array-weight", max(rng.uniform(-0.3, 1.5), 0)]
        words += ["--array-even"] if rng.uniform() < 0.35 else []
    if not weighted or rng.uniform() < 0.6:
        words += ["--array-min-maf", rng.uniform(0.005, 0.12)]
    return words


def assay(rng: np.random.Generator, kind: str, beagle: str) -> Words:
    """Options of coalpipe-simulate."""
    unknown = rng.choice([0, rng.uniform(0.02, 0.3), 1], p=[0.55, 0.2, 0.25])
    words: Words = ["--unknown-ancestral", unknown]
    if kind == "imputed":
        panel = 2 * round(log_uniform(rng, 300, 2000) / 2)
        return [*words, *array_of(rng, IMPUTED_LENGTH), "--impute", panel, "--beagle", beagle]
    if rng.uniform() < 0.1:
        words += ["--missing", log_uniform(rng, 0.003, 0.1)]
    if kind == "unphased":
        return [*words, "--haplotypes", 2 * round(log_uniform(rng, 2, 200))]
    if kind == "array":
        return words + array_of(rng, ARRAY_LENGTH) + errors(rng, 0.4)
    return words + errors(rng, 0.4) + ["--species", "human" if rng.uniform() < 0.6 else "other"]


def write_mask(rng: np.random.Generator, length: int, path: Path) -> None:
    """A quarter of the contig, in pieces of one random scale."""
    pieces = round(log_uniform(rng, 5, 2000))
    starts = np.sort(rng.integers(0, length, pieces))
    ends = starts + 1 + rng.exponential(length / pieces / 3.5, pieces).astype(int)
    path.write_text("".join(f"chr1\t{a}\t{b}\n" for a, b in zip(starts, ends, strict=True)))


def decoding(rng: np.random.Generator, kind: str, directory: Path) -> Words:
    """Options of vcf2pairs. Only sequence shows its own Ne."""
    with (directory / "population.tsv").open() as file:
        population = next(csv.DictReader(file, delimiter="\t"))
    words: Words = ["--mu", population["mu"]]
    if kind == "unphased":
        words.append("--within")
    elif int(population["haplotypes"]) > 16:
        words += [
            "--random-pairs",
            128 if kind == "array" else 64,
            "--seed",
            rng.integers(1, 10**9),
        ]
    mapped = rng.uniform() < 0.9
    words += ["--map", directory / "genetic.map"] if mapped else ["--rec", population["rec"]]
    if rng.uniform() < 0.65:
        words += ["--demography", directory / "demography.tsv"]
    elif kind == "sequence" and rng.uniform() < 0.12:
        words += ["--ne", float(population["ne"]) * log_uniform(rng, 0.15, 200)]
    elif kind == "array" or rng.uniform() < 0.25:
        words += [
            "--ne",
            float(population["ne"]) * rng.lognormal(0, 0.3 if kind == "array" else 0.7),
        ]
    if kind == "sequence" and rng.uniform() < 0.1:
        write_mask(rng, int(population["length"]), directory / "mask.bed")
        words += ["--exclude", directory / "mask.bed"]
    return words


def forget_phase(path: Path) -> None:
    text = gzip.decompress(path.read_bytes()).replace(b"|", b"/")
    path.write_bytes(gzip.compress(text.replace(b"\t1/0", b"\t0/1"), 1))


def write_stream(directory: Path, words: Words, path: Path) -> None:
    pairs = ["vcf2pairs", *map(str, words), str(directory / "data.vcf.gz")]
    made = subprocess.run(pairs, capture_output=True, check=False)
    if made.returncode:
        raise RuntimeError(f"{path.name}: {made.stderr.decode()}")
    truth = ["true-tmrca", "-g", str(directory / "genealogy.tsv.gz"), "-o", str(path)]
    subprocess.run(truth, input=made.stdout, check=True)


def make(chosen: argparse.Namespace, seed: int) -> None:
    path = chosen.directory / f"{seed}.zst"
    if path.exists():
        return
    rng = np.random.default_rng([seed, 5])
    kind = "array" if chosen.kind == "designs" else chosen.kind
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stderr(io.StringIO()):
        directory = Path(name, "population")
        words = ["--random-population", *assay(rng, kind, chosen.beagle), directory]
        if chosen.kind == "designs":
            words += other_design(rng)
        command.make_one(options.parse([str(word) for word in words]), seed)
        words = decoding(rng, kind, directory)
        if chosen.kind == "unphased":
            forget_phase(directory / "data.vcf.gz")
        if chosen.kind == "imputed":  # users bring rounded calls too
            write_stream(directory, words, chosen.directory / f"{seed}-rounded.zst")
            words.append("--dosages")
        write_stream(directory, words, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["sequence", "unphased", "array", "designs", "imputed"])
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("count", type=int)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--beagle", default="beagle")
    chosen = parser.parse_args()
    chosen.directory.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(chosen.threads) as pool:
        list(pool.map(partial(make, chosen), range(chosen.first, chosen.first + chosen.count)))


if __name__ == "__main__":
    main()
