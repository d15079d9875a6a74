"""Imputation from a reference panel, by Beagle 5."""

import gzip
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from . import SimulationError
from .calls import Calls, write_vcf
from .population import GeneticMap


def beagle_command(beagle: str) -> list[str]:
    command = ["java", "-jar", beagle] if beagle.endswith(".jar") else [beagle]
    if not shutil.which(command[0]):
        raise SimulationError(f"{command[0]} was not found; install Beagle 5, or give --beagle")
    return command


def read_imputed(path: Path, panel: Calls, array: Calls) -> Calls:
    shape = len(panel.positions), array.derived.shape[1]
    derived, percent = np.empty(shape, np.uint8), np.empty(shape, np.uint8)
    with gzip.open(path, "rt") as file:
        records = (line.rstrip().split("\t") for line in file if line[0] != "#")
        for site, (_, fields) in enumerate(zip(panel.positions, records, strict=True)):
            keys = fields[8].split(":")
            values = ":".join(fields[9:]).split(":")
            derived[site] = "|".join(values[:: len(keys)]).split("|")
            percent[site] = 100 * derived[site]
            for copy, key in enumerate(("AP1", "AP2")):
                if key in keys:
                    chances = np.array(values[keys.index(key) :: len(keys)], float)
                    percent[site, copy::2] = np.rint(100 * chances)
    typed = np.isin(panel.positions, array.positions)
    return replace(panel, derived=derived, percent=percent, typed=typed)


def impute(array: Calls, panel: Calls, genetic_map: GeneticMap, beagle: str, seed: int) -> Calls:
    """The array's samples at the panel's sites, which must include the array's."""
    length = int(genetic_map.knots[-1])
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        write_vcf(work / "array.vcf.gz", array, "1", length)
        write_vcf(work / "panel.vcf.gz", panel, "1", length, prefix="R")
        knots = zip(genetic_map.knots + 1, genetic_map.centimorgans, strict=True)
        (work / "plink.map").write_text("".join(f"1\t.\t{cm:.8f}\t{bp}\n" for bp, cm in knots))
        files = {"gt": "array.vcf.gz", "ref": "panel.vcf.gz", "map": "plink.map", "out": "imputed"}
        command = beagle_command(beagle) + [f"{key}={work / file}" for key, file in files.items()]
        command += ["ap=true", "nthreads=1", f"seed={seed}"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode:
            raise SimulationError(f"Beagle failed:\n{(run.stderr or run.stdout).strip()}")
        return read_imputed(work / "imputed.vcf.gz", panel, array)
