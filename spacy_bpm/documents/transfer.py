"""Carry annotations between two Docs that share their words and differ in what lies between."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from spacy.parts_of_speech import SPACE, X
from spacy.tokens import Doc, Span, SpanGroup

from ..spans.store import FoundChain, StoredChain, last_run, read_own_chains, write_chains
from ..util.arrays import Ints
from .pieces import LONGEST_WORD, Move, copy_hooks, moved_user_data

TOKEN_COLUMNS = ["HEAD", "DEP", "TAG", "POS", "MORPH", "LEMMA", "NORM"]
ENTITY_COLUMNS = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]
INSIDE_ENTITY, OUTSIDE_ENTITY = 1, 2


class SharedTokens:
    """Says that the tokens `old` of one Doc are the tokens `new` of another."""

    def __init__(self, old: Ints, new: Ints, old_length: int) -> None:
        self.old, self.new = old, new
        self._shared_before = old.searchsorted(np.arange(old_length + 1)).tolist()
        self._new = new.tolist()

    def bounds(self, start: int, end: int) -> tuple[int, int]:
        """Return the new bounds of a span. One with no shared token becomes empty."""
        first, stop = self._shared_before[start], self._shared_before[end]
        new_end = self._new[stop - 1] + 1 if stop else 0
        return (self._new[first] if first < stop else new_end), new_end


def spread_over(
    parsed: Doc, text: str, starts: Ints, ends: Ints, cuts: Sequence[int] = ()
) -> tuple[Doc, SharedTokens]:
    """Return a Doc of `text` with the annotations of `parsed`, and the tokens that they share.

    `starts` and `ends` say where in `text` each token of `parsed` stands. What lies between
    becomes tokens too, as whitespace does in spaCy's tokenizer. These also end at `cuts`.
    """
    words: list[str] = []
    spaces: list[bool] = []
    places = []

    def add_gap(gap: str) -> None:
        if words and gap[0] == " ":
            spaces[-1] = True
            gap = gap[1:]
        for cut in range(0, len(gap), LONGEST_WORD):
            words.append(gap[cut : cut + LONGEST_WORD])
            spaces.append(False)

    def add_gaps(start: int, end: int) -> None:
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        for first, stop in pairwise([start, *inner, end]):
            add_gap(text[first:stop])

    old = np.flatnonzero(starts < ends)
    position = 0
    for start, end in zip(starts[old].tolist(), ends[old].tolist(), strict=True):
        if position < start:
            add_gaps(position, start)
        places.append(len(words))
        words.append(text[start:end])
        spaces.append(False)
        position = end
    if position < len(text):
        add_gaps(position, len(text))

    doc = Doc(parsed.vocab, words=words, spaces=spaces)
    shared = SharedTokens(old, np.array(places, dtype=np.int64), len(parsed))
    copy_annotations(parsed, doc, shared)
    doc.cats = parsed.cats
    doc.user_data.update(moved_user_data(parsed, doc, shared.bounds))
    copy_hooks(parsed, doc)
    return doc, shared


def copy_annotations(source: Doc, target: Doc, shared: SharedTokens) -> None:
    """Give `target` the parse, entities, span groups and chains of `source`."""
    if len(shared.old):
        copy_token_annotations(source, target, shared)
    run = last_run(source)
    chains = read_own_chains(source, run.prefix)
    chain_keys = {chain.key for chain in chains}
    for key, group in source.spans.items():
        if key not in chain_keys:
            spans = [
                Span(target, *shared.bounds(s.start, s.end), s.label, kb_id=s.kb_id, span_id=s.id)
                for s in group
            ]
            target.spans[key] = SpanGroup(target, name=group.name, attrs=group.attrs, spans=spans)
    write_chains(target, (moved_chain(chain, shared.bounds) for chain in chains), *run)


def moved_chain(chain: FoundChain, move: Move) -> StoredChain:
    bounds = list(map(move, chain.starts, chain.ends))
    return stored_chain(chain)._replace(starts=[b[0] for b in bounds], ends=[b[1] for b in bounds])


def stored_chain(chain: FoundChain) -> StoredChain:
    stored = StoredChain(*(getattr(chain, field) for field in StoredChain._fields))
    is_rated = chain.threshold is not None or any(x is not None for x in chain.name_confidences)
    return stored if is_rated else stored._replace(name_confidences=None)


def copy_token_annotations(source: Doc, target: Doc, shared: SharedTokens) -> None:
    """Copy the shared tokens' columns, and hang each other token on the shared one before it."""
    old, new = shared.old, shared.new
    names: list[int | str] = [*TOKEN_COLUMNS, *ENTITY_COLUMNS]
    table = np.zeros((len(target), len(names)), dtype=np.uint64)
    table[new] = source.to_array(names)[old]
    column = dict(zip(names, table.T, strict=True))
    added = np.setdiff1d(np.arange(len(target)), new, assume_unique=True)
    following = new.searchsorted(added)

    heads = column["HEAD"].view(np.int64)
    heads[new] = new[np.maximum(old.searchsorted(old + heads[new], side="right") - 1, 0)] - new
    heads[added] = new[np.maximum(following - 1, 0)] - added
    strings = target.vocab.strings
    orth, is_space = target.to_array(["ORTH", "IS_SPACE"])[added].T
    fillers = {
        "DEP": strings.add("dep"),
        "TAG": np.array([strings.add("XX"), strings.add("_SP")], np.uint64)[is_space],
        "POS": np.where(is_space, SPACE, X),
        "LEMMA": orth,
    }
    for name, filler in fillers.items():
        if source.has_annotation(name):
            column[name][added] = filler

    if source.has_annotation("ENT_IOB"):
        column["ENT_IOB"][added] = OUTSIDE_ENTITY
        after = new[np.minimum(following, len(new) - 1)]
        inner = (after > added) & (column["ENT_IOB"][after] == INSIDE_ENTITY)
        for name in ENTITY_COLUMNS:
            column[name][added[inner]] = column[name][after[inner]]
    target.from_array(names, table)  # type: ignore[arg-type]
