"""How names are compared. A language overrides what it knows more of."""

import re
import unicodedata
from collections.abc import Iterable, Set
from functools import lru_cache
from typing import NamedTuple

from spacy.tokens import Token

from ..hints.reading import Key, Spelling

_DOTTED = re.compile(r"\b(?:[^\W\d]\.){2,}")
_ACCENT = re.compile("[\u0300-\u036f]")
_VERSION = re.compile(r".*\d.*|[ivx]{2,4}|jr|sr")


class Name(NamedTuple):
    """What a name says by itself. Two names may be one entity's if their `words` are the same."""

    words: Key
    is_acronym: bool = False
    is_role: bool = False  # "the Supplier" is somebody else in each document.
    is_titled: bool = False
    rank: str = ""  # A title that tells relatives apart, such as "miss".
    gender: str = ""  # "he" or "she", by the title.
    usual_gender: str = ""  # That of the first word as a first name, which may be "either".
    legal_form: str = ""
    label: str = ""  # The entity type of its noun: ORG for a "Foundation".
    stem: Key = ()  # The words before those that any firm might have.

    @property
    def version(self) -> Key:
        """The words that tell "Falcon 9" from "Falcon", and "Roy Jr" from his father."""
        return tuple(word for word in self.words[1:] if _VERSION.fullmatch(word))


class Naming:
    """Reads names by their letters alone, which serves any language."""

    spelling = Spelling()
    small_words: Set[str] = frozenset()  # They give no letter to an acronym.

    @lru_cache(maxsize=2**14)  # noqa: B019 (A language has one instance, which lives on.)
    def read(self, text: str) -> Name:
        """Return the name without what varies between uses, such as case and full stops."""
        return self._read(text)

    def _read(self, text: str) -> Name:
        text = _DOTTED.sub(lambda letters: letters[0].replace(".", "") + " ", text)
        plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))
        words = self.spelling.key(plain)
        return Name(words, len(words) == 1 and len(text.strip()) > 1 and text.split()[-1].isupper())

    def pronoun_of(self, mentions: Iterable[str]) -> str:
        """Return which of "he", "she" and "it" most of these mentions are, or "" if none."""
        return ""

    def entity_type(self, label: str, name: str, mentions: list[str], nouns: list[str]) -> str:
        """Return the type of an entity whose name was given this label.

        `nouns` are the heads of its descriptions, in lower case.
        """
        return label

    def category_of(self, noun: str) -> str:
        """Return what a common noun in lower case stands for, such as a person or a place."""
        return ""

    def is_honour(self, token: Token) -> bool:
        """Say whether the token is letters after a person's name, such as "OBE"."""
        return False

    def is_place(self, first: Token) -> bool:
        """Say whether the words before the name that begins here make it a place."""
        return first.ent_type_ in {"GPE", "LOC"}
