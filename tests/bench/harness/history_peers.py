"""Size histories from MSMC2, PSMC, SMC++ and Relate.

Each function takes the peer's program, and returns its CPU seconds and peak memory with a table
like that of tmrca-history. Converting the input is not counted.
"""

import gzip
import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .measure import Cost, measure
from .places import scratch

PEER_SAMPLES = 10  # MSMC2 and SMC++ take hours on more
Result = tuple[Cost, pd.DataFrame]


@dataclass(frozen=True)
class Genomes:
    """A phased VCF of samples S0, S1, ..., whose REF is ancestral, and its map (pos chr cM)."""

    vcf: Path
    genetic_map: Path
    mu: float
    rec: float

    def contigs(self) -> Iterator[tuple[str, NDArray[np.int64], NDArray[np.uint8]]]:
        """Each contig's name and positions, and a row of 0 and 1 for each position."""
        with gzip.open(self.vcf, "rt") as file:
            records = (line.split("\t", 9) for line in file if not line.startswith("#"))
            for name, group in groupby(records, lambda fields: fields[0]):
                rows = list(group)
                calls = [np.frombuffer(row[9].encode(), np.uint8)[::2] for row in rows]
                yield name, np.array([int(row[1]) for row in rows]), np.array(calls) - ord("0")

    def diversity(self) -> float:
        differences = length = 0.0
        for _, positions, alleles in self.contigs():
            share, n = alleles.mean(axis=1), alleles.shape[1]
            differences += (2 * share * (1 - share)).sum() * n / (n - 1)
            length += positions[-1]
        return differences / length


def curve(generations: Sequence[float], sizes: Sequence[float]) -> pd.DataFrame:
    return pd.DataFrame({"generation": generations, "diploid_size": sizes})


def total(costs: list[Cost]) -> Cost:
    cpu, wall = sum(cost.cpu for cost in costs), sum(cost.wall for cost in costs)
    return Cost(costs[0].name, cpu, wall, max(cost.memory for cost in costs))


def run_msmc2(program: str, data: Genomes, pairs: Sequence[tuple[int, int]] = ()) -> Result:
    """On these pairs of haplotypes, or else on each of the first samples' own."""
    pairs = pairs or [(2 * sample, 2 * sample + 1) for sample in range(PEER_SAMPLES)]
    used = sorted({haplotype for pair in pairs for haplotype in pair})
    with scratch() as work:
        for name, positions, alleles in data.contigs():
            varies = np.ptp(alleles[:, used], axis=1) > 0
            kept = positions[varies]
            rows = zip(kept, np.diff(kept, prepend=0), alleles[varies][:, used], strict=True)
            lines = (f"{name}\t{p}\t{d}\t{(a + ord('0')).tobytes().decode()}\n" for p, d, a in rows)
            (work / f"{name}.in").write_text("".join(lines))
        chosen = ",".join(f"{used.index(a)}-{used.index(b)}" for a, b in pairs)
        options = ["-t", 1, "-r", data.rec / data.mu, "-I", chosen, "-o", work / "out"]
        cost = measure([program, *options, *sorted(work.glob("*.in"))])
        table = pd.read_csv(work / "out.final.txt", sep="\t")
    return cost, curve(table["left_time_boundary"] / data.mu, 0.5 / data.mu / table["lambda"])


