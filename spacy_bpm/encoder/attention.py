"""The features that an encoder's attention gives to a pair of mentions."""

import numpy as np

from ..ml.candidates import Pairs
from ..ml.templates import DenseBlock
from ..util.arrays import Ints, run_starts
from .batch_reader import LIKENESS_LAYERS, BatchReader, strength
from .checkpoints import Checkpoint


def feature_groups(checkpoint: Checkpoint) -> dict[str, int]:
    """Return the name and width of each group of features, in their order."""
    n_heads = checkpoint.n_layers * checkpoint.n_heads
    return {
        "attention from the mention to the antecedent": n_heads,
        "attention from the antecedent to the mention": n_heads,
        "attention reaches both (they share a window)": 1,
        "likeness of the encoder's states": len(LIKENESS_LAYERS),
    }


def feature_width(checkpoint: Checkpoint) -> int:
    """Return the number of features that a pair gets."""
    return sum(feature_groups(checkpoint).values())


class AttentionFeatures:
    """Has the windows of a batch read as their pairs are asked for."""

    def __init__(
        self, reader: BatchReader, checkpoint: Checkpoint, heads: Ints, classes: Ints
    ) -> None:
        self.groups = feature_groups(checkpoint)
        self._reader, self._head, self._classes = reader, heads, classes
        self._window_of = reader.window_of(heads)

    def __call__(self, pairs: Pairs) -> DenseBlock:
        """Return the features of those pairs whose heads both lie in the anaphor's window."""
        window = self._window_of[pairs.anaphor]
        head, other = self._head[pairs.anaphor], self._head[pairs.antecedent]
        start, end = self._reader.start, self._reader.end
        near = (pairs.antecedent >= 0) & (start[window] <= other) & (other < end[window])
        which = near.nonzero()[0]
        which = which[window[which].argsort(kind="stable")]
        values = np.empty((len(which), sum(self.groups.values())), dtype=np.float32)
        starts = run_starts(window[which]).nonzero()[0].tolist()
        for low, high in zip(starts, [*starts[1:], len(which)], strict=False):
            own = which[low:high]
            number = int(window[own[0]])
            place, attention, likeness = self._reader.read(number)
            a, b = (place[rows[own] - start[number]] for rows in (head, other))
            strengths = strength(np.hstack([attention[a, b], attention[b, a]]))
            values[low:high] = np.hstack([strengths, np.ones((len(own), 1)), likeness[a, b]])
        return DenseBlock(which, self._classes[pairs.anaphor[which]], values)

    def read_remaining_edges(self) -> None:
        """Read the windows that have edges for the listener, and that no pair has asked for."""
        self._reader.read_remaining_edges()
