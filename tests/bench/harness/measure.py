"""Running pipes, and what they cost."""

import io
import os
import shlex
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from .places import scratch

Stage = str | Sequence[object]  # a command line without shell syntax, or its words
FILTER = ["gsmc-forward", "gsmc-backward"]


@dataclass(frozen=True)
class Cost:
    name: str
    cpu: float  # seconds, user and system
    wall: float
    memory: float  # peak resident MB; for a pipe, that of its largest stage
    stages: list["Cost"] = field(default_factory=list)


def words(stage: Stage) -> list[str]:
    return shlex.split(stage) if isinstance(stage, str) else [str(word) for word in stage]


def run_once(commands: list[list[str]], output: Path, cwd: Path | None, work: Path) -> Cost:
    processes: list[subprocess.Popen[bytes]] = []
    with output.open("wb") as sink, (work / "messages").open("wb") as messages:
        start = time.perf_counter()
        for index, command in enumerate(commands):
            source = processes[-1].stdout if processes else None
            # Through GNU time, because a child of Python would inherit Python's peak memory.
            timed = ["time", "--quiet", "--format=%M", f"--output={work / str(index)}", *command]
            into = sink if index == len(commands) - 1 else subprocess.PIPE
            stdin = source or subprocess.DEVNULL
            processes.append(
                subprocess.Popen(timed, stdin=stdin, stdout=into, stderr=messages, cwd=cwd)
            )
            if source:
                source.close()
        seconds = []
        for process in processes:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            seconds.append(usage.ru_utime + usage.ru_stime)
        wall = time.perf_counter() - start
    if any(process.returncode for process in processes):
        said = (work / "messages").read_text(errors="replace")[-2000:]
        raise RuntimeError(f"{' | '.join(map(shlex.join, commands))} failed:\n{said}")
    stages = [
        Cost(Path(command[0]).name, cpu, wall, int((work / str(index)).read_text()) * 1024 / 1e6)
        for index, (command, cpu) in enumerate(zip(commands, seconds, strict=True))
    ]
    name = " | ".join(stage.name for stage in stages)
    return Cost(name, sum(seconds), wall, max(stage.memory for stage in stages), stages)


def measure(
    *stages: Stage, output: Path | None = None, repeats: int = 1, cwd: Path | None = None
) -> Cost:
    """Run a pipe into `output`, or into nothing. Of several runs, the median by CPU time."""
    commands = [words(stage) for stage in stages]
    with scratch() as work:
        costs = [run_once(commands, output or Path(os.devnull), cwd, work) for _ in range(repeats)]
    return sorted(costs, key=lambda cost: cost.cpu)[(repeats - 1) // 2]


def output_of(*stages: Stage) -> bytes:
    with scratch() as work:
        measure(*stages, output=work / "output")
        return (work / "output").read_bytes()


def read_table(*stages: Stage) -> pd.DataFrame:
    """The tab-separated table that a pipe prints."""
    return pd.read_csv(io.BytesIO(output_of(*stages)), sep="\t")
