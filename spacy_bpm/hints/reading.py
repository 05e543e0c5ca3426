"""The hints that a user gives about who is who: checking them, and finding those for a Doc."""

import re
import reprlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..errors import BpmError

Key = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+[+#]*")  # "C++" is not "C".


@dataclass(frozen=True)
class Spelling:
    """What one language may add to a name. All words are in lower case, without full stops."""

    articles: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()
    legal_forms: frozenset[str] = frozenset()
    possessive: re.Pattern[str] | None = None

    def key(self, text: str) -> Key:
        """Return a name's words, without case, punctuation, a possessive or a leading article."""
        text = text.casefold()
        words = tuple(_WORD.findall(self.possessive.sub("", text) if self.possessive else text))
        return words[1:] if len(words) > 1 and words[0] in self.articles else words

    def bare(self, key: Key) -> Key:
        """Return the key without the titles before it and the legal forms after it."""
        while len(key) > 1 and key[0] in self.titles:
            key = key[1:]
        while len(key) > 1 and key[-1] in self.legal_forms:
            key = key[:-1]
        return key


def ends(key: Key) -> Key:
    """Return the first and the last word, which tell full names apart."""
    return key[:1] + key[-1:]


# A first name or surname that more entries of a list share than this picks out none of them.
_MOST_BEARERS = 8

Groups = Sequence[Sequence[str]]


class Catalogue:
    """Finds the entries of one list, each a group of names, by the keys of a Doc's mentions."""

    def __init__(self, entries: Iterable[Sequence[str]], spelling: Spelling) -> None:
        self._numbers: dict[Key, set[int]] = defaultdict(set)
        bearers: dict[Key, set[int]] = defaultdict(set)
        for number, names in enumerate(entries):
            for key in map(spelling.key, names):
                bare = spelling.bare(key)
                self._numbers[key].add(number)
                self._numbers[bare].add(number)
                if len(bare) > 1:
                    for part in (bare[:1], bare[-1:], ends(bare)):
                        bearers[part].add(number)
        for part, numbers in bearers.items():
            if len(numbers) <= _MOST_BEARERS:
                self._numbers[part] |= numbers

    def find(self, keys: Iterable[Key]) -> list[int]:
        """Return, in order, the numbers of the entries that any of these keys may match."""
        return sorted({number for key in keys for number in self._numbers.get(key, ())})


class Entities(NamedTuple):
    """Which names `aliases` join, and which of those `apart` separates."""

    parent: dict[Key, Key]  # a union-find over names
    listed: dict[Key, dict[Sequence[str], str]]  # at each root: its name in each list of `apart`

    def extended(self, aliases: Groups, apart: Groups, spelling: Spelling) -> "Entities":
        """Return a copy with these hints too. Raise a BpmError if they contradict each other."""
        new = Entities(self.parent.copy(), self.listed.copy())
        for names in aliases:
            roots = list({new.root(spelling.key(name)) for name in names})
            for root in roots[1:]:
                new.parent[root] = roots[0]
                new._note(roots[0], new.listed.pop(root, {}), spelling)
        for names in apart:
            for name in names:
                new._note(new.root(spelling.key(name)), {names: name}, spelling)
        return new

    def root(self, key: Key) -> Key:
        """Return the key that stands for all the names of this one's entity."""
        while key in self.parent:
            above = self.parent[key]
            self.parent[key] = key = self.parent.get(above, above)
        return key

    def _note(self, root: Key, listed: dict[Sequence[str], str], spelling: Spelling) -> None:
        if not listed:
            return
        known = self.listed.get(root, {})
        for names, name in listed.items():
            if (other := known.get(names, name)) != name:
                cause = "`aliases` makes them one entity. Take one of them out of either hint"
                if spelling.key(other) == spelling.key(name):
                    cause = "they are two spellings of one name. Give names whose words differ"
                raise BpmError(f"The hint `apart` separates {other!r} and {name!r}, but {cause}.")
        self.listed[root] = known | listed


_PRONOUNS = ("he", "she", "it", "they")


class _Lists(NamedTuple):
    pronouns: tuple[tuple[str, str], ...] = ()  # (phrase, pronoun); a later one wins
    aliases: tuple[tuple[str, ...], ...] = ()  # Each group names one entity.
    apart: tuple[tuple[str, ...], ...] = ()  # No two names of a group share a chain.


class Hints(_Lists):
    """The three lists of hints. What is worked out from them is kept for the next Doc."""

    _layers: tuple["Hints", ...] = ()  # The config's and a Doc's, where these are the two joined.
    _last_joined: tuple[Any, "Hints"] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Hints, tuple(self)

    def as_config(self) -> dict[str, Any]:
        """Return the dict that `read_hints` makes these hints of."""
        pronouns: dict[str, list[str]] = {}
        for name, pronoun in self.pronouns:
            pronouns.setdefault(pronoun, []).append(name)
        return {"pronouns": pronouns, "aliases": self.aliases, "apart": self.apart}

    def for_doc(self, doc: Doc) -> "Hints":
        """Return these hints, followed by the Doc's own."""
        given = doc._.bpm_hints if doc.user_data else None
        if given is None:
            return self
        # Many Docs often carry one long list, and comparing it is far quicker than reading it.
        with suppress(ValueError):  # An array refuses to be compared, and is reported below.
            if (last := self._last_joined) and last[0] == given:
                return last[1]
        own = read_hints(given, "doc._.bpm_hints")
        if self.apart or own.apart:
            self._entities.extended(own.aliases, own.apart, Spelling())
        joined = Hints(
            self.pronouns + own.pronouns, self.aliases + own.aliases, self.apart + own.apart
        )
        joined._layers = (self, own)
        self._last_joined = (deepcopy(dict(given)), joined)
        return joined

    def concerning(self, keys: Set[Key], spelling: Spelling) -> "Hints":
        """Return the hints that may concern a Doc whose mentions have these keys.

        After the first call, the time does not grow with the length of the lists.
        """
        filed = [(layer, layer._catalogues(spelling)) for layer in self._layers or [self]]
        aliases = [own.aliases[i] for own, (_, found, _) in filed for i in found.find(keys)]
        # What is said of a name holds for its aliases, even where the Doc has only those.
        keys = keys | {spelling.key(name) for names in aliases for name in names}
        pronouns = [own.pronouns[i] for own, (found, _, _) in filed for i in found.find(keys)]
        apart = [own.apart[i] for own, (_, _, found) in filed for i in found.find(keys)]
        if apart:  # Only the language knows that "the Supplier" is "Supplier".
            Entities({}, {}).extended(aliases, apart, spelling)
        return Hints(tuple(pronouns), tuple(aliases), tuple(apart))

    @cached_property
    def _entities(self) -> Entities:
        return Entities({}, {}).extended(self.aliases, self.apart, Spelling())

    def _catalogues(self, spelling: Spelling) -> list[Catalogue]:
        filed = vars(self).setdefault("_filed", {})
        if spelling not in filed:
            lists = ([[phrase] for phrase, _ in self.pronouns], self.aliases, self.apart)
            filed[spelling] = [Catalogue(entries, spelling) for entries in lists]
        return filed[spelling]


def read_hints(given: Any, source: str) -> Hints:
    """Check a dict of hints. Errors say that it came from `source`."""
    if not isinstance(given, Mapping) or set(given) - set(Hints._fields):
        raise BpmError(
            f"{source} is {reprlib.repr(given)}. Give a dict with any of the keys 'pronouns', "
            "'aliases' and 'apart', such as {'pronouns': {'she': ['Thandiwe']}}."
        )
    hints = Hints(
        _read_pronouns(given.get("pronouns") or {}, source),
        _read_groups(
            given.get("aliases") or [],
            f"`aliases` in {source}",
            "Give one list of names for each entity, such as [['Acme Ltd', 'the Supplier']].",
        ),
        _read_groups(
            given.get("apart") or [],
            f"`apart` in {source}",
            "Give lists of two or more names that never share a chain, such as "
            "[['Lady Morton', 'Miss Morton']].",
            fewest=2,
        ),
    )
    if hints.apart:
        _ = hints._entities  # This reports a contradiction before any text is read.
    return hints


def _read_pronouns(pronouns: Any, source: str) -> tuple[tuple[str, str], ...]:
    if not isinstance(pronouns, Mapping) or not all(
        str(pronoun).lower() in _PRONOUNS and _is_phrase_list(phrases)
        for pronoun, phrases in pronouns.items()
    ):
        raise BpmError(
            f"`pronouns` in {source} is {reprlib.repr(pronouns)}. Map 'he', 'she', 'it' or 'they' "
            "to a list of names, such as {'she': ['Thandiwe'], 'it': ['Acme']}."
        )
    listed = [(name, pronoun.lower()) for pronoun, names in pronouns.items() for name in names]
    seen: dict[str, str] = {}
    for name, pronoun in listed:
        if seen.setdefault(name.casefold(), pronoun) != pronoun:
            raise BpmError(
                f"`pronouns` in {source} lists {name!r} under both {seen[name.casefold()]!r} and "
                f"{pronoun!r}. Keep one of them."
            )
    return tuple(listed)


def _read_groups(
    groups: Any, place: str, cure: str, fewest: int = 0
) -> tuple[tuple[str, ...], ...]:
    if not isinstance(groups, list | tuple):
        raise BpmError(f"{place} is {reprlib.repr(groups)}. {cure}")
    for number, names in enumerate(groups, 1):
        if not _is_phrase_list(names) or len(set(names)) < fewest:
            raise BpmError(f"Entry {number} of {place} is {reprlib.repr(names)}. {cure}")
    return tuple(map(tuple, groups))


def _is_phrase_list(phrases: Any) -> bool:
    return isinstance(phrases, list | tuple) and all(
        isinstance(phrase, str) and phrase.strip() for phrase in phrases
    )
