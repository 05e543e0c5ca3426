"""Which mentions must and must not share a chain, and growing chains that obey this."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..util.arrays import Ints, follow, run_starts
from .candidates import NULL, Pairs


class Tie(NamedTuple):
    """A tie says that the mentions with the indices `members` are one entity."""

    members: list[int]
    reason: str
    from_user: bool
    open_member: int = -1  # the one whose scores may still link the group to an earlier chain
    speaker: str | None = None
    from_text: bool = False  # the text says so outright


class Apart(NamedTuple):
    """This says that the mentions `first[i]` and `second[i]` are different entities, for each i."""

    first: Ints
    second: Ints
    reason: str


@dataclass
class Constraints:
    """These are the facts about a batch's mentions by which links are forced or vetoed."""

    nature: Ints  # for each mention, see natures.py
    first_name: Ints  # for each mention, or 0: a chain has one at most
    # For each mention, a bag of bits or 0. With one head word, two bags must share a bit.
    modifiers: Ints
    head_word: Ints
    apart: list[Apart] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)
    # For a mention that the hint `apart` names, its side in each list. A chain has one at most.
    sides: dict[int, dict[int, int]] = field(default_factory=dict)


class Links(NamedTuple):
    """The result of linking. Each array has an entry for each mention."""

    antecedent: Ints  # NULL for none
    chain: Ints  # one of the chain's mentions, the same for all of them
    pair: Ints  # the index of the accepted pair; -1 where there is none, or a tie decided
    tie: dict[int, Tie]  # of the mentions that are in one
    refused: list[int]  # the indices of proposals that were vetoed

    @property
    def stated(self) -> list[int]:
        """Return the mentions whose links the user or the text states outright."""
        ties = self.tie.items()
        return [
            i
            for i, tie in ties
            if (tie.from_user or tie.from_text)
            and self.pair[i] < 0
            and self.antecedent[i] in self.tie
        ]


class ChainBuilder:
    """A union-find over mentions, which keeps what is known of each chain at its root."""

    def __init__(self, constraints: Constraints) -> None:
        size = len(constraints.nature)
        self.parent = list(range(size))
        self.nature: list[int] = constraints.nature.tolist()
        self.first_name: list[int] = constraints.first_name.tolist()
        self.modifiers: list[int] = constraints.modifiers.tolist()
        self.head_word: list[int] = constraints.head_word.tolist()
        self.speaker: dict[int, str] = {}
        self.sides = dict(constraints.sides)
        self.foes: dict[int, list[tuple[int, str]]] = {}
        for apart in constraints.apart:
            for a, b in zip(apart.first.tolist(), apart.second.tolist(), strict=True):
                self.foes.setdefault(a, []).append((b, apart.reason))
                self.foes.setdefault(b, []).append((a, apart.reason))
        self.antecedent = [NULL] * size
        self.pair = [-1] * size
        self.tie: dict[int, Tie] = {}
        self.refused: list[int] = []
        self.settled = [False] * size
        for tie in sorted(constraints.ties, key=lambda tie: not tie.from_user):
            self._bind(tie)

    def root(self, mention: int) -> int:
        parent = self.parent
        while parent[mention] != mention:
            parent[mention] = parent[parent[mention]]
            mention = parent[mention]
        return mention

    def veto(self, anaphor: int, antecedent: int) -> str | None:
        """Say why the two mentions' chains cannot be joined, or return None if they can."""
        a, b = self.root(anaphor), self.root(antecedent)
        if a == b:
            return None
        if a in self.sides and b in self.sides:
            sides = self.sides[b]
            if any(sides.get(names, side) != side for names, side in self.sides[a].items()):
                return "the hint `apart` separates the two"
        if not self.nature[a] & self.nature[b]:
            if not self.nature[a] or not self.nature[b]:
                return "one of the two refers to nothing"
            return "gender, number or animacy differs from the chain's"
        if 0 != self.first_name[a] != self.first_name[b] != 0:
            return "the chain has another name"
        own, other = self.modifiers[a], self.modifiers[b]
        if own and other and not own & other and self.head_word[a] == self.head_word[b]:
            return "the modifiers clash with the chain's"
        if a in self.speaker and b in self.speaker:
            return "the chain is another speaker's"
        if a in self.foes and b in self.foes:
            if len(self.foes[a]) > len(self.foes[b]):
                a, b = b, a
            for foe, reason in self.foes[a]:
                if self.root(foe) == b:
                    return reason
        return None

    def consider(self, pairs: Pairs, proposals: Ints) -> None:
        """Give each mention the first of its proposals that no constraint forbids."""
        settled, tie = self.settled, self.tie
        anaphors, antecedents = pairs.anaphor[proposals], pairs.antecedent[proposals]
        for pair, a, b in zip(
            proposals.tolist(), anaphors.tolist(), antecedents.tolist(), strict=True
        ):
            if settled[a] or (a in tie and self.root(a) == self.root(b)):
                continue
            if self.veto(a, b):
                self.refused.append(pair)
                continue
            self._join(a, b)
            self.antecedent[a], self.pair[a], settled[a] = b, pair, True

    def links(self) -> Links:
        """Return the links so far. Every mention but its chain's first has an antecedent."""
        antecedent, parent, pair = np.array(
            [self.antecedent, self.parent, self.pair], dtype=np.intp
        )
        chain = follow(parent)
        # In '"I left," she said', the scores link "she", which leaves "I" with no link of its own.
        if self.tie:
            order = chain.argsort(kind="stable")
            loose = (~run_starts(chain[order]) & (antecedent[order] == NULL)).nonzero()[0]
            antecedent[order[loose]] = order[loose - 1]
        return Links(antecedent, chain, pair, self.tie, self.refused)

    def _bind(self, tie: Tie) -> None:
        members = tie.members
        if not tie.from_user:  # A rule gives way to the user and to every other constraint.
            members = [m for m in members if m == tie.open_member or not self.settled[m]]
            members = [m for m in members if self._join_unless_vetoed(m, tie.open_member)]
            if len(members) < 2:
                return
        for previous, member in zip([NULL, *members], members, strict=False):
            if previous != NULL:
                self._join(member, previous)
                if self.antecedent[member] == NULL:
                    self.antecedent[member] = previous
            self.tie.setdefault(member, tie)
            self.settled[member] |= member != tie.open_member
        if tie.speaker is not None:
            self.speaker[self.root(members[0])] = tie.speaker

    def _join_unless_vetoed(self, anaphor: int, antecedent: int) -> bool:
        allowed = self.veto(anaphor, antecedent) is None
        if allowed:
            self._join(anaphor, antecedent)
        return allowed

    def _join(self, anaphor: int, antecedent: int) -> None:
        a, b = self.root(anaphor), self.root(antecedent)
        if a == b:
            return
        self.parent[a] = b
        # Only a user's tie can join mentions that have no nature in common.
        self.nature[b] = self.nature[a] & self.nature[b] or self.nature[a] | self.nature[b]
        self.first_name[b] = self.first_name[b] or self.first_name[a]
        if self.modifiers[a]:
            same_head = self.head_word[a] == self.head_word[b]
            self.modifiers[b] = self.modifiers[a] | self.modifiers[b] * same_head
            self.head_word[b] = self.head_word[a]
        if a in self.speaker:
            self.speaker[b] = self.speaker.pop(a)
        if a in self.sides:
            self.sides[b] = self.sides.get(b, {}) | self.sides.pop(a)
        if a in self.foes:
            shorter, longer = sorted([self.foes.pop(a), self.foes.get(b, [])], key=len)
            longer += shorter
            self.foes[b] = longer
