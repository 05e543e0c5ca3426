"""The rules of English that keep a chain consistent."""

from itertools import pairwise

import numpy as np

from ..arrays import Ints, group_ids, run_starts
from ..constraints import Apart, Constraints, Tie
from ..natures import ANYTHING, PERSON
from .lexicon import CATEGORIES
from .profile import FORMS, Profile
from .wordlists import FAMILIES


def english_constraints(p: Profile, consistent: bool) -> Constraints:
    if not consistent:  # The user's hints hold under any decoder.
        counts = p.hinted | (p.family > 0) & (np.bincount(p.doc, p.hinted) > 0)[p.doc]
        nothing = np.zeros(len(p), dtype=np.uint64)
        return Constraints(np.where(counts, p.nature, ANYTHING), nothing, nothing, nothing)
    names = p.names
    named_person = names.is_name & CATEGORIES.among(p.category, "person maybe-person")
    full_name = named_person & names.known_first_name & (names.first < names.last)
    possessor = (p.possessed >= 0).nonzero()[0]
    bound = (p.disjoint & (p.subject >= 0)).nonzero()[0]
    conjunct = (p.mentions.head[1:] == p.mentions.head[:-1]).nonzero()[0]
    return Constraints(
        nature=p.nature,
        first_name=p.tokens.lower[names.first] * full_name,
        modifiers=(p.wording.before | p.wording.numbers) * ~named_person,
        head_word=p.wording.head,
        apart=[
            Apart(possessor, p.possessed[possessor], "a phrase is not its own possessor"),
            Apart(bound, p.subject[bound], "an object that means the subject is reflexive"),
            Apart(conjunct + 1, conjunct, "a coordination is not one of its parts"),
        ],
        ties=_repeated_names(p) + _quoted_speakers(p),
    )


def _repeated_names(p: Profile) -> list[Tie]:
    """A person's name means one person throughout, so that one wrong link cannot split a book."""
    names, t = p.names, p.tokens
    head = p.mentions.head
    named = (
        (p.form == FORMS["name"]) & ~t.dep_in("compound nmod amod appos attr oprd")[head]
    ).nonzero()[0]
    if len(named) < 2:
        return []
    first, last, doc = t.lower[names.first[named]], t.lower[names.last[named]], p.doc[named]
    group = group_ids(p.wording.core[named], doc)
    is_person = CATEGORIES.among(p.category[named], "person maybe-person")
    mostly_person = 3 * np.bincount(group, is_person) >= np.bincount(group)
    # "Smith" is left to the scores where there are two full names with "Smith" in them.
    word = group_ids(np.concatenate([first, last]), np.tile(doc, 2)).reshape(2, -1)
    full = (first != last) & is_person
    pairs = np.unique(word[0, full] * word.size + word[1, full])
    bearers = np.bincount(np.concatenate(np.divmod(pairs, word.size)), minlength=word.size)
    clear = (first != last) | names.titled[named] | (bearers[word[1]] < 2)
    tied = (mostly_person & (np.bincount(group) > 1))[group] & clear
    order = group[tied].argsort(kind="stable")
    members, bounds = (
        named[tied][order].tolist(),
        run_starts(group[tied][order]).nonzero()[0].tolist(),
    )
    return [
        Tie(members[low:high], "the same name", False, members[low])
        for low, high in pairwise([*bounds, len(members)])
    ]


def _quoted_speakers(p: Profile) -> list[Tie]:
    """In a quotation "I" is whoever says it, and "you" whoever it is said to."""
    ties, hailed = [], _hailed(p)
    for family, party, reason in [
        ("I", p.speaker, "speaker of the quotation"),
        ("you", np.where(hailed >= 0, hailed, p.addressee), "addressee"),
    ]:
        pronouns = ((p.family == FAMILIES[family]) & (party >= 0)).nonzero()[0]
        pronouns = pronouns[(p.nature[party[pronouns]] & PERSON) > 0]
        if not len(pronouns):
            continue
        for group in np.split(pronouns, run_starts(party[pronouns]).nonzero()[0][1:]):
            person = int(party[group[0]])
            ties.append(Tie(sorted([person, *group.tolist()]), reason, False, person))
    return ties


def _hailed(p: Profile) -> Ints:
    """For each mention, the name that its sentence calls out, as in "Can you help, Marco?"."""
    t, m = p.tokens, p.mentions
    loose = t.dep_in("npadvmod dep intj") | t.dep_in("appos") & (t.family[t.head] > 0)
    begins = t.tag_in(", `` UH")[m.start - 1] | (t.sentence[m.start - 1] != t.sentence[m.start])
    called = (p.form == FORMS["name"]) & loose[m.head] & begins & t.tag_in(", .")[m.end]
    called &= CATEGORIES.among(p.category, "person maybe-person") | p.names.known_first_name
    called &= p.category != CATEGORIES["time"]
    sentence, quotation = t.sentence[m.head], p.quotes.opening[m.head]
    by_sentence = np.full(t.sentence[-1] + 1, -1)
    np.maximum.at(by_sentence, sentence[called], called.nonzero()[0])
    name = by_sentence[sentence]
    return np.where(quotation[name] == quotation, name, -1)
