"""Apply what the user or the text states outright: pronouns, aliases, terms and speakers."""

from collections.abc import Sequence

from ..constraints import Tie
from ..hints import Hints
from ..natures import FEMALE, MALE, PLURAL, THEY_PERSON, THING
from .lexicon import CATEGORIES, NAME_GENDERS
from .lookup import NameIndex, name_key
from .profile import Profile
from .speakers import speaker_ties
from .terms import defined_terms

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


def user_ties(p: Profile, hints: Sequence[Hints], speakers_key: str | None) -> list[Tie]:
    ties = []
    terms = defined_terms(p)
    for number, (doc, own) in enumerate(zip(p.tokens.docs, hints, strict=True)):
        turns = doc.spans.get(speakers_key) if speakers_key else None
        if not (own.aliases or turns or number in terms):
            continue
        index = NameIndex(p, number)
        for names in own.aliases:
            members = {mention for name in names for mention in index.exactly(name)}
            ties += _as_tie(p, members, "alias", from_user=True)
        for defined, term in terms.get(number, ()):
            heads = p.mentions.head
            # A contract's "the Supplier" is not just any supplier.
            uses = {i for i in index.exactly(term) if p.tokens.casing[heads[i]] > 1}
            uses = {i for i in uses if p.mentions.start[i] > heads[defined]}
            ties += _as_tie(p, {defined} | uses, "defined term", from_user=False)
        if turns:
            ties += speaker_ties(p, number, turns, index)
    return ties


def _as_tie(p: Profile, members: set[int], reason: str, *, from_user: bool) -> list[Tie]:
    if len(members) < 2:
        return []
    ordered = sorted(members)
    if not from_user:
        p.nature[ordered[1:]] = p.nature[ordered[0]]
    return [Tie(ordered, reason, from_user, open_member=ordered[0])]
