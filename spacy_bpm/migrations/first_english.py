"""The feature set en.1, which the weights of release 0.1.0 were trained on.

It reads no meanings, repairs no parse, and tells namesakes apart by their spelling.
"""

from functools import partial

import numpy as np

from ..lang.en.analysis.profile import Profile, read_profile
from ..lang.en.analysis.syntax import EnglishTokens
from ..lang.en.analysis.wordlists import FEMALE_TITLES
from ..lang.en.feature_sets import EnglishFeatures
from ..lang.en.features.columns import surface_columns
from ..lang.en.features.lanes import surface_lanes
from ..lang.en.features.relations import noun_relations, pronoun_relations
from ..lang.en.features.templates import SURFACE_TEMPLATES, pair_scopes, template_sets
from ..lang.en.finder.phrases import FullPhrases
from ..lang.en.rules import consistency
from ..linker.mentions import MentionFinder
from ..linker.pair_table import PairTable
from ..ml.candidates import Lane
from ..ml.chain_builder import Constraints
from ..util.arrays import Bools, Hashes, Ints, group_ids, range_sums
from ..weights import Tables

_TEMPLATE_SETS = template_sets(SURFACE_TEMPLATES)
_LATER_VETOES = (consistency.PART_OF_PHRASE, consistency.SAID_BY_ANOTHER)
_RARITY = 20  # Once in this many uses.


class FirstEnglishFeatures(EnglishFeatures):
    """English without what later releases added."""

    version = "en.1"

    def finder(self) -> MentionFinder:
        return FullPhrases()

    def lanes(self, profile: Profile) -> list[Lane]:
        lanes, nearest = surface_lanes(profile), "noun: the nearest mentions"
        lanes[nearest] = lanes[nearest]._replace(seeks=profile.family == 0)
        return list(lanes.values())

    def pair_features(self, profile: Profile) -> PairTable:
        columns = surface_columns(profile)
        relate = (partial(f, profile, columns) for f in (pronoun_relations, noun_relations))
        return PairTable(columns, pair_scopes(profile, _TEMPLATE_SETS, *relate))

    def _has_sound_meanings(self, tables: Tables) -> bool:
        return True

    def _profile(self, tokens: EnglishTokens, finder: MentionFinder, tables: Tables) -> Profile:
        return read_profile(tokens, finder(tokens, tables), tables)

    def _rules(self, profile: Profile, turn: Ints) -> Constraints:
        constraints = consistency.english_constraints(profile, turn, _SpelledNamesakes(profile))
        constraints.apart = [a for a in constraints.apart if a.reason not in _LATER_VETOES]
        return constraints

    def _name_defined_terms(self, constraints: Constraints) -> None:
        pass


class _SpelledNamesakes(consistency.Namesakes):
    def __init__(self, p: Profile) -> None:
        super().__init__(p)
        # "old Mr. Dunn" is spelled like "Mr. Dunn", and "Mrs. Dunn" is not.
        first, stop = p.names.first[self.named] - self.titled, p.mentions.head[self.named] + 1
        self.spelling = group_ids(range_sums(p.tokens.lower, first, stop), p.doc[self.named])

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

    def _refers(self) -> Bools:
        p = self.profile
        return ~p.tokens.dep_in(consistency.NOT_REFERRING)[p.mentions.head[self.named]]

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
