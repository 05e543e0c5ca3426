"""The values that pass between a language's grammar and the code that reads chains."""

from collections.abc import Set
from enum import IntEnum
from typing import NamedTuple

from spacy.tokens import Token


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
