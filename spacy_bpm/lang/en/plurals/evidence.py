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
N_INPUTS = 42

_WORDS = Codebook("them their theirs with between are were 're")
_WEAKEST, _STRONGEST = -1.5, 1.5  # A rival's lead over the null antecedent is held between these.


def evidence(p: Profile, pairs: Pairs, scores: Floats, couples: Couples) -> Floats:
    """Return a row of N_INPUTS values for each couple."""
    row, nearer, farther = couples.row, couples.nearer, couples.farther
    # The entity recognizer takes many a rare first name for a product or a place.
    has_first_name = p.names.is_name & p.names.known_first_name & ~p.names.never_person
    is_person = (has_first_name | (p.category == CATEGORIES["person"]))[couples.slots]
    of_plural = np.array(_of_plurals(p, pairs, scores, couples.plurals), dtype=float)
    of_slot = np.array(_of_members(p, couples, is_person), dtype=float)
    parts = [
        of_plural[:, row],
        of_slot[:, row, nearer] + of_slot[:, row, farther],
        _of_couples(p, couples, is_person),
    ]
    return np.concatenate(parts).T


def _of_plurals(p: Profile, pairs: Pairs, scores: Floats, plurals: Plurals) -> list[Floats | Bools]:
    """Return the inputs that say whether each plural has two antecedents at all."""
    mention, has_noun, says_two, is_reciprocal = plurals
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
        is_they & says_two,
        is_reciprocal,
        is_subject & SENSES.among(governor.verb_sense, "v.social"),
        is_possessive & SENSES.among(governor.noun_sense, "person state relation"),
        is_subject & ~says_two & _WORDS.among(_WORDS.encode(above), "are were 're"),
        plural_rival,
        np.maximum(plural_rival, 0),
        single_rival,
    ]


def _rivals(p: Profile, pairs: Pairs, scores: Floats, plural: Ints) -> list[Floats]:
    """Return how far the best plural and the best body ("the firm") each beat null."""
    starts = pairs.anaphor.searchsorted(plural)
    counts = pairs.anaphor.searchsorted(plural + 1) - starts
    owner, own_pairs = expand_ranges(starts, counts)
    rival, lead = pairs.antecedent[own_pairs], scores[own_pairs] - scores[starts][owner]
    # "on Fridays" is a plural that seldom does anything.
    is_plural = p.plural[rival] & (p.category[rival] != CATEGORIES["time"])
    is_body = ~p.plural[rival] & (p.category[rival] == CATEGORIES["group"])
    leads = np.where(np.array([is_plural, is_body]) & (rival != NULL), lead, _WEAKEST)
    return list(np.maximum.reduceat(leads, offsets_of(counts)[:-1], 1).clip(_WEAKEST, _STRONGEST))


def _of_members(p: Profile, couples: Couples, is_person: Bools) -> list[Floats | Bools]:
    """Return the inputs that say how fit the entity in each slot is to be a member."""
    t, slots, same = p.tokens, couples.slots, couples.same
    head, plural = p.mentions.head[slots], couples.plurals.mention[:, None]
    dep, category = t.dep[head], p.category[slots]
    # "They" asks for people, and "the two firms" for anything else that has a name.
    wants_bodies = _wants_bodies(p, couples.plurals)[:, None]
    is_body = p.names.is_name[slots] | CATEGORIES.among(category, "group place")
    roles = [
        DEPS.among(dep, "nsubj nsubjpass"),
        DEPS.among(dep, "dobj dative"),
        _WORDS.among(_WORDS.encode(t.lower[t.head[head]]), "with between"),
        np.where(wants_bodies, is_body & (category != CATEGORIES["person"]), is_person),
    ]
    is_subject, is_object, is_partner, fits = (same & np.array(roles)[:, :, None, :]).any(axis=3)
    misfit = ~fits & ~wants_bodies
    distance = t.sentence[p.mentions.head[plural]] - t.sentence[head]
    return [
        is_subject,
        is_object,
        is_partner,
        ~(is_subject | is_object | is_partner),
        fits,
        misfit & (category == CATEGORIES["maybe-person"]),
        misfit & (category == CATEGORIES["place"]),
        misfit & (category == CATEGORIES["group"]),
        p.family[slots] > 0,
        same.sum(axis=2) > 1,
        FORMS.among(p.form[slots], "a bare some every no another"),
        distance == 0,
        distance > 1,
        (p.subject[plural] == slots) & (p.possessed[plural] >= 0),
        np.log1p(couples.usable.cumsum(axis=1)),
        p.mentions.coordination[p.mention_at[head]] | (dep == DEPS["conj"]),
    ]


def _of_couples(p: Profile, couples: Couples, is_person: Bools) -> list[Floats | Bools]:
    """Return the inputs that say how well the two go together, and what competes with them."""
    t, head = p.tokens, p.mentions.head
    slots, same = couples.slots, couples.same
    row, nearer, farther = couples.row, couples.nearer, couples.farther
    a, b = slots[row, nearer], slots[row, farther]
    # Whether a mention of the one is in a clause whose subject is a mention of the other.
    acts_on = same @ (p.subject[slots][:, :, None] == slots[:, None, :]) @ same.transpose(0, 2, 1)
    may_be_person = is_person | p.may_be_person(slots)
    is_mixed = may_be_person[row, nearer] != may_be_person[row, farther]
    sex_a, sex_b = p.nature[a] & PERSON, p.nature[b] & PERSON
    is_rival = p.plural & (p.family == 0) & (p.category != CATEGORIES["time"])
    rival = latest(is_rival)[couples.plurals.mention[row] - 1]
    is_near = is_rival[rival] & (t.sentence[head[rival]] >= t.sentence[head[b]])
    return [
        acts_on[row, nearer, farther] | acts_on[row, farther, nearer],
        t.sentence[head[a]] == t.sentence[head[b]],
        (p.possessed[b] == a) | (p.possessed[a] == b),
        t.lower[head[a]] == t.lower[head[b]],
        is_mixed & ~_wants_bodies(p, couples.plurals)[row],
        p.names.is_name[a] & p.names.is_name[b],
        (sex_a | sex_b == MALE | FEMALE) & (sex_a != sex_b),
        couples.usable.sum(axis=1)[row] == 2,
        is_near,
        is_near & (rival > a),
        is_near & p.may_be_person(rival),
        is_near & ((p.subject[rival] == a) | (p.subject[rival] == b)),
    ]


def _wants_bodies(p: Profile, plurals: Plurals) -> Bools:
    return plurals.has_noun & CATEGORIES.among(p.category[plurals.mention], "group place object")
