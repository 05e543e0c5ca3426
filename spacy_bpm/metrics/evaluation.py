"""The results of an evaluation: the scores, and the links that the gold chains contradict."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..formats import Document
from ..formats.document import Offsets

_CONTEXT = 40


class WrongLink(NamedTuple):
    """`expected` is the nearest earlier mention of the same gold chain, if there is one."""

    kind: str
    mention: Offsets
    antecedent: Offsets
    expected: Offsets | None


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
