#!/usr/bin/env python3
"""Simulate association statistics of traits whose effect sizes depend on an annotation.

Every common SNP has a normal effect, with a variance in proportion to 1 + tau* x, where x is the
annotation in standard deviations. The cohort has the panel's LD, and chromosomes are independent.
"""

import argparse
import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Chromosome:
    """Its common SNPs. Each row of genotypes has mean 0 and length 1."""

    ids: list[str]
    genotypes: Values
    annotation: Values


def read_chromosome(vcf: str, annot: str) -> Chromosome:
    """From a VCF as coalpipe-simulate writes it, and the last column of its .annot.gz."""
    with gzip.open(vcf, "rb") as file:
        calls = [line.split(b"\t", 9)[9] for line in file if not line.startswith(b"#")]
    alleles = np.frombuffer(b"".join(calls), np.uint8)[::2].reshape(len(calls), -1, 2) - ord("0")
    copies = alleles.sum(axis=2, dtype=float)
    common = np.flatnonzero(abs(copies.mean(axis=1) / 2 - 0.5) < 0.45 - 1e-9)
    centred = copies[common] - copies[common].mean(axis=1, keepdims=True)
    with gzip.open(annot, "rt") as text:
        rows = [line.split() for line in text][1:]
    return Chromosome(
        [rows[index][2] for index in common],
        centred / np.linalg.norm(centred, axis=1, keepdims=True),
        np.array([float(rows[index][-1]) for index in common]),
    )


def z_scores(chromosomes: list[Chromosome], options: argparse.Namespace) -> Values:
    """SNPs by traits: sqrt(N) R beta, plus noise of covariance R."""
    random = np.random.default_rng(options.seed)
    annotation = np.concatenate([chromosome.annotation for chromosome in chromosomes])
    blocks = []
    for chromosome in chromosomes:
        snps, people = chromosome.genotypes.shape
        relative = np.maximum(1 + options.tau_star * chromosome.annotation / annotation.std(), 0)
        deviation = np.sqrt(options.people * options.h2 * relative / len(annotation))
        effects = deviation[:, None] * random.normal(size=(snps, options.traits))
        noise = random.normal(size=(people, options.traits))
        blocks.append(chromosome.genotypes @ (chromosome.genotypes.T @ effects + noise))
    return np.vstack(blocks)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", help="of the PREFIX.N.sumstats that are written")
    parser.add_argument("--vcf", required=True, help="@ stands for the chromosome")
    parser.add_argument("--annot", required=True, help="@ stands for the chromosome")
    parser.add_argument("--chromosomes", type=int, required=True, help="numbered from 1")
    parser.add_argument("--tau-star", type=float, default=0)
    parser.add_argument("--h2", type=float, default=0.3)
    parser.add_argument("--people", type=int, default=10_000)
    parser.add_argument("--traits", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    chromosomes = [
        read_chromosome(options.vcf.replace("@", name), options.annot.replace("@", name))
        for name in map(str, range(1, options.chromosomes + 1))
    ]
    ids = [name for chromosome in chromosomes for name in chromosome.ids]
    row = f"%s\t%.3f\t{options.people}\n"
    for trait, z in enumerate(z_scores(chromosomes, options).T, 1):
        text = "".join(row % cells for cells in zip(ids, z.tolist(), strict=True))
        Path(f"{options.prefix}.{trait}.sumstats").write_text("SNP\tZ\tN\n" + text)


if __name__ == "__main__":
    main()
