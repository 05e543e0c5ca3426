"""Terms that a text defines, as in `Acme Ltd (the "Supplier")`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from spacy.strings import get_string_id

from ....linker.tokens import TITLE_CASE
from ..analysis.lexicon import look_up
from ..analysis.profile import Profile
from ..analysis.wordlists import ENTITIES, WORDS

_QUOTED = r"""["“'‘]\s*((?:[Tt]he\s+)?[A-Z][^"”'’()]{0,60}?)\s*["”'’]"""
_TERM = re.compile(_QUOTED)
_DEFINITION = re.compile(rf"(?:(?:[\w,]+\s+){{0,6}}?{_QUOTED},?\s*)+")
_UNQUOTED = re.compile(r"(?:hereinafter\s+)?the\s+([A-Z][a-z]+)")
_CLOSING_QUOTES = "\" ” ' ’"
_HEREINAFTER = np.array([get_string_id(word) for word in ("hereinafter", "hereafter")], np.uint64)
_LONGEST_DEFINITION = 18


class Definition(NamedTuple):
    mention: int
    term: str


def defined_terms(p: Profile) -> dict[int, list[Definition]]:
    """Return the definitions in text order, by the number of each Doc that has any."""
    terms: dict[int, list[Definition]] = {}
    for opener, term in sorted(_terms(p)):
        mention = _mention_before(p, opener, plural=term.endswith("s"))
        if mention is not None:
            terms.setdefault(int(p.tokens.doc[opener]), []).append(Definition(mention, term))
    return terms


def _terms(p: Profile) -> Iterator[tuple[int, str]]:
    """Yield the row at which each definition opens, with its term."""
    t = p.tokens
    closers = (t.word == WORDS[")"]).nonzero()[0]
    quoted = WORDS.among(t.word[closers - 1], _CLOSING_QUOTES)
    for closer in closers[quoted | (t.casing[closers - 1] == TITLE_CASE)].tolist():
        window = np.arange(max(closer - _LONGEST_DEFINITION, t.doc_start[t.doc[closer]]), closer)
        for opener in window[t.word[window] == WORDS["("]][-1:].tolist():
            inside = t.text(opener + 1, closer)
            if _DEFINITION.fullmatch(inside):
                yield from ((opener, term) for term in _TERM.findall(inside))
            elif (match := _UNQUOTED.fullmatch(inside)) and _is_common_noun(p, closer - 1):
                yield opener, match[1]
    for row in (t.lower[:, None] == _HEREINAFTER).any(axis=1).nonzero()[0].tolist():
        window = np.arange(row, min(row + _LONGEST_DEFINITION, len(t)))
        window = window[(t.sentence[window] == t.sentence[row]) & (t.position[window] >= 0)]
        match = _DEFINITION.match(t.text(row, window[-1] + 1))
        if match and t.word[row - 1] != WORDS["("]:
            opener = row - (t.word[row - 1] == WORDS[","])
            yield from ((opener, term) for term in _TERM.findall(match[0])[:1])


def _is_common_noun(p: Profile, row: int) -> bool:
    """Say whether the word could be a term, which that of "Delft (the Netherlands)" cannot."""
    is_place = ENTITIES.among(p.tokens.entity[row], "GPE LOC")
    return not is_place and look_up(p.tables, p.tokens.lower[row : row + 1]).noun_sense[0] > 0


def _mention_before(p: Profile, opener: int, *, plural: bool) -> int | None:
    """Return the phrase that is defined. Of those that reach the definition, a name wins."""
    m = p.mentions
    low, high = m.start.searchsorted([opener - 40, opener])
    before = [
        i
        for i in range(low, high)
        if m.end[i] >= opener - 1 and m.head[i] < opener and p.doc[i] == p.tokens.doc[opener]
    ]
    before = [i for i in before if not p.family[i] and not _spans_a_bracket(p, i, opener)]
    return min(
        before, key=lambda i: (m.coordination[i] != plural, not p.names.is_name[i], i), default=None
    )


def _spans_a_bracket(p: Profile, mention: int, opener: int) -> bool:
    """Say whether the phrase runs through an earlier definition."""
    return bool(WORDS.among(p.tokens.word[p.mentions.start[mention] : opener], '" ”').any())
