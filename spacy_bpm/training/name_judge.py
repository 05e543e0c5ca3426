"""Judge by gold chains whether a chain's name is the right one for its mentions."""

from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from ..chains.resolved_text import resolve
from ..spans.keys import PARTIAL_KEY
from ..spans.store import read_spans


class Replacement(NamedTuple):
    """A third-person pronoun that resolved text replaces when no threshold holds it back."""

    pronoun: Token
    confidence: float | None
    is_right: bool


class NameJudge:
    """Knows the gold chains of a reference Doc by the heads of their mentions."""

    def __init__(self, reference: Doc, prefix: str) -> None:
        self._is_partial = PARTIAL_KEY in reference.spans
        self._chains: dict[int, set[int]] = {}
        for number, chain in enumerate(read_spans(reference, prefix)):
            for mention in chain:
                self._chains.setdefault(mention.root.idx, set()).add(number)

    def is_right(self, head: Token, main: Span) -> bool | None:
        """Say whether two heads share a gold chain. Return None where partial labels cannot."""
        own, named = (self._chains.get(token.idx, set()) for token in (head, main.root))
        return None if self._is_partial and not (own and named) else bool(own & named)


def judge_replacements(doc: Doc, reference: Doc, prefix: str) -> list[Replacement]:
    """Return the pronouns that the Doc's chains give a name, of those that the labels cover."""
    judge, token_at = NameJudge(reference, prefix), {token.idx: token for token in doc}
    judged = []
    for edit in resolve(doc, min_confidence=0).edits:
        pronoun = token_at[edit.start]
        chain = pronoun._.bpm_chain
        if chain is not None:  # Other edits make a verb agree.
            is_right = judge.is_right(pronoun, chain.main)
            if is_right is not None:
                judged.append(Replacement(pronoun, edit.confidence, is_right))
    return judged
