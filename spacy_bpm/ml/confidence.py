"""How likely each link is to be right: the 2004 paper's probability, calibrated."""

import numpy as np

from ..util.arrays import Floats, Ints
from .candidates import NULL, Pairs
from .chain_builder import Links
from .objectives import entity_log_probabilities

# A candidate this far below the accepted one has no weight worth computing.
_NEGLIGIBLE = 10.0


def link_log_odds(pairs: Pairs, scores: Floats, links: Links) -> Floats:
    """Return the log odds of each mention's entity, or 0 where its scores did not link it."""
    linked = links.pair >= 0
    accepted = np.where(linked, scores[links.pair], np.inf)
    rivals = scores > accepted[pairs.anaphor] - _NEGLIGIBLE
    rivals[links.refused] = False
    anaphor, antecedent = pairs.anaphor[rivals], pairs.antecedent[rivals]
    entity = np.where(antecedent == NULL, NULL, links.chain[antecedent])
    log_odds = np.zeros(len(linked))
    if len(anaphor):
        best, log_probability = entity_log_probabilities(
            scores[rivals].astype(float), anaphor, entity
        )
        own = entity[best] == links.chain[anaphor[best]]
        probability = np.exp(log_probability[own]).clip(1e-4, 1 - 1e-4)
        log_odds[anaphor[best[own]]] = np.log(probability / (1 - probability))
    return log_odds


def calibration_size(n_kinds: int) -> int:
    """Return the number of weights that calibrate links of so many kinds."""
    return 2 + 3 * n_kinds


def calibration_inputs(
    log_odds: Floats, certainty: Floats, links: Links, kind: Ints, n_kinds: int
) -> Floats:
    """Return a row of inputs for the confidence of each mention's link.

    It holds the link's odds, the doubt about its bounds, and for its kind a slope and two
    intercepts.
    """
    rows = np.arange(len(kind))
    inputs = np.zeros((len(kind), calibration_size(n_kinds)))
    inputs[:, 0] = log_odds
    inputs[:, 1] = certainty * certainty[links.antecedent] - 1
    inputs[rows, 2 + kind] = log_odds
    by_rule = links.pair < 0
    inputs[rows, 2 + kind + n_kinds * (1 + by_rule)] = 1
    return inputs


def calibrated(inputs: Floats, calibration: Floats) -> Floats:
    """Return the probability that a logistic model with these weights gives to each row."""
    return 1 / (1 + np.exp(-(inputs * calibration).sum(axis=1)))
