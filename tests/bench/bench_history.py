"""Size histories and splits, beside MSMC2, SMC++, Relate and PSMC.

The constants of common/analysis/history were chosen on these designs, with --seeds from 101 to 148.
"""

import gzip
import subprocess
from argparse import Namespace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Cost, measure, peer, print_table, public_data, read_table, scratch
from harness import history_peers as peers
from harness.cohorts import (
    Cohort,
    as_published,
    cohort,
    founder_design,
    random_design,
    score_curve,
    split_design,
    without_rare,
)

# isort: split
from coalpipe.simulate.hotspots import hotspot_map

PEERS = {
    "MSMC2": peers.run_msmc2,
    "SMCPP": peers.run_smcpp,
    "RELATE": peers.run_relate_sizes,
    "PSMC": peers.run_psmc,
}
HEADER = ["Data", "Seed", "Method", "Error", "Recent", "Band's coverage", "CPU s", "Peak MB"]


def estimate(first_stage: list[object]) -> tuple[Cost, pd.DataFrame]:
    with scratch() as work:
        cost = measure(first_stage, "tmrca-history", output=work / "table")
        return cost, pd.read_csv(work / "table", sep="\t")


def row(data: Cohort, cost: Cost, curve: pd.DataFrame) -> list[object]:
    scores = score_curve(curve, data.truth)
    return [scores["error"], scores["recent"], scores.get("cover"), cost.cpu, cost.memory]


def founders(seed: int, contigs: int, samples: int = 50):
    rng = np.random.default_rng([seed, 6])
    maps = [hotspot_map(rng, 1.1e-8, 5_000_000) for _ in range(contigs)]
    return founder_design(seed, maps, {"B": samples})


def against_peers(seeds: list[int], contigs: int) -> None:
    rows = []
    for seed in seeds:
        designs = {"founders": partial(founders, seed, contigs)}
        designs["random"] = partial(random_design, seed, 50, contigs)
        for name, design in designs.items():
            data = cohort(f"{name}{contigs}", seed, design)
            results = {
                "tmrca-history": estimate(data.vcf2pairs()),
                "with no map": estimate(data.vcf2pairs(with_map=False)),
                "one genome, unphased": estimate(data.vcf2pairs("--within", "-s", "S0")),
            }
            results |= {k: run(peer(k), data.genomes) for k, run in PEERS.items() if peer(k)}
            rows += [[name, seed, method, *row(data, *each)] for method, each in results.items()]
    print_table("Sizes, from 50 samples", HEADER, rows)


def spoilt(seed: int, contigs: int) -> None:
    rows = []
    for name, spoil in {"errors": as_published, "no singletons": without_rare(2)}.items():
        data = cohort(f"{name[:2]}{contigs}", seed, partial(founders, seed, contigs), spoil)
        rows.append([name, seed, "tmrca-history", *row(data, *estimate(data.vcf2pairs()))])
    print_table("The founders, as published", HEADER, rows)


def splits(seeds: list[int], contigs: int) -> None:
    rows = []
    for time, seed in ((time, seed) for time in (500, 2000, 10_000) for seed in seeds):
        data = cohort(f"split{time}.{contigs}", seed, partial(split_design, seed, time, 0, contigs))
        with scratch() as work:
            source = data.vcf2pairs("--populations", data.populations)
            cost = measure(source, ["tmrca-history", "--splits", work / "splits"])
            found = pd.read_csv(work / "splits", sep="\t").iloc[0]
        rows.append([time, seed, *found[["generation", "lower", "upper"]].astype(float), cost.cpu])
    print_table("Clean splits", ["Truth", "Seed", "Estimate", "Lower", "Upper", "CPU s"], rows)


def write_copies(source: Path, path: Path, copies: int) -> None:
    """A VCF, with each contig's records again under other names."""
    header, body = gzip.decompress(source.read_bytes()).split(b"\nchr", 1)
    with (
        path.open("wb") as file,
        subprocess.Popen(["bgzip", "-l", "1"], stdin=subprocess.PIPE, stdout=file) as bgzip,
    ):
        bgzip.stdin.write(header)
        for copy in range(copies):
            name = b"\nc%d." % copy
            bgzip.stdin.write(name + body.rstrip().replace(b"\nchr", name))
        bgzip.stdin.write(b"\n")


def whole_genome(seed: int, contigs: int, copies: int) -> None:
    data = cohort(f"hundred{contigs}", seed, partial(founders, seed, contigs, 100))
    knots = pd.read_csv(data.genomes.genetic_map, sep="\t")
    names = (knots["chr"].str.replace("chr", f"c{copy}.") for copy in range(copies))
    with scratch() as work:
        write_copies(data.genomes.vcf, work / "vcf.gz", copies)
        maps = pd.concat(knots.assign(chr=each) for each in names)
        maps.to_csv(work / "map", sep="\t", index=False)
        source = ["vcf2pairs", "--mu", data.genomes.mu, "--map", work / "map", work / "vcf.gz"]
        cost, _ = estimate(source)
    rows = [[5 * contigs * copies, cost.cpu, cost.wall, cost.memory]]
    print_table("A genome of 100 samples", ["Mb", "CPU s", "Wall s", "Peak MB"], rows)


def europeans() -> None:
    rows, times = [], [30, 100, 300, 1000, 3000, 10_000]
    source = ["vcf2pairs", "--map", public_data("maps/hapmap_chr20.txt.gz")]
    source.append(public_data("1kg/EUR_chr20_1-4Mb.vcf.gz"))
    for name in ("all", "FIN", "TSI"):
        some = (
            ["-S", public_data(f"1kg/samples/{name}.txt"), "--force-samples"]
            if name != "all"
            else []
        )
        curve = read_table([*source, *some], "tmrca-history")
        rows.append([name, *np.interp(times, curve["generation"], curve["diploid_size"])])
    print_table("1000 Genomes Europeans, chr20:1-4 Mb", ["Generations ago", *times], rows)


def run(options: Namespace) -> None:
    contigs = 2 if options.quick else 20
    against_peers(options.seeds, contigs)
    spoilt(options.seeds[0], contigs)
    splits(options.seeds, contigs)
    whole_genome(options.seeds[0], contigs, 2 if options.quick else 30)
    europeans()
