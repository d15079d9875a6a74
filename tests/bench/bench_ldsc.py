"""ldsc-score and ldsc-h2 beside ldsc, on one core: cost, and agreement of the results.

LDSC is the command that runs ldsc.py, such as "python2 ldsc/ldsc.py".
"""

import gzip
import shlex
import shutil
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd
from harness import CACHE, Cost, measure, note, peer, print_table, public_data, scratch, verdict

ANNOTATIONS, CONTINUOUS, TRAITS, PEOPLE = 97, 12, 63, 100_000
# Both programs get one thread, and the BLAS kernels that they choose for themselves.
ONE_CORE = ["env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS=1"]


def run_ldsc(*arguments: object) -> Cost | None:
    command = peer("LDSC")
    return measure([*ONE_CORE, *shlex.split(command), *arguments]) if command else None


def repeat_panel(prefix: Path, copies: int) -> int:
    """The public panel, laid end to end. Returns the number of SNPs."""
    source = public_data("ldsc/chr20.bed")
    bim = pd.read_csv(source.with_suffix(".bim"), sep="\t", header=None)
    cm, bp = bim[2].max() - bim[2].min(), bim[3].max()
    parts = [bim.copy() for _ in range(copies)]
    for copy, part in enumerate(parts):
        part[1], part[2], part[3] = bim[1] + f"_{copy}", bim[2] + copy * cm, bim[3] + copy * bp
    pd.concat(parts).to_csv(f"{prefix}.bim", sep="\t", header=False, index=False, float_format="%f")
    genotypes = source.read_bytes()
    Path(f"{prefix}.bed").write_bytes(genotypes[:3] + genotypes[3:] * copies)
    shutil.copyfile(source.with_suffix(".fam"), f"{prefix}.fam")
    return copies * len(bim)


