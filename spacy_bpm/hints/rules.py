"""Turn hints and turns into pronouns, ties and vetoes for mentions, in any language.

A language subclasses `MentionIndex`, and calls `stated_pronouns` and `add_stated`.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from ..ml.chain_builder import Constraints, Tie
from ..util.arrays import Bools, Ints
from .reading import Groups, Hints, Key, Spelling, ends
from .turns import Turn, Voices, tie_speakers

T = TypeVar("T")
# For a mention that `apart` names: the number of each such list, and its name's place in it.
Sides = dict[int, dict[int, int]]
_LONGEST_TAIL = 8


class NameColumns(NamedTuple):
    """What the index needs to know of each mention of a batch."""

    doc: Ints
    start: Ints  # a row, as are the head and the end
    head: Ints
    end: Ints
    coordination: Bools
    is_pronoun: Bools
    is_name: Bools
    first: Ints  # for a name, the row of its first word after any titles
    titled: Bools  # The row before that one is a title.
    may_be_person: Bools
    never_person: Bools
    stop: Ints | None = None  # the row after the name, where it may go on after the head


class MentionIndex(ABC):
    """The names and descriptions of one Doc of a batch, by their words."""

    def __init__(
        self, names: NameColumns, text: Callable[[int, int], str], doc: int, spelling: Spelling
    ) -> None:
        """`text` returns the words from one row up to another."""
        self.spelling = spelling
        self._names = names
        self._exact: dict[Key, list[int]] = defaultdict(list)
        self._short: dict[Key, list[int]] = defaultdict(list)
        self._parts: dict[Key, list[int]] = defaultdict(list)
        self._full_names: dict[Key, set[Key]] = defaultdict(set)
        low, high = names.doc.searchsorted([doc, doc + 1])
        for i in (low + np.flatnonzero(~names.is_pronoun[low:high])).tolist():
            start, after_head, end = names.start[i], names.head[i] + 1, names.end[i]
            if names.coordination[i]:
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

    def speaker_forms(self, speaker: str, aliases: Groups) -> set[int]:
        """Return the mentions with any form of a speaker's name, or of its aliases.

        A fuller name counts only if the text has no other that fits.
        """
        found, key = self.exactly(speaker) | self.short_forms(speaker), self.spelling.key
        names = {i: self.personal_name(i) for i in self.long_forms(speaker)}
        fuller = {i: name for i, name in names.items() if name is not None}
        if len(set(fuller.values())) == 1:
            found.update(fuller)
        groups = (group for group in aliases if key(speaker) in map(key, group))
        return found.union(*(self.alias_forms(name) for group in groups for name in group))

    @abstractmethod
    def personal_name(self, mention: int) -> Hashable | None:
        """Return what tells this person's name from others, or None if it is no person's name."""

    def may_take(self, mention: int, pronoun: str) -> bool:
        """Say whether a mention that has only a part of a hinted name can take its pronoun."""
        return True

    def _as_person(self, full_name: Key, short_forms: set[int]) -> set[int]:
        """Keep the short forms that stand for a person. A language may know its first names."""
        return {i for i in short_forms if self._names.may_be_person[i]}


def stated_pronouns(
    hints: Sequence[Hints], index_of: Callable[[int], MentionIndex]
) -> Iterator[tuple[int, str]]:
    """Yield each mention of the batch that a hint covers, with "he", "she", "it" or "they"."""
    for doc, own in enumerate(hints):
        if own.pronouns:
            index = index_of(doc)
            yield from _hinted_pronouns(index, index.relevant(own)).items()


def add_stated(
    constraints: Constraints,
    hints: Sequence[Hints],
    index_of: Callable[[int], MentionIndex],
    turns: Mapping[int, Sequence[Turn]],
    voices: Callable[[], Voices],
    *,
    guessed: Container[int] = (),
    text_ties: Mapping[int, Callable[[MentionIndex], list[Tie]]] | None = None,
) -> None:
    """Add the ties of aliases and speakers, and the names that stay apart.

    Docs go by their number in the batch. The turns of those that are `guessed` give way to vetoes.
    `text_ties` gives the ties that a Doc's own text states.
    """
    text_ties, voices = text_ties or {}, cache(voices)
    for doc, own in enumerate(hints):
        if not (own.aliases or own.apart or doc in turns or doc in text_ties):
            continue
        index = index_of(doc)
        speakers = dict.fromkeys(turn.speaker for turn in turns.get(doc, ()))
        own = index.relevant(own, speakers)
        constraints.sides |= _apart_sides(index, own)
        constraints.ties += _alias_ties(index, own)
        if doc in text_ties:
            constraints.ties += text_ties[doc](index)
        if speakers:
            called = {speaker: index.speaker_forms(speaker, own.aliases) for speaker in speakers}
            ties = tie_speakers(turns[doc], voices(), called)
            if doc in guessed:
                ties = [Tie(tie.members, "speaker's label", False, tie.members[0]) for tie in ties]
            constraints.ties += ties
    constraints.ties = _ties_within(constraints.sides, constraints.ties)


def _hinted_pronouns(index: MentionIndex, hints: Hints) -> dict[int, str]:
    key = index.spelling.key
    latest = {key(phrase): (phrase, pronoun) for phrase, pronoun in hints.pronouns}
    implied: dict[int, set[str]] = defaultdict(set)
    stated: dict[int, str] = {}
    for phrase, pronoun in latest.values():
        stated.update(dict.fromkeys(index.exactly(phrase), pronoun))
        for mention in index.short_forms(phrase) | index.long_forms(phrase):
            if index.may_take(mention, pronoun):
                implied[mention].add(pronoun)
    chosen = _undisputed(implied) | stated
    for names in hints.aliases:
        members = {mention for name in names for mention in index.exactly(name)}
        pronouns = {chosen[i] for i in members if i in chosen}
        pronouns = pronouns or {latest[k][1] for k in map(key, names) if k in latest}
        if len(pronouns) == 1:
            chosen |= dict.fromkeys(members, pronouns.pop())
    return chosen


def _alias_ties(index: MentionIndex, hints: Hints) -> list[Tie]:
    """Return a tie for each list of aliases that names several mentions."""
    key = index.spelling.key
    # A name that only `apart` lists competes too: "Acme Inc" is then no form of "Acme Ltd".
    known = {key(name) for names in hints.aliases for name in names}
    rivals = {(name,) for names in hints.apart for name in names if key(name) not in known}
    rivals = {rival for rival in rivals if index.literally(rival[0])}
    claims = _best_claims(index, [*hints.aliases, *rivals])
    members: dict[int, list[int]] = defaultdict(list)
    for mention, (literal, groups) in sorted(claims.items()):
        # Lists that share a name are one entity, but not those that share only a surname.
        if literal or len(groups) == 1:
            for group in groups:
                members[group].append(mention)
    found = (members[group] for group in range(len(hints.aliases)))
    return [Tie(own, "alias", True, own[0]) for own in found if len(own) > 1]


def _apart_sides(index: MentionIndex, hints: Hints) -> Sides:
    """Return which name of each list of `apart` a mention bears, where that is clear."""
    key = index.spelling.key
    aliases_of: dict[Key, list[str]] = defaultdict(list)
    for names in hints.aliases:
        for name in names:
            aliases_of[key(name)] += names
    sides: Sides = defaultdict(dict)
    for number, names in enumerate(hints.apart):
        claims = _best_claims(
            index, [[name, *aliases_of[key(name)]] for name in dict.fromkeys(names)]
        )
        for mention, side in _undisputed({i: found for i, (_, found) in claims.items()}).items():
            sides[mention][number] = side
    return dict(sides)


def _ties_within(sides: Sides, ties: Iterable[Tie]) -> list[Tie]:
    """Return the ties without the members by which the user's would join what is kept apart.

    So the speaker "Morton" is neither of two Mortons. Other ties give way as chains are built.
    """
    held, parent, kept = dict(sides), dict[int, int](), []

    def root(mention: int) -> int:
        while mention in parent:
            mention = parent[mention]
        return mention

    for tie in ties:
        if tie.from_user and sides:
            seen: dict[int, set[int]] = defaultdict(set)
            for member in tie.members:
                for number, side in held.get(root(member), {}).items():
                    seen[number].add(side)
            clear = _undisputed(seen)
            members = [m for m in tie.members if held.get(root(m), {}).keys() <= clear.keys()]
            if not members:
                continue
            first, *others = dict.fromkeys(map(root, members))
            for other in others:
                parent[other] = first
                held[first] = held.get(first, {}) | held.pop(other, {})
            tie = tie._replace(members=members)
        kept.append(tie)
    return kept


def _best_claims(
    index: MentionIndex, groups: Sequence[Sequence[str]]
) -> dict[int, tuple[bool, set[int]]]:
    """Return the groups whose names fit each mention best, and whether they fit word for word.

    Of two literal fits the longer wins, so "Bank of Ireland" is not "the bank". Of two loose
    ones, that of a group which the Doc also names in full.
    """
    claims: dict[int, dict[tuple[int, bool], set[int]]] = defaultdict(dict)
    for group, names in enumerate(groups):
        is_named = any(map(index.exactly, names))
        for name in names:
            literal, size = index.literally(name), len(index.spelling.key(name))
            for mention in index.alias_forms(name):
                fit = (size if mention in literal else 0, is_named)
                claims[mention].setdefault(fit, set()).add(group)
    return {i: (max(fits)[0] > 0, fits[max(fits)]) for i, fits in claims.items()}


def _undisputed(claims: Mapping[int, set[T]]) -> dict[int, T]:
    return {key: next(iter(values)) for key, values in claims.items() if len(values) == 1}
