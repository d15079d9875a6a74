"""Size histories and splits, beside MSMC2, SMC++, Relate and PSMC.

The constants of common/analysis/history were chosen on these designs, with --seeds from 101 to 148.
"""

from argparse import Namespace
from functools import partial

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


def founders(seed: int, contigs: int):
    rng = np.random.default_rng([seed, 6])
    return founder_design(
        seed, [hotspot_map(rng, 1.1e-8, 5_000_000) for _ in range(contigs)], {"B": 50}
    )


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
    europeans()
