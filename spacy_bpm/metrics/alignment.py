"""Compare character offsets in two texts that differ only in their whitespace."""

from collections.abc import Callable
from itertools import accumulate

Offsets = tuple[int, int]


def same_but_for_spacing(first: str, second: str) -> bool:
    # spaCy's augmenters may change letter case on one side of an Example.
    first, second = "".join(first.split()), "".join(second.split())
    return len(first) == len(second) and first.lower() == second.lower()


def offsets_without_spaces(text: str) -> Callable[[int, int], Offsets]:
    """Return a function from offsets in `text` to offsets in `text` with its whitespace removed."""
    before = list(accumulate((not character.isspace() for character in text), initial=0))
    return lambda start, end: (before[start], before[end])
