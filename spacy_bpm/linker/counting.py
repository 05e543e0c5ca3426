"""Counts and comparisons that the features of every language are made of."""

import numpy as np

from ..ml.codes import Codebook
from ..util.arrays import Bools, Hashes, Ints, first_match, group_ids, latest, run_starts

OVERLAPS = Codebook("equal only-antecedent only-anaphor fewer more some clash", other="neither")


def count_nearer(marked: Bools, first: Ints) -> Ints:
    """Count, for each pair, the marked pairs among its anaphor's nearer candidates.

    `first` holds, for each pair, the index of its anaphor's first pair.
    """
    before = marked.cumsum() - marked
    return before - before[first]


def repeats(keys: Hashes, doc: Ints) -> tuple[Ints, Ints]:
    """Count the mentions of the Doc that have the same key before each one, and after it."""
    group = group_ids(keys, doc)
    order = group.argsort(kind="stable")
    before = np.empty(len(keys), dtype=np.intp)
    before[order] = np.arange(len(keys)) - latest(run_starts(group[order]))
    return before, np.bincount(group)[group] - before - 1


def overlap(a: Hashes, b: Hashes) -> Ints:
    """Return how the anaphor's bag of bits compares with the antecedent's, as one of OVERLAPS."""
    shared = a & b
    return first_match(
        len(a),
        (a == b, (a > 0) * OVERLAPS["equal"]),
        (a == 0, OVERLAPS["only-antecedent"]),
        (b == 0, OVERLAPS["only-anaphor"]),
        (shared == a, OVERLAPS["fewer"]),
        (shared == b, OVERLAPS["more"]),
        (shared > 0, OVERLAPS["some"]),
        default=OVERLAPS["clash"],
    )
