"""Whether tau* has the planted size, and null traits have calibrated z-scores.

The genome, annotations and LD scores are those of examples/heritability.sh.
"""

import sys
from argparse import Namespace
from pathlib import Path

import pandas as pd
from harness import ROOT, measure, note, print_table, scratch


def fit_traits(
    directory: Path, chromosomes: int, traits: int, planted: float, seed: int
) -> list[list[object]]:
    rows: list[list[object]] = []
    with scratch() as work:
        simulate = [sys.executable, ROOT / "examples" / "simulate_traits.py", work / "trait"]
        simulate += ["--vcf", "panel.@.vcf.gz", "--annot", "true.@.annot.gz", "--seed", seed]
        simulate += ["--chromosomes", chromosomes, "--traits", traits, f"--tau-star={planted}"]
        measure(simulate, cwd=directory)
        job = ["ldsc-h2", *work.glob("*.sumstats"), "--w-ld-chr", "weights.", "--overlap-annot"]
        job += ["--frqfile-chr", "weights.", "--n-blocks", chromosomes, "--chisq-max", 1e6]
        for ages in ("true", "estimated"):
            measure([*job, "--ref-ld-chr", f"{ages}.", "--out", work / ages], cwd=directory)
            meta = pd.read_csv(work / f"{ages}.meta", sep="\t", index_col=0).loc["ageL2_0"]
            each = pd.read_csv(work / f"{ages}.tau", sep="\t", index_col=1).loc["ageL2_0"]
            z = [each["z"].mean(), each["z"].std(), (each["p"] < 0.05).mean()]
            h2 = pd.read_csv(work / f"{ages}.h2", sep="\t")["h2"].to_numpy()
            scale = (each["tau_star"] * h2 / each["tau"]).median()
            pooled = scale * each["tau"].mean() / h2.mean()
            rows.append([planted, ages, meta["tau_star"], meta["tau_star_se"], pooled, *z])
    return rows


def run(options: Namespace) -> None:
    chromosomes, traits = (10, 20) if options.quick else (40, 400)
    with scratch() as directory:
        measure([ROOT / "examples" / "heritability.sh", directory, chromosomes, 2])
        rows = fit_traits(directory, chromosomes, traits, -0.4, 2 * options.seeds[0])
        rows += fit_traits(directory, chromosomes, traits, 0.0, 2 * options.seeds[0] + 1)
    print_table(
        f"{traits} traits on {chromosomes} chromosomes of 1 Mb",
        ["Planted τ*", "Ages", "τ*", "SE", "Pooled τ*", "Mean z", "SD of z", "Share with p < 0.05"],
        rows,
    )
    note(
        "τ* is the meta-analysis, which favours traits whose h² came out high; on a small genome "
        "that shrinks it. Pooled τ* divides the mean τ by the mean h²."
    )
