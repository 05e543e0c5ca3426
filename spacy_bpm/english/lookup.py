"""Find the mentions that a name given by the user stands for."""

import re
from collections import defaultdict

import numpy as np

from .lexicon import CATEGORIES
from .profile import Profile
from .wordlists import COMPANY_SUFFIXES, TITLES

Key = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"['’]s\b")
_ARTICLES = frozenset(["the", "a", "an"])
_TITLES = frozenset(TITLES.replace(".", "").split())
_SUFFIXES = frozenset(COMPANY_SUFFIXES.replace(".", "").split())
_LONGEST_TAIL = 8


def name_key(text: str) -> Key:
    """A name's words, without case, punctuation, a possessive or a leading article."""
    words = tuple(_WORD.findall(_POSSESSIVE.sub("", text.casefold())))
    return words[1:] if len(words) > 1 and words[0] in _ARTICLES else words


def _without_trimmings(key: Key) -> Key:
    while len(key) > 1 and key[0] in _TITLES:
        key = key[1:]
    while len(key) > 1 and key[-1] in _SUFFIXES:
        key = key[:-1]
    return key


class NameIndex:
    """The names and descriptions of one Doc, by their words."""

    def __init__(self, p: Profile, doc: int) -> None:
        self._profile = p
        self._exact: dict[Key, list[int]] = defaultdict(list)
        self._short: dict[Key, list[int]] = defaultdict(list)
        self._parts: dict[Key, list[int]] = defaultdict(list)
        self._longer: dict[Key, list[tuple[int, Key]]] = defaultdict(list)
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
                self._parts[name[:1]].append(i)
                self._parts[name[-1:]].append(i)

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
        """Mentions that are a full name's first word or last word alone."""
        key = _without_trimmings(name_key(phrase))
        found = {i for word in (key[:1], key[-1:]) for i in self._short.get(word, ())}
        return {i for i in found if not self._profile.names.never_person[i]}

    def long_forms(self, phrase: str) -> set[int]:
        """Longer names that begin or end with this one word, and descriptions that it heads."""
        return set(self._parts.get(name_key(phrase), ()))

    def people_called(self, phrase: str) -> set[int]:
        """Every form of a person's name, if the text has no two full names that fit."""
        p = self._profile
        fuller = {i for i in self.long_forms(phrase) if p.names.is_name[i]}
        fuller = {i for i in fuller if CATEGORIES.among(p.category[i], "person maybe-person")}
        bearers = {(p.tokens.lower[p.names.first[i]], p.wording.head[i]) for i in fuller}
        found = self.exactly(phrase) | self.short_forms(phrase)
        return found | fuller if len(bearers) == 1 else found
