"""A feature template joins named columns, and hashes their values to a row of the weights."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..util.arrays import Bools, Floats, Ints

Columns = Mapping[str, NDArray[Any]]


def _odd_number(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=4).digest(), "little") | 1


class Templates:
    """This is a named set of templates, written as `column+column+...` with whitespace between.

    A feature's hash depends on the names of its set and template and on the values alone, so the
    order of templates is free.
    """

    def __init__(self, name: str, templates: str) -> None:
        parsed = {tuple(template.split("+")): None for template in templates.split()}
        # Longest first, so that the templates with a k-th column are a prefix.
        self.templates = sorted(parsed, key=len, reverse=True)
        self.columns = list(dict.fromkeys(column for t in self.templates for column in t))
        seeds = [_odd_number(f"{name} {template}") for template in self.templates]
        self._seeds = np.array(seeds, dtype=np.uint32)[:, None]
        self._slots = []
        for k in range(len(self.templates[0])):
            having = [template for template in self.templates if len(template) > k]
            factors = [_odd_number(f"{name} {template} {k}") for template in having]
            which = np.array([self.columns.index(template[k]) for template in having])
            self._slots.append((which, np.array(factors, dtype=np.uint32)[:, None]))

    def table(self, columns: Columns) -> NDArray[np.uint32]:
        """Return the columns that these templates read, as the rows of one 32-bit array."""
        table = np.empty((len(self.columns), len(columns[self.columns[0]])), dtype=np.uint32)
        for row, name in enumerate(self.columns):
            table[row] = columns[name]
        return table

    def hashes(self, table: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """Hash what `table` returned, giving a row for each template and a column for each item.

        The high bits of a hash are the well-mixed ones.
        """
        hashes = self._seeds.repeat(table.shape[1], axis=1)
        for which, factors in self._slots:
            values = table.take(which, axis=0)
            values *= factors
            hashes[: len(which)] += values
        return hashes


class FeatureBlock(NamedTuple):
    """A block holds the hashed features of the candidate pairs that share one set of templates."""

    templates: Templates
    pairs: Ints
    hashes: NDArray[np.uint32]

    def select(self, kept: Bools) -> "FeatureBlock":
        """Return the block for the pairs marked in `kept`, which are numbered anew."""
        own = kept[self.pairs]
        pairs = (kept.cumsum() - 1)[self.pairs[own]]
        return FeatureBlock(self.templates, pairs, self.hashes.compress(own, axis=1))


class DenseBlock(NamedTuple):
    """Real-valued features that some of the candidate pairs have besides."""

    pairs: Ints
    group: Ints  # for each pair, which weights apply beside the shared ones
    values: Floats  # a row for each pair

    def select(self, kept: Bools) -> "DenseBlock":
        """Return the block for the pairs marked in `kept`, at half precision for keeping."""
        own = kept[self.pairs]
        pairs = (kept.cumsum() - 1)[self.pairs[own]]
        return DenseBlock(pairs, self.group[own], self.values[own].astype(np.float16))


Block = FeatureBlock | DenseBlock


def weight_rows(hashes: NDArray[np.uint32], n_weights: int) -> NDArray[np.uint32]:
    """Return the position of each hash in a weight vector whose size is a power of two."""
    return hashes >> np.uint32(33 - n_weights.bit_length())


def is_hashed_vector(weights: NDArray[Any] | None) -> bool:
    """Say whether hashed features can look their weights up in this array."""
    if weights is None or weights.dtype != np.float32 or weights.ndim != 1:
        return False
    return len(weights).bit_count() == 1
