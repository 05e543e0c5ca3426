"""The rules of English that keep a chain consistent, and one person's names in one chain."""

from itertools import pairwise

import numpy as np

from ....ml.chain_builder import Apart, Constraints, Tie
from ....ml.natures import ANYTHING, PERSON
from ....util.arrays import Bools, Hashes, Ints, group_ids, run_starts
from ..analysis.knowledge import UNCLEAR
from ..analysis.lexicon import CATEGORIES
from ..analysis.profile import FORMS, Profile
from ..analysis.wordlists import ENTITIES, FAMILIES

NOT_REFERRING = "compound nmod amod appos attr oprd"  # A name in such a role picks nobody out.
PART_OF_PHRASE = "a pronoun is not the phrase that it is part of"
SAID_BY_ANOTHER = 'a speaker says "I" of himself or herself'
_SENTENCES_IN_A_TURN = 3


class Namesakes:
    """This finds the ties among the names that have no article, so that no link splits a book."""

    def __init__(self, p: Profile) -> None:
        names, t = p.names, p.tokens
        self.profile = p
        self.named = named = (p.form == FORMS["name"]).nonzero()[0]
        first, last, doc = names.first[named], names.last[named], p.doc[named]
        self.titled, self.several = names.titled[named], first < last
        self.is_person = p.may_be_person(named)
        words = group_ids(t.lower[np.concatenate([first, last])], np.tile(doc, 2))
        self.first_word, self.last_word = words.reshape(2, -1)
        self.is_long = self.is_person & (self.several | self.titled)

    def first_names(self) -> Hashes:
        """Return the number of each mention's bearer. A chain has one bearer at most."""
        return self.profile.bearer.astype(np.uint64)

    def ties(self) -> list[Tie]:
        """Return a tie for each person who is named more than once."""
        refers = self._refers()
        group, clear = self._people(refers)
        clear &= ~self._may_be_named_after()
        size = self._count(group, refers)
        mostly_person = 3 * self._count(group, refers & self.is_person) >= size
        tied = (mostly_person & (size > 1))[group] & clear & refers
        order = group[tied].argsort(kind="stable")
        members = self.named[tied][order].tolist()
        bounds = run_starts(group[tied][order]).nonzero()[0].tolist()
        return [
            Tie(members[low:high], "the same name", False, members[low])
            for low, high in pairwise([*bounds, len(members)])
        ]

    def _refers(self) -> Bools:
        t, head = self.profile.tokens, self.profile.mentions.head[self.named]
        # "a firm called Fernway" brings the name in.
        is_brought_in = t.dep_in("oprd")[head] & t.dep_in("acl")[t.head[head]]
        return ~t.dep_in(NOT_REFERRING)[head] | is_brought_in

    def _may_be_named_after(self) -> Bools:
        """Mark names like the second "Ford" of "Henry Ford was an engineer. He founded Ford."."""
        p, named = self.profile, self.named
        is_surname = self._count(self.last_word, self.is_long & self.several)[self.last_word] > 0
        labelled = ENTITIES.among(p.tokens.entity[p.mentions.head[named]], "ORG GPE LOC FAC")
        pronoun_object = p.disjoint[named] & (p.family[p.subject[named]] > 0)
        return is_surname & labelled & pronoun_object & ~self.several & ~self.titled

    def _people(self, refers: Bools) -> tuple[Ints, Bools]:
        """Return a number for each name's bearer, and whether it is clear who that is."""
        bearer = self.profile.bearer[self.named]
        introduced = self.profile.tokens.dep_in("oprd")[self.profile.mentions.head[self.named]]
        self.is_person = self.is_person | refers & introduced
        return bearer, bearer != UNCLEAR

    def _count(self, ids: Ints, chosen: Bools) -> Ints:
        return np.bincount(ids[chosen], minlength=2 * len(self.named))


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
            *_spoken_of(p),
        ],
        ties=namesakes.ties() + _quoted_speakers(p),
    )


def _spoken_of(p: Profile) -> list[Apart]:
    """Keep a third person apart from the phrase that it is in, and from whoever says it."""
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
        Apart(inside, modified[inside], PART_OF_PHRASE),
        Apart(quoted, p.speaker[quoted], SAID_BY_ANOTHER),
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
