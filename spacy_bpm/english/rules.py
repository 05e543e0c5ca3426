"""The rules of English that keep a chain consistent."""

import numpy as np

from ..arrays import run_starts
from ..constraints import Apart, Constraints, Tie
from ..natures import ANYTHING, PERSON
from .lexicon import CATEGORIES
from .profile import Profile
from .wordlists import FAMILIES


def english_constraints(p: Profile, consistent: bool) -> Constraints:
    if not consistent:  # The user's hints hold under any decoder.
        counts = p.hinted | (p.family > 0) & (np.bincount(p.doc, p.hinted) > 0)[p.doc]
        return Constraints(np.where(counts, p.nature, ANYTHING), np.zeros(len(p), dtype=np.uint64))
    names = p.names
    full_name = names.is_name & names.known_first_name & (names.first < names.last)
    full_name &= p.category == CATEGORIES["person"]
    possessor = (p.possessed >= 0).nonzero()[0]
    bound = (p.disjoint & (p.subject >= 0)).nonzero()[0]
    conjunct = (p.mentions.head[1:] == p.mentions.head[:-1]).nonzero()[0]
    return Constraints(
        nature=p.nature,
        first_name=p.tokens.lower[names.first] * full_name,
        apart=[
            Apart(possessor, p.possessed[possessor], "a phrase is not its own possessor"),
            Apart(bound, p.subject[bound], "an object that means the subject is reflexive"),
            Apart(conjunct + 1, conjunct, "a coordination is not one of its parts"),
        ],
        ties=_quoted_speakers(p),
    )


def _quoted_speakers(p: Profile) -> list[Tie]:
    """In a quotation "I" is whoever says it, and "you" whoever it is said to."""
    ties = []
    for family, party, reason in [
        ("I", p.speaker, "speaker of the quotation"),
        ("you", p.addressee, "addressee of the quotation"),
    ]:
        pronouns = ((p.family == FAMILIES[family]) & (party >= 0)).nonzero()[0]
        pronouns = pronouns[(p.nature[party[pronouns]] & PERSON) > 0]
        if not len(pronouns):
            continue
        for group in np.split(pronouns, run_starts(party[pronouns]).nonzero()[0][1:]):
            person = int(party[group[0]])
            ties.append(Tie(sorted([person, *group.tolist()]), reason, False, person))
    return ties
