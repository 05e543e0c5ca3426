"""Apply what the user or the text states outright: pronouns, aliases, terms and speakers."""

from bisect import bisect_left
from collections.abc import Sequence

from ....linker.hints import Hints
from ....linker.tokens import TITLE_CASE
from ....ml.constraints import Tie
from ....ml.natures import FEMALE, MALE, PLURAL, THEY_PERSON, THING
from ..analysis.lexicon import CATEGORIES, NAME_GENDERS
from ..analysis.profile import Profile
from .name_index import NameIndex, name_key
from .speakers import Turns, speaker_ties
from .terms import Definition, defined_terms

_MEANINGS = {
    "he": (MALE, NAME_GENDERS["male"]),
    "she": (FEMALE, NAME_GENDERS["female"]),
    "they": (THEY_PERSON | PLURAL, 0),
    "it": (THING, 0),
}


def apply_pronoun_hints(p: Profile, hints: Sequence[Hints]) -> None:
    """Overwrite what the tables guessed about each hinted mention."""
    for doc, own in enumerate(hints):
        if not own.pronouns:
            continue
        index = NameIndex(p, doc)
        latest = {name_key(phrase): (phrase, pronoun) for phrase, pronoun in own.pronouns}
        implied: dict[int, set[str]] = {}
        stated: dict[int, str] = {}
        for phrase, pronoun in latest.values():
            stated.update(dict.fromkeys(index.exactly(phrase), pronoun))
            nature, _ = _MEANINGS[pronoun]
            for mention in index.short_forms(phrase) | index.long_forms(phrase):
                # A hint for "Ana Silva" says nothing of "Mr Silva".
                if not p.names.titled[mention] or p.nature[mention] & nature:
                    implied.setdefault(mention, set()).add(pronoun)
        chosen = {i: pronouns.pop() for i, pronouns in implied.items() if len(pronouns) == 1}
        chosen |= stated
        for names in own.aliases:
            members = {mention for name in names for mention in index.exactly(name)}
            if len(pronouns := {chosen[i] for i in members if i in chosen}) == 1:
                chosen |= dict.fromkeys(members, pronouns.pop())
        for mention, pronoun in chosen.items():
            _assume(p, mention, pronoun)


def _assume(p: Profile, mention: int, pronoun: str) -> None:
    p.nature[mention], p.gender[mention] = _MEANINGS[pronoun]
    p.plural[mention] = pronoun == "they"
    p.hinted[mention] = True
    if pronoun != "it":
        p.category[mention] = CATEGORIES["person"]
    elif p.names.is_name[mention] or p.category[mention] == CATEGORIES["person"]:
        p.category[mention] = CATEGORIES["group"]


def user_ties(p: Profile, hints: Sequence[Hints], turns: dict[int, Turns]) -> list[Tie]:
    ties = []
    terms = defined_terms(p)
    for number, own in enumerate(hints):
        if not (own.aliases or number in turns or number in terms):
            continue
        index = NameIndex(p, number)
        for names in own.aliases:
            members = sorted({mention for name in names for mention in index.alias_forms(name)})
            if len(members) > 1:
                ties.append(Tie(members, "alias", True, members[0]))
        ties += _term_ties(p, terms.get(number, []), index)
        if number in turns:
            ties += speaker_ties(p, turns[number], index, own.aliases)
    return ties


def _term_ties(p: Profile, definitions: list[Definition], index: NameIndex) -> list[Tie]:
    """Each use of a term goes with its latest definition."""
    defined: dict[str, list[int]] = {}
    for mention, term in definitions:
        defined.setdefault(term, []).append(mention)
    uses: dict[int, set[int]] = {}
    heads = p.mentions.head
    for term, mentions in defined.items():
        places = heads[mentions].tolist()
        for use in index.exactly(term):
            earlier = bisect_left(places, p.mentions.start[use])
            # A contract's "the Supplier" is not just any supplier.
            if earlier and p.tokens.casing[heads[use]] >= TITLE_CASE:
                uses.setdefault(mentions[earlier - 1], set()).add(use)
    for mention, own in uses.items():
        p.nature[list(own)] = p.nature[mention]
    return [
        Tie(sorted({mention, *own}), "defined term", False, mention, from_text=True)
        for mention, own in sorted(uses.items())
    ]
