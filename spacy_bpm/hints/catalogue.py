"""File long lists of hints by name, so that a Doc pays only for the names that it holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import BpmError
from .spelling import Key, Spelling, ends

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
            roots = list({new._root(spelling.key(name)) for name in names})
            for root in roots[1:]:
                new.parent[root] = roots[0]
                new._note(roots[0], new.listed.pop(root, {}), spelling)
        for names in apart:
            for name in names:
                new._note(new._root(spelling.key(name)), {names: name}, spelling)
        return new

    def _root(self, key: Key) -> Key:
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
