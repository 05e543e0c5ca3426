"""What the meanings of words and the rest of the text say about each mention.

That includes who bears each name: "Mr. Dunn", "Peter Dunn" and "Peter" may be one man.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....linker.tokens import TITLE_CASE, UPPER_CASE
from ....ml.natures import ANYTHING, COLLECTIVE, FEMALE, MALE, PERSON, THING
from ....util.arrays import Bools, Ints, first_match, group_ids
from .lexicon import CATEGORIES, NAME_GENDERS, SENSES, SLOTS, look_up
from .profile import FORMS, Profile
from .uses_of_it import DUMMIES, DUMMY_OF_USE, uses_of_it
from .wordlists import DEPS, FAMILIES, NAME_PARTICLES, TAGS, WORDS

_RARITY = 20  # A rival that is this many times rarer does not make a short name unclear.
_HABIT = 3  # A name that is used this often is how the text calls somebody.
_MALE, _FEMALE = NAME_GENDERS["male"], NAME_GENDERS["female"]
# Titles that tell relatives apart. One person is seldom called by two of them.
_RANKS = ("mr mr. mister", "sir", "lord", "miss", "mrs mrs.", "lady dame")
_RANK_OF_WORD = WORDS.table(dict(enumerate(_RANKS, 1)))
UNCLEAR = 0

# Nobody calls one of these "they", as people do a shop, a town or a newspaper.
_NEVER_COLLECTIVE = "body event feeling food phenomenon plant process shape substance time"
_NATURE_OF_GENDER = NAME_GENDERS.table({MALE: "male", FEMALE: "female"}, default=PERSON)


class Bearers(NamedTuple):
    """Who bears each name. Each array has an entry for each mention."""

    number: Ints  # shared by the names of one bearer; UNCLEAR for the rest
    is_person: Bools
    gender: Ints  # the bearer's, where one of the names is sure of it


@dataclass(slots=True)
class _Name:
    """One spelling of a name. Words are hashes."""

    bearer: int
    uses: int
    first: int  # 0 for a name of one word
    last: int
    first_bit: int
    middle_bits: int
    rank: int
    titled: bool
    gender: int
    is_person: bool
    may_be_person: bool


def find_bearers(p: Profile) -> Bearers:
    """Return the bearer of each name that has no article and is no acronym or common noun."""
    t, names = p.tokens, p.names
    is_plain = (t.casing[names.last] != UPPER_CASE) | (p.category == CATEGORIES["person"])
    named = ((p.form == FORMS["name"]) & is_plain).nonzero()[0]
    first, last, titled = names.first[named], names.last[named], names.titled[named]
    entries = look_up(p.tables, t.lower[first])
    may_be_person = p.may_be_person(named)
    # The "Singer" of "Singer Ana Roy" and the "J." of "J. Roy" are no first names.
    is_first_name = (entries.name_gender > 0) | (entries.noun_sense == 0) & (
        t.casing[first] == TITLE_CASE
    )
    is_first_name &= (
        ~WORDS.among(t.word[first], NAME_PARTICLES) | (t.casing[first] == TITLE_CASE) & ~titled
    )
    first_word = t.lower[first] * ((first < last) & (is_first_name | ~may_be_person))
    rank = _RANK_OF_WORD[t.word[first - 1]] * titled
    title = (2 * rank + titled).astype(np.uint64)
    spelling = group_ids(first_word * np.uint64(31) + t.lower[last] + title, p.doc[named])
    _, example, uses = np.unique(spelling, return_index=True, return_counts=True)

    def share(marked: Bools) -> Ints:
        return np.bincount(spelling, marked, len(uses)) / uses

    gender = p.gender[named]
    columns = [
        np.arange(len(uses)) + 1,
        uses,
        first_word[example],
        t.lower[last[example]],
        np.uint64(1) << (first_word[example] >> np.uint64(58)),
        p.wording.before[named[example]],
        rank[example],
        titled[example],
        _MALE * (share(gender == _MALE) > 0.5) + _FEMALE * (share(gender == _FEMALE) > 0.5),
        share(p.category[named] == CATEGORIES["person"]) >= 0.3,
        share(may_be_person) >= 0.3,
    ]
    spellings = [_Name(*row) for row in zip(*(c.tolist() for c in columns), strict=True)]
    by_doc = defaultdict(list)
    for k in example.argsort().tolist():
        by_doc[p.doc[named[example[k]]]].append(spellings[k])
    for own in by_doc.values():
        _assign(own)
    return _per_mention(len(p), named, spelling, spellings)


def _per_mention(size: int, named: Ints, spelling: Ints, spellings: list[_Name]) -> Bearers:
    is_person, gender = np.zeros((2, len(spellings) + 1), dtype=np.intp)
    # A title says more than a first name, and a word alone may be a surname.
    for name in sorted(spellings, key=lambda name: name.titled):
        if name.bearer != UNCLEAR and (name.first or name.titled):
            is_person[name.bearer] |= name.is_person
            gender[name.bearer] = name.gender or gender[name.bearer]
    number = np.zeros(size, dtype=np.intp)
    number[named] = np.array([name.bearer for name in spellings], dtype=np.intp)[spelling]
    return Bearers(number, is_person[number] > 0, gender[number])


def _assign(names: list[_Name]) -> None:
    """Give the names of one Doc their bearers: full names first, then titled ones, then words."""
    by_first: dict[int, list[_Name]] = defaultdict(list)
    by_last: dict[int, list[_Name]] = defaultdict(list)
    for name in names:
        if name.first:
            rivals = by_last[name.last] if name.may_be_person else by_first[name.first]
            # A text with thousands of Smiths is a list, and must not take quadratic time.
            same = (other for other in rivals[:_RARITY] if _is_same_full_name(name, other))
            name.bearer = next(same, name).bearer
            by_first[name.first].append(name)
            by_last[name.last].append(name)
    words = {name.last: name for name in names if not name.first and not name.titled}
    ranked: dict[int, list[_Name]] = defaultdict(list)
    for name in names:
        if name.rank and not name.first:
            ranked[name.last].append(name)
    for word, relatives in ranked.items():
        for name in relatives:
            _assign_ranked(name, relatives, by_first[word], by_last[word], words)
    for name in sorted(names, key=lambda name: not name.titled):
        if not name.first and not name.rank:
            claims = by_last[name.last] + ranked.get(name.last, [])
            _assign_word(name, claims if name.titled and claims else claims + by_first[name.last])
            if name.titled:
                by_last[name.last].append(name)


def _is_same_full_name(name: _Name, other: _Name) -> bool:
    if not (name.may_be_person and other.may_be_person):
        return name.first == other.first and (
            name.last == other.last or name.may_be_person == other.may_be_person
        )
    shares_a_name = name.first_bit & other.middle_bits or other.first_bit & name.middle_bits
    return (name.first == other.first or bool(shares_a_name)) and not _differ(name, other)


def _differ(name: _Name, other: _Name) -> bool:
    """Say whether gender or title rules out that two names are one person's."""
    return 0 != name.gender != other.gender != 0 or 0 != name.rank != other.rank != 0


