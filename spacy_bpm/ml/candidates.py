"""Choose the earlier mentions that each mention is compared with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..util.arrays import Bools, Hashes, Ints, expand_ranges, offsets_of, run_starts

NULL = -1
_INDEX_BITS = 26
EVERYWHERE = 1 << _INDEX_BITS
_MENTIONS_AT_ONCE = 1024
_PAIRS_AT_ONCE = 32768


class Pairs(NamedTuple):
    """Two arrays of mention indices list the candidate pairs, sorted by anaphor.

    An anaphor's first pair has the antecedent NULL. Its other pairs follow, nearest first.
    """

    anaphor: Ints
    antecedent: Ints

    @property
    def starts(self) -> Ints:
        """Return the index of each anaphor's first pair, which is its null pair."""
        return (self.antecedent == NULL).nonzero()[0]


class Lane(NamedTuple):
    """A lane is one rule for proposing candidates, such as "the last few names with this head".

    Each mention marked in `seeks` takes the last `limit` mentions that are marked in `offered` and
    have the same key. Without a key, every offered mention fits.
    """

    seeks: Bools
    offered: Bools
    limit: int
    key: Hashes | None = None
    offered_key: Hashes | None = None  # where it differs from `key`
    reach: int = 400  # how many mentions back


class CandidateGenerator(Protocol):
    """This is what the pipe's `candidates` setting must provide."""

    def __call__(self, doc: Ints, lanes: Sequence[Lane]) -> Iterator[Pairs]:
        """Yield the pairs of every mention in blocks, given the number of each mention's Doc."""


@dataclass
class AllPrevious:
    """Pair a mention with every earlier one, as the papers do. The cost is quadratic."""

    def __call__(self, doc: Ints, lanes: Sequence[Lane]) -> Iterator[Pairs]:
        counts = np.arange(len(doc)) - doc.searchsorted(doc) + 1
        block = offsets_of(counts)[:-1] // _PAIRS_AT_ONCE
        for anaphors in np.split(np.arange(len(doc)), run_starts(block).nonzero()[0][1:]):
            owner, distance = expand_ranges(np.zeros_like(anaphors), counts[anaphors])
            anaphor = anaphors[owner]
            yield Pairs(anaphor, np.where(distance == 0, NULL, anaphor - distance))


@dataclass
class Pruned:
    """Pair a mention with what the lanes propose, which is a bounded number from any distance."""

    def __call__(self, doc: Ints, lanes: Sequence[Lane]) -> Iterator[Pairs]:
        # All lanes are searched at once, in one sorted array of (lane, key, mention).
        seeker, lane, wanted = _entries([(lane.seeks, lane.key) for lane in lanes])
        offerer, _, on_offer = _entries(
            [(x.offered, x.key if x.offered_key is None else x.offered_key) for x in lanes]
        )
        shelf = np.sort(on_offer | offerer)
        shelved = shelf & (1 << _INDEX_BITS) - 1
        stop = shelf.searchsorted(wanted | seeker)
        farthest = seeker - np.array([x.reach for x in lanes])[lane]
        first = shelf.searchsorted(wanted | np.maximum(doc.searchsorted(doc)[seeker], farthest))
        counts = np.minimum(stop - first, np.array([x.limit for x in lanes])[lane])
        order = seeker.argsort(kind="stable")
        seeker, stop, counts = seeker[order], stop[order], counts[order]
        for low in range(0, len(doc), _MENTIONS_AT_ONCE):
            anaphors = np.arange(low, min(low + _MENTIONS_AT_ONCE, len(doc)))
            block = slice(*seeker.searchsorted([low, low + _MENTIONS_AT_ONCE]))
            owner, place = expand_ranges(stop[block] - counts[block], counts[block])
            anaphor = seeker[block][owner]
            keys = np.concatenate([anaphors << 32, (anaphor << 32) + anaphor - shelved[place]])
            keys.sort()
            keys = keys[run_starts(keys)]
            anaphor, distance = keys >> 32, keys & 0xFFFFFFFF
            yield Pairs(anaphor, np.where(distance == 0, NULL, anaphor - distance))


def _entries(sides: list[tuple[Bools, Hashes | None]]) -> tuple[Ints, Ints, Ints]:
    """Take each lane's marks and keys, and return three arrays with a row for each mark.

    They hold the mention, the lane, and a hash of lane and key whose index bits are zero.
    """
    lane, mention = np.array([marked for marked, _ in sides]).nonzero()
    bounds = lane.searchsorted(np.arange(len(sides) + 1)).tolist()
    keys = np.zeros(len(mention), dtype=np.uint64)
    for (_, key), low, high in zip(sides, bounds, bounds[1:], strict=False):
        if key is not None:
            keys[low:high] = key[mention[low:high]]
    salted = (keys + (lane.astype(np.uint64) << np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return mention, lane, salted.view(np.int64) >> _INDEX_BITS << _INDEX_BITS
