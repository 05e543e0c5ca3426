"""Score Documents, as the readers and `predict_documents` give them."""

from collections.abc import Iterable

from ..formats import Document
from .alignment import Offsets
from .head_matching import headed_chains, shared_tree
from .pairing import Pair
from .scorer import CorpusScorer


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
