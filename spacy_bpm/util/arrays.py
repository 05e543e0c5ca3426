"""Array idioms that several steps share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[Any]
Hashes = NDArray[np.uint64]


def offsets_of(lengths: Ints) -> Ints:
    """Where each segment starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.intp)
    lengths.cumsum(out=offsets[1:])
    return offsets


def expand_ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Lay ranges end to end. Returns each value's range number, and the values."""
    offsets = offsets_of(lengths)
    owner = np.arange(len(lengths)).repeat(lengths)
    return owner, np.arange(offsets[-1]) + (starts - offsets[:-1])[owner]


def run_starts(values: NDArray[Any]) -> Bools:
    """Mark the first of each run of equal values."""
    first = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def segment_argmax(values: Floats, starts: Ints, owner: Ints) -> Ints:
    """The index of the first maximum in each segment. No segment may be empty."""
    best = (values == np.maximum.reduceat(values, starts)[owner]).nonzero()[0]
    return best[run_starts(owner[best])]


def segment_log_softmax(values: Floats, starts: Ints, owner: Ints) -> Floats:
    shifted = values - np.maximum.reduceat(values, starts)[owner]
    return shifted - np.log(np.add.reduceat(np.exp(shifted), starts))[owner]


def range_sums(values: NDArray[Any], starts: Ints, ends: Ints) -> NDArray[Any]:
    """Sum `values[start:end]` for each range. Hashes wrap around, as hashes should."""
    totals = np.zeros(len(values) + 1, dtype=np.uint64 if values.dtype == np.uint64 else np.intp)
    values.cumsum(out=totals[1:])
    return totals[ends] - totals[starts]


def latest(marked: Bools) -> Ints:
    """For each position, the last marked one up to and including it, or else 0."""
    return np.maximum.accumulate(np.arange(len(marked)) * marked)


def upcoming(marked: Bools) -> Ints:
    """For each position, the first marked one from it onwards, or else the last position."""
    return len(marked) - 1 - latest(marked[::-1])[::-1]


def follow(pointers: Ints) -> Ints:
    """Follow each pointer until it points at itself, in logarithmic time."""
    for _ in range(len(pointers).bit_length()):
        further = pointers[pointers]
        if (further == pointers).all():
            break
        pointers = further
    return pointers


def first_match(size: int, *cases: tuple[Bools, int | Ints], default: int | Ints = 0) -> Ints:
    """Like `np.select`, at a fraction of its cost on short arrays."""
    chosen = np.empty(size, dtype=np.intp)
    chosen[:] = default
    for condition, value in reversed(cases):
        np.copyto(chosen, value, where=condition)
    return chosen


def group_ids(keys: Hashes, doc: Ints) -> Ints:
    """Number the distinct keys of each Doc."""
    salted = keys + doc.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    order = salted.argsort()
    ids = np.empty(len(keys), dtype=np.intp)
    ids[order] = run_starts(salted[order]).cumsum() - 1
    return ids
