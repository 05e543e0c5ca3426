"""Hold mentions as arrays, and make them from spans that spaCy or the user has found."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Protocol

import numpy as np
from spacy.tokens import Doc, Span

from ..errors import BpmError
from ..spans.store import given_spans
from ..util.arrays import Bools, Floats, Ints, expand_ranges, run_starts
from ..weights import Tables
from .tokens import Tokens, token_rows


@dataclass
class Mentions:
    """Each mention is given by rows of the token table.

    Mentions stand in text order. Of two with the same start, the longer comes first.
    """

    start: Ints
    end: Ints  # exclusive
    head: Ints
    coordination: Bools
    certainty: Floats  # that the boundaries are right

    def __len__(self) -> int:
        return len(self.start)

    def select(self, which: Ints | Bools) -> "Mentions":
        """Return the mentions that an array of indices or a mask picks."""
        return Mentions(*(getattr(self, field.name)[which] for field in fields(self)))

    def in_order(self) -> "Mentions":
        """Return the mentions in text order, keeping the first of any with the same bounds."""
        keys = self._order_keys()
        order = keys.argsort(kind="stable")
        return self.select(order[run_starts(keys[order])])

    def with_bounds_of(self, others: "Mentions") -> "Mentions":
        """Return these mentions, each with the bounds that `others` gives its head.

        A mention keeps its bounds where new ones would upset the order, on which links rely, or
        would make it cross another.
        """
        keys = (2 * m.head + m.coordination for m in (self, others))
        _, own, theirs = np.intersect1d(*keys, return_indices=True)
        both = Mentions(*map(np.append, vars(self).values(), vars(others).values()))
        source = np.arange(len(self))
        source[own] = len(self) + theirs
        while True:
            redrawn = both.select(source)
            undone = redrawn._clashing() & (redrawn._order_keys() != self._order_keys())
            if not undone.any():
                return redrawn
            source[undone] = undone.nonzero()[0]

    def _clashing(self) -> Bools:
        """Mark the mentions that are out of order, or if none is, those that partly overlap."""
        first = (np.diff(self._order_keys()) <= 0).nonzero()[0]
        second = first + 1
        if not len(first):
            following = np.arange(len(self)) + 1
            first, second = expand_ranges(following, self.start.searchsorted(self.end) - following)
            crosses = self.end[second] > self.end[first]
            first, second = first[crosses], second[crosses]
        return np.isin(np.arange(len(self)), [first, second])

    def _order_keys(self) -> Ints:
        return (self.start.astype(np.int64) << 32) - self.end


class MentionFinder(Protocol):
    """This is what the pipe's `mentions` setting must provide."""

    def __call__(self, tokens: Any, tables: Tables) -> Mentions:
        """Return the mentions in `tokens`, which is the feature set's extension of `Tokens`."""


class LanguageFinder:
    """A finder that reads one language's table of tokens, and so serves no other."""

    lang: ClassVar[str]


@dataclass
class NounChunks:
    """This finder takes `doc.noun_chunks` as the mentions, unchanged."""

    def __call__(self, tokens: Tokens, tables: Tables) -> Mentions:
        return _from_spans(tokens, self._chunks)

    def _chunks(self, doc: Doc) -> Iterable[Span]:
        if doc.text.strip() and not doc.has_annotation("POS"):
            raise BpmError(
                "Noun chunks need parts of speech, and this Doc has none. Enable the pipeline's "
                "attribute_ruler, or use the default mention finder."
            )
        return doc.noun_chunks


@dataclass
class SuppliedSpans:
    """This finder takes the spans that the user has put in `doc.spans[key]` as the mentions."""

    key: str

    def __call__(self, tokens: Tokens, tables: Tables) -> Mentions:
        return _from_spans(tokens, self._spans)

    def _spans(self, doc: Doc) -> Iterable[Span]:
        if self.key not in doc.spans and doc.text.strip():
            raise BpmError(
                f"The mention finder reads doc.spans[{self.key!r}], which this Doc lacks. Set it "
                "before bpm_coref runs (an empty list will do), or correct the finder's `key`."
            )
        return given_spans(doc, self.key) if self.key in doc.spans else ()


def _from_spans(tokens: Tokens, spans_of: Callable[[Doc], Iterable[Span]]) -> Mentions:
    """Return the spans that `spans_of` gives for each Doc as mentions, without empty ones."""
    found = []
    for number, doc in enumerate(tokens.docs):
        listed = [
            (span.start, span.end, span.root.i + 1, _is_coordination(span))
            for span in spans_of(doc)
            if len(span)
        ]
        table = np.array(listed, dtype=np.intp).reshape(-1, 4)
        table[:, :3] = token_rows(tokens, number, table[:, :3])
        found.append(table)
    start, end, after_head, coordination = np.concatenate(found).T
    head = np.clip(after_head - 1, start, end - 1)
    mentions = Mentions(start, end, head, coordination == 1, np.ones(len(start)))
    return mentions.select(end > start).in_order()


def _is_coordination(span: Span) -> bool:
    return any(child.dep_ == "conj" and child.i < span.end for child in span.root.rights)
