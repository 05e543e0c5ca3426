"""What the meanings of words and the rest of the text say about each mention."""

import numpy as np

from ....linker.tokens import TITLE_CASE
from ....ml.natures import ANYTHING, COLLECTIVE, FEMALE, MALE, PERSON, THING
from ....util.arrays import Ints, first_match
from .bearers import UNCLEAR, find_bearers
from .lexicon import CATEGORIES, NAME_GENDERS, SENSES, SLOTS
from .profile import Profile
from .uses_of_it import DUMMIES, DUMMY_OF_USE, uses_of_it
from .wordlists import DEPS, FAMILIES, TAGS

# Nobody calls one of these "they", as people do a shop, a town or a newspaper.
_NEVER_COLLECTIVE = "body event feeling food phenomenon plant process shape substance time"
_NATURE_OF_GENDER = NAME_GENDERS.table({MALE: "male", FEMALE: "female"}, default=PERSON)


def add_knowledge(p: Profile) -> None:
    """Complete the profile, and correct it where the words and the parse alone mislead."""
    t, head, is_name = p.tokens, p.mentions.head, p.names.is_name
    single = ~p.plural & (p.family == 0)
    may_be_firm = t.meanings.in_class(head, "firm-noun") & single
    # A contract's "Buyer", and a "Halvorsen Mutual" that was taken for a person.
    party = may_be_firm & (t.casing[head] >= TITLE_CASE) & (p.names.first == p.names.last)
    party &= ~p.names.titled & (is_name | (p.mentions.start == head))
    firm = is_name & t.meanings.in_class(head, "firm-word") & (p.names.first < head)
    firm &= p.category != CATEGORIES["person"]
    firm |= is_name & p.names.never_person & (p.sense == 0)  # the lexicon knows it as one
    p.category[party | firm], p.gender[party | firm] = CATEGORIES["group"], 0
    p.nature[(party | firm) & ~p.names.never_person], p.plural[firm] = ANYTHING, False
    p.nature[may_be_firm & ~is_name] |= COLLECTIVE
    lifeless = single & ~is_name & SENSES.among(p.sense, _NEVER_COLLECTIVE)
    lifeless &= ~CATEGORIES.among(p.category, "group place")
    p.nature[lifeless & (p.nature == THING | COLLECTIVE)] = THING

    bearers = find_bearers(p)
    heirs = bearers.is_person & ~party
    p.category[heirs], p.plural[heirs] = CATEGORIES["person"], False
    p.gender[heirs] = np.where(bearers.gender > 0, bearers.gender, p.gender)[heirs]
    p.nature[heirs] = _NATURE_OF_GENDER[p.gender[heirs]]

    its = (p.family == FAMILIES["it"]).nonzero()[0]
    category_at = np.append(p.category, 0)[p.mention_at]
    use = np.zeros(len(p), dtype=np.intp)
    use[its] = uses_of_it(t, head[its], category_at)
    p.dummy = np.maximum(p.dummy, DUMMY_OF_USE[use])
    p.nature[p.dummy == DUMMIES["certain"]] = 0

    # In "he won, earning him a medal" the participle's subject is the whole clause.
    verb = p.clauses.verb[head]
    loose = (t.tag[verb] == TAGS["VBG"]) & (p.clauses.own_subject[verb] == 0)
    p.disjoint &= ~(loose & (t.dep[verb] == DEPS["advcl"]) & t.meanings.in_class(verb, "brings"))
    p.bearer, p.use, p.may_be_firm = np.where(party, UNCLEAR, bearers.number), use, may_be_firm
    p.expected = t.meanings.expectation(*governing_slots(p))


def governing_slots(p: Profile) -> tuple[Ints, Ints]:
    """Return the word that says most about each mention, or 0, and its place among SLOTS."""
    t, head = p.tokens, p.mentions.head
    governor, dep = t.head[head], t.dep[head]
    adjective = t.child(t.dep_in("acomp"))[governor]
    is_subject = dep == DEPS["nsubj"]
    has_object = t.child(t.dep_in("dobj ccomp xcomp"))[governor] > 0
    slot = first_match(
        len(head),
        (is_subject & (adjective > 0), SLOTS.index("described")),
        (is_subject & has_object, SLOTS.index("transitive")),
        (is_subject, SLOTS.index("intransitive")),
        (DEPS.among(dep, "dobj nsubjpass"), SLOTS.index("object")),
        (dep == DEPS["poss"], SLOTS.index("possessor")),
        default=-1,
    )
    word = np.where(slot == SLOTS.index("described"), adjective, governor)
    return word * (slot >= 0), slot.clip(min=0)
