"""Say where a name in brackets goes. The words of the text never change."""

from collections.abc import Callable, Set

from spacy.tokens import Doc, Span, Token

from ...grammar_types import Change, Kind, Phrase, Referent, Slot
from .short_phrase import phrase_of
from .word_classes import pronoun_of


class BracketRewriter:
    """The `Rewriter` protocol describes the methods. Only the bounds of the changes are used."""

    def __init__(self, doc: Doc) -> None:
        pass

    def opens_sentence(self, token: Token) -> bool:
        return bool(token.is_sent_start)

    def last_of_pair(self, pronoun: Token) -> Token:
        return pronoun

    def subject_over(self, pronoun: Token) -> Token | None:
        return None

    def is_fixed(self, pronoun: Token) -> bool:
        return False

    def fitted(self, phrase: Phrase, pronouns: Set[str], site: Token) -> Phrase | None:
        return phrase

    def phrase_text(
        self, doc: Doc, phrase: Phrase, inner: Callable[[Token], str | None]
    ) -> str | None:
        words = (token for part in phrase.parts for token in doc[part.start : part.end])
        if any(inner(token) is None for token in words if pronoun_of(token)):
            return None
        return phrase.text

    def pronoun_form(self, slot: Slot, referent: Referent) -> str:
        return slot.pronoun.text

    def without_owner(self, slot: Slot) -> str | None:
        return slot.pronoun.text  # The phrase stays as written, so its owner is no risk.

    def replace_pronoun(self, slot: Slot, referent: Referent) -> list[Change]:
        return [Change(slot.pronoun.i, slot.last.i + 1, referent.text)]

    def replace_reflexive(self, pronoun: Token, referent: Referent) -> list[Change]:
        return []

    def replace_description(self, mention: Span, referent: Referent) -> list[Change]:
        phrase = phrase_of(mention, referent.pronouns)
        if len(phrase.parts) > 1 or phrase.kind < Kind.DESCRIPTION:
            return []
        return [Change(phrase.parts[0].start, phrase.parts[0].end, referent.text)]
