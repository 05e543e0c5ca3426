"""The features that an encoder's attention gives to a pair of mentions."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..linker.protocols import MentionProfile
from ..ml.candidates import Pairs
from ..ml.templates import DenseBlock
from ..util.arrays import Floats, Ints, run_starts
from .checkpoints import Checkpoint
from .windows import Pieces, Window, cut_into_windows, read_pieces

if TYPE_CHECKING:
    from .network import Network

_FLOOR = 0.002  # Attention well below this counts as none.
_SCALE = 1 / 8  # So that one learning rate and one penalty suit these and the hashed features.
_STATE_LAYERS = (3, 6, 9)


def feature_groups(checkpoint: Checkpoint) -> dict[str, int]:
    """Return the name and width of each group of features, in their order."""
    n_heads = checkpoint.n_layers * checkpoint.n_heads
    return {
        "attention from the mention to the antecedent": n_heads,
        "attention from the antecedent to the mention": n_heads,
        "attention reaches both (they share a window)": 1,
        "likeness of the encoder's states": len(_STATE_LAYERS),
    }


def feature_width(checkpoint: Checkpoint) -> int:
    """Return the number of features that a pair gets."""
    return sum(feature_groups(checkpoint).values())


class _WindowReading(NamedTuple):
    place: Ints  # for each word from the window's start, its row of the arrays below
    attention: Floats
    likeness: Floats


class AttentionFeatures:
    """Reads a batch window by window, as its pairs are asked for, and keeps only the last."""

    def __init__(
        self, network: "Network", checkpoint: Checkpoint, profile: MentionProfile, classes: Ints
    ) -> None:
        self.groups = feature_groups(checkpoint)
        self._network, self._classes = network, classes
        self._head = profile.mentions.head
        self._heads = np.unique(self._head)
        self._windows: list[tuple[Pieces, Window]] = []
        for doc in np.unique(profile.doc).tolist():
            pieces = read_pieces(network.tokenizer, profile.tokens, doc)
            self._windows += [(pieces, window) for window in cut_into_windows(pieces)]
        firsts = np.array([pieces.first_row for pieces, _ in self._windows])
        bounds = np.array([window for _, window in self._windows]) + firsts[:, None]
        self._start, own, self._end = bounds.T
        self._window_of = own.searchsorted(self._head, side="right") - 1
        self._last: tuple[int, _WindowReading] | None = None

    def __call__(self, pairs: Pairs) -> DenseBlock:
        """Return the features of those pairs whose heads both lie in the anaphor's window."""
        window = self._window_of[pairs.anaphor]
        head, other = self._head[pairs.anaphor], self._head[pairs.antecedent]
        near = (
            (pairs.antecedent >= 0) & (self._start[window] <= other) & (other < self._end[window])
        )
        which = near.nonzero()[0]
        which = which[window[which].argsort(kind="stable")]
        values = np.empty((len(which), sum(self.groups.values())), dtype=np.float32)
        starts = run_starts(window[which]).nonzero()[0].tolist()
        for low, high in zip(starts, [*starts[1:], len(which)], strict=False):
            own = which[low:high]
            number = int(window[own[0]])
            place, attention, likeness = self._read(number)
            a, b = (place[rows[own] - self._start[number]] for rows in (head, other))
            strengths = np.log1p(np.hstack([attention[a, b], attention[b, a]]) / _FLOOR) * _SCALE
            values[low:high] = np.hstack([strengths, np.ones((len(own), 1)), likeness[a, b]])
        return DenseBlock(which, self._classes[pairs.anaphor[which]], values)

    def _read(self, number: int) -> _WindowReading:
        if self._last is None or self._last[0] != number:
            pieces, window = self._windows[number]
            low, high = self._heads.searchsorted([self._start[number], self._end[number]])
            words = self._heads[low:high] - pieces.first_row
            ids, place_of = pieces.of_window(window, self._network.first_id, self._network.last_id)
            first = place_of(pieces.first[words])
            stop = np.maximum(place_of(pieces.bounds[words + 1]), first + 1)
            attention, states = self._network.read(ids, first, np.stack([first, stop], axis=1))
            # A few dimensions are huge in every state, and would make all states alike.
            states = states[:, _STATE_LAYERS].transpose(1, 0, 2).clip(-1, 1)
            states /= np.linalg.norm(states, axis=2, keepdims=True)
            place = np.zeros(window.end - window.start, dtype=np.intp)
            place[words - window.start] = np.arange(len(words))
            likeness = (states @ states.transpose(0, 2, 1)).transpose(1, 2, 0)
            self._last = number, _WindowReading(place, attention, likeness)
        return self._last[1]
