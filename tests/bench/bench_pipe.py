"""Speed and memory of the main pipe, beside gamma_smc and Relate."""

from argparse import Namespace

from harness import (
    FILTER,
    Cost,
    Dataset,
    Stage,
    dataset,
    measure,
    peers,
    print_table,
    scratch,
    verdict,
)

FLOW = ["gsmc-forward --model flow", "gsmc-backward"]


def pair_sites(data: Dataset) -> int:
    return data.haplotypes * (data.haplotypes - 1) // 2 * data.sites


def against_peers(data: Dataset, repeats: int) -> None:
    gamma_smc = peers.gamma_smc_cost(data)
    relate, _ = peers.run_relate(data) or (None, None)
    jobs: list[tuple[str, list[Stage], Cost | None, int]] = [
        ("TMRCAs", [*FILTER], gamma_smc, 30),
        ("TMRCAs, --model flow", [*FLOW], gamma_smc, 3),
        ("ages", [*FILTER, "datevar"], relate, 15),
    ]
    rows: list[list[object]] = []
    stages = []
    for name, pipe, peer, floor in jobs:
        cost = measure(data.vcf2pairs(), *pipe, repeats=repeats)
        ratio = peer and peer.cpu / cost.cpu
        target = ratio and f"{floor}×: {verdict(ratio >= floor)}"
        each = 1e9 * cost.cpu / pair_sites(data)
        rows.append([name, cost.cpu, each, cost.memory, peer and peer.name, ratio, target])
        stages += [[name, s.name, s.cpu, s.memory, verdict(s.memory < 200)] for s in cost.stages]
    for peer in filter(None, [gamma_smc, relate]):
        each = 1e9 * peer.cpu / pair_sites(data)
        rows.append([peer.name, peer.cpu, each, peer.memory, None, None, None])
    print_table(
        f"All pairs of {data.haplotypes} haplotypes at {data.sites:,} sites",
        ["Job", "CPU s", "ns a pair-site", "Peak MB", "Peer", "Times less CPU", "Target"],
        rows,
    )
    print_table("Their stages", ["Job", "Stage", "CPU s", "Peak MB", "Under 200 MB"], stages)


def wall_times(data: Dataset, small: Dataset, repeats: int) -> None:
    two = measure(data.vcf2pairs("-t", 2), *(f"{tool} -t 2" for tool in FILTER), repeats=repeats)
    tens = {
        name: measure(small.vcf2pairs(), *FILTER, *last, repeats=repeats)
        for name, last in [("TMRCAs", []), ("ages", ["datevar"])]
    }
    share = two.wall / two.cpu
    print_table(
        "Wall time",
        ["Job", "CPU s", "Wall s", "Target"],
        [
            [
                "TMRCAs, -t 2",
                two.cpu,
                two.wall,
                f"{share:.2f} of CPU, 0.6: {verdict(share <= 0.6)}",
            ],
            *(
                [f"{name}, ten samples", ten.cpu, ten.wall, f"0.1 s: {verdict(ten.wall < 0.1)}"]
                for name, ten in tens.items()
            ),
        ],
    )


def memory_growth(data: Dataset, short: Dataset) -> None:
    tenth = data.haplotypes * (data.haplotypes - 1) // 20
    sources = {
        "a tenth of the pairs": data.vcf2pairs("--random-pairs", tenth),
        "a tenth of the length": short.vcf2pairs(),
        "whole": data.vcf2pairs(),
    }
    costs = {name: measure(source, *FILTER, "datevar") for name, source in sources.items()}
    rows = [[name, *(stage.memory for stage in cost.stages)] for name, cost in costs.items()]
    print_table("Peak MB as the job grows", ["Job", "vcf2pairs", *FILTER, "datevar"], rows)


def storage(data: Dataset) -> None:
    pairs = min(4000, data.haplotypes * (data.haplotypes - 1) // 2)
    rows = []
    with scratch() as work:
        for name in ("posteriors", "posteriors.zst"):
            source = data.vcf2pairs("--random-pairs", pairs)
            cost = measure(source, "gsmc-forward", ["gsmc-backward", "-o", work / name])
            each = (work / name).stat().st_size / (pairs * data.sites)
            rows.append([name, each, cost.cpu, verdict(each <= 2) if "." in name else None])
    header = ["File", "Bytes a pair-site", "CPU s", "At most 2"]
    print_table(f"Stored posteriors of {pairs:,} pairs", header, rows)


def run(options: Namespace) -> None:
    size = {"haplotypes": 60, "length": 1_000_000} if options.quick else {}
    seed = options.seeds[0]
    data = dataset("ceu", seed, **size)
    against_peers(data, options.repeats)
    wall_times(data, dataset("ceu", seed, **size | {"haplotypes": 20}), options.repeats)
    memory_growth(data, dataset("ceu", seed, **size | {"length": data.length // 10}))
    storage(data)
