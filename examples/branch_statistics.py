"""Diversity by branches and by sites in ten windows, and a picture of the middle tree.

usage: branch_statistics.py FILE.trees TREE.svg
"""

import json
import sys

import numpy as np
import tskit

ts = tskit.load(sys.argv[1])
mu = json.loads(ts.provenance(0).record)["parameters"]["mutation_rate"]

# A branch statistic is what the site statistic is expected to be, over the mutation rate.
windows = np.linspace(0, ts.sequence_length, 11).round()
by_branches = mu * ts.diversity(windows=windows, mode="branch")
by_sites = ts.diversity(windows=windows, mode="site")
print("start\tend\tby_branches\tby_sites")
for row in zip(windows[:-1] + 1, windows[1:], by_branches, by_sites, strict=True):
    print("{:.0f}\t{:.0f}\t{:.3g}\t{:.3g}".format(*row))

labels = {
    node: f"{individual.metadata['name']}.{copy}"
    for individual in ts.individuals()
    for copy, node in enumerate(individual.nodes)
}
ts.at(ts.site(ts.num_sites // 2).position).draw_svg(
    path=sys.argv[2],
    size=(32 * ts.num_samples, 400),
    node_labels=labels,
    mutation_labels={},
    y_axis=True,
    y_ticks=range(0, int(ts.max_root_time), 10_000),
    style=".lab {font-size: 10px}",
)
