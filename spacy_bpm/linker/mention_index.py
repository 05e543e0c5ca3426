"""Find the mentions that a name given by the user stands for, in any language."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..hints.reading import Hints
from ..hints.spelling import Key, Spelling, ends
from ..util.arrays import Bools, Ints
from .protocols import MentionProfile

_LONGEST_TAIL = 8


class NameColumns(NamedTuple):
    """What the index needs to know of each mention of a batch."""

    is_pronoun: Bools
    is_name: Bools
    first: Ints  # for a name, the row of its first word after any titles
    titled: Bools  # The row before that one is a title.
    may_be_person: Bools
    never_person: Bools
    stop: Ints | None = None  # the row after the name, where it may go on after the head


class MentionIndex:
    """The names and descriptions of one Doc of a batch, by their words."""

    def __init__(
        self, profile: MentionProfile, doc: int, names: NameColumns, spelling: Spelling
    ) -> None:
        self.spelling = spelling
        self._names = names
        self._exact: dict[Key, list[int]] = defaultdict(list)
        self._short: dict[Key, list[int]] = defaultdict(list)
        self._parts: dict[Key, list[int]] = defaultdict(list)
        self._full_names: dict[Key, set[Key]] = defaultdict(set)
        m, text = profile.mentions, profile.tokens.text
        low, high = profile.doc.searchsorted([doc, doc + 1])
        for i in (low + np.flatnonzero(~names.is_pronoun[low:high])).tolist():
            start, after_head, end = m.start[i], m.head[i] + 1, m.end[i]
            if m.coordination[i]:
                self._exact[spelling.key(text(start, end))].append(i)
                continue
            core = spelling.key(text(start, after_head))
            self._exact[core].append(i)
            if end > after_head:  # "Bank of Ireland" goes on after its head.
                words = spelling.key(text(start, min(end, after_head + _LONGEST_TAIL)))
                for size in range(len(core) + 1, len(words) + 1):
                    self._exact[words[:size]].append(i)
            if not names.is_name[i]:
                self._parts[core[-1:]].append(i)
                continue
            first = names.first[i]
            if names.titled[i] and first - 1 > start:  # "old Lady Morton"
                self._exact[spelling.key(text(first - 1, after_head))].append(i)
            stop = after_head if names.stop is None else names.stop[i]
            is_core = first == start and stop == after_head
            self._add_name(i, core if is_core else spelling.key(text(first, stop)))

    def _add_name(self, mention: int, key: Key) -> None:
        name = self.spelling.bare(key)
        self._short[name].append(mention)
        if len(name) > 1:
            for word in (name[:1], name[-1:]):
                self._parts[word].append(mention)
                if self._names.may_be_person[mention]:
                    self._full_names[word].add(ends(name))

    def relevant(self, hints: Hints, speakers: Iterable[str] = ()) -> Hints:
        """Return those of the hints that may concern this Doc's mentions or its speakers."""
        keys = {*self._exact, *self._short, *self._parts, *map(self.spelling.key, speakers)}
        return hints.concerning(keys.union(*self._full_names.values()), self.spelling)

    def literally(self, phrase: str) -> set[int]:
        """Return the mentions with these very words."""
        return set(self._exact.get(self.spelling.key(phrase), ()))

    def exactly(self, phrase: str) -> set[int]:
        """Return the mentions with these words. Either side may lack titles and legal forms."""
        key = self.spelling.key(phrase)
        found = set(self._exact.get(key, ()))
        bare = self.spelling.bare(key)
        if key[:1] == bare[:1] or len(bare) > 1:  # "Mrs Dunn" is not just any "Dunn".
            found.update(self._short.get(bare, ()))
        return found

    def short_forms(self, phrase: str) -> set[int]:
        """Return the mentions that are a full name's first or last word, and no other name's."""
        key = self.spelling.bare(self.spelling.key(phrase))
        words = [w for w in (key[:1], key[-1:]) if self._full_names.get(w, set()) <= {ends(key)}]
        found = {i for word in words for i in self._short.get(word, ())}
        return {i for i in found if not self._names.never_person[i]}

    def long_forms(self, phrase: str) -> set[int]:
        """Return the longer names that begin or end with this word, and phrases that it heads."""
        return set(self._parts.get(self.spelling.key(phrase), ()))

    def alias_forms(self, phrase: str) -> set[int]:
        """Return the mentions with these words, and the short forms of a person's full name."""
        key = self.spelling.bare(self.spelling.key(phrase))
        short = self.short_forms(phrase) if len(key) in (2, 3) else set()
        return self.exactly(phrase) | (short and self._as_person(key, short))

    def _as_person(self, full_name: Key, short_forms: set[int]) -> set[int]:
        """Keep the short forms that stand for a person. A language may know its first names."""
        return {i for i in short_forms if self._names.may_be_person[i]}
