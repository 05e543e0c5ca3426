"""Choose for each plural between its couples and having no couple."""

import numpy as np

from ....linker.mentions import Tables
from ....linker.splits import Split
from ....ml.candidates import NULL, Pairs
from ....ml.chain_builder import Links
from ....util.arrays import Floats, Ints
from ..analysis.profile import Profile
from .couples import find_couples
from .evidence import N_INPUTS, evidence

TABLE = "splits"
LEAST_CONFIDENCE = 0.5  # Above this, a plural has one couple at most.
_LOG_ODDS_OF_MARGIN = 2.0  # Margins are narrower than log odds.


def find_splits(
    p: Profile, pairs: Pairs, scores: Floats, links: Links, margin: float
) -> list[Split]:
    """Return the plurals that more likely than not stand for two mentions, in text order.

    Weights without the table find none. A `margin` above 0 makes them fewer, as it does links.
    """
    if TABLE not in p.tables or (couples := find_couples(p, links)) is None:
        return []
    log_odds = evidence(p, pairs, scores, couples) @ p.tables[TABLE]
    confidence = probabilities(log_odds - _LOG_ODDS_OF_MARGIN * max(margin, 0), couples.row)
    splits = []
    for i in (confidence > LEAST_CONFIDENCE).nonzero()[0]:
        row = couples.row[i]
        plural = int(couples.plurals.mention[row])
        antecedent = links.antecedent[plural]
        if antecedent == NULL or not p.hinted[antecedent]:  # A hint for "they" stands.
            members = couples.slots[row, [couples.farther[i], couples.nearer[i]]]
            splits.append(Split(plural, tuple(members.tolist()), float(confidence[i])))
    return splits


def probabilities(log_odds: Floats, plural: Ints) -> Floats:
    """Return each couple's probability, given its odds against no couple and its plural."""
    odds = np.exp(log_odds)
    return odds / (1 + np.bincount(plural, odds)[plural])


def is_sound_split_table(tables: Tables) -> bool:
    """Say whether the table is absent, or has a weight for each input."""
    return TABLE not in tables or tables[TABLE].shape == (N_INPUTS,)