def run_psmc(program: str, data: Genomes) -> Result:
    """On the first sample, with the settings of PSMC's README. Its bins of 100 bp are narrowed
    where more than a tenth of them would be heterozygous."""
    width = int(np.clip(0.1 / data.diversity(), 1, 100))
    with scratch() as work:
        with (work / "in.psmcfa").open("w") as file:
            for name, positions, alleles in data.contigs():
                bins = np.full(positions[-1] // width + 1, ord("T"), np.uint8)
                bins[positions[alleles[:, 0] != alleles[:, 1]] // width] = ord("K")
                file.write(f">{name}\n{bins.tobytes().decode()}\n")
        options = ["-N25", "-t15", "-r5", "-p", "4+25*2+4+6", "-o", work / "out"]
        cost = measure([program, *options, work / "in.psmcfa"])
        last_round = (work / "out").read_text().split("\nRD\t")[-1]
    rows = [line.split("\t") for line in last_round.splitlines()]
    scale = next(float(row[1]) for row in rows if row[0] == "TR") / (4 * data.mu * width)
    times, sizes = np.array([row[2:4] for row in rows if row[0] == "RS"], float).T
    return cost, curve(2 * scale * times, scale * sizes)


def run_smcpp(program: str, data: Genomes) -> Result:
    """On the first samples, with its defaults."""
    population = "all:" + ",".join(f"S{sample}" for sample in range(PEER_SAMPLES))
    with scratch() as work:
        vcf = shutil.copy(data.vcf, work)
        measure(["tabix", vcf])
        for name, _, _ in data.contigs():
            measure([program, "vcf2smc", vcf, work / f"{name}.smc.gz", name, population])
        options = ["--cores", 1, "-o", work, data.mu]
        cost = measure([program, "estimate", *options, *sorted(work.glob("*.smc.gz"))], cwd=work)
        model = json.loads((work / "model.final.json").read_text())["model"]
    times = 2 * model["N0"] * np.array(model["knots"])
    return cost, curve([0, *times[1:]], model["N0"] * np.exp(model["y"]))


def write_relate_contig(
    prefix: Path, positions: NDArray[np.int64], alleles: NDArray[np.uint8], knots: pd.DataFrame
) -> None:
    rows = zip(positions, alleles.tolist(), strict=True)
    lines = (f"1 . {position} A C {' '.join(map(str, row))}\n" for position, row in rows)
    prefix.with_suffix(".haps").write_text("".join(lines))
    samples = "".join(f"S{index} S{index} 0\n" for index in range(alleles.shape[1] // 2))
    prefix.with_suffix(".sample").write_text("ID_1 ID_2 missing\n0 0 0\n" + samples)
    rates = (1e6 * knots["cM"].diff() / knots["pos"].diff()).shift(-1).fillna(0)
    table = knots.assign(rate=rates)[["pos", "rate", "cM"]]
    table.to_csv(prefix.with_suffix(".map"), sep=" ", index=False)


def run_relate_sizes(program: str, data: Genomes, iterations: int = 5) -> Result:
    """On all samples, with the map. Its epochs span what the diversity suggests."""
    haploid_size = data.diversity() / (2 * data.mu)
    maps = pd.read_csv(data.genetic_map, sep="\t").groupby("chr")
    script = Path(program).parents[1] / "scripts/EstimatePopulationSize/EstimatePopulationSize.sh"
    costs = []
    with scratch() as work:
        for number, (name, positions, alleles) in enumerate(data.contigs(), 1):
            write_relate_contig(work / "in", positions, alleles, maps.get_group(name))
            files = [f"--{kind}=in.{kind}" for kind in ("haps", "sample", "map")]
            options = ["-m", data.mu, "-N", haploid_size, "--seed", 1, "-o", f"in_chr{number}"]
            costs.append(measure([program, "--mode", "All", *files, *options], cwd=work))
        labels = "".join(f"S{index} all all NA\n" for index in range(alleles.shape[1] // 2))
        (work / "labels").write_text("sample population group sex\n" + labels)
        bins = f"{np.log10(haploid_size / 2000):.2f},{np.log10(haploid_size * 20):.2f},0.14"
        command = (
            f"{script} -i in -o out -m {data.mu} --poplabels labels --first_chr 1 "
            f"--last_chr {len(costs)} --years_per_gen 1 --bins {bins} --num_iter {iterations} "
            "--noanc 1 --seed 1; test -s out.coal"  # its last step, a plot, fails without R
        )
        costs.append(measure(["bash", "-c", command], cwd=work))
        _, times, rates = (line.split() for line in (work / "out.coal").read_text().splitlines())
    known = [(float(t), float(r)) for t, r in zip(times, rates[2:], strict=False) if float(r) > 0]
    return total(costs), curve([time for time, _ in known], [0.5 / rate for _, rate in known])
