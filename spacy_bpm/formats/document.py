"""A labelled text, apart from any file format and from spaCy."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from ..hints.turns import Turn

if TYPE_CHECKING:
    from spacy.tokens import Doc

Offsets = tuple[int, int]
# A dependency of an empty node: its sentence's number, its parent's id there, and the relation.
Arc = tuple[int, str, str]

Details = dict[tuple[str, tuple[int, ...]], dict[str, Any]]

# Two of a document's `fields` are for the pipeline. `rereading.py` describes the second.
HINTS_KEY, READING_KEY = "bpm_hints", "bpm_reading"

# Stands for each word of a file that has chains but no words, as in CoNLL-2012's skeleton files.
NO_WORD = "[WORD]"


class Mention(NamedTuple):
    """Character offsets, end exclusive. `label` is the entity type, if one is known."""

    start: int
    end: int
    label: str = ""


class Plural(NamedTuple):
    """A mention with split antecedents. `members` holds the offsets of one mention of each."""

    start: int
    end: int
    members: list[Offsets]
    confidence: float | None = None
    threshold: float | None = None  # The least confidence that resolved text accepts by default.


class Word(NamedTuple):
    """A node of a dependency tree, with the offsets of the token that it stands in.

    The words of a contraction, such as "de" and "el" in "del", share their offsets. `head` is
    the index of another word of the document, or None for a root.
    """

    start: int
    end: int
    form: str
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    feats: str = ""
    head: int | None = None
    deprel: str = ""


class Spanless(NamedTuple):
    """A mention that is no stretch of text: a dropped pronoun, or a phrase with a gap.

    `chain` is the offsets of an ordinary mention of its chain, or else the chain's id. A word is
    its token's offsets; an empty node is its position twice, and the two numbers of its id.
    """

    chain: Offsets | str
    words: frozenset[tuple[int, ...]]
    head: tuple[int, ...] | None


class Original(NamedTuple):
    """The lines of the file that a document came from, so that new chains can be put into them.

    For each line with a word, `words` has its index in `lines` and the offsets of its token. In
    CoNLL-2012, those lines stop where the chains' column begins, and `blank` is its empty value.
    """

    format: str
    lines: list[str]
    words: list[tuple[int, Offsets]]
    # The document's `outline` as it was read. The lines do not serve a document with another.
    outline: tuple[object, ...]
    blank: str = "-"
    # Where CoNLL-U's own coreference attributes are worth keeping: their entities' ids, and the
    # document's `labelling` as it was read.
    entity_ids: frozenset[str] = frozenset()
    labelling: object = None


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
    plurals: list[Plural] = field(default_factory=list)
    # What follows "#begin document", where that is not the usual "(id); part 000".
    title: str | None = field(default=None, compare=False)
    # The tags and trees, if the file or the Doc had any.
    syntax: list[Word] = field(default_factory=list, compare=False, repr=False)
    # The head that the file names for a mention, given as a word of a Spanless mention is.
    heads: dict[Offsets, tuple[int, ...]] = field(default_factory=dict, compare=False, repr=False)
    spanless: list[Spanless] = field(default_factory=list, compare=False, repr=False)
    original: Original | None = field(default=None, compare=False, repr=False)
    # The dependencies of each empty node, by which dropped pronouns are paired for scoring.
    arcs: dict[tuple[int, ...], frozenset[Arc]] = field(
        default_factory=dict, compare=False, repr=False
    )
    # The other keys of its JSON record, and those of each "chain", "mention" or "plural" by its
    # offsets. A "member" goes by its plural's offsets and its own.
    fields: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    details: Details = field(default_factory=dict, compare=False, repr=False)
    # The Doc of a .spacy file, with all else that the user stored on it.
    source: "Doc | None" = field(default=None, compare=False, repr=False)
    # What else its file held, in words for a message, with the formats that keep each.
    extras: dict[str, tuple[str, ...]] = field(default_factory=dict, compare=False, repr=False)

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

    @property
    def names_heads(self) -> bool:
        """Whether the document's file names the head of every mention."""
        return all(mention[:2] in self.heads for chain in self.chains for mention in chain)

    @property
    def outline(self) -> tuple[object, ...]:
        """A copy of what a file's lines say of the document, apart from its chains."""
        layout = self.tokens or (), self.sentence_starts, self.turns
        return self.id, self.part, self.text, *map(tuple, layout)

    @property
    def labelling(self) -> object:
        """A copy of the chains and plurals, in which their order does not count."""
        plurals = {(*plural[:2], frozenset(plural.members)) for plural in self.plurals}
        return frozenset(map(frozenset, self.chains)), frozenset(plurals)

    def original_in(self, format: str) -> Original | None:
        """Return the lines that the document was read from, if they are in `format` and fit it."""
        original = self.original
        fits = original and (original.format, original.outline) == (format, self.outline)
        return original if fits else None


