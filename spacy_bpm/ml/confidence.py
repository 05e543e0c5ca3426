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
# A language that gives traits gets a full model: more inputs, and a class for descriptions.
DESCRIBED = N_CLASSES
N_FAMILIES, N_TRAITS = 4, 48
_N_CHANCES, _N_OF_CHAIN = 9, 20
_N_FURTHER = 2 * _N_CHANCES + _N_OF_CHAIN + 2 * N_FAMILIES + N_FAMILIES * N_NAMING_KINDS + N_TRAITS
BASIC_SHAPE, FULL_SHAPE = (N_CLASSES, N_INPUTS), (N_CLASSES + 1, N_INPUTS + _N_FURTHER)

_SHARPNESS = 2.0  # Margins are narrower than log odds.
_SHARPER = 4.0  # This also turns an encoder's feature back into its log odds.
_FAR_BEHIND = 3.0  # A candidate this far below the accepted one has no weight worth computing.
_RULE_PROBABILITY = 0.97
_NO_RIVAL = 3.0  # the lead of a link that nothing threatens


class NamingCues(NamedTuple):
    """What the language knows of each mention as a name, and as something to be named."""

    rank: Ints  # NO_NAME, DESCRIPTION or NAME, as the grammar would judge the mention
    word: Hashes  # the head word; a chain's names that share it name the same thing
    kind: Ints  # a class of pronoun or noun, below N_NAMING_KINDS, that is calibrated apart
    family: Ints | None = None  # a coarser class, below N_FAMILIES
    traits: Ints | None = None  # a row of codes below N_TRAITS: what makes it a likely name


class Naming:
    """The evidence on whether a chain's name is the right one for each of its mentions.

    `linked` lists the mentions that are in chains, in text order. The methods return a row of
    inputs for each. `sentence` and `certainty` give every mention's sentence, and the probability
    of its bounds.
    """

    def __init__(
        self, pairs: Pairs, links: Links, cues: NamingCues, sentence: Ints, certainty: Floats
    ) -> None:
        self._pairs, self._links, self._cues = pairs, links, cues
        self._sentence, self._certainty = sentence, certainty
        chain, rows = links.chain, np.arange(len(links.chain))
        self.linked = linked = (np.bincount(chain)[chain] > 1).nonzero()[0]
        self._main = main = _main_mentions(linked, chain, cues)
        self._is_first = links.antecedent == NULL
        self._is_noun = cues.rank > NO_NAME
        self._says_name = self._is_noun & (cues.word == cues.word[main])
        self._is_source = (main == rows) | self._says_name & (cues.rank[main] == NAME)
        order = linked[chain[linked].argsort(kind="stable")]
        opens = run_starts(chain[order])
        self._last_noun, self._previous = rows.copy(), rows.copy()
        self._last_noun[order] = order[latest(self._is_noun[order] | opens)]
        self._previous[order] = np.where(opens, order, np.roll(order, 1))

    def basic_inputs(self, scores: Floats) -> Floats:
        """Return the inputs that serve any language. Stored weights rely on their order."""
        cues, main, linked, last_noun = self._cues, self._main, self.linked, self._last_noun
        stays, to_name, to_noun = self._chances(
            scores, _SHARPNESS, self._is_source, self._is_noun | self._is_source
        )
        nouns, names = self._count(self._is_noun), self._count(self._says_name)
        measures = [
            _log_odds(to_name),
            _log_odds(to_noun),
            _log_odds(stays),
            np.ones(len(main)),
            cues.rank[main] == NAME,
            main > np.arange(len(main)),
            self._says_name[last_noun],
            np.log1p(self._sentence - self._sentence[last_noun]),
            np.log(np.maximum(names, 1)),
            1 - (names + 1) / (nouns + 1),
            self._certainty[main] - 1,
        ]
        kinds = np.stack([cues.kind, N_NAMING_KINDS + cues.kind[main]], axis=1)
        return np.hstack([np.array(measures).T[linked], _flags(kinds[linked], 2 * N_NAMING_KINDS)])

    def full_inputs(self, scores: Floats, opinions: Floats | None) -> Floats:
        """Return the basic inputs and further ones. `opinions` are an encoder's own scores."""
        cues, linked, main = self._cues, self.linked, self._main[self.linked]
        assert cues.family is not None and cues.traits is not None
        basic, family = self.basic_inputs(scores), cues.family[linked, None]
        second = np.zeros((_N_CHANCES, len(self._main)))
        if opinions is not None:
            second = self._sharper_chances(opinions)
        measures = np.vstack([self._sharper_chances(scores), second, self._of_chain(scores)])
        of_family = _flags(family, N_FAMILIES)
        parts = [
            basic,
            measures.T[linked],
            of_family * basic[:, :1],
            of_family * basic[:, 1:2],
            _flags(family * N_NAMING_KINDS + cues.kind[main, None], N_FAMILIES * N_NAMING_KINDS),
            _flags(cues.traits[main], N_TRAITS),
        ]
        return np.hstack(parts, dtype=np.float32)

    def _count(self, values: Floats) -> Floats:
        """Return for each mention the sum over its chain."""
        return np.bincount(self._links.chain, values)[self._links.chain]

    def _chances(self, scores: Floats, sharpness: float, *goals: Bools) -> list[Floats]:
        """Return the chance that a mention's link stays in its chain, and leads to each goal."""
        steps = _links_within_chains(self._pairs, scores, self._links, sharpness)
        stays = np.bincount(steps[0], steps[2], len(self._main))
        # Mentions before the name are only as sure as the name's own link back to them.
        start = stays[self._main] * self._is_first
        reached = (_reach(np.where(goal, 1, start), goal, *steps) for goal in goals)
        return [np.where(self._is_first, 0.5, stays), *reached]

    def _sharper_chances(self, scores: Floats) -> Floats:
        source = self._is_source
        goals = source, source | self._says_name, source | self._is_noun
        chances = self._chances(scores, _SHARPER, *goals)
        on_average = self._count(chances[0]) / self._count(np.ones(len(source)))
        return np.array([*chances, *map(_log_odds, chances), on_average])

    def _of_chain(self, scores: Floats) -> Floats:
        """Return how the mention lies in its chain, and how closely its links were won."""
        cues, links, sentence = self._cues, self._links, self._sentence
        main, last_noun, previous = self._main, self._last_noun, self._previous
        rows = np.arange(len(main))
        word = group_ids(cues.word, links.chain)
        words = self._count(self._is_noun / np.bincount(word)[word])
        kind = group_ids(cues.kind.astype(np.uint64), links.chain)
        size = self._count(np.ones(len(main)))
        over_null, over_rival = _leads(self._pairs, scores, links)
        weakest, n_steps = self._way_back(over_rival)
        return np.array(
            [
                np.log(size),
                np.log1p(self._count(self._is_noun)),
                np.log1p(words),
                np.bincount(kind)[kind] / size,
                cues.kind == cues.kind[main],
                self._says_name,
                last_noun == main,
                last_noun == previous,
                sentence == sentence[main],
                sentence == sentence[last_noun],
                np.log1p(np.abs(sentence - sentence[main])),
                np.log1p(sentence - sentence[previous]),
                np.log1p(rows - last_noun),
                np.log1p(rows - previous),
                self._certainty[last_noun] - 1,
                links.pair < 0,
                over_null,
                over_rival,
                weakest,
                np.log1p(n_steps),
            ]
        )

    def _way_back(self, lead: Floats) -> tuple[Floats, Ints]:
        """Return the least lead among the links from a mention back to the name, and how many."""
        is_end = self._says_name | self._is_first
        least, n_steps = np.where(is_end, _NO_RIVAL, lead), (~is_end).astype(np.intp)
        target = np.where(is_end, np.arange(len(lead)), self._links.antecedent)
        for _ in range(len(lead).bit_length()):  # Each round doubles the links that are covered.
            if is_end[target].all():
                break
            least, n_steps = np.minimum(least, least[target]), n_steps + n_steps[target]
            target = target[target]
        return least, n_steps


