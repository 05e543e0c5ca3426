"""What a language gives the linker: its mention finder, its features and its rules."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ..hints.reading import Hints
from ..ml.candidates import Lane, Pairs
from ..ml.chain_builder import Constraints, Links
from ..ml.confidence import NamingCues
from ..ml.templates import DenseBlock, FeatureBlock, Templates
from ..util.arrays import Bools, Floats, Ints
from ..weights import EncoderFile, Tables
from .mentions import MentionFinder, Mentions
from .plurals import Split
from .tokens import Tokens

ANY_LANGUAGE = "xx"
# The classes of anaphor that every language tells apart. Demonstratives are other pronouns.
THIRD_PERSON, OTHER_PRONOUN, NOUN = range(3)


class MentionProfile(Protocol):
    """What the linker reads of a batch's mentions. A language keeps more in its own profile."""

    @property
    def tokens(self) -> Tokens:
        """The table of the batch's words."""

    @property
    def mentions(self) -> Mentions:
        """The bounds and heads of the mentions, as rows of that table."""

    @property
    def doc(self) -> Ints:
        """For each mention, the number of its Doc in the batch."""

    @property
    def hinted(self) -> Bools:
        """For each mention, whether the user has said which pronoun it takes."""

    def __len__(self) -> int:
        """Return the number of mentions."""


class PairFeatures(Protocol):
    """The hashed features of the candidate pairs of one batch."""

    def __call__(self, pairs: Pairs) -> list[FeatureBlock]:
        """Return blocks that hold each of the pairs exactly once."""

    def values(self, pairs: Pairs) -> list[tuple[Templates, Ints, NDArray[np.uint32]]]:
        """Return each set of templates, the pairs that it scores, and their values unhashed."""


class EdgeListener(Protocol):
    """Takes an encoder's features of the places where phrases might begin or end."""

    words: Ints  # for each such edge, the rows of its phrase's head, and of the words in and out

    def take(self, edges: Ints, features: Floats) -> None:
        """Receive a row of features for each of these edges."""


class Redrawing(EdgeListener, Protocol):
    """Chooses the bounds of a batch's mentions again, from what the encoder makes of them."""

    def redrawn(self) -> MentionProfile:
        """Return a copy of the profile with the new bounds, once every edge has been taken."""


class ContextFeatures(Protocol):
    """The real-valued features that an encoder gives to the candidate pairs of one batch."""

    groups: dict[str, int]  # the name and width of each group of features, in their order

    def __call__(self, pairs: Pairs) -> DenseBlock:
        """Return the features of those pairs that the encoder reads together."""

    def read_remaining_edges(self) -> None:
        """Give the listener the edges of those stretches of text that no pair has led to."""


class Batch(NamedTuple):
    """All that is known of a batch before an encoder reads it."""

    profile: MentionProfile
    classes: Ints  # for each mention, its class of anaphor
    hashed: PairFeatures
    blocks: list[Pairs]  # all the candidate pairs


class Placement(NamedTuple):
    """The config's `encoder`, `device` and `threads`."""

    path: str | None = None
    device: str | None = None
    threads: int = 1


class ContextEncoder(Protocol):
    """An encoder, as far as the linker knows it."""

    @property
    def width(self) -> int:
        """The number of features that it gives a pair."""

    def placed(self, placement: Placement, file: EncoderFile | None) -> "ContextEncoder":
        """Return this encoder as the config places it. `file` is the one that the weights name."""

    def pair_features(self, batch: Batch, listener: EdgeListener | None = None) -> ContextFeatures:
        """Return what computes the features of a batch's pairs.

        The listener is served by the same pass through the encoder.
        """


class Rules(Protocol):
    """What must and what must not be linked, whatever the scores say."""

    def constraints(
        self, profile: Any, hints: Sequence[Hints], speakers_key: str | None, consistent: bool
    ) -> Constraints:
        """Return the vetoes and ties. Unless `consistent`, return only those of the user."""

    def fits_hint(self, profile: Any, pairs: Pairs) -> Bools:
        """Mark the pairs that one of the user's pronoun hints speaks for."""


@runtime_checkable
class FeatureSet(Rules, Protocol):
    """One version of a language's features. Each `profile` is one that `describe` returned.

    Subclass it to get the defaults of `encoder` and of the last three methods, which do nothing.
    """

    lang: str  # a language code of spaCy's, or ANY_LANGUAGE
    version: str  # begins with `lang` and a dot; saved with weights, which fit no other version
    needs: tuple[tuple[str, str], ...]  # token attributes, each with the component that sets it
    n_link_kinds: int
    encoder: ContextEncoder | None = None  # gives each pair real-valued features too

    def finder(self) -> MentionFinder:
        """Return the mention finder to use where the config names none."""

    def has_sound_tables(self, tables: Tables) -> bool:
        """Say whether every table that the features read is there, with the right shape."""

    def describe(
        self, docs: Sequence[Doc], finder: MentionFinder, tables: Tables, hints: Sequence[Hints]
    ) -> MentionProfile:
        """Find the mentions of a batch, and work out what is known of each on its own."""

    def lanes(self, profile: Any) -> list[Lane]:
        """Say where each kind of mention looks for its candidates."""

    def pair_features(self, profile: Any) -> PairFeatures:
        """Return what computes the features of this batch's pairs."""

    def feature_namer(self, profile: Any) -> Callable[[dict[str, int]], str]:
        """Return a function from one feature's column values to a name that people can read."""

    def anaphor_classes(self, profile: Any) -> Ints:
        """Return THIRD_PERSON, OTHER_PRONOUN or NOUN for each mention."""

    def link_kinds(self, profile: Any) -> Ints:
        """Return the kind, below `n_link_kinds`, by which each mention's link is calibrated."""

    def naming_cues(self, profile: Any) -> NamingCues:
        """Return what the confidence of a replacement is worked out from."""

    def may_mean_clause(self, profile: Any) -> Bools:
        """Mark the mentions whose antecedent may be a clause, which is never a candidate."""

    def bonuses(self, profile: Any, pairs: Pairs) -> dict[str, Floats]:
        """Return fixed amounts to add to the pairs' scores, by the name that `explain` shows."""
        return {}

    def redraw(self, profile: Any, finder: MentionFinder) -> Redrawing | None:
        """Return what corrects the mentions' bounds as the encoder reads, or None to keep them."""
        return None

    def find_splits(
        self, profile: Any, pairs: Pairs, scores: Floats, links: Links, margin: float
    ) -> list[Split]:
        """Return the plurals that stand for several mentions together, in text order."""
        return []
