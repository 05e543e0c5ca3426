"""Tell which words are pronouns, and what each says of the one that it stands for."""

from dataclasses import dataclass

import numpy as np

from ....linker.tokens import TITLE_CASE, Tokens
from ....ml.codes import Codebook
from ....util.arrays import Bools, Ints, first_match, group_ids, upcoming
from .morphology import (
    CASES,
    DEFINITENESS,
    FEMININE,
    MASCULINE,
    NEUTER,
    PLURAL,
    PRONOUN_TYPES,
    SINGULAR,
    Morphemes,
)
from .probes import FAMILIES, Guesses

# "he" and "she" are one form, so no weight can prefer one gender to the other.
PRONOUNS = Codebook("I we you he/she it they this", other="none")
# Below this a probe's best family tells the person, but not the gender or number: French "son".
_SURE = 0.5
_LIKELY = 0.2  # Below this it tells nothing.
_POSSIBLE = 0.1  # Below this the word never has that meaning.

_PERSON_OF_FAMILY = FAMILIES.table({1: "I we", 2: "you", 3: "he she it they own"})
_NUMBER_OF_FAMILY = FAMILIES.table({SINGULAR: "I he she it", PLURAL: "we they"})
_GENDER_OF_FAMILY = FAMILIES.table({MASCULINE: "he", FEMININE: "she", NEUTER: "it"})


@dataclass
class Pronouns:
    """For each word. Number and gender are the owner's, where the word is a possessive."""

    form: Ints  # one of PRONOUNS; 0 for other words
    number: Ints
    gender: Ints
    possessive: Bools
    reflexive: Bools
    relative: Bools  # or interrogative; such a word is never a mention


def read_pronouns(tokens: Tokens, words: Morphemes, guesses: Guesses) -> Pronouns:
    """Take the pipeline's morphology where it speaks, and the probes' guess where it is silent."""
    given, size = words.inflection, len(tokens)
    pronoun, determiner = words.pos_in("PRON"), words.pos_in("DET")
    typed = given.pronoun_type
    personal = typed == PRONOUN_TYPES["personal"]
    owns = (given.possessive == 1) & (pronoun | determiner | personal)
    owns &= personal | (typed == 0)
    # Spanish "comprarlo" is one token, whose morphology is the clitic's.
    fused = words.pos_in("VERB AUX") & personal & (given.person > 0)
    # An article directly before its verb is a mistagged clitic: "la pintó".
    next_row = np.arange(size) + 1
    stray = determiner & (tokens.head == next_row) & words.pos_in("VERB AUX")[tokens.head]
    stray &= (given.definiteness == DEFINITENESS["definite"]) & ~owns
    known = np.where(stray, 3, given.person * (pronoun | fused | owns))
    known *= stray | (typed != PRONOUN_TYPES["other"])

    # The probes choose among the families that the morphology allows.
    allowed = np.where(
        (known > 0)[:, None],
        known[:, None] == _PERSON_OF_FAMILY,
        ~owns[:, None] | (_PERSON_OF_FAMILY > 0),
    )
    allowed[:, FAMILIES["this"]] |= (known == 3) & pronoun & ~owns
    allowed[:, FAMILIES["none"]] |= (known == 3) & pronoun & ~owns & (typed == 0)
    scores = np.where(allowed, guesses.family, -np.inf)
    # "none" stands for many words, so it comes first by a little wherever the probe is at a loss.
    scores[scores[:, FAMILIES["none"]] < _SURE, FAMILIES["none"]] = -np.inf
    family, belief = scores.argmax(axis=1), scores.max(axis=1)
    sure = belief >= _SURE

    untyped = (typed == 0) & (given.definiteness == 0)
    owns |= determiner & untyped & sure & (_PERSON_OF_FAMILY[family] > 0)
    guessed = owns | pronoun & (known == 0) & (personal | untyped)
    is_this = pronoun & ~owns & (typed == PRONOUN_TYPES["demonstrative"])
    is_this |= pronoun & (family == FAMILIES["this"]) & (guessed | (known == 3) & sure)
    person = np.where(guessed, _PERSON_OF_FAMILY[family] * (owns | (belief >= _LIKELY)), known)
    person[sure & (family == FAMILIES["none"])] = 0  # French "on"
    reflexive = (given.reflexive == 1) | guessed & sure & (family == FAMILIES["own"])
    person[pronoun & reflexive & (person == 0)] = 3

    # A possessive's own number and gender are those of the thing owned.
    told = sure | (person == 1)
    number = np.where(owns, given.owner_number, given.number)
    number = np.where(guessed & (number == 0), _NUMBER_OF_FAMILY[family] * told, number)
    gender = np.where(owns, given.owner_gender, given.gender)
    gender = np.where(guessed & (gender == 0), _GENDER_OF_FAMILY[family] * told, gender)
    gender[pronoun & (gender == 0) & sure & (family == FAMILIES["it"])] = NEUTER  # French "c'"
    number[number == SINGULAR | PLURAL] = 0

    may_be_polite = (number == PLURAL) | (gender == FEMININE) | (number == 0)
    polite = _is_polite(tokens, words, may_be_polite & (person == 3) & ~fused & ~stray, number)
    form = first_match(
        size,
        (tokens.merged | (tokens.position < 0), 0),
        (is_this, PRONOUNS["this"]),
        (_is_part_of_verb(tokens, words, fused) & reflexive & (person == 3) & ~owns, 0),
        (person == 1, np.where(number == PLURAL, PRONOUNS["we"], PRONOUNS["I"])),
        ((person == 2) | polite, PRONOUNS["you"]),
        ((person == 3) & (number == PLURAL), PRONOUNS["they"]),
        ((person == 3) & (gender == NEUTER), PRONOUNS["it"]),
        (person == 3, PRONOUNS["he/she"]),
    )
    relative = (typed == PRONOUN_TYPES["relative"]) | guessed & (family == FAMILIES["who"])
    addresses = form == PRONOUNS["you"]
    return Pronouns(
        form=form,
        number=number * ~addresses,
        gender=gender * (person == 3) * ~addresses,
        possessive=owns,
        reflexive=reflexive & (person == 3),
        relative=relative & (form == 0),
    )


