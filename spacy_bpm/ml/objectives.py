"""The papers' training objectives are functions from pair scores to a loss and its gradient."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..errors import BpmError
from ..util.arrays import Bools, Floats, Ints, run_starts, segment_argmax, segment_log_softmax


class Gold(NamedTuple):
    """These labels have a row for each candidate pair, in the order that `Pairs` has."""

    anaphor: Ints  # numbered from 0, without gaps
    entity: Ints  # the candidate's; the null antecedent is an entity of its own
    correct: Bools  # at least one for each anaphor


@runtime_checkable
class Objective(Protocol):
    """This is what the pipe's `objective` setting must provide."""

    c: float  # The solver adds c/2 * |w|^2.

    def __call__(self, scores: Floats, gold: Gold) -> tuple[float, Floats]:
        """Return the loss to minimise and its gradient, given each pair's score and label."""


def hinge(z: Floats) -> tuple[Floats, Floats]:
    """Return h(z) = max(1 - z, 0) and its slope, for each margin in `z`."""
    return np.maximum(1 - z, 0), -(z < 1).astype(z.dtype)


def smooth_hinge(z: Floats) -> tuple[Floats, Floats]:
    """Return equation 3 of the 2005 paper and its slope, for each margin in `z`."""
    shortfall = np.clip(1 - z, 0, 1)
    return shortfall**2 / 2 + np.maximum(-z, 0), -shortfall


_PENALTIES: dict[str, Callable[[Floats], tuple[Floats, Floats]]] = {
    "hinge": hinge,
    "smooth_hinge": smooth_hinge,
}


@dataclass
class MaxMargin:
    """This loss is equations 1 and 2 of the 2005 paper.

    With `latent`, the target is the best-scoring right candidate instead of the nearest. The two
    costs weigh a wrong null antecedent, and a link where null is right.
    """

    c: float
    penalty: str = "smooth_hinge"
    latent: bool = False
    missed_link_cost: float = 1.0
    false_link_cost: float = 1.0

    def __post_init__(self) -> None:
        if self.penalty not in _PENALTIES:
            raise BpmError(f"Unknown penalty {self.penalty!r}. Use 'hinge' or 'smooth_hinge'.")
        _check_not_negative(
            c=self.c, missed_link_cost=self.missed_link_cost, false_link_cost=self.false_link_cost
        )

    def __call__(self, scores: Floats, gold: Gold) -> tuple[float, Floats]:
        is_null = run_starts(gold.anaphor)
        nulls = is_null.nonzero()[0]
        # y is the best-scoring correct candidate, or else the first, which is the nearest.
        merit = np.where(gold.correct, scores if self.latent else 0, -np.inf)
        y = segment_argmax(merit, nulls, gold.anaphor)
        cost = np.where(gold.correct[nulls], self.false_link_cost, 1.0)[gold.anaphor]
        cost[nulls] = self.missed_link_cost
        cost[gold.correct if self.latent else y] = 0
        penalty, slope = _PENALTIES[self.penalty](scores[y][gold.anaphor] - scores)
        gradient = -cost * slope
        gradient[y] = -np.add.reduceat(gradient, nulls)
        return float((cost * penalty).sum()), gradient


@dataclass
class MaxAntecedent:
    """This loss is the negative log of the 2004 paper's probability of the gold partition."""

    c: float

    def __post_init__(self) -> None:
        _check_not_negative(c=self.c)

    def __call__(self, scores: Floats, gold: Gold) -> tuple[float, Floats]:
        best, log_probability = entity_log_probabilities(scores, gold.anaphor, gold.entity)
        gradient = np.zeros_like(scores)
        gradient[best] = np.exp(log_probability) - gold.correct[best]
        return float(-log_probability[gold.correct[best]].sum()), gradient


def entity_log_probabilities(scores: Floats, anaphor: Ints, entity: Ints) -> tuple[Ints, Floats]:
    """Compute equation 1 of the 2004 paper, a softmax over entities scored by their best mention.

    The arguments have a row for each pair. Return the index of each entity's best pair, ordered by
    anaphor, and the entity's log probability.
    """
    keys = (anaphor.astype(np.int64) << 32) + entity
    order = keys.argsort(kind="stable")
    first = run_starts(keys[order])
    best = order[segment_argmax(scores[order], first.nonzero()[0], first.cumsum() - 1)]
    first = run_starts(anaphor[best])
    return best, segment_log_softmax(scores[best], first.nonzero()[0], first.cumsum() - 1)


def _check_not_negative(**settings: float) -> None:
    for name, value in settings.items():
        if not 0 <= value < np.inf:
            raise BpmError(f"The objective's `{name}` is {value}. Give a number of 0 or more.")
