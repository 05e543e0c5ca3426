"""Plurals with several antecedents: give each a chain of its own, and collect them for the Docs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..ml.candidates import NULL
from ..ml.chain_builder import Links
from ..ml.natures import COLLECTIVE, PLURAL
from ..spans.members import StoredPlural
from ..util.arrays import Floats, Ints
from .mentions import Mentions
from .tokens import Tokens

# Resolved text takes members that are this sure. On held-out text, four in five of them are right.
THRESHOLD = 0.7


class Split(NamedTuple):
    """A mention that stands for several earlier ones together."""

    plural: int
    members: tuple[int, ...]
    confidence: float


def detach(links: Links, splits: Sequence[Split], nature: Ints) -> tuple[Links, list[Split]]:
    """Cut each plural from its antecedent, along with the mentions that are linked to it.

    Return the new links, and the splits that stand. One is dropped where the cut would take
    along a mention that cannot be plural, or that a tie holds.
    """
    if not splits:
        return links, []
    antecedent, chain, pair = links.antecedent.copy(), links.chain.copy(), links.pair.copy()
    followers = _Followers(links.antecedent)
    taken: set[int] = set()
    kept = []
    for split in splits:
        if split.plural in taken:  # It follows an earlier plural, and so has that one's members.
            continue
        group = followers.of(split.plural)
        if not all(nature[i] & (PLURAL | COLLECTIVE) and i not in links.tie for i in group):
            continue
        antecedent[split.plural], pair[split.plural] = NULL, -1
        chain[group] = split.plural
        taken.update(group)
        kept.append(split)
    return links._replace(antecedent=antecedent, chain=chain, pair=pair), kept


def collect_plurals(
    tokens: Tokens,
    mentions: Mentions,
    links: Links,
    splits: Sequence[Split],
    confidence: Floats,
) -> list[list[StoredPlural]]:
    """Return each Doc's plurals, which include the later mentions of each.

    `confidence` is that of each mention's link. A later mention is less sure by that much.
    """
    found: list[list[StoredPlural]] = [[] for _ in tokens.docs]
    if not splits:
        return found
    position = tokens.position
    followers = _Followers(links.antecedent)

    def bounds(i: int) -> tuple[int, int]:
        return int(position[mentions.start[i]]), int(position[mentions.end[i] - 1]) + 1

    for split in splits:
        members = sorted(map(bounds, split.members))
        sure = {split.plural: split.confidence}
        for i in followers.of(split.plural)[1:]:
            link = 1.0 if np.isnan(confidence[i]) else float(confidence[i])
            sure[i] = sure[links.antecedent[i]] * link
        found[tokens.doc[mentions.head[split.plural]]] += [
            StoredPlural(*bounds(i), members, round(sure[i], 3), THRESHOLD) for i in sorted(sure)
        ]
    return found


class _Followers:
    def __init__(self, antecedent: Ints) -> None:
        self._order = antecedent.argsort()
        self._sorted = antecedent[self._order]

    def of(self, mention: int) -> list[int]:
        """Return the mention, and then all whose links lead back to it, each after its own."""
        group = [mention]
        for i in group:
            low, high = self._sorted.searchsorted([i, i + 1])
            group += self._order[low:high].tolist()
        return group
