"""Find the mentions that an English name given by the user stands for."""

import re

import numpy as np
from spacy.strings import get_string_id

from ....hints.spelling import Key, Spelling
from ....linker.mention_index import MentionIndex, NameColumns
from ..analysis.lexicon import NAME_GENDERS, look_up
from ..analysis.profile import Profile
from ..analysis.wordlists import COMPANY_SUFFIXES, TITLES

_SPELLING = Spelling(
    articles=frozenset(["the"]),
    titles=frozenset(TITLES.replace(".", "").split()),
    legal_forms=frozenset(COMPANY_SUFFIXES.replace(".", "").split()),
    possessive=re.compile(r"['’]s\b"),
)
name_key = _SPELLING.key


class NameIndex(MentionIndex):
    """The names and descriptions of one English Doc, by their words."""

    def __init__(self, p: Profile, doc: int) -> None:
        names = p.names
        columns = NameColumns(
            is_pronoun=p.family > 0,
            is_name=names.is_name,
            first=names.first,
            titled=names.titled,
            may_be_person=p.may_be_person(),
            never_person=names.never_person,
        )
        super().__init__(p, doc, columns, _SPELLING)
        self._profile = p

    def _as_person(self, full_name: Key, short_forms: set[int]) -> set[int]:
        first_word = np.array([get_string_id(full_name[0])], dtype=np.uint64)
        gender = look_up(self._profile.tables, first_word).name_gender
        return short_forms if NAME_GENDERS.among(gender, "male female").any() else set()

    def people_called(self, phrase: str) -> set[int]:
        """Return every form of a person's name, if the text has no two full names that fit."""
        p = self._profile
        fuller = {i for i in self.long_forms(phrase) if p.names.is_name[i]}
        fuller = {i for i in fuller if p.may_be_person(i)}
        bearers = {(p.tokens.lower[p.names.first[i]], p.wording.head[i]) for i in fuller}
        found = self.exactly(phrase) | self.short_forms(phrase)
        return found | fuller if len(bearers) == 1 else found
