"""Fill a language's feature templates with the values of mentions and pairs, and name them.

In a template, `a.` marks a column of the anaphor, `b.` one of the candidate antecedent, and a
bare name a relation between the two.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ml.candidates import NULL, Pairs
from ..ml.codes import Codebook
from ..ml.templates import FeatureBlock, Templates
from ..util.arrays import Bools, Hashes, Ints, first_match, group_ids, latest, run_starts

# For each column: what it is called, and the names of its values, or None where they are words.
Labels = Mapping[str, tuple[str, Sequence[str] | None]]
_SIDES = {"a": "mention ", "b": "antecedent ", "": ""}


class Scope(NamedTuple):
    """A set of templates, and the pairs that it scores."""

    templates: Templates
    anaphors: Bools
    # From anaphors and antecedents to their relations. None where the pairs are the null ones.
    relate: Callable[[Ints, Ints], Mapping[str, Ints]] | None


class PairTable:
    """Computes the features of any block of pairs. Each pair must be in exactly one scope."""

    def __init__(self, columns: Mapping[str, Ints], scopes: Sequence[Scope]) -> None:
        self._columns = {name: column.astype(np.uint32) for name, column in columns.items()}
        self._scopes = scopes

    def __call__(self, pairs: Pairs) -> list[FeatureBlock]:
        return [
            FeatureBlock(templates, which, templates.hashes(table))
            for templates, which, table in self.values(pairs)
        ]

    def values(self, pairs: Pairs) -> list[tuple[Templates, Ints, NDArray[np.uint32]]]:
        """Return each set of templates, the pairs that it scores, and their values unhashed."""
        null = pairs.antecedent == NULL
        found = []
        for templates, anaphors, relate in self._scopes:
            which = (anaphors[pairs.anaphor] & (null == (relate is None))).nonzero()[0]
            if not len(which):
                continue
            a, b = pairs.anaphor[which], pairs.antecedent[which]
            relations = relate(a, b) if relate else {}
            table = np.empty((len(templates.columns), len(which)), dtype=np.uint32)
            for row, name in enumerate(templates.columns):
                side, _, column = name.rpartition(".")
                if side:
                    self._columns[column].take(a if side == "a" else b, out=table[row], mode="clip")
                else:
                    table[row] = relations[name]
            found.append((templates, which, table))
        return found


def name_feature(
    labels: Labels, values: Mapping[str, int], word: Callable[[int], str] = str
) -> str:
    """Return a readable name for one feature. `word` spells out a value that stands for a word."""
    parts = []
    for column, value in values.items():
        side, _, name = column.rpartition(".")
        title, names = labels[name]
        parts.append(f"{_SIDES[side]}{title}={names[value] if names else word(value)}")
    return ", ".join(parts)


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
