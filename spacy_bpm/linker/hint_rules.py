"""Turn one Doc's hints into pronouns, ties and vetoes for its mentions, in any language.

Every function takes the hints that `MentionIndex.relevant` has picked for the Doc.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from ..hints.reading import Hints
from ..hints.spelling import Key
from ..ml.constraints import Tie
from .mention_index import MentionIndex

T = TypeVar("T")
# For a mention that `apart` names: the number of each such list, and its name's place in it.
Sides = dict[int, dict[int, int]]


def hinted_pronouns(
    index: MentionIndex, hints: Hints, may_take: Callable[[int, str], bool]
) -> dict[int, str]:
    """Return "he", "she", "it" or "they" for each mention that a hint covers.

    `may_take(mention, pronoun)` is asked where the mention has only a part of the hinted name.
    """
    key = index.spelling.key
    latest = {key(phrase): (phrase, pronoun) for phrase, pronoun in hints.pronouns}
    implied: dict[int, set[str]] = defaultdict(set)
    stated: dict[int, str] = {}
    for phrase, pronoun in latest.values():
        stated.update(dict.fromkeys(index.exactly(phrase), pronoun))
        for mention in index.short_forms(phrase) | index.long_forms(phrase):
            if may_take(mention, pronoun):
                implied[mention].add(pronoun)
    chosen = _undisputed(implied) | stated
    for names in hints.aliases:
        members = {mention for name in names for mention in index.exactly(name)}
        pronouns = {chosen[i] for i in members if i in chosen}
        pronouns = pronouns or {latest[k][1] for k in map(key, names) if k in latest}
        if len(pronouns) == 1:
            chosen |= dict.fromkeys(members, pronouns.pop())
    return chosen


def alias_ties(index: MentionIndex, hints: Hints) -> list[Tie]:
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


def apart_sides(index: MentionIndex, hints: Hints) -> Sides:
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


def ties_within(sides: Sides, ties: Iterable[Tie]) -> list[Tie]:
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
