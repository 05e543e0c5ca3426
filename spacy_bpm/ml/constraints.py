"""Describe which mentions must and must not share a chain, whatever the scores say."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..util.arrays import Ints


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
