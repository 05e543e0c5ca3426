"""A first guess at the chains, by rule of thumb, so that features can describe whole entities."""

from typing import NamedTuple

import numpy as np

from ....util.arrays import Bools, Ints, follow, group_ids, latest, run_starts
from ..analysis.bearers import UNCLEAR
from ..analysis.lexicon import CATEGORIES, NAME_GENDERS
from ..analysis.profile import NATURE_OF_FAMILY, Profile
from ..analysis.wordlists import FAMILIES, SUBJECT_DEPS

THIRD_PERSONS = ("he", "she", "it", "they")
_SENTENCES_BACK = 2


class Guess(NamedTuple):
    """The guessed chains. Each array has an entry for each mention."""

    entity: Ints  # nouns share one by their words, and a pronoun takes its likeliest noun's
    noun: Ints  # where the run of pronouns that ends here began; a noun's is itself
    earlier: Ints  # how many mentions the entity has had
    following: Ints  # the entity's next mention, or the number of mentions
    taken_as: Ints  # a row for each of THIRD_PERSONS: how many runs of it the entity has in all
    all_runs: Ints  # the sum of those rows


def guess_chains(p: Profile) -> Guess:
    """Link each third-person pronoun to the last subject or pronoun that agrees with it."""
    size, rows = len(p), np.arange(len(p))
    t, head = p.tokens, p.mentions.head
    sentence, is_subject = t.sentence[head], t.dep_in(SUBJECT_DEPS)[head]
    is_noun = p.family == 0
    pointer = rows.copy()
    for name in THIRD_PERSONS:
        same = (p.family == FAMILIES[name]) & (p.nature > 0)
        seekers = same.nonzero()[0]
        fits = is_noun & _is_usually(p, name)
        for offered in (fits, fits & is_subject | same):
            found = latest(offered)[seekers - 1]
            is_foe = p.disjoint[seekers] & (p.subject[seekers] == found)
            is_foe |= p.possessed[seekers] == found
            found = np.where(is_foe, np.append(size - 1, latest(offered))[found], found)
            near = sentence[seekers] - sentence[found] <= _SENTENCES_BACK
            near &= offered[found] & (found < seekers) & (p.doc[found] == p.doc[seekers])
            pointer[seekers[near]] = found[near]
    noun = follow(pointer)
    words = np.where(p.bearer != UNCLEAR, p.bearer.astype(np.uint64), p.wording.head)
    words = np.where(is_noun, words, (rows + 2 * size).astype(np.uint64))
    entity = group_ids(words, p.doc)[noun]
    order = entity.argsort(kind="stable")
    is_first = run_starts(entity[order])
    earlier, following = np.empty(size, dtype=np.intp), np.full(size, size)
    earlier[order] = rows - latest(is_first)
    following[order[:-1]] = np.where(is_first[1:], size, order[1:])
    begins_run = (pointer == noun) & (noun != rows)
    taken_as = [
        np.bincount(entity[begins_run & (p.family == FAMILIES[name])], minlength=size)[entity]
        for name in THIRD_PERSONS
    ]
    return Guess(entity, noun, earlier, following, np.array(taken_as), np.sum(taken_as, axis=0))


def _is_usually(p: Profile, pronoun: str) -> Bools:
    """Mark the nouns that would usually take the pronoun."""
    if pronoun == "they":
        return p.plural
    fits = (p.nature & NATURE_OF_FAMILY[FAMILIES[pronoun]] > 0) & ~p.plural
    if pronoun == "it":
        return fits & ~p.may_be_person() & (p.category != CATEGORIES["time"])
    opposite = "likely-female" if pronoun == "he" else "likely-male"
    unknown_name = p.names.is_name & (p.category == 0)
    return fits & (p.may_be_person() | unknown_name) & (p.gender != NAME_GENDERS[opposite])
