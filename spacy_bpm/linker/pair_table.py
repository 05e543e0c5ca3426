"""Fill a language's feature templates with the values of mentions and pairs, and name them.

In a template, `a.` marks a column of the anaphor, `b.` one of the candidate antecedent, and a
bare name a relation between the two.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ml.candidates import NULL, Pairs
from ..ml.templates import FeatureBlock, Templates
from ..util.arrays import Bools, Ints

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
