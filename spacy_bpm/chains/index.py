"""A Doc's chains as integers, cached so that a look-up takes constant time."""

import weakref
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from operator import is_
from typing import Any, TypeVar

from spacy.tokens import Doc, Span

from ..documents.prose_view import prose_view
from ..lang.grammars import Phrase, grammar_of
from ..spans.members import StoredPlural, read_plurals
from ..spans.store import (
    RUN_DATA,
    UNCALIBRATED,
    FoundChain,
    last_run,
    read_chains,
    retokenized_error,
)

T = TypeVar("T")
# Every look-up checks this many groups for hand edits: all of them, in an ordinary Doc.
WATCHED_GROUPS = 64


class Entry:
    """One chain and what has been worked out about it. Holds no Doc, which it would leak."""

    def __init__(self, chain: FoundChain) -> None:
        self.chain = chain
        self.times_listed = 0
        # In a document with markup: a Doc of the prose alone, and this chain in it.
        self.prose: tuple[Doc, Entry] | None = None
        self.aliases: list[str] | None = None  # None until it is asked for, as is the label.
        self.label: str | None = None
        self._main: tuple[int, Phrase] | None = None
        self._pronouns: dict[str, int] | None = None
        self._weakest: dict[int, dict[int, float]] = {}

    def __len__(self) -> int:
        return len(self.chain.starts)

    @cached_property
    def bounds(self) -> frozenset[tuple[int, int]]:
        return frozenset(zip(self.chain.start_chars, self.chain.end_chars, strict=True))

    def span(self, doc: Doc, i: int) -> Span:
        chain = self.chain
        if chain.ends[i] > len(doc):
            raise retokenized_error()
        span = Span(doc, chain.starts[i], chain.ends[i])
        if span.start_char != chain.start_chars[i] or span.end_char != chain.end_chars[i]:
            raise retokenized_error()
        if tags := chain.tags[i]:
            span.label, span.kb_id, span.id = tags
        return span

    def spans(self, doc: Doc) -> Iterator[Span]:
        return (self.span(doc, i) for i in range(len(self)))

    def pronouns(self, doc: Doc) -> dict[str, int]:
        """Return the bases of the chain's pronouns, each with the place of its first use."""
        if self._pronouns is None:
            found: dict[str, int] = {}
            grammar = grammar_of(doc)
            for i, span in enumerate(self.spans(doc)):
                if len(span) == 1 and (pronoun := grammar.pronoun_of(span[0])):
                    found.setdefault(pronoun.base, i)
            self._pronouns = found
        return self._pronouns

    def main(self, doc: Doc) -> tuple[int, Phrase]:
        """Return the place and the phrase of the mention that names the chain best.

        In a document with markup, the phrase's offsets count the tokens of the prose.
        """
        if self.prose:
            return self.prose[1].main(self.prose[0])
        if self._main is None:
            self._main = grammar_of(doc).choose_main(self.spans(doc), self.pronouns(doc).keys())
        return self._main

    def threshold(self, doc: Doc, i: int) -> float | None:
        """Return the least confidence at which a mention gets the chain's name by default."""
        chain, grammar = self.chain, grammar_of(doc)
        if chain.description_threshold is None:
            return chain.threshold
        head = grammar.head_of(self.span(doc, i))
        is_description = head.pos_ != "PROPN" and grammar.pronoun_of(head) is None
        return chain.description_threshold if is_description else chain.threshold

    def name_confidence(self, doc: Doc, i: int) -> float | None:
        """Return the probability that the chain's name is the right one for a mention."""
        stored = self.chain.name_confidences[i]
        return 1.0 if stored is not None and i == self.main(doc)[0] else stored

    def weakest_link(self, i: int, target: int) -> float:
        """Return the lowest confidence on the way between two mentions. Unknown counts as 0."""
        if target not in self._weakest:
            antecedents = self.chain.antecedents
            confidences = [confidence or 0.0 for confidence in self.chain.confidences]
            # Links form a tree. Walk from the target up to its root, then down the rest.
            weakest = self._weakest[target] = {}
            place, lowest = target, 1.0
            while place >= 0:
                weakest[place] = lowest
                place, lowest = antecedents[place], min(lowest, confidences[place])
            for place, antecedent in enumerate(antecedents):
                if place not in weakest:
                    weakest[place] = min(confidences[place], weakest[antecedent])
        return self._weakest[target][i]


Place = tuple[Entry, int]


