"""Score spaCy's Examples, and pairs of Documents."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..errors import BpmError
from ..formats import Document, from_doc
from ..formats.document import Offsets, Pair
from ..spans.keys import DEFAULT_PREFIX, PARTIAL_KEY
from ..spans.store import read_spans
from .head_matching import headed_chains, shared_tree
from .pairing import offsets_without_spaces, on_one_text, same_but_for_spacing
from .scorer import CorpusScorer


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
