"""What a language gives to the code that reads chains, and how a Doc's grammar is found."""

import importlib
from collections.abc import Callable, Iterable, Sequence, Set
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

from spacy.tokens import Doc, Span, Token

from .naming import Naming


class Pronoun(NamedTuple):
    """A form of a personal pronoun."""

    person: int
    base: str  # The form that stands for all others, in lower case: "she" for "her".
    # "reflexive", or a name that the language gives to the form. English has "subject",
    # "object", "either" of those, "possessive", and "her", which is an object or a possessive.
    case: str
    is_speaker: bool = False  # Whether it is the first person singular.


class Kind(IntEnum):
    """How well a mention names its chain, worst first."""

    PRONOUN = 0
    CLAUSE = 1  # Also "no sailor": it cannot stand in a pronoun's place.
    DESCRIPTION = 2
    ROLE = 3  # "the Supplier", "the President"
    NAME = 4


class Part(NamedTuple):
    """The tokens of one conjunct of a phrase, and the words that join them to the one before."""

    joint: str
    start: int
    end: int
    head: int
    kind: Kind


class Phrase(NamedTuple):
    """A mention without its clauses, asides and possessive mark. It holds no Doc."""

    parts: list[Part]
    text: str
    kind: Kind
    is_plural: bool
    is_sure: bool = True  # If False, the words may read wrongly, and are never put into a text.


class Referent(NamedTuple):
    """What to call an entity inside a sentence, and the probability that this is right."""

    text: str
    is_plural: bool = False
    pronouns: Set[str] = frozenset()  # The bases of the pronouns in its chain.
    confidence: float | None = None


class Slot(NamedTuple):
    """A pronoun whose place a name may take, with what the chains say about it."""

    pronoun: Token
    last: Token  # The "she" of "he or she"; otherwise the pronoun itself.
    # True if the chains make a "her" possessive: it opens a longer mention, or it refers to the
    # subject of its verb, whose object would be "herself". False if it has another subject.
    is_owner: bool | None


class Change(NamedTuple):
    """New text for the tokens from `start` to `end`."""

    start: int
    end: int
    text: str


# A bare `Vocab()` has no language. Its Docs may come from 0.1.0, which knew only English.
_UNSTATED_LANGUAGE = "en"
_ANY_LANGUAGE = "xx"


class Rewriter(Protocol):
    """Puts names into the sentences of one Doc. It must not keep the Doc, as it is cached."""

    def opens_sentence(self, token: Token) -> bool:
        """Say whether a new sentence begins at this token."""

    def last_of_pair(self, pronoun: Token) -> Token:
        """Return the "she" of "he or she", which is one mention, or else the pronoun itself."""

    def subject_over(self, pronoun: Token) -> Token | None:
        """Return the subject of the verb before the pronoun, if the pronoun's form needs it."""

    def is_fixed(self, pronoun: Token) -> bool:
        """Say whether the word must stay whatever its chain, as in a path or a set phrase."""

    def fitted(self, phrase: Phrase, pronouns: Set[str], site: Token) -> Phrase | None:
        """Return as much of a chain's main phrase as suits the place of `site`, or None."""

    def phrase_text(
        self, doc: Doc, phrase: Phrase, inner: Callable[[Token], str | None]
    ) -> str | None:
        """Return the phrase as written inside a sentence, with `inner(p)` for each pronoun `p`.

        Return None if the phrase is unsure, or if `inner` does and it would mean something else.
        """

    def pronoun_form(self, slot: Slot, referent: Referent) -> str:
        """Return the referent in the form of the pronoun, such as the possessive."""

    def without_owner(self, slot: Slot) -> str | None:
        """Return the article that makes "the car" of "his car", or None if none fits."""

    def replace_pronoun(self, slot: Slot, referent: Referent) -> list[Change]:
        """Return the change to the pronoun and then those to its verbs, or none if it stays."""

    def replace_reflexive(self, pronoun: Token, referent: Referent) -> list[Change]:
        """Return the change that puts "myself" in the third person, once "I" is a name."""

    def replace_description(self, mention: Span, referent: Referent) -> list[Change]:
        """Return the change that turns "the company" into the full name, or none."""


class Grammar(Protocol):
    """Finds heads, names chains and words replacements. It must work without a parse too."""

    can_replace: bool  # If False, resolved text keeps every pronoun and adds names in brackets.
    naming: Naming

    def pronoun_of(self, token: Token) -> Pronoun | None:
        """Return what pronoun the token is, or None if it is none."""

    def bases_of(self, words: Iterable[str]) -> set[str]:
        """Return the bases of pronouns that a user has listed. Raise BpmError for other words."""

    def head_of(self, span: Span) -> Token:
        """Return the word that a phrase is about."""

    def is_coordination(self, span: Span, head: Token) -> bool:
        """Say whether a phrase with this head lists several things, as "Nadia and Felix" does."""

    def name_in_apposition(self, span: Span, head: Token) -> Token | None:
        """Return the head of the name in "her brother, Tom", or None if there is none."""

    def phrase_of(self, mention: Span, pronouns: Set[str]) -> Phrase:
        """Return the short form of a mention whose chain has pronouns with these bases."""

    def choose_main(self, mentions: Iterable[Span], pronouns: Set[str]) -> tuple[int, Phrase]:
        """Return the place and the phrase of the mention that names a chain best."""

    def name_words(self, name: str) -> set[str]:
        """Return the words by which a name is told from others: no article and no title."""

    def list_text(self, names: Sequence[str]) -> str:
        """Return several names as one phrase, such as "Anna and Tom"."""

    def rewriter(self, doc: Doc) -> Rewriter:
        """Return what puts names into this Doc."""


def grammar_of(doc: Doc) -> Grammar:
    """Return the grammar of the Doc's language, or the one that serves any language."""
    return grammar_for(doc.lang_ or _UNSTATED_LANGUAGE)


@cache
def grammar_for(code: str) -> Grammar:
    """Return the grammar of the language with this code of spaCy's."""
    if not (code.isalpha() and any(Path(__file__).with_name(code).glob("grammar*"))):
        code = _ANY_LANGUAGE
    return importlib.import_module(f"{__package__}.{code}.grammar").GRAMMAR
