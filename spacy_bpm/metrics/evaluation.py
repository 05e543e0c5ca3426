"""The results of an evaluation: the scores, and the links that the gold chains contradict."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from ..errors import BpmError
from ..formats import Document, Report
from ..formats.document import Offsets, Pair
from ..spans.keys import DEFAULT_PREFIX
from ..util.text import counted, some_of
from .head_matching import on_gold_bounds
from .scorer import CorpusScorer, add_documents

_CONTEXT = 40


class WrongLink(NamedTuple):
    """`expected` is the nearest earlier mention of the same gold chain, if there is one."""

    kind: str
    mention: Offsets
    antecedent: Offsets
    expected: Offsets | None


def collect_results(
    pairs: Iterable[Pair], *, singletons: bool, partial: bool, list_links: bool, match: str
) -> dict[str, Any]:
    """Return what `spacy-bpm evaluate` prints and saves."""
    scorer = CorpusScorer(singletons=singletons, match=match)
    links: list[dict[str, Any]] = []
    documents = gold_chains = 0
    for gold, predicted in pairs:
        gold.partial |= partial
        add_documents(scorer, gold, predicted)
        documents += 1
        gold_chains += len(gold.chains)
        if list_links:
            matched = on_gold_bounds(gold, predicted) if match == "head" else predicted
            links += _described_links(gold, matched)
    if not gold_chains:
        raise BpmError(
            "The gold data has no chains to score against. Give labelled documents: in a .spacy "
            f"file, with the span groups {DEFAULT_PREFIX}_1, {DEFAULT_PREFIX}_2 and so on."
        )
    results = {**scorer.scores(), "documents": documents, "singletons": singletons, "match": match}
    return results | {"wrong_links": links} if list_links else results


def _described_links(gold: Document, predicted: Document) -> list[dict[str, Any]]:
    # Of two files without words, either may be the longer.
    text = max(gold.text, predicted.text, key=len)
    return [
        {"document": gold.name, "kind": link.kind}
        | {
            part: _described(text, getattr(link, part))
            for part in ("mention", "antecedent", "expected")
        }
        for link in wrong_links(gold, predicted)
    ]


def _described(text: str, bounds: Offsets | None) -> dict[str, Any] | None:
    if bounds is None:
        return None
    start, end = bounds
    return {
        "start": start,
        "end": end,
        "text": text[start:end],
        "context": in_context(text, bounds),
    }


def noting_heads(pairs: Iterable[Pair], report: Report) -> Iterator[Pair]:
    """Pass on pairs that are to be matched by head, and report what that changes."""
    unnamed = []
    for gold, predicted in pairs:
        if gold.original_in("conllu") and not gold.names_heads:
            unnamed.append(gold.name)
        # These were counted as left out when they were read, but matching by head scores them.
        for document in (gold, predicted):
            if document.spanless:
                report.restore(document.name)
        yield gold, predicted
    if unnamed:
        report.notes.append(
            f"The gold file names no heads in {counted(len(unnamed), 'document')} "
            f"({some_of(unnamed)}), so they were taken from the tree. The CorefUD scorer would "
            "take each mention's first word: give it the file as `spacy-bpm convert` writes it."
        )


def wrong_links(gold: Document, predicted: Document) -> list[WrongLink]:
    """Return the wrong links in text order. Both documents must have the same text."""
    chains_of: dict[Offsets, set[int]] = {}
    previous: dict[Offsets, Offsets] = {}
    for number, chain in enumerate(gold.chains):
        for mention in chain:
            chains_of.setdefault(mention[:2], set()).add(number)
        previous.update((later[:2], earlier[:2]) for earlier, later in pairwise(chain))
    found = []
    for bounds, antecedent in _links(predicted, chains_of if gold.partial else None):
        if bounds not in chains_of:
            kind = "not a gold mention"
        elif chains_of[bounds] & chains_of.get(antecedent, set()):
            continue
        else:
            kind = "wrong antecedent" if bounds in previous else "false anaphor"
        found.append(WrongLink(kind, bounds, antecedent, previous.get(bounds)))
    return sorted(found, key=lambda link: link.mention)


def _links(
    predicted: Document, marked: dict[Offsets, set[int]] | None
) -> Iterator[tuple[Offsets, Offsets]]:
    """Yield each mention with its antecedent. With `marked`, links pass through other mentions."""
    for chain in predicted.chains:
        # The nearest mention, on the way back from each, that the gold data can judge.
        judged: dict[Offsets | None, Offsets | None] = {}
        last = None
        for start, end, _ in chain:
            bounds = start, end
            antecedent = judged.get(predicted.antecedents.get(bounds, last))
            is_judged = marked is None or bounds in marked
            if is_judged and antecedent:
                yield bounds, antecedent
            judged[bounds] = bounds if is_judged else antecedent
            last = bounds


def in_context(text: str, bounds: Offsets) -> str:
    """Return one line of the text, with the mention in square brackets."""
    start, end = bounds
    before = ("…" if start > _CONTEXT else "") + text[max(0, start - _CONTEXT) : start]
    after = text[end : end + _CONTEXT] + ("…" if end + _CONTEXT < len(text) else "")
    line = " ".join(f"{before}[{text[start:end]}]{after}".split())
    # Control characters in a corpus must not drive the terminal.
    return "".join(character if character.isprintable() else "\ufffd" for character in line)
