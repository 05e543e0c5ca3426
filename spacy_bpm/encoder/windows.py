"""Split a Doc into word pieces, and those into windows that the encoder can read."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..linker.tokens import Tokens
from ..util.arrays import Ints, offsets_of, run_starts

_LONGEST_WORD = 32  # in characters; the rest of a word tells the encoder nothing more
_WORDS_AT_ONCE = 256


class Window(NamedTuple):
    """Words that are read together. Those from `own` on belong to no other window."""

    start: int
    own: int
    end: int
    longest: int  # in pieces; only a single word can have more, and it is then cut short


class Pieces(NamedTuple):
    """The word pieces of one Doc. Its words are its rows of the token table, counted from 0."""

    ids: Ints
    bounds: Ints  # where each word's pieces start, and where the last word's end
    first: Ints  # for each word, the piece that holds its first character
    sentence_starts: Ints
    first_row: int

    def of_window(self, window: Window, opener: int, closer: int) -> tuple[Ints, Callable]:
        """Return a window's ids between two marks, and a function from pieces to their places."""
        low, high = self.bounds[window.start], self.bounds[window.end]
        inner = self.ids[low : min(high, low + window.longest)]
        ids = np.concatenate([[opener], inner, [closer]])
        return ids, lambda pieces: (pieces - low + 1).clip(0, len(ids) - 1)


class Writing(NamedTuple):
    """One Doc as it is written. Its words are its rows of the token table, counted from 0."""

    words: list[str]
    gaps: list[str]  # the space before each word
    sentence_starts: Ints
    first_row: int


def read_writing(tokens: Tokens, doc: int) -> Writing:
    """Return the words of one Doc of the batch, with the spaces between them."""
    first_row = int(tokens.doc_start[doc])
    positions = tokens.position[first_row : tokens.doc.searchsorted(doc, side="right")]
    rows = first_row + (positions >= 0).nonzero()[0]
    gaps = np.where(tokens.paragraph[rows] > tokens.paragraph[rows - 1], "\n", " ")
    gaps[~tokens.space_after[rows - 1]] = gaps[:1] = ""
    words = [word[:_LONGEST_WORD] for word in _words(tokens, doc, rows)]
    return Writing(words, gaps.tolist(), run_starts(tokens.sentence[rows]).nonzero()[0], first_row)


def read_pieces(tokenizer: Any, writing: Writing) -> Pieces:
    """Tokenize a Doc as it is written, since "don't" is not "do" and "n't"."""
    words, gaps = writing.words, writing.gaps
    spaced = [k for k, gap in enumerate(gaps) if gap or not k]
    ids: list[int] = []
    counts, firsts = [np.zeros(0, dtype=np.intp)], [np.zeros(0, dtype=np.intp)]
    edges = sorted({0, *spaced[::_WORDS_AT_ONCE], len(words)})
    for low, high in pairwise(edges):
        parts = [gap + word for gap, word in zip(gaps[low:high], words[low:high], strict=True)]
        encoding = tokenizer.encode("".join(parts), add_special_tokens=False)
        word_ends = np.cumsum([len(part) for part in parts])
        word_starts = word_ends - [len(_without_hyphen(word)) for word in words[low:high]]
        piece_ends = np.array([end for _, end in encoding.offsets], dtype=np.intp)
        owner = word_ends.searchsorted(piece_ends).clip(max=len(parts) - 1)
        counts.append(np.bincount(owner, minlength=len(parts)))
        # SentencePiece gives the space before a rare word a piece of its own.
        is_bare_space = np.array([piece == "▁" for piece in encoding.tokens] + [False])
        first = piece_ends.searchsorted(word_starts, side="right")
        firsts.append(len(ids) + first + is_bare_space[first])
        ids += encoding.ids
    return Pieces(
        np.array(ids, dtype=np.intp),
        offsets_of(np.concatenate(counts)),
        np.concatenate(firsts),
        writing.sentence_starts,
        writing.first_row,
    )


def _without_hyphen(word: str) -> str:
    """The "-il" of French "dit-il" is read at its first letter."""
    return word[1:] if word[0] == "-" and word[1:2].isalpha() else word


def _words(tokens: Tokens, doc: int, rows: Ints) -> list[str]:
    """Return the text of each row. A merged token has a row for each of its words."""
    texts = [token.text for token in tokens.docs[doc]]
    positions = tokens.position[rows]
    return [word for i in positions[run_starts(positions)] for word in texts[i].split()]


def cut_into_windows(pieces: Pieces, length: int, context: int) -> list[Window]:
    """Return windows whose own words cover the Doc. Where they can, they hold whole sentences.

    A window has at most `length` pieces, of which about `context` come before its own words.
    """
    bounds, n_words = pieces.bounds, len(pieces.first)
    breaks = np.append(pieces.sentence_starts, n_words)
    break_pieces = bounds[breaks]
    windows: list[Window] = []
    own = 0
    while own < n_words:
        # The context begins with the last sentence that leaves enough of it, unless that is long.
        sentence = max(break_pieces.searchsorted(bounds[own] - context, side="right") - 1, 0)
        start = max(breaks[sentence], bounds.searchsorted(bounds[own] - context * 3 // 2))
        start = min(start, own)
        limit = bounds[start] + length
        end = breaks[break_pieces.searchsorted(limit, side="right") - 1]
        if end <= own:
            end = max(bounds.searchsorted(limit, side="right") - 1, own + 1)
        windows.append(Window(int(start), own, int(end), length))
        own = int(end)
    return windows