# The gold document, then the predicted one.
Pair = tuple[Document, Document]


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


def without_labels(document: Document) -> Document:
    """Return a copy of the document without its chains and all that depends on them."""
    return replace(
        document,
        chains=[],
        plurals=[],
        antecedents={},
        heads={},
        spanless=[],
        details={},
        partial=False,
    )


def move_mentions(document: Document, move: Callable[[Offsets], Offsets]) -> None:
    """Give new offsets to the mentions in the document's chains, links and plurals."""
    document.chains = [[Mention(*move(m[:2]), m.label) for m in c] for c in document.chains]
    document.antecedents = {move(a): move(b) for a, b in document.antecedents.items()}
    document.plurals = [
        Plural(*move(p[:2]), list(map(move, p.members)), p.confidence, p.threshold)
        for p in document.plurals
    ]


def is_number(text: str) -> bool:
    """Say whether `text` is a token's or a part's number: a few digits, which `int` accepts."""
    return text.isdecimal() and len(text) < 10


def trimmed(text: str, start: int, end: int) -> Offsets:
    """Return the offsets without the whitespace at either edge."""
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def text_order(mention: Mention | TokenMention | Plural | Offsets) -> Offsets:
    """Return a sort key that puts a mention before those nested in it."""
    return mention[0], -mention[1]


class TokenIndex:
    """Finds tokens by character offset."""

    def __init__(self, tokens: Sequence[Offsets]) -> None:
        self.starts = [start for start, _ in tokens]
        self.ends = [end for _, end in tokens]

    def covering(self, start: int, end: int) -> Offsets:
        """Return the range of the tokens that overlap these characters."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def exact(self, start: int, end: int) -> Offsets | None:
        """Return the range of tokens with exactly these edges, or None if there is none."""
        first, stop = self.covering(start, end)
        fits = first < stop and self.starts[first] == start and self.ends[stop - 1] == end
        return (first, stop) if fits else None

    def speakers(self, turns: Iterable[Turn]) -> list[str | None]:
        """Return the speaker of each token, or None for a token outside every turn."""
        speakers: list[str | None] = [None] * len(self.starts)
        for start, end, speaker in turns:
            first, stop = self.covering(start, end)
            speakers[first:stop] = [speaker] * (stop - first)
        return speakers

    def sentences(self, sentence_starts: Iterable[int]) -> list[range]:
        """Return the range of tokens of each sentence, given the characters that start them."""
        breaks = {bisect_right(self.ends, start) for start in sentence_starts}
        return [range(*pair) for pair in pairwise(sorted({0, len(self.starts), *breaks}))]


def with_members_in_chains(document: Document) -> Document:
    """Return the document with a chain of one mention for each plural or member that is in none."""
    known = {mention[:2] for chain in document.chains for mention in chain}
    needed = {bounds for plural in document.plurals for bounds in (plural[:2], *plural.members)}
    added = [[Mention(*bounds)] for bounds in sorted(needed - known, key=text_order)]
    return replace(document, chains=document.chains + added)
