"""Which of a text's names are one person's, so that one wrong link cannot split a book."""

from itertools import pairwise

import numpy as np

from ....ml.constraints import Tie
from ....util.arrays import Bools, Hashes, Ints, group_ids, range_sums, run_starts
from ..analysis.bearers import UNCLEAR
from ..analysis.profile import FORMS, Profile
from ..analysis.revision import RevisedProfile
from ..analysis.wordlists import ENTITIES, FEMALE_TITLES

_RARITY = 20  # Once in this many uses.


class Namesakes:
    """This finds the ties and vetoes of en.1 among the names that have no article."""

    def __init__(self, p: Profile) -> None:
        names, t = p.names, p.tokens
        self.profile = p
        self.named = named = (p.form == FORMS["name"]).nonzero()[0]
        first, last, doc = names.first[named], names.last[named], p.doc[named]
        self.titled, self.several = names.titled[named], first < last
        self.is_person = p.may_be_person(named)
        words = group_ids(t.lower[np.concatenate([first, last])], np.tile(doc, 2))
        self.first_word, self.last_word = words.reshape(2, -1)
        # "old Mr. Dunn" is spelled like "Mr. Dunn", and "Mrs. Dunn" is not.
        spelled = range_sums(t.lower, first - self.titled, p.mentions.head[named] + 1)
        self.spelling = group_ids(spelled, doc)
        self.is_long = self.is_person & (self.several | self.titled)

    def first_names(self) -> Hashes:
        """Return each mention's first name, where it surely has one, or else 0."""
        p = self.profile
        names = p.names
        has_one = names.is_name & p.may_be_person()
        has_one &= names.known_first_name
        sure = names.first < names.last
        is_surname = self._count(self.last_word, self.is_long) > 0
        sure[self.named] |= ~is_surname[self.last_word]
        return p.tokens.lower[names.first] * (has_one & sure)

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
        p = self.profile
        return ~p.tokens.dep_in("compound nmod amod appos attr oprd")[p.mentions.head[self.named]]

    def _may_be_named_after(self) -> Bools:
        """Mark names like the second "Ford" of "Henry Ford was an engineer. He founded Ford."."""
        p, named = self.profile, self.named
        is_surname = self._count(self.last_word, self.is_long & self.several)[self.last_word] > 0
        labelled = ENTITIES.among(p.tokens.entity[p.mentions.head[named]], "ORG GPE LOC FAC")
        pronoun_object = p.disjoint[named] & (p.family[p.subject[named]] > 0)
        return is_surname & labelled & pronoun_object & ~self.several & ~self.titled

    def _people(self, refers: Bools) -> tuple[Ints, Bools]:
        """Return a number for each name's bearer, and whether it is clear who that is."""
        limit = 2 * len(self.named)
        bare = ~self.several & ~self.titled
        # "Smith" is left to the scores where two full names have it, unless one is a rarity.
        usual, others = self._uses_in_full_names(refers)
        usual += self._count(self.last_word, bare)
        clear = ~bare | (others * _RARITY <= usual)[self.last_word]

        # A bare word goes with the commonest longer name that has it. Beside "Mrs. Dunn",
        # "Dunn" is often her husband.
        before = self.profile.names.first[self.named] - 1
        wife = self.titled & ~self.several & self.profile.tokens.word_in(FEMALE_TITLES)[before]
        longer = (self.is_long & refers & ~wife).nonzero()[0]
        word = np.concatenate([self.first_word[longer], self.last_word[longer]])
        spelling = np.tile(self.spelling[longer], 2)
        order = np.lexsort((-np.tile(longer, 2), self._count(self.spelling, refers)[spelling]))
        longer_name = np.full(limit, -1)
        longer_name[word[order]] = spelling[order]
        found = longer_name[self.last_word]
        return np.where(bare & self.is_person & (found >= 0), found, self.spelling), clear

    def _uses_in_full_names(self, refers: Bools) -> tuple[Ints, Ints]:
        """Count, for each word, the uses of the commonest full name that has it, and of others."""
        full, limit = self.is_long & self.several & refers, 2 * len(self.named)
        pairs, uses = np.unique(
            self.first_word[full] * limit + self.last_word[full], return_counts=True
        )
        words, uses = np.concatenate(np.divmod(pairs, limit)), np.tile(uses, 2)
        commonest = np.zeros(limit, dtype=np.intp)
        np.maximum.at(commonest, words, uses)
        return commonest, np.bincount(words, uses, limit).astype(np.intp) - commonest

    def _count(self, ids: Ints, chosen: Bools) -> Ints:
        return np.bincount(ids[chosen], minlength=2 * len(self.named))


class BearerNamesakes(Namesakes):
    """en.2 goes by the bearers that it has found, so that surnames and titles count too."""

    profile: RevisedProfile

    def first_names(self) -> Hashes:
        """Return the number of each mention's bearer. A chain has one bearer at most."""
        return self.profile.bearer.astype(np.uint64)

    def _refers(self) -> Bools:
        t, head = self.profile.tokens, self.profile.mentions.head[self.named]
        # "a firm called Fernway" brings the name in.
        return super()._refers() | t.dep_in("oprd")[head] & t.dep_in("acl")[t.head[head]]

    def _people(self, refers: Bools) -> tuple[Ints, Bools]:
        bearer = self.profile.bearer[self.named]
        introduced = self.profile.tokens.dep_in("oprd")[self.profile.mentions.head[self.named]]
        self.is_person = self.is_person | refers & introduced
        return bearer, bearer != UNCLEAR
