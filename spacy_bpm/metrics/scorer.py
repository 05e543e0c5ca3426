"""Sum the measures over documents, as the official CoNLL scorer does."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from ..errors import BpmError
from .head_matching import match_by_head
from .measures import Overlaps, Recall, bcub_recall, ceafe_similarity, lea_recall, muc_recall

Chains = Iterable[Iterable[Hashable]]

_SYMMETRIC: dict[str, Recall] = {"muc": muc_recall, "bcub": bcub_recall, "lea": lea_recall}
_MEASURES = ("muc", "bcub", "ceafe", "lea", "mention")
_CONLL_MEASURES = ("muc", "bcub", "ceafe")


class CorpusScorer:
    """Scores chains of hashable mentions: `add` each document, then read `scores()`.

    Chains of one mention are dropped on both sides unless `singletons` is set. With
    `match="head"`, mentions are HeadedMentions, and match if they have the same head.
    """

    def __init__(self, *, singletons: bool = False, match: str = "exact") -> None:
        if match not in ("exact", "head"):
            raise BpmError(f"Mentions are matched by 'exact' or 'head', not by {match!r}.")
        self.match = match
        self._min_size = 1 if singletons else 2
        # Recall's numerator and denominator, then precision's.
        self._totals = {measure: np.zeros(4) for measure in _MEASURES}

    def add(self, gold: Chains, predicted: Chains, *, partial: bool = False) -> None:
        """Count one document. With `partial`, mentions that `gold` does not mark are ignored."""
        key, response = _partition(gold), _partition(predicted)
        if partial:
            marked = {mention for chain in key for mention in chain}
            response = [[m for m in chain if m in marked] for chain in self._matched(key, response)]
        key, response = (
            [chain for chain in side if len(chain) >= self._min_size] for side in (key, response)
        )
        overlaps = _overlaps(key, self._matched(key, response))
        for measure, recall in _SYMMETRIC.items():
            self._totals[measure] += (*recall(overlaps), *recall(overlaps.swapped()))
        gold_sizes, predicted_sizes = overlaps.gold_sizes, overlaps.predicted_sizes
        similarity, found = ceafe_similarity(overlaps), overlaps.shared.sum()
        self._totals["ceafe"] += (similarity, len(gold_sizes), similarity, len(predicted_sizes))
        self._totals["mention"] += (found, gold_sizes.sum(), found, predicted_sizes.sum())

    def _matched(
        self, key: list[list[Hashable]], response: list[list[Hashable]]
    ) -> list[list[Hashable]]:
        """Return the response with each mention that matches a gold one replaced by it."""
        if self.match == "exact":
            return response
        matches = match_by_head(*((m for chain in side for m in chain) for side in (key, response)))
        return [[matches.get(mention, mention) for mention in chain] for chain in response]

    def scores(self) -> dict[str, float]:
        """Return `coref_conll_f`, and `coref_<measure>_p`, `_r` and `_f`, from 0 to 1."""
        scores = {}
        for measure, totals in self._totals.items():
            recall, precision = _ratio(*totals[:2]), _ratio(*totals[2:])
            scores[f"coref_{measure}_p"] = precision
            scores[f"coref_{measure}_r"] = recall
            scores[f"coref_{measure}_f"] = _ratio(2 * precision * recall, precision + recall)
        conll = sum(scores[f"coref_{measure}_f"] for measure in _CONLL_MEASURES) / 3
        return {"coref_conll_f": conll, **scores}


def _partition(chains: Chains) -> list[list[Hashable]]:
    """Keep a mention that is listed more than once only in the first chain that has it."""
    seen: set[Hashable] = set()
    partition = []
    for chain in chains:
        partition.append([mention for mention in dict.fromkeys(chain) if mention not in seen])
        seen.update(partition[-1])
    return partition


def _overlaps(gold: list[list[Hashable]], predicted: list[list[Hashable]]) -> Overlaps:
    gold_chain_of = {mention: index for index, chain in enumerate(gold) for mention in chain}
    shared = Counter(
        (gold_chain_of[mention], index)
        for index, chain in enumerate(predicted)
        for mention in chain
        if mention in gold_chain_of
    )
    pairs = np.array(list(shared), dtype=np.int64).reshape(-1, 2)
    return Overlaps(
        gold_sizes=np.array([len(chain) for chain in gold], dtype=np.int64),
        predicted_sizes=np.array([len(chain) for chain in predicted], dtype=np.int64),
        gold=pairs[:, 0],
        predicted=pairs[:, 1],
        shared=np.array(list(shared.values()), dtype=np.int64),
    )


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else 0.0
