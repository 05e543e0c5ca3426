"""What a fine-tuned encoder is given: one sheet for a Doc, and from it one call for each window.

Training and the pipe both come through here, so the network meets the same inputs in both.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from ..linker.protocols import Batch
from ..ml.candidates import NULL, Pairs
from ..util.arrays import Ints
from .windows import Writing, cut_into_windows, read_pieces, read_writing

N_COLUMN_VALUES, N_RELATION_VALUES = 64, 16
INPUTS = ("ids", "places", "columns", "anaphor", "antecedent", "relations", "edges")
TOKENIZER_KEY = "tokenizer"  # in the metadata of an exported encoder
LONGEST_WINDOW = 320  # in pieces
_CONTEXT = 32  # in pieces. Mentions further back are known by their vectors, so little is reread.


class Codes(NamedTuple):
    """What a language tells the encoder of a batch's M mentions, beside the text."""

    columns: Ints  # (M, C): each below N_COLUMN_VALUES
    name_start: Ints  # (M,): the row where the name that the head ends begins, or else the head's
    relate: Callable[[Ints, Ints], Ints]  # from P anaphors and their antecedents to (P, R)


@runtime_checkable
class HasCodes(Protocol):
    """The hashed features of a feature set that has a fine-tuned encoder also provide this."""

    def codes(self) -> Codes:
        """Return the codes of the batch."""


class Sheet(NamedTuple):
    """One Doc's M mentions, P pairs and E edges. Words are counted from the Doc's first."""

    writing: Writing
    places: Ints  # (M, 4): the head, the first word, the last word, and where the head's name opens
    columns: Ints  # (M, C): small codes of what is known of a mention
    pairs: Pairs  # without the null ones
    relations: Ints  # (P, R): small codes of what is known of a pair
    edges: Ints  # (E, 3): a phrase's head, the last word inside it, and the first outside


class Call(NamedTuple):
    """One window of a sheet. `inputs` are the network's, but for the vectors of `earlier`."""

    inputs: dict[str, Ints]
    earlier: Ints  # the candidates that lie before the window
    seen: slice  # the mentions in the window
    n_reread: int  # how many of those an earlier window has given a vector
    pairs: slice
    edges: Ints


def sheets_of(batch: Batch, edges: Ints) -> Iterator[tuple[Sheet, Ints]]:
    """Yield the sheet of each Doc that has a candidate pair, with the numbers of its `edges`.

    Together, the sheets hold the batch's pairs in their order, without the null ones.
    """
    assert isinstance(batch.hashed, HasCodes)
    codes, tokens, m = batch.hashed.codes(), batch.profile.tokens, batch.profile.mentions
    real = [[side[block.antecedent != NULL] for side in block] for block in batch.blocks]
    relations = np.concatenate([codes.relate(*block) for block in real])
    anaphor, antecedent = (np.concatenate(side, dtype=np.int32) for side in zip(*real, strict=True))
    del real
    places = np.stack([m.head, m.start, m.end - 1, codes.name_start], axis=1)
    docs = np.arange(len(tokens.docs) + 1)
    first_mention = batch.profile.doc.searchsorted(docs).tolist()
    first_pair = anaphor.searchsorted(first_mention).tolist()
    by_doc = tokens.doc[edges[:, 0]].argsort(kind="stable")
    first_edge = tokens.doc[edges[by_doc, 0]].searchsorted(docs).tolist()
    for doc in np.flatnonzero(np.diff(first_pair)).tolist():
        own, pairs = slice(*first_mention[doc : doc + 2]), slice(*first_pair[doc : doc + 2])
        own_edges, writing = by_doc[slice(*first_edge[doc : doc + 2])], read_writing(tokens, doc)
        sheet = Sheet(
            writing,
            places[own] - writing.first_row,
            codes.columns[own],
            Pairs(anaphor[pairs] - own.start, antecedent[pairs] - own.start),
            relations[pairs],
            edges[own_edges] - writing.first_row,
        )
        yield sheet, own_edges


def calls_of(sheet: Sheet, tokenizer: Any) -> Iterator[Call]:
    """Yield a call for each window that has a mention of its own, in order."""
    pieces = read_pieces(tokenizer, sheet.writing)
    marks = tokenizer.encode("").ids
    # A phrase can come before one that it holds and have the later head, so heads are not sorted.
    reached = np.maximum.accumulate(sheet.places[:, 0])
    by_head = sheet.edges[:, 0].argsort(kind="stable")
    edge_heads = sheet.edges[by_head, 0]
    for window in cut_into_windows(pieces, LONGEST_WINDOW, _CONTEXT):
        low, own, high = reached.searchsorted(window[:3]).tolist()
        edges = by_head[slice(*edge_heads.searchsorted([window.own, window.end]))]
        if own == high:
            continue
        ids, place_of = pieces.of_window(window, *marks)
        words = sheet.places[low:high].clip(window.start, window.end - 1)
        after_head = place_of(pieces.bounds[words[:, :1] + 1])
        places = place_of(pieces.first[words])
        pairs = slice(*sheet.pairs.anaphor.searchsorted([own, high]).tolist())
        antecedent = sheet.pairs.antecedent[pairs]
        earlier = np.unique(antecedent[antecedent < low])
        among_earlier = earlier.searchsorted(antecedent) - len(earlier)
        inputs = {
            "ids": ids,
            "places": np.hstack([places, np.maximum(after_head, places[:, :1] + 1)]),
            "columns": sheet.columns[low:high],
            "anaphor": sheet.pairs.anaphor[pairs] - low,
            # Counted from the window's first mention, so the earlier ones are negative.
            "antecedent": np.where(antecedent < low, among_earlier, antecedent - low),
            "relations": sheet.relations[pairs],
            "edges": place_of(pieces.first[sheet.edges[edges].clip(window.start, window.end - 1)]),
        }
        wide = {name: array.astype(np.int64) for name, array in inputs.items()}
        yield Call(wide, earlier, slice(low, high), own - low, pairs, edges)
