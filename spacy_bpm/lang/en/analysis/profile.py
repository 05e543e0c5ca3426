"""Everything that is known of each mention on its own."""

from dataclasses import dataclass, field

import numpy as np

from ....linker.mentions import Mentions
from ....ml.codes import Codebook
from ....ml.natures import ANYTHING, COLLECTIVE, FEMALE, MALE, PERSON, PLURAL, THEY_PERSON, THING
from ....util.arrays import Bools, Ints, first_match
from ....weights import Tables
from .lexicon import CATEGORIES, NAME_GENDERS, look_up
from .names import GENDER_OF_WORD, Names, Wording, read_names, read_wording
from .quotes import Quotes, read_quotes
from .syntax import Clauses, EnglishTokens, read_clauses
from .uses_of_it import DUMMIES, dummy_it
from .wordlists import (
    DEPS,
    DETERMINERS,
    FAMILIES,
    INDEFINITE_PEOPLE,
    INDEFINITE_THINGS,
    PLACE_PREPOSITIONS,
    REFLEXIVES,
    WORDS,
)

# "he" and "she" are one form, so no weight can prefer one gender to the other.
FORMS = Codebook(
    "I we you he/she it they this-alone that-alone these-alone name the-name coordination "
    f"bare possessed counted {' '.join(DETERMINERS)}"
)
_FORM_OF_FAMILY = FAMILIES.mapping_to(
    FORMS,
    {"I": "I", "we": "we", "you": "you", "he/she": "he she", "it": "it", "they": "they"}
    | {f"{word}-alone": word for word in ("this", "that", "these")},
)
_FORM_OF_DETERMINER = WORDS.mapping_to(FORMS, DETERMINERS)
_CATEGORY_OF_WORD = WORDS.mapping_to(
    CATEGORIES, {"person": INDEFINITE_PEOPLE, "abstract": INDEFINITE_THINGS}
)
_GENDER_OF_FAMILY = FAMILIES.mapping_to(NAME_GENDERS, {"male": "he", "female": "she"})
NATURE_OF_FAMILY = FAMILIES.table(
    {
        PERSON: "I",
        PLURAL | COLLECTIVE: "we",
        ANYTHING: "you",
        MALE: "he",
        FEMALE: "she",
        THING | COLLECTIVE: "it this that",
        PLURAL | COLLECTIVE | THEY_PERSON: "they",
        PLURAL: "these",
    }
)
_NATURE_OF_CATEGORY = CATEGORIES.table(
    {PERSON: "person", THING | COLLECTIVE: "group place object abstract time"}, default=ANYTHING
)
_NATURE_OF_GENDER = NAME_GENDERS.table({MALE: "male", FEMALE: "female"}, default=ANYTHING)


@dataclass
class Profile:
    """The columns have an entry for each mention. One that points at a mention has -1 for none."""

    tokens: EnglishTokens
    mentions: Mentions
    tables: Tables
    clauses: Clauses
    quotes: Quotes
    names: Names
    wording: Wording
    mention_at: Ints  # for each word, the longest mention that it heads
    doc: Ints
    family: Ints
    form: Ints
    reflexive: Bools
    plural: Bools
    gender: Ints
    category: Ints
    sense: Ints
    nature: Ints
    dummy: Ints
    subject: Ints  # of the mention's clause
    disjoint: Bools  # an object that cannot be that subject
    possessed: Ints  # the phrase that the mention is the possessor of
    speaker: Ints  # of the quotation that the mention is in
    addressee: Ints
    hinted: Bools
    # `add_knowledge` sets the rest.
    bearer: Ints = field(init=False)  # of a name; see knowledge.py
    use: Ints = field(init=False)  # of an "it"; see uses_of_it.py
    expected: Ints = field(init=False)  # whether the words around it ask for an agent or a thing
    may_be_firm: Bools = field(init=False)  # a description such as "the insurer"

    def __len__(self) -> int:
        return len(self.doc)

    def may_be_person(self, which: Ints | int | slice = slice(None)) -> Bools:
        return CATEGORIES.among(self.category[which], "person maybe-person")


