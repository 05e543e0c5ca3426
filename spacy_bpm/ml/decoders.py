"""Decoders turn pair scores into the links that each mention would take, best first."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from ..errors import BpmError
from ..util.arrays import Floats, Ints, run_starts, segment_argmax
from .candidates import NULL, Pairs
from .objectives import entity_log_probabilities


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


# A choice stays open for at least this many mentions and at most twice as many. Settling the
# older ones bounds what a hypothesis has to copy, which keeps the search linear.
_HORIZON = 512
_HUGE = 1e100


@dataclass
class BeamSearch:
    """This decoder keeps the `width` most probable partitions of the mentions so far."""

    width: int
    consistent: bool = False

    def __post_init__(self) -> None:
        whole = isinstance(self.width, int | np.integer) and not isinstance(self.width, bool)
        if not whole or self.width < 1:
            raise BpmError(
                f"The beam's `width` is {self.width!r}. Give a whole number of 1 or more."
            )

    def __call__(self, pairs: Pairs, scores: Floats, doc: Ints) -> Ints:
        """Return the indices of the pairs that link the mentions into the best partition found."""
        # An infinite margin would make the probabilities NaN.
        scores = scores.astype(float).clip(-_HUGE, _HUGE)
        ranking = np.lexsort((-scores, pairs.anaphor))
        antecedents, ranked_scores = pairs.antecedent[ranking], scores[ranking]
        bounds = [*pairs.starts.tolist(), len(scores)]
        firsts = run_starts(doc).nonzero()[0].tolist()
        entity = np.zeros(len(doc), dtype=np.intp)
        for first, stop in zip(firsts, [*firsts[1:], len(doc)], strict=False):
            beam = _Beam(self.width, entity, first)
            for mention in range(first, stop):
                own = slice(bounds[mention], bounds[mention + 1])
                beam.extend(mention, antecedents[own], ranked_scores[own])
            beam.settle(stop)
        joins = _candidate_entities(pairs, entity) == entity[pairs.anaphor]
        best = segment_argmax(np.where(joins, scores, -np.inf), pairs.starts, pairs.anaphor)
        return best[pairs.antecedent[best] != NULL]


class _Beam:
    """A beam holds partitions of one Doc's mentions so far, the most probable first.

    An entity goes by the index of its first mention, so a partition has one spelling only.
    """

    def __init__(self, width: int, settled: Ints, first: int) -> None:
        self._width = width
        self._settled = settled  # each mention's entity; filled in up to `_first_open`
        self._first_open = first
        self._open = np.zeros((1, 0), dtype=np.intp)  # the entities after that, a row a partition
        self._log_probability = np.zeros(1)

    def extend(self, mention: int, antecedents: Ints, scores: Floats) -> None:
        """Add the next mention, given its candidates and their scores with the best first."""
        if mention - self._first_open == 2 * _HORIZON:
            self.settle(mention - _HORIZON)
        n_partitions = len(self._open)
        entity = self._settled[antecedents][None].repeat(n_partitions, axis=0)
        is_open = antecedents >= self._first_open
        entity[:, is_open] = self._open[:, antecedents[is_open] - self._first_open]
        entity[:, antecedents == NULL] = mention
        # An entity's first candidate is its best, and the only one that counts.
        keys = entity + np.arange(n_partitions)[:, None] * (mention + 1)
        choices = np.sort(np.unique(keys, return_index=True)[1])
        parent, candidate = np.divmod(choices, len(antecedents))
        shifted = scores[candidate] - scores[0]
        log_z = np.log(np.bincount(parent, np.exp(shifted)))
        log_probability = (self._log_probability - log_z)[parent] + shifted
        kept = (-log_probability).argsort(kind="stable")[: self._width]
        self._open = np.column_stack([self._open[parent[kept]], entity.take(choices[kept])])
        self._log_probability = log_probability[kept]

    def settle(self, stop: int) -> None:
        """Fix the mentions before `stop` as the best partition has them, and drop its rivals."""
        old, recent = np.hsplit(self._open, [stop - self._first_open])
        self._settled[self._first_open : stop] = old[0]
        agrees = (old == old[0]).all(axis=1)
        self._open, self._log_probability = recent[agrees], self._log_probability[agrees]
        self._first_open = stop


def joint_log_probability(pairs: Pairs, scores: Floats, chain: Ints) -> float:
    """Return the log probability of the partition in which equal `chain` values are one entity.

    It is -inf where a mention joins an entity of which none of its candidates is a member.
    """
    _, first_mention, number = np.unique(chain, return_index=True, return_inverse=True)
    entity = first_mention[number]
    offered = _candidate_entities(pairs, entity)
    best, log_probability = entity_log_probabilities(scores.astype(float), pairs.anaphor, offered)
    chosen = offered[best] == entity[pairs.anaphor[best]]
    return float(log_probability[chosen].sum()) if chosen.sum() == len(chain) else -np.inf


def _candidate_entities(pairs: Pairs, entity: Ints) -> Ints:
    """Return the entity that each pair offers its anaphor, given each mention's entity.

    The null pair offers the entity that its anaphor would start.
    """
    return np.where(pairs.antecedent == NULL, pairs.anaphor, entity[pairs.antecedent])
