"""True segments, and called ones against them. Intervals count from 0 and are half-open."""

from pathlib import Path

import numpy as np
import pandas as pd
import tskit

PAIR = ["a", "b"]


def young_segments(trees: Path, younger: float) -> pd.DataFrame:
    """a, b, left, right and age of each stretch with one ancestor. Kept beside the trees."""
    kept = trees.with_suffix(f".under{younger:g}.tsv")
    if not kept.exists():
        genealogy = tskit.load(trees)
        shared = genealogy.ibd_segments(max_time=younger, store_segments=True)
        parts = [
            np.column_stack([np.tile(pair, (len(found), 1)), found.left, found.right, found.node])
            for pair, found in shared.items()
        ]
        rows = pd.DataFrame(np.vstack(parts).astype(int), columns=[*PAIR, "left", "right", "node"])
        rows = rows.sort_values([*PAIR, "left"])
        before = rows.shift()
        same = (rows[[*PAIR, "node"]] == before[[*PAIR, "node"]]).all(axis=1)
        number = (~(same & (rows.left == before.right))).cumsum()
        whole = rows.groupby(number).first().assign(right=rows.groupby(number).right.last())
        whole["age"] = genealogy.nodes_time[whole.pop("node")]
        whole.to_csv(kept, sep="\t", index=False)
    return pd.read_csv(kept, sep="\t")


def numbered(table: pd.DataFrame) -> pd.DataFrame:
    """A table of tmrca-segments, whose samples are S0, S1 and so on, with a, b, left and right."""
    one, other = (
        table[name].str.extract(r"(\d+)\.(\d)").astype(int).to_numpy() @ [2, 1]
        for name in ("hap_a", "hap_b")
    )
    return table.assign(
        a=np.minimum(one, other), b=np.maximum(one, other), left=table.start - 1, right=table.end
    )


def overlaps(calls: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """A row for each call and true segment that share `bp`."""
    both = calls.reset_index(names="call").merge(truth, on=PAIR, suffixes=("", "_true"))
    both["bp"] = np.minimum(both.right, both.right_true) - np.maximum(both.left, both.left_true)
    return both[both.bp > 0]


def score_segments(
    calls: pd.DataFrame, truth: pd.DataFrame, genetic_map: Path, least_cm: float
) -> dict[str, float]:
    """Precision is the share of the called length that is true. Recall is the share called of the
    true segments of at least `least_cm`. Ages are held against the one a call overlaps most."""
    knots = pd.read_csv(genetic_map, sep=r"\s+")
    cm = np.interp(truth[["left", "right"]], knots.pos - 1, knots.cM)
    truth = truth.assign(long=cm[:, 1] - cm[:, 0] >= least_cm)
    both = overlaps(calls, truth)
    precision = both.bp.sum() / (calls.right - calls.left).sum()
    recall = both.bp[both.long].sum() / (truth.right - truth.left)[truth.long].sum()
    result = {"precision": precision, "recall": recall, "f1": 2 / (1 / precision + 1 / recall)}
    if "tmrca" in calls:
        main = both.sort_values("bp").drop_duplicates("call", keep="last")
        result["ratio"] = (main.tmrca / main.age).median()
        result["coverage"] = main.age.between(main.lower, main.upper).mean()
    return result
