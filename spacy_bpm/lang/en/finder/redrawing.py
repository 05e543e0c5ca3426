"""Choose the bounds of phrases again, with an encoder's view of what hangs on what.

This follows the scoring of pairs, so that one pass through the encoder serves both.
"""

from copy import copy

import numpy as np

from ....ml.templates import is_hashed_vector
from ....util.arrays import Floats, Ints
from ....weights import Tables
from ..analysis.profile import Profile
from .boundaries import ScoredEdges, scored_edges
from .phrases import clean, find_heads, grow_phrases, may_grow

# The two parts of one model. The dense one has a row for starts and a row for ends.
HASHED_TABLE, DENSE_TABLE = "context_boundaries", "context_edges"


def has_sound_edge_tables(tables: Tables, width: int) -> bool:
    """Say whether both tables are absent, or both are whole. An edge has `width` features."""
    if DENSE_TABLE not in tables:
        return HASHED_TABLE not in tables
    return tables[DENSE_TABLE].shape == (2, width) and is_hashed_vector(tables.get(HASHED_TABLE))


def edge_words(heads: Ints, choice: Ints, word: Ints) -> Ints:
    """Return a row for each edge: its head, the last word inside it and the first outside."""
    return np.stack([heads[choice >> 1], word, word + (choice & 1) * 2 - 1], axis=1)


class PhraseRedrawing:
    """The `Redrawing` of the mentions that `CleanPhrases` has found."""

    def __init__(self, profile: Profile) -> None:
        tokens, tables = profile.tokens, profile.tables
        self._profile, self._weights = profile, tables[DENSE_TABLE]
        self._heads = head, coordination = find_heads(tokens)
        grows = may_grow(tokens, head, coordination)
        blocks = scored_edges(tokens, head[grows], coordination[grows], tables[HASHED_TABLE])
        self._edges = edges = ScoredEdges(*map(np.concatenate, zip(*blocks, strict=True)))
        self._rivals = (np.bincount(edges.choice)[edges.choice] > 1).nonzero()[0]
        self.words = edge_words(head[grows], edges.choice[self._rivals], edges.word[self._rivals])

    def take(self, edges: Ints, features: Floats) -> None:
        which = self._rivals[edges]
        side = self._edges.choice[which] & 1
        self._edges.scores[which] += (features @ self._weights.T)[np.arange(len(which)), side]

    def redrawn(self) -> Profile:
        tokens, found = self._profile.tokens, self._profile.mentions
        phrases = clean(tokens, grow_phrases(tokens, *self._heads, self._edges.best()))
        profile = copy(self._profile)
        profile.mentions = found.with_bounds_of(phrases)
        return profile
