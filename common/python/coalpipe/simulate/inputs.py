"""Users' genetic maps and size histories."""

import gzip
import math
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import SimulationError
from .population import GeneticMap, History

LEAST_PLINK_RATE = 5e-8  # cM per bp; PLINK maps do not state their unit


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


def is_comment(field: str) -> bool:
    """A spreadsheet's errors, such as #DIV/0!, are not."""
    return field.startswith("#") and not re.fullmatch(r"#([A-Z/0]+[!?]|N/A)", field)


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
    rows = [(number, fields) for number, fields in lines if fields and not is_comment(fields[0])]
    header = rows.pop(0)[1] if rows and not any(map(is_number, rows[0][1])) else []
    if not rows:
        raise SimulationError(f"{path} has no rows")
    return Table(path, [name.lower() for name in header], rows)


def map_columns(table: Table) -> tuple[int | None, int, int]:
    """Where the chromosome, the position and the centimorgans are."""
    if not table.header and len(table.rows[0][1]) == 4:
        return 0, 3, 2  # PLINK
    chromosome, position, distance = (
        [index for index, name in enumerate(table.header) if re.search(pattern, name)]
        for pattern in ("^chr", "^(?!.*cm)(pos|bp)", r"^(?!.*(rate|mb)).*cm")
    )
    if len(position) != 1 or len(distance) != 1:
        raise SimulationError(
            f"{table.path} is not a HapMap, Eagle, SHAPEIT or IMPUTE map with its header, "
            "nor a PLINK map"
        )
    return next(iter(chromosome), None), position[0], distance[0]


def read_map(path: Path) -> GeneticMap:
    table = read_table(path)
    chromosome, position, distance = map_columns(table)
    positions = np.array(table.column(position, "position"))
    centimorgans = np.array(table.column(distance, "genetic position"))
    if np.any(positions % 1) or np.any(np.abs(positions) > 1e12):
        raise SimulationError(f"{path}: column {position + 1} does not hold positions in bp")
    if chromosome is not None and len({f[chromosome] for _, f in table.rows if f[chromosome:]}) > 1:
        raise SimulationError(f"{path} has several chromosomes; give the rows of one")
    backward = np.flatnonzero((np.diff(positions) < 0) | (np.diff(centimorgans) < 0))
    if len(backward):
        raise SimulationError(f"{path}, line {table.rows[backward[0] + 1][0]}: the map goes back")
    if len(np.unique(positions)) < 2:
        raise SimulationError(f"{path}: column {position + 1} does not hold positions in bp")
    if not table.header and np.ptp(centimorgans) < LEAST_PLINK_RATE * np.ptp(positions):
        raise SimulationError(
            f"{path} seems to count Morgans; give centimorgans, or head its columns chr id cM pos"
        )
    knots, first = np.unique(positions.astype(np.int64), return_index=True)
    return GeneticMap(knots, centimorgans[first])


def read_history(path: Path, hints: dict[str, object]) -> History:
    """In any layout that vcf2pairs reads. `hints` are options of tmrca-history, or None."""
    given = [f"--{name}={value}" for name, value in hints.items() if value is not None]
    command = ["tmrca-history", "--headerless", f"--convert={path}", *given]
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, close_fds=False)
    except FileNotFoundError as error:
        raise SimulationError("--demography needs tmrca-history on the PATH") from error
    if done.returncode:
        raise SimulationError(f"cannot use the history in {path}")
    generations, sizes = np.loadtxt(done.stdout.splitlines(), skiprows=1, ndmin=2).T
    return History(generations, sizes)
