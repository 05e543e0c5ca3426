"""Apply what the user or the text states outright: hints, defined terms and speakers."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from spacy.strings import get_string_id

from ....hints.reading import Hints, Key, Spelling
from ....hints.rules import MentionIndex, NameColumns, add_stated, stated_pronouns
from ....hints.turns import Turn, Voices
from ....linker.tokens import TITLE_CASE
from ....ml.chain_builder import Constraints, Tie
from ....ml.natures import FEMALE, MALE, PLURAL, THEY_PERSON, THING
from ....util.arrays import Bools, Ints
from ..analysis.lexicon import CATEGORIES, NAME_GENDERS, look_up
from ..analysis.profile import Profile
from ..analysis.wordlists import COMPANY_SUFFIXES, ENTITIES, FAMILIES, TAGS, TITLES, WORDS

_QUOTED = r"""["“'‘]\s*((?:[Tt]he\s+)?[A-Z][^"”'’()]{0,60}?)\s*["”'’]"""
_TERM = re.compile(_QUOTED)
_DEFINITION = re.compile(rf"(?:(?:[\w,]+\s+){{0,6}}?{_QUOTED},?\s*)+")
_UNQUOTED = re.compile(r"(?:hereinafter\s+)?the\s+([A-Z][a-z]+)")
_CLOSING_QUOTES = "\" ” ' ’"
_HEREINAFTER = np.array([get_string_id(word) for word in ("hereinafter", "hereafter")], np.uint64)
_LONGEST_DEFINITION = 18

_SPELLING = Spelling(
    articles=frozenset(["the"]),
    titles=frozenset(TITLES.replace(".", "").split()),
    legal_forms=frozenset(COMPANY_SUFFIXES.replace(".", "").split()),
    possessive=re.compile(r"['’]s\b"),
)
_MEANINGS = {
    "he": (MALE, NAME_GENDERS["male"]),
    "she": (FEMALE, NAME_GENDERS["female"]),
    "they": (THEY_PERSON | PLURAL, 0),
    "it": (THING, 0),
}
_GREETINGS = ("hi", "hello", "hey", "dear", "thanks", "sorry", "morning", "bye", "welcome", "okay")
_GREETING_IDS = np.array([get_string_id(word) for word in _GREETINGS], dtype=np.uint64)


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


class NameIndex(MentionIndex):
    """The names and descriptions of one English Doc, by their words."""

    def __init__(self, p: Profile, doc: int) -> None:
        names, m = p.names, p.mentions
        columns = NameColumns(
            doc=p.doc,
            start=m.start,
            head=m.head,
            end=m.end,
            coordination=m.coordination,
            is_pronoun=p.family > 0,
            is_name=names.is_name,
            first=names.first,
            titled=names.titled,
            may_be_person=p.may_be_person(),
            never_person=names.never_person,
        )
        super().__init__(columns, p.tokens.text, doc, _SPELLING)
        self._profile = p

    def _as_person(self, full_name: Key, short_forms: set[int]) -> set[int]:
        first_word = np.array([get_string_id(full_name[0])], dtype=np.uint64)
        gender = look_up(self._profile.tables, first_word).name_gender
        return short_forms if NAME_GENDERS.among(gender, "male female").any() else set()

    def personal_name(self, mention: int) -> tuple[int, int] | None:
        p = self._profile
        if not (p.names.is_name[mention] and p.may_be_person(mention)):
            return None
        return p.tokens.lower[p.names.first[mention]], p.wording.head[mention]

    def may_take(self, mention: int, pronoun: str) -> bool:
        # A hint for "Ana Silva" says nothing of "Mr Silva".
        p = self._profile
        return not p.names.titled[mention] or bool(p.nature[mention] & _MEANINGS[pronoun][0])


def apply_pronoun_hints(p: Profile, hints: Sequence[Hints]) -> None:
    """Overwrite what the tables guessed about each hinted mention."""
    for mention, pronoun in stated_pronouns(hints, partial(NameIndex, p)):
        _assume(p, mention, pronoun)


def _assume(p: Profile, mention: int, pronoun: str) -> None:
    p.nature[mention], p.gender[mention] = _MEANINGS[pronoun]
    p.plural[mention] = pronoun == "they"
    p.hinted[mention] = True
    if pronoun != "it":
        p.category[mention] = CATEGORIES["person"]
    elif p.names.is_name[mention] or p.category[mention] == CATEGORIES["person"]:
        p.category[mention] = CATEGORIES["group"]


def add_english_stated(
    constraints: Constraints, p: Profile, hints: Sequence[Hints], turns: dict[int, list[Turn]]
) -> None:
    """Add the ties of aliases, defined terms and speakers, and the names that stay apart."""
    terms = {doc: partial(_term_ties, p, found) for doc, found in defined_terms(p).items()}
    add_stated(
        constraints, hints, partial(NameIndex, p), turns, partial(_voices, p), text_ties=terms
    )


def _term_ties(p: Profile, definitions: list[Definition], index: MentionIndex) -> list[Tie]:
    """Each use of a term goes with its latest definition."""
    defined: dict[str, list[int]] = {}
    for mention, term in definitions:
        defined.setdefault(term, []).append(mention)
    uses: dict[int, set[int]] = {}
    heads = p.mentions.head
    for term, mentions in defined.items():
        places = heads[mentions].tolist()
        for use in index.exactly(term):
            earlier = bisect_left(places, p.mentions.start[use])
            # A contract's "the Supplier" is not just any supplier.
            if earlier and p.tokens.casing[heads[use]] >= TITLE_CASE:
                uses.setdefault(mentions[earlier - 1], set()).add(use)
    for mention, own in uses.items():
        p.nature[list(own)] = p.nature[mention]
    return [
        Tie(sorted({mention, *own}), "defined term", False, mention, from_text=True)
        for mention, own in sorted(uses.items())
    ]


def _voices(p: Profile) -> Voices:
    t, m = p.tokens, p.mentions

    def is_pause(rows: Ints) -> Bools:
        return TAGS.among(t.tag[rows], ", . :") | (t.position[rows] < 0)

    return Voices(
        start=m.start,
        end=m.end,
        sentence=t.sentence[m.head],
        is_i=p.family == FAMILIES["I"],
        is_you=p.family == FAMILIES["you"],
        quotation=p.quotes.opening[m.head],
        not_speaker=p.disjoint,
        pause_before=is_pause(m.start - 1) | np.isin(t.lower[m.head - 1], _GREETING_IDS),
        pause_after=is_pause(m.end),
    )
