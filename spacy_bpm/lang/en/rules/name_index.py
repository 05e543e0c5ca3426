"""Find the mentions that a name given by the user stands for."""

import re
from collections import defaultdict

import numpy as np
from spacy.strings import get_string_id

from ..analysis.lexicon import NAME_GENDERS, look_up
from ..analysis.profile import Profile
from ..analysis.wordlists import COMPANY_SUFFIXES, TITLES

Key = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+[+#]*")  # "C++" is not "C".
_POSSESSIVE = re.compile(r"['’]s\b")
_TITLES = frozenset(TITLES.replace(".", "").split())
_SUFFIXES = frozenset(COMPANY_SUFFIXES.replace(".", "").split())
_LONGEST_TAIL = 8


def name_key(text: str) -> Key:
    """A name's words, without case, punctuation, a possessive or a leading "the"."""
    words = tuple(_WORD.findall(_POSSESSIVE.sub("", text.casefold())))
    return words[1:] if len(words) > 1 and words[0] == "the" else words


def _without_trimmings(key: Key) -> Key:
    while len(key) > 1 and key[0] in _TITLES:
        key = key[1:]
    while len(key) > 1 and key[-1] in _SUFFIXES:
        key = key[:-1]
    return key


def _ends(key: Key) -> Key:
    return key[:1] + key[-1:]


class NameIndex:
    """The names and descriptions of one Doc, by their words."""

    def __init__(self, p: Profile, doc: int) -> None:
        self._profile = p
        self._exact: dict[Key, list[int]] = defaultdict(list)
        self._short: dict[Key, list[int]] = defaultdict(list)
        self._parts: dict[Key, list[int]] = defaultdict(list)
        self._longer: dict[Key, list[tuple[int, Key]]] = defaultdict(list)
        self._full_names: dict[Key, set[Key]] = defaultdict(set)
        first, stop = p.doc.searchsorted([doc, doc + 1])
        m, text = p.mentions, p.tokens.text
        for i in (first + np.flatnonzero(p.family[first:stop] == 0)).tolist():
            after_head = m.head[i] + 1
            if m.coordination[i]:
                self._exact[name_key(text(m.start[i], m.end[i]))].append(i)
                continue
            core = name_key(text(m.start[i], after_head))
            if m.end[i] > after_head:
                tail_end = min(m.end[i], after_head + _LONGEST_TAIL)
                self._longer[core].append((i, name_key(text(m.start[i], tail_end))))
            self._exact[core].append(i)
            if not p.names.is_name[i]:
                self._parts[core[-1:]].append(i)
                continue
            name = _without_trimmings(name_key(text(p.names.first[i], after_head)))
            self._short[name].append(i)
            if len(name) > 1:
                for word in (name[:1], name[-1:]):
                    self._parts[word].append(i)
                    if p.may_be_person(i):
                        self._full_names[word].add(_ends(name))

    def exactly(self, phrase: str) -> set[int]:
        """Mentions with these words. Titles and legal forms may be left out on either side."""
        key = name_key(phrase)
        found = set(self._exact.get(key, ()))
        bare = _without_trimmings(key)
        if key[:1] == bare[:1] or len(bare) > 1:  # "Mrs Dunn" is not just any "Dunn".
            found.update(self._short.get(bare, ()))
        for size in range(1, len(key)):  # "Bank of Ireland" goes on after its head.
            found.update(
                i
                for i, all_words in self._longer.get(key[:size], ())
                if all_words[: len(key)] == key
            )
        return found

    def short_forms(self, phrase: str) -> set[int]:
        """Mentions that are a full name's first or last word alone, and no other name's."""
        key = _without_trimmings(name_key(phrase))
        words = [w for w in (key[:1], key[-1:]) if self._full_names.get(w, set()) <= {_ends(key)}]
        found = {i for word in words for i in self._short.get(word, ())}
        return {i for i in found if not self._profile.names.never_person[i]}

    def alias_forms(self, phrase: str) -> set[int]:
        """Mentions with these words, and the short forms of what is a person's full name."""
        key = _without_trimmings(name_key(phrase))
        first_word = np.array([get_string_id(word) for word in key[:1]], dtype=np.uint64)
        gender = look_up(self._profile.tables, first_word).name_gender
        is_person = len(key) in (2, 3) and NAME_GENDERS.among(gender, "male female").any()
        return self.exactly(phrase) | (self.short_forms(phrase) if is_person else set())

    def long_forms(self, phrase: str) -> set[int]:
        """Longer names that begin or end with this one word, and descriptions that it heads."""
        return set(self._parts.get(name_key(phrase), ()))

    def people_called(self, phrase: str) -> set[int]:
        """Every form of a person's name, if the text has no two full names that fit."""
        p = self._profile
        fuller = {i for i in self.long_forms(phrase) if p.names.is_name[i]}
        fuller = {i for i in fuller if p.may_be_person(i)}
        bearers = {(p.tokens.lower[p.names.first[i]], p.wording.head[i]) for i in fuller}
        found = self.exactly(phrase) | self.short_forms(phrase)
        return found | fuller if len(bearers) == 1 else found
