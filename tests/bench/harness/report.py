"""Markdown on standard output."""

import math
import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    return f"{names[0] if names else platform.machine()}, {os.cpu_count()} cores."


def note(text: str) -> None:
    print(f"\n{text}", flush=True)


def verdict(holds: bool) -> str:
    return "met" if holds else "**not met**"


def cell(value: object) -> str:
    if value is None or isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, int) or isinstance(value, float) and abs(value) >= 99.95:
        return f"{value:,.0f}"
    return f"{value:#.3g}" if isinstance(value, float) else str(value).replace("|", r"\|")


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers get three significant digits, and None an empty cell."""
    lines = [header, ["---"] * len(header), *rows]
    note(f"### {title}\n\n" + "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines))
