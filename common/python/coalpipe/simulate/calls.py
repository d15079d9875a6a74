"""Genotypes as a VCF holds them."""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import tskit
from numpy.typing import NDArray

from . import SimulationError
from .population import Integers

MISSING = 2


@dataclass(frozen=True)
class Calls:
    """One row for each site. REF is the ancestral allele unless `swapped`."""

    positions: Integers  # 1-based
    alleles: NDArray[np.str_]  # ancestral and derived
    derived: NDArray[np.uint8]  # for each haplotype 0, 1 or MISSING
    polarised: NDArray[np.bool_]  # whether INFO/AA is written
    swapped: NDArray[np.bool_]
    percent: NDArray[np.uint8] | None = None  # the imputed chance of the derived allele
    misled: NDArray[np.bool_] | None = None  # where INFO/AA names the derived allele
    typed: NDArray[np.bool_] | None = None  # in imputed data, the sites of the array

    @staticmethod
    def from_trees(trees: tskit.TreeSequence) -> "Calls":
        """Each site must have one mutation."""
        sites = trees.num_sites
        derived = np.empty((sites, trees.num_samples), np.uint8)
        alleles = []
        for row, variant in enumerate(trees.variants(copy=False, isolated_as_missing=False)):
            derived[row] = variant.genotypes
            alleles.append(variant.alleles[:2])
        return Calls(
            trees.sites_position.astype(np.int64) + 1,
            np.array(alleles, np.str_).reshape(sites, 2),
            derived,
            np.ones(sites, bool),
            np.zeros(sites, bool),
        )

    def at(self, sites: Integers) -> "Calls":
        columns = {name: rows for name, rows in vars(self).items() if rows is not None}
        return Calls(**{name: rows[sites] for name, rows in columns.items()})

    def minor_counts(self) -> tuple[Integers, Integers]:
        """Copies of the rarer allele, and haplotypes with a call."""
        carriers, others = (np.count_nonzero(self.derived == k, axis=1) for k in (1, 0))
        return np.minimum(carriers, others), carriers + others

    def of(self, haplotypes: slice) -> "Calls":
        return replace(self, derived=self.derived[:, haplotypes])


def vcf_header(calls: Calls, contig: str, length: int, prefix: str, scaffold: int) -> str:
    lengths = {f"{contig}_{i}": scaffold for i in range(-(-length // scaffold))} if scaffold else {}
    lines = [
        "##fileformat=VCFv4.2",
        "##source=coalpipe-simulate",
        *(
            f"##contig=<ID={name},length={bp}>"
            for name, bp in (lengths or {contig: length}).items()
        ),
        '##INFO=<ID=AA,Number=1,Type=String,Description="Ancestral allele">',
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
    ]
    if calls.percent is not None:
        lines.append('##INFO=<ID=IMP,Number=0,Type=Flag,Description="Imputed marker">')
        lines += [
            f'##FORMAT=<ID=AP{copy},Number=A,Type=Float,Description="Chance of ALT, copy {copy}">'
            for copy in (1, 2)
        ]
    samples = [f"{prefix}{sample}" for sample in range(calls.derived.shape[1] // 2)]
    fixed = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
    return "\n".join([*lines, "\t".join(fixed + samples), ""])


def vcf_records(calls: Calls, contig: str, scaffold: int) -> Iterator[bytes]:
    """The samples' columns have one width, so each row is written into the same template."""
    symbols = np.frombuffer(b"01.10.", np.uint8).reshape(2, 3)
    decimals = np.array([list(b"%.2f" % (percent / 100)) for percent in range(101)], np.uint8)
    keys, cell = ("GT", b"\t0|0") if calls.percent is None else ("GT:AP1:AP2", b"\t0|0:0.00:0.00")
    cells = np.tile(np.frombuffer(cell, np.uint8), (calls.derived.shape[1] // 2, 1))
    for site, (ancestral, derived) in enumerate(calls.alleles.tolist()):
        swapped = int(calls.swapped[site])
        ref, alt = (derived, ancestral) if swapped else (ancestral, derived)
        cells[:, 1:4:2] = symbols[swapped][calls.derived[site]].reshape(-1, 2)
        if calls.percent is not None:
            text = decimals[100 - calls.percent[site] if swapped else calls.percent[site]]
            cells[:, 5:9], cells[:, 10:14] = text[0::2], text[1::2]
        named = derived if calls.misled is not None and calls.misled[site] else ancestral
        info = [f"AA={named}"] if calls.polarised[site] else []
        if calls.typed is not None and not calls.typed[site]:
            info.append("IMP")
        part, offset = divmod(calls.positions[site] - 1, scaffold or 2**62)
        fixed = f"{contig}_{part}" if scaffold else contig
        fixed += f"\t{offset + 1}\tv{site}\t{ref}\t{alt}\t.\tPASS"
        yield f"{fixed}\t{';'.join(info) or '.'}\t{keys}".encode() + cells.tobytes() + b"\n"


def write_vcf(
    path: Path,
    calls: Calls,
    contig: str,
    length: int,
    prefix: str = "S",
    scaffold: int = 0,
    level: int = -1,
) -> None:
    """With `scaffold`, the contig is cut into many of that length."""
    with path.open("wb") as file:
        try:
            bgzip = subprocess.Popen(
                ["bgzip", "-l", str(level)], stdin=subprocess.PIPE, stdout=file
            )
        except FileNotFoundError as error:
            raise SimulationError("bgzip was not found; Debian has it in tabix") from error
        with bgzip:
            assert bgzip.stdin
            bgzip.stdin.write(vcf_header(calls, contig, length, prefix, scaffold).encode())
            bgzip.stdin.writelines(vcf_records(calls, contig, scaffold))
    if bgzip.returncode:
        raise SimulationError("bgzip could not write the VCF")
