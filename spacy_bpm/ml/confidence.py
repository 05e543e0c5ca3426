"""How likely each link is to be right, and each chain's name for each of its mentions.

The first is the 2004 paper's probability. Both are calibrated by a logistic model.
"""

from typing import NamedTuple

import numpy as np

from ..util.arrays import Bools, Floats, Hashes, Ints, group_ids, latest, run_starts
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


# How well a mention names its chain, worst first.
NO_NAME, DESCRIPTION, NAME = range(3)
N_NAMING_KINDS = 16
N_CLASSES = 3  # of anaphor; each has a logistic model of its own
_N_MEASURES = 11
N_INPUTS = _N_MEASURES + 2 * N_NAMING_KINDS

_SHARPNESS = 2.0  # Margins are narrower than log odds.
_FAR_BEHIND = 3.0  # A candidate this far below the accepted one has no weight worth computing.
_RULE_PROBABILITY = 0.97


class NamingCues(NamedTuple):
    """What the language knows of each mention as a name, and as something to be named."""

    rank: Ints  # NO_NAME, DESCRIPTION or NAME, as the grammar would judge the mention
    word: Hashes  # the head word; a chain's names that share it name the same thing
    kind: Ints  # a class of pronoun or noun, below N_NAMING_KINDS, that is calibrated apart


def naming_inputs(
    pairs: Pairs, scores: Floats, links: Links, cues: NamingCues, sentence: Ints, certainty: Floats
) -> tuple[Ints, Floats]:
    """Return the mentions that are in chains, in text order, and a row of inputs for each.

    `sentence` and `certainty` give each mention's sentence, and the probability of its bounds.
    """
    size, chain = len(links.chain), links.chain
    length = np.bincount(chain, minlength=size)
    linked = (length[chain] > 1).nonzero()[0]
    if not len(linked):
        return linked, np.zeros((0, N_INPUTS))
    main = _main_mentions(linked, chain, cues)
    is_noun = cues.rank > NO_NAME
    says_name = is_noun & (cues.word == cues.word[main])
    is_source = (main == np.arange(size)) | says_name & (cues.rank[main] == NAME)

    anaphor, antecedent, probability = _links_within_chains(pairs, scores, links)
    stays = np.bincount(anaphor, probability, size)
    # Mentions before the name are only as sure as the name's own link back to them.
    first = links.antecedent == NULL
    to_name, to_noun = (
        _reach(np.where(goal, 1, stays[main] * first), goal, anaphor, antecedent, probability)
        for goal in (is_source, is_noun | is_source)
    )
    by_chain = linked[chain[linked].argsort(kind="stable")]
    last_noun = np.arange(size)
    last_noun[by_chain] = by_chain[latest(is_noun[by_chain] | run_starts(chain[by_chain]))]
    nouns, names = (np.bincount(chain, marked, size)[chain] for marked in (is_noun, says_name))

    measures = [
        _log_odds(to_name),
        _log_odds(to_noun),
        _log_odds(np.where(first, 0.5, stays)),
        np.ones(size),
        cues.rank[main] == NAME,
        main > np.arange(size),
        says_name[last_noun],
        np.log1p(sentence - sentence[last_noun]),
        np.log(np.maximum(names, 1)),
        1 - (names + 1) / (nouns + 1),
        certainty[main] - 1,
    ]
    inputs = np.zeros((len(linked), N_INPUTS))
    inputs[:, :_N_MEASURES] = np.array(measures)[:, linked].T
    rows = np.arange(len(linked))
    inputs[rows, _N_MEASURES + cues.kind[linked]] = 1
    inputs[rows, _N_MEASURES + N_NAMING_KINDS + cues.kind[main[linked]]] = 1
    return linked, inputs


def _main_mentions(linked: Ints, chain: Ints, cues: NamingCues) -> Ints:
    """Return each mention's main one: its chain's commonest name, or else first description."""
    rank, own = cues.rank[linked], chain[linked]
    word = group_ids(cues.word[linked], own)
    uses = np.bincount(word, rank == NAME)[word] * (rank == NAME)
    order = np.lexsort((-uses, -rank, own))
    best = order[run_starts(own[order])]
    main = np.arange(len(chain))
    main[own[best]] = linked[best]
    return main[chain]


def _links_within_chains(pairs: Pairs, scores: Floats, links: Links) -> tuple[Ints, Ints, Floats]:
    """Return the links that would leave a mention in its chain, in order, with their chances."""
    by_score = links.pair >= 0
    shortfall = scores - np.where(by_score, scores[links.pair], np.inf)[pairs.anaphor]
    shortfall[links.refused] = -np.inf
    rivals = (shortfall > -_FAR_BEHIND).nonzero()[0]
    anaphor, antecedent = pairs.anaphor[rivals], pairs.antecedent[rivals]
    weight = np.exp(_SHARPNESS * shortfall[rivals].clip(max=_FAR_BEHIND).astype(float))
    probability = weight / np.bincount(anaphor, weight)[anaphor]
    inside = (antecedent != NULL) & (links.chain[antecedent] == links.chain[anaphor])

    by_rule = (~by_score & (links.antecedent != NULL)).nonzero()[0]
    sureness = np.full(len(by_score), _RULE_PROBABILITY)
    sureness[links.stated] = 1
    anaphor = np.concatenate([anaphor[inside], by_rule])
    antecedent = np.concatenate([antecedent[inside], links.antecedent[by_rule]])
    probability = np.concatenate([probability[inside], sureness[by_rule]])
    order = anaphor.argsort(kind="stable")
    return anaphor[order], antecedent[order], probability[order]


def _reach(
    start: Floats, is_goal: Bools, anaphor: Ints, antecedent: Ints, probability: Floats
) -> Floats:
    """Return each mention's chance that following links back ends at a goal."""
    chance, open_links = start.tolist(), ~is_goal[anaphor]
    steps = (column[open_links].tolist() for column in (anaphor, antecedent, probability))
    for later, earlier, step in zip(*steps, strict=True):
        chance[later] += step * chance[earlier]
    return np.array(chance)


def _log_odds(probability: Floats) -> Floats:
    bounded = probability.clip(0.002, 0.998)
    return np.log(bounded / (1 - bounded))
