"""The conversions around Threads, for the Python that has it.

peer_threads.py pgen VCF PREFIX           writes PREFIX.pgen and PREFIX.pvar
peer_threads.py trees ARGN PREFIX OUT     writes the tree sequence in coalpipe's coordinates
"""

import sys
from pathlib import Path

import arg_needle_lib
import numpy as np
import pgenlib
from cyvcf2 import VCF


def write_pgen(vcf, prefix):
    records = [(site.POS, site.genotype.array()[:, :2].ravel()) for site in VCF(vcf)]
    samples, name = len(records[0][1]) // 2, f"{prefix}.pgen".encode()
    with pgenlib.PgenWriter(name, samples, len(records), hardcall_phase_present=True) as writer:
        for _, alleles in records:
            writer.append_alleles(alleles.astype(np.int32), all_phased=True)
    Path(f"{prefix}.pvar").write_text("".join(f"1\t{p}\tv{p}\tA\tC\n" for p, _ in records))


def write_trees(argn, prefix, out):
    """Threads counts from the first site."""
    first = int(np.loadtxt(f"{prefix}.pvar", usecols=1)[0]) - 1
    tables = arg_needle_lib.arg_to_tskit(arg_needle_lib.deserialize_arg(argn)).dump_tables()
    tables.sequence_length += first
    tables.edges.left += first
    tables.edges.right += first
    tables.tree_sequence().dump(out)


if __name__ == "__main__":
    {"pgen": write_pgen, "trees": write_trees}[sys.argv[1]](*sys.argv[2:])
