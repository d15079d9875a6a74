"""Reading the tools' tables, and choosing rows by place."""

import gzip
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pandas as pd

from . import PlotError

TEXT_COLUMNS = (
    *("chrom", "hap_a", "hap_b", "haplotype", "population"),
    *("id", "allele", "carrier", "class", "status"),
)


def read_text(path: str) -> str:
    """All of a small file, plain or gzip, or of standard input."""
    data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    try:
        return (gzip.decompress(data) if path.endswith(".gz") else data).decode("utf-8-sig")
    except (ValueError, EOFError) as error:
        raise PlotError(f"{path} is not text: {error}") from error


def read_table(path: str, numbers: Sequence[str], texts: Sequence[str] = ()) -> pd.DataFrame:
    """A table that has these columns. Only in `numbers` does NA mean no value."""
    return parse_table(sys.stdin.buffer if path == "-" else path, path, numbers, texts)


def parse_table(
    source: str | IO[Any], path: str, numbers: Sequence[str], texts: Sequence[str]
) -> pd.DataFrame:
    name = "standard input" if path == "-" else path
    try:
        table = pd.read_csv(
            source,
            sep="\t",
            dtype=dict.fromkeys([*TEXT_COLUMNS, *texts], str),
            keep_default_na=False,
            na_values={column: ["NA", ""] for column in numbers},
            index_col=False,
            low_memory=False,
        )
    except (ValueError, EOFError) as error:
        raise PlotError(f"{name} is not a tab-separated table: {str(error).strip()}") from error
    if table.empty:
        raise PlotError(f"{name} has no rows")
    if str(table.iloc[-1, 0]).startswith("INCOMPLETE:"):
        raise PlotError(f"{name} is incomplete: the tool that wrote it failed")
    for column in [*texts, *numbers]:
        if column not in table:
            raise PlotError(f"{name} has no column called {column}")
    return with_numbers(table, numbers)


def with_numbers(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Make numbers of those of the columns that the table has."""
    for column in columns:
        if column in table and not pd.api.types.is_numeric_dtype(table[column]):
            try:
                table[column] = table[column].replace({"NA": "nan", "": "nan"}).astype(float)
            except ValueError as error:
                raise PlotError(f"column {column} does not hold numbers: {error}") from error
    return table


def split_name(text: str) -> tuple[str, str]:
    """NAME=PATH, or a PATH that is named after itself."""
    name, equals, path = text.partition("=")
    if equals and not Path(text).exists():
        return name, path
    return Path(text).name.split(".")[0], text


def read_series(
    sources: Sequence[str], numbers: Sequence[str], texts: Sequence[str] = ()
) -> dict[str, pd.DataFrame]:
    """Tables by name; if names would repeat, they are the paths."""
    named = [split_name(source) for source in sources]
    distinct = len({name for name, _ in named}) == len(named)
    return {name if distinct else path: read_table(path, numbers, texts) for name, path in named}


def split_series(series: dict[str, pd.DataFrame], column: str) -> dict[str, pd.DataFrame]:
    """Split each table that has the column by its values."""
    parts = {}
    for name, table in series.items():
        if column not in table:
            parts[name] = table
            continue
        for value, part in table.groupby(column, sort=False):
            parts[f"{name}, {value}" if len(series) > 1 else str(value)] = part
    return parts


def contig_key(name: str) -> str:
    return re.sub("^chr", "", name, flags=re.IGNORECASE)


@dataclass(frozen=True)
class Region:
    contig: str
    start: float = 1
    end: float = float("inf")

    @staticmethod
    def parse(text: str) -> "Region":
        found = re.fullmatch(r"(.+):(\d[\d,]*)(-(\d[\d,]*)?)?", text)
        if not found:
            return Region(text)
        start = float(found[2].replace(",", ""))
        end = float((found[4] or "inf").replace(",", "")) if found[3] else start
        return Region(found[1], start, end)


def rows_in(table: pd.DataFrame, text: str | None, first: str, last: str) -> pd.DataFrame:
    """The rows whose columns from `first` to `last` overlap the region, if one is given."""
    if text is None:
        return table
    region = Region.parse(text)
    names = [
        name for name in table["chrom"].unique() if contig_key(name) == contig_key(region.contig)
    ]
    inside = (
        table["chrom"].isin(names) & (table[last] >= region.start) & (table[first] <= region.end)
    )
    return table[inside]


def one_position(whole: pd.DataFrame, text: str | None, column: str) -> pd.DataFrame:
    """The rows at the position given, or at the table's only one."""
    table = rows_in(with_numbers(whole, [column]), text, column, column)
    if len(table[["chrom", column]].drop_duplicates()) != 1:
        example = f"{whole['chrom'].iloc[0]}:{whole[column].iloc[0]}"
        raise PlotError(f"choose one of the table's positions, as in -p {example}")
    return table