def agree_with_verbs(
    pronouns: Pronouns, tokens: Tokens, words: Morphemes, guesses: Guesses
) -> None:
    """Where one word is both "she" and "they", as German "sie" is, let its verb decide."""
    given, verb = words.inflection, tokens.head
    nominative = given.case == CASES["nominative"]
    alone = np.bincount(verb, nominative, len(verb))[verb] == 1
    is_finite = words.pos_in("VERB AUX") & (given.person == 3)
    subject = nominative & alone & is_finite[verb] & ~pronouns.possessive
    subject &= PRONOUNS.among(pronouns.form, "he/she they") & (pronouns.gender != MASCULINE)
    subject &= guesses.family[:, [FAMILIES["she"], FAMILIES["they"]]].min(axis=1) > _POSSIBLE
    for form, number, gender in (("he/she", SINGULAR, FEMININE), ("they", PLURAL, 0)):
        wrong = subject & (given.number[verb] == number) & (pronouns.number != number)
        pronouns.form[wrong], pronouns.number[wrong] = PRONOUNS[form], number
        pronouns.gender[wrong] = gender


def _is_polite(tokens: Tokens, words: Morphemes, eligible: Bools, number: Ints) -> Bools:
    """A capital makes a third person polite address, as in German "Sie" and Italian "Lei".

    Where a sentence's start hides that, the Doc's other uses of the form decide.
    """
    follows_word = np.roll(~words.pos_in("PUNCT SYM") & (tokens.position >= 0), 1)
    midway = eligible & follows_word & (tokens.sentence == np.roll(tokens.sentence, 1))
    capital = eligible & (tokens.casing == TITLE_CASE)
    form = group_ids(tokens.lower + number.astype(np.uint64), tokens.doc)
    votes = np.bincount(form, midway * np.where(capital, 1, -1))
    return capital & (midway | (votes[form] > 0))


def _is_part_of_verb(tokens: Tokens, words: Morphemes, fused: Bools) -> Bools:
    """A reflexive that leans on its verb mostly marks voice, as in French "il se trouve"."""
    next_word = np.roll(upcoming(~words.pos_in("PRON AUX")), -1)
    glued = np.roll(words.pos_in("VERB AUX") & ~tokens.space_after, 1)
    return fused | glued | (tokens.head > np.arange(len(tokens))) & (tokens.head <= next_word)
