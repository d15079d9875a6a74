"""check_trees.py FILE.trees STEM: the file holds what the text tables STEM.*.txt do.

Prints a row for each sample node (individual, population, time), and the ratio of branch diversity
to site diversity.
"""

import json
import sys

import tskit

ts = tskit.load(sys.argv[1])
names = ["nodes", "edges", "sites", "mutations", "individuals", "populations"]
text = tskit.load_text(
    **{name: open(f"{sys.argv[2]}.{name}.txt") for name in names},  # noqa: SIM115
    sequence_length=ts.sequence_length,
)
for name in names:
    ours, theirs = (getattr(each.tables, name).asdict() for each in (ts, text))
    for column in ours.keys() - {"metadata_schema"}:
        assert ours[column].tobytes() == theirs[column].tobytes(), (name, column)

record = json.loads(ts.provenance(0).record)
tskit.validate_provenance(record)
assert record["parameters"]["commands"][-1].startswith("tmrca-arg")
assert ts.time_units == "generations" and ts.metadata["contig"] and ts.site(0).metadata["id"]
for node in map(ts.node, ts.samples()):
    population = ts.population(node.population).metadata["name"] if node.population >= 0 else "NA"
    print(ts.individual(node.individual).metadata["name"], population, f"{node.time:g}", sep="\t")
print(record["parameters"]["mutation_rate"] * ts.diversity(mode="branch") / ts.diversity())
