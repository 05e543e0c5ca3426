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


def hinted_constraints(p: Profile) -> Constraints:
    """Return only the vetoes of the user's pronoun hints, which hold under any decoder."""
    counts = p.hinted | (p.family > 0) & (np.bincount(p.doc, p.hinted) > 0)[p.doc]
    nothing = np.zeros(len(p), dtype=np.uint64)
    return Constraints(np.where(counts, p.nature, ANYTHING), nothing, nothing, nothing)


def english_constraints(p: Profile, turn: Ints, namesakes: Namesakes) -> Constraints:
    """Return the vetoes and ties of English. `turn` numbers each mention's speaker's turn."""
    named_person = p.names.is_name & p.may_be_person()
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


def added_vetoes(p: Profile) -> list[Apart]:
    """Return the pairs that en.2 also keeps apart."""
    t, head = p.tokens, p.mentions.head
    pronoun = FAMILIES.among(p.family, "he she it they") & ~p.reflexive
    modified = p.mention_at[t.head[t.head[head]]]
    inside = (pronoun & t.dep_in("pobj")[head] & (modified >= 0)).nonzero()[0]
    inside = inside[(p.family[modified[inside]] == 0) & (modified[inside] < inside)]
    he_or_she = FAMILIES.among(p.family, "he she")
    spoken_of = (
        he_or_she | he_or_she[p.speaker] & p.names.is_name & ~t.dep_in("attr oprd appos")[head]
    )
    quoted = (spoken_of & (p.speaker >= 0)).nonzero()[0]
    return [
        Apart(inside, modified[inside], "a pronoun is not the phrase that it is part of"),
        Apart(quoted, p.speaker[quoted], 'a speaker says "I" of himself or herself'),
    ]


def _said_together(p: Profile, turn: Ints, one: str, other: str) -> tuple[Ints, Ints]:
    """Return pairs of neighbouring pronouns, one of each set of families, in one voice."""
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
    """Tie the "I" of a quotation to whoever says it, and its "you" to whoever it is said to."""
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
    """Return the name that each mention's sentence calls out, as in "Can you help, Marco?"."""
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
