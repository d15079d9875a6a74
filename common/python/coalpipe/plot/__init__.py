"""Pictures of the tools' tables, made with matplotlib."""


class PlotError(Exception):
    """A fault in what the user asked for; the message names it."""
