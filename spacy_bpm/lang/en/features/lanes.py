"""Where each kind of English mention looks for its antecedent."""

import numpy as np

from ....ml.candidates import EVERYWHERE, Lane
from ....ml.natures import COLLECTIVE, FEMALE, MALE, THING
from ..analysis.knowledge import UNCLEAR
from ..analysis.lexicon import CATEGORIES, NAME_GENDERS
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import FAMILIES, SUBJECT_DEPS, WORDS


def english_lanes(p: Profile) -> dict[str, Lane]:
    """Return the lanes, each named by who seeks and what is offered."""
    return surface_lanes(p) | _meaning_lanes(p)


def surface_lanes(p: Profile) -> dict[str, Lane]:
    """Return the lanes that go by nearness, agreement and wording."""

    def family(names: str) -> np.ndarray:
        return FAMILIES.among(p.family, names)

    anything = np.ones(len(p), dtype=bool)
    pronoun, name, words = p.family > 0, p.names.is_name, p.wording
    noun = ~pronoun
    third_person = ~family("I we you")
    person = p.may_be_person()
    singular_animate = ((p.nature & (MALE | FEMALE)) > 0) & third_person
    definite = FORMS.among(p.form, "the this that the-name possessed")
    several_words = name & (p.names.first < p.names.last)
    first_word = p.tokens.lower[p.names.first]
    side = NAME_GENDERS.among(p.gender, "male likely-male").astype(np.uint64)
    quoted = p.quotes.opening[p.mentions.head] > 0
    # "A dog" and "dogs" hardly ever go back to a phrase with another noun.
    refers_back = FORMS.among(p.form, "the this that name the-name coordination")
    return {
        "pronoun: the nearest mentions": Lane(pronoun, anything, 4),
        "pronoun: the same pronoun": Lane(pronoun, pronoun, 4, p.family.astype(np.uint64)),
        "he, she: one living being": Lane(family("he she"), singular_animate, 12),
        "he, she: a noun of that gender": Lane(family("he she"), noun & (p.gender > 0), 3, side),
        "it: a thing": Lane(family("it"), ((p.nature & THING) > 0) & third_person, 14),
        "this, that: a thing": Lane(
            family("this that"), ((p.nature & THING) > 0) & third_person, 6
        ),
        "they, these: a plural": Lane(family("they these"), p.plural & third_person, 10),
        "they, we: a group or a person": Lane(
            family("they we"), (p.category == CATEGORIES["group"]) | person & third_person, 4
        ),
        "I, you: I or you": Lane(family("I you"), family("I you"), 5),
        "I, you, we: the same, on this side of the quotation marks": Lane(
            family("I you we"), pronoun, 2, (2 * p.family + quoted).astype(np.uint64)
        ),
        "I, you: a third person": Lane(family("I you"), person & third_person, 3),
        "noun: the same head word": Lane(noun, noun, 6, words.head),
        "noun: the same words up to the head": Lane(noun, noun, 2, words.core),
        # A name holds for a whole book, where "the door" does not.
        "name: the same last word": Lane(name, name, 3, words.head, reach=EVERYWHERE),
        "name: the same words": Lane(name, name, 1, words.core, reach=EVERYWHERE),
        "noun: the nearest mentions": Lane(refers_back, anything, 2),
        "name: a longer name that begins with it": Lane(
            name, several_words, 2, words.head, first_word, EVERYWHERE
        ),
        "longer name: its first word": Lane(several_words, name, 2, first_word, reach=EVERYWHERE),
        "acronym: the name spelled out": Lane(
            words.letters > 0, words.initials > 0, 1, words.letters, words.initials, EVERYWHERE
        ),
        "name: its acronym": Lane(
            words.initials > 0, words.letters > 0, 1, words.initials, words.letters, EVERYWHERE
        ),
        "person: another way to call a person": Lane(
            name & singular_animate | definite & person, person & ~p.plural, 4
        ),
        "description: a noun of its category": Lane(
            definite & (p.category > 0), noun, 3, p.category.astype(np.uint64)
        ),
        "description: a name of its category": Lane(
            definite & (p.category > 0), name, 2, p.category.astype(np.uint64)
        ),
    }


def _meaning_lanes(p: Profile) -> dict[str, Lane]:
    """Return the lanes that offer what often only meaning can choose."""
    is_subject = p.tokens.dep_in(SUBJECT_DEPS)[p.mentions.head]
    name, they = p.names.is_name, p.family == FAMILIES["they"]
    he_or_she = FAMILIES.among(p.family, "he she")
    definite = FORMS.among(p.form, "the this that")
    collective = (p.nature & COLLECTIVE > 0) & (name | p.may_be_firm)
    borne = p.bearer != UNCLEAR
    return {
        "they: a firm or a named subject": Lane(they, collective & is_subject, 2, reach=30),
        "it: a subject further back": Lane(
            p.family == FAMILIES["it"], is_subject & (p.nature & THING > 0) & (p.family == 0), 3
        ),
        "he, she: a named subject": Lane(he_or_she, name & is_subject & p.may_be_person(), 2),
        "description: a subject": Lane(definite & is_subject, is_subject & (p.family == 0), 2),
        "firm: a named subject": Lane(definite & p.may_be_firm, name & is_subject, 2),
        "firm: a named group": Lane(
            definite & p.may_be_firm, name & (p.category == CATEGORIES["group"]), 2, reach=40
        ),
        "subject: a pronoun before it": Lane(
            is_subject & (p.family == 0), FAMILIES.among(p.family, "he she it they"), 1, reach=5
        ),
        "name: the same bearer": Lane(
            borne, borne, 1, p.bearer.astype(np.uint64), reach=EVERYWHERE
        ),
    }


def wide_lanes(p: Profile) -> dict[str, Lane]:
    """Return the lanes for a fine-tuned encoder, which can choose among many more candidates."""
    t, head = p.tokens, p.mentions.head
    anything, noun, name = np.ones(len(p), dtype=bool), p.family == 0, p.names.is_name
    third_person = FAMILIES.among(p.family, "he she it they")
    demonstrative = FAMILIES.among(p.family, "this that these")
    described = FORMS.among(p.form, "the this that")
    either = third_person | described
    subject = noun & t.dep_in(SUBJECT_DEPS)[head]
    nouns_before = noun.cumsum() - noun
    opening = noun & (nouns_before - nouns_before[p.doc.searchsorted(p.doc)] < 3)
    sentence_end = t.sentence.searchsorted(t.sentence[head], side="right") - 1
    asked_about = noun & (t.word[sentence_end] == WORDS["?"])
    return english_lanes(p) | {
        "he, she, it, they: any mention": Lane(third_person, anything, 12),
        "this, description: any mention": Lane(demonstrative | described, anything, 8),
        "possessed phrase: any mention": Lane(p.form == FORMS["possessed"], anything, 3),
        "pronoun, description: a name": Lane(either, name, 5),
        "pronoun, description: a subject": Lane(either, subject, 4),
        "name, I, we, you: a name or subject": Lane(
            name | FAMILIES.among(p.family, "I we you"), name | subject, 4
        ),
        "pronoun, description: the text's topic": Lane(
            either | (p.family == FAMILIES["we"]), opening, 3
        ),
        "pronoun, description: a question's topic": Lane(
            either | demonstrative, asked_about, 4, reach=100
        ),
    }
