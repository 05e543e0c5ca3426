"""A frozen encoder, and the features that its attention gives to pairs of mentions and to edges.

`Encoder` is what a feature set holds. It makes a `BatchReader`, which reads a batch window by
window, and `AttentionFeatures`, which picks each pair's values from those readings.
"""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from thinc.api import get_current_ops

from ..linker.protocols import Batch, ContextFeatures, EdgeListener, Placement
from ..linker.tokens import Tokens
from ..ml.candidates import Pairs
from ..ml.templates import DenseBlock
from ..util.arrays import Floats, Ints, run_starts
from ..weights import EncoderFile
from .checkpoints import Checkpoint, load_network
from .windows import Pieces, Window, cut_into_windows, read_pieces, read_writing

if TYPE_CHECKING:
    from .network import Network

LIKENESS_LAYERS = (3, 6, 9)
_FLOOR = 0.002  # Attention well below this counts as none.
_SCALE = 1 / 8  # So that one learning rate and one penalty suit these and the hashed features.
_HEAD, _INSIDE, _OUTSIDE = range(3)  # the columns of `EdgeListener.words`
_EDGE_PAIRS = np.array(
    [(_HEAD, _INSIDE), (_INSIDE, _HEAD), (_HEAD, _OUTSIDE), (_OUTSIDE, _HEAD), (_OUTSIDE, _INSIDE)]
)
_EDGE_LAYER = 7
_EDGE_STATE_SCALE = 0.15
_loading = threading.Lock()  # Threads that start together would each load a copy.


def strength(attention: Floats) -> Floats:
    """Return attention as a feature: its logarithm, counted from the floor."""
    return np.log1p(attention / _FLOOR) * _SCALE


def edge_width(checkpoint: Checkpoint) -> int:
    """Return the number of features that an edge gets."""
    return len(_EDGE_PAIRS) * checkpoint.n_layers * checkpoint.n_heads + 2 * checkpoint.width


class HeadReading(NamedTuple):
    """What the encoder makes of each pair of heads in one window."""

    place: Ints  # for each word from the window's start, its row of the arrays below
    attention: Floats
    likeness: Floats


class BatchReader:
    """Keeps only the last window that it read. A listener gets the features of its edges once."""

    def __init__(
        self, encoder: "Encoder", tokens: Tokens, heads: Ints, listener: EdgeListener | None = None
    ) -> None:
        network, sizes = encoder.network, (encoder.checkpoint.window, encoder.checkpoint.context)
        self._network, self._heads, self._listener = network, np.unique(heads), listener
        self._windows: list[tuple[Pieces, Window]] = []
        for doc in range(len(tokens.docs)):
            pieces = read_pieces(network.tokenizer, read_writing(tokens, doc))
            self._windows += [(pieces, window) for window in cut_into_windows(pieces, *sizes)]
        firsts = np.array([pieces.first_row for pieces, _ in self._windows])
        bounds = np.array([window[:3] for _, window in self._windows]) + firsts[:, None]
        self.start, self._own, self.end = bounds.T
        self._last: tuple[int, HeadReading] | None = None
        self._edge_words = np.zeros((0, 3), dtype=np.intp) if listener is None else listener.words
        window = self.window_of(self._edge_words[:, _HEAD])
        order = window.argsort(kind="stable")
        numbers, starts = np.unique(window[order], return_index=True)
        self._unread_edges = dict(zip(numbers.tolist(), np.split(order, starts)[1:], strict=True))

    def window_of(self, rows: Ints) -> Ints:
        """Return the number of the window that has each of these words as its own."""
        return self._own.searchsorted(rows, side="right") - 1

    def read(self, number: int) -> HeadReading:
        """Return what the encoder makes of the heads in one window."""
        if self._last is None or self._last[0] != number:
            self._last = number, self._read(number)
        return self._last[1]

    def read_remaining_edges(self) -> None:
        """Read the windows whose edges the listener has not been given yet."""
        for number in list(self._unread_edges):
            self._read(number)

    def _read(self, number: int) -> HeadReading:
        pieces, window = self._windows[number]
        low, high = self._heads.searchsorted([self.start[number], self.end[number]])
        words = self._heads[low:high] - pieces.first_row
        ids, place_of = pieces.of_window(window, self._network.first_id, self._network.last_id)
        first = place_of(pieces.first[words])
        stop = np.maximum(place_of(pieces.bounds[words + 1]), first + 1)
        edges = self._unread_edges.pop(number, words[:0])
        edge_words = (self._edge_words[edges] - pieces.first_row).clip(window.start, window.end - 1)
        at_edge = place_of(pieces.first[edge_words])
        attention, between, states = self._network.read(
            ids, first, np.stack([first, stop], axis=1), at_edge[:, _EDGE_PAIRS].reshape(-1, 2)
        )
        # A few dimensions are huge in every state, and would drown the rest, so states are clipped.
        if self._listener is not None and len(edges):
            sides = (states[_EDGE_LAYER].clip(-1, 1) * _EDGE_STATE_SCALE)[at_edge[:, _INSIDE:]]
            parts = [part.reshape(len(edges), -1) for part in (strength(between), sides)]
            self._listener.take(edges, np.hstack(parts))
        of_heads = np.stack([states[layer][first] for layer in LIKENESS_LAYERS]).clip(-1, 1)
        of_heads /= np.linalg.norm(of_heads, axis=2, keepdims=True)
        place = np.zeros(window.end - window.start, dtype=np.intp)
        place[words - window.start] = np.arange(len(words))
        likeness = (of_heads @ of_heads.transpose(0, 2, 1)).transpose(1, 2, 0)
        return HeadReading(place, attention, likeness)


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


