"""Decoders: from pair scores to the links that each mention would take, best first."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from ..util.arrays import Floats, Ints, segment_argmax
from .candidates import NULL, Pairs


@runtime_checkable
class Decoder(Protocol):
    consistent: bool  # whether the language's rules may veto what it proposes

    def __call__(self, pairs: Pairs, scores: Floats, doc: Ints) -> Ints:
        """Indices of pairs, ordered by anaphor. The null scores include the margin."""


@dataclass
class BestPreviousMatch:
    """The papers' greedy decoder: each mention takes its best candidate, which may be null."""

    consistent: bool = False

    def __call__(self, pairs: Pairs, scores: Floats, doc: Ints) -> Ints:
        best = segment_argmax(scores, pairs.starts, pairs.anaphor)
        return best[pairs.antecedent[best] != NULL]


@dataclass
class BestConsistentMatch:
    """The same, but where a rule vetoes the best candidate, the next that beats null is tried."""

    consistent: bool = True

    def __call__(self, pairs: Pairs, scores: Floats, doc: Ints) -> Ints:
        winners = (scores > scores[pairs.starts][pairs.anaphor]).nonzero()[0]
        return winners[np.lexsort((-scores[winners], pairs.anaphor[winners]))]
