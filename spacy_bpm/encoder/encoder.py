"""The encoder as a feature set sees it: where it comes from, and what it makes of a batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np
from thinc.api import get_current_ops

from ..linker.protocols import ContextFeatures, EdgeListener, MentionProfile
from ..linker.tokens import Tokens
from ..util.arrays import Floats, Ints
from .attention import AttentionFeatures, feature_width
from .batch_reader import BatchReader
from .checkpoints import Checkpoint
from .fetching import load_network
from .windows import cut_into_windows, read_pieces

if TYPE_CHECKING:
    from .network import Network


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
        return load_network(self.checkpoint, self.folder, self.device or spacys)

    @property
    def width(self) -> int:
        """The number of features that it gives a pair."""
        return feature_width(self.checkpoint)

    def pair_features(
        self, profile: MentionProfile, classes: Ints, listener: EdgeListener | None = None
    ) -> ContextFeatures:
        """Return what computes the features of a batch's pairs, given each anaphor's class."""
        heads = profile.mentions.head
        reader = BatchReader(self.network, profile.tokens, heads, listener)
        return AttentionFeatures(reader, self.checkpoint, heads, classes)

    def project(self, tokens: Tokens, layer: int, matrix: Floats) -> Floats:
        """Return each row's state after `layer` layers, times `matrix`. Padding gets zeros."""
        projected = np.zeros((len(tokens), matrix.shape[1]), dtype=np.float32)
        for rows, states in self._word_states(tokens, layer):
            projected[rows] = states @ matrix
        return projected

    def _word_states(self, tokens: Tokens, layer: int) -> Iterator[tuple[slice, Floats]]:
        network = self.network
        for doc in range(len(tokens.docs)):
            pieces = read_pieces(network.tokenizer, tokens, doc)
            for window in cut_into_windows(pieces, context=0):
                ids, place = pieces.of_window(window, network.first_id, network.last_id)
                words = place(pieces.first[window.start : window.end])
                rows = slice(pieces.first_row + window.start, pieces.first_row + window.end)
                yield rows, network.states(ids, words, layer)


@runtime_checkable
class ReadsContext(Protocol):
    """A feature set whose pairs also get the features of an encoder's attention."""

    encoder: Encoder
