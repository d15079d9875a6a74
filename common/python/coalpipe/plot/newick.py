"""Reading a tree in Newick notation, of any depth."""

import re
from dataclasses import dataclass

from . import PlotError

TOKEN = re.compile(r"\s*(?:\[[^]]*\]|([(),;])|:\s*([^\s(),;[]+)|'((?:[^']|'')*)'|([^\s(),:;[']+))")


@dataclass
class Node:
    parent: int  # -1 for the root
    name: str = ""
    length: float = 0
    is_leaf: bool = True


def parse_newick(text: str) -> list[Node]:
    """Parents come before their children, and leaves from left to right."""
    nodes, current, at = [Node(-1)], 0, 0
    while (token := TOKEN.match(text, at)) and token[1] != ";":
        mark, length, quoted, bare = token.groups()
        at = token.end()
        if mark in (",", ")"):
            current = nodes[current].parent
            if current < 0:
                break
        if mark in ("(", ","):
            nodes[current].is_leaf = False
            nodes.append(Node(current))
            current = len(nodes) - 1
        elif length:
            try:
                nodes[current].length = float(length)
            except ValueError:
                break
        elif quoted or bare:
            nodes[current].name = quoted.replace("''", "'") if quoted else bare
    if not token or token[1] != ";" or current != 0 or len(nodes) < 3:
        raise PlotError(f"the tree is not whole Newick, at its character {at + 1}")
    return nodes
