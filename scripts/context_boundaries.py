"""Fit the boundary model that also reads the encoder, and add it to en_context's weights."""

from pathlib import Path

import numpy as np

from spacy_bpm.encoder.attention import BatchReader, edge_width
from spacy_bpm.lang.en.feature_sets import EnglishContextFeatures
from spacy_bpm.lang.en.finder.phrases import DENSE_TABLE, HASHED_TABLE, edge_words
from spacy_bpm.util.arrays import Floats, Ints
from spacy_bpm.weights import find_weights, load_weights

from .boundary_model import Choices, choices_of, read_typed_docs, train_boundaries
from .running import run

_ENCODER = EnglishContextFeatures.encoder


class _EdgeFeatures:
    """The encoder's features of one Doc's edges."""

    def __init__(self, choices: Choices) -> None:
        self.words = edge_words(choices.heads, choices.edges.choice, choices.edges.word)
        self.values = np.zeros((len(self.words), edge_width(_ENCODER.checkpoint)), np.float32)
        BatchReader(_ENCODER, choices.tokens, choices.heads, self).read_remaining_edges()

    def take(self, edges: Ints, features: Floats) -> None:
        self.values[edges] = features


def add_context_boundaries(data: Path, ontogum: Path, trained: Path) -> None:
    """ONTOGUM is the converted training split. The weights in TRAINED get the two tables."""
    weights = load_weights(trained)
    choices = [choices_of(doc) for doc in read_typed_docs(data, ontogum)]
    features = np.concatenate([_EdgeFeatures(own).values for own in choices])
    hashed, dense = train_boundaries(choices, features)
    weights.tables = {**weights.tables, HASHED_TABLE: hashed, DENSE_TABLE: dense}
    weights.save(find_weights(trained))
    print(f"{trained}: learned from {len(features):,} edges")


if __name__ == "__main__":
    run(add_context_boundaries)
