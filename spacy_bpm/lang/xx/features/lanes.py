"""Where each kind of mention looks for its antecedent."""

import numpy as np

from ....ml.candidates import EVERYWHERE, Lane
from ..analysis.morphology import FEMININE, MASCULINE, PLURAL
from ..analysis.profile import FORMS, Profile
from .columns import is_adrift


def any_language_lanes(p: Profile) -> list[Lane]:
    """Return the lanes. Agreement only widens the search, since a tagger may get it wrong."""
    words, name = p.wording, p.names.is_name
    anything = np.ones(len(p), dtype=bool)
    pronoun, noun = p.pronoun > 0, p.pronoun == 0
    speaking, third = p.pronoun_in("I we you"), p.pronoun_in("he/she it they")
    plural = p.number == PLURAL
    person = p.may_be_person & ~speaking
    he_or_she = p.pronoun_in("he/she")
    one_gender = np.isin(p.gender, (MASCULINE, FEMININE)) & ~plural
    definite = FORMS.among(p.form, "definite demonstrative possessed name")
    gender, form = p.gender.astype(np.uint64), p.pronoun.astype(np.uint64)
    near = [
        Lane(third, ~speaking, 16),
        Lane(pronoun, anything, 5),
        Lane(noun, anything, 3),
        Lane(definite, noun, 8),
    ]
    pronouns = [
        Lane(pronoun, pronoun, 4, form),
        Lane(pronoun, pronoun, 2, words.form),
        Lane(he_or_she, one_gender & ~speaking, 6, gender),
        Lane(he_or_she, person & ~plural, 5),
        Lane(p.pronoun_in("they we"), plural & ~speaking, 8),
        Lane(p.pronoun_in("I you"), p.pronoun_in("I you"), 6),
        Lane(speaking, person, 4),
        Lane(definite & person, (person | he_or_she), 4),
    ]
    same_words = [
        Lane(noun, noun, 5, words.head),
        Lane(noun, noun, 2, words.whole),
        Lane(noun, noun, 2, words.stem),
        Lane(definite, noun, 2, words.ending),
        Lane(definite, name, 3),
    ]
    # A name holds for a whole book, where "the door" does not.
    names = [
        Lane(name, name, 2, words.name, reach=EVERYWHERE),
        Lane(name, name, 3, words.last_name, reach=EVERYWHERE),
        Lane(name, name, 2, words.first_name, reach=EVERYWHERE),
        Lane(words.letters > 0, words.initials > 0, 1, words.letters, words.initials, EVERYWHERE),
        Lane(words.initials > 0, words.letters > 0, 1, words.initials, words.letters, EVERYWHERE),
    ]
    return _past_empty_subjects(p, near + pronouns) + same_words + names


def _past_empty_subjects(p: Profile, lanes: list[Lane]) -> list[Lane]:
    """A possessive whose clause has a noun for its subject passes over pronouns that are adrift.

    The languages trained on never use "he" as an empty subject, so no weight can learn this.
    """
    has_noun = (p.subject >= 0) & (p.pronoun[p.subject] == 0)
    passes = p.tokens.pronouns.possessive[p.mentions.head] & has_noun
    anchored = ~is_adrift(p)
    return [
        *(lane._replace(seeks=lane.seeks & ~passes) for lane in lanes),
        *(x._replace(seeks=x.seeks & passes, offered=x.offered & anchored) for x in lanes),
    ]
