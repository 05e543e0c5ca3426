"""English, as the rest of the package sees it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...encoder.batch_reader import edge_width
from ...encoder.checkpoints import ROBERTA
from ...encoder.encoder import Encoder
from ...hints.reading import Hints
from ...linker.mentions import MentionFinder, Tables
from ...linker.pair_table import PairTable
from ...linker.protocols import NOUN, OTHER_PRONOUN, THIRD_PERSON, FeatureSet, Redrawing
from ...linker.tokens import read_tokens
from ...linker.turn_taking import read_turns, turn_numbers
from ...ml.candidates import NULL, Lane, Pairs
from ...ml.constraints import Constraints
from ...ml.naming import NamingCues
from ...ml.templates import is_hashed_vector
from ...util.arrays import Bools, Ints
from .analysis.lexicon import is_sound_lexicon
from .analysis.meanings import has_sound_meanings
from .analysis.profile import Profile, describe
from .analysis.repairs import repair
from .analysis.revision import revise
from .analysis.syntax import EnglishTokens, read_english
from .analysis.wordlists import FAMILIES
from .features.lanes import english_lanes, revised_lanes
from .features.naming_cues import naming_cues
from .features.v1 import pair_features
from .features.v2 import revised_pair_features
from .finder.clean_phrases import CleanPhrases
from .finder.phrases import FullPhrases
from .finder.redrawing import DENSE_TABLE, PhraseRedrawing, has_sound_edge_tables
from .plurals.choice import find_splits, is_sound_split_table
from .rules.consistency import added_vetoes, english_constraints, hinted_constraints
from .rules.namesakes import BearerNamesakes, Namesakes
from .rules.user_hints import add_stated, apply_pronoun_hints

_KIND_OF_FAMILY = FAMILIES.table(
    {1: "I", 2: "we you", 3: "he she", 4: "it they", 5: "this that these"}
)
_CLASS_OF_FAMILY = FAMILIES.table(
    {THIRD_PERSON: "he she it they", OTHER_PRONOUN: "I we you this that these"}, default=NOUN
)


class EnglishFeatures:
    """The first English feature set. `FeatureSet` says what each method does."""

    lang = "en"
    version = "en.1"  # Saved with weights, which mean nothing under other features.
    needs: tuple[tuple[str, str], ...] = (("DEP", "parser"), ("TAG", "tagger"))
    n_link_kinds = 7
    find_splits = staticmethod(find_splits)

    def finder(self) -> MentionFinder:
        return FullPhrases()

    def has_sound_tables(self, tables: Tables) -> bool:
        return (
            is_sound_lexicon(tables)
            and is_hashed_vector(tables.get("boundaries"))
            and is_sound_split_table(tables)
        )

    def describe(
        self, docs: Sequence[Doc], finder: MentionFinder, tables: Tables, hints: Sequence[Hints]
    ) -> Profile:
        profile = self._profile(read_english(read_tokens(docs)), finder, tables)
        apply_pronoun_hints(profile, hints)
        return profile

    def lanes(self, profile: Profile) -> list[Lane]:
        return list(english_lanes(profile).values())

    def pair_features(self, profile: Profile) -> PairTable:
        return pair_features(profile)

    def feature_namer(self, profile: Profile) -> Callable[[dict[str, int]], str]:
        from .features.labels import FeatureNamer

        return FeatureNamer(profile.tokens)

    def constraints(
        self, profile: Profile, hints: Sequence[Hints], speakers_key: str | None, consistent: bool
    ) -> Constraints:
        turns = read_turns(profile.tokens, speakers_key)
        if consistent:
            constraints = self._rules(profile, turn_numbers(profile, turns.values()))
        else:
            constraints = hinted_constraints(profile)
        add_stated(constraints, profile, hints, turns)
        return constraints

    def fits_hint(self, profile: Profile, pairs: Pairs) -> Bools:
        """Mark a pronoun's hinted candidates, and beside them all that surely take it.

        So a hint beats a guess, but not a rival of which the same is known.
        """
        a, b = pairs
        pronoun = FAMILIES.among(profile.family, "he she it they") & (profile.dummy == 0)
        own, other = profile.nature[a], profile.nature[b]
        fits = pronoun[a] & (b != NULL) & (own & other > 0)
        hinted = fits & profile.hinted[b]
        has_hinted = np.bincount(a[hinted], minlength=len(profile)) > 0
        return hinted | fits & has_hinted[a] & (other & ~own == 0)

    def anaphor_classes(self, profile: Profile) -> Ints:
        return _CLASS_OF_FAMILY[profile.family]

    def link_kinds(self, profile: Profile) -> Ints:
        return np.where(profile.names.is_name, 6, _KIND_OF_FAMILY[profile.family])

    def naming_cues(self, profile: Profile) -> NamingCues:
        return naming_cues(profile)

    def may_mean_clause(self, profile: Profile) -> Bools:
        return FAMILIES.among(profile.family, "this that")

    def _profile(self, tokens: EnglishTokens, finder: MentionFinder, tables: Tables) -> Profile:
        return describe(tokens, finder(tokens, tables), tables)

    def _rules(self, profile: Profile, turn: Ints) -> Constraints:
        return english_constraints(profile, turn, Namesakes(profile))


class RevisedEnglishFeatures(EnglishFeatures):
    """The second English feature set, which the shipped weights use.

    It repairs known faults of the parse, finds the bearer of each name, and adds features of word
    meaning and of whole entities. Its profiles are `RevisedProfile`s.
    """

    version = "en.2"

    def finder(self) -> MentionFinder:
        return CleanPhrases()

    def has_sound_tables(self, tables: Tables) -> bool:
        return super().has_sound_tables(tables) and has_sound_meanings(tables)

    def lanes(self, profile: Any) -> list[Lane]:
        return list(revised_lanes(profile).values())

    def pair_features(self, profile: Any) -> PairTable:
        return revised_pair_features(profile)

    def constraints(
        self, profile: Profile, hints: Sequence[Hints], speakers_key: str | None, consistent: bool
    ) -> Constraints:
        constraints = super().constraints(profile, hints, speakers_key, consistent)
        for tie in constraints.ties:
            if tie.from_text:  # A defined term is a second name for its bearer.
                constraints.first_name[tie.members] = constraints.first_name[tie.open_member]
        return constraints

    def _profile(self, tokens: EnglishTokens, finder: MentionFinder, tables: Tables) -> Profile:
        repaired = repair(tokens, tables)
        return revise(super()._profile(repaired, finder, tables), repaired)

    def _rules(self, profile: Profile, turn: Ints) -> Constraints:
        constraints = english_constraints(profile, turn, BearerNamesakes(profile))
        constraints.apart += added_vetoes(profile)
        return constraints


class EnglishContextFeatures(RevisedEnglishFeatures):
    """The second English feature set, with the attention of roberta-base as further features."""

    version = "en.2.context"
    encoder = Encoder(ROBERTA)

    def has_sound_tables(self, tables: Tables) -> bool:
        width = edge_width(self.encoder.checkpoint)
        return super().has_sound_tables(tables) and has_sound_edge_tables(tables, width)

    def redraw(self, profile: Any, finder: MentionFinder) -> Redrawing | None:
        """Return what corrects our own finder's bounds, if the weights have the tables for it."""
        if finder != self.finder() or DENSE_TABLE not in profile.tables:
            return None
        return PhraseRedrawing(profile)


FEATURE_SETS: list[type[FeatureSet]] = [
    EnglishFeatures,
    RevisedEnglishFeatures,
    EnglishContextFeatures,
]
