"""Any language, as the rest of the package sees it."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from spacy.tokens import Doc

from ...encoder.attention import Encoder
from ...encoder.checkpoints import XLM_ROBERTA
from ...hints.reading import Hints
from ...hints.turns import turn_numbers
from ...linker.mentions import MentionFinder
from ...linker.pair_table import PairTable, name_feature
from ...linker.protocols import (
    ANY_LANGUAGE,
    NOUN,
    OTHER_PRONOUN,
    THIRD_PERSON,
    FeatureSet,
)
from ...linker.tokens import read_tokens, read_turns
from ...ml.candidates import Lane, Pairs
from ...ml.chain_builder import Constraints
from ...ml.confidence import NamingCues
from ...util.arrays import Bools, Floats, Ints
from ...weights import Tables
from .analysis.probes import has_sound_probes
from .analysis.profile import Profile, describe
from .analysis.pronouns import PRONOUNS, agree_with_verbs
from .analysis.syntax import Words, read_words
from .bonuses import any_language_bonuses
from .features import LABELS, any_language_lanes, naming_cues, pair_table
from .finder import MendedPhrases, TreePhrases
from .rules import (
    add_any_language_stated,
    any_language_constraints,
    apply_pronoun_hints,
    fits_hint,
    read_scripts,
    title_genders,
)

_KIND_OF_PRONOUN = PRONOUNS.table({1: "I", 2: "we you", 3: "he/she", 4: "it they", 5: "this"})
_KIND_OF_NAME = 6
_CLASS_OF_PRONOUN = PRONOUNS.table(
    {THIRD_PERSON: "he/she it they", OTHER_PRONOUN: "I we you this"}, default=NOUN
)


class AnyLanguageFeatures(FeatureSet):
    """The features for any language. `FeatureSet` says what each method does."""

    lang = ANY_LANGUAGE
    version = "xx.1"
    # Parts of speech are checked as they are read, since they have several sources.
    needs: tuple[tuple[str, str], ...] = (("DEP", "parser"),)
    n_link_kinds = _KIND_OF_NAME + 1
    encoder: Encoder = Encoder(XLM_ROBERTA)

    def finder(self) -> MentionFinder:
        return TreePhrases()

    def has_sound_tables(self, tables: Tables) -> bool:
        return has_sound_probes(tables)

    def describe(
        self, docs: Sequence[Doc], finder: MentionFinder, tables: Tables, hints: Sequence[Hints]
    ) -> Profile:
        words = self._words(docs, tables)
        profile = describe(words, finder(words, tables))
        apply_pronoun_hints(profile, hints)
        return profile

    def _words(self, docs: Sequence[Doc], tables: Tables) -> Words:
        return read_words(read_tokens(docs), self.encoder, tables)

    def lanes(self, profile: Profile) -> list[Lane]:
        return any_language_lanes(profile)

    def pair_features(self, profile: Profile) -> PairTable:
        return pair_table(profile)

    def feature_namer(self, profile: Profile) -> Callable[[dict[str, int]], str]:
        return partial(name_feature, LABELS)

    def constraints(
        self, profile: Profile, hints: Sequence[Hints], speakers_key: str | None, consistent: bool
    ) -> Constraints:
        turns = read_turns(profile.tokens, speakers_key)
        scripts = read_scripts(profile.tokens, turns) if consistent else {}
        turn = turn_numbers(profile.mentions.head, turns | scripts)
        constraints = any_language_constraints(profile, turn, consistent)
        add_any_language_stated(constraints, profile, hints, turns, scripts)
        return constraints

    def fits_hint(self, profile: Profile, pairs: Pairs) -> Bools:
        return fits_hint(profile, pairs)

    def anaphor_classes(self, profile: Profile) -> Ints:
        return _CLASS_OF_PRONOUN[profile.pronoun]

    def link_kinds(self, profile: Profile) -> Ints:
        return np.where(profile.names.is_name, _KIND_OF_NAME, _KIND_OF_PRONOUN[profile.pronoun])

    def naming_cues(self, profile: Profile) -> NamingCues:
        return naming_cues(profile)

    def may_mean_clause(self, profile: Profile) -> Bools:
        return profile.pronoun_in("this")


class RevisedAnyLanguageFeatures(AnyLanguageFeatures):
    """Adds coordinations and titles, and keeps "I" and "you" apart from third persons."""

    version = "xx.2"

    def finder(self) -> MentionFinder:
        return MendedPhrases()

    def _words(self, docs: Sequence[Doc], tables: Tables) -> Words:
        words = super()._words(docs, tables)
        agree_with_verbs(words.pronouns, words, words.morphemes, words.guesses)
        return words

    def constraints(
        self, profile: Profile, hints: Sequence[Hints], speakers_key: str | None, consistent: bool
    ) -> Constraints:
        constraints = super().constraints(profile, hints, speakers_key, consistent)
        if consistent:  # Like a first name, a title tells apart two who share a last name.
            constraints.first_name = title_genders(profile)
        return constraints

    def bonuses(self, profile: Profile, pairs: Pairs) -> dict[str, Floats]:
        return any_language_bonuses(profile, pairs)


FEATURE_SETS: list[type[FeatureSet]] = [AnyLanguageFeatures, RevisedAnyLanguageFeatures]
