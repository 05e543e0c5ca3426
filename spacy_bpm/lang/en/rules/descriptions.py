"""Tie "the film" to the entity of which the text has said that it is a film.

Labelled corpora do not link "X" to "a film" in "X is a film", so no score learns to cross that gap.
"""

import numpy as np
from spacy.strings import get_string_id

from ....linker.tokens import LOWER_CASE
from ....ml.chain_builder import Constraints, Tie
from ....ml.natures import PERSON, THING
from ....util.arrays import Ints, first_match, group_ids, latest, run_starts
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import FAMILIES

_SAID_TO_BE = "the text says that it is one"
_SENTENCES_APART = 8
_OLD = np.uint64(get_string_id("old"))


def add_descriptions(constraints: Constraints, p: Profile) -> None:
    """Add the ties of descriptions, and lift the vetoes that would keep them from their names."""
    t, head = p.tokens, p.mentions.head
    constraints.nature = nature = constraints.nature.copy()
    is_age = (t.lower[head] == _OLD) & t.tag_in("HYPH")[head - 1]  # "the 45-year-old"
    nature[is_age] = PERSON | THING
    for tie in _ties(p):
        # A film may have what looks like a person's name, and a lawyer that of a park.
        named, described = tie.members[:2]
        said = THING if p.nature[described] & THING else p.nature[described]
        if p.names.is_name[named] and not nature[named] & said:
            nature[(p.wording.core == p.wording.core[named]) & (p.doc == p.doc[named])] |= said
        constraints.ties.append(tie)


def _ties(p: Profile) -> list[Tie]:
    """Tie each plain description to the bearer of its noun, until the noun is used for another."""
    t, bearer = p.tokens, _bearers(p)
    if not (bearer >= 0).any():
        return []
    rows = ((bearer >= 0) | (p.mention_at >= 0) & t.tag_in("NN")).nonzero()[0]
    noun = group_ids(t.lower[rows], t.doc[rows])
    order = noun.argsort(kind="stable")
    rows, mention = rows[order], p.mention_at[rows[order]]
    is_plain = FORMS.among(p.form, "the this") & ((p.wording.before | p.wording.after) == 0)
    goes_on = (bearer[rows] < 0) & is_plain[mention] & ~run_starts(noun[order])
    goes_on &= np.diff(t.sentence[rows], prepend=0) <= _SENTENCES_APART
    entity = bearer[rows[latest(~goes_on)]]
    members: dict[int, list[int]] = {}
    for own, named in zip(mention[goes_on].tolist(), entity[goes_on].tolist(), strict=True):
        if 0 <= named < own:
            members.setdefault(named, [named]).append(own)
    return [Tie(sorted(group), _SAID_TO_BE, False, named) for named, group in members.items()]


def _bearers(p: Profile) -> Ints:
    """Return for each noun the name or pronoun of which it says what it is, or else -1."""
    t, at = p.tokens, p.mention_at
    is_asserted = t.child(t.dep_in("neg") | t.tag_in("MD"))[t.head] == 0
    is_name = p.names.is_name
    is_subject = is_name | FAMILIES.among(p.family, "he she")
    subject = at[p.clauses.subject[t.head]]
    bearer = first_match(
        len(t),
        # "Crux is a constellation"
        (t.dep_in("attr") & is_asserted & is_subject[subject], subject),
        # "Crux, a constellation", and "sprinter Nikos Pallas"
        (t.dep_in("appos compound nmod") & is_name[at[t.head]], at[t.head]),
        default=-1,
    )
    conjuncts = (t.dep_in("conj") & t.dep_in("attr appos")[t.head]).nonzero()[0]
    bearer[conjuncts] = bearer[t.head[conjuncts]]  # "a singer and actor"
    return np.where(t.tag_in("NN") & (t.casing == LOWER_CASE), bearer, -1)
