"""Data sets whose true genealogy is known, made with msprime."""


class SimulationError(Exception):
    """A fault in what the user asked for; the message names it."""
