"""The user's knowledge about who is who, as given in the config or on a Doc."""

import reprlib
from collections.abc import Mapping, Set
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..errors import BpmError
from .catalogue import Catalogue, Entities
from .spelling import Key, Spelling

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
