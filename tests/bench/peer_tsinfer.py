"""tsinfer and tsdate with their defaults, for the Python that has them.

peer_tsinfer.py samples VCF LENGTH SAMPLES    converts a VCF whose REF is ancestral
peer_tsinfer.py trees SAMPLES MU OUT          infers and dates
"""

import os
import sys

import tsinfer


def write_samples(vcf, length, path):
    from cyvcf2 import VCF

    with tsinfer.SampleData(sequence_length=float(length), path=path) as samples:
        for site in VCF(vcf):
            alleles = site.genotype.array()[:, :2].ravel()
            samples.add_site(site.POS - 1, alleles, [site.REF, *site.ALT])


def write_trees(path, mu, out):
    os.environ["TSDATE_ENABLE_NUMBA_CACHE"] = "1"  # or every run compiles it anew
    import tsdate

    inferred = tsdate.preprocess_ts(tsinfer.infer(tsinfer.load(path)))
    tsdate.date(inferred, mutation_rate=float(mu)).dump(out)


if __name__ == "__main__":
    {"samples": write_samples, "trees": write_trees}[sys.argv[1]](*sys.argv[2:])
