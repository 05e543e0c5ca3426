"""Read a batch window by window, for the heads of its mentions and the edges of its phrases."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..linker.protocols import EdgeListener
from ..linker.tokens import Tokens
from ..util.arrays import Floats, Ints
from .checkpoints import Checkpoint
from .windows import Pieces, Window, cut_into_windows, read_pieces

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
        self, network: "Network", tokens: Tokens, heads: Ints, listener: EdgeListener | None = None
    ) -> None:
        self._network, self._heads, self._listener = network, np.unique(heads), listener
        self._windows: list[tuple[Pieces, Window]] = []
        for doc in range(len(tokens.docs)):
            pieces = read_pieces(network.tokenizer, tokens, doc)
            self._windows += [(pieces, window) for window in cut_into_windows(pieces)]
        firsts = np.array([pieces.first_row for pieces, _ in self._windows])
        bounds = np.array([window for _, window in self._windows]) + firsts[:, None]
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
