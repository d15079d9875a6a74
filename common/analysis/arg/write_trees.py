"""Turns the tables that tskit.c sends into .trees files, and sends those back.

tmrca-arg holds this text, and runs it with python3 -c. Each part, either way, follows its size.
"""

import gc
import os
import signal
import sys

sys.path = [folder for folder in sys.path if folder]  # the user's folder may hold any module
os.environ["OPENBLAS_NUM_THREADS"] = "1"
signal.signal(signal.SIGINT, signal.SIG_DFL)
gc.disable()

import json  # noqa: E402
import shutil  # noqa: E402
import tempfile  # noqa: E402
from typing import Any  # noqa: E402

try:
    import numpy as np
    import tskit
except ImportError:
    sys.exit(1)


def receive(row: str) -> Any:
    """The next part, as rows of this NumPy type."""
    lead = sys.stdin.buffer.read(8)
    if not lead:
        os._exit(0)
    return np.frombuffer(sys.stdin.buffer.read(int.from_bytes(lead, "little")), row)


def receive_columns(row: str) -> list[Any]:
    rows = receive(row)
    return [np.ascontiguousarray(rows[name]) for name in rows.dtype.names]


def receive_metadata() -> dict[str, Any]:
    text, ends = receive("i1"), receive("u8")
    return {"metadata": text, "metadata_offset": np.insert(ends, 0, 0)}


def letters(name: str, codes: Any) -> dict[str, Any]:
    return {name: codes.astype("i1"), f"{name}_offset": np.arange(len(codes) + 1, dtype="u8")}


def receive_tables() -> Any:
    tables = tskit.TableCollection(receive("f8")[0])
    tables.time_units = "generations"
    tables.metadata_schema = schema = tskit.MetadataSchema.permissive_json()
    tables.metadata = json.loads(receive("i1").tobytes().decode(errors="replace"))
    tables.provenances.add_row(receive("i1").tobytes().decode(errors="replace"))
    tables.populations.set_columns(**receive_metadata())
    names = receive_metadata()
    tables.individuals.set_columns(np.zeros(len(names["metadata_offset"]) - 1, "u4"), **names)
    time, population, individual = receive_columns("f8,i4,i4")
    tables.nodes.set_columns((individual >= 0).astype("u4"), time, population, individual)
    tables.edges.set_columns(*receive_columns("f8,f8,i4,i4"))
    position, state = receive_columns("f8,u8")
    tables.sites.set_columns(position, **letters("ancestral_state", state), **receive_metadata())
    site, node, parent, state = receive_columns("i4,i4,i4,u4")
    tables.mutations.set_columns(site, node, parent=parent, **letters("derived_state", state))
    for table in (tables.populations, tables.individuals, tables.sites):
        table.metadata_schema = schema
    return tables


def send_file(tables: Any) -> None:
    tables.sort()
    with tempfile.TemporaryFile() as file:
        tables.tree_sequence().dump(file)
        sys.stdout.buffer.write(file.seek(0, os.SEEK_END).to_bytes(8, "little"))
        file.seek(0)
        shutil.copyfileobj(file, sys.stdout.buffer)
    sys.stdout.buffer.flush()


try:
    print("tskit", flush=True)
    while True:
        send_file(receive_tables())
except BrokenPipeError:
    os._exit(1)
except Exception as error:
    sys.exit(f"tmrca-arg: tskit: {type(error).__name__}: {error}")
