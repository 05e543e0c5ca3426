"""Apply what the user or the text states outright: hints, defined terms and speakers."""

from bisect import bisect_left
from collections.abc import Sequence

from ....hints.reading import Hints
from ....linker.hint_rules import Sides, alias_ties, apart_sides, hinted_pronouns, ties_within
from ....linker.tokens import TITLE_CASE
from ....ml.constraints import Constraints, Tie
from ....ml.natures import FEMALE, MALE, PLURAL, THEY_PERSON, THING
from ..analysis.lexicon import CATEGORIES, NAME_GENDERS
from ..analysis.profile import Profile
from .name_index import NameIndex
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

    def may_take(mention: int, pronoun: str) -> bool:
        # A hint for "Ana Silva" says nothing of "Mr Silva".
        return not p.names.titled[mention] or bool(p.nature[mention] & _MEANINGS[pronoun][0])

    for doc, own in enumerate(hints):
        if own.pronouns:
            index = NameIndex(p, doc)
            for mention, pronoun in hinted_pronouns(index, index.relevant(own), may_take).items():
                _assume(p, mention, pronoun)


def _assume(p: Profile, mention: int, pronoun: str) -> None:
    p.nature[mention], p.gender[mention] = _MEANINGS[pronoun]
    p.plural[mention] = pronoun == "they"
    p.hinted[mention] = True
    if pronoun != "it":
        p.category[mention] = CATEGORIES["person"]
    elif p.names.is_name[mention] or p.category[mention] == CATEGORIES["person"]:
        p.category[mention] = CATEGORIES["group"]


def add_stated(
    constraints: Constraints, p: Profile, hints: Sequence[Hints], turns: dict[int, Turns]
) -> None:
    """Add the ties of aliases, defined terms and speakers, and the names that stay apart."""
    ties: list[Tie] = []
    sides: Sides = {}
    terms = defined_terms(p)
    for number, own in enumerate(hints):
        if not (own.aliases or own.apart or number in turns or number in terms):
            continue
        index = NameIndex(p, number)
        own = index.relevant(own, set(turns[number].speakers) if number in turns else ())
        sides |= apart_sides(index, own)
        ties += alias_ties(index, own)
        ties += _term_ties(p, terms.get(number, []), index)
        if number in turns:
            ties += speaker_ties(p, turns[number], index, own.aliases)
    constraints.ties += ties_within(sides, ties)
    constraints.sides = sides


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
