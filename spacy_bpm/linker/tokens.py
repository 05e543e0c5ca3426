"""Read a batch of Docs once, into a table with one column for each token attribute."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy import attrs
from spacy.strings import StringStore, get_string_id
from spacy.tokens import Doc

from ..errors import BpmError
from ..hints.turns import Turn, marked_turns
from ..util.arrays import Bools, Hashes, Ints, follow, offsets_of, run_starts

_ATTRS: list[Any] = [
    *(attrs.LOWER, attrs.PREFIX, attrs.SHAPE, attrs.TAG, attrs.DEP, attrs.HEAD),
    *(attrs.ENT_TYPE, attrs.ENT_IOB, attrs.SENT_START, attrs.SPACY, attrs.IS_SPACE),
]
LOWER, PREFIX, SHAPE, TAG, DEP, HEAD, ENT_TYPE, ENT_IOB, SENT_START, SPACY, IS_SPACE = range(11)
_INSIDE_ENTITY = 1

# Blank rows around each Doc let every step look this far to either side without a bounds check.
PADDING = 3
_BLANK_ROWS = np.zeros((PADDING, len(_ATTRS)), dtype=np.uint64)
_BLANK_ROWS[:, SENT_START] = _BLANK_ROWS[:, SPACY] = 1

CASINGS = ("no letters", "lower", "Title", "UPPER")
NO_LETTERS, LOWER_CASE, TITLE_CASE, UPPER_CASE = range(4)
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")


@dataclass
class Tokens:
    """This table has a row for each word of a batch of Docs, and padding around each Doc.

    Whitespace has no row, and a merged token has one for each of its words.
    """

    docs: Sequence[Doc]
    doc: Ints  # which Doc of the batch
    doc_start: Ints  # for each Doc, its first row
    position: Ints  # the token's index in its Doc; -1 for padding
    lower: Hashes
    initial: Hashes
    casing: Ints
    tag_id: Hashes
    dep_id: Hashes
    entity_id: Hashes
    begins_entity: Bools
    head: Ints
    sentence: Ints
    paragraph: Ints
    space_after: Bools
    merged: Bools  # a word of a merged token, other than its last
    left_edge: Ints
    right_edge: Ints

    def __len__(self) -> int:
        return len(self.lower)

    def text(self, start: int, end: int) -> str:
        """Return the text of the tokens that the rows from `start` up to `end` come from."""
        return self.docs[self.doc[start]][self.position[start] : self.position[end - 1] + 1].text


def read_tokens(docs: Sequence[Doc]) -> Tokens:
    """Take a batch of parsed Docs, and return one table of all their words."""
    parts: list[Any] = [_BLANK_ROWS]
    for doc in docs:
        parts += [doc.to_array(_ATTRS).reshape(-1, len(_ATTRS)), _BLANK_ROWS]
    table = np.concatenate(parts).T
    del parts
    lengths = np.array([len(doc) for doc in docs])
    doc_start = offsets_of(lengths + PADDING)[:-1] + PADDING
    rows = np.arange(table.shape[1])
    doc_of = np.maximum(doc_start.searchsorted(rows, side="right") - 1, 0)
    position = rows - doc_start[doc_of]
    position[(position < 0) | (position >= lengths[doc_of])] = -1

    head = rows + table[HEAD].view(np.int64)
    begins_doc = np.zeros(len(rows), dtype=bool)
    begins_doc[doc_start] = True
    sentence = ((table[SENT_START] == 1) | begins_doc).cumsum()
    strings = _Strings(docs, doc_of)
    casing, has_space = _read_shapes(table[SHAPE], strings)
    is_space = table[IS_SPACE] == 1
    breaks = position < 0
    space_after = table[SPACY] == 1
    copies = np.ones(len(rows), dtype=np.intp)
    if is_space.any():
        spaces = is_space.nonzero()[0]
        breaks[spaces] = [bool(_PARAGRAPH_BREAK.search(strings(table[LOWER], i))) for i in spaces]
        space_after[spaces - 1] = True
        head = follow(np.where(is_space, head, rows))[head]
        head = np.where(is_space[head], rows, head)
        copies[spaces] = 0
    phrases = {
        i: docs[doc_of[i]][position[i]].text.split() for i in (has_space & ~is_space).nonzero()[0]
    }
    for i, words in phrases.items():
        copies[i] = len(words)

    source = rows.repeat(copies)
    last_copy = copies.cumsum() - 1
    merged = last_copy[source] != np.arange(len(source))
    head = np.where(merged, last_copy[source], last_copy[head[source]])
    left_edge, right_edge = _subtree_edges(head)
    tokens = Tokens(
        docs=docs,
        doc=doc_of[source],
        doc_start=(last_copy + 1 - copies)[doc_start],
        position=position[source],
        lower=table[LOWER][source],
        initial=table[PREFIX][source],
        casing=casing[source],
        tag_id=table[TAG][source],
        dep_id=table[DEP][source],
        entity_id=table[ENT_TYPE][source],
        begins_entity=(table[ENT_IOB][source] != _INSIDE_ENTITY) & run_starts(source),
        head=head,
        sentence=sentence[source],
        paragraph=breaks.cumsum()[source],
        space_after=space_after[source] | merged,
        merged=merged,
        left_edge=left_edge,
        right_edge=right_edge,
    )
    for i, words in phrases.items():
        _spell_out(tokens, last_copy[i] + 1 - len(words), words)
    return tokens


def cut_at_paragraphs(tokens: Tokens) -> Tokens:
    """End every sentence, phrase and named entity at a blank line. Parsers read over headlines."""
    t, begins = tokens, run_starts(tokens.paragraph)
    t.begins_entity |= begins
    t.sentence = (run_starts(t.sentence) | begins).cumsum()
    crossing = (t.paragraph[t.head] != t.paragraph).nonzero()[0]
    if len(crossing):
        t.head[crossing], t.dep_id[crossing] = crossing, get_string_id("ROOT")
        t.left_edge, t.right_edge = _subtree_edges(t.head)
    return t


def token_rows(tokens: Tokens, doc: int, positions: Ints) -> Ints:
    """Return the first row at or after each of the token positions, in the Doc numbered `doc`."""
    first = tokens.doc_start[doc]
    own = tokens.position[first : tokens.doc.searchsorted(doc, side="right")]
    return first + own[own >= 0].searchsorted(positions)


def read_turns(tokens: Tokens, key: str | None) -> dict[int, list[Turn]]:
    """Return the turns in `doc.spans[key]` in rows, by the number of each Doc that has any."""
    found = {}
    for number, doc in enumerate(tokens.docs):
        if turns := marked_turns(doc, key):
            if not all(turn.speaker for turn in turns):
                raise BpmError(
                    "A speaker's turn has no label. Label each span with its speaker's name, as in "
                    "Span(doc, start, end, label='Ana'), or set the config `speakers_key` to None."
                )
            rows = token_rows(tokens, number, np.array([turn[:2] for turn in turns])).tolist()
            found[number] = [
                Turn(start, end, turn.speaker)
                for (start, end), turn in zip(rows, turns, strict=True)
            ]
    return found


class _Strings:
    """Look a row's string up in the vocabulary of the row's own Doc."""

    def __init__(self, docs: Sequence[Doc], doc_of: Ints) -> None:
        self._stores: list[StringStore] = [doc.vocab.strings for doc in docs]
        self._doc_of = doc_of

    def __call__(self, column: Hashes, row: int) -> str:
        return self._stores[self._doc_of[row]][int(column[row])]


def _read_shapes(shapes: Hashes, strings: _Strings) -> tuple[Ints, Bools]:
    """Return each token's casing and whether it holds a space, reading each shape only once."""
    order = shapes.argsort()
    first = run_starts(shapes[order])
    names = [strings(shapes, row) for row in order[first].tolist()]
    which = np.empty(len(shapes), dtype=np.intp)
    which[order] = first.cumsum() - 1
    has_space = [name == "LONG" or len(name.split()) > 1 for name in names]
    return np.array([_casing(name) for name in names])[which], np.array(has_space)[which]


def _casing(word: str) -> int:
    if word.isupper() and len(word) > 1:
        return UPPER_CASE
    if word[:1].isupper():
        return TITLE_CASE
    return LOWER_CASE if word[:1].isalpha() else NO_LETTERS


def _spell_out(tokens: Tokens, first_row: int, words: list[str]) -> None:
    """Give each row of a merged token the attributes of its own word."""
    for row, word in enumerate(words, first_row):
        tokens.lower[row] = get_string_id(re.sub(r"(?<=\w)['’]s?$", "", word.lower()))
        tokens.initial[row] = get_string_id(word[0])
        tokens.casing[row] = _casing(word)


def _subtree_edges(head: Ints) -> tuple[Ints, Ints]:
    """Take each row's head, and return the first and the last row of each row's subtree."""
    left, right = np.arange(len(head)), np.arange(len(head))
    ancestor = head
    for _ in range(len(head).bit_length()):
        np.minimum.at(left, ancestor, left.copy())
        np.maximum.at(right, ancestor, right.copy())
        further = ancestor[ancestor]
        if (further == ancestor).all():
            break
        ancestor = further
    return left, right
