"""Read texts with their chains written in, as in "{Greta|1} phoned {{her|1} dentist|2}."."""

import re
from pathlib import Path

Bounds = tuple[int, int]


def parse_markup(markup: str) -> tuple[str, list[list[Bounds]]]:
    """Return the plain text and its chains, each a list of (start, end) in characters.

    The chains are in the order of their first mentions.
    """
    text = ""
    opened: list[int] = []
    chains: dict[str, list[Bounds]] = {}
    for piece in re.split(r"(\{|\|\w+\})", markup):
        if piece == "{":
            opened.append(len(text))
        elif re.fullmatch(r"\|\w+\}", piece):
            if not opened:
                raise ValueError(f"A mention is closed but never opened in {markup!r}")
            chains.setdefault(piece[1:-1], []).append((opened.pop(), len(text)))
        else:
            text += piece
    if opened:
        raise ValueError(f"A mention is opened but never closed in {markup!r}")

    def outer_first(bounds: Bounds) -> Bounds:
        return bounds[0], -bounds[1]

    ordered = [sorted(chain, key=outer_first) for chain in chains.values()]
    return text, sorted(ordered, key=lambda chain: outer_first(chain[0]))


def read_cases(path: Path) -> list[list[str]]:
    """Return the rows of a tab-separated file, without its comments and blank lines."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
