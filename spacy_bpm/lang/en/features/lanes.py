"""Where each kind of English mention looks for its antecedent."""

import numpy as np

from ....ml.candidates import EVERYWHERE, Lane
from ....ml.natures import FEMALE, MALE, THING
from ..analysis.lexicon import CATEGORIES, NAME_GENDERS
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import FAMILIES


def english_lanes(p: Profile) -> list[Lane]:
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
    return [
        Lane(pronoun, anything, 4),
        Lane(pronoun, pronoun, 4, p.family.astype(np.uint64)),
        Lane(family("he she"), singular_animate, 12),
        Lane(family("he she"), noun & (p.gender > 0), 3, side),
        Lane(family("it"), ((p.nature & THING) > 0) & third_person, 14),
        Lane(family("this that"), ((p.nature & THING) > 0) & third_person, 6),
        Lane(family("they these"), p.plural & third_person, 10),
        Lane(family("they we"), (p.category == CATEGORIES["group"]) | person & third_person, 4),
        Lane(family("I you"), family("I you"), 5),
        Lane(family("I you we"), pronoun, 2, (2 * p.family + quoted).astype(np.uint64)),
        Lane(family("I you"), person & third_person, 3),
        Lane(noun, noun, 6, words.head),
        Lane(noun, noun, 2, words.core),
        # A name holds for a whole book, where "the door" does not.
        Lane(name, name, 3, words.head, reach=EVERYWHERE),
        Lane(name, name, 1, words.core, reach=EVERYWHERE),
        Lane(noun, anything, 2),
        Lane(name, several_words, 2, words.head, first_word, EVERYWHERE),
        Lane(several_words, name, 2, first_word, reach=EVERYWHERE),
        Lane(words.letters > 0, words.initials > 0, 1, words.letters, words.initials, EVERYWHERE),
        Lane(words.initials > 0, words.letters > 0, 1, words.initials, words.letters, EVERYWHERE),
        Lane(name & singular_animate | definite & person, person & ~p.plural, 4),
        Lane(definite & (p.category > 0), noun, 3, p.category.astype(np.uint64)),
        Lane(definite & (p.category > 0), name, 2, p.category.astype(np.uint64)),
    ]
