"""Find the plurals that stand for two earlier mentions together.

`find_couples` lists the couples that each plural could mean, `evidence` says what speaks for each,
and `find_splits` chooses with a small log-linear model.
"""

from typing import NamedTuple

import numpy as np

from ...linker.plurals import Split
from ...ml.candidates import NULL, Pairs
from ...ml.chain_builder import Links
from ...ml.codes import Codebook
from ...ml.natures import ANYTHING, FEMALE, MALE, PERSON
from ...util.arrays import Bools, Floats, Ints, expand_ranges, latest, offsets_of
from ...weights import Tables
from .analysis.lexicon import CATEGORIES, SENSES, look_up
from .analysis.profile import FORMS, Profile
from .analysis.wordlists import DEPS, FAMILIES, TAGS

_SLOTS = 7  # How many possible members a plural looks back over.
_SENTENCES_BACK = 2
_NEARER, _FARTHER = np.triu_indices(_SLOTS, 1)
_COMES_BEFORE = np.tri(_SLOTS, k=-1, dtype=bool)
_AROUND = np.arange(-2, 8)

_NOUNS_FOR_TWO = "couple pair duo"
_RECIPROCAL = "each together mutual jointly"
_MEN, _WOMEN = "men boys brothers gentlemen sons", "women girls sisters ladies daughters"
_WORDS = Codebook(
    f"the these those both two in at near {_RECIPROCAL} {_NOUNS_FOR_TWO} {_MEN} {_WOMEN}"
)
_NATURE_OF_HEAD = _WORDS.table({MALE: _MEN, FEMALE: _WOMEN}, default=ANYTHING)


class Plurals(NamedTuple):
    """The mentions that may have members: "they", "the two firms", "both", "the couple"."""

    mention: Ints
    has_noun: Bools  # "firms" says what the members are, as "two" and "couple" do not
    says_two: Bools  # It is no bare "they": it counts, or "both" or "together" stands near.
    is_reciprocal: Bools  # "each other" or "together" stands near


class Couples(NamedTuple):
    """Plurals, the mentions just before each, and the twos among those that are on offer."""

    plurals: Plurals
    # These have a row for each plural, and a column for each slot, nearest first.
    slots: Ints  # mentions
    same: Bools  # with a third axis: the slots in reach that hold the same entity
    usable: Bools  # the nearest mention of an entity that may be a member
    # These have an entry for each couple.
    row: Ints
    nearer: Ints  # a slot
    farther: Ints


def find_couples(p: Profile, links: Links) -> Couples | None:
    """Return the couples of a linked batch, or None if it has none."""
    is_they = p.family == FAMILIES["they"]
    counts_two = _counts_two(p)
    mention = (is_they & ~p.reflexive | counts_two).nonzero()[0]
    if not len(mention) or len(offered := (_may_be_member(p) & ~counts_two).nonzero()[0]) < 2:
        return None
    # What came before an earlier "they" is for that one to take, and for this one to follow.
    earlier = np.append(-1, is_they.nonzero()[0])
    earlier = earlier[earlier.searchsorted(mention) - 1]
    sentence = p.tokens.sentence[p.mentions.start]
    first = np.maximum(earlier + 1, p.doc.searchsorted(p.doc[mention]))
    first = np.maximum(first, sentence.searchsorted(sentence[mention] - _SENTENCES_BACK))
    low, high = offered.searchsorted([first, mention])
    has_two = high - low >= 2
    if not has_two.any():
        return None
    plurals = _describe(p, mention[has_two])
    places = high[has_two, None] - 1 - np.arange(_SLOTS)
    slots, in_reach = offered.take(places, mode="clip"), places >= low[has_two, None]
    # "Their son" begins before "their", but is no member of it.
    in_reach &= p.mentions.head[slots] < p.mentions.start[plurals.mention, None]

    entity = links.chain[slots]
    same = (entity[:, :, None] == entity[:, None, :]) & in_reach[:, None, :]
    usable = in_reach & ~(same & _COMES_BEFORE).any(axis=2) & _fits(p, links, plurals, slots)
    # After "Lisa sued Walmart", a bare "they" is the firm alone.
    is_body = CATEGORIES.among(p.category[slots], "group place") & ~p.names.known_first_name[slots]
    are_alike = (is_body[:, _NEARER] == is_body[:, _FARTHER]) | plurals.says_two[:, None]
    row, which = (usable[:, _NEARER] & usable[:, _FARTHER] & are_alike).nonzero()
    if not len(row):
        return None
    return Couples(plurals, slots, same, usable, row, _NEARER[which], _FARTHER[which])


