"""A labelled text, apart from any file format and from spaCy."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

Offsets = tuple[int, int]

# Stands for each word of a file that has chains but no words, as in CoNLL-2012's skeleton files.
NO_WORD = "[WORD]"


class Mention(NamedTuple):
    """Character offsets, end exclusive. `label` is the entity type, if one is known."""

    start: int
    end: int
    label: str = ""


class Turn(NamedTuple):
    """The characters that one speaker says."""

    start: int
    end: int
    speaker: str


@dataclass
class Document:
    """A text with its chains. Every offset counts characters of `text`."""

    id: str
    text: str
    chains: list[list[Mention]] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    # None where the file has raw text. Whitespace is never a token.
    tokens: list[Offsets] | None = None
    sentence_starts: list[int] = field(default_factory=list)
    # Kept as written ("0" or "000"), because the official scorer compares it as a string.
    part: str | None = None
    # A phrase in no chain is unknown, not a known non-mention.
    partial: bool = False
    # The mention that each was linked to. Only a pipeline's predictions have these.
    antecedents: dict[Offsets, Offsets] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        """The id, followed by the part's number unless that is 0."""
        return f"{self.id}_{int(self.part)}" if self.part and int(self.part) else self.id

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.tokens or ()]

    @property
    def has_words(self) -> bool:
        return not self.tokens or any(self.text[s:e] != NO_WORD for s, e in self.tokens)


class TokenMention(NamedTuple):
    """Token offsets, end exclusive."""

    start: int
    end: int
    label: str = ""


def from_words(
    id: str,
    words: Sequence[str],
    chains: Iterable[Iterable[TokenMention]],
    *,
    gaps: Sequence[str] | None = None,
    speakers: Sequence[str | None] = (),
    sentence_starts: Iterable[int] = (),
) -> Document:
    """Lay out words as a text. `gaps` is the whitespace before each word and after the last."""
    if gaps is None:
        gaps = [" " if 0 < index < len(words) else "" for index in range(len(words) + 1)]
    tokens = []
    end = 0
    for gap, word in zip(gaps, words, strict=False):
        start = end + len(gap)
        end = start + len(word)
        tokens.append((start, end))
    return Document(
        id=id,
        text="".join(gap + word for gap, word in zip(gaps, [*words, ""], strict=True)),
        chains=[
            [Mention(tokens[start][0], tokens[end - 1][1], label) for start, end, label in chain]
            for chain in chains
        ],
        turns=_turns(tokens, speakers),
        tokens=tokens,
        sentence_starts=[tokens[index][0] for index in sentence_starts],
    )


def _turns(tokens: list[Offsets], speakers: Sequence[str | None]) -> list[Turn]:
    turns = []
    for speaker, run in groupby(range(len(speakers)), speakers.__getitem__):
        indices = list(run)
        if speaker:
            turns.append(Turn(tokens[indices[0]][0], tokens[indices[-1]][1], speaker))
    return turns


def trimmed(text: str, start: int, end: int) -> Offsets:
    """The offsets without whitespace at either edge."""
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def text_order(mention: Mention | TokenMention) -> Offsets:
    """A sort key that puts a mention before those nested in it."""
    return mention.start, -mention.end


class TokenIndex:
    """Finds tokens by character offset."""

    def __init__(self, tokens: Sequence[Offsets]) -> None:
        self.starts = [start for start, _ in tokens]
        self.ends = [end for _, end in tokens]

    def covering(self, start: int, end: int) -> Offsets:
        """The range of the tokens that overlap these characters."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def exact(self, start: int, end: int) -> Offsets | None:
        """The same range, or None unless its edges are the characters' own."""
        first, stop = self.covering(start, end)
        fits = first < stop and self.starts[first] == start and self.ends[stop - 1] == end
        return (first, stop) if fits else None

    def speakers(self, turns: Iterable[Turn]) -> list[str | None]:
        """The speaker of each token."""
        speakers: list[str | None] = [None] * len(self.starts)
        for start, end, speaker in turns:
            first, stop = self.covering(start, end)
            speakers[first:stop] = [speaker] * (stop - first)
        return speakers

    def sentences(self, sentence_starts: Iterable[int]) -> list[range]:
        """The tokens of each sentence."""
        breaks = {bisect_right(self.ends, start) for start in sentence_starts}
        return [range(*pair) for pair in pairwise(sorted({0, len(self.starts), *breaks}))]
