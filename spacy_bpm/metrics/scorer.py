"""The measures, summed as the official CoNLL scorer sums them, for chains or whole documents."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.sparse import csgraph
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import BpmError
from ..formats import Document, from_doc
from ..formats.document import Offsets, Pair
from ..spans.keys import DEFAULT_PREFIX, PARTIAL_KEY
from ..spans.store import read_spans
from .head_matching import headed_chains, match_by_head, shared_tree
from .pairing import offsets_without_spaces, on_one_text, same_but_for_spacing

# Past this many pairs of chains, as in a book, a dense table would take too much memory.
_MAX_DENSE_PAIRS = 1_000_000

Chains = Iterable[Iterable[Hashable]]
_MEASURES = ("muc", "bcub", "ceafe", "lea", "mention")
_CONLL_MEASURES = ("muc", "bcub", "ceafe")


class Overlaps(NamedTuple):
    """Gold chain `gold[k]` and predicted chain `predicted[k]` have `shared[k]` > 0 mentions."""

    gold_sizes: np.ndarray
    predicted_sizes: np.ndarray
    gold: np.ndarray
    predicted: np.ndarray
    shared: np.ndarray

    def swapped(self) -> "Overlaps":
        return Overlaps(
            self.predicted_sizes, self.gold_sizes, self.predicted, self.gold, self.shared
        )


# A numerator and a denominator. Precision is recall with the two sides swapped.
Recall = Callable[[Overlaps], tuple[float, float]]


def muc_recall(overlaps: Overlaps) -> tuple[float, float]:
    """Vilain et al. (1995): the links found, of the fewest that would build each chain."""
    return (overlaps.shared - 1).sum(), (overlaps.gold_sizes - 1).sum()


def bcub_recall(overlaps: Overlaps) -> tuple[float, float]:
    """Bagga and Baldwin (1998): for each mention, the share of its chain that was found."""
    sizes = overlaps.gold_sizes
    return (overlaps.shared**2 / sizes[overlaps.gold]).sum(), sizes.sum()


def lea_recall(overlaps: Overlaps) -> tuple[float, float]:
    """Moosavi and Strube (2016): the share of each chain's pairs found, weighted by its size."""
    sizes, shared = overlaps.gold_sizes[overlaps.gold], overlaps.shared
    found = (shared * (shared - 1) / np.maximum(sizes - 1, 1)).sum()
    # A singleton has one link, to itself, which only another singleton finds.
    self_links = (sizes == 1) & (overlaps.predicted_sizes[overlaps.predicted] == 1)
    return found + self_links.sum(), overlaps.gold_sizes.sum()


def ceafe_similarity(overlaps: Overlaps) -> float:
    """Luo (2005): the summed Dice similarity of the best one-to-one pairing of chains."""
    gold, predicted = overlaps.gold, overlaps.predicted
    dice = 2 * overlaps.shared / (overlaps.gold_sizes[gold] + overlaps.predicted_sizes[predicted])
    shape = len(overlaps.gold_sizes), len(overlaps.predicted_sizes)
    if shape[0] * shape[1] > _MAX_DENSE_PAIRS:
        return float(dice[_sparse_pairing(overlaps, dice)].sum())
    table = np.zeros(shape)
    table[gold, predicted] = dice
    return float(table[optimize.linear_sum_assignment(table, maximize=True)].sum())


def _sparse_pairing(overlaps: Overlaps, similarity: np.ndarray) -> np.ndarray:
    """Return a mask of the overlaps that the best pairing uses."""
    n_gold, n_predicted = len(overlaps.gold_sizes), len(overlaps.predicted_sizes)
    # The solver must pair every row, so each gets a spare column of no similarity.
    rows = np.concatenate([overlaps.gold, np.arange(n_gold)]).astype(np.int32)
    columns = np.concatenate([overlaps.predicted, n_predicted + np.arange(n_gold)]).astype(np.int32)
    # Whole-number costs keep rounding errors from stalling it.
    costs = np.rint(2**30 * (2 - np.concatenate([similarity, np.zeros(n_gold)])))
    graph = sparse.csr_matrix((costs, (rows, columns)), shape=(n_gold, n_predicted + n_gold))
    _, partner = csgraph.min_weight_full_bipartite_matching(graph)
    return partner[overlaps.gold] == overlaps.predicted


_SYMMETRIC: dict[str, Recall] = {"muc": muc_recall, "bcub": bcub_recall, "lea": lea_recall}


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


def score_coref(
    examples: Iterable[Example],
    *,
    spans_prefix: str = DEFAULT_PREFIX,
    singletons: bool = False,
    match: str = "exact",
    **kwargs: Any,
) -> dict[str, float]:
    """Score the chains of each `example.predicted` against those of `example.reference`.

    Mentions match by character offset, so the two Docs may be tokenized differently. With
    `match="head"` they match by their heads in the reference's parse, or else the prediction's.
    """
    if match != "exact":
        docs = ((example.reference, example.predicted) for example in examples)
        pairs = (
            on_one_text(*(from_doc(d, spans_prefix=spans_prefix) for d in two)) for two in docs
        )
        return score_documents(pairs, singletons=singletons, match=match)
    scorer = CorpusScorer(singletons=singletons)
    for example in examples:
        reference, predicted = example.reference, example.predicted
        gold, response = _offsets(reference, spans_prefix), _offsets(predicted, spans_prefix)
        if not _same_tokens(reference, predicted):
            gold_text, text = reference.text, predicted.text
            if not same_but_for_spacing(gold_text, text):
                raise BpmError(
                    f"Cannot score the text {text[:40]!r} against the reference "
                    f"{gold_text[:40]!r}: they differ. Make both Docs from the same text."
                )
            gold, response = _without_spaces(gold, gold_text), _without_spaces(response, text)
        scorer.add(gold, response, partial=PARTIAL_KEY in reference.spans)
    return scorer.scores()


def _same_tokens(first: Doc, second: Doc) -> bool:
    # Much faster than comparing `Doc.text`, which is built a token at a time.
    columns: list[int | str] = ["ORTH", "SPACY"]
    return first.to_array(columns).tobytes() == second.to_array(columns).tobytes()


def _offsets(doc: Doc, prefix: str) -> list[list[Offsets]]:
    return [[(span.start_char, span.end_char) for span in c] for c in read_spans(doc, prefix)]


def _without_spaces(chains: list[list[Offsets]], text: str) -> list[list[Offsets]]:
    convert = offsets_without_spaces(text)
    return [[convert(*mention) for mention in chain] for chain in chains]


def score_documents(
    pairs: Iterable[Pair], *, singletons: bool = False, match: str = "exact"
) -> dict[str, float]:
    """Score pairs of a gold and a predicted Document with the same text.

    `match` is "exact" or "head". The result is that of `CorpusScorer.scores`.
    """
    scorer = CorpusScorer(singletons=singletons, match=match)
    for gold, predicted in pairs:
        add_documents(scorer, gold, predicted)
    return scorer.scores()


def add_documents(scorer: CorpusScorer, gold: Document, predicted: Document) -> None:
    if scorer.match == "head":
        tree = shared_tree(gold, predicted)
        scorer.add(headed_chains(gold, tree), headed_chains(predicted, tree), partial=gold.partial)
    else:
        scorer.add(_bounds(gold), _bounds(predicted), partial=gold.partial)


def _bounds(document: Document) -> list[list[Offsets]]:
    return [[mention[:2] for mention in chain] for chain in document.chains]
