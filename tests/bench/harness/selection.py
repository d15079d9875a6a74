"""Other tests of selection, for each site of a data set. Their results are kept with the data."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from .datasets import Dataset
from .measure import measure
from .peers import records, write_relate_inputs
from .places import peer, scratch

CLUES_SAMPLES = 30  # of the branch lengths


def haplotype_statistics(data: Dataset) -> pd.DataFrame:
    """By position: the derived frequency, and scikit-allel's unstandardised iHS and nSL, which are
    high where the derived allele's haplotypes are long."""
    import allel

    kept = data.directory / f"allel.{allel.__version__}.sites.tsv"
    if not kept.exists():
        sites = list(records(data))
        positions = np.array([int(fixed[1]) for fixed, _ in sites])
        haplotypes = np.array([calls == ord("1") for _, calls in sites], "i1")
        table = pd.DataFrame({"pos": positions, "frequency": haplotypes.mean(axis=1)})
        common = table["frequency"].between(0.05, 0.95).to_numpy()
        chosen = allel.HaplotypeArray(haplotypes[common])
        with np.errstate(all="ignore"):
            table.loc[common, "iHS"] = allel.ihs(
                chosen, positions[common], include_edges=True, min_maf=0, use_threads=False
            )
            table.loc[common, "nSL"] = allel.nsl(chosen, use_threads=False)
        table.to_csv(kept, sep="\t", index=False)
    return pd.read_csv(kept, sep="\t", index_col="pos").replace([np.inf, -np.inf], np.nan)


def relate_trees(program: str, data: Dataset) -> Path:
    """The folder in which out.anc and out.mut are Relate's genealogy. It is told the truth."""
    kept = data.directory / "relate"
    if not kept.exists():
        with scratch() as work:
            write_relate_inputs(data, work)
            files = [f"--{kind}=in.{kind}" for kind in ("haps", "sample", "map", "coal")]
            settings = ["-m", data.mu, "-N", 2 * data.ne, "--seed", 1, "-o", "out"]
            measure([program, "--mode", "All", *files, *settings], cwd=work)
            for mode in ("Frequency", "Selection"):
                measure([f"{program}Selection", "--mode", mode, "-i", "out", "-o", "out"], cwd=work)
            for name in ("in.haps", "out.freq", "out.lin"):
                (work / name).unlink()
            shutil.copytree(work, data.directory / "relate.part", dirs_exist_ok=True)
        (data.directory / "relate.part").rename(kept)
    return kept


def relate_test(data: Dataset) -> "pd.Series[float] | None":
    """By position, -log10 of the p of its test from when the mutation had two copies."""
    if not (program := peer("RELATE")):
        return None
    table = pd.read_csv(relate_trees(program, data) / "out.sele", sep=r"\s+", index_col="pos")
    return -table["when_mutation_has_freq2"].where(lambda logs: logs <= 0)


def clues(data: Dataset, position: int, cutoff: int) -> dict[str, float] | None:
    """CLUES2's s and 95% interval from Relate's trees, and the CPU seconds of its inference alone
    and with the sampling of branch lengths. CLUES2 names its folder, and CLUES2_PYTHON a Python
    with its packages. The size must be constant."""
    folder, relate = peer("CLUES2"), peer("RELATE")
    if not folder or not relate:
        return None
    kept = data.directory / f"clues2.{CLUES_SAMPLES}.{cutoff}.json"
    if not kept.exists():
        trees, python = relate_trees(relate, data), os.environ.get("CLUES2_PYTHON", sys.executable)
        calls = next(calls for fixed, calls in records(data) if int(fixed[1]) == position)
        place = f"--first_bp {position} --last_bp {position}"
        steps = [
            [
                f"{relate}Extract",
                "--mode",
                "ExtractDistFromMut",
                "--mut",
                trees / "out.mut",
                "-o",
                "all",
            ],
            [f"{relate}Extract", "--anc", trees / "out.anc", "--mut", trees / "out.mut"]
            + shlex.split(f"--mode AncMutForSubregion {place} -o at"),
            [f"{relate}CoalescentRate", "-m", data.mu, "--coal", trees / "in.coal"]
            + shlex.split("--mode SampleBranchLengths -i at -o at --dist all.dist --format n")
            + ["--seed", 1, "--num_samples", CLUES_SAMPLES],
            [*shlex.split(python), f"{folder}/RelateToCLUES.py"]
            + shlex.split("--RelateSamples at.newick --DerivedFile derived --out at"),
            [
                *shlex.split(python),
                f"{folder}/inference.py",
                "--popFreq",
                np.mean(calls == ord("1")),
            ]
            + shlex.split(f"--times at_times.txt --N {2 * data.ne} --tCutoff {cutoff}")
            + shlex.split("--CI 0.95 --noAlleleTraj --out at"),
        ]
        with scratch() as work:
            (work / "derived").write_text("\n".join(calls.tobytes().decode()) + "\n")
            costs = [measure(step, cwd=work).cpu for step in steps]
            s = pd.read_csv(work / "at_inference.txt", sep="\t")["SelectionMLE1"][0]
            lower, upper = pd.read_csv(work / "at_CI.txt", sep="\t").iloc[0, -2:]
        result = {"s": s, "lower": lower, "upper": upper, "cpu": costs[-1], "all_cpu": sum(costs)}
        kept.write_text(json.dumps({name: float(value) for name, value in result.items()}))
    return dict(json.loads(kept.read_text()))
