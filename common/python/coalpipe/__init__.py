"""The Python side of coalpipe: simulation, plots and a reader for the stream."""

__version__ = "0.3.0"
