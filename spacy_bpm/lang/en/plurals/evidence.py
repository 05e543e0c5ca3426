"""What speaks for and against each couple, as the inputs of a small log-linear model."""

import numpy as np

from ....ml.candidates import NULL, Pairs
from ....ml.codes import Codebook
from ....ml.natures import FEMALE, MALE, PERSON
from ....util.arrays import Bools, Floats, Ints, expand_ranges, latest, offsets_of
from ..analysis.lexicon import CATEGORIES, SENSES, look_up
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import DEPS, FAMILIES
from .couples import Couples, Plurals

# The inputs, in this order, are part of what saved weights mean. Change them under a new table.
N_INPUTS = 43

_WORDS = Codebook("them their theirs with between are were 're")
_WEAKEST, _STRONGEST = -1.5, 1.5  # A rival's lead over the null antecedent is held between these.


def evidence(p: Profile, pairs: Pairs, scores: Floats, couples: Couples) -> Floats:
    """Return a row of N_INPUTS values for each couple."""
    row, nearer, farther = couples.row, couples.nearer, couples.farther
    of_plural = np.array(_of_plurals(p, pairs, scores, couples.plurals), dtype=float)
    of_slot = np.array(_of_members(p, couples), dtype=float)
    parts = [
        of_plural[:, row],
        of_slot[:, row, nearer] + of_slot[:, row, farther],
        _of_couples(p, couples),
    ]
    return np.concatenate(parts).T


def _of_plurals(p: Profile, pairs: Pairs, scores: Floats, plurals: Plurals) -> list[Floats | Bools]:
    """How likely each plural is to have two antecedents at all."""
    mention, has_noun, is_mutual = plurals
    t, head = p.tokens, p.mentions.head[mention]
    word, above = _WORDS.encode(t.lower[head]), t.lower[t.head[head]]
    governor = look_up(p.tables, above)
    is_they = p.family[mention] == FAMILIES["they"]
    is_subject = DEPS.among(t.dep[head], "nsubj nsubjpass")
    is_possessive = _WORDS.among(word, "their theirs")
    plural_rival, single_rival = _rivals(p, pairs, scores, mention)
    return [
        np.ones(len(mention)),
        ~is_they,
        has_noun,
        ~is_they & ~is_subject,
        is_possessive,
        word == _WORDS["them"],
        is_they & is_mutual,
        is_subject & SENSES.among(governor.verb_sense, "v.social"),
        is_possessive & SENSES.among(governor.noun_sense, "person state relation"),
        is_subject & ~is_mutual & _WORDS.among(_WORDS.encode(above), "are were 're"),
        plural_rival,
        np.maximum(plural_rival, 0),
        single_rival,
    ]


def _rivals(p: Profile, pairs: Pairs, scores: Floats, plural: Ints) -> list[Floats]:
    """The lead over the null antecedent of the best plural, and of the best body ("the firm")."""
    starts = pairs.anaphor.searchsorted(plural)
    counts = pairs.anaphor.searchsorted(plural + 1) - starts
    owner, own_pairs = expand_ranges(starts, counts)
    rival, lead = pairs.antecedent[own_pairs], scores[own_pairs] - scores[starts][owner]
    # "on Fridays" is a plural that seldom does anything.
    is_plural = p.plural[rival] & (p.category[rival] != CATEGORIES["time"])
    is_body = ~p.plural[rival] & (p.category[rival] == CATEGORIES["group"])
    leads = np.where(np.array([is_plural, is_body]) & (rival != NULL), lead, _WEAKEST)
    return list(np.maximum.reduceat(leads, offsets_of(counts)[:-1], 1).clip(_WEAKEST, _STRONGEST))


def _of_members(p: Profile, couples: Couples) -> list[Floats | Bools]:
    """How fit the entity in each slot is to be a member."""
    t, slots, same = p.tokens, couples.slots, couples.same
    head, plural = p.mentions.head[slots], couples.plurals.mention[:, None]
    dep, category = t.dep[head], p.category[slots]
    is_pronoun = p.family[slots] > 0
    roles = [
        DEPS.among(dep, "nsubj nsubjpass"),
        DEPS.among(dep, "dobj dative"),
        _WORDS.among(_WORDS.encode(t.lower[t.head[head]]), "with between"),
        (category == CATEGORIES["person"]) | is_pronoun,
    ]
    ever = (same & np.array(roles)[:, :, None, :]).any(axis=3)
    distance = t.sentence[p.mentions.head[plural]] - t.sentence[head]
    return [
        *ever,
        ~ever[:3].any(axis=0),
        ~ever[3] & (category == CATEGORIES["maybe-person"]),
        ~ever[3] & (category == CATEGORIES["place"]),
        ~ever[3] & (category == CATEGORIES["group"]),
        is_pronoun,
        same.sum(axis=2) > 1,
        FORMS.among(p.form[slots], "a bare some every no another"),
        distance == 0,
        distance > 1,
        (p.subject[plural] == slots) & (p.possessed[plural] >= 0),
        np.log1p(couples.usable.cumsum(axis=1)),
        p.mentions.coordination[p.mention_at[head]] | (dep == DEPS["conj"]),
    ]


def _of_couples(p: Profile, couples: Couples) -> list[Floats | Bools]:
    """How well the two go with each other, and with the plural."""
    t, row = p.tokens, couples.row
    plural = couples.plurals.mention[row]
    a, b = couples.slots[row, couples.nearer], couples.slots[row, couples.farther]
    head_a, head_b = p.mentions.head[a], p.mentions.head[b]
    # Whether a mention of the one is in a clause whose subject is a mention of the other.
    is_subject_of = p.subject[couples.slots][:, :, None] == couples.slots[:, None, :]
    acts_on = couples.same @ is_subject_of @ couples.same.transpose(0, 2, 1)
    person_a, person_b = p.may_be_person(a), p.may_be_person(b)
    natures = [p.nature[i] & PERSON for i in (a, b)]
    kind = p.category[plural] * couples.plurals.has_noun[row]
    is_rival = p.plural & (p.family == 0) & (p.category != CATEGORIES["time"])
    rival = latest(is_rival)[plural - 1]
    is_near = is_rival[rival] & (t.sentence[p.mentions.head[rival]] >= t.sentence[head_b])
    return [
        acts_on[row, couples.nearer, couples.farther]
        | acts_on[row, couples.farther, couples.nearer],
        t.sentence[head_a] == t.sentence[head_b],
        (p.possessed[b] == a) | (p.possessed[a] == b),
        t.lower[head_a] == t.lower[head_b],
        person_a != person_b,
        p.names.is_name[a] & p.names.is_name[b],
        (natures[0] | natures[1] == MALE | FEMALE) & (natures[0] != natures[1]),
        couples.usable.sum(axis=1)[row] == 2,
        is_near,
        is_near & (rival > a),
        is_near & p.may_be_person(rival),
        is_near & (p.subject[rival] >= 0) & ((p.subject[rival] == a) | (p.subject[rival] == b)),
        (kind == CATEGORIES["person"]) & person_a & person_b
        | CATEGORIES.among(kind, "group place") & ~(p.nature[a] | p.nature[b] <= PERSON),
        CATEGORIES.among(kind, "object abstract time"),
    ]
