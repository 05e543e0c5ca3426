"""English, as the rest of the package sees it."""

from collections.abc import Callable, Sequence

import numpy as np
from spacy.tokens import Doc

from ...encoder.attention import Encoder, edge_width
from ...encoder.checkpoints import ROBERTA
from ...encoder.tuned import TunedEncoder
from ...hints.reading import Hints
from ...hints.turns import turn_numbers
from ...linker.mentions import MentionFinder
from ...linker.pair_table import PairTable
from ...linker.plurals import Split
from ...linker.protocols import NOUN, OTHER_PRONOUN, THIRD_PERSON, FeatureSet
from ...linker.tokens import Tokens, cut_at_paragraphs, read_tokens, read_turns
from ...ml.candidates import NULL, Lane, Pairs
from ...ml.chain_builder import Constraints, Links
from ...ml.confidence import NamingCues
from ...ml.templates import is_hashed_vector
from ...util.arrays import Bools, Floats, Ints
from ...weights import Tables
from .analysis.knowledge import add_knowledge
from .analysis.lexicon import has_sound_meanings, is_sound_lexicon
from .analysis.names import mark_name_suffixes
from .analysis.profile import Profile, read_profile
from .analysis.syntax import EnglishTokens, read_english, repair
from .analysis.wordlists import FAMILIES
from .features.lanes import english_lanes, wide_lanes
from .features.naming_cues import naming_cues
from .features.templates import pair_features
from .features.tuned import TunedFeatures
from .finder.phrases import DENSE_TABLE, CleanPhrases, PhraseRedrawing, has_sound_edge_tables
from .plurals import find_splits, is_sound_split_table
from .rules.consistency import (
    Namesakes,
    english_constraints,
    hinted_constraints,
)
from .rules.descriptions import add_descriptions
from .rules.user_hints import add_english_stated, apply_pronoun_hints

_KIND_OF_FAMILY = FAMILIES.table(
    {1: "I", 2: "we you", 3: "he she", 4: "it they", 5: "this that these"}
)
_CLASS_OF_FAMILY = FAMILIES.table(
    {THIRD_PERSON: "he she it they", OTHER_PRONOUN: "I we you this that these"}, default=NOUN
)


class EnglishFeatures(FeatureSet):
    """The features of English. `FeatureSet` says what each method does."""

    lang = "en"
    version = "en.2"  # Saved with weights, which mean nothing under other features.
    needs: tuple[tuple[str, str], ...] = (("DEP", "parser"), ("TAG", "tagger"))
    n_link_kinds = 7

    def finder(self) -> MentionFinder:
        return CleanPhrases()

    def has_sound_tables(self, tables: Tables) -> bool:
        return (
            is_sound_lexicon(tables)
            and is_hashed_vector(tables.get("boundaries"))
            and is_sound_split_table(tables)
            and self._has_sound_meanings(tables)
        )

    def describe(
        self, docs: Sequence[Doc], finder: MentionFinder, tables: Tables, hints: Sequence[Hints]
    ) -> Profile:
        profile = self._profile(read_english(self._tokens(docs)), finder, tables)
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
            constraints = self._rules(profile, turn_numbers(profile.mentions.head, turns))
        else:
            constraints = hinted_constraints(profile)
        add_english_stated(constraints, profile, hints, turns)
        self._name_defined_terms(constraints)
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

    def find_splits(
        self, profile: Profile, pairs: Pairs, scores: Floats, links: Links, margin: float
    ) -> list[Split]:
        return find_splits(profile, pairs, scores, links, margin)

    def _tokens(self, docs: Sequence[Doc]) -> Tokens:
        return read_tokens(docs)

    def _has_sound_meanings(self, tables: Tables) -> bool:
        return has_sound_meanings(tables)

    def _profile(self, tokens: EnglishTokens, finder: MentionFinder, tables: Tables) -> Profile:
        repair(tokens, tables)
        profile = read_profile(tokens, finder(tokens, tables), tables)
        add_knowledge(profile)
        return profile

    def _rules(self, profile: Profile, turn: Ints) -> Constraints:
        return english_constraints(profile, turn, Namesakes(profile))

    def _name_defined_terms(self, constraints: Constraints) -> None:
        """A defined term is a second name for its bearer."""
        for tie in constraints.ties:
            if tie.from_text:
                constraints.first_name[tie.members] = constraints.first_name[tie.open_member]


class _EncodedEnglish(EnglishFeatures):
    """English with an encoder, which also corrects the bounds of mentions."""

    edge_width: int  # how many features the encoder gives an edge

    def has_sound_tables(self, tables: Tables) -> bool:
        return super().has_sound_tables(tables) and has_sound_edge_tables(tables, self.edge_width)

    def redraw(self, profile: Profile, finder: MentionFinder) -> PhraseRedrawing | None:
        """Return what corrects our own finder's bounds, if the weights have the tables for it."""
        if finder != self.finder() or DENSE_TABLE not in profile.tables:
            return None
        return PhraseRedrawing(profile)


class EnglishContextFeatures(_EncodedEnglish):
    """English, with the attention of a frozen roberta-base as further features."""

    version = "en.2.context"
    encoder: Encoder = Encoder(ROBERTA)
    edge_width = edge_width(ROBERTA)


class EnglishTunedFeatures(_EncodedEnglish):
    """English, with wider candidates and the score of a fine-tuned encoder as a further feature."""

    version = "en.3"
    encoder: TunedEncoder = TunedEncoder()
    edge_width = 1

    def lanes(self, profile: Profile) -> list[Lane]:
        return list(wide_lanes(profile).values())

    def pair_features(self, profile: Profile) -> PairTable:
        return TunedFeatures(profile)

    def redraw(self, profile: Profile, finder: MentionFinder) -> PhraseRedrawing | None:
        if (redrawing := super().redraw(profile, finder)) is not None:
            redrawing.keep_versions()
        return redrawing

    def _tokens(self, docs: Sequence[Doc]) -> Tokens:
        return cut_at_paragraphs(read_tokens(docs))

    def _profile(self, tokens: EnglishTokens, finder: MentionFinder, tables: Tables) -> Profile:
        mark_name_suffixes(tokens)
        return super()._profile(tokens, finder, tables)

    def _rules(self, profile: Profile, turn: Ints) -> Constraints:
        constraints = super()._rules(profile, turn)
        add_descriptions(constraints, profile)
        return constraints


FEATURE_SETS: list[type[FeatureSet]] = [
    EnglishFeatures,
    EnglishContextFeatures,
    EnglishTunedFeatures,
]
