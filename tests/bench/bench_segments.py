"""Shared segments beside hap-ibd, and old tracts after introgression."""

import gzip
import json
import math
from argparse import Namespace
from pathlib import Path

import msprime
import numpy as np
import pandas as pd
from harness import (
    CACHE,
    FILTER,
    Dataset,
    dataset,
    measure,
    peer,
    print_table,
    read_table,
    scratch,
    verdict,
)
from harness.segments import numbered, overlaps, score_segments, young_segments

# The constants of common/analysis/segments were chosen on such data, with seeds from 101 to 108.
YOUNGER, LEAST_CM = 200, 0.5
WANTED = ["--younger", YOUNGER, "--min-cm", LEAST_CM]
GROWTH = [(g, round(7000 * math.exp(0.016 * (240 - g)))) for g in range(0, 241, 15)]
GROWTH += [(450, 4000), (700, 2000), (1800, 13000)]
DECLINE = [(0, 120), (10, 400), (40, 1200), (200, 3000), (1500, 12000), (10000, 50000)]
TREATMENTS: dict[str, dict[str, object]] = {
    "clean": {},
    "0.02% of alleles flipped": {"genotype_error": 0.0002},
    "switches at 0.1% of heterozygotes": {"switch_error": 0.001},
    "5% missing": {"missing": 0.05},
    "no singletons": {"min_count": 2},
}
LEADS = {"clean": 0.04, "0.02% of alleles flipped": 0.08}  # in F1, over hap-ibd
HAP_IBD_SETTINGS = [(0.5, 0.2, 0.5, 100), (0.2, 0.1, 0.7, 50), (0.3, 0.1, 0.6, 100)]
FIGURES = ["precision", "recall", "f1", "ratio", "coverage"]

OLDER, OLD_CM = 20_000, 0.05
PULSE, ARCHAIC_SPLIT, SAMPLES = 1700, 21_000, 15


def history_file(name: str, sizes: list[tuple[int, int]]) -> Path:
    path = CACHE / f"{name}.history.tsv"
    CACHE.mkdir(parents=True, exist_ok=True)
    path.write_text("generation\tdiploid_size\n" + "".join(f"{g}\t{n}\n" for g, n in sizes))
    return path


def score(calls: pd.DataFrame, data: Dataset) -> dict[str, float]:
    truth = young_segments(data.directory / "truth.trees", YOUNGER)
    return score_segments(numbered(calls), truth, data.genetic_map, LEAST_CM)


def run_hap_ibd(jar: str, data: Dataset, setting: tuple[float, ...]) -> dict[str, float]:
    knots = pd.read_csv(data.genetic_map, sep="\t").assign(id=".")
    names = ["min-seed", "min-extend", "min-output", "min-markers"]
    with scratch() as work:
        knots[["chr", "id", "cM", "pos"]].to_csv(work / "map", sep=" ", header=False, index=False)
        given = [f"{name}={value}" for name, value in zip(names, setting, strict=True)]
        files = [f"gt={data.vcf}", "map=map", "out=out", "nthreads=1"]
        cost = measure(["java", "-jar", jar, *files, *given], cwd=work)
        text = b"".join(gzip.decompress(path.read_bytes()) for path in work.glob("out.?bd.gz"))
    rows = [
        (f"{a}.{int(i) - 1}", f"{b}.{int(j) - 1}", int(start), int(end))
        for a, i, b, j, _, start, end, _ in map(str.split, text.decode().splitlines())
    ]
    calls = pd.DataFrame(rows, columns=["hap_a", "hap_b", "start", "end"])
    return score(calls, data) | {"cpu": cost.cpu}


def best_hap_ibd(data: Dataset) -> dict[str, float]:
    """Its best setting by F1, kept with the data."""
    if not (jar := peer("HAP_IBD")):
        return {}
    kept = data.directory / "hap-ibd.json"
    if not kept.exists():
        runs = [run_hap_ibd(jar, data, setting) for setting in HAP_IBD_SETTINGS]
        kept.write_text(json.dumps(max(runs, key=lambda figures: figures["f1"])))
    return dict(json.loads(kept.read_text()))


def cohorts(seed: int, quick: bool) -> dict[tuple[str, str], Dataset]:
    size = {"haplotypes": 100, "length": 5_000_000} if quick else {"length": 15_000_000}
    growth = size | {"mu": 2e-8, "demography": history_file("growth", GROWTH)}
    decline = size | {"haplotypes": 60, "mu": 1e-8, "demography": history_file("decline", DECLINE)}
    made = {
        ("growth", name): dataset("ceu", seed, **growth, **changes)
        for name, changes in TREATMENTS.items()
    }
    made["constant", "clean"] = dataset("constant", seed, **size | {"haplotypes": 100})
    made["decline", "clean"] = dataset("ceu", seed, **decline)
    return made


