"""Tree sequences: accuracy, size and cost beside Relate, Threads and tsinfer with tsdate."""

from argparse import Namespace
from pathlib import Path

import numpy as np
import tskit
from harness import (
    FILTER,
    Cost,
    Dataset,
    builders,
    dataset,
    figures,
    measure,
    print_table,
    public_data,
    read_tmrcas,
    scratch,
    verdict,
)

NEAR = ["--near", 8]
PEERS = {"Relate": builders.relate, "Threads": builders.threads, "tsinfer": builders.tsinfer}
TITLES = ["r²", "log r²", "MAE", "Clades", "Edges", "Diversity"]
SCORED_SITES, CLADE_SITES = 4000, 400
LACTASE = 136_608_646  # rs4988235


def scored_positions(truth: tskit.TreeSequence, count: int) -> np.ndarray:
    return np.unique(truth.sites_position[np.linspace(1, truth.num_sites - 2, count).astype(int)])


def tmrcas(ts: tskit.TreeSequence, positions: np.ndarray, pairs: list) -> np.ndarray:
    tree, times, found = ts.first(), ts.nodes_time, []
    for position in positions:
        tree.seek(position)
        a, b = np.transpose(pairs)
        while (apart := a != b).any():
            climbs = times[a] < times[b]
            a = np.where(apart & climbs, tree.parent_array[a], a)
            b = np.where(apart & ~climbs, tree.parent_array[b], b)
        found.append(times[a])
    return np.array(found)


def clades(ts: tskit.TreeSequence, positions: np.ndarray) -> set[tuple[float, int]]:
    """Each as its position, and its leaves as the bits of a number."""
    tree, found = ts.first(), set()
    for position in positions:
        tree.seek(position)
        leaves = {sample: 1 << sample for sample in range(ts.num_samples)}
        for node in tree.postorder().tolist():
            if tree.num_children(node):
                leaves[node] = sum(leaves[child] for child in tree.children(node))
                if 1 < leaves[node].bit_count() < ts.num_samples:
                    found.add((position, leaves[node]))
    return found


