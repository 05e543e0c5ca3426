"""The parts of names, and what they say about gender and personhood."""

from dataclasses import dataclass

import numpy as np

from ....linker.mentions import Mentions
from ....linker.tokens import TITLE_CASE
from ....util.arrays import Bools, Ints, first_match, group_ids, latest, run_starts
from ....weights import Tables
from .lexicon import CATEGORIES, NAME_GENDERS, Entries, look_up
from .syntax import EnglishTokens
from .wordlists import (
    COMPANY_SUFFIXES,
    ENTITIES,
    FEMALE_NOUNS,
    FEMALE_TITLES,
    MALE_NOUNS,
    MALE_TITLES,
    NAME_SUFFIXES,
    NAME_TAGS,
    SPEECH_VERBS,
    TITLES,
    WORDS,
)

GENDER_OF_WORD = WORDS.mapping_to(
    NAME_GENDERS,
    {"male": f"{MALE_TITLES} {MALE_NOUNS}", "female": f"{FEMALE_TITLES} {FEMALE_NOUNS}"},
)
_SOFTENED = NAME_GENDERS.mapping_to(
    NAME_GENDERS, {"likely-male": "male likely-male", "likely-female": "female likely-female"}
)
_CATEGORY_OF_ENTITY = ENTITIES.mapping_to(
    CATEGORIES,
    {
        "maybe-person": "PERSON",
        "group": "ORG NORP",
        "place": "GPE LOC FAC",
        "time": "DATE TIME",
        "object": "PRODUCT WORK_OF_ART",
        "abstract": "EVENT LAW LANGUAGE",
    },
)
_EITHER = NAME_GENDERS["either"]


@dataclass
class Names:
    """Each array has an entry for each mention. Where `is_name` is false, the rest mean nothing."""

    is_name: Bools
    first: Ints  # the row of the first word after any titles
    last: Ints  # the row of the surname, or of the only word
    titled: Bools
    known_first_name: Bools
    gender: Ints
    category: Ints
    never_person: Bools


def read_names(
    tokens: EnglishTokens, mentions: Mentions, entries: Entries, has_article: Bools, tables: Tables
) -> Names:
    """Say which mentions are names, and split those into title, first name and surname."""
    head = mentions.head
    capital = tokens.casing >= TITLE_CASE
    mid_sentence = tokens.sentence[head] == tokens.sentence[head - 1]
    bare = ~has_article & (tokens.tag_in("NN JJ VB VBP UH FW RB ADD XX MD"))[head]
    unlisted = (entries.name_gender > 0) | (entries.noun_sense == 0) | mid_sentence
    is_name = tokens.tag_in(NAME_TAGS)[head] | (bare & capital[head] & unlisted)
    is_name &= capital[head] | ~has_article | (entries.noun_sense == 0)
    is_name &= (tokens.family[head] == 0) & ~mentions.coordination

    last = head - (
        tokens.word_in(f"{NAME_SUFFIXES} {COMPANY_SUFFIXES}")[head] & (head > mentions.start)
    )
    is_title = tokens.word_in(TITLES) | (GENDER_OF_WORD[tokens.word] > 0)
    in_name = (tokens.tag_in(f"{NAME_TAGS} HYPH") | capital & tokens.dep_in("compound")) & ~is_title
    new_person = tokens.begins_entity & (tokens.entity == ENTITIES["PERSON"]) & ~is_title
    first = np.maximum(latest(~in_name)[last - 1] + 1, latest(new_person)[last])
    first = np.maximum(first, mentions.start)
    titled = is_title[first - 1] & (first > mentions.start)
    title_gender = GENDER_OF_WORD[tokens.word[first - 1]] * titled
    several = first < last
    first_gender = look_up(tables, tokens.lower[first]).name_gender

    entity = tokens.entity[head]
    tagged_person = entity == ENTITIES["PERSON"]
    company = tokens.word_in(COMPANY_SUFFIXES)[head]
    institution = CATEGORIES.among(entries.category, "group place")
    never_person = company | has_article & ~titled & ~tagged_person & institution
    firm_first_name = NAME_GENDERS.among(first_gender, "male female") & ~has_article & ~company
    person = (
        titled & ~has_article
        | tagged_person & (first_gender > 0) & ~company
        | firm_first_name & np.where(several, ~institution, entity == 0)
    )
    own_gender = GENDER_OF_WORD[tokens.word[head]]
    gender = first_match(
        len(head),
        (title_gender > 0, title_gender),
        (titled & ~several, 0),  # "Dr. Kelly" is a surname.
        (~several & (own_gender > 0), own_gender),
        (person, first_gender),
        (~never_person & ~has_article, _SOFTENED[first_gender]),
    )
    gender *= gender != _EITHER
    category = first_match(
        len(head),
        (person, CATEGORIES["person"]),
        (company, CATEGORIES["group"]),
        (has_article & (entries.category > 0) & (entity == 0), entries.category),
        default=_CATEGORY_OF_ENTITY[entity],
    )
    names = Names(is_name, first, last, titled, first_gender > 0, gender, category, never_person)
    _carry_to_short_names(tokens, names, is_name & person & (several | titled), ~has_article)
    known = _is_known_place_or_body(tokens, head, entries) & ~titled
    names.never_person |= known & (names.category != CATEGORIES["person"])
    return names


def _is_known_place_or_body(tokens: EnglishTokens, head: Ints, entries: Entries) -> Bools:
    """Mark sure places and bodies. Rare surnames get those labels, so the lexicon must agree."""
    entity, is_noun = tokens.entity[head], entries.noun_sense > 0
    speaks = tokens.dep_in("nsubj")[head] & tokens.word_in(SPEECH_VERBS)[tokens.head[head]]
    nameless = entries.name_gender == 0
    place = ENTITIES.among(entity, "GPE LOC") & is_noun
    place &= tokens.dep_in("pobj")[head] | nameless & ~speaks
    body = (entries.category == CATEGORIES["group"]) & nameless
    return place | body & ((entity == ENTITIES["ORG"]) | ~is_noun)


def _carry_to_short_names(tokens: EnglishTokens, names: Names, full: Bools, bare: Bools) -> None:
    """Let "Marsh" or "Helen" inherit from the last "Helen Marsh" before it."""
    sources = full.nonzero()[0]
    short = (
        names.is_name & bare & (names.first == names.last) & ~(full & (names.gender > 0))
    ).nonzero()[0]
    if not len(sources) or not len(short):
        return
    mention = np.concatenate([short, sources, sources])
    word = np.concatenate([names.last[short], names.last[sources], names.first[sources]])
    group = group_ids(tokens.lower[word], tokens.doc[word])
    is_source = np.arange(len(mention)) >= len(short)
    order = np.lexsort((is_source, mention, group))
    mention, group, is_source = mention[order], group[order], is_source[order]
    # A source that says nothing of gender counts only where no other has spoken.
    for telling in (is_source, is_source & (names.gender[mention] > 0)):
        donor = latest(telling | run_starts(group))
        heirs = ~is_source & telling[donor]
        names.category[mention[heirs]] = CATEGORIES["person"]
        names.gender[mention[heirs]] = names.gender[mention[donor[heirs]]]
    # A surname that both a man and a woman bear decides nothing firmly.
    genders = names.gender[mention] * is_source
    has = [np.bincount(group, genders == NAME_GENDERS[g]) > 0 for g in ("male", "female")]
    shared = mention[(has[0] & has[1])[group] & ~is_source]
    names.gender[shared] = _SOFTENED[names.gender[shared]]
