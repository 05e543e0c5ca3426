"""Small integer codes for labels, words and quantities, each with a readable name."""

import numpy as np
from spacy.strings import get_string_id

from ..util.arrays import Bools, Hashes, Ints


class Codebook:
    """Numbers a closed set of strings from 1. Every other string is 0."""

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
        """Turn spaCy's string ids into codes."""
        place = self._sorted_ids[:-1].searchsorted(string_ids)
        return (self._order[place] + 1) * (self._sorted_ids[place] == string_ids)

    def among(self, codes: Ints, names: str) -> Bools:
        """Which codes stand for one of the space-separated names."""
        if names not in self._masks:
            self._masks[names] = self.table({1: names}).astype(bool)
        return self._masks[names][codes]

    def table(self, names_by_value: dict[int, str], default: int = 0) -> Ints:
        """An array that maps each code to the value that its name is listed under."""
        table = np.full(len(self.names), default)
        for value, names in names_by_value.items():
            table[[self[name] for name in names.split()]] = value
        return table

    def mapping_to(self, other: "Codebook", groups: dict[str, str]) -> Ints:
        """An array that maps each code to the code, in `other`, of its name's group."""
        return self.table({other[group]: names for group, names in groups.items()})


class Buckets:
    """Bins for a count, given by their lower bounds."""

    def __init__(self, *bounds: int) -> None:
        lasts = [bound - 1 for bound in bounds[1:]]
        closed = (f"{a}" if a == b else f"{a}-{b}" for a, b in zip(bounds, lasts, strict=False))
        self.names = (*closed, f"{bounds[-1]}+")
        self._table = np.searchsorted(bounds[1:], np.arange(bounds[-1] + 1), side="right")

    def __call__(self, counts: Ints) -> Ints:
        return self._table.take(counts, mode="clip")
