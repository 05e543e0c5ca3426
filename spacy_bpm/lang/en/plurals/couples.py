"""Which two earlier mentions a plural could stand for together."""

from typing import NamedTuple

import numpy as np

from ....ml.candidates import NULL
from ....ml.chain_builder import Links
from ....ml.codes import Codebook
from ....ml.natures import ANYTHING, FEMALE, MALE
from ....util.arrays import Bools, Ints
from ..analysis.lexicon import CATEGORIES
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import DEPS, FAMILIES, TAGS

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
