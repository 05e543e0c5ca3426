"""Sheets with the truth about their pairs and edges."""

from typing import NamedTuple

import numpy as np

from ...encoder.sheets import Sheet, sheets_of
from ...linker.protocols import NOUN, THIRD_PERSON, MentionProfile
from ...linker.resolver import Resolver
from ...ml.candidates import NULL, Pairs
from ...util.arrays import Bools, Floats, Ints
from ..lessons import Alignment, label_pairs

_PRONOUN_WEIGHT = 2  # Users read the names that these are given.
# Whose labels a Doc has: people's, complete; a model's; or people's, for some mentions only.
SCHEMES = ("gold", "model", "partial")


class LabelledEdges(NamedTuple):
    """The places where one Doc's phrases might begin or end, with a row for each."""

    words: Ints = np.zeros((0, 3), dtype=np.intp)  # as in `Sheet.edges`, but rows of the tokens
    choice: Ints = np.zeros(0, dtype=np.intp)  # the same for rivals
    correct: Bools = np.zeros(0, dtype=bool)
    prior: Floats = np.zeros(0, dtype=np.float32)  # the score to which the network's is added


class LabelledSheet(NamedTuple):
    """A sheet with only the pairs and edges that its labels decide."""

    sheet: Sheet
    scheme: str
    correct: Bools  # for each pair
    is_new: Bools  # for each mention: the null antecedent is right
    weight: Floats  # for each mention; 0 where the labels do not decide it
    edges: LabelledEdges
    swapped_words: list[str]  # the sheet's words with each person's gender changed

    def swapped(self) -> Sheet:
        """Return the sheet with the swapped words. No code tells "he" from "she", so all hold."""
        return self.sheet._replace(writing=self.sheet.writing._replace(words=self.swapped_words))


def label_sheet(
    resolver: Resolver, profile: MentionProfile, found: Alignment, scheme: str, edges: LabelledEdges
) -> LabelledSheet | None:
    """Return the sheet of one Doc, with its own words as the swapped ones. It may have none."""
    if not len(profile):
        return None
    batch = resolver.batch(profile)
    sheet, _ = next(sheets_of(batch, edges.words), (None, None))
    if sheet is None:
        return None
    pairs = Pairs(*map(np.concatenate, zip(*batch.blocks, strict=True)))
    may_mean_clause = resolver.features.may_mean_clause(profile)
    is_pronoun, is_null = batch.classes != NOUN, pairs.antecedent == NULL
    decided, gold = label_pairs(pairs, found, is_pronoun, may_mean_clause, scheme == "partial")
    correct = np.zeros(len(decided), dtype=bool)
    correct[decided] = gold.correct
    weight = decided[is_null] * np.where(batch.classes == THIRD_PERSON, _PRONOUN_WEIGHT, 1)
    kept = decided[~is_null]
    sheet = sheet._replace(
        pairs=Pairs(*(side[kept] for side in sheet.pairs)), relations=sheet.relations[kept]
    )
    truth = correct[~is_null][kept], correct[is_null], weight.astype(np.float32)
    return LabelledSheet(sheet, scheme, *truth, edges, sheet.writing.words)
