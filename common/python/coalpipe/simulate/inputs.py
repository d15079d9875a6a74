"""Users' genetic maps and size histories."""

import gzip
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import SimulationError
from .population import GeneticMap, History


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]  # in lower case; empty if there is none
    rows: list[tuple[int, list[str]]]  # line numbers and fields

    def column(self, index: int, what: str) -> list[float]:
        values = []
        for line, fields in self.rows:
            if index >= len(fields) or not is_number(fields[index]):
                raise SimulationError(f"{self.path}, line {line}: the {what} is not a number")
            values.append(float(fields[index]))
        return values


def is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def split(line: str) -> list[str]:
    """At blanks, or else at semicolons or commas."""
    fields = re.split(r"\s*[;,]\s+|\s+", line.strip())
    if len(fields) == 1:
        fields = fields[0].split(";" if ";" in line else ",")
    return [field.strip('"') for field in fields if field]


def read_table(path: Path) -> Table:
    opener = gzip.open if path.suffix in (".gz", ".bgz") else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            lines = [(number, split(line)) for number, line in enumerate(file, 1)]
    except (UnicodeDecodeError, EOFError, gzip.BadGzipFile) as error:
        raise SimulationError(f"{path} is not whole UTF-8 text: {error}") from error
    rows = [(number, fields) for number, fields in lines if fields and fields[0][:1] != "#"]
    header = rows.pop(0)[1] if rows and not any(map(is_number, rows[0][1])) else []
    if not rows:
        raise SimulationError(f"{path} has no rows")
    return Table(path, [name.lower() for name in header], rows)


def map_columns(table: Table) -> tuple[int | None, int, int]:
    """Where the chromosome, the position and the centimorgans are."""
    width = len(table.rows[0][1])
    names = [*table.header, "", ""]
    if width == 4 and not table.header:
        return 0, 3, 2  # PLINK
    if width == 4 and names[1].startswith("pos"):
        return 0, 1, 3  # HapMap and Eagle
    if width == 3 and names[1].startswith("chr"):
        return 1, 0, 2  # SHAPEIT
    if width == 3 and "rate" in names[1]:
        return None, 0, 2  # IMPUTE
    raise SimulationError(
        f"{table.path} is not a HapMap, Eagle, SHAPEIT or IMPUTE map with its header, "
        "nor a PLINK map"
    )


def read_map(path: Path) -> GeneticMap:
    table = read_table(path)
    chromosome, position, distance = map_columns(table)
    positions = np.array(table.column(position, "position")).astype(np.int64)
    centimorgans = np.array(table.column(distance, "genetic position"))
    if chromosome is not None and len({fields[chromosome] for _, fields in table.rows}) > 1:
        raise SimulationError(f"{path} has several chromosomes; give the rows of one")
    backward = np.flatnonzero((np.diff(positions) < 0) | (np.diff(centimorgans) < 0))
    if len(backward):
        raise SimulationError(f"{path}, line {table.rows[backward[0] + 1][0]}: the map goes back")
    knots, first = np.unique(positions, return_index=True)
    return GeneticMap(knots, centimorgans[first])


def read_history(path: Path) -> History:
    table = read_table(path)
    if any(len(fields) != 2 for _, fields in table.rows):
        raise SimulationError(f"{path} must have two columns: generation and diploid size")
    if table.header and "year" in table.header[0]:
        raise SimulationError(f"{path} counts years; give generations")
    generations = np.array(table.column(0, "generation"))
    sizes = np.array(table.column(1, "size"))
    if generations[0] != 0 or np.any(np.diff(generations) <= 0):
        raise SimulationError(f"{path}: generations must increase from 0")
    if np.any(sizes <= 0):
        raise SimulationError(f"{path}: sizes must be positive")
    haploid = ".demo" in path.suffixes or "haploid" in "".join(table.header)
    return History(generations, sizes / 2 if haploid else sizes)