def write_annotations(path: Path, snps: int, seed: int) -> None:
    """Thin, and like baselineLD: a base, runs of ones over 1-45% of SNPs, and real values."""
    random = np.random.default_rng(seed)
    columns = {"base": np.ones(snps, int)}
    for index, share in enumerate(np.geomspace(0.01, 0.45, ANNOTATIONS - CONTINUOUS - 1)):
        runs = random.random(snps // 4 + 1) < share
        columns[f"region{index}"] = np.repeat(runs, 4)[:snps].astype(int)
    for index in range(CONTINUOUS):
        values = random.gamma(2, size=snps) if index % 2 else random.normal(size=snps)
        columns[f"value{index}"] = values.round(4)
    pd.DataFrame(columns).to_csv(path, sep="\t", index=False)


def differing_cells(ours: Path, theirs: Path) -> int:
    a, b = (pd.read_csv(f"{prefix}.l2.ldscore.gz", sep="\t") for prefix in (ours, theirs))
    return int((a != b).to_numpy().sum())


def score_costs(options: Namespace) -> None:
    panel = public_data("ldsc/chr20.bed").with_suffix("")
    snps = len(panel.with_suffix(".bim").read_text().splitlines())
    rows = []
    with scratch() as work:
        write_annotations(work / "wide.annot.gz", snps, options.seeds[0])
        jobs = [
            (3, ["--annot", public_data("ldsc/chr20.annot.gz")], 10),
            (ANNOTATIONS, ["--annot", work / "wide.annot.gz", "--thin-annot"], 5),
        ]
        for count, annotations, floor in jobs:
            job = ["--bfile", panel, *annotations, "--ld-wind-cm", 0.05 if options.quick else 1]
            ours = measure(["ldsc-score", *job, "--out", work / "a"], repeats=options.repeats)
            row: list[object] = [count, ours.cpu, ours.memory, *[None] * 5]
            if theirs := run_ldsc("--l2", *job, "--out", work / "b"):
                ratio = theirs.cpu / ours.cpu
                target = f"{floor}×: {verdict(ratio >= floor)}"
                differing = differing_cells(work / "a", work / "b")
                row[3:] = [theirs.cpu, theirs.memory, ratio, target, differing]
            rows.append(row)
    header = ["Annotations", "CPU s", "Peak MB", "ldsc CPU s", "ldsc MB", "Times less CPU"]
    print_table(f"LD scores of {snps:,} SNPs", [*header, "Target", "Cells that differ"], rows)


def score_memory(options: Namespace) -> None:
    rows = []
    with scratch() as work:
        for copies in (1, 2) if options.quick else (1, 4, 16):
            snps = repeat_panel(work / "panel", copies)
            cost = measure(["ldsc-score", "--bfile", work / "panel", "--ld-wind-cm", 1])
            rows.append([snps, cost.cpu, cost.memory])
    print_table("LD scores as the chromosome grows", ["SNPs", "CPU s", "Peak MB"], rows)


def copy_scores(source: Path, prefix: Path, chromosome: int) -> None:
    """One chromosome's files, under the name and with the IDs of another."""
    header, *rows = gzip.decompress(Path(f"{source}.l2.ldscore.gz").read_bytes()).splitlines(True)
    text = b"".join(
        b"%d\trs%02d%06d\t%s" % (chromosome, chromosome, index, row.split(b"\t", 2)[2])
        for index, row in enumerate(rows)
    )
    Path(f"{prefix}.{chromosome}.l2.ldscore.gz").write_bytes(gzip.compress(header + text, 1))
    for suffix in (".l2.M_5_50", ".annot.gz", ".frq"):
        if Path(f"{source}{suffix}").exists():
            shutil.copyfile(f"{source}{suffix}", f"{prefix}.{chromosome}{suffix}")


def write_traits(directory: Path, chromosomes: int, traits: int, seed: int) -> None:
    """Independent statistics with the variance that the model predicts, for h2 near 0.3."""
    random = np.random.default_rng(seed)
    scores = pd.read_csv(directory / "one.l2.ldscore.gz", sep="\t")
    explained = np.tile(scores["baseL2"] + 2 * scores["region70L2"], chromosomes).clip(0)
    deviation = np.sqrt(1 + explained / explained.mean())
    template = b"".join(
        b"rs%02d%06d\tA\tG\t+0.000\t%d\n" % (chromosome, index, PEOPLE)
        for chromosome in range(1, chromosomes + 1)
        for index in range(len(scores))
    )
    rows = np.frombuffer(template, np.uint8).reshape(len(deviation), -1).copy()
    sign = template.index(b"+")
    for trait in range(traits):
        z = np.rint(1000 * deviation * random.normal(size=len(rows))).clip(-9999, 9999).astype(int)
        rows[:, sign] = np.where(z < 0, ord("-"), ord("+"))
        for place, power in ((1, 1000), (3, 100), (4, 10), (5, 1)):
            rows[:, sign + place] = ord("0") + abs(z) // power % 10
        text = b"SNP\tA1\tA2\tZ\tN\n" + rows.tobytes()
        (directory / f"trait{trait:02}.sumstats.gz").write_bytes(gzip.compress(text, 1))


def regression_inputs(chromosomes: int, traits: int, seed: int) -> Path:
    """Every chromosome has the scores of the doubled public panel. Made once and kept."""
    directory = CACHE / f"ldsc.{seed}.{chromosomes}.{traits}"
    if (directory / "whole").exists():
        return directory
    directory.mkdir(parents=True, exist_ok=True)
    write_annotations(directory / "one.annot.gz", repeat_panel(directory / "panel", 2), seed)
    score = ["ldsc-score", "--bfile", directory / "panel", "--ld-wind-cm", 1]
    measure([*score, "--annot", directory / "one.annot.gz", "--write-frq", "-o", directory / "one"])
    measure([*score, "-o", directory / "plain"])
    for chromosome in range(1, chromosomes + 1):
        copy_scores(directory / "one", directory / "model", chromosome)
        copy_scores(directory / "plain", directory / "weights", chromosome)
    write_traits(directory, chromosomes, traits, seed)
    (directory / "whole").touch()
    return directory


def largest_difference(ours: Path, theirs: Path) -> float:
    """Relative, over the cells that both fill. The base's errors are 0 but for rounding."""
    a, b = (pd.read_csv(path, sep="\t", index_col="Category") for path in (ours, theirs))
    b.loc["baseL2_0", ["Prop._h2_std_error", "Enrichment_std_error"]] = np.nan
    return float((a / b - 1).abs().max().max())


def regression_costs(options: Namespace) -> None:
    chromosomes, count = (2, 3) if options.quick else (22, TRAITS)
    directory = regression_inputs(chromosomes, count, options.seeds[0])
    traits = sorted(directory.glob("trait*.sumstats.gz"))
    model = ["--ref-ld-chr", directory / "model.", "--w-ld-chr", directory / "weights."]
    model += ["--overlap-annot", "--frqfile-chr", directory / "model.", "--print-coefficients"]
    with scratch() as work:
        program = [*ONE_CORE, "ldsc-h2", *model, "--all-enrichments"]
        one = measure([*program, "--h2", traits[0], "--out", work / "one"])
        every = measure([*program, *traits, "--out", work / "all"])
        rows = [[1, one.cpu, one.memory], [count, every.cpu, every.memory]]
        snps = pd.read_csv(work / "one.h2", sep="\t")["snps"].item()
        header = ["Traits", "CPU s", "Peak MB"]
        if theirs := run_ldsc(*model, "--h2", traits[0], "--out", work / "ldsc"):
            ratio = count * theirs.cpu / every.cpu
            header += ["ldsc CPU s", "ldsc MB", "Times less CPU", "Target"]
            rows[0] += [theirs.cpu, theirs.memory, theirs.cpu / one.cpu, None]
            rows[1] += [count * theirs.cpu, theirs.memory, ratio, f"10×: {verdict(ratio >= 10)}"]
        print_table(f"Regression on {ANNOTATIONS} annotations and {snps:,} SNPs", header, rows)
        if theirs:
            worst = largest_difference(work / "one.results", work / "ldsc.results")
            note(f"ldsc was timed on one trait, and that time is multiplied by {count}.")
            note(f"The largest relative difference between the .results files is {worst:.1e}.")


def run(options: Namespace) -> None:
    score_costs(options)
    score_memory(options)
    regression_costs(options)
