"""What the benchmarks share. Importing it puts the programs and the Python library on the paths."""

from .datasets import SCENARIOS, Dataset, dataset, simulated
from .measure import FILTER, Cost, Stage, measure, output_of, read_table
from .places import BIN, CACHE, ROOT, Skipped, peer, public_data, scratch
from .report import machine, note, print_table, verdict
from .score import Tmrcas, figures, read_tmrcas, score_ages, score_tmrcas, true_ages, true_tmrcas

__all__ = [
    "BIN",
    "CACHE",
    "FILTER",
    "ROOT",
    "SCENARIOS",
    "Cost",
    "Dataset",
    "Skipped",
    "Stage",
    "Tmrcas",
    "dataset",
    "figures",
    "machine",
    "measure",
    "note",
    "output_of",
    "peer",
    "print_table",
    "public_data",
    "read_table",
    "read_tmrcas",
    "score_ages",
    "score_tmrcas",
    "scratch",
    "simulated",
    "true_ages",
    "true_tmrcas",
    "verdict",
]