def _assign_ranked(
    name: _Name,
    relatives: list[_Name],
    as_first: list[_Name],
    as_last: list[_Name],
    words: dict[int, _Name],
) -> None:
    """Find the full name of a "Mr. Dunn" or a "Lady Anne", who otherwise is a person apart."""
    fitting = [other for other in as_last if not _differ(name, other)]
    same_rank = [other for other in as_first + fitting if other.rank == name.rank]
    if same_rank and not as_last:
        name.bearer = _only_bearer(same_rank) or name.bearer
        return
    # Where a story has both "Fred" and "Mr. Vincy", they are mostly son and father.
    fitting = [
        other
        for other in fitting or [other for other in as_first if not _differ(name, other)]
        if other.first not in words or min(words[other.first].uses, name.uses) < _HABIT
    ]
    contested = any(
        other is not name and (other.gender == name.gender or not full.gender)
        for other in relatives
        for full in fitting
    )
    if fitting and not contested:
        name.bearer = _only_bearer(fitting) or (name.bearer if name.uses >= _HABIT else UNCLEAR)


def _assign_word(name: _Name, claims: list[_Name]) -> None:
    """Give a word alone, or with a title such as "Dr.", to the longer name that clearly has it."""
    # Beside "Mrs. Dunn", "Dunn" may be her husband, and "Dr. Dunn" mostly is.
    fitting = [o for o in claims if not (o.rank and o.gender == _FEMALE and not o.first)]
    fitting = [other for other in fitting if not (name.titled and _differ(name, other))]
    if not claims or (name.titled and not fitting):
        return
    uses: dict[int, int] = defaultdict(int)
    for other in fitting:
        # "York" is not "New York", but "Fernway" is "Fernway Robotics".
        fits = other.may_be_person or other.first == name.last
        uses[other.bearer if fits else UNCLEAR] += other.uses
    usual = max((b for b in uses if b != UNCLEAR), key=uses.__getitem__, default=UNCLEAR)
    others = sum(uses.values()) - uses[usual]
    if name.uses >= _RARITY:  # A book does not call two people by the same word that often.
        name.bearer = usual or name.bearer
    else:
        name.bearer = usual if others * _RARITY <= uses[usual] + name.uses else UNCLEAR


def _only_bearer(names: Iterable[_Name]) -> int:
    bearers = {name.bearer for name in names}
    return bearers.pop() if len(bearers) == 1 else UNCLEAR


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