@dataclass(frozen=True)
class Encoder:
    """A frozen encoder. It is loaded on first use, and is no part of a pickle or saved pipeline."""

    checkpoint: Checkpoint
    folder: str | None = None  # by default, the model hub
    device: str | None = None  # by default, the GPU if spaCy is on one

    @property
    def network(self) -> "Network":
        ops = get_current_ops()
        spacys = {"cupy": f"cuda:{ops.device_id}", "mps": "mps"}.get(ops.name, "cpu")
        with _loading:
            return load_network(self.checkpoint, self.folder, self.device or spacys)

    @property
    def width(self) -> int:
        """The number of features that it gives a pair."""
        return feature_width(self.checkpoint)

    def placed(self, placement: Placement, file: EncoderFile | None) -> "Encoder":
        """Return this encoder as it is read from the config's folder and run on its device."""
        return replace(self, folder=placement.path, device=placement.device)

    def pair_features(self, batch: Batch, listener: EdgeListener | None = None) -> ContextFeatures:
        """Return what computes the features of a batch's pairs."""
        heads = batch.profile.mentions.head
        reader = BatchReader(self, batch.profile.tokens, heads, listener)
        return AttentionFeatures(reader, self.checkpoint, heads, batch.classes)

    def project(self, tokens: Tokens, layer: int, matrix: Floats) -> Floats:
        """Return each row's state after `layer` layers, times `matrix`. Padding gets zeros."""
        projected = np.zeros((len(tokens), matrix.shape[1]), dtype=np.float32)
        for rows, states in self._word_states(tokens, layer):
            projected[rows] = states @ matrix
        return projected

    def _word_states(self, tokens: Tokens, layer: int) -> Iterator[tuple[slice, Floats]]:
        network = self.network
        for doc in range(len(tokens.docs)):
            pieces = read_pieces(network.tokenizer, read_writing(tokens, doc))
            for window in cut_into_windows(pieces, self.checkpoint.window, context=0):
                ids, place = pieces.of_window(window, network.first_id, network.last_id)
                words = place(pieces.first[window.start : window.end])
                rows = slice(pieces.first_row + window.start, pieces.first_row + window.end)
                yield rows, network.states(ids, words, layer)
