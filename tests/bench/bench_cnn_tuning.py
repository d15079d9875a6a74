"""What fine-tuning gains over the general model, by examples/train-model.sh on two cores."""

from argparse import Namespace

from bench_cnn import HEADER, cells, scores
from harness import ROOT, measure, print_table, scratch, simulated

SETTINGS = {
    "gene conversion": (10_000, {"gene_conversion": 4e-8, "tract_length": 300}),
    "Beta-coalescent": (50_000, {"beta": 1.5}),
}
POPULATION = {"haplotypes": 300, "mu": 1.65e-8, "rec": 1e-8}


def run(options: Namespace) -> None:
    replicates, minutes = (4, 0.05) if options.quick else (80, 0.5)
    rows = []
    for name, (ne, process) in SETTINGS.items():
        data = simulated(
            "tuning", options.seeds[0], ne=ne, length=5_000_000, **POPULATION, **process
        )
        words = [
            f"--{key.replace('_', '-')}={value}" for key, value in (POPULATION | process).items()
        ]
        with scratch() as work:
            history, model = work / "history.tsv", work / "tuned.model"
            history.write_text(f"generation\tdiploid_size\n0\t{ne}\n")
            settings = [f"REPLICATES={replicates}", f"MINUTES={minutes}", "THREADS=2"]
            script = ROOT / "examples" / "train-model.sh"
            cost = measure(["env", *settings, script, history, model, *words])
            rows.append([name, "general", None, *cells(scores(data, "cnn-tmrca"))])
            rows.append(
                [name, "tuned", cost.wall, *cells(scores(data, ["cnn-tmrca", "-m", model]))]
            )
    print_table("Fine-tuning", ["Setting", "Model", "Wall s, simulation included", *HEADER], rows)
