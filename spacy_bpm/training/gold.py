"""Match the mentions that were found to the gold ones."""

from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..linker.mentions import Mentions
from ..linker.tokens import Tokens
from ..spans.store import read_spans
from ..util.arrays import Bools, Ints

UNMARKED = -1


class GoldSpan(NamedTuple):
    """A gold mention, with its bounds as rows of the token table and its chain's number."""

    start: int
    end: int
    chain: int
    on_token_edges: bool


class Alignment(NamedTuple):
    """What the gold labels say about each of the mentions that were found."""

    chain: Ints  # for each found mention: its gold chain, or UNMARKED
    exact: Bools  # for each found mention: the bounds are the gold ones
    has_earlier: Bools  # for each found mention: its gold chain began before it
    n_gold: int


def gold_spans(tokens: Tokens, reference: Doc, prefix: str) -> list[GoldSpan]:
    """Return the reference's mentions in text order, as rows of the token table of one Doc.

    They are matched by character offset, so the two Docs may be tokenized differently.
    """
    rows = (tokens.position >= 0).nonzero()[0]
    offset, length = (
        tokens.docs[0].to_array(["IDX", "LENGTH"]).astype(np.intp)[tokens.position[rows]].T
    )
    stop = offset + length
    found = {}
    for chain, spans in enumerate(read_spans(reference, prefix)):
        for span in spans:
            first = stop.searchsorted(span.start_char, side="right")
            last = offset.searchsorted(span.end_char) - 1
            if first <= last:
                fits = offset[first] == span.start_char and stop[last] == span.end_char
                bounds = int(rows[first]), int(rows[last]) + 1
                found[bounds] = GoldSpan(*bounds, chain, bool(fits))
    return sorted(found.values(), key=lambda span: (span.start, -span.end))


def heads_within(tokens: Tokens, start: int, end: int) -> list[int]:
    """Return the rows from `start` up to `end` that are roots or have a head outside them."""
    rows = np.arange(start, end)
    head = tokens.head[rows]
    return rows[(head < start) | (head >= end) | (head == rows)].tolist()


def align(tokens: Tokens, mentions: Mentions, gold: list[GoldSpan]) -> Alignment:
    """Pair found mentions with gold ones, first by their bounds and then by their heads."""
    bounds = zip(mentions.start.tolist(), mentions.end.tolist(), strict=True)
    by_bounds = {pair: i for i, pair in enumerate(bounds)}
    by_head: dict[int, list[int]] = {}
    for i, head in enumerate(mentions.head.tolist()):
        by_head.setdefault(head, []).append(i)
    matches = {by_bounds[span[:2]]: span for span in gold if span[:2] in by_bounds}
    exact = np.zeros(len(mentions), dtype=bool)
    exact[[i for i, span in matches.items() if span.on_token_edges]] = True
    for span in gold:
        if span[:2] in by_bounds:
            continue
        heads = heads_within(tokens, span.start, span.end)
        free = [i for head in heads for i in by_head.get(head, ()) if i not in matches]
        if free:
            gaps = [
                abs(mentions.start[i] - span.start) + abs(mentions.end[i] - span.end) for i in free
            ]
            matches[free[gaps.index(min(gaps))]] = span
    firsts = {span.chain: span for span in reversed(gold)}
    chain = np.full(len(mentions), UNMARKED)
    has_earlier = np.zeros(len(mentions), dtype=bool)
    for i, span in matches.items():
        chain[i], has_earlier[i] = span.chain, span != firsts[span.chain]
    return Alignment(chain, exact, has_earlier, len(gold))