class Index:
    """All the chains of one Doc. Holds no Doc: a SpanGroup holds its own weakly."""

    def __init__(self, doc: Doc) -> None:
        self.run = last_run(doc)
        self.entries = [Entry(chain) for chain in read_chains(doc, self.run.prefix)]
        self.plurals = read_plurals(doc, self.run.prefix)
        self._length = len(doc)
        self._run_data = doc.user_data.get(RUN_DATA)
        self._context = _context_hash(doc)
        self._groups = {key: (group, len(group)) for key, group in doc.spans.data.items()}
        self._watched = list(islice(reversed(doc.spans.data.values()), WATCHED_GROUPS))
        self._watched_keys = list(islice(reversed(doc.spans.data), WATCHED_GROUPS))
        self._watched_sizes = list(map(len, self._watched))
        self._derived: dict[Callable[[Doc], Any], Any] = {}
        self.view = prose_view(doc)
        if self.view:
            twins = {
                tuple(zip(twin.chain.starts, twin.chain.ends, strict=True)): twin
                for twin in index_of(self.view.doc).entries
            }
            for entry in self.entries:
                bounds = map(self.view.bounds, entry.chain.starts, entry.chain.ends)
                if (twin := twins.get(tuple(bounds))) is not None:
                    entry.prose = (self.view.doc, twin)

    def looks_current(self, doc: Doc) -> bool:
        """Say, in constant time, whether the Doc seems unchanged since it was indexed."""
        groups = doc.spans.data
        return (
            len(doc) == self._length
            and len(groups) == len(self._groups)
            and all(map(is_, map(groups.get, self._watched_keys), self._watched))
            and list(map(len, self._watched)) == self._watched_sizes
            and doc.user_data.get(RUN_DATA) == self._run_data
        )

    def is_current(self, doc: Doc) -> bool:
        """Say whether the Doc is unchanged since it was indexed, by reading every mention."""
        return (
            self.looks_current(doc)
            and all(self.has_current_group(doc, key) for key in self._groups)
            and _context_hash(doc) == self._context
            and read_chains(doc, last_run(doc).prefix) == [entry.chain for entry in self.entries]
            and read_plurals(doc, self.run.prefix) == self.plurals
        )

    def has_current_group(self, doc: Doc, key: str) -> bool:
        group, size = self._groups[key]
        return len(group) == size and doc.spans.data.get(key) is group

    def has_current_mention(self, doc: Doc, place: "Place") -> bool:
        entry, i = place
        chain = entry.chain
        if not self.has_current_group(doc, chain.key):
            return False
        try:
            span = doc.spans.data[chain.key][chain.places[i]]
        except IndexError:
            return False
        return (span.start, span.end) == (chain.starts[i], chain.ends[i]) and doc[
            span.start
        ].idx == span.start_char

    def derive(self, doc: Doc, function: Callable[[Doc], T]) -> T:
        """Return `function(doc)`, which is computed once. It must not hold the Doc."""
        if function not in self._derived:
            self._derived[function] = function(doc)
        return self._derived[function]

    @cached_property
    def by_bounds(self) -> dict[tuple[int, int], Place]:
        """The place of every mention by its token offsets, in text order, outer before inner."""
        places: dict[tuple[int, int], Place] = {}
        for entry in self.entries:
            for i, bounds in enumerate(zip(entry.chain.starts, entry.chain.ends, strict=True)):
                places.setdefault(bounds, (entry, i))
        return {bounds: places[bounds] for bounds in sorted(places, key=lambda b: (b[0], -b[1]))}

    @cached_property
    def lacks_confidences(self) -> bool:
        """Whether we made a chain and cannot say how sure its names are."""
        return any(entry.chain.threshold == UNCALIBRATED for entry in self.entries)

    @cached_property
    def ordered_bounds(self) -> list[tuple[int, int]]:
        return list(self.by_bounds)

    @cached_property
    def plural_by_bounds(self) -> dict[tuple[int, int], StoredPlural]:
        """The members of every mention that has any. A chain's later mentions inherit them."""
        plurals = {(plural.start, plural.end): plural for plural in self.plurals}
        for entry in {self.by_bounds[bounds][0] for bounds in plurals if bounds in self.by_bounds}:
            known = None
            for bounds in zip(entry.chain.starts, entry.chain.ends, strict=True):
                if known := plurals.get(bounds, known):
                    plurals[bounds] = known
        return plurals

    def find(self, doc: Doc, start: int, end: int) -> Place | None:
        """Return the place of the mention with these bounds, or else with this head."""
        place = self.by_bounds.get((start, end))
        if place is not None or start >= end or not self.entries:
            return place
        heads = self.derive(doc, self._by_head)
        if end - start == 1:
            return heads.get((start, False))
        span, grammar = doc[start:end], grammar_of(doc)
        head = grammar.head_of(span)
        return heads.get((head.i, grammar.is_coordination(span, head)))

    def _by_head(self, doc: Doc) -> dict[tuple[int, bool], Place]:
        """Key the mentions by head, and keep "Nadia" apart from "Nadia and Felix"."""
        grammar = grammar_of(doc)
        heads = {}
        names = {}
        # The shortest mention of a head is written last.
        for bounds in sorted(self.by_bounds, key=lambda b: b[0] - b[1]):
            place = self.by_bounds[bounds]
            span = place[0].span(doc, place[1])
            head = grammar.head_of(span)
            is_coordination = grammar.is_coordination(span, head)
            heads[head.i, is_coordination] = place
            if not is_coordination and (name := grammar.name_in_apposition(span, head)) is not None:
                names[name.i, False] = place
        return names | heads


def _context_hash(doc: Doc) -> int:
    """Hash everything besides the chains that heads, names and speakers are worked out from."""
    turns = doc.spans.data.get(last_run(doc).speakers_key)
    tokens = doc.to_array(["ORTH", "HEAD", "DEP", "TAG", "POS", "MORPH", "ENT_TYPE"])
    return hash((tokens.tobytes(), None if turns is None else turns.to_bytes()))


_INDEXES: "weakref.WeakKeyDictionary[Doc, Index]" = weakref.WeakKeyDictionary()


def index_of(doc: Doc, *, thorough: bool = False) -> Index:
    """Return the Doc's index, and rebuild it first if it is found out of date."""
    index = _INDEXES.get(doc)
    if index is None or not (index.is_current(doc) if thorough else index.looks_current(doc)):
        index = _INDEXES[doc] = Index(doc)
    return index


def find_mention(doc: Doc, start: int, end: int) -> Place | None:
    """Return the place of the mention that the tokens from `start` to `end` stand for."""
    index = index_of(doc)
    place = index.find(doc, start, end)
    if place is not None and not index.has_current_mention(doc, place):
        return index_of(doc, thorough=True).find(doc, start, end)
    return place