def _flags(codes: Ints, width: int) -> Floats:
    """Return a row for each row of codes, with a 1 at each of them."""
    flags = np.zeros((len(codes), width), dtype=np.float32)
    np.put_along_axis(flags, codes, 1, axis=1)
    return flags


def _leads(pairs: Pairs, scores: Floats, links: Links) -> tuple[Floats, Floats]:
    """Return by how much each link beat the null antecedent, and the best of another chain."""
    anaphor, antecedent = pairs
    is_null = antecedent == NULL
    leads = []
    for rivals in (is_null, ~is_null & (links.chain[anaphor] != links.chain[antecedent])):
        best = np.full(len(links.chain), -np.inf, dtype=scores.dtype)
        np.maximum.at(best, anaphor[rivals], scores[rivals])
        lead = np.where(links.pair >= 0, scores[links.pair] - best, _NO_RIVAL)
        leads.append(lead.clip(-1, _NO_RIVAL))
    return leads[0], leads[1]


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


def _links_within_chains(
    pairs: Pairs, scores: Floats, links: Links, sharpness: float
) -> tuple[Ints, Ints, Floats]:
    """Return the links that would leave a mention in its chain, in order, with their chances."""
    by_score = links.pair >= 0
    shortfall = scores - np.where(by_score, scores[links.pair], np.inf)[pairs.anaphor]
    shortfall[links.refused] = -np.inf
    rivals = (shortfall > -_FAR_BEHIND).nonzero()[0]
    anaphor, antecedent = pairs.anaphor[rivals], pairs.antecedent[rivals]
    weight = np.exp(sharpness * shortfall[rivals].clip(max=_FAR_BEHIND).astype(float))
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
