"""The user's knowledge about who is who: checked here, applied by the language."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..errors import BpmError

_PRONOUNS = ("he", "she", "it", "they")


class Hints(NamedTuple):
    pronouns: tuple[tuple[str, str], ...] = ()  # (phrase, pronoun); a later one wins
    aliases: tuple[tuple[str, ...], ...] = ()

    def for_doc(self, doc: Doc) -> "Hints":
        """These hints, followed by the Doc's own."""
        given = doc._.bpm_hints if doc.user_data else None
        if given is None:
            return self
        own = read_hints(given, "doc._.bpm_hints")
        return Hints(self.pronouns + own.pronouns, self.aliases + own.aliases)


def read_hints(given: Any, source: str) -> Hints:
    if not isinstance(given, Mapping) or set(given) - {"pronouns", "aliases"}:
        raise BpmError(
            f"{source} is {given!r}. Give a dict with the keys 'pronouns' and/or 'aliases', such "
            "as {'pronouns': {'she': ['Thandiwe']}}."
        )
    pronouns, aliases = given.get("pronouns") or {}, given.get("aliases") or []
    if not isinstance(pronouns, Mapping) or not all(
        str(pronoun).lower() in _PRONOUNS and _is_phrase_list(phrases)
        for pronoun, phrases in pronouns.items()
    ):
        raise BpmError(
            f"`pronouns` in {source} is {pronouns!r}. Map 'he', 'she', 'it' or 'they' to a list "
            "of names, such as {'she': ['Thandiwe'], 'it': ['Acme']}."
        )
    if not isinstance(aliases, list | tuple) or not all(map(_is_phrase_list, aliases)):
        raise BpmError(
            f"`aliases` in {source} is {aliases!r}. Give one list of names for each entity, such "
            "as [['Acme Ltd', 'the Supplier']]."
        )
    listed = [(name, pronoun.lower()) for pronoun, names in pronouns.items() for name in names]
    seen: dict[str, str] = {}
    for name, pronoun in listed:
        if seen.setdefault(name.casefold(), pronoun) != pronoun:
            raise BpmError(
                f"`pronouns` in {source} lists {name!r} under both {seen[name.casefold()]!r} and "
                f"{pronoun!r}. Keep one of them."
            )
    return Hints(tuple(listed), tuple(map(tuple, aliases)))


def _is_phrase_list(phrases: Any) -> bool:
    return isinstance(phrases, list | tuple) and all(
        isinstance(phrase, str) and phrase.strip() for phrase in phrases
    )