def _counts_two(p: Profile) -> Bools:
    t, m = p.tokens, p.mentions
    first, second = _WORDS.encode(t.lower[np.add.outer([0, 1], m.start)])
    is_two = (second == _WORDS["two"]) & (m.end > m.start + 1)
    is_two |= _WORDS.among(second, _NOUNS_FOR_TWO) & (m.head == m.start + 1)
    counted = _WORDS.among(first, "the these those") & is_two | (first == _WORDS["both"])
    # "the two firms that won" says by itself which it means.
    return counted & ~m.coordination & (m.end - m.head <= 2) & ~p.names.is_name


def _may_be_member(p: Profile) -> Bools:
    """Mark what can act: one person, animal or body, or whatever has a name."""
    t, head = p.tokens, p.mentions.head
    acts = CATEGORIES.among(p.category, "person maybe-person animal group")
    acts |= (p.category == 0) & FORMS.among(p.form, "the possessed")
    acts |= p.names.is_name & (p.category != CATEGORIES["time"])
    acts &= (p.family == 0) | FAMILIES.among(p.family, "he she")
    refers = ~DEPS.among(t.dep[head], "attr appos compound nmod amod oprd")
    is_setting = p.category == CATEGORIES["place"]
    is_setting &= _WORDS.among(_WORDS.encode(t.lower[t.head[head]]), "in at near")
    is_one = ~p.plural | (p.form == FORMS["name"])  # "Barclays"
    return acts & refers & is_one & ~is_setting & ~p.reflexive


def _describe(p: Profile, mention: Ints) -> Plurals:
    t, head = p.tokens, p.mentions.head[mention]
    around = head[:, None] + _AROUND
    words = _WORDS.encode(t.lower.take(around, mode="clip"))
    words *= t.sentence.take(around, mode="clip") == t.sentence[head][:, None]
    only_counts = _WORDS.among(words[:, -_AROUND[0]], f"both two {_NOUNS_FOR_TWO}")
    has_noun = (p.family[mention] == 0) & ~only_counts
    is_reciprocal = _WORDS.among(words, _RECIPROCAL).max(axis=1)
    says_two = _WORDS.among(words, f"both two {_NOUNS_FOR_TWO}").max(axis=1) | is_reciprocal
    return Plurals(mention, has_noun, says_two, is_reciprocal)


