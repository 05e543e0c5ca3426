"""The rules of English that keep a chain consistent."""

import numpy as np

from ....ml.constraints import Apart, Constraints, Tie
from ....ml.natures import ANYTHING, PERSON
from ....util.arrays import Ints, run_starts
from ..analysis.lexicon import CATEGORIES
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import FAMILIES
from .namesakes import Namesakes

_SENTENCES_IN_A_TURN = 3


def english_constraints(p: Profile, turn: Ints, consistent: bool) -> Constraints:
    """`turn` numbers the speakers' turns, for each mention."""
    if not consistent:  # The user's hints hold under any decoder.
        counts = p.hinted | (p.family > 0) & (np.bincount(p.doc, p.hinted) > 0)[p.doc]
        nothing = np.zeros(len(p), dtype=np.uint64)
        return Constraints(np.where(counts, p.nature, ANYTHING), nothing, nothing, nothing)
    named_person = p.names.is_name & p.may_be_person()
    namesakes = Namesakes(p)
    possessor = (p.possessed >= 0).nonzero()[0]
    bound = (p.disjoint & (p.subject >= 0)).nonzero()[0]
    conjunct = (p.mentions.head[1:] == p.mentions.head[:-1]).nonzero()[0]
    return Constraints(
        nature=p.nature,
        first_name=namesakes.first_names(),
        modifiers=(p.wording.before | p.wording.numbers) * ~named_person,
        head_word=p.wording.head,
        apart=[
            Apart(possessor, p.possessed[possessor], "a phrase is not its own possessor"),
            Apart(bound, p.subject[bound], "an object that means the subject is reflexive"),
            Apart(conjunct + 1, conjunct, "a coordination is not one of its parts"),
            Apart(*_said_together(p, turn, "I", "you"), 'in one turn, "I" is not "you"'),
            Apart(*_said_together(p, turn, "I you", "he she"), '"he" or "she" is a third person'),
        ],
        ties=namesakes.ties() + _quoted_speakers(p),
    )


def _said_together(p: Profile, turn: Ints, one: str, other: str) -> tuple[Ints, Ints]:
    """Neighbouring pronouns, one of each set of families, that come in one voice."""
    is_one = FAMILIES.among(p.family, one)
    pronouns = (is_one | FAMILIES.among(p.family, other)).nonzero()[0]
    a, b = pronouns[:-1], pronouns[1:]
    t, first, second = p.tokens, p.mentions.head[a], p.mentions.head[b]
    together = (t.paragraph[first] == t.paragraph[second]) & (p.doc[a] == p.doc[b])
    together &= turn[a] == turn[b]
    together &= p.quotes.opening[first] == p.quotes.opening[second]
    together &= t.sentence[second] - t.sentence[first] <= _SENTENCES_IN_A_TURN
    together &= is_one[a] != is_one[b]
    return a[together], b[together]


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
    called &= p.may_be_person() | p.names.known_first_name
    called &= p.category != CATEGORIES["time"]
    sentence, quotation = t.sentence[m.head], p.quotes.opening[m.head]
    by_sentence = np.full(t.sentence[-1] + 1, -1)
    np.maximum.at(by_sentence, sentence[called], called.nonzero()[0])
    name = by_sentence[sentence]
    return np.where(quotation[name] == quotation, name, -1)
