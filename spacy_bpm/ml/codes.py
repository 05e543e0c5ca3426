"""Turn labels, words and quantities into small integer codes that have readable names."""

import numpy as np
from spacy.strings import get_string_id

from ..util.arrays import Bools, Hashes, Ints


class Codebook:
    """A codebook numbers the space-separated `names` from 1. Every other string has the code 0."""

    def __init__(self, names: str, *, other: str = "other") -> None:
        self.names = (other, *dict.fromkeys(names.split()))
        self._codes = {name: code for code, name in enumerate(self.names)}
        ids = np.array([get_string_id(name) for name in self.names[1:]], dtype=np.uint64)
        self._order = ids.argsort()
        self._sorted_ids = ids[self._order]
        self._masks: dict[str, Bools] = {}

    def __getitem__(self, name: str) -> int:
        return self._codes[name]

    def encode(self, string_ids: Hashes) -> Ints:
        """Return the code for each of spaCy's string ids."""
        place = self._sorted_ids[:-1].searchsorted(string_ids)
        return (self._order[place] + 1) * (self._sorted_ids[place] == string_ids)

    def among(self, codes: Ints, names: str) -> Bools:
        """Return a mask of the codes that stand for one of the space-separated names."""
        if names not in self._masks:
            self._masks[names] = self.table({1: names}).astype(bool)
        return self._masks[names][codes]

    def table(self, names_by_value: dict[int, str], default: int = 0) -> Ints:
        """Return an array that maps each code to the value that its name is listed under."""
        table = np.full(len(self.names), default)
        for value, names in names_by_value.items():
            table[[self[name] for name in names.split()]] = value
        return table

    def mapping_to(self, other: "Codebook", groups: dict[str, str]) -> Ints:
        """Return an array that maps each code to the code that its name's group has in `other`."""
        return self.table({other[group]: names for group, names in groups.items()})


class Buckets:
    """Buckets sort counts into bins, which are given by their lower bounds."""

    def __init__(self, *bounds: int) -> None:
        lasts = [bound - 1 for bound in bounds[1:]]
        closed = (f"{a}" if a == b else f"{a}-{b}" for a, b in zip(bounds, lasts, strict=False))
        self.names = (*closed, f"{bounds[-1]}+")
        self._table = np.searchsorted(bounds[1:], np.arange(bounds[-1] + 1), side="right")

    def __call__(self, counts: Ints) -> Ints:
        """Return the bin of each count. `names` has a readable name for each bin."""
        return self._table.take(counts, mode="clip")
