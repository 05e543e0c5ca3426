"""These NumPy idioms are shared by several steps.

A segment is a stretch of an array. `starts` has the first index of each segment, and `owner` has
the segment number of each element.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[Any]
Hashes = NDArray[np.uint64]


def offsets_of(lengths: Ints) -> Ints:
    """Take the segments' lengths, and return where each starts and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.intp)
    lengths.cumsum(out=offsets[1:])
    return offsets


def expand_ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Lay ranges end to end, and return the range number of each value, and the values."""
    offsets = offsets_of(lengths)
    owner = np.arange(len(lengths)).repeat(lengths)
    return owner, np.arange(offsets[-1]) + (starts - offsets[:-1])[owner]


def run_starts(values: NDArray[Any]) -> Bools:
    """Return a mask that marks the first of each run of equal values."""
    first = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def segment_argmax(values: Floats, starts: Ints, owner: Ints) -> Ints:
    """Return the index of the first maximum in each segment. No segment may be empty."""
    best = (values == np.maximum.reduceat(values, starts)[owner]).nonzero()[0]
    return best[run_starts(owner[best])]


def segment_log_softmax(values: Floats, starts: Ints, owner: Ints) -> Floats:
    """Return each value's log probability under a softmax over its own segment."""
    shifted = values - np.maximum.reduceat(values, starts)[owner]
    return shifted - np.log(np.add.reduceat(np.exp(shifted), starts))[owner]


def range_sums(values: NDArray[Any], starts: Ints, ends: Ints) -> NDArray[Any]:
    """Return the sum of `values[start:end]` for each range. Sums of hashes wrap around."""
    totals = np.zeros(len(values) + 1, dtype=np.uint64 if values.dtype == np.uint64 else np.intp)
    values.cumsum(out=totals[1:])
    return totals[ends] - totals[starts]


def latest(marked: Bools) -> Ints:
    """Return, for each position, the last marked position up to and including it, or else 0."""
    return np.maximum.accumulate(np.arange(len(marked)) * marked)


def upcoming(marked: Bools) -> Ints:
    """Return, for each position, the first marked one from it onwards, or else the last one."""
    return len(marked) - 1 - latest(marked[::-1])[::-1]


def follow(pointers: Ints) -> Ints:
    """Follow each pointer to the index that points at itself, and return those indices."""
    for _ in range(len(pointers).bit_length()):
        further = pointers[pointers]
        if (further == pointers).all():
            break
        pointers = further
    return pointers


def first_match(size: int, *cases: tuple[Bools, int | Ints], default: int | Ints = 0) -> Ints:
    """Return, for each of `size` positions, the value of the first case whose mask is true.

    This is `np.select`, at a fraction of its cost on short arrays.
    """
    chosen = np.empty(size, dtype=np.intp)
    chosen[:] = default
    for condition, value in reversed(cases):
        np.copyto(chosen, value, where=condition)
    return chosen


def group_ids(keys: Hashes, doc: Ints) -> Ints:
    """Return a number for each key, which only equal keys of the same Doc share."""
    salted = keys + doc.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    order = salted.argsort()
    ids = np.empty(len(keys), dtype=np.intp)
    ids[order] = run_starts(salted[order]).cumsum() - 1
    return ids
