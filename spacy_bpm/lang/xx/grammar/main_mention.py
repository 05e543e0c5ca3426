"""Which mention names a chain best."""

import re
from collections import Counter
from collections.abc import Iterable, Set

from spacy.tokens import Span

from ...grammar_types import Kind, Phrase
from .short_phrase import phrase_of


def choose_main(mentions: Iterable[Span], pronouns: Set[str]) -> tuple[int, Phrase]:
    """Return the place and phrase of the fullest form of the commonest name.

    A chain without a name takes its first description.
    """
    phrases = list(enumerate(phrase_of(mention, pronouns) for mention in mentions))
    best = max(phrase.kind for _, phrase in phrases)
    chosen = [(i, phrase) for i, phrase in phrases if phrase.kind == best]
    if best < Kind.NAME:
        return chosen[0]
    usual = name_words(Counter(phrase.text for _, phrase in chosen).most_common(1)[0][0])
    fuller = [(i, phrase) for i, phrase in chosen if usual <= name_words(phrase.text)]
    return max(fuller, key=lambda name: len(name_words(name[1].text)))


def name_words(name: str) -> set[str]:
    """Return the words of a name in lower case."""
    return set(re.findall(r"\w+", name.lower()))
