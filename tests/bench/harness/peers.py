"""Running gamma_smc and Relate. Each function returns None if its peer is not named."""

import gzip
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .datasets import Dataset
from .measure import Cost, measure, output_of
from .places import peer, scratch
from .score import Tmrcas, score_tmrcas, true_ages, true_tmrcas


def records(data: Dataset) -> Iterator[tuple[list[str], NDArray[np.uint8]]]:
    """Each site's first nine columns, and its alleles as characters."""
    with gzip.open(data.vcf, "rt") as file:
        for line in file:
            if not line.startswith("#"):
                *fixed, calls = line.split("\t", 9)
                yield fixed, np.frombuffer(calls.encode(), np.uint8)[::2]


def diversity(data: Dataset) -> float:
    counts, total = true_ages(data)["count"], data.haplotypes
    return float((2 * counts * (total - counts)).sum() / (total * (total - 1)) / data.length)


def gamma_smc_rates(data: Dataset, theta: float) -> list[object]:
    """It takes no map, so it gets the map's mean rate."""
    return ["-m", theta, "-r", theta * data.rec / data.mu]


def gamma_smc_cost(data: Dataset) -> Cost | None:
    """All pairs at all sites, with the output thrown away."""
    if not (program := peer("GAMMA_SMC")):
        return None
    with scratch() as work:
        (work / "out").symlink_to("/dev/null")
        rates = gamma_smc_rates(data, diversity(data))
        return measure([program, "-i", data.vcf, "-o", work / "out", *rates])


def write_pairs_as_samples(data: Dataset, path: Path) -> None:
    """gamma_smc takes no list of pairs, but decodes each pair on its own and can be kept within
    samples. It skips sites without an ALT allele, so a last sample has one everywhere."""
    haplotypes = np.ravel(data.scored_pairs)
    names = "\t".join(f"P{index}" for index in range(len(haplotypes) // 2 + 1))
    row = np.frombuffer(b"0|0\t" * (len(haplotypes) // 2) + b"1|1\n", np.uint8).copy()
    with gzip.open(data.vcf, "rt") as source, path.open("wb") as file:
        while (line := source.readline()).startswith("##"):
            file.write(line.encode())
        file.write("\t".join([*line.split("\t")[:9], f"{names}\n"]).encode())
        for fixed, alleles in records(data):
            row[:-4:2] = alleles[haplotypes]
            file.write("\t".join([*fixed, ""]).encode() + row.tobytes())


def run_gamma_smc(program: str, data: Dataset, theta: float) -> Tmrcas:
    with scratch() as work:
        write_pairs_as_samples(data, work / "pairs.vcf")
        files = ["-i", work / "pairs.vcf", "-o", work / "out.zst"]
        measure([program, *files, "--only_within", *gamma_smc_rates(data, theta)])
        meta = json.loads((work / "out.zst.meta").read_text())
        tiles = np.frombuffer(output_of(["zstd", "-dc", work / "out.zst"]), np.float32)
    tiles = tiles.reshape(-1, 2, meta["sequence_length"], meta["chunk_size"])
    scaled = np.hstack(list(tiles[:, 0] / tiles[:, 1]))[:, : meta["num_pairs"] - 1]
    return Tmrcas(np.array(meta["output_positions"]) + 1, scaled * theta / (2 * data.mu))


def gamma_smc_accuracy(data: Dataset, ne: float | None = None) -> dict[str, float] | None:
    """On the scored pairs, with theta from `ne` or else from the sample's diversity. The figures
    are kept with the data until the program changes."""
    if not (program := peer("GAMMA_SMC")):
        return None
    version = hashlib.sha256(Path(program).read_bytes()).hexdigest()[:8]
    kept = data.directory / f"gamma_smc.{version}.{ne or 'diversity'}.json"
    if not kept.exists():
        estimates = run_gamma_smc(program, data, 4 * ne * data.mu if ne else diversity(data))
        kept.write_text(json.dumps(score_tmrcas(estimates, true_tmrcas(data))))
    return dict(json.loads(kept.read_text()))


def write_relate_inputs(data: Dataset, work: Path) -> None:
    with (work / "in.haps").open("w") as file:
        for fixed, alleles in records(data):
            columns = ["1", fixed[2], fixed[1], fixed[3], fixed[4], *alleles.tobytes().decode()]
            file.write(" ".join(columns) + "\n")
    samples = "".join(f"S{index} S{index} 0\n" for index in range(data.haplotypes // 2))
    (work / "in.sample").write_text("ID_1 ID_2 missing\n0 0 0\n" + samples)
    knots = pd.read_csv(data.genetic_map, sep="\t")
    knots["rate"] = (1e6 * knots["cM"].diff() / knots["pos"].diff()).shift(-1).fillna(0)
    knots[["pos", "rate", "cM"]].to_csv(work / "in.map", sep=" ", index=False)
    history = pd.read_csv(data.directory / "demography.tsv", sep="\t")
    starts = " ".join(map(str, [*history["generation"], 1e8]))
    rates = [*0.5 / history["diploid_size"]]
    (work / "in.coal").write_text(f"all\n{starts}\n0 0 {' '.join(map(str, rates + rates[-1:]))}\n")


def run_relate(data: Dataset) -> tuple[Cost, pd.DataFrame] | None:
    """Its cost, and its ages (the midpoints of branches) for score_ages. It is told the truth."""
    if not (program := peer("RELATE")):
        return None
    with scratch() as work:
        write_relate_inputs(data, work)
        files = [f"--{kind}=in.{kind}" for kind in ("haps", "sample", "map", "coal")]
        settings = ["-m", data.mu, "-N", 2 * data.ne, "--seed", 1, "-o", "out"]
        cost = measure([program, "--mode", "All", *files, *settings], cwd=work)
        table = pd.read_csv(work / "out.mut", sep=";", usecols=range(10), index_col=False)
    ages = pd.DataFrame({"pos": table["pos_of_snp"]})
    ages["age"] = (table["age_begin"] + table["age_end"]) / 2
    return cost, ages[ages["age"] > 0]
