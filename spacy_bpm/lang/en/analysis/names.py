"""The parts of names, what they say of their bearers, and fingerprints of a mention's words."""

from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from ....linker.mentions import Mentions
from ....linker.tokens import TITLE_CASE, UPPER_CASE
from ....util.arrays import (
    Bools,
    Hashes,
    Ints,
    first_match,
    group_ids,
    latest,
    range_sums,
    run_starts,
    upcoming,
)
from ....weights import Tables
from .lexicon import CATEGORIES, NAME_GENDERS, Entries, look_up
from .syntax import EnglishTokens
from .wordlists import (
    COMPANY_SUFFIXES,
    ENTITIES,
    FEMALE_NOUNS,
    FEMALE_TITLES,
    HONOURS,
    MALE_NOUNS,
    MALE_TITLES,
    NAME_SUFFIXES,
    NAME_TAGS,
    NOUN_TAGS,
    PUNCTUATION_TAGS,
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

_LONGEST_ACRONYM = 6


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


_JUNIOR = np.uint64(get_string_id("jr"))
_HONOURS = np.array([get_string_id(word) for word in HONOURS.lower().split()], dtype=np.uint64)


def mark_name_suffixes(t: EnglishTokens) -> None:
    """Read "OBE" after a full name as no surname, and the numeral of "Henry IV" as one."""
    numerals = t.word_in("ii iii iv").nonzero()[0]
    is_name = t.tag_in(NAME_TAGS) & ~t.word_in(TITLES) & (GENDER_OF_WORD[t.word] == 0)
    t.word[numerals[~is_name[numerals - 2]]] = 0
    is_honour = np.isin(t.lower, _HONOURS)
    ends_name = (t.entity == ENTITIES["PERSON"]) & ~t.begins_entity
    t.word[is_honour & ends_name[latest(~is_honour)]] = WORDS["jr"]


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
    is_honour = tokens.word_in("jr") & (tokens.lower != _JUNIOR)  # There may be several.
    last = np.maximum(latest(~is_honour)[last], mentions.start)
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


@dataclass
class Wording:
    """The fingerprints of each mention. A bag has one of 64 bits set for each word in it."""

    whole: Hashes  # every word but determiners and punctuation
    core: Hashes  # the same, up to the head
    head: Hashes
    head_bit: Hashes
    before: Hashes  # bag: the modifiers before the head
    after: Hashes  # bag: the content words after it
    proper: Hashes  # bag: names among the modifiers
    numbers: Hashes  # bag
    possessor: Hashes
    initials: Hashes  # of a name of several words, or else 0
    letters: Hashes  # of an acronym, or else 0


def read_wording(tokens: EnglishTokens, mentions: Mentions, names: Names) -> Wording:
    """Return the fingerprints of all the mentions."""
    start, end = mentions.start, mentions.end
    head = np.where(names.is_name, names.last, mentions.head)
    counts = ~tokens.tag_in(f"{PUNCTUATION_TAGS} DT POS PRP$")
    words = tokens.lower * counts
    bit = np.uint64(1) << (tokens.lower >> np.uint64(58))
    content = tokens.tag_in(f"{NOUN_TAGS} JJ JJR JJS CD VBN VBG VBD VB") & ~tokens.word_in(TITLES)
    core_end = np.where(mentions.coordination, end, head + 1)

    def bag(marked: Bools, first: Ints, last: Ints) -> Hashes:
        bounds = np.stack([first, last], axis=1).ravel()
        return np.bitwise_or.reduceat(bit * marked, bounds)[::2] * (first < last)

    def bag_around_head(marked: Bools) -> Hashes:
        return bag(marked, start, end) & ~bit[head]

    core = range_sums(words, start, core_end)
    capital = (tokens.casing >= TITLE_CASE) & ~tokens.tag_in("DT IN CC POS")
    spelled_out = (range_sums(capital, start, end) > 1) & (tokens.casing[head] == TITLE_CASE)
    # Not past a comma or bracket, where the acronym itself may follow.
    name_end = np.minimum(end, upcoming(tokens.tag_in(", -LRB- :"))[head])
    possessor = tokens.child(tokens.dep_in("poss"))[mentions.head]
    return Wording(
        whole=range_sums(words, start, end),
        core=core,
        head=np.where(mentions.coordination, core, tokens.lower[head]),
        head_bit=bit[head],
        before=bag(content, start, head),
        after=bag(content, head + 1, end),
        proper=bag_around_head(tokens.tag_in(NAME_TAGS) & content),
        numbers=bag_around_head(tokens.tag_in("CD")),
        possessor=np.where(
            tokens.family[possessor] > 0,
            tokens.family[possessor].astype(np.uint64),
            tokens.lower[possessor],
        ),
        initials=range_sums(tokens.initial * capital, start, name_end) * spelled_out,
        letters=_acronym_letters(tokens, head, names.is_name),
    )


def _acronym_letters(tokens: EnglishTokens, head: Ints, is_name: Bools) -> Hashes:
    letters = np.zeros(len(head), dtype=np.uint64)
    spelled: dict[int, int] = {}
    acronyms = (is_name & (tokens.casing[head] == UPPER_CASE)).nonzero()[0]
    rows = head[acronyms]
    for mention, row, word in zip(acronyms, rows, tokens.lower[rows].tolist(), strict=True):
        if word not in spelled:
            text = tokens.text(row, row + 1).split()[-1].replace(".", "")
            total = sum(map(get_string_id, text)) if len(text) <= _LONGEST_ACRONYM else 0
            spelled[word] = total % 2**64
        letters[mention] = spelled[word]
    return letters