class Scorer:
    def __init__(self, data: Dataset) -> None:
        self.truth, self.pairs = tskit.load(data.directory / "truth.trees"), data.scored_pairs
        self.positions = scored_positions(self.truth, SCORED_SITES)
        self.tmrcas = tmrcas(self.truth, self.positions, self.pairs)
        self.clade_positions = self.positions[:: SCORED_SITES // CLADE_SITES]
        self.clades = clades(self.truth, self.clade_positions)

    def times(self, estimates: np.ndarray) -> list[float]:
        scores = figures(estimates, self.tmrcas)
        return [scores["r2"], scores["log_r2"], scores["mae"]]

    def trees(self, ts: tskit.TreeSequence) -> list[float]:
        """As in TITLES. The last two are over the truth's."""
        return [
            *self.times(tmrcas(ts, self.positions, self.pairs)),
            len(self.clades & clades(ts, self.clade_positions)) / len(self.clades),
            ts.num_edges / self.truth.num_edges,
            float(ts.diversity(mode="branch") / self.truth.diversity(mode="branch")),
        ]


def infer(source: list[object], repeats: int = 1) -> tuple[tskit.TreeSequence, Cost]:
    with scratch() as work:
        cost = measure(source, *FILTER, ["tmrca-arg", "-o", work / "out.trees"], repeats=repeats)
        return tskit.load(work / "out.trees"), cost


def single_mutations(ts: tskit.TreeSequence) -> float:
    counts = np.bincount(ts.mutations_site)
    return float(np.mean(counts[counts > 0] == 1))


def meets_floors(ours: list[float], others: np.ndarray) -> bool:
    r2, log_r2, _, most_clades = others.max(axis=0)[:4]
    accurate = ours[0] >= r2 + 0.05 and ours[1] > log_r2 and ours[2] < others[:, 2].min()
    return accurate and ours[3] >= most_clades and ours[4] <= 3 and abs(ours[5] - 1) <= 0.05


def against_peers(scenarios: list[str], options: Namespace, size: dict[str, int]) -> None:
    accuracy, checks = [], []
    for name, seed in ((name, seed) for name in scenarios for seed in options.seeds):
        data = dataset(name, seed, **size)
        scorer = Scorer(data)
        ts, cost = infer(data.vcf2pairs(*NEAR), options.repeats)
        pairwise = read_tmrcas(data.vcf2pairs("--pairs", data.pairs), *FILTER)
        at_scored = pairwise.mean[np.searchsorted(pairwise.positions, scorer.positions + 1)]
        built = {peer: result for peer, build in PEERS.items() if (result := build(data))}
        others = {peer: scorer.trees(tskit.load(each.trees)) for peer, each in built.items()}
        ours = scorer.trees(ts)
        accuracy.append([name, seed, "tmrca-arg", *ours, cost.cpu])
        accuracy += [[name, seed, peer, *others[peer], built[peer].cpu] for peer in built]
        accuracy.append([name, seed, "the filter's pairs", *scorer.times(at_scored), *[None] * 4])

        letters = ("A", "C", "G", "T")
        calls = [each.genotype_matrix(alleles=letters) for each in (ts, scorer.truth)]
        floors = verdict(meets_floors(ours, np.array([*others.values()]))) if built else None
        ratio = min(each.cpu for each in built.values()) / cost.cpu if built else None
        same = verdict(np.array_equal(*calls))
        checks.append([name, seed, floors, same, single_mutations(ts), ratio, cost.memory])
    print_table("Tree sequences", ["Data", "Seed", "Builder", *TITLES, "CPU s"], accuracy)
    header = ["Data", "Seed", "Floors of accuracy", "The VCF's calls", "One mutation"]
    print_table("Checks", [*header, "Times less CPU than the fastest peer", "Peak MB"], checks)


def other_data(seed: int, size: dict[str, int]) -> None:
    spoilt = {
        "genotype errors, 0.02%": {"genotype_error": 2e-4},
        "switch errors, 1%": {"switch_error": 0.01},
        "missing calls, 3%": {"missing": 0.03},
        "no ancestral alleles": {"unknown_ancestral": 1},
        "wrong ancestral alleles, 3%": {"wrong_ancestral": 0.03},
        "no singletons": {"min_count": 2},
    }
    cases = {f"ceu, {name}": dataset("ceu", seed, **size, **how) for name, how in spoilt.items()}
    if not size:
        cases |= {name: dataset(name, seed) for name in ("yri", "insect", "selfer", "inbred")}
    clean = dataset("ceu", seed, **size)
    sources = [("ceu, all pairs", clean, clean.vcf2pairs())]
    sources += [(name, data, data.vcf2pairs(*NEAR)) for name, data in cases.items()]
    rows = []
    for name, data, source in sources:
        ts, cost = infer(source)
        rows.append([name, *Scorer(data).trees(ts), single_mutations(ts), cost.cpu])
    print_table("Other data", ["Data", *TITLES, "One mutation", "CPU s"], rows)


def growth(seed: int, quick: bool) -> None:
    rows = []
    for haplotypes in (100, 1000) if quick else (100, 1000, 10_000):
        data = dataset("ceu", seed, haplotypes=haplotypes, length=200_000 if quick else 5_000_000)
        ts, cost = infer(data.vcf2pairs(*NEAR))
        factor = cost.cpu / rows[-1][3] if rows else None
        rows.append([haplotypes, data.sites, ts.num_edges, cost.cpu, factor, cost.memory])
    header = ["Haplotypes", "Variants", "Edges", "CPU s", "Growth (15 at most)", "Peak MB"]
    print_table("Ten times the sample", header, rows)


def real_trees(vcf: Path, contig: int, *more: object) -> tuple[tskit.TreeSequence, Cost]:
    return infer(
        ["vcf2pairs", *NEAR, "--map", public_data(f"maps/hapmap_chr{contig}.txt.gz"), *more, vcf]
    )


def real_data(quick: bool) -> None:
    some = ["-S", public_data("1kg/samples/CEU.txt"), "--force-samples"] if quick else []
    runs = {
        "chr20:1-4 Mb": real_trees(public_data("1kg/EUR_chr20_1-4Mb.vcf.gz"), 20, *some),
        "LCT": real_trees(public_data("1kg/EUR_chr2_LCT.vcf.gz"), 2, *some),
    }
    rows = [
        [name, ts.num_samples, ts.num_sites, ts.num_edges, single_mutations(ts), cost.cpu]
        for name, (ts, cost) in runs.items()
    ]
    header = ["Data", "Haplotypes", "Sites", "Edges", "One mutation", "CPU s"]
    print_table("1000 Genomes Europeans", header, rows)

    ts, elsewhere = runs["LCT"][0], runs["chr20:1-4 Mb"][0]
    tree, mutations = ts.at(LACTASE - 1), ts.site(position=LACTASE - 1).mutations
    node = max((mutation.node for mutation in mutations), key=tree.num_samples)
    share = tree.num_samples(node) / ts.num_samples
    alike = [
        each.time(mutation.node)
        for each in elsewhere.trees()
        for mutation in each.mutations()
        if abs(each.num_samples(mutation.node) / elsewhere.num_samples - share) < 0.05
    ]
    row = [len(mutations), tree.num_samples(node), tree.time(node), float(np.median(alike))]
    header = ["Mutations", "Haplotypes", "Age of the clade", "Median on chr20, like frequency"]
    younger = float(np.mean(np.array(alike) < tree.time(node)))
    print_table("The carriers of rs4988235", [*header, "Share younger"], [[*row, younger]])


def run(options: Namespace) -> None:
    size = {"haplotypes": 60, "length": 1_000_000} if options.quick else {}
    against_peers(["ceu"] if options.quick else ["uniform", "constant", "ceu"], options, size)
    other_data(options.seeds[0], size)
    growth(options.seeds[0], options.quick)
    real_data(options.quick)
