"""Decoders turn pair scores into the links that each mention would take, best first."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from ..util.arrays import Floats, Ints, segment_argmax
from .candidates import NULL, Pairs


@runtime_checkable
class Decoder(Protocol):
    """This is what the pipe's `decoder` setting must provide."""

    consistent: bool  # whether the language's rules may veto what it proposes

    def __call__(self, pairs: Pairs, scores: Floats, doc: Ints) -> Ints:
        """Return the indices of the pairs to link, ordered by anaphor and then best first.

        `scores` has a score for each pair, and those of the null pairs include the margin. `doc`
        has the number of each mention's Doc.
        """


@dataclass
class BestPreviousMatch:
    """In the papers' greedy decoder, each mention takes its best candidate, which may be null."""

    consistent: bool = False

    def __call__(self, pairs: Pairs, scores: Floats, doc: Ints) -> Ints:
        best = segment_argmax(scores, pairs.starts, pairs.anaphor)
        return best[pairs.antecedent[best] != NULL]


@dataclass
class BestConsistentMatch:
    """Propose all candidates that beat null, so that the next is tried if a rule vetoes one."""

    consistent: bool = True

    def __call__(self, pairs: Pairs, scores: Floats, doc: Ints) -> Ints:
        winners = (scores > scores[pairs.starts][pairs.anaphor]).nonzero()[0]
        return winners[np.lexsort((-scores[winners], pairs.anaphor[winners]))]