def _fits(p: Profile, links: Links, plurals: Plurals, slots: Ints) -> Bools:
    """Mark the slots that nothing rules out as members of their plural."""
    t, m, chain = p.tokens, p.mentions, links.chain
    own, has_noun, says_two, is_reciprocal = (column[:, None] for column in plurals)
    fits = (p.nature[slots] & _NATURE_OF_HEAD[_WORDS.encode(t.lower[m.head[own]])]) > 0
    are_things = has_noun & CATEGORIES.among(p.category[own], "object abstract time")
    fits &= ~(are_things & (p.category[slots] == CATEGORIES["person"]))

    # In "A patient should tell the doctor if they feel ill", "they" is one person.
    is_past = TAGS.among(t.tag[p.clauses.verb[m.head[slots]]], "VBD VBN")
    is_particular = p.names.is_name[slots] | FORMS.among(p.form[slots], "he/she possessed")
    fits &= is_particular | is_past | says_two

    # Neither "Anna saw them" nor "They thanked Anna" counts Anna in.
    objects = (p.disjoint & (p.subject >= 0)).nonzero()[0]
    opposite = np.full(len(p), -1)
    opposite[p.subject[objects]] = chain[objects]
    opposite[objects] = chain[p.subject[objects]]
    fits &= chain[slots] != opposite[own]

    # A link to a plural noun stands unless the members come in a later sentence, or it names
    # things and the plural does something "together". Times ("on Fridays") are no rivals.
    rival = links.antecedent[own]
    stands = (rival != NULL) & p.plural[rival] & (p.category[rival] != CATEGORIES["time"])
    stands &= (p.family[rival] == 0) & (~is_reciprocal | p.may_be_person(rival))
    return fits & ~(stands & (t.sentence[m.head[slots]] <= t.sentence[m.head[rival]]))


# The inputs, in this order, are part of what saved weights mean. Change them under a new table.
N_INPUTS = 42

_CUE_WORDS = Codebook("them their theirs with between are were 're")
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
    word, above = _CUE_WORDS.encode(t.lower[head]), t.lower[t.head[head]]
    governor = look_up(p.tables, above)
    is_they = p.family[mention] == FAMILIES["they"]
    is_subject = DEPS.among(t.dep[head], "nsubj nsubjpass")
    is_possessive = _CUE_WORDS.among(word, "their theirs")
    plural_rival, single_rival = _rivals(p, pairs, scores, mention)
    return [
        np.ones(len(mention)),
        ~is_they,
        has_noun,
        ~is_they & ~is_subject,
        is_possessive,
        word == _CUE_WORDS["them"],
        is_they & says_two,
        is_reciprocal,
        is_subject & SENSES.among(governor.verb_sense, "v.social"),
        is_possessive & SENSES.among(governor.noun_sense, "person state relation"),
        is_subject & ~says_two & _CUE_WORDS.among(_CUE_WORDS.encode(above), "are were 're"),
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
        _CUE_WORDS.among(_CUE_WORDS.encode(t.lower[t.head[head]]), "with between"),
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


TABLE = "splits"
LEAST_CONFIDENCE = 0.5  # Above this, a plural has one couple at most.
_LOG_ODDS_OF_MARGIN = 2.0  # Margins are narrower than log odds.


def find_splits(
    p: Profile, pairs: Pairs, scores: Floats, links: Links, margin: float
) -> list[Split]:
    """Return the plurals that more likely than not stand for two mentions, in text order.

    Weights without the table find none. A `margin` above 0 makes them fewer, as it does links.
    """
    if TABLE not in p.tables or (couples := find_couples(p, links)) is None:
        return []
    log_odds = evidence(p, pairs, scores, couples) @ p.tables[TABLE]
    confidence = probabilities(log_odds - _LOG_ODDS_OF_MARGIN * max(margin, 0), couples.row)
    splits = []
    for i in (confidence > LEAST_CONFIDENCE).nonzero()[0]:
        row = couples.row[i]
        plural = int(couples.plurals.mention[row])
        antecedent = links.antecedent[plural]
        if antecedent == NULL or not p.hinted[antecedent]:  # A hint for "they" stands.
            members = couples.slots[row, [couples.farther[i], couples.nearer[i]]]
            splits.append(Split(plural, tuple(members.tolist()), float(confidence[i])))
    return splits


def probabilities(log_odds: Floats, plural: Ints) -> Floats:
    """Return each couple's probability, given its odds against no couple and its plural."""
    odds = np.exp(log_odds)
    return odds / (1 + np.bincount(plural, odds)[plural])


def is_sound_split_table(tables: Tables) -> bool:
    """Say whether the table is absent, or has a weight for each input."""
    return TABLE not in tables or tables[TABLE].shape == (N_INPUTS,)