def young_rows(seed: int, quick: bool) -> list[list[object]]:
    rows = []
    for (population, treatment), data in cohorts(seed, quick).items():
        ours = score(read_table(data.as_users_do(), ["tmrca-segments", *WANTED]), data)
        theirs = {} if "missing" in treatment else best_hap_ibd(data)  # it refuses missing calls
        met = None
        if theirs and population == "growth" and treatment in LEADS:
            dated = abs(ours["ratio"] - 1) <= 0.15 and ours["coverage"] >= 0.9
            met = verdict(dated and ours["f1"] >= theirs["f1"] + LEADS[treatment])
        figures = [ours[name] for name in FIGURES]
        rows.append([population, treatment, seed, *figures, theirs.get("f1"), met])
    return rows


def print_cost(data: Dataset, repeats: int) -> None:
    segments = ["tmrca-segments", *WANTED]
    _, forward, backward, after = measure(
        data.as_users_do(), *FILTER, segments, repeats=repeats
    ).stages
    alone = measure(data.as_users_do(), segments, repeats=repeats)
    filtering = forward.cpu + backward.cpu
    rows = [
        ["the filter", filtering, backward.memory, None],
        ["tmrca-segments after it", after.cpu, after.memory, verdict(after.cpu <= filtering / 2)],
        ["vcf2pairs | tmrca-segments", alone.cpu, alone.memory, None],
        ["hap-ibd, when it was scored", best_hap_ibd(data).get("cpu"), None, None],
    ]
    print_table("Cost on clean growth", ["", "CPU s", "MB", "Half of the filter"], rows)


def introgressed(seed: int, length: int) -> Path:
    """4% of the sampled population came from an archaic one. Also writes where, as archaic.tsv."""
    directory = CACHE / f"introgression.{seed}.{length}"
    if (directory / "archaic.tsv").exists():
        return directory
    demography = msprime.Demography.isolated_model([6000, 10_000, 2500])
    demography.add_mass_migration(PULSE, source=0, dest=2, proportion=0.04)
    demography.add_mass_migration(2600, source=0, dest=1, proportion=1)
    demography.add_mass_migration(ARCHAIC_SPLIT, source=2, dest=1, proportion=1)
    demography.add_census(PULSE + 1)
    demography.sort_events()
    shape = {"sequence_length": length, "recombination_rate": 1e-8}
    trees = msprime.sim_ancestry({0: SAMPLES}, demography=demography, random_seed=seed, **shape)
    archaic = np.flatnonzero((trees.nodes_time == PULSE + 1) & (trees.nodes_population == 2))
    tracts = trees.tables.link_ancestors(trees.samples(), archaic)
    with scratch() as work:
        msprime.sim_mutations(trees.simplify(), 1.25e-8, random_seed=seed).dump(work / "in.trees")
        measure(["coalpipe-simulate", "--from-trees", work / "in.trees", directory])
    (directory / "genetic.map").write_text(
        f"pos chr cM\n1 chr1 0\n{length + 1} chr1 {length / 1e6}\n"
    )
    table = pd.DataFrame({"a": tracts.child, "left": tracts.left, "right": tracts.right})
    table.to_csv(directory / "archaic.tsv", sep="\t", index=False)
    return directory


def archaic_share(calls: pd.DataFrame, archaic: pd.DataFrame) -> float:
    """The share of the called length at which a haplotype of the pair is archaic."""
    sides = pd.concat([calls, calls.assign(a=calls.b)]).assign(b=0)
    return float(overlaps(sides, archaic.assign(b=0)).bp.sum() / (calls.right - calls.left).sum())


def old_rows(seed: int, quick: bool) -> list[list[object]]:
    length = 2_000_000 if quick else 10_000_000
    directory = introgressed(seed, length)
    archaic = pd.read_csv(directory / "archaic.tsv", sep="\t")
    pairs = ["vcf2pairs", directory / "data.vcf.gz"]
    tracts = ["tmrca-segments", "--older", OLDER, "--min-cm"]
    true_tmrca = ["true-tmrca", "-g", directory / "genealogy.tsv.gz"]
    truth = numbered(read_table(pairs, true_tmrca, [*tracts, 0]))
    truth = truth[["a", "b", "left", "right"]].assign(age=truth.tmrca)
    anywhere = (archaic.right - archaic.left).sum() / length / SAMPLES
    rows = []
    for least_cm in (OLD_CM, 2 * OLD_CM):
        calls = numbered(read_table(pairs, *FILTER, [*tracts, least_cm]))
        ours = score_segments(calls, truth, directory / "genetic.map", least_cm)
        figures = [ours[name] for name in FIGURES]
        rows.append([least_cm, seed, *figures, archaic_share(calls, archaic), anywhere])
    return rows


def run(options: Namespace) -> None:
    figures = ["Precision", "Recall", "F1", "Age / truth", "Coverage"]
    print_table(
        f"Segments under {YOUNGER} generations, from {LEAST_CM} cM",
        ["Population", "Treatment", "Seed", *figures, "hap-ibd's best F1", "Floors"],
        [row for seed in options.seeds for row in young_rows(seed, options.quick)],
    )
    print_cost(cohorts(options.seeds[0], options.quick)["growth", "clean"], options.repeats)
    print_table(
        f"Tracts over {OLDER:,} generations, after introgression",
        ["Least cM", "Seed", *figures, "Archaic share", "That of all sequence"],
        [row for seed in options.seeds for row in old_rows(seed, options.quick)],
    )