def read_profile(tokens: EnglishTokens, mentions: Mentions, tables: Tables) -> Profile:
    """Return what the words, the parse and the lexicon say about each of the mentions."""
    size, head, coordination = len(mentions), mentions.head, mentions.coordination
    clauses = read_clauses(tokens)
    quotes = read_quotes(tokens, clauses)
    entries = look_up(tables, tokens.lower[head])
    family = tokens.family[head] * ~coordination
    is_pronoun = family > 0
    determiner = tokens.child(tokens.dep_in("det poss"))[head]
    determiner *= determiner >= mentions.start
    names = read_names(tokens, mentions, entries, tokens.dep[determiner] == DEPS["det"], tables)
    is_name = names.is_name
    form = first_match(
        size,
        (coordination, FORMS["coordination"]),
        (is_pronoun, _FORM_OF_FAMILY[family]),
        (is_name, np.where(determiner > 0, FORMS["the-name"], FORMS["name"])),
        (tokens.dep[determiner] == DEPS["poss"], FORMS["possessed"]),
        (determiner > 0, _FORM_OF_DETERMINER[tokens.word[determiner]]),
        (tokens.tag_in("CD")[mentions.start], FORMS["counted"]),
        default=FORMS["bare"],
    )

    word = tokens.word[head]
    plural = coordination | np.where(
        is_pronoun, FAMILIES.among(family, "we they these"), tokens.tag_in("NNS NNPS")[head]
    )
    plural &= ~(is_name & (names.category == CATEGORIES["person"]))
    gender = first_match(
        size,
        (plural, 0),
        (is_pronoun, _GENDER_OF_FAMILY[family]),
        (is_name, names.gender),
        default=GENDER_OF_WORD[word],
    )
    category = first_match(
        size,
        (is_pronoun, FAMILIES.among(family, "I we you he she") * CATEGORIES["person"]),
        (is_name, names.category),
        (gender > 0, CATEGORIES["person"]),
        (_CATEGORY_OF_WORD[word] > 0, _CATEGORY_OF_WORD[word]),
        (tokens.tag_in("CD DT")[head], 0),
        default=entries.category,
    )
    dummy = dummy_it(tokens, head) * (family == FAMILIES["it"])
    # An entity recognizer errs too often for its labels to rule anything out.
    doubtful_name = is_name & (category != CATEGORIES["person"]) & ~names.never_person
    one_entity = tokens.entity_number[mentions.start] == tokens.entity_number[mentions.end - 1]
    nature = first_match(
        size,
        (dummy == DUMMIES["certain"], 0),
        (is_pronoun, NATURE_OF_FAMILY[family]),
        (doubtful_name, ANYTHING),
        (is_name & names.never_person, THING | COLLECTIVE | PLURAL),
        (coordination & one_entity, PLURAL | COLLECTIVE),
        (plural, PLURAL),
        default=_NATURE_OF_CATEGORY[category] & _NATURE_OF_GENDER[gender],
    )

    # Coordinations come before their first conjuncts, and so win.
    mention_at = np.full(len(tokens), size)
    np.minimum.at(mention_at, head, np.arange(size))
    mention_at[mention_at == size] = -1
    is_whole = mention_at[head] == np.arange(size)
    governor, verb = tokens.head[head], clauses.verb[head]
    reflexive = is_pronoun & WORDS.among(word, REFLEXIVES)
    is_object = tokens.dep_in("dobj dative")[head] & (governor == verb)
    is_object |= tokens.dep_in("nsubj")[head] & (governor != verb) & (tokens.head[governor] == verb)
    is_object |= (
        tokens.dep_in("pobj")[head]
        & (tokens.head[governor] == verb)
        & ~tokens.word_in(PLACE_PREPOSITIONS)[governor]
    )
    return Profile(
        tokens=tokens,
        mentions=mentions,
        tables=tables,
        clauses=clauses,
        quotes=quotes,
        names=names,
        wording=read_wording(tokens, mentions, names),
        mention_at=mention_at,
        doc=tokens.doc[head],
        family=family,
        form=form,
        reflexive=reflexive,
        plural=plural,
        gender=gender,
        category=category,
        sense=entries.noun_sense * ~is_pronoun,
        nature=nature,
        dummy=dummy,
        subject=mention_at[clauses.subject[verb]],
        disjoint=is_object & is_whole & ~reflexive & ~FAMILIES.among(family, "I we you"),
        possessed=np.where(tokens.dep_in("poss")[head], mention_at[governor], -1),
        speaker=mention_at[quotes.speaker[head]],
        addressee=mention_at[quotes.addressee[head]],
        hinted=np.zeros(size, dtype=bool),
    )
